"""What an importer is: a way to know its files by their content, and to turn them into memos."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from creditqc.domain.memo import Attachment, Entry
from creditqc.domain.text import tidy
from creditqc.importers import mapping as mappings
from creditqc.importers.invoice_index import InvoiceOnFile, InvoicesByName
from creditqc.importers.values.words import slug

HEAD_BYTES = 65_536


@dataclass(frozen=True, slots=True, eq=False)
class InputFile:
    path: Path
    named: bool = False  # by the user, rather than found in a folder

    @property
    def source(self) -> str:
        """The file's name in entries and messages."""
        return tidy(str(self.path))

    @property
    def head(self) -> bytes:
        """The start of the file, which is enough to recognise most formats by."""
        return _head(self)

    def siblings(self) -> list["InputFile"]:
        return [file for file in visible_in(self.path.parent) if file.path.is_file()]

    def refused(self, problem: str) -> Entry:
        return Entry(self.source, None, error=f"{self.source}:1: {problem}")


def visible_in(folder: Path) -> list[InputFile]:
    """Without hidden files and Excel's lock files."""
    paths = sorted(folder.iterdir(), key=lambda path: path.name)
    return [InputFile(path) for path in paths if not path.name.startswith((".", "~$"))]


def some_of(names: Sequence[str], most: int = 10) -> str:
    """A list for a notice, cut short."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


@lru_cache(maxsize=1)  # each importer asks in turn about one file, and there can be thousands
def _head(file: InputFile) -> bytes:
    with file.path.open("rb") as opened:
        return opened.read(HEAD_BYTES)


@dataclass(frozen=True, slots=True)
class ImportSettings:
    mapping: mappings.Mapping
    reasons: Collection[str] = ()  # the policy's; empty if the caller did not say
    extra_invoices: frozenset[str] = frozenset()  # those that extras name, by id or number

    def reason(self, code: str, usual: str | None = None) -> str | None:
        """The policy's reason for a system's own code: the mapping's translation, or else the
        importer's `usual` one, or else the code itself if the policy has it. None is unknown."""
        translated = self.mapping.words.get("reason", {}).get(slug(code))
        if translated is not None:
            return translated or None
        return next((name for name in (usual, slug(code)) if name in self.reasons), None)

    def status(self, word: str, usual: str | None = None) -> str | None:
        """An invoice's status: the mapping's translation, or else `usual`, or else the word."""
        return slug(self.mapping.words.get("status", {}).get(slug(word), usual or word)) or None


FindEvidence = Callable[[str, str], Attachment | None]  # by a memo's id and a name that it gives


@dataclass(frozen=True, slots=True, kw_only=True)
class Imported:
    """What an importer made of files that belong together."""

    entries: Sequence[Entry]
    invoices: Sequence[InvoiceOnFile] = ()  # that any memo may be linked to
    own_invoices: InvoicesByName | None = None  # for these memos, which see no others
    evidence: FindEvidence | None = None
    lacks: frozenset[str] = frozenset()  # columns of `credits` that the format has no place for
    notices: Sequence[str] = ()
    originals: Mapping[str, Path | bytes] = field(default_factory=dict)  # by `file_digest`


@dataclass(frozen=True, slots=True)
class Importer:
    """`identify` is asked about one file at a time, and claims a damaged file of its format too.
    `extract` gets all that it claimed at once, from every folder and path, so credit notes and
    invoices may lie apart. A fault in the input is an entry with an error, never an exception."""

    name: str
    identify: Callable[[InputFile, ImportSettings], bool]
    extract: Callable[[Sequence[InputFile], ImportSettings], Iterable[Imported]]
