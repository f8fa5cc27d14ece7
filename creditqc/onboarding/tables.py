"""Guess which rows of an export are its credits, and which its invoices."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

from creditqc.importers.mapping.shapes import CREDITS, EXTRAS, INVOICES
from creditqc.importers.tables.spec import Shape
from creditqc.importers.values.words import slug
from creditqc.onboarding.joins import with_headers_joined
from creditqc.onboarding.survey import Sheet
from creditqc.onboarding.vocabulary import is_of_lines, kind_of, likeness, plain_words

_SHAPES = {"credits": CREDITS, "invoices": INVOICES, "extras": EXTRAS}
_TABLES = ("credits", "invoices")

_MOST_TYPES = 20
_LOG = re.compile(r"approv|sign ?off|authoris|authoriz|\blog\b")
_YES, _NO = {"1", "yes", "true", "t", "y"}, {"0", "no", "false", "f", "n"}
_CREDIT_PREFIX = re.compile(r"(?:c|cn|cm|cr|rinv|.*ret.*|.*credit.*)\W*", re.IGNORECASE)

RowTest = dict[str, list[str]]


@dataclass(slots=True)
class FoundTable:
    name: str
    sheet: Sheet  # its own rows only
    key: str  # the header of the documents' ids
    where: RowTest = field(default_factory=dict)
    unless: RowTest = field(default_factory=dict)
    fill_down: bool = False

    @property
    def shape(self) -> Shape:
        return _SHAPES[self.name]


def find_tables(sheets: Sequence[Sheet]) -> list[FoundTable]:
    """The credits and the invoices, or nothing if they cannot be told."""
    sheets = [sheet for sheet in sheets if not _LOG.search(plain_words(sheet.names[0]))] or sheets
    sheets = with_headers_joined(sheets)
    for sheet in _merged(sheets):
        if found := _split_by_type(sheet, alone=len(sheets) == 1):
            return found
    if len(sheets) == 1:
        return _split_by_prefix(sheets[0])
    # Where the names do not say, the largest table is the invoices, and the next the credits.
    by_size = sorted(sheets, key=lambda sheet: -len(sheet.rows))
    chosen = {kind_of(Path(sheet.names[0]).stem): sheet for sheet in reversed(by_size)}
    spare = [sheet for sheet in by_size if all(sheet is not chosen.get(t) for t in _TABLES)]
    for name in reversed(_TABLES):
        if name not in chosen and spare:
            chosen[name] = spare.pop(0)
    return [_table(name, chosen[name]) for name in _TABLES] if set(_TABLES) <= set(chosen) else []


def _merged(sheets: Sequence[Sheet]) -> Iterator[Sheet]:
    """Exports with the same headers, as one."""
    for headers in dict.fromkeys(sheet.headers for sheet in sheets):
        alike = [sheet for sheet in sheets if sheet.headers == headers]
        names = tuple(name for sheet in alike for name in sheet.names)
        if table := alike[0].header_table:
            theirs = tuple(name for s in alike for name in s.all_names if name not in names)
            table = replace(table, sheet=replace(table.sheet, names=theirs))
        yield Sheet(names, headers, [row for sheet in alike for row in sheet.rows], table)


def _split_by_type(sheet: Sheet, *, alone: bool) -> list[FoundTable]:
    """In a table that is `alone`, a column of types may have any header."""
    prices = product(sheet.headers, ("net", "unit_price"))
    if all(likeness(header, name, "invoices") is None for header, name in prices):
        return []
    for header in sheet.headers:
        values, words = sheet.values[header], plain_words(header)
        if re.match(r"(is )?(return|credit|refund)", words) and {*map(slug, values)} <= _YES | _NO:
            kinds = {v: "credits" if slug(v) in _YES else "invoices" for v in values}
        elif len(values) <= _MOST_TYPES and (alone or re.search("typ|kind|belegart", words)):
            kinds = {value: kind_of(value) or "" for value in values}
        else:
            continue
        if set(_TABLES) <= set(kinds.values()) and not re.search(
            "status|reason|desc|item|memo|note", words
        ):
            tests = {t: {header: [v for v in values if kinds[v] == t]} for t in _TABLES}
            return [_table(name, sheet, where=tests[name]) for name in _TABLES]
    return []


def _split_by_prefix(sheet: Sheet) -> list[FoundTable]:
    """Credit notes often have a series of their own, such as CN-7 or RINV/7."""
    key = _key("invoices", sheet)
    prefixes = dict.fromkeys(re.split(r"\d", value)[0] for value in sheet.values[key])
    series = [f"{prefix}*" for prefix in prefixes if _CREDIT_PREFIX.fullmatch(prefix)]
    if not series or len(series) == len(prefixes):
        return []
    return [
        _table("credits", sheet, where={key: series}),
        _table("invoices", sheet, unless={key: series}),
    ]


def _table(
    name: str, sheet: Sheet, where: RowTest | None = None, unless: RowTest | None = None
) -> FoundTable:
    where, unless = where or {}, unless or {}
    key = _key("invoices" if where or unless else name, sheet)
    tie = sheet.header_table.lines_join if sheet.header_table else key
    fill_down = any(not row[tie] for row in sheet.rows[:-1]) or sheet.marks_line_columns
    unless = unless | _not_lines(sheet)
    statuses = sheet.status_headers
    if drafts := [v for h in statuses for v in sheet.values[h] if slug(v) == "draft"]:
        unless = unless | {statuses[0]: drafts}

    def fits(cell: str, values: list[str]) -> bool:
        return any(
            cell and cell.startswith(v[:-1]) if v.endswith("*") else cell == v for v in values
        )

    whole = (
        sheet.filled_down(tie, *{*where, *statuses}.difference(sheet.lent)) if fill_down else sheet
    )
    own = whole.only(
        lambda row: (
            all(fits(row[header], values) for header, values in where.items())
            and not any(fits(row[header], values) for header, values in unless.items())
        )
    )
    return FoundTable(name, own, key, where, unless, fill_down)


def _not_lines(sheet: Sheet) -> RowTest:
    """NetSuite lists a document's heading and its taxes as if they were lines."""
    marks = [h for h in sheet.headers if h == "*" or plain_words(h) in ("main line", "tax line")]
    marked = {h: [v for v in sheet.values[h] if v == "*" or slug(v) in _YES] for h in marks}
    return {header: values for header, values in marked.items() if values}


def _key(table: str, sheet: Sheet) -> str:
    """The column of ids with the likeliest header, or else the first."""

    def rank(header: str) -> float:
        found = likeness(header, _SHAPES[table].key, table)
        return math.inf if found is None else found

    ids = [h for h in sheet.headers if not is_of_lines(h) and sheet.mostly(h, _is_id)]
    if joined := sheet.header_table:  # the id that joins them may be one that nobody sees
        numbers = [h for h in ids if h in joined.lent and rank(h) < rank(joined.join)]
        whole = (h for h in numbers if len(joined.sheet.values[h]) == len(joined.sheet.rows))
        return min(whole, key=rank, default=joined.lines_join)
    return min(ids or sheet.headers, key=rank)


def _is_id(text: str) -> bool:
    return text == "/" or bool(re.fullmatch(r"\S* ?\S*\d\S*", text))  # Odoo numbers a draft "/"
