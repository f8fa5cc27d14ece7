"""Guess the columns of figures by their arithmetic, which outweighs what a header suggests."""

import re
from collections.abc import Callable
from decimal import Decimal
from itertools import permutations

from creditqc.importers.tables.grid import numbers_in
from creditqc.onboarding.columns import BY_VALUES, ColumnGuess, Columns, is_number
from creditqc.onboarding.vocabulary import plain_words

_BY_SUMS = "from the arithmetic of its rows"
_OF_FIGURES = ("quantity", "unit_price", "net", "tax", "gross", "discount")
_ROWS, _MOST_COLUMNS = 200, 12
_CENT = Decimal("0.011")


def guess_figures(columns: Columns) -> None:
    figures = _Figures(columns)
    figures.settle_net_tax_and_gross()
    figures.fill_from_values()
    figures.settle_product()
    figures.settle_discount()


class _Figures:
    def __init__(self, columns: Columns) -> None:
        self._columns, sheet = columns, columns.sheet
        self._is_invoices = columns.table.name == "invoices"
        held = [*filter(None, map(columns.header, _OF_FIGURES)), *columns.free]
        held = [header for header in held if header not in sheet.lent]
        self._numbers = {
            header: [_number(row[header]) for row in sheet.rows[:_ROWS]]
            for header in [h for h in held if sheet.mostly(h, is_number)][:_MOST_COLUMNS]
        }

    def fill_from_values(self) -> None:
        """Only where a figure that is required has no header that says so."""
        columns, price = self._columns, "unit_price" if self._is_invoices else "net"
        if price in columns.guesses or "net" in columns.guesses:
            return
        figures = self._free()
        whole = [h for h in figures if columns.sheet.mostly(h, _is_whole)]
        columns.take(price, [h for h in figures if h not in whole] or figures[-1:])
        columns.take("quantity", (h for h in reversed(whole) if h in columns.free))

    def settle_net_tax_and_gross(self) -> None:
        """Two amounts of a line and their sum, of which the smaller could be a tax."""
        named = tuple(map(self._columns.header, ("net", "tax", "gross")))
        of_lines = [h for h in self._numbers if not self._columns.is_of_heading(h)]
        sums = [
            (net, tax, gross)
            for net, tax, gross in permutations(of_lines, 3)
            if not re.search("disc|rabatt|remise|cost|margin|profit", tax, re.IGNORECASE)
            and self._holds(lambda n, t, g: abs(n + t - g) < _CENT and 3 * t < n, net, tax, gross)
        ]
        if len(sums) == 1 and sums[0] != named:
            for name, header in zip(("net", "tax", "gross"), sums[0], strict=True):
                self._settle(name, header)

    def settle_product(self) -> None:
        """What the quantity multiplies into another column is a price, and the other the net."""
        columns = self._columns
        quantity = columns.header("quantity")
        price = columns.header("unit_price") or columns.header("net")
        if quantity not in self._numbers or price not in self._numbers or not (quantity and price):
            return
        if self._is_invoices and "net" in columns.guesses:
            if net := columns.header("net") if "unit_price" not in columns.guesses else None:
                prices = (h for h in self._free() if self._holds(_is_product, quantity, h, net))
                columns.take("unit_price", prices)
            return
        # Where no header speaks of a net, a bare Total may be it.
        is_unheaded = "net" not in columns.guesses or columns.guesses["net"].grounds == BY_VALUES
        is_bare = plain_words(columns.header("gross") or "") == "total"
        for header in self._free_or("gross") if is_unheaded and is_bare else self._free():
            if self._holds(_is_product, quantity, price, header):
                self._settle("net", header)
                return

    def settle_discount(self) -> None:
        """The percentage that parts an invoice line's net from its quantity times its price."""
        named = [self._columns.header(name) or "" for name in ("quantity", "unit_price", "net")]
        if not self._is_invoices or not all(header in self._numbers for header in named):
            return
        quantity, price, net = named
        for header in () if self._columns.header("discount_pct") else self._free_or("discount"):
            if self._holds(_is_less_pct, quantity, header, price, net):
                self._settle("discount_pct", header)
                return

    def _free(self) -> list[str]:
        return [header for header in self._numbers if header in self._columns.free]

    def _free_or(self, name: str) -> list[str]:
        """With the column whose header suggested that."""
        return [h for h in self._numbers if h in (*self._columns.free, self._columns.header(name))]

    def _holds(self, test: Callable[..., bool], *headers: str) -> bool:
        """On most of the rows where the second is not nought, and the first is not one."""
        rows = zip(*(self._numbers[header] for header in headers), strict=True)
        telling = [row for row in rows if row[1] and row[0] != 1]
        return bool(telling) and sum(test(*row) for row in telling) > 0.6 * len(telling)

    def _settle(self, name: str, header: str) -> None:
        guesses = self._columns.guesses
        if name in guesses and (guesses[name].header == header or guesses[name].grounds is None):
            return
        for other in [other for other, guess in guesses.items() if guess.header == header]:
            del guesses[other]
        guesses[name] = ColumnGuess(header, _BY_SUMS)


def _number(text: str) -> Decimal:
    return abs(next(iter(numbers_in(text)), Decimal(0)))


def _is_whole(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d{1,6}", text))


def _is_product(quantity: Decimal, price: Decimal, net: Decimal) -> bool:
    """Or a little under it, for a discount."""
    return bool(quantity) and quantity * price * Decimal("0.7") <= net < quantity * price + _CENT


def _is_less_pct(quantity: Decimal, pct: Decimal, price: Decimal, net: Decimal) -> bool:
    return abs(quantity * price * (100 - pct) / 100 - net) < _CENT
