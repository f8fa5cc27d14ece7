"""What a reader is asked about one attachment. The coded reason and the amounts are not in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from creditqc.domain.claims import Claim, Field, Statement, Unsure
from creditqc.domain.memo import Period

Span = tuple[int, int]


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    text: str
    invoice: str  # the id of the invoice that the line credits; empty if it names none
    issued: date | None
    period: Period | None
    invoice_number: str | None = None  # another name that the same invoice answers to
    customer: str | None = None
    item: str = ""
    is_from_a_picture: bool = False
    other_invoices: tuple[str, ...] = ()  # other ids on the memo's record; there may be more
    our_names: tuple[str, ...] = ()  # the seller's, which are never another customer's

    def claim(self, field: Field, value: object, span: Span = (0, 0)) -> Claim:
        start, end = span
        return Claim(field, str(value), start=start, end=end, quote=self.text[start:end])


# A reader that needs no server: one answer for each question, in order.
Offline = Callable[[Sequence[Question]], list[Statement | Unsure]]
