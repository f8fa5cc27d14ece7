"""The invoices that the credits name, each with all its lines."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from creditqc.domain.memo import Invoice, InvoiceLine, Period
from creditqc.domain.money import implied_rate
from creditqc.errors import InputError
from creditqc.importers.invoice_index import Flaw, InvoiceOnFile, InvoicesByName
from creditqc.importers.ledger.invoice_lines import read_line
from creditqc.importers.ledger.lines import without_text_rows
from creditqc.importers.ledger.reductions import may_be_a_deduction, reduction_doubts
from creditqc.importers.mapping import Mapping
from creditqc.importers.pricing import billed_net
from creditqc.importers.tables.grid import quoted
from creditqc.importers.tables.record import Record, agreed, agreed_money
from creditqc.importers.values.words import natural_order

_HEADER_FIGURES = (
    *("invoice_discount", "invoice_freight", "invoice_rounding"),
    *("invoice_tax", "invoice_total"),
)
# An export may give these on one row of an invoice alone, and they bear on every line.
_OF_WHOLE_INVOICE = (*_HEADER_FIGURES, "currency", "customer", "status")


class Invoices:
    def __init__(
        self,
        records: Callable[[], Iterable[Record]],
        named: dict[str, str | None],  # by id or number, with the currency of a credit on it
        mapping: Mapping,
    ) -> None:
        self._mapping = mapping
        self.faults: list[InputError] = []  # rows that belong to no invoice
        self.notices: list[str] = []
        first = next(iter(records()), None)
        self.have_line_ids = first is None or "line" in first
        if first and "number" in first:
            numbered = (record for record in records() if record["number"] in named)
            named = {record["invoice"]: named[record["number"]] for record in numbered} | named
        self._strays: dict[str, list[Record]] = defaultdict(list)  # by the invoice next to them
        rows = self._gather(records(), named)
        self.by_name = InvoicesByName(self._invoice(n, rows[n], named[n]) for n in rows)

    def _gather(
        self, records: Iterable[Record], named: dict[str, str | None]
    ) -> dict[str, list[Record]]:
        rows, look_alikes = defaultdict(list), {}
        unpadded = {_unpadded(name): name for name in named if name}
        above, strays = "", []
        for record in records:
            invoice = record["invoice"]
            if invoice is None:
                self.faults.append(record.problem or record.error("the row names no invoice"))
                self._strays[above].append(record)
                strays.append(record)
                continue
            if strays and invoice != above:
                self._strays[invoice] += strays
            if invoice in named:
                rows[invoice].append(record)
            elif invoice != above and _unpadded(invoice) in unpadded:
                look_alikes[unpadded[_unpadded(invoice)]] = invoice
            above, strays = invoice, []
        if wanted := next((name for name in look_alikes if name not in rows), None):
            alike = look_alikes[wanted]
            self.notices.append(
                f"Invoice {quoted(wanted)} is not in the ledger, but {quoted(alike)} is. Ids must "
                "match exactly, and a spreadsheet may have changed them."
            )
        return rows

    def _invoice(self, name: str, rows: list[Record], currency: str | None) -> InvoiceOnFile:
        """`currency` is a credit's, and stands in where the invoice names none."""
        number = next((row["number"] for row in rows if row["number"]), None)
        try:
            heading = self._heading(name, rows, currency)
            currency = heading.currency or currency
            lines, flaws = self._lines(rows, currency)
            complete = not any(flaw.is_error for flaw in flaws) and name not in self._strays
            invoice = replace(heading, lines=tuple(lines), has_all_lines=complete)
            invoice = _with_freight(invoice, rows, currency)
        except InputError as error:
            unusable = Invoice(id=name, number=number, lines=())
            return InvoiceOnFile(unusable, (Flaw(str(error), is_error=True),))
        if "tax_rate" not in rows[0] and (self._mapping.tax_rate_from_totals or len(lines) == 1):
            invoice = _with_implied_rate(invoice, currency)
        flaws += [
            Flaw(f"A row next to invoice {name} in {stray.row.file} names no invoice.")
            for stray in self._strays.get(name, ())
        ]
        return InvoiceOnFile(invoice, tuple(flaws))

    def _heading(self, name: str, rows: list[Record], currency: str | None) -> Invoice:
        sound = [row for row in rows if row.problem is None]
        for row in (row for row in rows if row.problem):
            stated = [c for c in _OF_WHOLE_INVOICE if row[c] or c in row.spoilt]
            if not sound or any(all(other[c] is None for other in sound) for c in stated):
                row.check()
        stated_in = agreed(sound, "currency") or self._mapping.currency
        discount, _, rounding, tax, total = (
            agreed_money(sound, column, stated_in or currency) for column in _HEADER_FIGURES
        )
        start, end = _common(sound, "service_start"), _common(sound, "service_end")
        return Invoice(
            id=name,
            lines=(),
            number=agreed(sound, "number"),
            status=agreed(sound, "status"),
            customer=agreed(sound, "customer"),
            currency=stated_in,
            issued=max((row["issued"] for row in sound if row["issued"]), default=None),
            period=Period(start, end) if start and end and start <= end else None,
            tax_pct=_common(sound, "tax_rate"),
            discount=abs(discount or Decimal(0)),  # systems print it with either sign
            rounding=rounding or Decimal(0),
            stated_tax=tax,
            stated_total=total,
            row=sound[0].heading or sound[0].row,
        )

    def _lines(
        self, rows: list[Record], currency: str | None
    ) -> tuple[list[InvoiceLine], list[Flaw]]:
        spec = next(spec for spec in self._mapping.tables if spec.shape.name == "invoices")
        read = []
        flaws: list[Flaw] = []
        for place, row in enumerate(without_text_rows(rows), 1):
            if _is_remark(row):
                continue
            line_id = row["line"] if self.have_line_ids else str(place)
            try:
                read.append((row, read_line(row, line_id, currency)))
            except InputError as error:
                flaws += self._bad_row(row, line_id, error)
        flaws += reduction_doubts(read, spec, currency)
        # A row given twice is one line. In the order of their ids, no sorting changes the invoice.
        lines = dict.fromkeys(line for _, line in read)
        return sorted(lines, key=lambda line: natural_order(line.line)), flaws

    def _bad_row(self, row: Record, line_id: str | None, error: InputError) -> Iterator[Flaw]:
        self.notices.append(f"{error}. Invoice {row['invoice']} is incomplete without this row.")
        yield Flaw(str(error), line=line_id or "", is_error=True)
        if may_be_a_deduction(row):
            yield Flaw(
                f"A row of invoice {row['invoice']} cannot be read, and may be a deduction from it."
            )


def _is_remark(row: Record) -> bool:
    """Words, and no figure at all. One that speaks of a discount may have lost its figure."""
    cells = row.values.get
    if cells("quantity") is not None or cells("unit_price") or cells("net") or row.problem:
        return False
    has_both = "quantity" in row and "unit_price" in row
    return has_both and bool(cells("item")) and not may_be_a_deduction(row)


def _with_freight(invoice: Invoice, rows: list[Record], currency: str | None) -> Invoice:
    """The header's freight as a line, taxed as the other lines are if they agree."""
    sound = [row for row in rows if row.problem is None]
    freight = agreed_money(sound, "invoice_freight", currency)
    if not freight:
        return invoice
    line = InvoiceLine(
        line="freight",
        item="Freight",
        is_charge=True,
        quantity=Decimal(1),
        unit_price=freight,
        period=invoice.period,
        tax_pct=invoice.tax_pct,
        tax_included=bool(_common(sound, "tax_included")),
        second_tax_pct=_common(sound, "tax_rate_2") or Decimal(0),
        row=next(row.heading or row.row for row in sound if row["invoice_freight"]),
    )
    if _tax_leaves_out_freight(invoice, currency):
        line = replace(line, tax_pct=Decimal(0), second_tax_pct=Decimal(0))
    return replace(invoice, lines=(*invoice.lines, line))


def _tax_leaves_out_freight(invoice: Invoice, currency: str | None) -> bool:
    net = _taxable(invoice)
    if invoice.stated_tax is None or not net:
        return False
    stated = [line.stated_tax for line in invoice.lines if line.stated_tax is not None]
    if len(stated) == len(invoice.lines):
        return sum(stated) == invoice.stated_tax
    return implied_rate(invoice.stated_tax, net, currency) == invoice.tax_pct


def _with_implied_rate(invoice: Invoice, currency: str | None) -> Invoice:
    """The one rate that would give the tax in the invoice's header, for lines that have none."""
    net = _taxable(invoice)
    if invoice.stated_tax is None or not net or any(x.tax_pct is not None for x in invoice.lines):
        return invoice
    rate = implied_rate(invoice.stated_tax, net, currency)
    lines = tuple(replace(line, tax_pct=rate) for line in invoice.lines)
    return replace(invoice, lines=lines, tax_pct=rate)


def _taxable(invoice: Invoice) -> Decimal | None:
    nets = [net for line in invoice.lines if (net := billed_net(line)) is not None]
    whole = invoice.has_all_lines and len(nets) == len(invoice.lines)
    return sum(nets, -invoice.discount) if whole else None


def _unpadded(invoice: str) -> str:
    return invoice.removesuffix(".0").lstrip("0").casefold()


def _common(records: list[Record], column: str) -> Any:
    """The value that every row has, if there is one. These may differ from line to line."""
    values = {record[column] for record in records}
    return values.pop() if len(values) == 1 else None
