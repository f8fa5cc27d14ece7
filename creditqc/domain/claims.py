"""What readers and people make of attachments: claims, and the one reading that a line gets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from enum import StrEnum


class Grounds(StrEnum):
    """The built-in kinds of evidence. A policy can add kinds of its own."""

    BILLING_ERROR = "billing-error"
    RETURN = "return"
    SERVICE_CREDIT = "service-credit"
    GOODWILL = "goodwill"
    TAX_ADJUSTMENT = "tax-adjustment"
    PRICE_CORRECTION = "price-correction"
    DAMAGED_GOODS = "damaged-goods"
    CANCELLATION = "cancellation"
    REBATE = "rebate"
    BAD_DEBT = "bad-debt"


# What an attachment can show, other than a kind of evidence.
UNEVIDENCED = "unevidenced"  # nothing; a line's reading has this too, where no kind is established
REFUSAL = "refusal"  # the credit is refused, or a grant is withdrawn
UNSETTLED = "unsettled"  # an open request or a refusal: the reader cannot tell which
NO_GROUNDS = (UNEVIDENCED, REFUSAL, UNSETTLED)


class Channel(StrEnum):
    """Where a reading came from."""

    COLUMNS = "columns"
    KEYWORDS = "keywords"
    LOCAL = "local"
    CALL = "call"
    REUSED = "reused"
    PERSON = "person"


class Field(StrEnum):
    """What a claim can be about."""

    REASON = "reason"
    PERIOD_END = "period_end"
    QUANTITY = "quantity"
    AMOUNT = "amount"
    AGREED_PRICE = "agreed_price"
    AVAILABILITY = "availability"  # in percent, as measured for the period that is credited
    SHARE = "share"  # the percentage of the fee that is granted
    DAYS_DOWN = "days_down"  # how many days without service are credited
    CUSTOMER = "customer"  # the memo's own name for its customer, or another's as written
    INVOICE = "invoice"  # likewise, the line's own id for its invoice, or another's
    WRITTEN = "written"  # the day of writing, which puts a grant and a refusal in order
    GROSS = "gross"  # an amount that is said to include tax
    SUM = "sum"  # money that is named, whether or not it is granted
    INSTRUCTION = "instruction"  # words addressed to the checker


@dataclass(frozen=True, slots=True)
class Claim:
    """One thing that an attachment says, and where. A person's claim rests on no span."""

    field: Field
    value: str | None  # dates in ISO form, figures as plain decimals; None: there is none
    attachment: str = ""
    start: int = 0
    end: int = 0
    quote: str = ""


@dataclass(frozen=True, slots=True)
class Statement:
    """All that a reader makes of one attachment. With no claim on the reason, it is silent."""

    claims: tuple[Claim, ...] = ()
    confidence: float | None = None

    @property
    def shows(self) -> str | None:
        """A kind of evidence, or one of NO_GROUNDS."""
        return self.value(Field.REASON)

    @property
    def grants(self) -> bool:
        return self.shows is not None and self.shows not in NO_GROUNDS

    def value(self, field: Field) -> str | None:
        return next((claim.value for claim in claims_on(field, self.claims)), None)


def claims_on(field: Field, claims: Iterable[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.field is field]


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """What a line's attachments come to, with the claims behind it."""

    reason: str  # the kind of evidence that they establish, or UNEVIDENCED
    period_end: date | None = None  # None, here and below: they name none
    quantity: Decimal | None = None
    amount: Decimal | None = None
    agreed_price: Decimal | None = None
    reason_quote: str = ""
    date_quote: str = ""
    confidence: float | None = None
    channel: Channel
    by: str | None = None  # the person, where it is a person's reading
    claims: tuple[Claim, ...] = ()


@dataclass(frozen=True, slots=True)
class Unsure:
    why: str  # a clause that can follow "The attachment was not read: "
    claims: tuple[Claim, ...] = ()  # what is plain in it all the same, such as a count of units


Readings = Mapping[int, Reading | Unsure]  # by line number


def person_reading(claims: tuple[Claim, ...], by: str) -> Reading:
    said = {claim.field: claim.value for claim in claims}

    def figure(field: Field) -> Decimal | None:
        return Decimal(value) if (value := said.get(field)) else None

    day = said.get(Field.PERIOD_END)
    return Reading(
        reason=said[Field.REASON] or UNEVIDENCED,
        period_end=date.fromisoformat(day) if day else None,
        quantity=figure(Field.QUANTITY),
        amount=figure(Field.AMOUNT),
        agreed_price=figure(Field.AGREED_PRICE),
        channel=Channel.PERSON,
        by=by,
        claims=claims,
    )


def overrule(earlier: Reading | Unsure | None, person: Reading) -> Reading:
    """A person's reading laid over an earlier one. What they did not speak of still stands: a
    closing date that holds the line must not vanish because someone confirmed its reason."""
    if earlier is None:
        return person
    spoken = {claim.field for claim in person.claims}
    claims = (*person.claims, *(claim for claim in earlier.claims if claim.field not in spoken))
    if isinstance(earlier, Unsure):
        return replace(person, claims=claims)
    standing = {
        field.value: getattr(earlier, field)
        for field in (Field.PERIOD_END, Field.QUANTITY, Field.AMOUNT, Field.AGREED_PRICE)
        if field not in spoken
    }
    if Field.PERIOD_END not in spoken:
        standing["date_quote"] = earlier.date_quote
    return replace(person, claims=claims, **standing)
