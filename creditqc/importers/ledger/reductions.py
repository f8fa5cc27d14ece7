"""Signs that an invoice line was billed for less than its quantity times its price.

Any other column that is not read leaves a fact unknown. Miss one of these, and a credit at the list
price ties.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from creditqc.domain.memo import InvoiceLine
from creditqc.domain.money import from_minor
from creditqc.importers.invoice_index import Flaw
from creditqc.importers.mapping.shapes import REDUCTION
from creditqc.importers.pricing import priced
from creditqc.importers.tables.grid import numbers_in, quoted
from creditqc.importers.tables.record import Record
from creditqc.importers.tables.spec import TableSpec
from creditqc.importers.values.numbers import Figure
from creditqc.importers.values.words import heading

_NEGATIVE_CELL = re.compile(r"""(?:^|[,;\t|])["' ]*[^\w\s,;|]? ?[-−(] ?[^\w\s,;|]? ?\d|\d-(?!\w)""")

Lines = list[tuple[Record, InvoiceLine]]


def may_be_a_deduction(row: Record) -> bool:
    """For a row that cannot be read."""
    return bool(_NEGATIVE_CELL.search(row.row.text) or REDUCTION.search(heading(row["item"] or "")))


def reduction_doubts(lines: Lines, spec: TableSpec, currency: str | None) -> Iterator[Flaw]:
    """A doubt for each line whose worth rests on a guess. A stated net settles them all."""
    open_lines = [(row, line) for row, line in lines if line.stated_net is None]
    if "discount" not in {*spec.columns, *spec.minor_units}:
        yield from _bare_discounts(open_lines)
    if not any(row.unread for row, _ in open_lines):
        return
    # A mapping that reads no discount says that the prices already allow for it.
    allowed_for = "discount" in spec.columns and not spec.columns["discount"].headers
    worths = filter(None, (_worths(line) for _, line in lines))
    totals = [sum(column, Decimal(0)) for column in zip(*worths, strict=True)]
    slack = from_minor(len(lines), currency)
    for row, line in open_lines:
        yield from islice(_unread_columns(row, line, totals, slack, allowed_for), 1)


def _unread_columns(
    row: Record, line: InvoiceLine, totals: list[Decimal], slack: Decimal, allowed_for: bool
) -> Iterator[Flaw]:
    """`totals` are the whole invoice's, which an export may repeat on each of its rows."""
    for title, cell in row.unread:
        figures = numbers_in(cell)
        if REDUCTION.search(heading(title)):
            repeated = {line.discount, line.discount_pct} & {abs(figure) for figure in figures}
            if any(figures) and not repeated and not (allowed_for and "disc" in heading(title)):
                yield _unread(row, line, title, cell, "a reduction", "discount")
        elif figures and _worths(line):
            expected = [*_worths(line), *totals, *_header_total(row)]
            if all(abs(figure - worth) > slack for figure in figures for worth in expected):
                yield _unread(row, line, title, cell, "what was billed", "net")


def _bare_discounts(lines: Lines) -> Iterator[Flaw]:
    for row, line in lines:
        given = row["discount"]
        if isinstance(given, Figure) and line.discount and given.may_be_rate:
            if line.quantity and line.unit_price and line.quantity * line.unit_price == 100:
                continue  # it comes to the same
            yield Flaw(
                f"The discount of {given} on line {line.line} of invoice {row['invoice']} is read "
                "as an amount, but may be a percentage. Name its column as discount or as "
                "discount_pct in [invoices.columns] of a mapping.",
                line=line.line,
            )


def _worths(line: InvoiceLine) -> list[Decimal]:
    """What a column of line totals could hold: before or after the discount, or with the tax."""
    net = priced(line)
    if net is None or line.quantity is None or line.unit_price is None:
        return []
    rate = (line.tax_pct or 0) + (line.second_tax_pct or Decimal(0))
    tax = net * rate / 100 if line.stated_tax is None else line.stated_tax
    other = net * 100 / (100 + rate) if line.tax_included else net + tax
    return [line.quantity * line.unit_price, net, other]


def _header_total(row: Record) -> list[Decimal]:
    return [row["invoice_total"].value] if row["invoice_total"] else []


def _unread(
    row: Record, line: InvoiceLine, title: str, cell: object, meaning: str, column: str
) -> Flaw:
    return Flaw(
        f"Line {line.line} of invoice {row['invoice']} has {quoted(cell)} under {quoted(title)}, "
        f"which is not read and may be {meaning}. Name that column as {column} in "
        "[invoices.columns] of a mapping, or list it under ignore in [invoices].",
        line=line.line,
    )
