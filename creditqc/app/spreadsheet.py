"""Writing an Excel workbook. Money is numbers, dates are dates, and text is only text."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache
from io import BytesIO
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from creditqc.domain.money import decimals
from creditqc.errors import SetupError

SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767

Rows = Iterable[Sequence[object]]

_HEADING = {"bold": True, "bg_color": "#E8ECF1", "bottom": 1}


@dataclass(frozen=True, slots=True)
class Money:
    amount: Decimal | None
    currency: str | None


class Headings(tuple[str, ...]):
    """A row that heads what follows it."""

    __slots__ = ()


class Spreadsheet:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._style = cache(lambda **style: book.add_format({"valign": "top", **style}))

    def add_table(self, name: str, widths: Mapping[str, int], rows: Rows) -> None:
        """`widths` is by each column's heading. The headings stay in view, and can filter."""
        sheet, last_row = self._add(name, widths.values(), chain([Headings(widths)], rows), {})
        sheet.freeze_panes(1, 1)
        sheet.repeat_rows(0)
        sheet.autofilter(0, 0, last_row, len(widths) - 1)

    def add_page(self, name: str, widths: Collection[int], rows: Rows, **look: str) -> None:
        """For rows of several kinds. `look` is XlsxWriter's format for every number."""
        self._add(name, widths, rows, look)

    def _add(
        self, name: str, widths: Collection[int], rows: Rows, look: Mapping[str, str]
    ) -> tuple[Any, int]:
        sheet = self._book.add_worksheet(name)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)
        number = 0
        for number, row in enumerate(rows):
            if number == SHEET_ROWS:
                raise SetupError(f"{name} has more rows than Excel allows. Export to .csv.")
            as_text = self._style(text_wrap=True, **_HEADING if isinstance(row, Headings) else {})
            for column, value in enumerate(row):
                if isinstance(value, str):
                    sheet.write_string(number, column, value[:CELL_CHARACTERS], as_text)
                elif value is not None:
                    self._write_figure(sheet, number, column, value, look)
        return sheet, number

    def _write_figure(
        self, sheet: Any, row: int, column: int, value: object, look: Mapping[str, str]
    ) -> None:
        match value:
            case Money(amount, currency):
                if amount is not None:
                    places = f"#,##0.{'0' * decimals(currency)}".rstrip(".")
                    sheet.write_number(row, column, amount, self._style(num_format=places, **look))
            case datetime():
                style = self._style(num_format="yyyy-mm-dd hh:mm", **look)
                sheet.write_datetime(row, column, value.astimezone(UTC).replace(tzinfo=None), style)
            case date():
                style = self._style(num_format="yyyy-mm-dd", align="left")
                sheet.write_datetime(row, column, value, style)
            case _:
                sheet.write_number(row, column, value, self._style(**look))


@contextmanager
def new_spreadsheet(file: BytesIO) -> Iterator[Spreadsheet]:
    """Its sheets pass through temporary files, so a full disk raises OSError. The zip is made in
    memory, since one that fails on a disk tries again, with a traceback, as it is collected."""
    with TemporaryDirectory() as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder})
        yield Spreadsheet(book)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
