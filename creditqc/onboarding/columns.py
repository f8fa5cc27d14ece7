"""Guess which of an export's columns is which of ours: by its header, and then by its values."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from creditqc.importers.tables.grid import numbers_in
from creditqc.importers.tables.rows import is_nil
from creditqc.importers.tables.spec import NUMBERS, Holds, TableSpec
from creditqc.importers.values import words
from creditqc.importers.values.dates import read_date
from creditqc.importers.values.periods import period_in
from creditqc.onboarding.tables import FoundTable
from creditqc.onboarding.vocabulary import is_of_lines, likeness, translation

BY_HEADER, BY_VALUES = "from its header", "from its values"

_OF_HEADING = {"memo_tax", "memo_total", "invoice_tax", "invoice_total", "invoice_freight"}
_ENOUGH_TO_TELL = 3  # documents of several lines, which can be alike by chance
_MOST_REASONS = 40  # more than that are remarks, not codes
_VOID = "(?i)^(void|voided|cancel|cancell?ed)$"
_OF_MONEY = re.compile("(?i)price|amount|amt|total|value|preis|betrag|prix|montant")
_OF_A_LIST = re.compile(r"/|\(.*[a-z]{4}.*\)$")  # as in Tax Rate (Sales Taxes and Charges)


@dataclass(frozen=True, slots=True)
class ColumnGuess:
    header: str
    grounds: str | None  # None: the header is our own name for it, so this is no guess
    pattern: str | None = None


def _is_date(text: str) -> bool:
    def reads(order: str) -> bool:
        try:
            return bool(read_date(text, order))
        except ValueError:
            return False

    return reads("day-first") or reads("month-first")


def is_number(text: str) -> bool:
    return bool(numbers_in(text))


_FITS: dict[Holds, Callable[[str], object]] = {
    **dict.fromkeys(NUMBERS, is_number),
    Holds.DATE: _is_date,
    Holds.TIER: words.read_tier,
    Holds.VOID: lambda text: len(text) <= 6,
    Holds.CURRENCY: lambda text: not is_number(text),
}


class Columns:
    """The guesses for one table."""

    def __init__(self, table: FoundTable) -> None:
        self.table, self.sheet = table, table.sheet
        self._documents = table.sheet.documents(table.key)
        own, key = TableSpec(shape=table.shape).headings, table.shape.key
        self.guesses = {key: ColumnGuess(table.key, _unless_ours(table.key, own[key]))}
        ranked = [
            (-1 if words.heading(h) in own[name] else likeness(h, name, table.name), at, name, h)
            for name in self.table.shape.columns
            for at, h in enumerate(self.sheet.headers)
        ]
        for rank, _, name, header in sorted(r for r in ranked if r[0] is not None):
            if (
                name not in self.guesses
                and header in self.free
                and self._could_be(name, header, rank == -1)
            ):
                self.guesses[name] = ColumnGuess(header, _unless_ours(header, own[name]))
        self._prefer_payment_status()
        self._skip_percentages()
        self._prefer_description()
        self._prefer_customers_name()

    @property
    def free(self) -> list[str]:
        taken = {guess.header for guess in self.guesses.values()} | set(self.table.where)
        if joined := self.sheet.header_table:
            taken.add(joined.lines_join)
        return [header for header in self.sheet.headers if header not in taken]

    def free_like(self, name: str) -> list[str]:
        """The free columns whose headers could be that one's."""
        return [h for h in self.free if likeness(h, name, self.table.name) is not None]

    def header(self, name: str) -> str | None:
        return self.guesses[name].header if name in self.guesses else None

    def take(self, name: str, candidates: Iterable[str]) -> None:
        possible = (header for header in candidates if not self._is_misplaced(name, header))
        if name not in self.guesses and (header := next(possible, None)):
            self.guesses[name] = ColumnGuess(header, BY_VALUES)

    def is_of_heading(self, header: str) -> bool | None:
        """Whether the column has one value for a whole document. None if nothing shows it."""
        if self.sheet.marks_line_columns:
            return not _OF_A_LIST.search(header)
        long = [rows for rows in self._documents if len(rows) > 1]
        varies = any(len({row[header] for row in rows} - {""}) > 1 for rows in long)
        return not varies if long else None

    def _is_misplaced(self, name: str, header: str) -> bool:
        """A table of headers holds nothing of one line."""
        return name in self.table.shape.per_line and header in self.sheet.lent

    def _could_be(self, name: str, header: str, our_name: bool) -> bool:
        if self._is_misplaced(name, header):
            return False
        holds, values = self.table.shape.columns[name], self.sheet.values[header]
        if not values:
            return our_name or name in ("invoice", "approved_by", "evidence", "currency")
        if holds in _FITS and not self.sheet.mostly(header, _FITS[holds]):
            return False
        if name in _OF_HEADING and not our_name:
            return bool(self.is_of_heading(header)) and self._sums_lines(header)
        if name == "net" and sum(len(rows) > 1 for rows in self._documents) >= _ENOUGH_TO_TELL:
            return not self.is_of_heading(header)  # a document's subtotal, on each of its lines
        if name in ("tax", "gross"):
            return not (self.is_of_heading(header) and self._sums_lines(header))
        if name in self.table.shape.per_line and self.sheet.marks_line_columns:
            return not self.is_of_heading(header)
        if name == "service_period":
            return our_name or any(map(period_in, values))
        if name == "line":
            return self._numbers_lines(header)
        if name == "tax_rate":  # ERPNext lists a document's taxes beside its lines
            return is_of_lines(header) or not _OF_A_LIST.search(header)
        return name != "reason" or our_name or len(values) <= _MOST_REASONS

    def _sums_lines(self, header: str) -> bool:
        """A tax of 0.00 on every line is the same all through a document, too."""
        long = [rows[0][header] for rows in self._documents if len(rows) > 1]
        return self.sheet.marks_line_columns or any(any(numbers_in(c)) for c in long)

    def _numbers_lines(self, header: str) -> bool:
        ids = [[row[header] for row in rows if row[header]] for rows in self._documents]
        return all(len(set(lines)) == len(lines) for lines in ids)

    def _prefer_payment_status(self) -> None:
        paid = [h for h in self.free if likeness(h, "status", self.table.name) == 0]
        if paid:
            self.guesses["status"] = ColumnGuess(paid[0], BY_HEADER)

    def _prefer_description(self) -> None:
        """Beside a Description, Item holds a code. Attachments use the item's name."""
        item = self.header("item")
        description = next((h for h in self.free_like("item") if self.sheet.values[h]), None)
        if item and description and self.sheet.mostly(item, lambda cell: " " not in cell):
            self.guesses.setdefault("sku", ColumnGuess(item, BY_VALUES))
            self.guesses["item"] = ColumnGuess(description, BY_HEADER)

    def _prefer_customers_name(self) -> None:
        """Beside a Customer Name, Customer holds a code. Attachments use the name."""

        def holds_codes(header: str) -> bool:
            return self.sheet.mostly(header, lambda cell: " " not in cell)

        names = (
            h for h in self.free_like("customer") if self.sheet.values[h] and not holds_codes(h)
        )
        if (
            (header := self.header("customer"))
            and holds_codes(header)
            and (name := next(names, None))
        ):
            self.guesses["customer"] = ColumnGuess(name, BY_VALUES)

    def _skip_percentages(self) -> None:
        """NetSuite gives a discount line a percentage for its price."""
        header = self.header("unit_price")
        if header and any("%" in value for value in self.sheet.values[header]):
            self.guesses["unit_price"] = ColumnGuess(header, BY_HEADER, "^[^%]+$")

    def fill_from_values(self) -> None:
        """What the headers did not give."""
        sheet, day = self.sheet, "memo_date" if self.table.name == "credits" else "issued"
        self.take("currency", (h for h in self.free if sheet.mostly(h, words.read_currency)))
        dated = (h for h in self.free if sheet.mostly(h, lambda v: not v.isdigit() and _is_date(v)))
        self.take(day, (h for h in dated if not re.search("due|ship|modif|updat", h.lower())))
        self.take("line", (h for h in self.free if self._counts_from_one(h)))
        if self.table.name == "credits":
            self.take("reason", filter(self.holds_reasons, self.free))

    def fill_period(self) -> None:
        """Where neither two dates nor the item's text give it, a remark on the line often does."""

        def periods(header: str) -> int:
            return sum(bool(period_in(row[header])) for row in self.sheet.rows)

        if not {"service_start", "service_end"} <= self.guesses.keys():
            texts = self.free_like("item")
            given = periods(item) if (item := self.header("item")) else 0
            self.take("service_period", (header for header in texts if periods(header) > given))

    def holds_reasons(self, header: str) -> bool:
        """A few short codes, most of which speak of some reason, and not all of the same one."""
        if header in self.sheet.status_headers:  # whose "Return" and "Cancelled" are no reasons
            return False
        codes = {words.slug(value) for value in self.sheet.values[header]}
        meant = [translation("reason", code) for code in codes if code.count("-") < 4]
        known = [reason for reason in meant if reason]
        return len(codes) <= _MOST_REASONS and 2 * len(known) > len(codes) and len(set(known)) > 1

    def fill_void(self) -> None:
        if self.sheet.status_headers and "void" not in self.guesses:
            self.guesses["void"] = ColumnGuess(self.sheet.status_headers[0], BY_HEADER, _VOID)

    def header_totals(self) -> dict[str, ColumnGuess]:
        """The tax and the total in a table of headers, which show up a line that is missing."""
        if (joined := self.sheet.header_table) is None:
            return {}
        whose, table = "memo" if self.table.name == "credits" else "invoice", self.table.name
        figures = [h for h in joined.sheet.headers if joined.sheet.mostly(h, is_number)]
        found = {}
        for name, like in ((f"{whose}_tax", "tax"), (f"{whose}_total", "gross")):
            ranks = ((likeness(h, column, table), h) for h in figures for column in (name, like))
            if name not in self.guesses and (ranked := [r for r in ranks if r[0] is not None]):
                found[name] = ColumnGuess(min(ranked)[1], BY_HEADER)
        return found

    def text_row_columns(self) -> list[str]:
        """The columns of a line's figures, if some rows are comments that have none of them."""
        figures = ("quantity", "unit_price", "net", "tax", "gross")
        unread = [
            header
            for header in self.free
            if header not in self.sheet.lent
            and _OF_MONEY.search(header)
            and self.sheet.mostly(header, is_number)
            and not self.is_of_heading(header)
        ]
        headers = [*filter(None, map(self.header, figures)), *unread]
        has_text = any(all(is_nil(row[h]) for h in headers) for row in self.sheet.rows)
        return headers if has_text and "net" in self.guesses else []

    def _counts_from_one(self, header: str) -> bool:
        firsts = [rows[0][header] for rows in self._documents]
        longest = max(map(len, self._documents), default=0)
        return longest > 1 and 2 * firsts.count("1") > len(firsts) and self._numbers_lines(header)


def _unless_ours(header: str, ours: tuple[str, ...]) -> str | None:
    return None if words.heading(header) in ours else BY_HEADER
