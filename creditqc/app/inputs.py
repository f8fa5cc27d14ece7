"""From files to memos whose attachments have their text."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from creditqc.app.other_customers import with_other_customers
from creditqc.domain.memo import Entry, Queue
from creditqc.extractors import MAX_BYTES, Extraction, extract
from creditqc.extractors.texts import with_texts
from creditqc.importers.copies import one_of_each
from creditqc.importers.discover import read_files
from creditqc.importers.importer import ImportSettings
from creditqc.importers.mapping import load_mapping
from creditqc.policy.terms import Policy

THREADS = 4  # each waits on a helper process


def read_input(paths: Iterable[str | Path], mapping: str | Path | None, policy: Policy) -> Queue:
    return one_of_each(read_every_copy(paths, mapping, policy))


def read_every_copy(
    paths: Iterable[str | Path], mapping: str | Path | None, policy: Policy
) -> Queue:
    """Scans are left for each memo's own turn, since OCR takes seconds."""
    settings = ImportSettings(load_mapping(mapping, policy.reasons), policy.reasons)
    queue = _with_files_opened(read_files(paths, settings))
    our_names = {name for _, terms in policy.editions for name in terms.our_names}
    return replace(queue, entries=with_other_customers(queue.entries, our_names))


def _with_files_opened(queue: Queue) -> Queue:
    if not queue.originals:
        return queue
    from concurrent.futures import ThreadPoolExecutor

    names = {
        attachment.file_digest: attachment.file
        for entry in queue.entries
        for attachment in (entry.memo.attachments if entry.memo else ())
        if attachment.file_digest in queue.originals and not attachment.problem
    }

    def open_file(file_digest: str) -> Extraction:
        try:
            return extract(original_bytes(queue.originals[file_digest]), names[file_digest])
        except OSError:
            return Extraction(problem="it cannot be opened")

    with ThreadPoolExecutor(THREADS) as pool:
        extracted = dict(zip(names, pool.map(open_file, names), strict=True))

    def opened(entry: Entry) -> Entry:
        if entry.memo is None:
            return entry
        return replace(entry, memo=with_texts(entry.memo, extracted))

    return replace(queue, entries=tuple(map(opened, queue.entries)))


def original_bytes(original: Path | bytes) -> bytes:
    """Of a file over the limit, just enough to show that it is."""
    if isinstance(original, bytes):
        return original
    with original.open("rb") as file:
        return file.read(MAX_BYTES + 1)
