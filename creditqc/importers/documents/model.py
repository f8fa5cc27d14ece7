"""A credit note or an invoice as its system states it, whatever the format.

Amounts are in major units, lines are net of tax, and a credit is positive.
"""

from dataclasses import KW_ONLY, dataclass, replace
from datetime import date
from decimal import Decimal
from enum import StrEnum

from creditqc.domain.memo import Period, Row

ZERO = Decimal(0)


@dataclass(frozen=True, slots=True)
class Party:
    name: str | None = None
    ids: frozenset[str] = frozenset()

    @classmethod
    def known_as(cls, name: str, *ids: str) -> "Party":
        known = [text for text in ids if text]
        return cls(name or next(iter(known), None), frozenset(known))

    def is_same(self, other: "Party") -> bool:
        """A shared id outweighs a name, which is respelled and changed."""
        same_name = (self.name or "").casefold() == (other.name or "").casefold()
        return same_name or bool(self.ids & other.ids)


@dataclass(frozen=True, slots=True)
class Reference:
    """How one document names another: by the system's id, by its number, or by both."""

    id: str = ""
    number: str = ""
    amount: Decimal | None = None  # of credit spent there


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    id: str
    net: Decimal
    row: Row
    tax: Decimal | None = None
    tax_pct: Decimal | None = None
    tax_is_shared: bool = False  # `tax` is this line's part of a total, and not its own figure
    quantity: Decimal | None = None
    unit: str | None = None
    unit_price: Decimal | None = None
    price_includes_tax: bool = False
    by_amount: bool = False  # its quantity may be a mere 1, put before whatever sum is credited
    sku: str = ""
    item: str = ""
    period: Period | None = None
    is_charge: bool = False
    invoice: str = ""  # what a credit line itself says that it credits
    invoice_line: str | None = None

    @classmethod
    def charge(
        cls,
        line_id: str,
        item: str,
        net: Decimal,
        row: Row,
        *,
        tax: Decimal | None = None,
        tax_pct: Decimal | None = None,
        period: Period | None = None,
    ) -> "Line":
        """Freight or another charge on the whole document, as a line of one unit."""
        return cls(
            id=line_id,
            item=item or "Charge",
            net=net,
            tax=tax,
            tax_pct=tax_pct,
            quantity=Decimal(1),
            unit_price=net,
            period=period,
            by_amount=True,
            is_charge=True,
            row=row,
        )


@dataclass(frozen=True, slots=True)
class Discount:
    """An amount off all the lines of one tax rate or, with no rate, off all the lines."""

    amount: Decimal
    tax_pct: Decimal | None = None


@dataclass(frozen=True, slots=True)
class TaxSubtotal:
    amount: Decimal
    tax_pct: Decimal | None


@dataclass(frozen=True, slots=True)
class EmbeddedFile:
    name: str
    data: bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    is_credit: bool
    source: str
    row: Row
    id: str
    number: str  # what people call it
    currency: str | None
    net: Decimal
    tax: Decimal
    total: Decimal
    rounding: Decimal = ZERO  # within the total
    withheld: Decimal = ZERO  # of the total, kept back by the buyer
    lines: tuple[Line, ...] = ()
    has_more_lines: bool = False
    discounts: tuple[Discount, ...] = ()
    tax_subtotals: tuple[TaxSubtotal, ...] = ()
    issued: date | None = None
    customer: Party = Party()
    seller: Party = Party()
    revision: int = 0  # of two copies, the higher is the later
    doubts: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()

    # An invoice's
    status: str = ""  # in the system's word
    usual_status: str | None = None  # in the policy's, unless a mapping says otherwise
    credit_notes: tuple[str, ...] = ()  # the numbers of those that it lists as set against it

    # A credit note's
    corrects: tuple[Reference, ...] = ()
    spent_on: tuple[Reference, ...] = ()
    mentions: tuple[str, ...] = ()  # free texts that may hold the invoice's number
    reduced_balance: bool = False  # so its invoice was not yet paid when it was issued
    reason_codes: tuple[str, ...] = ()  # the most exact first
    usual_reason: str | None = None
    notes: str = ""
    void: bool = False
    awaits_approval: bool = False
    files: tuple[EmbeddedFile, ...] = ()

    def negated(self) -> "Document":
        """The same document with the other sign, for formats that write a credit as negative."""
        return replace(
            self,
            net=-self.net,
            tax=-self.tax,
            total=-self.total,
            rounding=-self.rounding,
            withheld=-self.withheld,
            lines=tuple(
                replace(line, net=-line.net, tax=line.tax and -line.tax) for line in self.lines
            ),
            discounts=tuple(Discount(-off.amount, off.tax_pct) for off in self.discounts),
            tax_subtotals=tuple(TaxSubtotal(-t.amount, t.tax_pct) for t in self.tax_subtotals),
        )


class LeftOutReason(StrEnum):
    """Why something in the input is not checked."""

    PURCHASE = "credits from suppliers"
    DRAFT = "drafts"
    CORRECTED_INVOICE = "corrected invoices with a positive total, which credit nothing"
    DEBIT_NOTE = "debit notes"
    BUYERS_RETURN = "return invoices, which the buyer issues"
    REFUND = "refund receipts, which credit no invoice"
    OVERPAYMENT = "overpayments and prepayments"
    NOT_EXPORTED = "credit notes that an invoice lists, but that are not in the export"
    NO_DOCUMENT = "files with no credit note or invoice in them"


@dataclass(frozen=True, slots=True)
class LeftOut:
    name: str
    why: LeftOutReason


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A file or a document with a fault, and as much as could be told about it."""

    source: str
    error: str
    _: KW_ONLY
    credit_note: str | None = None  # its number, if it is one
    corrects: tuple[str, ...] = ()  # the invoices that the credit note names
    invoice: str | None = None  # its id, if it is one


@dataclass(frozen=True, slots=True)
class Allocation:
    """Credit that was spent on an invoice, where a third record says so."""

    credit_note: str
    invoices: tuple[Reference, ...]


@dataclass(frozen=True, slots=True)
class Page:
    """One page of a list that the system gives out in pages."""

    of_credits: bool
    is_last: bool
    source: str
    line: int
    number: int = 1  # where the system counts its pages


Found = Document | LeftOut | Unreadable | Allocation | Page
