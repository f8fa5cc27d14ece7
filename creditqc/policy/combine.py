"""From what each of a line's attachments says, to the one reading that the line gets."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from creditqc.domain.claims import (
    REFUSAL,
    UNEVIDENCED,
    UNSETTLED,
    Channel,
    Claim,
    Field,
    Reading,
    Statement,
    Unsure,
    claims_on,
)
from creditqc.domain.firms import is_one_of
from creditqc.domain.memo import CreditLine, Memo

_DETAILS = (
    Field.PERIOD_END,
    Field.QUANTITY,
    Field.AMOUNT,
    Field.GROSS,
    Field.AGREED_PRICE,
    Field.SUM,
    Field.CUSTOMER,
)


def combine(
    memo: Memo, line: CreditLine, answers: Sequence[Statement | Unsure], channel: Channel
) -> Reading | Unsure:
    """`answers` has one for each attachment, or for each piece of a long one."""
    statements = [answer for answer in answers if isinstance(answer, Statement)]
    ours = [said for said in statements if not _about_another_invoice(said, line)]
    grants = [said for said in ours if said.grants and not _withdrawn(said, ours)]
    unsure = [answer for answer in answers if isinstance(answer, Unsure)]
    claims = _claims_that_count(statements, ours, grants)
    claims += tuple(claim for answer in unsure for claim in answer.claims)
    if doubt := (unsure[0].why if unsure else _doubt(memo, line, statements, grants, claims)):
        return Unsure(doubt, claims)
    confidence = min((said.confidence for said in statements if said.confidence), default=None)
    if not grants:
        return Reading(
            reason=UNEVIDENCED,
            reason_quote=_why_not(statements, line),
            confidence=confidence,
            channel=channel,
            claims=claims,
        )
    [grounds, *_] = claims_on(Field.REASON, grants[0].claims)
    closing = max(claims_on(Field.PERIOD_END, claims), key=_day, default=None)
    return Reading(
        reason=grounds.value or UNEVIDENCED,
        period_end=_day(closing) if closing else None,
        quantity=least(Field.QUANTITY, claims),
        amount=least(Field.AMOUNT, claims),
        agreed_price=max(figures(Field.AGREED_PRICE, claims), default=None),
        reason_quote=grounds.quote,
        date_quote=closing.quote if closing else "",
        confidence=confidence,
        channel=channel,
        claims=claims,
    )


def customer_of(memo: Memo, line: CreditLine) -> str | None:
    invoice = memo.invoice_of(line)
    return memo.customer or (invoice.customer if invoice else None)


def names_the_seller(claim: Claim, customer: str | None, our_names: Sequence[str]) -> bool:
    """As if it were another customer."""
    is_another = claim.field is Field.CUSTOMER and claim.value != customer
    return is_another and is_one_of(claim.value or "", our_names)


def figures(field: Field, claims: Sequence[Claim]) -> list[Decimal]:
    return [Decimal(claim.value) for claim in claims_on(field, claims) if claim.value]


def least(field: Field, claims: Sequence[Claim]) -> Decimal | None:
    """Papers about one event do not add up, and where they differ the smaller is all that is sure:
    five may be authorised and three arrive."""
    return min(figures(field, claims), default=None)


def total_of_separate_events(field: Field, claims: Sequence[Claim]) -> Decimal | None:
    """The sum, where each attachment has a closing day and a figure that no other has. The same
    figure twice is more likely one parcel, dated as it left and as it arrived."""
    days = {claim.attachment: claim.value for claim in claims_on(Field.PERIOD_END, claims)}
    events = {days.get(claim.attachment) for claim in claims_on(field, claims)} - {None}
    parts = figures(field, claims)
    return sum(parts, Decimal(0)) if 1 < len(parts) == len(set(parts)) == len(events) else None


def _about_another_invoice(said: Statement, line: CreditLine) -> bool:
    return bool(line.invoice) and said.value(Field.INVOICE) not in (None, line.invoice)


def _withdrawn(grant: Statement, statements: Sequence[Statement]) -> bool:
    """A refusal stands unless the grant is known to be the later of the two."""
    granted = grant.value(Field.WRITTEN)
    refusals = (said.value(Field.WRITTEN) for said in statements if said.shows == REFUSAL)
    return any(not (granted and refused and refused < granted) for refused in refusals)


def _claims_that_count(
    statements: Sequence[Statement], ours: Sequence[Statement], grants: Sequence[Statement]
) -> tuple[Claim, ...]:
    """A detail is taken from the grants. Where they lack it, as a bare "approved" does, it is
    taken from the request beside them."""
    claims = [claim for said in statements for claim in said.claims if claim.field not in _DETAILS]
    granted = [claim for said in grants for claim in said.claims]
    beside = [claim for said in ours if said.shows != REFUSAL for claim in said.claims]
    for field in _DETAILS if grants else ():
        claims += claims_on(field, granted) or claims_on(field, beside)
    return tuple(dict.fromkeys(claims))


def _doubt(
    memo: Memo,
    line: CreditLine,
    statements: Sequence[Statement],
    grants: Sequence[Statement],
    claims: Sequence[Claim],
) -> str | None:
    if all(said.shows is None for said in statements):
        return "nothing in it says why the credit is due"
    if not grants:
        return None
    if len(kinds := sorted({str(said.shows) for said in grants})) > 1:
        return f"the line's attachments give different reasons: {' and '.join(kinds)}"
    if any(said.shows == UNSETTLED for said in statements):
        return "one attachment supports the credit, and another may dispute it"
    days, period = sorted(map(_day, claims_on(Field.PERIOD_END, claims))), memo.period_of(line)
    if period and days and days[-1] in period and days[0] not in period:
        return f"the line's attachments close the period on different days: {days[0]}, {days[-1]}"
    return None


def _why_not(statements: Sequence[Statement], line: CreditLine) -> str:
    """The words that best show why nothing is established."""
    elsewhere = [said for said in statements if _about_another_invoice(said, line)]
    refusals = [said for said in statements if said.shows == REFUSAL]
    telling = [
        *(claim for said in refusals for claim in claims_on(Field.REASON, said.claims)),
        *(claim for said in elsewhere for claim in claims_on(Field.INVOICE, said.claims)),
        *(claim for said in statements for claim in claims_on(Field.REASON, said.claims)),
    ]
    return next((claim.quote for claim in telling if claim.quote), "")


def _day(claim: Claim) -> date:
    return date.fromisoformat(claim.value or "")
