"""Tie each credit line to the invoice that it names, and to the line of it that it credits."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from creditqc.domain.memo import CreditLine, Entry, Invoice, InvoiceLine, Memo
from creditqc.domain.money import from_minor
from creditqc.importers.invoice_index import Flaw, InvoiceOnFile, InvoicesByName
from creditqc.importers.pricing import priced
from creditqc.importers.values.words import is_nothing


def link(entry: Entry, index: InvoicesByName) -> Entry:
    """The entry with its memo's invoices, or with the error that keeps one from being used."""
    memo = entry.memo
    if memo is None:
        return replace(entry, invoices=_ids(entry.invoices, index)) if entry.invoices else entry
    if _is_linked_already(memo):
        return entry
    carried = InvoicesByName(map(InvoiceOnFile, memo.invoices))
    names = dict.fromkeys(line.invoice for line in memo.lines if line.invoice)
    found = {name: _for(memo, carried.called(name) or index.called(name)) for name in names}

    lines, said, flaws = [], [], []
    for line in memo.lines:
        candidates = found.get(line.invoice, [])
        if len(candidates) > 1:
            place = f"{line.row.file or entry.source}:{line.row.number}"
            error = f"{place}: {len(candidates)} different invoices answer to {line.invoice}"
            flaws.append(Flaw(error, is_error=True))
        elif candidates:
            line, how = _linked(line, candidates[0].invoice, memo.currency)
            said += [how] if how else []
            flaws += _bearing_on(line, candidates[0])
        lines.append(line)
    if error_flaw := next((flaw for flaw in flaws if flaw.is_error), None):
        ids = _ids(names, index)
        return replace(entry, memo=None, error=error_flaw.text, invoices=ids, named=memo.parties)
    invoices = {b.invoice.id: b.invoice for candidates in found.values() for b in candidates}
    linked = replace(
        memo,
        lines=tuple(lines),
        invoices=tuple(({invoice.id: invoice for invoice in memo.invoices} | invoices).values()),
        doubts=tuple(dict.fromkeys([*memo.doubts, *(flaw.text for flaw in flaws)])),
        assumptions=(*memo.assumptions, *said),
    )
    return replace(entry, memo=linked)


def _is_linked_already(memo: Memo) -> bool:
    """Whether every line names a line of an invoice that the memo carries, as a packet's do."""
    ids = {invoice.id for invoice in memo.invoices}
    named = all(line.invoice in ids and line.invoice_line is not None for line in memo.lines)
    return named and len(ids) == len(memo.invoices) and not memo.doubts


def _ids(names: Iterable[str], index: InvoicesByName) -> tuple[str, ...]:
    ids = []
    for name in names:
        ids += [billed.invoice.id for billed in index.called(name)] or [name]
    return tuple(dict.fromkeys(ids))


def _for(memo: Memo, candidates: list[InvoiceOnFile]) -> list[InvoiceOnFile]:
    """Invoices of different sellers can share a number. The customer may tell them apart."""
    theirs = [b for b in candidates if memo.customer and b.invoice.customer == memo.customer]
    return theirs if len(theirs) == 1 else candidates


def _bearing_on(line: CreditLine, billed: InvoiceOnFile) -> Iterator[Flaw]:
    """A credit that has not found its line rests on them all, and so does a share of a discount."""
    for flaw in billed.flaws:
        has_line = any(other.line == line.invoice_line for other in billed.invoice.lines)
        may_be_its_line = line.invoice_line is None or (flaw.line == "" and not has_line)
        shares_discount = bool(billed.invoice.discount) and not flaw.is_error
        if flaw.line in (None, line.invoice_line) or may_be_its_line or shares_discount:
            yield flaw


def _linked(line: CreditLine, invoice: Invoice, currency: str | None) -> tuple[CreditLine, str]:
    """The line with its invoice's id and its invoice line, and a sentence on how that was found."""
    if line.invoice != invoice.id:
        line = replace(line, invoice=invoice.id)
    if line.invoice_line is not None or not invoice.lines:
        return line, ""
    name = invoice.number or invoice.id
    billed, how = _find_line(line, invoice, currency)
    if billed is None:
        return line, f"Line {line.number} matches no one line of invoice {name}."
    said = f"Line {line.number} is taken to credit line {billed.line} of invoice {name}, {how}."
    return replace(line, invoice_line=billed.line), said


def _find_line(
    credit: CreditLine, invoice: Invoice, currency: str | None
) -> tuple[InvoiceLine | None, str]:
    """Narrow the lines by SKU, then by item, then by price, until one is left."""
    lines, grounds = list(invoice.lines), []
    sku, item = _plain(credit.sku), _plain(credit.item)
    if sku:
        same = [line for line in lines if _plain(line.sku) == sku]
        # Another SKU is another product, whatever its name or price.
        lines = same or [line for line in lines if not _plain(line.sku)]
        grounds += ["SKU"] if same else []
    if item and (len(lines) > 1 or not grounds):
        same = [line for line in lines if item in (_plain(line.item), _plain(line.sku))]
        lines, grounds = (same, [*grounds, "item"]) if same else (lines, grounds)
    if len(lines) > 1 or not grounds:
        slack, kept = from_minor(1, currency), _after_header_discount(invoice)
        same = [line for line in lines if _has_the_price(credit, line, kept, slack)]
        lines, grounds = (same, [*grounds, "price"]) if same else (lines, grounds)
    if len(lines) != 1:
        return None, ""
    if grounds:
        return lines[0], f"by its {' and '.join(grounds)}"
    only = invoice.has_all_lines and len(invoice.lines) == 1
    names_another = bool(item and _plain(lines[0].item))
    return (lines[0], "which is its only line") if only and not names_another else (None, "")


def _has_the_price(credit: CreditLine, line: InvoiceLine, kept: Decimal, slack: Decimal) -> bool:
    """Whether the credit is at the line's price, as listed or as billed. With no quantity, it
    must be for the whole line."""
    if not line.quantity:
        return credit.quantity is None and credit.net == line.stated_net
    share = credit.quantity / line.quantity.copy_abs() if credit.quantity else Decimal(1)
    if line.units_per and credit.unit and _plain(credit.unit) != _plain(line.unit or ""):
        share /= line.units_per
    paid = credit.net + (credit.agreed_price or 0) * (credit.quantity or 0)
    with_tax = paid + (credit.tax or 0) if line.tax_included else paid
    listed = None if line.unit_price is None else line.unit_price * line.quantity
    pairs = [(paid, line.stated_net), (with_tax, priced(line)), (with_tax, listed)]
    if kept != 1 and not line.is_charge:
        pairs.append((paid, _worth(line) * kept))
    return any(whole is not None and abs(given - whole * share) < slack for given, whole in pairs)


def _after_header_discount(invoice: Invoice) -> Decimal:
    """The part of each line that is left."""
    whole = invoice.discount and sum(_worth(line) for line in invoice.lines if not line.is_charge)
    return 1 - invoice.discount / whole if whole else Decimal(1)


def _worth(line: InvoiceLine) -> Decimal:
    return (priced(line) or Decimal(0)) if line.stated_net is None else line.stated_net


@lru_cache(maxsize=65_536)
def _plain(text: str) -> str:
    return "" if is_nothing(text) else " ".join(text.casefold().split())
