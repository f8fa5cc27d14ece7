"""Xero's export of sales: a row for each line, with its document's totals repeated."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from creditqc.errors import InputError
from creditqc.importers.documents.amounts import add_up
from creditqc.importers.documents.model import (
    ZERO,
    Document,
    Found,
    LeftOut,
    LeftOutReason,
    Line,
    Party,
    Unreadable,
)
from creditqc.importers.importer import InputFile
from creditqc.importers.mapping import Mapping
from creditqc.importers.tables.files import first_rows, is_table_file, open_table
from creditqc.importers.tables.grid import UnreadableTableError, quoted
from creditqc.importers.tables.header import has_header
from creditqc.importers.tables.record import Record, agreed, agreed_money
from creditqc.importers.tables.spec import Holds, Shape, TableSpec
from creditqc.importers.values.words import slug

_SALES = Shape(
    "credits",  # the section of a mapping that says how its dates and numbers are written
    required={
        "InvoiceNumber": Holds.ID,
        "ContactName": Holds.TEXT,
        "InvoiceDate": Holds.DATE,
        "Total": Holds.AMOUNT,
        "TaxTotal": Holds.AMOUNT,
        "Type": Holds.TEXT,
    },
    optional={
        "Reference": Holds.TEXT,
        "InvoiceAmountPaid": Holds.AMOUNT,
        "InventoryItemCode": Holds.TEXT,
        "Description": Holds.TEXT,
        "Quantity": Holds.QUANTITY,
        "UnitAmount": Holds.AMOUNT,
        "LineAmount": Holds.AMOUNT,
        "TaxAmount": Holds.AMOUNT,
        "Currency": Holds.CURRENCY,
        "Status": Holds.TEXT,
    },
    fixed=True,
)
_CREDIT_NOTE, _INVOICE = "sales-credit-note", "sales-invoice"
_LEFT_OUT = {
    "bill-credit-note": LeftOutReason.PURCHASE,
    "sales-overpayment": LeftOutReason.OVERPAYMENT,
    "sales-prepayment": LeftOutReason.OVERPAYMENT,
}
_STATUSES = {"awaiting-payment": "open", "authorised": "open", "voided": "void", "deleted": "void"}


def sheets_in(file: InputFile, mapping: Mapping) -> list[str | None]:
    """The sheets that have the export's header. A text file's one table has no name."""
    if not is_table_file(file.path):
        return []
    spec = _spec(mapping)
    try:
        tops = first_rows(file.path, spec.known, spec.encoding)
    except UnreadableTableError:
        return []
    return [sheet for sheet, rows in tops.items() if has_header(rows, spec)]


def read(file: InputFile, sheet: str | None, mapping: Mapping) -> Iterator[Found]:
    try:
        table = open_table(file.path, sheet, _spec(mapping))
    except UnreadableTableError as error:
        yield Unreadable(file.source, str(error))
        return
    yield from (Unreadable(file.source, str(fault)) for fault in (*table.gaps, *table.faults))
    documents: dict[tuple[str, str | None], list[Record]] = defaultdict(list)
    for row in table:
        documents[slug(row["Type"] or ""), row["InvoiceNumber"]].append(row)
    for (kind, number), rows in documents.items():
        try:
            for found in _found(kind, rows, file.source):
                if isinstance(found, Document):
                    found = replace(found, assumptions=tuple(table.assumptions))
                yield found
        except InputError as error:
            if kind == _INVOICE:
                yield Unreadable(file.source, str(error), invoice=number)
            else:
                yield Unreadable(file.source, str(error), credit_note=number)


def _spec(mapping: Mapping) -> TableSpec:
    formats = mapping.tables[0]
    return TableSpec(
        shape=_SALES, decimal=formats.decimal, dates=formats.dates, encoding=mapping.encoding
    )


def _found(kind: str, rows: list[Record], source: str) -> Iterator[Found]:
    for row in rows:
        row.check()
    number, status = rows[0]["InvoiceNumber"] or rows[0].place, agreed(rows, "Status") or ""
    if kind == _INVOICE:
        usual = _STATUSES.get(slug(status))
        is_part_paid = usual == "open" and rows[0].money("InvoiceAmountPaid", None, exact=True)
        usual = "part-paid" if is_part_paid else usual
        yield replace(_document(rows, source), status=status, usual_status=usual)
    elif kind == _CREDIT_NOTE and slug(status) == "draft":
        yield LeftOut(number, LeftOutReason.DRAFT)
    elif kind == _CREDIT_NOTE:
        document, reference = _document(rows, source), agreed(rows, "Reference") or ""
        yield replace(
            document.negated() if document.total < 0 else document,
            is_credit=True,
            mentions=(reference,),
            notes=reference,
            void=_STATUSES.get(slug(status)) == "void",
            awaits_approval=slug(status) in ("awaiting-approval", "submitted"),
        )
    elif kind in _LEFT_OUT:
        yield LeftOut(number, _LEFT_OUT[kind])
    elif not kind.startswith("bill"):
        raise rows[0].error(f"Type {quoted(rows[0]['Type'] or '')} is not one that Xero exports")


def _document(rows: list[Record], source: str) -> Document:
    currency, number = agreed(rows, "Currency"), rows[0]["InvoiceNumber"]
    total, tax = (agreed_money(rows, column, currency) for column in ("Total", "TaxTotal"))
    if not number or total is None:
        raise rows[0].error(f"{'Total' if number else 'InvoiceNumber'} is empty")
    amounts = [row.money("LineAmount", currency, exact=True) for row in rows]
    # No column says whether the amounts include tax, but then they add up to the total.
    included = bool(tax) and add_up(filter(None, amounts)) == total
    return Document(
        is_credit=False,
        source=source,
        row=rows[0].row,
        id=number,
        number=number,
        currency=currency,
        net=total - (tax or ZERO),
        tax=tax or ZERO,
        total=total,
        lines=tuple(
            _line(row, place, amount, currency, included=included)
            for place, (row, amount) in enumerate(zip(rows, amounts, strict=True), 1)
            if amount is not None
        ),
        issued=agreed(rows, "InvoiceDate"),
        customer=Party(agreed(rows, "ContactName")),
    )


def _line(
    row: Record, place: int, amount: Decimal, currency: str | None, *, included: bool
) -> Line:
    tax = row.money("TaxAmount", currency, exact=True)
    return Line(
        id=str(place),
        net=amount - (tax or ZERO) if included else amount,
        tax=tax,
        quantity=row["Quantity"],
        unit_price=row.money("UnitAmount", currency, exact=True),
        price_includes_tax=included,
        sku=row["InventoryItemCode"] or "",
        item=row["Description"] or "",
        row=row.row,
    )
