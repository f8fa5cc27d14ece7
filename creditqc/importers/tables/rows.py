"""The rows under a header: which are footnotes, which are misshapen, which are this table's."""

import csv
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache

from creditqc.importers.tables.delimited import SEPARATORS
from creditqc.importers.tables.grid import (
    Cell,
    Fault,
    GridRow,
    UnreadableTableError,
    numbers_in,
    quoted,
)
from creditqc.importers.tables.header import headings
from creditqc.importers.tables.spec import NUMBERS, Holds, RowTest, TableSpec
from creditqc.importers.values.words import heading, slug


def split_if_in_one_cell(row: GridRow, width: int) -> None:
    """A spreadsheet can save a whole row as one cell. It is a bad row, and not a footnote."""
    if any(row.cells[1:]):
        return
    text = str(row.cells[0])
    for separator in SEPARATORS:
        tight = len(re.findall(rf"{re.escape(separator)}(?! )", text))  # a sentence has spaces
        if tight > 2 or text.count(separator) >= max(width - 1, 2):
            cells = next(csv.reader([" ".join(text.split("\n"))], delimiter=separator))
            row.cells = [cell.strip() for cell in cells]
            row.problem = "the whole row is in one cell: take off the quotation marks round it"
            return


def is_footnote(row: GridRow) -> bool:
    """A sentence by itself, such as `Exported on 3 July`."""
    return not any(row.cells[1:]) and len(str(row.cells[0]).split()) >= 3


def mark_misshapen(body: list[GridRow], width: int) -> bool:
    """Spoil the CSV rows whose cells may have moved or been lost. True if the file is cut off."""
    short = [row for row in body if row.width and row.width < width]
    full = [row for row in body if row.width == width]
    # Some programs leave off a row's empty last cells, or add one, but then they always do.
    odd = list(short) if any(row.cells[-1] == "" for row in full) else []
    usual = 2 * len(full) >= len(body)
    odd += [row for row in body if row.width > width and (usual or any(row.cells[width:]))]
    for row in odd:
        row.problem = row.problem or (
            f"the row has {row.width} cells and the header {width}: "
            "a separator is missing, or stands in a value with no quotation marks round it"
        )
    last = body[-1] if body else None
    if last and last.unended and last.width <= width and (last.problem or short == [last]):
        last.problem = "the file ends in the middle of this row"
        return True
    return False


def fill_down(
    header: GridRow, body: list[GridRow], places: dict[str, int], spec: TableSpec
) -> list[GridRow]:
    """Give each row that goes on from the one above that row's heading.

    The heading is the columns that no such row fills in. So a row that has only lost its id keeps
    its own date or customer, and is still a bad row.
    """
    shape, titles = spec.shape, headings(header)
    tested = {titles.index(t) for t in map(heading, [*spec.where, *spec.unless]) if t in titles}
    marks = {places[shape.key], *(titles.index(heading(title)) for title in spec.where)}
    marks |= {places[name] for name in ("customer", "memo_date", "issued") if name in places}
    goes_on = [all(row.cells[at] == "" for at in marks) for row in body]
    following = [row for row, follows in zip(body, goes_on, strict=True) if follows]
    of_lines = {at for name, at in places.items() if name in shape.per_line}
    of_heading = [
        at
        for at in {*places.values(), *tested} - of_lines
        if all(row.cells[at] == "" for row in following)
    ]
    of_its_own = set(places.values()) - set(of_heading)
    filled: list[GridRow] = []
    is_bare_heading = False  # the row above has no line in it, as a report's group heading has not
    for row, follows in zip(body, goes_on, strict=True):
        if follows and filled:
            if not row.problem and all(row.cells[at] == "" for at in places.values()):
                continue  # it goes on with a list that is not read, such as the taxes
            for at in of_heading:
                row.cells[at] = filled[-1].cells[at]
            if is_bare_heading:
                filled.pop()
        is_bare_heading = not (follows or row.problem or any(row.cells[at] for at in of_its_own))
        filled.append(row)
    return filled


@dataclass(slots=True)
class Selection:
    kept: list[GridRow] = field(default_factory=list)
    foreign: list[tuple[GridRow, str]] = field(default_factory=list)  # by `where`, with the value
    excepted: list[tuple[GridRow, str]] = field(default_factory=list)  # by `unless`


def select(header: GridRow, body: list[GridRow], spec: TableSpec) -> Selection:
    if not (spec.where or spec.unless):
        return Selection(body)
    titles = headings(header)

    def placed(test: RowTest) -> list[tuple[int, tuple[str, ...]]]:
        return [(titles.index(heading(t)), test[t]) for t in test if heading(t) in titles]

    def shown(row: GridRow, at: int) -> str:
        return f"{header.cells[at]} is {quoted(row.cells[at])}"

    where, unless, selection = placed(spec.where), placed(spec.unless), Selection()
    matches = cache(_matches)
    for row in body:
        failed = [at for at, values in where if not matches(str(row.cells[at]), values)]
        barred = [at for at, values in unless if matches(str(row.cells[at]), values)]
        foreign = [at for at in failed if row.cells[at] != "" or at in barred]
        if row.problem:  # its cells may have moved, so it could belong to any table
            selection.kept.append(row)
        elif foreign:
            selection.foreign.append((row, shown(row, foreign[0])))
        elif barred:
            selection.excepted.append((row, shown(row, barred[0])))
        else:
            if failed:
                row.problem = f"{header.cells[failed[0]]} is empty, so the row's kind is unknown"
            selection.kept.append(row)
    return selection


def is_nil(cell: Cell) -> bool:
    """Empty, or nought."""
    if isinstance(cell, Fault):
        return False
    numbers = numbers_in(cell)
    return not any(numbers) if numbers else not str(cell).strip(" -")


def skip_comments(
    header: GridRow, rows: Selection, places: dict[str, int], spec: TableSpec
) -> None:
    """Leave out the rows with no figures. One stays if it is all that its document has, or if it
    says something of the document that no line does."""
    titles, shape, key = headings(header), spec.shape, places[spec.shape.key]
    if missing := [title for title in spec.skip_if_empty if heading(title) not in titles]:
        raise UnreadableTableError(f"it has no column {quoted(missing[0])}, named in skip_if_empty")
    figures = {titles.index(heading(title)) for title in spec.skip_if_empty}
    of_document = {key}
    for name, at in places.items():
        if name in shape.per_line and shape.columns[name] in NUMBERS:
            figures.add(at)
        elif name not in shape.per_line and shape.columns[name] is not Holds.TEXT:
            of_document.add(at)

    def facts(row: GridRow) -> set[tuple[str, int, str]]:
        cells = row.cells
        return {(str(cells[key]), at, str(cells[at])) for at in of_document if cells[at] != ""}

    bare = {
        r.number for r in rows.kept if not r.problem and all(is_nil(r.cells[a]) for a in figures)
    }
    known = {fact for row in rows.kept if row.number not in bare for fact in facts(row)}
    comments = {row.number for row in rows.kept if row.number in bare and facts(row) <= known}
    rows.excepted += [
        (r, "there is no quantity or amount") for r in rows.kept if r.number in comments
    ]
    rows.kept = [row for row in rows.kept if row.number not in comments]


def _matches(cell: str, values: tuple[str, ...]) -> bool:
    if not cell:
        return "" in values
    return any(fnmatchcase(slug(cell), slug(value).replace("[", "[[]")) for value in values)
