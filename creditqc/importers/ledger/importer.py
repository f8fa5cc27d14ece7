"""Ledgers are known by the names or the headers of their tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from creditqc.importers.importer import Imported, Importer, ImportSettings, InputFile
from creditqc.importers.ledger.finding import Ledger, find_ledgers, ledger_at, sources_in
from creditqc.importers.ledger.joining import join_headers
from creditqc.importers.ledger.reading import Assemble, read_ledger
from creditqc.importers.mapping import Mapping
from creditqc.importers.mapping.shapes import LINES

_LEFT_OVER = "a second file for one ledger table; give it a folder of its own"


def identify(file: InputFile, settings: ImportSettings) -> bool:
    return bool(sources_in(file.path, _for_ledgers(settings).mapping))


def extract(files: Sequence[InputFile], settings: ImportSettings) -> Iterator[Imported]:
    return read_ledgers(files, _for_ledgers(settings), identify, join_headers)


def _for_ledgers(settings: ImportSettings) -> ImportSettings:
    """A mapping for another importer's tables says nothing of these."""
    return settings if settings.mapping.layout == LINES else replace(settings, mapping=Mapping())


def read_ledgers(
    files: Sequence[InputFile],
    settings: ImportSettings,
    recognises: Callable[[InputFile, ImportSettings], bool],
    assemble: Assemble,
) -> Iterator[Imported]:
    """The tables of one folder make a ledger. A file that the user names brings those beside it
    or, if there are none, the others that the user names."""
    mapping = settings.mapping
    taken: set[Path] = set()

    def read(ledger: Ledger) -> Imported:
        taken.update(source.path.resolve() for source in ledger)
        return read_ledger(ledger, settings, assemble)

    def is_new(file: InputFile) -> bool:
        return file.path.resolve() not in taken

    found = sorted((file for file in files if not file.named), key=lambda file: file.path.parent)
    for _, together in groupby(found, key=lambda file: file.path.parent):
        yield from map(read, find_ledgers([f.path for f in together if is_new(f)], mapping))
    for file in files:
        if is_new(file) and file.named:
            beside = [other.path for other in file.siblings() if recognises(other, settings)]
            elsewhere = [other.path for other in files if other.named and is_new(other)]
            yield read(ledger_at(file.path, beside if len(beside) > 1 else elsewhere, mapping))
    yield Imported(entries=[file.refused(_LEFT_OVER) for file in files if is_new(file)])


LEDGERS = Importer("ledger tables", identify, extract)
