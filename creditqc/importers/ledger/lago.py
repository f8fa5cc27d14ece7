"""Lago's four exports, joined into credit rows and invoice rows.

Lago takes coupons off, and adds tax, on a document as a whole. Only the amounts before both are
exported for a fee and for a credited item alike, so those are the ones compared.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import chain

from creditqc.importers.importer import Imported, Importer, ImportSettings, InputFile, some_of
from creditqc.importers.ledger.finding import sources_in
from creditqc.importers.ledger.importer import read_ledgers
from creditqc.importers.ledger.joining import LedgerRows, Tables, grouped
from creditqc.importers.mapping import Mapping, load_mapping
from creditqc.importers.mapping.shapes import LAGO, LAYOUTS
from creditqc.importers.tables.record import Record
from creditqc.importers.values.numbers import Figure

_BASIS = "Lago's amounts are compared and totalled before coupons and tax."


def identify(file: InputFile, settings: ImportSettings) -> bool:
    chosen = settings.mapping.layout == LAGO
    signed = b"lago_id" in file.head.partition(b"\n")[0]
    return (chosen or signed) and bool(sources_in(file.path, _for_lago(settings).mapping))


def extract(files: Sequence[InputFile], settings: ImportSettings) -> Iterator[Imported]:
    return read_ledgers(files, _for_lago(settings), identify, _join)


def _for_lago(settings: ImportSettings) -> ImportSettings:
    """The user's copy of the Lago mapping, or else the shipped one with the user's words."""
    if settings.mapping.layout == LAGO:
        return settings
    shipped, theirs = _shipped(), settings.mapping.words
    words = {kind: ours | theirs.get(kind, {}) for kind, ours in shipped.words.items()}
    tables = tuple(replace(spec, words=words) for spec in shipped.tables)
    return replace(settings, mapping=replace(shipped, tables=tables, words=words))


@cache
def _shipped() -> Mapping:
    return load_mapping(LAGO)


def _join(tables: Tables) -> LedgerRows:
    notes, items, invoices, fees = (list(chain(*tables[shape.name])) for shape in LAYOUTS[LAGO])
    used = [note for note in notes if note["void"] and _may_have_been_used(note, invoices)]
    for note in used:
        note.values["void"] = False
    notice = (
        "Voided in Lago, which only zeroes the unused balance. These may have been refunded or "
        f"spent in part, so they are checked in full: {some_of([n['memo'] for n in used])}."
    )
    credits = list(_credit_rows(notes, items, invoices))
    billed = list(_invoice_rows(invoices, fees))
    return LedgerRows(credits, lambda: billed, [_BASIS], [notice] if used else [])


def _may_have_been_used(note: Record, invoices: list[Record]) -> bool:
    """The export does not say which note paid for an invoice, so any later one of the customer's
    that was paid with credit counts."""
    paid_out = (note["refund_amount_cents"], note["offset_amount_cents"])
    if note["refund_status"] or any(amount and amount.value for amount in paid_out):
        return True
    return any(
        invoice["customer"] == note["customer"]
        and (
            not invoice["issued"] or not note["memo_date"] or invoice["issued"] >= note["memo_date"]
        )
        for invoice in invoices
        if invoice["credit_notes_amount_cents"] and invoice["credit_notes_amount_cents"].value
    )


def _credit_rows(
    notes: Iterable[Record], items: Iterable[Record], invoices: Iterable[Record]
) -> Iterator[Record]:
    by_note = grouped(items, "note_id")
    without_coupons = {r["invoice"] for r in invoices if r["coupons"] and not r["coupons"].value}
    for note in notes:
        lines = by_note.pop(note["id"], []) if note["id"] else []
        if not lines:
            problem = note.problem or note.error("the credit note has no rows in the items export")
            yield Record(note.row, note.values, problem)
            continue
        heading = {name: value for name, value in note.values.items() if name != "tax"}
        heading["memo_total"] = _stated_total(note, lines, note["invoice"] in without_coupons)
        for item in lines:
            yield Record(item.row, heading | item.values, note.problem or item.problem)
    for first, *_ in by_note.values():
        problem = first.problem or first.error("the item's credit note is not in the export")
        yield Record(first.row, {}, problem)


def _stated_total(note: Record, items: list[Record], without_coupons: bool) -> Figure | None:
    """What the note's own total says that its items add up to, if that can be told."""
    coupons = note["coupons"] or (Figure(Decimal(0)) if without_coupons else None)
    if not (note["total"] and note["tax"] and coupons and all(item["net"] for item in items)):
        return None
    stated = note["total"].value - note["tax"].value + coupons.value
    summed = sum((item["net"].value for item in items), Decimal(0))
    # Lago works in fractions of a cent, and rounds each exported figure by itself.
    total: Figure = note["total"]
    return replace(total, value=summed if abs(stated - summed) <= len(items) else stated)


def _invoice_rows(invoices: Iterable[Record], fees: Iterable[Record]) -> Iterator[Record]:
    by_invoice = grouped(fees, "invoice_id")
    for invoice in invoices:
        heading = invoice.values | {"status": _status(invoice), "line": None}
        lines = by_invoice.get(invoice["id"], [])
        if not lines:
            lacking = invoice.error("the invoice has no rows in the fees export")
            yield Record(invoice.row, heading, invoice.problem or lacking)
        for fee in lines:
            values, problem = heading | fee.values | {"tax": None}, invoice.problem or fee.problem
            if fee["total"] and fee["tax"]:
                # Tiers, proration and rounding all part this from units times unit price.
                values["net"] = replace(fee["total"], value=fee["total"].value - fee["tax"].value)
            else:
                problem = problem or fee.error("the fee lacks its tax or its total")
            yield Record(fee.row, values, problem, heading=invoice.row)


def _status(invoice: Record) -> str | None:
    status: str | None = invoice["status"]
    if status != "finalized":
        return status
    if invoice["payment"] == "succeeded":
        return "paid"
    if invoice["payment"] not in ("pending", "failed"):
        return None
    return "part-paid" if invoice["paid"] and invoice["paid"].value > 0 else "open"


LAGO_EXPORTS = Importer("Lago", identify, extract)
