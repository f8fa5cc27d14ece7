"""Walk the given paths, and hand each file to the importer that recognises it."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from creditqc.domain.memo import Entry
from creditqc.errors import SetupError
from creditqc.importers.extras import extras_sheets
from creditqc.importers.importer import Importer, ImportSettings, InputFile, visible_in
from creditqc.importers.packets.importer import PACKETS, opens_with_the_title
from creditqc.importers.unrecognised import SPREADSHEETS, is_meant_as_a_table, why_no_table

_NOTES = ("license", "licence", "readme", "notice")
_DOCUMENTS = (".eml", ".msg", ".pdf", ".docx", ".html", ".htm", ".rtf", ".png", ".jpg", ".jpeg")


@dataclass(frozen=True, slots=True)
class Companion:
    """A table of extras, or a folder of attachments. It serves the inputs in the folder that it
    lies in and below, and all of them if the user named it."""

    file: InputFile
    sheet: str | None = None

    def nearness(self, folder: Path) -> int:
        home = self.file.path.absolute().parent
        return len(home.parts) if folder.absolute().is_relative_to(home) else 0

    def serves(self, folder: Path) -> bool:
        return self.file.named or self.nearness(folder) > 0


@dataclass(slots=True)
class SortedFiles:
    files: list[InputFile] = field(default_factory=list)  # all of them, in the order found
    claimed: dict[Importer, list[InputFile]] = field(default_factory=dict)
    extras: list[Companion] = field(default_factory=list)
    attachments: list[Companion] = field(default_factory=list)
    refused: list[Entry] = field(default_factory=list)
    passed_over: list[InputFile] = field(default_factory=list)

    def in_order(self, entries: Iterable[Entry]) -> list[Entry]:
        """The entries and the refusals, in the order of their files."""
        place = {file.source: at for at, file in reversed(list(enumerate(self.files)))}
        return sorted([*entries, *self.refused], key=lambda entry: place.get(entry.source, 0))


def sort_files(paths: list[Path], settings: ImportSettings) -> SortedFiles:
    for path in paths:
        if not os.path.lexists(path):
            raise SetupError(f"{path}: no such file or folder.")
    walk = _FileSorter(settings, cache(partial(_importer_of, settings=settings)))
    walk.visit_all([InputFile(path, named=True) for path in paths])
    for folder in dict.fromkeys(path.parent for path in paths if path.is_file()):
        walk.look_beside(folder)
    _sort_the_rest(walk.unrecognised, walk.found, settings)
    return walk.found


class _FileSorter:
    def __init__(
        self, settings: ImportSettings, importer_of: Callable[[InputFile], Importer | None]
    ) -> None:
        self.found = SortedFiles()
        self.unrecognised: list[InputFile] = []
        self._settings, self._importer_of = settings, importer_of
        self._seen: set[Path] = set()  # folders and companions, which may be reached twice
        self._inputs = 0

    def visit_all(self, files: list[InputFile]) -> None:
        before, attachments = self._inputs, []
        has_an_export = cache(lambda: any(map(self._is_an_export, files)))
        for file in files:
            may_hold_them = not file.named and file.path.is_dir() and has_an_export()
            if _is_attachments(file) or (may_hold_them and self._holds_only_documents(file)):
                attachments.append(file)
            else:
                self._visit(file)
        # With no input beside it, such a folder is a folder like any other.
        take = self._take_attachments if self._inputs > before else self._visit
        for file in attachments:
            take(file)

    def look_beside(self, folder: Path) -> None:
        """A file that the user names still has its extras and attachments."""
        for file in visible_in(folder) if os.access(folder, os.R_OK) else ():
            if _is_attachments(file):
                self._take_attachments(file)
            elif self._settings.mapping.extras.is_called(file.path.name, file.path.stem):
                self._take_extras(file)

    def _is_an_export(self, file: InputFile) -> bool:
        if file.path.suffix.lower() in SPREADSHEETS:
            return True
        with suppress(OSError):  # which its own visit reports
            return file.path.is_file() and self._importer_of(file) not in (None, PACKETS)
        return False

    def _holds_only_documents(self, folder: InputFile) -> bool:
        """Beside an export, such a folder holds its attachments, whatever the team calls it. But a
        PDF can be an e-invoice, and a folder of documents can have another month's export."""
        endings = [path.suffix.lower() for path in folder.path.rglob("[!.]*") if path.is_file()]
        if 2 * sum(ending in _DOCUMENTS for ending in endings) <= len(endings):
            return False
        apart = _FileSorter(self._settings, self._importer_of)
        apart._visit(folder)
        return not (apart.found.claimed or apart.found.extras or apart.found.attachments)

    def _visit(self, file: InputFile) -> None:
        self.found.files.append(file)
        try:
            if file.path.is_file():
                self._sort(file)
            elif file.path.is_dir():
                if self._is_new(file):
                    self.visit_all(visible_in(file.path))
            elif file.path.exists():  # a pipe or a device
                (self.unrecognised if file.named else self.found.passed_over).append(file)
            else:  # a broken link, which fails with its reason
                self._sort(file)
        except OSError as error:
            self.found.refused.append(file.refused(f"cannot be read: {error.strerror}"))

    def _sort(self, file: InputFile) -> None:
        has_extras = self._take_extras(file)
        if has_extras and file.path.stem.lower() == "extras":
            return
        if importer := self._importer_of(file):
            self.found.claimed.setdefault(importer, []).append(file)
        elif not has_extras:
            self.unrecognised.append(file)
        self._inputs += importer is not None or file.path.suffix.lower() in SPREADSHEETS

    def _take_extras(self, file: InputFile) -> bool:
        if file.path.suffix.lower() not in SPREADSHEETS:
            return False
        sheets = extras_sheets(file.path, self._settings.mapping.extras)
        if sheets and self._is_new(file):
            self.found.extras += [Companion(file, sheet) for sheet in sheets]
        return bool(sheets)

    def _take_attachments(self, file: InputFile) -> None:
        if self._is_new(file):
            self.found.attachments.append(Companion(file))

    def _is_new(self, file: InputFile) -> bool:
        place = file.path.resolve()
        is_new = place not in self._seen
        self._seen.add(place)
        return is_new


def _is_attachments(file: InputFile) -> bool:
    return file.path.name.lower() == "attachments" and file.path.is_dir()


def _importer_of(file: InputFile, settings: ImportSettings) -> Importer | None:
    if opens_with_the_title(file):  # so a queue of packets loads no other importer
        return PACKETS
    from creditqc.importers.registry import importers_for

    importers = importers_for(settings.mapping)
    return next((one for one in importers if one.identify(file, settings)), None)


def _sort_the_rest(files: list[InputFile], found: SortedFiles, settings: ImportSettings) -> None:
    """A file that was meant as input is refused. A licence or a note is only passed over."""
    exports = {
        file.path.parent
        for importer, claimed in found.claimed.items()
        if importer is not PACKETS
        for file in claimed
    }
    only_exports = exports and PACKETS not in found.claimed
    for file in files:
        path = file.path
        is_a_note = path.parent in exports or (only_exports and path.stem.lower() in _NOTES)
        among_packets = path.suffix.lower() == ".txt" and not is_a_note
        if is_meant_as_a_table(file):
            found.refused.append(file.refused(why_no_table(file, settings.mapping)))
        elif file.named or among_packets:
            found.claimed.setdefault(PACKETS, []).append(file)  # whose parser says what it lacks
        else:
            found.passed_over.append(file)
