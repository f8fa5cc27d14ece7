"""What the analyst entered on a line, and what each attachment says to it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from creditqc.domain.claims import UNEVIDENCED, UNSETTLED, Claim, Field, Reading, claims_on
from creditqc.domain.memo import CreditLine, Memo
from creditqc.policy.combine import customer_of
from creditqc.policy.result import Finding, Kind, LineResult


class Stance(StrEnum):
    SUPPORTS = "supports"
    CONTRADICTS = "contradicts"
    CITED = "cited"  # named by the line, but not read, or silent on this


@dataclass(frozen=True, slots=True)
class AttachmentStance:
    attachment: str
    stance: Stance
    quote: str
    value: str | None = None  # with its span, where a reader made a claim
    start: int | None = None
    end: int | None = None

    def __str__(self) -> str:
        says = self.stance is Stance.CONTRADICTS and self.value
        return f"{self.attachment} {self.stance}" + (f" (it has {self.value})" if says else "")


@dataclass(frozen=True, slots=True)
class EnteredValue:
    line: int
    field: str
    value: str | None
    evidence: tuple[AttachmentStance, ...]
    unsourced: bool


Agrees = Callable[[str], bool | None]  # with what was entered; None: it says nothing either way

_STANCES = {True: Stance.SUPPORTS, False: Stance.CONTRADICTS, None: Stance.CITED}


def entered_values(
    memo: Memo, line: CreditLine, judged: LineResult, findings: Sequence[Finding]
) -> Iterator[EnteredValue]:
    """The reason and the period end always; any other value where an attachment speaks of it."""
    reading = judged.reading
    for field, entered, agrees in _fields(memo, line, judged, findings):
        claims = claims_on(field, judged.claims)
        said = [_of_claim(claim, entered, agrees) for claim in claims if claim.attachment]
        if not said and field not in (Field.REASON, Field.PERIOD_END):
            continue
        said = said or list(_of_reading(memo, line, reading, field, entered, agrees))
        yield EnteredValue(
            line.number,
            field.replace("_", " "),
            None if entered is None else str(entered),
            tuple(said),
            unsourced=not any(one.stance is Stance.SUPPORTS for one in said),
        )


def _fields(
    memo: Memo, line: CreditLine, judged: LineResult, findings: Sequence[Finding]
) -> list[tuple[Field, object, Agrees]]:
    established = judged.reading.reason if judged.reading else UNEVIDENCED
    read = judged.reading.period_end if judged.reading else None
    customer = customer_of(memo, line)
    differs = any(
        finding.kind is Kind.AMOUNT_DIFFERS and finding.line == line.number for finding in findings
    )

    def gives_the_reason(kind: str) -> bool | None:
        if kind in (UNEVIDENCED, UNSETTLED):  # beside one that establishes a reason, it is silent
            return False if established == UNEVIDENCED else None
        # A reason can rest on a kind of evidence with another name.
        return kind == line.reason or (kind == established and judged.reason == line.reason)

    def is_the_day_entered(day: str) -> bool:
        """The first unused day bears out the last day of service."""
        is_the_one_read = established != UNEVIDENCED and day == str(read)
        return day == str(line.period_end) or (
            is_the_one_read and judged.period_end == line.period_end
        )

    return [
        (Field.REASON, line.reason, gives_the_reason),
        (Field.PERIOD_END, line.period_end, is_the_day_entered),
        (Field.QUANTITY, line.quantity, lambda units: Decimal(units) >= (line.quantity or 0)),
        (Field.AMOUNT, line.net or line.gross, lambda _: not differs),
        (Field.AGREED_PRICE, line.agreed_price, lambda price: Decimal(price) == line.agreed_price),
        (Field.CUSTOMER, customer, lambda name: name == customer),
        (Field.INVOICE, line.invoice or None, lambda name: name == line.invoice),
    ]


def _stance(value: str | None, entered: object, agrees: Agrees) -> Stance:
    return Stance.CITED if value is None or entered is None else _STANCES[agrees(value)]


def _of_claim(claim: Claim, entered: object, agrees: Agrees) -> AttachmentStance:
    stance = _stance(claim.value, entered, agrees)
    return AttachmentStance(
        claim.attachment, stance, claim.quote, claim.value, claim.start, claim.end
    )


def _of_reading(
    memo: Memo,
    line: CreditLine,
    reading: Reading | None,
    field: Field,
    entered: object,
    agrees: Agrees,
) -> Iterator[AttachmentStance]:
    """A person's reading, like an older reader's, is of all the line's attachments together."""
    value, quote = None, ""
    if reading and field is Field.REASON:
        value, quote = reading.reason, reading.reason_quote
    elif reading and reading.period_end and reading.reason != UNEVIDENCED:
        value, quote = str(reading.period_end), reading.date_quote
    stance = _stance(value, entered, agrees)
    for attachment in memo.attachments_of(line):
        yield AttachmentStance(attachment.id, stance, quote if quote in attachment.text else "")
