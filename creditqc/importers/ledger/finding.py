"""Which files and sheets are a ledger's tables: by their names, or else by their headers."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from creditqc.domain.text import tidy
from creditqc.importers.mapping import Mapping
from creditqc.importers.tables.files import first_rows, is_table_file, is_workbook, label
from creditqc.importers.tables.grid import GridRow, UnreadableTableError
from creditqc.importers.tables.header import has_header
from creditqc.importers.tables.spec import TableSpec


@dataclass(frozen=True, slots=True)
class TableSource:
    """A file or sheet that holds a table."""

    table: str
    path: Path
    sheet: str | None = None
    by_name: bool = field(default=False, compare=False)
    also_fits: tuple[str, ...] = field(default=(), compare=False)  # tables that it is not read for
    unread_sheets: tuple[str, ...] = field(default=(), compare=False)  # in the same workbook

    @property
    def label(self) -> str:
        return label(self.path, self.sheet)


Ledger = tuple[TableSource, ...]  # one for each table, unless it is missing or in doubt


def find_ledgers(files: Iterable[Path], mapping: Mapping) -> list[Ledger]:
    """Each workbook that holds a whole ledger, and one more for the other tables."""
    books, loose = [], []
    for path in files:
        sources = sources_in(path, mapping)
        if _stands_alone(sources, mapping):
            books.append(sources)
        else:
            loose += sources
    return [_ledger(sources, mapping) for sources in [loose, *books] if sources]


def ledger_at(file: Path, beside: Iterable[Path], mapping: Mapping) -> Ledger:
    """The ledger that a file holds, or else is part of, with the other tables from beside it."""
    sources = sources_in(file, mapping)
    if not _stands_alone(sources, mapping):
        shared = {spec.shape.name for spec in mapping.tables if spec.shares_file}
        held = {source.table for source in sources} - (shared - {mapping.tables[0].shape.name})
        for path in beside:
            others = [] if path == file else sources_in(path, mapping)
            if not _stands_alone(others, mapping):
                sources += [source for source in others if source.table not in held]
    return _ledger(sources, mapping)


def _stands_alone(sources: list[TableSource], mapping: Mapping) -> bool:
    """One sheet that serves for several tables may be one of several exports of the same form."""
    needed = {spec.shape.name for spec in mapping.tables if spec.shape.needed}
    sheets = {source.sheet for source in sources if source.table in needed}
    return len(sheets) > 1 and needed <= {source.table for source in sources}


def _ledger(sources: list[TableSource], mapping: Mapping) -> Ledger:
    chosen = []
    for spec in mapping.tables:
        found = [source for source in sources if source.table == spec.shape.name]
        # Another file is reported if it is left out. Another sheet would not be.
        named = {source.path for source in found if source.by_name and not spec.shares_file}
        chosen += [source for source in found if not named or source.path in named]
    return tuple(chosen)


def sources_in(path: Path, mapping: Mapping) -> list[TableSource]:
    named = [spec for spec in mapping.tables if spec.is_called(path.name, path.stem)]
    # Excel saves tab-separated text as .txt, but so are packets: only the name can tell.
    named_text = path.suffix.lower() == ".txt" and bool(named)
    if not (is_table_file(path) or named_text):
        return []
    try:
        sheets = first_rows(path, mapping.known, mapping.encoding)
    except UnreadableTableError:
        # Claimed all the same, so that reading it tells the user what is wrong.
        specs = named[:1] or (mapping.tables if is_workbook(path) else [])
        return [TableSource(spec.shape.name, path, by_name=True) for spec in specs]

    others = {s: rows for s, rows in sheets.items() if not mapping.extras.is_called(s)}
    sources = [
        source
        for sheet, rows in others.items()
        for source in _tables_on(path, sheet, rows, named, len(others) == 1, mapping)
    ]
    read = {source.sheet for source in sources}
    unread = tuple(tidy(sheet) for sheet in others if sheet and sheet not in read)
    return [replace(source, unread_sheets=unread) for source in sources]


def _tables_on(
    path: Path,
    sheet: str | None,
    rows: list[GridRow],
    file_named: list[TableSpec],
    only_sheet: bool,
    mapping: Mapping,
) -> list[TableSource]:
    fitting = [spec for spec in mapping.tables if has_header(rows, spec)]
    if path.suffix.lower() == ".txt" and not fitting:
        return []
    called = [
        spec
        for spec in mapping.tables
        if spec.is_called(sheet) or (spec in file_named and (only_sheet or spec in fitting))
    ]
    unnamed = [spec for spec in fitting if not spec.files]
    candidates = sorted(called, key=lambda spec: spec not in fitting) or unnamed
    specs = candidates[:1]
    if specs and specs[0].shares_file:
        specs += [s for s in mapping.tables if s.shares_file and s in called + unnamed]
    tables = dict.fromkeys(spec.shape.name for spec in specs)
    spare = tuple(spec.shape.name for spec in called + fitting if spec.shape.name not in tables)
    return [TableSource(table, path, sheet, bool(called), spare) for table in tables]
