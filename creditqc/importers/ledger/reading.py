"""A ledger's tables to memos and invoices."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain

from creditqc.domain.memo import Entry
from creditqc.domain.text import tidy
from creditqc.importers.importer import Imported, ImportSettings, some_of
from creditqc.importers.ledger.credits import Credits
from creditqc.importers.ledger.evidence import EvidenceRows
from creditqc.importers.ledger.finding import Ledger
from creditqc.importers.ledger.invoices import Invoices
from creditqc.importers.ledger.joining import LedgerRows, Tables
from creditqc.importers.mapping import Mapping
from creditqc.importers.mapping.shapes import CREDITS
from creditqc.importers.tables.files import open_table
from creditqc.importers.tables.grid import UnreadableTableError, quoted
from creditqc.importers.tables.spec import TableSpec
from creditqc.importers.tables.table import Table

Assemble = Callable[[Tables], LedgerRows]


def read_ledger(ledger: Ledger, settings: ImportSettings, assemble: Assemble) -> Imported:
    """The ledger's memos in input order, and then its faults that belong to no one memo.

    Raises SetupError where a column can be read in two ways.
    """
    mapping, source = settings.mapping, tidy(str(ledger[0].path))
    tables, errors = _open_tables(ledger, mapping)
    if errors:
        return Imported(entries=[Entry(source, None, error=error) for error in errors])
    rows, every_table = assemble(tables), list(chain.from_iterable(tables.values()))

    named = dict.fromkeys(settings.extra_invoices)
    named |= {row["invoice"]: row["currency"] for row in rows.credits if row["invoice"]}
    invoices = Invoices(rows.invoices, named, mapping)
    evidence = EvidenceRows(chain.from_iterable(tables.get("evidence", ())))
    assumptions = [*rows.assumptions, *(a for table in every_table for a in table.assumptions)]
    entries = list(Credits(source, rows.credits, invoices, mapping, assumptions).entries())

    notices = [said for entry in entries if entry.memo for said in entry.memo.assumptions]
    notices += [*rows.notices, *_unread(ledger, every_table), *invoices.notices]
    if not rows.credits:
        notices.append(f"{ledger[0].label} has a header and no credits.")
    gaps = dict.fromkeys(str(gap) for table in every_table for gap in table.gaps)
    faults = [fault for table in every_table for fault in table.faults]
    faults += invoices.faults + evidence.faults
    entries += [Entry(source, None, error=gap, total_gap=True) for gap in gaps]
    entries += [Entry(source, None, error=fault) for fault in dict.fromkeys(map(str, faults))]
    return Imported(
        entries=entries,
        own_invoices=invoices.by_name,
        evidence=evidence.find if "evidence" in tables else None,
        lacks=frozenset(CREDITS.columns).difference(*(row.values for row in rows.credits)),
        notices=list(dict.fromkeys(notices)),
    )


def _open_tables(ledger: Ledger, mapping: Mapping) -> tuple[dict[str, list[Table]], list[str]]:
    """The tables by name, and what keeps any of them from being read."""
    tables, errors = {}, []
    for spec in mapping.tables:
        name = spec.shape.name
        sources = [source for source in ledger if source.table == name]
        if len(sources) > 1 and not spec.shares_file:
            labels = " and ".join(source.label for source in sources)
            errors.append(
                f"{labels} could each be the {name} table: keep one, or {_name_it(name)}."
            )
        elif sources:
            try:
                tables[name] = [open_table(source.path, source.sheet, spec) for source in sources]
            except UnreadableTableError as error:
                errors.append(str(error))
        elif spec.files or spec.shape.needed:
            errors.append(_why_missing(spec, ledger))
    return tables, list(dict.fromkeys(errors))


def _why_missing(spec: TableSpec, ledger: Ledger) -> str:
    name = spec.shape.name
    for source in ledger:
        if name in source.also_fits:
            return (
                f"{source.label} is taken for both the {source.table} table and the {name} table. "
                'Say which rows belong to each, with where = { "Type" = "..." } in '
                f"[{source.table}] and [{name}] of a mapping, or give each table its own file."
            )
    return (
        f"{ledger[0].label}: there is no {name} table with it. Add a file or sheet called "
        f"{quoted(next(iter(spec.files), name))}, or {_name_it(name)}."
    )


def _name_it(table: str) -> str:
    return f'name it with file = "..." in [{table}] of a mapping'


def _unread(ledger: Ledger, tables: list[Table]) -> Iterator[str]:
    """What the files hold that no table took."""
    by_file = defaultdict(list)
    for table in tables:
        by_file[table.file].append(table)
        yield from table.notices
    for file, sharing in by_file.items():
        unread = [title for title in sharing[0].unread if all(title in t.unread for t in sharing)]
        if unread and not sharing[0].spec.shape.fixed:
            titles = some_of(list(map(quoted, unread)), 20)
            yield f"{file}: columns not read: {titles}. A mapping can name them."
        yield from _left_out(file, sharing)
    for source in ledger:
        if source.unread_sheets:
            sheets = ", ".join(map(quoted, source.unread_sheets))
            yield f"{tidy(source.path.name)}: sheets not read: {sheets}."


def _left_out(file: str, tables: list[Table]) -> Iterator[str]:
    kept = {row.number for table in tables for row in table.rows.kept}
    kept_keys = {table.key_of(row) for table in tables for row in table.rows.kept}
    # A row that one table excepts is foreign to the others. The exception says more, so it is last.
    causes = {row.number: (why, t.key_of(row)) for t in tables for row, why in t.rows.foreign}
    causes |= {row.number: (why, t.key_of(row)) for t in tables for row, why in t.rows.excepted}
    by_cause = defaultdict(list)
    for number, (cause, key) in causes.items():
        if number not in kept:
            by_cause[cause].append(key)
    for cause, keys in by_cause.items():
        whole = [key for key in dict.fromkeys(keys) if key and key not in kept_keys]
        count = f"{len(keys):,} row{'s' * (len(keys) > 1)}"
        names = f": {some_of(whole)}" if whole else ""
        yield f"{file}: {count} left out because {cause}{names}."
