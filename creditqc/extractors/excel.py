"""Excel workbooks: every sheet that is shown, a row to a line, with its comments and drawings."""

import io
import re
from collections.abc import Iterator
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import TYPE_CHECKING, Any

from creditqc.extractors import limits
from creditqc.extractors.extraction import Transcript, UnreadableError, comment, joined
from creditqc.extractors.extractor import Extractor, ReadContext
from creditqc.extractors.office import (
    drawn_text,
    enclosed_texts,
    holds_part,
    open_package,
    related,
    xml_of,
)

if TYPE_CHECKING:
    from docx.opc.part import Part
    from openpyxl.cell import Cell
    from openpyxl.worksheet.worksheet import Worksheet

_CURRENCY = re.compile(r'\[\$([^\]-]+)|(?<!\[)([$€£¥₹])|"\s*([A-Z]{3})\s*"')
_NO_VALUE = "[a formula with no saved value]"


def _read(data: bytes, context: ReadContext) -> Transcript:
    import openpyxl

    main = open_package(data).main_document_part
    parts = {
        entry.get("name"): main.related_parts[link]
        for entry in xml_of(main).iterfind("{*}sheets/{*}sheet")
        for name, link in entry.attrib.items()
        if str(name).endswith("}id")
    }
    if sum(part.blob.count(b"c r=") for part in parts.values()) > limits.CELLS:
        raise UnreadableError(f"it is over the limit of {limits.CELLS:,} cells")
    workbook = openpyxl.load_workbook(io.BytesIO(data), data_only=True, rich_text=True)
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    return joined(_sheet(sheet, parts[sheet.title], context) for sheet in sheets)


def _sheet(sheet: "Worksheet", part: "Part", context: ReadContext) -> Transcript:
    cells = list(_shown_cells(sheet))
    uncomputed = _uncomputed(part)
    texts = {
        (cell.row, cell.column): text
        for cell in cells
        if (text := _NO_VALUE if cell.coordinate in uncomputed else _cell_text(cell, sheet))
    }
    comments = (
        comment(cell.comment.author, f"On cell {cell.coordinate}: {cell.comment.text}")
        for cell in cells
        if cell.comment
    )
    drawings = related(part, "drawing")
    content = joined(
        [
            joined(_table(texts), "\n"),
            *comments,
            *map(drawn_text, drawings),
            *(text for holder in (part, *drawings) for text in enclosed_texts(holder, context)),
        ]
    )
    return joined([f"[Sheet: {sheet.title}]", content], "\n") if content.text else content


def _shown_cells(sheet: "Worksheet") -> Iterator["Cell"]:
    from openpyxl.cell import Cell

    hidden_rows = {number for number, row in sheet.row_dimensions.items() if row.hidden}
    hidden_columns = {
        number
        for columns in sheet.column_dimensions.values()
        if columns.hidden
        for number in range(columns.min or 0, (columns.max or 0) + 1)
    }
    # The public ways to go through a sheet make every empty cell up to the farthest one.
    for (row, column), cell in sorted(sheet._cells.items()):
        if isinstance(cell, Cell) and row not in hidden_rows and column not in hidden_columns:
            yield cell


def _uncomputed(part: "Part") -> set[str | None]:
    """Formulas as programs other than Excel leave them, which would look like empty cells."""
    cells = (formula.getparent() for formula in xml_of(part).iterfind(".//{*}c/{*}f"))
    return {
        cell.get("r")
        for cell in cells
        if cell is not None and cell.get("t") != "str" and not cell.findtext("{*}v")
    }


def _table(texts: dict[tuple[int, int], str]) -> Iterator[str]:
    """An empty cell keeps its place, so that a figure stays under its heading."""
    columns = sorted({column for _, column in texts})
    for row in dict.fromkeys(row for row, _ in texts):
        yield " | ".join(texts.get((row, column), "") for column in columns).rstrip(" |")


def _cell_text(cell: "Cell", sheet: "Worksheet") -> str:
    from openpyxl.cell.rich_text import CellRichText

    value: Any = cell.value
    if value is None or cell.number_format == ";;;" or _is_white_on_white(cell, sheet):
        return ""
    if isinstance(value, CellRichText):  # a piece with a font of its own overrides the cell's
        value = "".join(
            str(piece) for piece in value if not getattr(piece, "font", cell.font).strike
        )
    elif cell.font.strike:
        return ""
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value, cell.number_format)
    return " ".join(str(value).split())


def _is_white_on_white(cell: "Cell", sheet: "Worksheet") -> bool:
    """A table's style or a conditional format can colour a cell that has no fill of its own."""
    colour = cell.font.color
    is_white = colour is not None and (
        str(colour.value)[2:] == "FFFFFF"
        or (colour.type, colour.value, colour.tint) == ("theme", 0, 0)
    )
    may_be_coloured = cell.fill.fill_type or sheet.tables or sheet.conditional_formatting
    return is_white and not may_be_coloured


def _number(value: float, number_format: str) -> str:
    """With the currency, the percent sign and the decimals that the sheet shows."""
    shown = number_format.partition(";")[0]
    number = Decimal(f"{value:.15g}")  # as many digits as Excel keeps
    is_percentage = "%" in re.sub(r'"[^"]*"|\\.', "", shown)
    if is_percentage:
        number = number.scaleb(2)
    decimals = re.search(r"\.(0+)(?![0#?E])", shown)
    with localcontext(rounding=ROUND_HALF_UP):
        text = f"{number:.{len(decimals[1])}f}" if decimals else f"{number:f}"
    currency = _CURRENCY.search(shown)
    if currency:
        sign = "".join(filter(None, currency.groups()))
        return f"{sign} {text}" if sign.isalpha() else sign + text
    return f"{text}%" if "%" in shown else text


EXTRACTOR = Extractor(
    kind="an Excel workbook",
    suffixes=(".xlsx", ".xlsm"),
    recognises=lambda data, suffix: holds_part(data, b"xl/workbook.xml"),
    read=_read,
)
