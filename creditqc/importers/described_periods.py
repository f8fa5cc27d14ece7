"""Service periods that an export gives only in the descriptions of its invoices' lines."""

from dataclasses import replace

from creditqc.domain.memo import Entry, Invoice, InvoiceLine
from creditqc.importers.values.periods import period_billed


class DescribedPeriods:
    def __init__(self) -> None:
        # By identity, as many memos can share one long invoice. The first keeps its id in use.
        self._seen: dict[int, tuple[Invoice, Invoice]] = {}

    def fill(self, entry: Entry) -> Entry:
        """The entry with those periods, and a sentence on each that a credit line rests on."""
        memo = entry.memo
        if memo is None or memo.packet:
            return entry
        invoices = tuple(map(self._filled, memo.invoices))
        if all(new is old for new, old in zip(invoices, memo.invoices, strict=True)):
            return entry
        filled = replace(memo, invoices=invoices)
        said = [
            f"Line {line.number}'s period, {period}, is read from the invoice's description."
            for line in memo.lines
            if (period := filled.period_of(line)) and not memo.period_of(line)
        ]
        return replace(entry, memo=replace(filled, assumptions=(*memo.assumptions, *said)))

    def _filled(self, invoice: Invoice) -> Invoice:
        if invoice.period:
            return invoice
        if id(invoice) not in self._seen:
            self._seen[id(invoice)] = invoice, _with_periods(invoice)
        return self._seen[id(invoice)][1]


def _with_periods(invoice: Invoice) -> Invoice:
    lines = tuple(_with_period(line, invoice) for line in invoice.lines)
    if lines == invoice.lines:
        return invoice
    periods = {line.period for line in lines if not line.is_charge}
    return replace(invoice, lines=lines, period=periods.pop() if len(periods) == 1 else None)


def _with_period(line: InvoiceLine, invoice: Invoice) -> InvoiceLine:
    period = None if line.period else period_billed(line.item, invoice.issued)
    return replace(line, period=period) if period else line
