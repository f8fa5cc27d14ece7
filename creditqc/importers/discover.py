"""From the given paths to a queue of memos. No file is passed over in silence."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from creditqc.domain.memo import Queue
from creditqc.errors import SetupError
from creditqc.importers.completing import Completion
from creditqc.importers.copies import one_of_each
from creditqc.importers.extras import ExtrasTable
from creditqc.importers.file_sorter import SortedFiles, sort_files
from creditqc.importers.importer import ImportSettings, some_of
from creditqc.importers.mapping import load_mapping
from creditqc.importers.unrecognised import SPREADSHEETS, why_no_table


def read_queue(
    paths: Iterable[str | Path], mapping: str | Path | None = None, reasons: Collection[str] = ()
) -> Queue:
    """`reasons` are the names that the policy has."""
    return one_of_each(read_files(paths, ImportSettings(load_mapping(mapping, reasons), reasons)))


def read_files(given: Iterable[str | Path], settings: ImportSettings) -> Queue:
    """With every copy of a memo that the files have more than once."""
    paths = list(map(Path, given))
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
    return Queue(tuple(entries), tuple(dict.fromkeys(notices)), completion.originals)


def _nothing_found(
    paths: list[Path], found: SortedFiles, notices: list[str], settings: ImportSettings
) -> SetupError:
    where = ", ".join(map(str, paths)) or "no path at all"
    tables = [file for file in found.passed_over if file.path.suffix.lower() in SPREADSHEETS]
    causes = [f"{file.source}: {why_no_table(file, settings.mapping)}." for file in tables[:2]]
    return SetupError(" ".join([f"No memos found in {where}.", *notices, *causes]))
