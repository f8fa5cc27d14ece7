"""All that was found of one system, to entries and notices. Nothing is dropped in silence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from creditqc.domain.memo import MAX_CREDIT_LINES, Entry
from creditqc.importers.documents.amounts import settled
from creditqc.importers.documents.memos import MemoBuilder, file_digest
from creditqc.importers.documents.model import (
    Allocation,
    Document,
    Found,
    LeftOut,
    LeftOutReason,
    Page,
    Reference,
    Unreadable,
)
from creditqc.importers.documents.versions import latest_versions
from creditqc.importers.importer import Imported, ImportSettings, some_of

_MOST_NAMED = 50
_Kind = TypeVar("_Kind", bound=Found)


def assemble(found: Sequence[Found], settings: ImportSettings) -> Imported:
    copies = [
        document if document.currency else replace(document, currency=settings.mapping.currency)
        for document in _of_kind(Document, found)
    ]
    documents = latest_versions(copies)
    notes = _with_allocations([d for d in documents if d.is_credit], _of_kind(Allocation, found))
    invoices = [settled(document) for document in documents if not document.is_credit]
    faults = _of_kind(Unreadable, found)
    left_out = _of_kind(LeftOut, found)

    builder = MemoBuilder(invoices, settings)
    unreadable = {fault.invoice: fault for fault in faults if fault.invoice}
    entries = [_entry(note, builder, unreadable) for note in notes]
    entries += [Entry(f.source, f.credit_note, error=f.error, invoices=f.corrects) for f in faults]
    entries += _missing_pages(_of_kind(Page, found))

    known = {note.number for note in notes} | {fault.credit_note for fault in faults}
    known |= {omitted.name for omitted in left_out}
    listed = (number for invoice in invoices for number in invoice.credit_notes)
    left_out += [
        LeftOut(number, LeftOutReason.NOT_EXPORTED) for number in listed if number not in known
    ]
    return Imported(
        entries=entries,
        invoices=list(map(builder.on_file, invoices)),
        notices=[*_left_out_notices(left_out), *_notices(copies, notes)],
        originals={file_digest(file.data): file.data for note in notes for file in note.files},
    )


def _of_kind(kind: type[_Kind], found: Iterable[Found]) -> list[_Kind]:
    return [thing for thing in found if isinstance(thing, kind)]


def _with_allocations(notes: list[Document], allocations: list[Allocation]) -> list[Document]:
    spent: dict[str, list[Reference]] = defaultdict(list)
    for allocation in dict.fromkeys(allocations):
        spent[allocation.credit_note] += allocation.invoices
    return [
        replace(note, spent_on=tuple(spent[note.id]), reduced_balance=True)
        if note.id in spent and not note.spent_on
        else note
        for note in notes
    ]


def _entry(note: Document, builder: MemoBuilder, unreadable: dict[str, Unreadable]) -> Entry:
    named = tuple(invoice.id or invoice.number for invoice in note.corrects or note.spent_on)
    if len(note.lines) * max(len(named), 1) > MAX_CREDIT_LINES:
        problem = f"the credit note is over the limit of {MAX_CREDIT_LINES:,} lines"
        problem += ", counting each once for each of its invoices" if len(named) > 1 else ""
        error = f"{note.source}:{note.row.number}: {problem}"
        return Entry(note.source, note.number, error=error, invoices=named)
    if fault := next((unreadable[name] for name in named if name in unreadable), None):
        error = f"its invoice cannot be read: {fault.error}"
        return Entry(note.source, note.number, error=error, invoices=named)
    return Entry(note.source, note.number, builder.memo(settled(note)))


def _missing_pages(pages: list[Page]) -> Iterator[Entry]:
    for of_credits, name in ((True, "credit notes"), (False, "invoices")):
        of_list = [page for page in pages if page.of_credits == of_credits]
        if of_list and not _is_whole(of_list):
            page = of_list[-1]
            problem = f"the list of {name} is incomplete: export its other pages too"
            yield Entry(page.source, None, error=f"{page.source}:{page.line}: {problem}")


def _is_whole(pages: list[Page]) -> bool:
    """Every page but the last says that there is more. Only numbers can show a gap before it."""
    numbers = {page.number for page in pages}
    return any(page.is_last for page in pages) and len(numbers) == max(numbers)


def _left_out_notices(left_out: list[LeftOut]) -> Iterator[str]:
    for why in LeftOutReason:
        if names := list(dict.fromkeys(omitted.name for omitted in left_out if omitted.why is why)):
            yield f"Left out, as {why} ({len(names):,}): {some_of(names, _MOST_NAMED)}."


def _notices(copies: list[Document], notes: list[Document]) -> Iterator[str]:
    if copies and not notes:
        yield f"There are invoices ({len(copies):,}), but no credit note from their system."
    kept = {(note.source, note.row) for note in notes}
    repeated = [c.number for c in copies if c.is_credit and (c.source, c.row) not in kept]
    if repeated:
        names = some_of(list(dict.fromkeys(repeated)))
        yield f"In the input more than once, and checked in the latest and fullest form: {names}."
    sellers = list({(note.seller.name or "").casefold(): note.seller for note in notes}.values())
    if not all(seller.is_same(sellers[0]) for seller in sellers):
        names = some_of([seller.name or "one with no name" for seller in sellers])
        yield f"The credit notes come from several sellers, and all are checked as yours: {names}."
