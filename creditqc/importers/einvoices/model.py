"""What UBL and CII both state, before any of it is weighed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from creditqc.domain.memo import Row
from creditqc.importers.documents.amounts import add_up
from creditqc.importers.documents.model import (
    ZERO,
    Discount,
    EmbeddedFile,
    Line,
    Party,
    Reference,
    TaxSubtotal,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class StatedTotals:
    row: Row
    currency: str | None  # as the amounts are marked
    lines: Decimal | None
    allowances: Decimal | None
    charges: Decimal | None
    net: Decimal | None
    tax: Decimal | None
    gross: Decimal | None
    prepaid: Decimal
    rounding: Decimal
    withheld: Decimal
    payable: Decimal | None

    @property
    def due(self) -> Decimal | None:
        """The amount payable, before prepayment and cash rounding."""
        return None if self.payable is None else self.payable + self.prepaid - self.rounding

    @property
    def total(self) -> Decimal:
        return self.gross if self.gross is not None else self.due or ZERO


@dataclass(frozen=True, slots=True)
class Adjustments:
    """The allowances and charges on the whole document."""

    discounts: Sequence[Discount] = ()
    charges: Sequence[Line] = ()

    @property
    def off(self) -> Decimal:
        return add_up(discount.amount for discount in self.discounts)

    @property
    def on(self) -> Decimal:
        return add_up(charge.net for charge in self.charges)


@dataclass(frozen=True, slots=True, kw_only=True)
class EInvoice:
    number: str
    type_code: str
    currency: str | None
    issued: date | None
    seller: Party
    customer: Party
    lines: Sequence[Line]
    adjustments: Adjustments
    tax_subtotals: Sequence[TaxSubtotal]
    totals: StatedTotals


@dataclass(frozen=True, slots=True, kw_only=True)
class CreditDetails:
    """What is read of a credit note alone."""

    corrects: tuple[Reference, ...]
    other_references: Sequence[str]
    reason_codes: Sequence[str]
    notes: Sequence[str]
    files: tuple[EmbeddedFile, ...]
    line_adjustments: Sequence[Decimal]  # what each line's allowances and charges add to it
