"""From a grid to records: the header under any titles, then the rows, less totals and footnotes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from creditqc.domain.memo import Row
from creditqc.errors import InputError
from creditqc.importers.tables import totals
from creditqc.importers.tables.cells import Column, Interpreter
from creditqc.importers.tables.grid import Cell, Fault, GridRow, UnreadableTableError, quoted
from creditqc.importers.tables.header import find_header, place_columns, refuse_second_header
from creditqc.importers.tables.record import Record
from creditqc.importers.tables.rows import (
    Selection,
    fill_down,
    is_footnote,
    mark_misshapen,
    select,
    skip_comments,
    split_if_in_one_cell,
)
from creditqc.importers.tables.spec import Holds, TableSpec
from creditqc.importers.values.words import heading


@dataclass(frozen=True, slots=True, kw_only=True)
class Table:
    file: str
    spec: TableSpec
    rows: Selection
    places: dict[str, int]
    columns: list[tuple[Column, dict[Cell, object]]]  # each with the meanings of its cells
    unread: dict[str, int]  # the other headers, with their places
    watched: dict[str, int]  # those of them that the shape asks for
    gaps: list[InputError]  # totals rows that are not the sum of the rows
    faults: list[InputError]  # of the table as a whole: its rows can still be read
    notices: list[str]
    assumptions: list[str]

    def __iter__(self) -> Iterator[Record]:
        names = [column.name for column, _ in self.columns]
        by_column = [map(meanings.__getitem__, column.cells) for column, meanings in self.columns]
        for row, cells in zip(self.rows.kept, zip(*by_column, strict=True), strict=True):
            source = Row(row.text, row.number, self.file)
            record = Record(source, dict(zip(names, cells, strict=True)))
            if row.problem or Fault in map(type, cells):
                record = self._spoilt(record, row.problem)
            if self.watched:
                unread = tuple((title, row.cells[at]) for title, at in self.watched.items())
                record = replace(record, unread=unread)
            yield record

    def _spoilt(self, record: Record, problem: str | None) -> Record:
        """`problem` is of the row as a whole, none of whose cells can then be trusted."""
        faults = {c.name: c for c, _ in self.columns if isinstance(record[c.name], Fault)}
        spoilt = frozenset(self.places if problem else faults)
        for name, column in faults.items():
            problem = problem or f"{column.header} {quoted(record[name])} {record[name].why}"
        values = record.values | dict.fromkeys(faults)
        return Record(record.row, values, record.error(problem or ""), spoilt)

    def key_of(self, row: GridRow) -> str:
        """The id of the document that the row belongs to, as it is written."""
        return str(row.cells[self.places[self.spec.shape.key]])

    def left_out_keys(self) -> set[str]:
        return {self.key_of(row) for row, _ in self.rows.foreign + self.rows.excepted}


def read_table(file: str, grid: list[GridRow], spec: TableSpec) -> Table:
    """Raises UnreadableTableError, or AmbiguousColumnError for a column with two readings."""
    if not grid:
        raise UnreadableTableError("it is empty")
    header = find_header(grid, spec)
    places, width = place_columns(header, spec), len(header.cells)
    refuse_second_header(grid, header, spec)
    body = [row for row in grid if row.number > header.number and row.cells != header.cells]
    for row in body:
        split_if_in_one_cell(row, width)
    notices = []
    while body and is_footnote(body[-1]):
        footnote = body.pop()
        notices.append(f"{file}:{footnote.number}: taken as a footnote: {quoted(footnote.text)}")
    for row in body:
        row.cells.extend([""] * (width - len(row.cells)))

    gaps, faults = [], []
    summing = {row.number for row in body if totals.is_total(row, places, spec, row is body[-1])}
    if summing:
        found = totals.gaps(header, body, summing, places, spec.shape)
        gaps = [InputError(file, number, gap) for number, gap in found]
        body = [row for row in body if row.number not in summing]
    if mark_misshapen(body, width):
        cut = "the last row is incomplete. The export may be cut short."
        faults.append(InputError(file, body[-1].number, cut))
    rows = select(header, fill_down(header, body, places, spec) if spec.fill_down else body, spec)
    if spec.skip_if_empty:
        skip_comments(header, rows, places, spec)

    holds = spec.shape.columns
    columns = [
        Column(name, str(header.cells[at]), holds[name], _cells(rows.kept, at, name, spec))
        for name, at in places.items()
    ]
    interpreter = Interpreter(file, columns, spec, header.epoch)

    def meanings(column: Column) -> dict[Cell, object]:
        if column.holds is Holds.DATE:  # the other tables' rows help to settle the order
            foreign = _cells(
                [row for row, _ in rows.foreign], places[column.name], column.name, spec
            )
            column = replace(column, cells=[*column.cells, *foreign])
        return interpreter.meanings(column)

    read = [(column, meanings(column)) for column in columns]
    used = {heading(str(title)) for title in (*spec.where, *spec.unless, *spec.ignore)}
    unread = {
        str(title): at
        for at, title in enumerate(header.cells)
        if title and at not in places.values() and heading(str(title)) not in used
    }
    watch = spec.shape.watched
    return Table(
        file=file,
        spec=spec,
        rows=rows,
        places=places,
        columns=read,
        unread=unread,
        watched={t: at for t, at in unread.items() if watch and watch.search(heading(t))},
        gaps=gaps,
        faults=faults,
        notices=notices,
        assumptions=interpreter.assumptions,
    )


def _cells(rows: list[GridRow], at: int, name: str, spec: TableSpec) -> list[Cell]:
    pattern = spec.columns[name].pattern if name in spec.columns else None
    cells = [row.cells[at] for row in rows]
    return [_part(cell, pattern) for cell in cells] if pattern else cells


def _part(cell: Cell, pattern: re.Pattern[str]) -> Cell:
    """What the pattern's group takes out of the cell. A cell that does not match is empty."""
    if isinstance(cell, Fault):
        return cell
    found = pattern.search(str(cell))
    return "" if found is None else next(filter(None, found.groups() or [found[0]]), "").strip()
