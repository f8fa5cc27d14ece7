"""Running totals on one invoice: what each memo found taken, and who passed what was billed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from creditqc.domain.memo import InvoiceLine
from creditqc.domain.money import from_minor, plain, show
from creditqc.policy.amounts.billed import Bill, BilledLine, plain_amounts
from creditqc.policy.amounts.exact import ZERO, Bounds, rounder_for
from creditqc.policy.amounts.taken import (
    UNTOUCHED,
    Taken,
    TakenByLine,
    pieces_billed,
    pieces_credited,
    settles,
    taken_by,
)
from creditqc.policy.case import other_currency
from creditqc.policy.cross_memo.credits import Credit, CreditFinding, finding_on
from creditqc.policy.reasons import NetFormula
from creditqc.policy.result import Kind
from creditqc.policy.rules import NET, TAX


@dataclass(frozen=True, slots=True)
class Excess:
    measure: str
    credited: Decimal
    billed: Decimal


@dataclass(slots=True)
class RunningTotals:
    """Give it one invoice's credits, a memo at a time and in order."""

    taken: TakenByLine = field(default_factory=dict)
    credits: dict[str | None, list[Credit]] = field(default_factory=dict)  # keyed likewise
    within_lines: bool = True  # so far; then most invoices need not be added up

    def earlier_than(self, credits: list[Credit]) -> tuple[Taken, ...]:
        """As much of the totals as bears on this memo, under its own spelling of the invoice."""
        places = {(credit.line.invoice, credit.line.invoice_line): None for credit in credits}
        places |= {(invoice, None): None for invoice, _ in places}
        return tuple(
            replace(self.taken[line], invoice=invoice, line=line)
            for invoice, line in places
            if line in self.taken
        )

    def add(self, credits: list[Credit]) -> Iterator[CreditFinding]:
        first, before = credits[0], dict(self.taken)
        foreign = other_currency(first.memo, first.invoice)
        rounder = rounder_for(first.memo.currency, first.terms.rounding)
        bill = Bill(first.invoice, rounder) if first.invoice and not foreign else None
        lines = [credit.line for credit in credits]
        offset = sum([line.net for line in lines]) >= 0
        settled = None
        # A memo is one document: its deductions count before the lines that they come off.
        for credit in sorted(credits, key=lambda credit: credit.line.net >= ZERO):
            billed = bill.line(credit.line.invoice_line) if bill else None
            source = billed.source if billed else credit.billed
            more = taken_by(credit.memo, credit.line, source, credit.reason)
            if foreign:
                more = Taken(credits=1, memos=more.memos, pieces=more.pieces)
            self._count(credit, more, billed, offset)
            in_money = self._money_on_the_line(credit, more, billed) if billed else []
            if in_money or not (billed and billed.net) or more.gross > more.net + more.tax:
                self.within_lines = False
            if in_money and bill and settled is None:
                settled = settles(lines, bill, before)
            over = [] if settled else in_money
            over += self._quantity(credit, more, source) if source else ()
            if over:
                yield self._finding(credit, credit.line.invoice_line, over)
            elif bill and (over := self._money_on_the_invoice(credit, more, bill)):
                yield self._finding(credit, None, over)

    def _count(self, credit: Credit, more: Taken, billed: BilledLine | None, offset: bool) -> None:
        """A negative amount must hide no other credit. It counts where it undoes a negative line,
        or comes off its own memo's other lines."""
        undoes = billed is not None and billed.net is not None and billed.net.low < 0
        floored = more
        if more.net < 0 or more.tax < 0:
            floored = replace(
                more, net=max(more.net, ZERO), tax=max(more.tax, ZERO), gross=max(more.gross, ZERO)
            )
        parts = {credit.line.invoice_line: more if undoes else floored}
        parts[None] = more if undoes or offset else floored
        for line, part in parts.items():
            self.taken[line] = self.taken.get(line, UNTOUCHED) + part
            self.credits.setdefault(line, []).append(credit)

    def _money_on_the_line(self, credit: Credit, more: Taken, billed: BilledLine) -> list[Excess]:
        taken = self.taken[billed.source.line]
        over = _passed(credit, more, taken, net=billed.net, tax=billed.tax)
        if over or not (billed.source.tax_included or taken.lump_sums):
            return over
        return _passed(credit, more, taken, net_and_tax=billed.net_and_tax)

    def _money_on_the_invoice(self, credit: Credit, more: Taken, bill: Bill) -> list[Excess]:
        if self.within_lines and bill.is_its_lines:
            return []
        taken, whole = self.taken[None], bill.whole
        over = _passed(credit, more, taken, net=whole.net, tax=whole.tax)
        over = over or _passed(credit, more, taken, gross=whole.total)
        return over or _passed(credit, more, taken, net_and_tax=whole.net_and_tax)

    def _quantity(self, credit: Credit, more: Taken, source: InvoiceLine) -> list[Excess]:
        line, reason, taken = credit.line, credit.reason, self.taken[source.line]
        pieces, billed = pieces_credited(line, source), pieces_billed(source)
        if not pieces or billed is None:
            return []
        if more.pieces:
            pieces = taken.pieces
        elif reason and reason.net is NetFormula.DIFFERENCE:
            pieces += taken.pieces  # units that came back have no price left to correct
        elif reason and reason.leaves_the_units:
            pieces = sum(
                (
                    pieces_credited(other.line, source) or ZERO
                    for other in self.credits[source.line]
                    if _for_the_same_day(credit, other)
                ),
                ZERO,
            )
        measure = "pieces" if source.units_per else "quantity"
        return [Excess(measure, pieces, billed)] if pieces > billed else []

    def _finding(self, credit: Credit, line: str | None, over: list[Excess]) -> CreditFinding:
        def figure(excess: Excess, amount: Decimal) -> str:
            in_money = excess.measure not in ("quantity", "pieces")
            return show(amount, credit.memo.currency) if in_money else plain(amount)

        parts = ", ".join(
            f"{excess.measure} {figure(excess, excess.credited)} of "
            f"{figure(excess, excess.billed)} billed"
            for excess in over
        )
        place = f"{credit.invoice_name} as a whole" if line is None else credit.place
        before = self.credits[line][-2] if len(self.credits[line]) > 1 else None
        message = f"With this line, credits on {place} come to {parts}."
        message += f" The one before it is {before}." if before else ""
        rule = TAX if [excess.measure for excess in over] == ["tax"] else NET
        return finding_on(Kind.OVER_CREDIT, credit, message, (rule,), before, [over])


def is_plainly_within(credits: list[Credit]) -> bool:
    """For the only memo on an invoice: whether it is so far from any cap that no totals need be
    kept. That is true of most memos."""
    first = credits[0]
    rounder = rounder_for(first.memo.currency, first.terms.rounding)
    if first.invoice is None or not Bill(first.invoice, rounder).is_its_lines:
        return False
    uncredited = {source.line: source for source in first.invoice.lines}
    for credit in credits:
        line, source = credit.line, uncredited.pop(credit.line.invoice_line or "", None)
        amounts = plain_amounts(source, rounder) if source and not line.unit else None
        if source is None or amounts is None or line.rounding:
            return False
        _, net, tax = amounts
        more_units = abs(line.quantity or ZERO) > (source.quantity or ZERO)
        if more_units or line.net > net or (line.tax or ZERO) > tax or line.gross > net + tax:
            return False
    return True


def _passed(credit: Credit, more: Taken, taken: Taken, **caps: Bounds | None) -> list[Excess]:
    """The caps, each named as Taken names its sum, that are passed and that this credit adds to."""
    over = []
    for measure, billed in caps.items():
        running = getattr(taken, measure)
        if billed and running > billed.high and getattr(more, measure) > 0:
            forgiven = from_minor(credit.terms.tolerance * taken.credits, credit.memo.currency)
            if running > billed.high + forgiven:
                over.append(Excess(measure.replace("_", " "), running, billed.high))
    return over


def _for_the_same_day(credit: Credit, other: Credit) -> bool:
    """A reason or a day that is not given could be the same."""
    days = {credit.line.period_end, other.line.period_end} - {None}
    return other.line.reason in (credit.line.reason, None) and len(days) < 2
