"""What each cell of a column means. A format is decided for the whole column, and never guessed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import partial

from creditqc.domain.money import decimals, is_currency
from creditqc.errors import SetupError
from creditqc.importers.tables.grid import Cell, Fault, figure_in, quoted
from creditqc.importers.tables.spec import NUMBERS, Holds, TableSpec
from creditqc.importers.values import words
from creditqc.importers.values.dates import orders_for, read_date
from creditqc.importers.values.numbers import Figure, as_amount, as_quantity, as_rate

_YES = {"yes", "y", "true", "t", "1", "x"}
_NO = {"no", "n", "false", "f", "0"}
_FLAGS = {
    Holds.VOID: (_YES | {"void", "voided", "cancel", "cancelled", "canceled"}, _NO),
    Holds.TAX_INCLUDED: (
        _YES | {"inclusive", "included", "tax-inclusive", "tax-included"},
        _NO | {"exclusive", "excluded", "tax-exclusive", "tax-excluded"},
    ),
}
_UNTRANSLATED: dict[Holds, Callable[[str], str]] = {
    Holds.TEXT: str,
    Holds.ID: words.read_id,
    Holds.LINE: words.read_line_id,
    Holds.APPROVER: words.read_approver,
}
_TRANSLATED: dict[Holds, Callable[[str], str]] = {
    Holds.CURRENCY: words.read_currency,
    Holds.STATUS: words.slug,
    Holds.REASON: words.read_reason,
    Holds.TIER: words.read_tier,
}
_SAYS_PERCENT = re.compile(r"%|pct|per ?cent|rate", re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'([-+=@\d].*)""")  # how exports protect leading zeros
_EXCEL_ERRORS = frozenset({"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"})
_POINTS = (".", ",")

CellReader = Callable[[Cell, str], object]  # a cell and a format, to a value or a ValueError


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # ours
    header: str  # the user's
    holds: Holds
    cells: Sequence[Cell]


class AmbiguousColumnError(SetupError):
    def __init__(self, problem: str, key: str, ways: list[str]) -> None:
        settings = " or ".join(f'{key} = "{way}"' for way in ways)
        super().__init__(
            f"{problem}\nPut {settings} in a mapping file, and pass it with --mapping. "
            'To add it to a shipped mapping, start the file with based_on = "NAME".'
        )
        self.problem, self.key = problem, key


class Interpreter:
    """Reads the columns of one table."""

    def __init__(self, file: str, columns: list[Column], spec: TableSpec, epoch: date) -> None:
        self._file, self._columns, self._spec, self._epoch = file, columns, spec, epoch
        self.assumptions: list[str] = []

    def meanings(self, column: Column) -> dict[Cell, object]:
        """For each distinct cell: its value, None if it is empty, or a Fault."""
        distinct = Counter(column.cells)
        meanings: dict[Cell, object] = dict.fromkeys(distinct)
        filled = _filled(distinct, column.holds)
        counts: Counter[Cell] = Counter()
        for cell, bare in filled.items():
            counts[bare] += distinct[cell]
        read = self._reader(column, counts)
        for cell, bare in filled.items():
            if bare in _EXCEL_ERRORS:  # saved into a CSV file, where it could pass for a name
                bare = Fault(str(bare), "is an Excel error")
            meanings[cell] = bare if isinstance(bare, Fault) else _attempt(read, bare)
        if column.holds is Holds.DISCOUNT and _look_like_rates(meanings.values()):
            for cell, value in meanings.items():
                if isinstance(value, Figure):
                    meanings[cell] = replace(value, may_be_rate=True)
        return meanings

    def _reader(self, column: Column, cells: Counter[Cell]) -> Callable[[Cell], object]:
        holds, spec = column.holds, self._spec
        if holds is Holds.DATE:
            orders = (spec.dates,) if spec.dates else orders_for(map(str, cells))
            return self._in_one_format(column, cells, self._date, "dates", orders)
        if holds not in NUMBERS:
            return partial(self._word, holds=holds)
        is_rate = holds is Holds.PERCENT or (
            holds is Holds.DISCOUNT and bool(_SAYS_PERCENT.search(column.header))
        )
        points = (spec.decimal,) if spec.decimal else _POINTS
        read = partial(self._number, column=column, is_rate=is_rate)
        reader = self._in_one_format(column, cells, read, "decimal", points)
        if is_rate and spec.rates is None:
            self._refuse_fractions(column, cells, reader)
        return reader

    def _date(self, cell: Cell, order: str) -> date:
        return cell if isinstance(cell, date) else read_date(str(cell), order, self._epoch)

    def _number(self, cell: Cell, point: str, *, column: Column, is_rate: bool) -> Decimal | Figure:
        """An amount is a Figure, which waits for its currency. A rate is a Decimal."""
        figure = figure_in(cell, point)
        if is_rate or (column.holds is Holds.DISCOUNT and figure.unit == "%"):
            return as_rate(figure, fraction=self._spec.rates == "fraction")
        if column.holds is Holds.QUANTITY:
            return as_quantity(figure)
        if column.name in self._spec.minor_units:
            figure = replace(figure, subunits=self._spec.subunits)
        return as_amount(figure)

    def _word(self, cell: Cell, holds: Holds) -> str | bool | None:
        if holds in _UNTRANSLATED:
            return _UNTRANSLATED[holds](str(cell))
        kind = holds.name.lower()
        word = self._spec.words.get(kind, {}).get(words.slug(str(cell)), str(cell))
        if not word or (holds is Holds.TIER and not words.read_approver(word)):
            return None
        if holds is Holds.REASON and word == str(cell) and self._is_several_reasons(word):
            return None  # it does not say which line has which
        try:
            return _flag(word, *_FLAGS[holds]) if holds in _FLAGS else _TRANSLATED[holds](word)
        except ValueError as error:
            raise ValueError(f"{error}: translate it in [words.{kind}] of a mapping") from None

    def _is_several_reasons(self, cell: str) -> bool:
        codes = [words.slug(code) for code in re.split("[/+&,;]", cell)]
        return len(codes) > 1 and any(code in self._spec.words.get("reason", {}) for code in codes)

    def _in_one_format(
        self,
        column: Column,
        cells: Counter[Cell],
        read: CellReader,
        key: str,
        formats: Sequence[str],
    ) -> Callable[[Cell], object]:
        """A reader for the format that most cells fit. A cell that does not fit spoils its row."""
        readings = {f: {cell: _attempt(read, cell, f) for cell in cells} for f in formats}
        misfits = {
            f: sum(cells[cell] for cell, value in readings[f].items() if isinstance(value, Fault))
            for f in formats
        }
        best, *rivals = [f for f in formats if misfits[f] == min(misfits.values())]
        chosen = readings[best]
        for cell in cells:
            if not any(_differ(chosen[cell], readings[f][cell]) for f in rivals):
                continue
            if key == "decimal" and self._point_is_plain():
                self.assumptions.append(
                    f"{self._file}: {column.header} {quoted(cell)} is read with a decimal point, "
                    'as the other columns suggest. If that is wrong, set decimal = ",".'
                )
                break
            raise self._two_readings(column, cell, key, [best, *rivals])
        # Where the column mixes formats, a cell that fits both could be of either.
        for other in formats:
            pairs = [(cell, chosen[cell], readings[other][cell]) for cell in cells]
            if any(isinstance(a, Fault) and not isinstance(b, Fault) for _, a, b in pairs):
                why = "can be read in two ways, and its column mixes both"
                chosen |= {
                    cell: Fault(str(cell), why)
                    for cell, a, b in pairs
                    if a != b and not isinstance(a, Fault) and not isinstance(b, Fault)
                }
        return chosen.__getitem__

    def _point_is_plain(self) -> bool:
        """Whether `1.250` is one and a quarter: no number in the table has a comma, and either
        one shows a decimal point or the currency has three decimals."""
        numbers = {c for col in self._columns if col.holds in NUMBERS for c in set(col.cells)}
        texts = [cell for cell in numbers if isinstance(cell, str)]
        if any("," in text for text in texts):
            return False
        codes = {str(c) for col in self._columns if col.holds is Holds.CURRENCY for c in col.cells}
        codes = {code.upper() for code in codes} or {self._spec.currency or ""}
        return any(is_currency(code) and decimals(code) == 3 for code in codes) or any(
            re.search(r"\d\.(?:\d{1,2}|\d{4,})\b", text) for text in texts
        )

    def _refuse_fractions(
        self, column: Column, cells: Counter[Cell], read: Callable[[Cell], object]
    ) -> None:
        """A column of rates that are all under 1 may hold 0.2 for 20%."""
        rates = {c: rate for c in cells if isinstance(rate := read(c), Decimal) and rate}
        bare = [cell for cell in rates if not re.search("%|pct", str(cell).lower())]
        if bare and all(rates[cell] < 1 for cell in bare):
            raise self._two_readings(column, bare[0], "rates", ["percent", "fraction"])

    def _two_readings(self, column: Column, cell: Cell, key: str, ways: list[str]) -> SetupError:
        return AmbiguousColumnError(
            f"{self._file}: the column {quoted(column.header)} can be read in more than one way, "
            f"as in {quoted(cell)}.",
            key,
            ways,
        )


def _look_like_rates(values: Iterable[object]) -> bool:
    """None is over 100, and they are not written as money: with a sign, or all with cents."""
    figures = [value for value in values if isinstance(value, Figure) and value.value]
    as_money = any(f.unit for f in figures) or {f.places for f in figures} in ({2}, {3})
    return not as_money and all(figure.value <= 100 for figure in figures)


def _filled(cells: Iterable[Cell], holds: Holds) -> dict[Cell, Cell]:
    """The cells that hold something, each with its protective quoting taken off."""
    if holds is Holds.TEXT:
        return {cell: cell for cell in cells if cell != ""}
    filled = {}
    for cell in cells:
        kept = _KEPT_AS_TEXT.fullmatch(cell) if isinstance(cell, str) else None
        bare = (kept[1] or kept[2] or "") if kept else cell
        if not (isinstance(bare, str) and words.is_nothing(bare)):
            filled[cell] = bare
    return filled


def _attempt(read: Callable[..., object], cell: Cell, *form: str) -> object:
    try:
        return read(cell, *form)
    except ValueError as error:
        return Fault(str(cell), str(error))


def _differ(one: object, other: object) -> bool:
    return one != other and not (isinstance(one, Fault) and isinstance(other, Fault))


def _flag(word: str, yes: set[str], no: set[str]) -> bool:
    if words.slug(word) not in yes | no:
        raise ValueError("is not yes or no")
    return words.slug(word) in yes
