"""A billing system's JSON is known by its keys, and Xero's CSV by its header."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from creditqc.domain.text import decode
from creditqc.errors import InputError
from creditqc.importers.billing import chargebee, quickbooks, stripe, xero, xero_csv
from creditqc.importers.billing.objects import JsonFile, JsonObject
from creditqc.importers.documents import fields
from creditqc.importers.documents.batch import assemble
from creditqc.importers.documents.model import Found, LeftOut, LeftOutReason, Unreadable
from creditqc.importers.importer import HEAD_BYTES, Imported, Importer, ImportSettings, InputFile

MAX_FILE_BYTES = 250_000_000

_SYSTEMS = (stripe, chargebee, xero, quickbooks)
_MARKS = re.compile("|".join(system.MARK for system in _SYSTEMS).encode())
_MEANT_AS_EXPORT = re.compile("credit|memo|note|invoice", re.IGNORECASE)
_SUFFIXES = (".json", ".jsonl", ".ndjson")
_FILES = "files"  # what belongs to a file, and to no one system


def identify(file: InputFile, settings: ImportSettings) -> bool:
    return _is_json_export(file) or bool(xero_csv.sheets_in(file, settings.mapping))


def extract(files: Sequence[InputFile], settings: ImportSettings) -> Iterator[Imported]:
    """One batch a system, since each has ids of its own."""
    by_system: dict[str, list[Found]] = defaultdict(list)
    for file in files:
        sheets = xero_csv.sheets_in(file, settings.mapping)
        for sheet in sheets:
            by_system[xero.__name__] += xero_csv.read(file, sheet, settings.mapping)
        for system, found in [] if sheets else _read_json(file):
            by_system[system].append(found)
    for found_of_system in by_system.values():
        yield assemble(found_of_system, settings)


def _is_json_export(file: InputFile) -> bool:
    head, is_json = fields.ascii_of(file.head), file.path.suffix.lower() in _SUFFIXES
    if (is_json or head.startswith((b"{", b"["))) and _MARKS.search(head):
        return True
    if not is_json or file.named:
        return is_json
    if not head:
        return bool(_MEANT_AS_EXPORT.search(file.path.stem))
    # A file can be cut short before it has said what it is.
    is_whole = len(file.head) < HEAD_BYTES
    return is_whole and bool(JsonFile(head.decode(), "", "").read(lambda _: None))


def _read_json(file: InputFile) -> list[tuple[str, Found]]:
    found: list[tuple[str, Found]] = []

    def offer(candidate: JsonObject) -> None:
        for system in _SYSTEMS:
            try:
                found.extend((system.__name__, thing) for thing in system.read(candidate))
            except InputError as error:
                found.append((_FILES, Unreadable(file.source, str(error))))

    try:
        faults = JsonFile(_text(file), file.source, fields.one_line(file.path.name)).read(offer)
    except InputError as error:
        faults = [error]
    found += [(_FILES, Unreadable(file.source, str(fault))) for fault in faults]
    return found or [(_FILES, LeftOut(file.source, LeftOutReason.NO_DOCUMENT))]


def _text(file: InputFile) -> str:
    try:
        if file.path.stat().st_size > MAX_FILE_BYTES:
            limit = f"{MAX_FILE_BYTES // 10**6} MB a JSON file: export it in several"
            raise InputError(file.source, 1, f"it is over the limit of {limit}")
        text = decode(file.path.read_bytes())
    except OSError as error:
        raise InputError(file.source, 1, f"cannot be read: {error.strerror}") from None
    if not text or text.isspace():
        raise InputError(file.source, 1, "the file is empty")
    return text


BILLING_SYSTEMS = Importer("billing systems' exports", identify, extract)
