"""The grids that a file holds, whether it is delimited text or a workbook."""

from collections.abc import Collection
from pathlib import Path

from creditqc.domain.text import tidy
from creditqc.errors import SetupError
from creditqc.importers.tables import delimited, workbook
from creditqc.importers.tables.cells import AmbiguousColumnError
from creditqc.importers.tables.grid import GridRow, UnreadableTableError
from creditqc.importers.tables.header import has_header
from creditqc.importers.tables.record import Record
from creditqc.importers.tables.spec import Shape, TableSpec
from creditqc.importers.tables.table import Table, read_table

WORKBOOKS = (".xlsx", ".xlsm")
DELIMITED = (".csv", ".tsv")


def is_table_file(path: Path) -> bool:
    return path.suffix.lower() in WORKBOOKS + DELIMITED


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in WORKBOOKS


def label(path: Path, sheet: str | None) -> str:
    """How messages and citations name a table."""
    return tidy(path.name + (f"[{sheet}]" if sheet else ""))


def first_rows(
    path: Path, known: Collection[str], encoding: str | None = None
) -> dict[str | None, list[GridRow]]:
    """The top of each sheet that is not empty. A text file's one table has no name.

    Like `all_rows`, it raises UnreadableTableError.
    """
    try:
        if is_workbook(path):
            return {sheet: rows for sheet, rows in workbook.first_rows(path).items() if rows}
        return {None: delimited.first_rows(path, known, encoding)}
    except OSError as error:
        raise _unreadable(error) from None


def all_rows(
    path: Path, sheet: str | None, known: Collection[str], encoding: str | None = None
) -> list[GridRow]:
    try:
        if is_workbook(path):
            # With no sheet, the workbook did not open when it was found. This raises the reason.
            return workbook.all_rows(path, sheet or "")
        return delimited.all_rows(path, known, encoding)
    except OSError as error:
        raise _unreadable(error) from None


def _unreadable(error: OSError) -> UnreadableTableError:
    return UnreadableTableError(f"it cannot be read: {error.strerror or error}")


def open_table(path: Path, sheet: str | None, spec: TableSpec) -> Table:
    """Raises UnreadableTableError, with a message that names the file."""
    name = label(path, sheet)
    try:
        return read_table(name, all_rows(path, sheet, spec.known, spec.encoding), spec)
    except UnreadableTableError as error:
        raise UnreadableTableError(f"{name}: {error}.") from None


def read_records(path: Path, shape: Shape) -> list[Record]:
    """The rows of a table that no mapping describes, such as a key. Any fault is a SetupError."""
    spec = TableSpec(shape=shape)
    try:
        tops = first_rows(path, spec.known)
    except UnreadableTableError as error:
        raise SetupError(f"{path}, the {shape.name}: {error}.") from None
    sheets = [sheet for sheet, rows in tops.items() if has_header(rows, spec)]
    if not sheets:
        raise SetupError(f"{path}: a {shape.name} needs the columns {', '.join(shape.required)}.")
    try:
        table = open_table(path, sheets[0], spec)
    except UnreadableTableError as error:
        raise SetupError(str(error)) from None
    except AmbiguousColumnError as error:
        raise SetupError(f"{error.problem} Write it as 2026-07-03 or 1234.50 is written.") from None
    records = list(table)
    if faults := [record.problem for record in records if record.problem] or table.gaps:
        raise SetupError(f"{str(faults[0]).rstrip('.')}.")
    return records
