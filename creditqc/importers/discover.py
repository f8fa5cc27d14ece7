"""From the given paths to a queue of memos. No file is passed over in silence."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from creditqc.domain.memo import Entry, Queue
from creditqc.errors import SetupError
from creditqc.importers.completing import Completion
from creditqc.importers.extras import ExtrasTable
from creditqc.importers.file_sorter import SortedFiles, sort_files
from creditqc.importers.importer import ImportSettings, some_of
from creditqc.importers.mapping import load_mapping
from creditqc.importers.unrecognised import SPREADSHEETS, why_no_table


def read_queue(
    paths: Iterable[str | Path], mapping: str | Path | None = None, reasons: Collection[str] = ()
) -> Queue:
    """`reasons` are the names that the policy has."""
    return read_files(
        list(map(Path, paths)), ImportSettings(load_mapping(mapping, reasons), reasons)
    )


def read_files(paths: list[Path], settings: ImportSettings) -> Queue:
    mapping, found = settings.mapping, sort_files(paths, settings)
    extras = {c: ExtrasTable(c.file.path, c.sheet, mapping.extras) for c in found.extras}
    named = frozenset(name for table in extras.values() for name in table.invoices())
    batches = [
        batch
        for importer, files in found.claimed.items()
        for batch in importer.extract(files, replace(settings, extra_invoices=named))
    ]
    completion = Completion(batches, extras, found.attachments, mapping.confirmed)
    entries = found.in_order(completion.entries())
    notices = [notice for batch in batches for notice in batch.notices]
    if found.passed_over:
        names = some_of([file.source for file in found.passed_over])
        notices.append(f"Not in a form that creditqc knows, so not read: {names}.")
    if not entries:
        raise _nothing_found(paths, found, notices, settings)
    notices += completion.notices()
    entries, copies = _one_of_each(entries)
    if copies:
        notices.append(f"Identical copies, counted once: {some_of(copies)}.")
    return Queue(tuple(entries), tuple(dict.fromkeys(notices)), completion.originals)


def _nothing_found(
    paths: list[Path], found: SortedFiles, notices: list[str], settings: ImportSettings
) -> SetupError:
    where = ", ".join(map(str, paths)) or "no path at all"
    tables = [file for file in found.passed_over if file.path.suffix.lower() in SPREADSHEETS]
    causes = [f"{file.source}: {why_no_table(file, settings.mapping)}." for file in tables[:2]]
    return SetupError(" ".join([f"No memos found in {where}.", *notices, *causes]))


def _one_of_each(entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """Drop identical copies. Different memos with one id are all unchecked: neither is the one."""
    repeated = {
        name for name, n in Counter(other.memo_id for other in entries).items() if name and n > 1
    }
    versions: dict[str | None, list[Entry]] = {name: [] for name in repeated}
    kept, copies = [], []
    for entry in entries:
        others = versions.get(entry.memo_id, [])
        if any((other.memo, other.error) == (entry.memo, entry.error) for other in others):
            copies.append(f"{entry.memo_id} in {entry.source}")
        else:
            others.append(entry)
            kept.append(entry)
    for index, entry in enumerate(kept):
        rival = next(
            (other for other in versions.get(entry.memo_id, []) if other is not entry), None
        )
        if rival and entry.memo:
            place = f"{entry.source}:{entry.memo.lines[0].row.number}"
            error = f"{place}: a different memo in {rival.source} also has the id {entry.memo_id}"
            kept[index] = replace(entry, error=error)
    return kept, copies
