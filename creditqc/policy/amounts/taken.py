"""What credits have taken from an invoice so far, and whether a memo takes exactly the rest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal

from creditqc.domain.memo import CreditLine, Invoice, InvoiceLine, Memo
from creditqc.domain.money import Exact
from creditqc.policy.amounts.billed import Bill
from creditqc.policy.amounts.exact import ZERO, ratio
from creditqc.policy.reasons import NetFormula, ReasonTerms

MEMOS_NAMED = 5

_PIECE = frozenset({"piece", "pc", "pce", "each", "ea", "unit", "item", "stk", "c62", "h87"})


@dataclass(slots=True, kw_only=True)  # never changed, but freezing it would double its cost
class Taken:
    """The sum of some credit lines, as they are coded and issued."""

    invoice: str = ""
    line: str | None = None  # None: from the invoice as a whole
    credits: int = 0
    memos: tuple[str, ...] = ()  # the latest of them
    net: Decimal = ZERO
    tax: Decimal = ZERO
    withholding: Decimal = ZERO
    gross: Decimal = ZERO
    lump_sums: Decimal = ZERO  # with their tax inside, and so in neither the net nor the tax
    pieces: Decimal = ZERO  # not units, since a third of a box is no decimal
    pieces_cut: Decimal = ZERO  # whose price was corrected
    net_cut: Decimal = ZERO
    tax_unknown: bool = False
    pieces_unknown: bool = False

    @property
    def net_and_tax(self) -> Decimal:
        return self.net + self.tax + self.lump_sums

    @property
    def slack(self) -> int:
        """The minor units by which rounding can have moved what is left, with one more credit."""
        return 2 * (self.credits + 1)

    def __add__(self, more: "Taken") -> "Taken":
        if not self.credits:
            return more
        return Taken(
            credits=self.credits + more.credits,
            memos=tuple(dict.fromkeys((*self.memos, *more.memos)))[-MEMOS_NAMED:],
            net=self.net + more.net,
            tax=self.tax + more.tax,
            withholding=self.withholding + more.withholding,
            gross=self.gross + more.gross,
            lump_sums=self.lump_sums + more.lump_sums,
            pieces=self.pieces + more.pieces,
            pieces_cut=self.pieces_cut + more.pieces_cut,
            net_cut=self.net_cut + more.net_cut,
            tax_unknown=self.tax_unknown or more.tax_unknown,
            pieces_unknown=self.pieces_unknown or more.pieces_unknown,
        )


UNTOUCHED = Taken()

TakenByLine = dict[str | None, Taken]  # for one invoice: by line, and under None for the whole


def taken_by(
    memo: Memo, line: CreditLine, billed: InvoiceLine | None, reason: ReasonTerms | None
) -> Taken:
    """A line with no reason could be of any, so it counts as taking its units."""
    pieces = pieces_credited(line, billed)
    if billed and reason and may_be_for_several(line, billed, reason):
        pieces = _units_behind(line, billed, reason)
    takes = reason is None or reason.takes_units
    cuts = reason is not None and reason.net is NetFormula.DIFFERENCE
    all_pieces = (pieces_billed(billed) if billed and cuts else None) or ZERO
    lump_sum = line.quantity is None and _is_lump_sum(memo, line, billed, reason)
    return Taken(
        credits=1,
        memos=(memo.id,),
        net=ZERO if lump_sum else line.net,
        lump_sums=line.net if lump_sum else ZERO,
        tax=line.tax or ZERO,
        withholding=line.withholding or ZERO,
        gross=line.gross,
        pieces=(pieces or ZERO) if takes else ZERO,
        pieces_cut=(pieces or all_pieces) if cuts else ZERO,
        net_cut=line.net if cuts else ZERO,
        tax_unknown=line.tax is None,
        pieces_unknown=takes and pieces is None,
    )


def may_be_for_several(line: CreditLine, billed: InvoiceLine, reason: ReasonTerms) -> bool:
    """Billing systems often raise a credit for part of a period, or of a price, as a quantity of 1
    at a price of its own, however many units it is for."""
    if line.quantity != 1 or (billed.quantity or 0) < 2 or billed.units_per not in (None, 1):
        return False
    is_a_part = reason.net.by_quantity and (
        reason.net is not NetFormula.UNITS or reason.leaves_the_units
    )
    return is_a_part and 0 < line.net != billed.unit_price


def _units_behind(line: CreditLine, billed: InvoiceLine, reason: ReasonTerms) -> Decimal | None:
    """The fewest that its net can be for. A price is corrected on all, unless the line says not."""
    price = billed.unit_price
    if not price or price < 0:
        return line.quantity
    if reason.net is NetFormula.DIFFERENCE:
        is_one = line.agreed_price is not None and line.net <= price - line.agreed_price
        return line.quantity if is_one else billed.quantity
    return min((line.net / price).to_integral_value(ROUND_CEILING), billed.quantity or ZERO)


def _is_lump_sum(
    memo: Memo, line: CreditLine, billed: InvoiceLine | None, reason: ReasonTerms | None
) -> bool:
    """Billing systems give a refund with no lines as one amount, with the tax inside it."""
    invoice = memo.invoice_of(line)
    if invoice is None or line.tax != 0 or line.net < 0 or (reason and not reason.takes_units):
        return False
    records: list[Invoice | InvoiceLine] = [billed] if billed else [invoice, *invoice.lines]
    return any(record.stated_tax or record.tax_pct for record in records)


def pieces_billed(billed: InvoiceLine) -> Decimal | None:
    return None if billed.quantity is None else abs(billed.quantity) * (billed.units_per or 1)


def pieces_credited(line: CreditLine, billed: InvoiceLine | None) -> Decimal | None:
    if line.quantity is None:
        return None
    if billed is None or _in_the_unit_billed(line, billed):
        return abs(line.quantity) * ((billed and billed.units_per) or 1)
    return abs(line.quantity) if billed.unit and billed.units_per else None


def _in_the_unit_billed(line: CreditLine, billed: InvoiceLine) -> bool:
    if not line.unit:
        return True
    if not billed.unit:
        return billed.units_per in (None, 1)
    return bool(_spellings(line.unit) & _spellings(billed.unit))


def in_units(pieces: Decimal, billed: InvoiceLine) -> Exact:
    return ratio(pieces, billed.units_per) if billed.units_per else pieces


def _spellings(unit: str) -> frozenset[str]:
    word = unit.casefold().strip(" .").removesuffix("(s)")
    singulars = frozenset({word, word.removesuffix("s"), word.removesuffix("es")})
    return _PIECE if singulars & _PIECE else singulars


def settles(lines: Sequence[CreditLine], bill: Bill, earlier: TakenByLine) -> bool:
    """Whether one memo's lines on an invoice take exactly what is left of it."""
    whole, taken = bill.whole, earlier.get(None, UNTOUCHED)
    sums = [(whole.net, taken.net + _sum(line.net for line in lines))]
    if all(line.tax is not None for line in lines):
        sums += [
            (whole.tax, taken.tax + _sum(line.tax for line in lines)),
            (
                whole.net_and_tax,
                taken.net_and_tax + _sum(line.net + (line.tax or 0) for line in lines),
            ),
            (whole.total, taken.gross + _sum(line.gross for line in lines)),
        ]
    if not (whole.net or (whole.total and len(sums) > 1)):
        return False
    if any(billed and credited not in billed for billed, credited in sums):
        return False
    by_line: dict[str, Decimal] = defaultdict(Decimal)
    for line in lines:
        if line.invoice_line is not None:
            by_line[line.invoice_line] += line.net
    slack = bill.round.minor(taken.slack + 2 * len(lines))
    for number, net in by_line.items():
        billed = bill.line(number)
        most = billed.net_before_header_discount if billed else None
        if most is None or earlier.get(number, UNTOUCHED).net + net > max(most, ZERO) + slack:
            return False
    return True


def _sum(amounts: Iterable[Decimal | None]) -> Decimal:
    return sum((amount for amount in amounts if amount), ZERO)
