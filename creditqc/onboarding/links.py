"""Guess the columns that tie the credits to the invoices, by comparing the two tables' values."""

import re
from collections import Counter
from dataclasses import replace
from itertools import product

from creditqc.onboarding.columns import BY_VALUES, ColumnGuess, Columns
from creditqc.onboarding.figures import guess_figures
from creditqc.onboarding.survey import Cells
from creditqc.onboarding.tables import FoundTable
from creditqc.onboarding.vocabulary import likeness

_BETWEEN_WORDS = re.compile(r"[\s,;#:()]+")


def guess_columns(credits: FoundTable, invoices: FoundTable) -> tuple[Columns, Columns]:
    """The surest guesses come first, since each takes a column from those that are left."""
    credited, billed = Columns(credits), Columns(_keyed_as_credited(invoices, credits))
    _guess_link(credited, billed)
    for columns in (credited, billed):
        columns.fill_from_values()
    _guess_customer(credited, billed)
    _guess_item(credited, billed)
    _guess_invoice_line(credited, billed)
    billed.fill_period()
    for columns in (credited, billed):
        guess_figures(columns)
    credited.fill_void()
    return credited, billed


def _keyed_as_credited(invoices: FoundTable, credits: FoundTable) -> FoundTable:
    """Sage numbers every transaction, but a credit gives its invoice's reference."""
    cells = (value for values in credits.sheet.values.values() for value in values)
    named = {part for value in cells for part in (value, *_BETWEEN_WORDS.split(value))}
    sheet = invoices.sheet
    ids = [h for h in sheet.headers if likeness(h, "invoice", "invoices") is not None]
    hits = {
        header: len(named.intersection(sheet.values[header])) for header in [invoices.key, *ids]
    }
    return (
        invoices if hits[invoices.key] else replace(invoices, key=max(hits, key=hits.__getitem__))
    )


def _guess_link(credited: Columns, billed: Columns) -> None:
    """The column that holds the most ids of invoices, alone or in a phrase."""
    ids = set(billed.sheet.values[billed.table.key])

    def leads(header: str) -> list[str]:
        """What stands before the id, for each value that has one."""
        tokens = ((value, _BETWEEN_WORDS.split(value)) for value in credited.sheet.values[header])
        found = ((v, next((t for t in [v, *parts] if t in ids), None)) for v, parts in tokens)
        return [value.partition(name)[0] for value, name in found if name]

    named = credited.header("invoice")
    free = [h for h in credited.sheet.headers if h in credited.free or h == credited.header("note")]
    header = (
        named if named and leads(named) else max(free, key=lambda h: len(leads(h)), default=None)
    )
    if header is None or not (before := leads(header)):
        return
    if header != named:
        credited.guesses["invoice"] = ColumnGuess(header, BY_VALUES)
    lead = Counter(before).most_common(1)[0][0]
    if lead or not all(v in ids for v in credited.sheet.values[header] if v.split(",")[0] in ids):
        pattern = "^" + re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", lead.strip()) + r"\s*([^\s,;]+)"
        credited.guesses["invoice"] = ColumnGuess(header, BY_VALUES, pattern)


def _guess_customer(credited: Columns, billed: Columns) -> None:
    """A column of each table that agrees wherever a credit names an invoice."""
    pairs = _linked_rows(credited, billed)[:200]

    def candidates(columns: Columns) -> list[str]:
        """The one guessed, and others with a customer's header, or failing those any."""
        if guessed := columns.header("customer"):
            return [guessed, *columns.free_like("customer")]
        return [header for header in columns.free if len(columns.sheet.values[header]) > 1]

    for ours, theirs in product(candidates(credited), candidates(billed)):
        same = sum(credit[ours] == rows[0][theirs] != "" for credit, rows in pairs)
        if same > 0.9 * len(pairs) and (
            billed.is_of_heading(theirs) or "customer" in billed.guesses
        ):
            for columns, header in ((credited, ours), (billed, theirs)):
                if columns.header("customer") != header:
                    columns.guesses["customer"] = ColumnGuess(header, BY_VALUES)
            return


def _guess_item(credited: Columns, billed: Columns) -> None:
    """Of an item's name and its description, the one in which a credit repeats its invoice."""
    pairs = _linked_rows(credited, billed)[:200]

    def agreement(headers: tuple[str, str]) -> int:
        ours, theirs = headers
        return sum(any(c[ours] == row[theirs] != "" for row in rows) for c, rows in pairs)

    def candidates(columns: Columns) -> list[str]:
        return [
            *filter(None, [columns.header("item")]),
            *(h for h in columns.free_like("item") if h not in columns.sheet.lent),
        ]

    if best := max(product(candidates(credited), candidates(billed)), key=agreement, default=()):
        for columns, header in zip((credited, billed), best, strict=True):
            if columns.header("item") != header:
                columns.guesses["item"] = ColumnGuess(header, BY_VALUES)


def _guess_invoice_line(credited: Columns, billed: Columns) -> None:
    """A column that names a line of the invoice wherever there is one, and is otherwise empty."""
    link, line = credited.header("invoice"), billed.header("line")
    pairs = _linked_rows(credited, billed)[:500]
    if not (link and line and pairs):
        return

    def names_lines(header: str) -> bool:
        named = sum(any(row[line] == c[header] for row in rows) for c, rows in pairs)
        return named > 0.95 * len(pairs) and all(
            r[link] or not r[header] for r in credited.sheet.rows
        )

    unlinked = any(not row[link] for row in credited.sheet.rows)
    if unlinked or "quantity" in credited.guesses:  # or a small quantity could pass for it
        credited.take("invoice_line", filter(names_lines, credited.free))


def _linked_rows(credited: Columns, billed: Columns) -> list[tuple[Cells, list[Cells]]]:
    if (link := credited.guesses.get("invoice")) is None:
        return []
    key = billed.table.key
    invoices = {rows[0][key]: rows for rows in billed.sheet.documents(key)}
    named = (
        (row, re.search(link.pattern or "(.+)", row[link.header])) for row in credited.sheet.rows
    )
    return [(row, invoices[name[1]]) for row, name in named if name and name[1] in invoices]
