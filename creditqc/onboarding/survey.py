"""A table whose headers are not known, as columns of text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from creditqc.importers.mapping import Mapping
from creditqc.importers.tables.files import all_rows, first_rows
from creditqc.importers.tables.grid import HEADER_WITHIN, GridRow, UnreadableTableError, numbers_in
from creditqc.importers.tables.totals import has_label
from creditqc.importers.values.words import is_nothing
from creditqc.onboarding.vocabulary import is_of_lines, plain_words

Cells = dict[str, str]  # one row, by header

_STATUS = re.compile("(?:(?:credit note|credit memo|memo|invoice|document|doc) )?(?:status|state)")
OUR_TABLES = ("evidence", "extras")  # which need no guessing
_SAMPLE = 300  # distinct values are enough to tell what a column holds


@dataclass(frozen=True, slots=True)
class HeaderTable:
    """The table with a row for each document, where a sheet holds only the documents' lines."""

    sheet: "Sheet"
    join: str
    lines_join: str
    lent: tuple[str, ...]  # its columns that the sheet of lines is given


@dataclass(frozen=True)
class Sheet:
    names: tuple[str, ...]  # of the files or sheets that it comes from
    headers: tuple[str, ...]
    rows: Sequence[Cells]
    header_table: HeaderTable | None = None

    @property
    def lent(self) -> tuple[str, ...]:
        return self.header_table.lent if self.header_table else ()

    @property
    def all_names(self) -> tuple[str, ...]:
        return self.names + (self.header_table.sheet.names if self.header_table else ())

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """Each column's distinct values, in the order met."""
        return {h: list(filter(None, dict.fromkeys(r[h] for r in self.rows))) for h in self.headers}

    @cached_property
    def marks_line_columns(self) -> bool:
        """Whether its headers say which columns belong to a document's lines."""
        return any(map(is_of_lines, self.headers))

    @property
    def status_headers(self) -> list[str]:
        return [header for header in self.headers if _STATUS.fullmatch(plain_words(header))]

    def mostly(self, header: str, read: Callable[[str], object]) -> bool:
        """Whether the column holds anything, and `read` accepts nearly all of it."""
        sample, read_well = self.values[header][:_SAMPLE], 0
        for value in sample:
            try:
                read_well += read(value) is not False
            except ValueError:
                continue
        return bool(sample) and read_well >= 0.8 * len(sample)

    def only(self, wanted: Callable[[Cells], bool]) -> "Sheet":
        return replace(self, rows=list(filter(wanted, self.rows)))

    def filled_down(self, *headers: str) -> "Sheet":
        """With those columns filled from above, in each row that has none of them."""
        rows: list[Cells] = []
        for row in self.rows:
            goes_on = rows and not any(row[header] for header in headers)
            rows.append(row | {h: rows[-1][h] for h in headers} if goes_on else row)
        return replace(self, rows=rows)

    def documents(self, key: str) -> list[list[Cells]]:
        groups = defaultdict(list)
        for row in self.filled_down(key).rows:
            groups[row[key]].append(row)
        return list(groups.values())


def survey(path: Path) -> list[Sheet]:
    """Each table in the file. One that cannot be read gives none: `check` says why."""
    known = Mapping().known
    try:
        grids = {name: all_rows(path, name, known) for name in first_rows(path, known)}
    except UnreadableTableError:
        return []
    sheets = [sheet for name, grid in grids.items() for sheet in _sheet(name or path.name, grid)]
    # A report's one table is known by its file: its sheet is called Sheet1, as every other's is.
    tables = [sheet for sheet in sheets if len(sheet.headers) > 2]
    is_report = len(tables) == 1 and tables[0].names[0].casefold() not in OUR_TABLES
    return [replace(tables[0], names=(path.name,))] if is_report else sheets


def _sheet(name: str, grid: list[GridRow]) -> Iterator[Sheet]:
    def words(row: GridRow) -> int:
        return sum(bool(cell) and not numbers_in(cell) for cell in row.cells)

    if not grid:
        return
    header = max(grid[:HEADER_WITHIN], key=words)
    titles = [str(cell) for cell in header.cells]
    places = {title: at for at, title in enumerate(titles) if title and titles.count(title) == 1}
    rows = []
    for row in grid:
        cells = ["" if is_nothing(str(cell)) else str(cell) for cell in row.cells]
        is_record = (
            any(cells[1:])
            and not has_label(next(filter(None, cells), ""))
            and row.cells != header.cells
        )
        if row.number > header.number and is_record:
            rows.append(
                {title: cells[at] if at < len(cells) else "" for title, at in places.items()}
            )
    if rows:
        yield Sheet((name,), tuple(places), rows)
