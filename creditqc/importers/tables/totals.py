"""Totals rows: telling them from records, and comparing them with the rows above."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from creditqc.importers.tables.grid import Cell, Fault, GridRow, numbers_in, quoted
from creditqc.importers.tables.spec import NUMBERS, Holds, Shape, TableSpec
from creditqc.importers.values.words import is_nothing

_WORD = r"(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|sum|summe|gesamt(?:summe)?)"
_LABEL = re.compile(rf"{_WORD}(?:[ :].*)?|.* {_WORD}:?", re.IGNORECASE)
_BARE_LABEL = re.compile(rf"{_WORD}:?", re.IGNORECASE)
# Nobody means the sum of these, even when a spreadsheet has put one there.
_NOT_SUMMED = frozenset({Holds.LINE, Holds.PERCENT})


@lru_cache(maxsize=1024)  # a document's rows repeat its id
def has_label(text: str) -> bool:
    return bool(_LABEL.fullmatch(text))


def is_total(row: GridRow, places: dict[str, int], spec: TableSpec, last: bool) -> bool:
    """A totals row has a label, or ends the table, and holds nothing that a record would."""
    key = row.cells[places[spec.shape.key]]
    if key != "" and not has_label(str(key)):
        return False
    # Where rows may go on from the one above, an item called "Total Care" is no label, and
    # figures by themselves are a line.
    wording = _BARE_LABEL if spec.fill_down and not key else _LABEL
    label = key or next((cell for cell in row.cells if wording.fullmatch(str(cell))), None)
    if label is None and (spec.fill_down or not last):
        return False
    allowed = NUMBERS | {Holds.CURRENCY} | ({Holds.LINE} if label else set())
    holds = spec.shape.columns
    return any(numbers_in(cell) or _is_formula(cell) for cell in row.cells) and all(
        holds[name] in allowed or row.cells[at] is label or is_nothing(str(row.cells[at]))
        for name, at in places.items()
    )


def _is_formula(cell: Cell) -> bool:
    """One with no saved result, so that there is nothing to compare."""
    return isinstance(cell, Fault) and cell.shown.startswith("=")


def gaps(
    header: GridRow, body: list[GridRow], totals: set[int], places: dict[str, int], shape: Shape
) -> Iterator[tuple[int, str]]:
    """The number of each totals row that is not the sum of the rows above it, and the gap."""
    named = {at: shape.columns[column] for column, at in places.items()}
    stated = [row for row in body if row.number in totals]
    for at, title in enumerate(header.cells):
        if named.get(at, Holds.AMOUNT) not in NUMBERS - _NOT_SUMMED:
            continue
        if not any(numbers_in(row.cells[at]) for row in stated):
            continue
        # The column's own format is settled elsewhere; a total that holds in either has no gap.
        tries = [list(_gaps(body, totals, at, places.get("currency"), point)) for point in ".,"]
        unread = [sum(not numbers_in(row.cells[at], point) for row in body) for point in ".,"]
        _, _, found = min((unread[n], len(tries[n]), tries[n]) for n in (0, 1))
        for number, given, total in found:
            yield (
                number,
                f"the totals row gives {given} for {quoted(title)}, but the rows above it add up "
                f"to {total:f}. The export may be cut short.",
            )


def _gaps(
    body: list[GridRow], totals: set[int], at: int, currency_at: int | None, point: str
) -> Iterator[tuple[int, str, Decimal]]:
    """A total may cover all the rows above it or those since the last total, in the currency
    that it names or else in all."""
    above: dict[Cell, Decimal] = defaultdict(Decimal)
    since: dict[Cell, Decimal] = defaultdict(Decimal)
    after_total = False
    for row in body:
        value = next(iter(numbers_in(row.cells[at], point)), None)
        currency = "" if currency_at is None else row.cells[currency_at]
        if row.number in totals:
            currency = currency if currency in above else ""
            sums = (above[currency], since[currency])
            if value is not None and all(abs(value - total) >= Decimal("1e-5") for total in sums):
                yield row.number, str(row.cells[at]), sums[0]
            after_total = True
            continue
        if after_total:
            since.clear()
            after_total = False
        for group in {"", currency}:
            above[group] += value or 0
            since[group] += value or 0
