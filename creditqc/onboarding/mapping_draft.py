"""The text of a first mapping, with each guess marked."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from creditqc.importers.importer import some_of
from creditqc.importers.mapping.shapes import split_shape
from creditqc.importers.tables.spec import Shape, TableSpec
from creditqc.importers.values.dates import month_numbers
from creditqc.importers.values.words import heading
from creditqc.onboarding.columns import BY_HEADER, ColumnGuess, Columns

_OPENING = """\
# Drafted by `creditqc init`. docs/mappings.md explains every key.
"""
_UNCONFIRMED = """\
# Check each line that is marked `guess`, then set this to true. Until then no memo is clear.
confirmed = false
"""
_VOIDS = re.compile("void|cancel|revers|delet|status|state|storn|annul")
_ABOUT_WORDS = {
    "status": 'Yours = "open", "part-paid", "paid" or "cancelled".',
    "reason": 'Yours = a reason that policy.toml has, or "" if it does not say which.',
    "currency": 'Yours = a code such as "USD".',
}


@dataclass(frozen=True, slots=True)
class Translation:
    ours: str
    note: str  # for the user to read
    applies: bool = True  # otherwise it is only shown, in a comment


@dataclass(slots=True)
class MappingDraft:
    tables: tuple[Columns, ...] = ()
    currency: Translation | None = None  # for the rows that name none
    formats: dict[str, str] = field(default_factory=dict)  # guessed, for the whole ledger
    words: dict[str, dict[str, Translation]] = field(default_factory=dict)

    @property
    def guesses(self) -> int:
        return sum("# guess" in line for line in self._lines())

    @property
    def gaps(self) -> Iterator[str]:
        if codes := [code for code, word in self.words.get("reason", {}).items() if not word.ours]:
            yield f"Reason codes to translate, under [words.reason]: {some_of(codes)}."

    @property
    def is_needed(self) -> bool:
        return any(line and not line.startswith(("#", "[")) for line in self._lines())

    @property
    def text(self) -> str:
        return "\n".join([_OPENING, _UNCONFIRMED if self.guesses else "", *self._lines(), ""])

    def _lines(self) -> Iterator[str]:
        for key, value in self.formats.items():
            yield f"{key} = {_value(value)}  # guess: the values can be read in more than one way"
        if self.currency:
            entry = f"currency = {_value(self.currency.ours)}  # {self.currency.note}"
            yield entry if self.currency.applies else f"# {entry}"
        lacking = {"issued_by", "approved_by"}.difference(*(one.guesses for one in self.tables))
        for columns in self.tables:
            others = {name for other in self.tables for name in other.sheet.all_names}
            yield from _table(columns, others - set(columns.sheet.names), lacking)
            yield from _header_table(columns, others)
        for kind, words in self.words.items():
            if words:
                yield from ("", f"# {_ABOUT_WORDS[kind]}", f"[words.{kind}]")
            for theirs, word in words.items():
                entry = f"{_value(theirs)} = {_value(word.ours)}  # {word.note}"
                yield entry if word.applies else f"# {entry}"


def _table(columns: Columns, other_files: set[str], lacking: set[str]) -> Iterator[str]:
    table, shape, lent = columns.table, columns.table.shape, columns.sheet.lent
    guesses = columns.header_totals() | columns.guesses
    here = {name: guess for name, guess in columns.guesses.items() if guess.header not in lent}
    yield from ("", f"[{table.name}]")
    files = [_any_month(name, other_files) for name in table.sheet.names]
    if [name.casefold().partition(".")[0] for name in table.sheet.names] != [table.name]:
        yield f"file = {_value(list(dict.fromkeys(files)))}  # guess"
    if joined := columns.sheet.header_table:
        yield f"join = {_value(joined.lines_join)}  # guess: ties a line to [{table.name}.header]"
    yield from _row_tests(columns, set(columns.sheet.headers).difference(lent))
    if table.name == "credits" and (figures := columns.text_row_columns()):
        yield f"skip_if_empty = {_value(figures)}  # guess: a row with none of these is a comment"
    if table.fill_down:
        yield "fill_down = true  # guess: a row with no id goes on from the row above"
    if "invoice_tax" in guesses and not {"tax", "gross", "tax_rate"} & set(guesses):
        yield "tax_rate_from_totals = true  # guess: all the lines of an invoice have one rate"
    unread = [header for header in columns.free if header not in (*table.unless, *lent)]
    is_mapped = any(guess.grounds for guess in guesses.values())
    idle = [header for header in unread if is_mapped and not _may_matter(header, shape)]
    yield from _ignored(idle)

    yield from ("", f"[{table.name}.columns]")
    for name in shape.columns:
        if name in here and here[name].grounds:
            yield f"{name} = {_column(guesses[name])}  # guess {guesses[name].grounds}"
    free = {heading(header): header for header in columns.free if header not in lent}
    for name, titles in TableSpec(shape=shape).headings.items():
        if name not in guesses and (mistaken := [free[t] for t in titles if t in free]):
            yield f"{name} = []  # guess: {_value(mistaken[0])} holds something else"
    if table.name == "credits" and "invoice" not in guesses and "invoice" not in free:
        yield "invoice = []  # No column names the invoice. extras.csv can."
    if table.name == "credits" and "approved_by" in lacking:
        yield '# approved_by = "Approved By"  # fill in, if a column says who approved the memo'
    if table.name != "invoices" and "issued_by" in lacking:
        likely = _value(next(iter(columns.free_like("salesperson")), "Created By"))
        yield f"# issued_by = {likely}  # fill in, if a column says who raised the memo"
    if own := [guess.header for guess in here.values() if not guess.grounds]:
        yield f"# Read as they are headed: {', '.join(map(_value, own))}"
    yield from _reported([header for header in unread if header not in idle])


def _header_table(columns: Columns, all_files: set[str]) -> Iterator[str]:
    if (joined := columns.sheet.header_table) is None:
        return
    table, names = columns.table, joined.sheet.names
    lent = {name: guess for name, guess in columns.guesses.items() if guess.header in joined.lent}
    guesses = lent | columns.header_totals()
    files = dict.fromkeys(_any_month(name, all_files - set(names)) for name in names)
    yield from ("", f"[{table.name}.header]", f"file = {_value(list(files))}  # guess")
    yield f"join = {_value(joined.join)}  # guess"
    yield from _row_tests(columns, set(joined.lent))
    read = {joined.join, *table.where, *table.unless, *(g.header for g in guesses.values())}
    unread = [header for header in joined.sheet.headers if header not in read]
    idle = [header for header in unread if not _may_matter(header, split_shape(table.shape)[1])]
    yield from _ignored(idle)
    yield from ("", f"[{table.name}.header.columns]")
    for name, guess in guesses.items():
        yield f"{name} = {_column(guess)}  # guess {guess.grounds or BY_HEADER}"
    yield from _reported([header for header in unread if header not in idle])


def _row_tests(columns: Columns, headers: set[str]) -> Iterator[str]:
    for key, test in (("where", columns.table.where), ("unless", columns.table.unless)):
        if entries := [f"{_value(h)} = {_value(v)}" for h, v in test.items() if h in headers]:
            yield f"{key} = {{ {', '.join(entries)} }}  # guess"


def _ignored(idle: list[str]) -> Iterator[str]:
    if idle:
        yield "# Columns that are not read. One that you name below is read all the same."
        yield f"ignore = {json.dumps(idle, ensure_ascii=False)}"


def _reported(reported: list[str]) -> Iterator[str]:
    if reported:
        yield f"# Not read: {', '.join(map(_value, reported))}"
        yield "# Each run says so, until you name them here or list them in `ignore`."


def _may_matter(header: str, shape: Shape) -> bool:
    """Whether the column could lower a price or void a document, so that no draft may hush it."""
    title = heading(header)
    return bool(_VOIDS.search(title) or (shape.watched and shape.watched.search(title)))


def _column(guess: ColumnGuess) -> str:
    if guess.pattern is None:
        return _value(guess.header)
    literal = "'" not in guess.pattern
    pattern = f"'{guess.pattern}'" if literal else _value(guess.pattern)
    return f"{{ header = {_value(guess.header)}, pattern = {pattern} }}"


def _any_month(name: str, other_files: set[str]) -> str:
    """A pattern that next month's file will fit too, unless another table's would as well."""
    exactly = re.sub(r"[\[*?]", r"[\g<0>]", name)
    pattern = re.sub(
        r"\d+|[^\W\d_]+",
        lambda word: "*" if word[0].isdigit() or word[0].casefold() in month_numbers() else word[0],
        exactly,
    )
    pattern = re.sub(r"\*(?:[ _-]*\*)+", "*", pattern)
    is_too_wide = any(fnmatchcase(other.casefold(), pattern.casefold()) for other in other_files)
    return exactly if is_too_wide or not re.search(r"[^\W\d_]", pattern.split(".")[0]) else pattern


def _value(value: str | list[str]) -> str:
    """JSON's strings and lists are TOML's too."""
    return json.dumps(
        value[0] if isinstance(value, list) and len(value) == 1 else value, ensure_ascii=False
    )
