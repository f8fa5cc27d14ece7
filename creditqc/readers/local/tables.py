"""The cells of a text's tables: a sheet's or a page's, set apart by bars, and a CSV file's."""

import re
from dataclasses import dataclass
from functools import lru_cache

from creditqc.readers.question import Span

CSV_ROW = re.compile(r"(?m)^(?=.*[^\W\d],\w)(?:[^,\n]*,(?! )){3}.*")
_CSV_CELL = re.compile(r'(?:^|(?<=,))(?:"[^"]*"|[^,]*)')
_BARRED_CELL = re.compile(r"(?:^|(?<=\|))[^|]*")


@dataclass(frozen=True, slots=True)
class Cell:
    span: Span
    heading: str  # of its column
    row: Span


def cell_at(text: str, span: Span) -> Cell | None:
    """The cell in which these words stand, if it is under a row of headings."""
    cells = _cells(text).get(text.rfind("\n", 0, span[0]) + 1, ())
    return next((cell for cell in cells if cell.span[0] <= span[0] < cell.span[1]), None)


@lru_cache(maxsize=32)
def _cells(text: str) -> dict[int, list[Cell]]:
    """By where each row starts. A table's first row has no figures, and the rest are as wide."""
    rows: dict[int, list[Cell]] = {}
    headings: list[str] = []
    for line in re.finditer(r".+", text):
        pattern = _BARRED_CELL if "|" in line[0] else _CSV_CELL if CSV_ROW.match(line[0]) else None
        found = list(pattern.finditer(line[0])) if pattern else []
        if len(found) == len(headings):
            start = line.start()
            rows[start] = [
                Cell((start + cell.start(), start + cell.end()), heading, line.span())
                for cell, heading in zip(found, headings, strict=True)
            ]
        else:
            has_figures = re.search(r"\d", line[0])
            headings = [] if has_figures else [cell[0].replace("_", " ").strip() for cell in found]
    return rows
