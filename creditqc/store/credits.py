"""Which entries bear on each invoice, and what is stored of their bearing on one another."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date

from sqlalchemy import Connection

from creditqc.domain.memo import Entry, Memo
from creditqc.policy.cross_memo import Earlier, invoice_key
from creditqc.policy.matrix import Siblings
from creditqc.policy.result import Finding
from creditqc.store.database import Database, as_json, insert, query
from creditqc.store.entries import EARLIER_JSON
from creditqc.store.results import finding_row

ON_THE_ID = ""  # stands for an invoice key, on a finding that is about the memo's id


def add_credits(connection: Connection, entries: Mapping[int, Entry]) -> set[str]:
    """Returns the invoice keys that they touch."""
    rows = [row for entry_id, entry in entries.items() for row in _rows(entry_id, entry)]
    for start in range(0, len(rows), 5_000):
        insert(connection, "credits", rows[start : start + 5_000])
    return {str(row["invoice_key"]) for row in rows}


def _rows(entry_id: int, entry: Entry) -> Iterator[dict[str, object]]:
    whose = {"entry_id": entry_id, "book": entry.book, "memo": entry.memo_id}
    for invoice in entry.invoices:
        yield whose | {"invoice": invoice, "invoice_key": invoice_key(invoice)}
    for line in entry.memo.lines if entry.memo and not entry.memo.void else ():
        if line.invoice:
            where = {"invoice": line.invoice, "invoice_key": invoice_key(line.invoice)}
            yield whose | where | {"line": line.number, "invoice_line": line.invoice_line}


def remove_credits(connection: Connection, entry_ids: Collection[int]) -> set[str]:
    """Returns the invoice keys that they touched."""
    statement = "delete from credits where entry_id = any(:ids) returning invoice_key"
    return {key for (key,) in query(connection, statement, ids=list(entry_ids))}


def entries_on(db: Database, book: str, keys: Collection[str]) -> list[int]:
    statement = """
        select distinct entry_id from credits
        where book = :book and invoice_key = any(:keys) order by 1
    """
    return [found for (found,) in query(db, statement, book=book, keys=list(keys))]


def replace_findings(
    connection: Connection,
    entry_ids: Collection[int],
    keys: Collection[str],
    found: Iterable[tuple[int, str, Finding]],
) -> None:
    """Put these findings in the place of the entries' earlier ones under these keys.

    Every run's entry of the same version gets them: an earlier run can be resumed or exported, and
    must not show a duplicate as clear.
    """
    statement = """
        select e.entry_id, same.entry_id
        from entries e join entries same using (book, version) where e.entry_id = any(:ids)
    """
    copies = defaultdict(list)
    for entry_id, copy in query(connection, statement, ids=list(entry_ids)):
        copies[entry_id].append(copy)
    rows = [
        finding_row(copy, finding) | {"invoice_key": key}
        for entry_id, key, finding in found
        for copy in copies[entry_id]
    ]
    # One that is unchanged is left alone, or its memo's history would say that it went and came.
    statement = """
        delete from findings f where entry_id = any(:ids) and invoice_key = any(:keys)
            and not exists (
                select from json_populate_recordset(null::findings, :rows) kept
                where (kept.entry_id, kept.finding_id, kept.message, kept.invoice_key)
                    = (f.entry_id, f.finding_id, f.message, f.invoice_key)
            )
    """
    every = [copy for same in copies.values() for copy in same]
    query(connection, statement, ids=every, keys=list(keys), rows=as_json(rows))
    insert(connection, "findings", rows)


def save_earlier(connection: Connection, earlier: Mapping[int, dict[str, Earlier]]) -> None:
    """A task that has one of these entries in hand will load it again."""
    statement = """
        update entries e set earlier = cast(given.earlier as jsonb), revision = revision + 1
        from unnest(cast(:ids as bigint[]), cast(:earlier as text[])) given (id, earlier)
        where e.entry_id = given.id
    """
    dumped = [EARLIER_JSON.dump_json(by_key).decode() for by_key in earlier.values()]
    query(connection, statement, ids=list(earlier), earlier=dumped)


def siblings(db: Database, book: str, memo: Memo) -> Siblings:
    """The credits on the invoice lines that this memo credits, its own included."""
    statement = """
        select invoice_key, invoice_line, array_agg(memo || ' line ' || line order by memo, line)
        from credits
        where book = :book and invoice_key = any(:keys) and invoice = any(:invoices)
            and line is not null
        group by 1, 2
    """
    invoices = list({line.invoice for line in memo.lines})
    rows = query(db, statement, book=book, invoices=invoices, keys=list(map(invoice_key, invoices)))
    return {(key, line): tuple(credits) for key, line, credits in rows}


def earliest_credit(db: Database, book: str) -> date | None:
    """How far back the findings that span memos could see."""
    statement = "select min(memo_date) from entries where latest and book = :book and not void"
    day: date | None = query(db, statement, book=book)[0][0]
    return day
