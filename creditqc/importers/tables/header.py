"""Finding a table's header under any titles, and where each of our columns stands in it."""

from itertools import islice

from creditqc.importers.tables import limits
from creditqc.importers.tables.grid import HEADER_WITHIN, GridRow, UnreadableTableError, quoted
from creditqc.importers.tables.spec import TableSpec
from creditqc.importers.values.words import heading


def find_header(rows: list[GridRow], spec: TableSpec) -> GridRow:
    return max(rows[:HEADER_WITHIN], key=lambda row: len(spec.known.intersection(headings(row))))


def has_header(rows: list[GridRow], spec: TableSpec) -> bool:
    return bool(rows) and not lacking_columns(find_header(rows, spec), spec)


def refuse_second_header(rows: list[GridRow], header: GridRow, spec: TableSpec) -> None:
    """Where two exports are pasted together, the rows of one would be lost or read askew."""
    titles = set(header.cells)
    further = (row for row in islice(rows, HEADER_WITHIN, None) if row.cells[0] in titles)
    for row in (*rows[:HEADER_WITHIN], *further):
        if row.cells == header.cells or abs(row.number - header.number) == 1:
            continue  # the same header again, or a header in two rows
        if len(spec.known.intersection(headings(row))) > 1 and not lacking_columns(row, spec):
            first, second = sorted((row.number, header.number))
            raise UnreadableTableError(
                f"rows {first} and {second} are both headers, and their columns differ. "
                "Put all the rows under one header"
            )


def lacking_columns(header: GridRow, spec: TableSpec) -> list[str]:
    """The headers that would have to be there to know the table by its header alone."""
    titles = set(headings(header))
    has = {name for name, wanted in spec.headings.items() if titles.intersection(wanted)}
    has |= {name for name, other in spec.shape.stand_ins.items() if other in has & {*spec.columns}}
    lacking = [_title(name, spec) for name in spec.required if name not in has]
    return lacking + [title for title in spec.where if heading(title) not in titles]


def headings(row: GridRow) -> list[str]:
    return [heading(str(cell)) for cell in row.cells]


def place_columns(header: GridRow, spec: TableSpec) -> dict[str, int]:
    """Where each of our columns is, in the order of the file."""
    if len(header.cells) > limits.COLUMNS:
        raise UnreadableTableError(limits.over(limits.COLUMNS, "columns a table"))
    titles, places = headings(header), {}
    for name, wanted in spec.headings.items():
        found = [title for title in dict.fromkeys(wanted) if title in titles]
        # Only the user's own list says which of two headers to prefer.
        rivals = found[:1] if name in spec.columns else found
        if sum(map(titles.count, rivals)) > 1:
            raise UnreadableTableError(f"row {header.number} has two columns for {name}")
        if found:
            places[name] = titles.index(found[0])

    expected = [name for name in spec.required if spec.shape.stand_ins.get(name) not in places]
    expected += [name for name, column in spec.columns.items() if column.headers and spec.strict]
    missing = [_title(name, spec) for name in dict.fromkeys(expected) if name not in places]
    tested = [*spec.where, *(spec.unless if spec.strict else ())]
    missing += [title for title in tested if heading(title) not in titles]
    if missing:
        raise UnreadableTableError(
            f"it has no column {', '.join(map(quoted, missing))}. If yours have "
            f"other headers, name them in [{spec.shape.name}.columns] of a mapping"
        )
    return dict(sorted(places.items(), key=lambda place: place[1]))


def _title(name: str, spec: TableSpec) -> str:
    return next(iter(spec.columns[name].headers), name) if name in spec.columns else name
