"""The statements of an intake: what is known of each memo id, and adding and retiring entries."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from creditqc.domain.memo import Entry, Parties, digest
from creditqc.store.database import Database, as_json, lock, query
from creditqc.store.entries import BATCH, MEMO_JSON


@dataclass(slots=True)
class Arrival:
    position: int
    entry: Entry
    version: str | None
    occurrence: int | None = None  # which of the different memos with its id it is
    earlier_receipt_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Known:
    """A stored entry, as far as an intake needs it."""

    entry_id: int
    run_id: str
    source: str
    memo: str | None
    version: str | None
    occurrence: int | None
    error: str | None
    latest: bool
    receipt_id: str | None
    issued_by: str | None
    approved_by: str | None

    @property
    def parties(self) -> Parties:
        return Parties(self.issued_by, self.approved_by)


_KNOWN = ", ".join(f"e.{column}" for column in Known.__slots__)


def lock_intake(connection: Connection, *, shared: bool = False) -> None:
    """Intakes take turns. People's actions share the lock, so none misses an arriving entry."""
    lock(connection, "intake", shared=shared)


def in_run(db: Database, run_id: str, *, canary: bool) -> list[Known]:
    condition = "run_id = :run_id and canary = :canary and not withdrawn"
    rows = query(
        db, f"select {_KNOWN} from entries e where {condition}", run_id=run_id, canary=canary
    )
    return [Known(**row._asdict()) for row in rows]


def under_ids(db: Database, book: str, memos: Collection[str]) -> dict[str, list[Known]]:
    """For each id, the newest first: the last readable version of each different memo that bears
    it, and any error that is in view."""
    statement = f"""
        select {_KNOWN} from (
            select distinct on (memo, occurrence, case when occurrence is null then entry_id end) *
            from entries
            where book = :book and memo = any(:memos) and (occurrence is not null or latest)
            order by memo, occurrence, case when occurrence is null then entry_id end, entry_id desc
        ) e
        where not exists (select from withdrawals w where w.entry_id = e.entry_id)
        order by entry_id desc
    """
    known = defaultdict(list)
    for row in query(db, statement, book=book, memos=list(memos)):
        known[row.memo].append(Known(**row._asdict()))
    return known


def versions_taken(db: Database, book: str, memos: Collection[str]) -> dict[str, list[str | None]]:
    """For each id, the oldest first, with None for one that could not be read. A version that was
    refused, as when it came with a rival, was not taken."""
    statement = """
        select memo, array_agg(version order by entry_id) from entries
        where book = :book and memo = any(:memos) and (error is null or version is null)
        group by memo
    """
    rows = query(db, statement, book=book, memos=list(memos))
    return defaultdict(list, ((memo, versions) for memo, versions in rows))


def nameless_errors(db: Database, book: str) -> list[tuple[Known, Path]]:
    """The unreadable inputs in view that name no memo, each with where its file was."""
    statement = f"""
        select {_KNOWN}, r.directory from entries e join runs r using (run_id)
        where e.book = :book and latest and memo is null
    """
    rows = (row._asdict() for row in query(db, statement, book=book))
    placed = ((row.pop("directory"), row) for row in rows)
    return [(Known(**row), Path(directory or "", row["source"])) for directory, row in placed]


def add_entries(
    connection: Connection,
    run_id: str,
    book: str | None,
    arrivals: Sequence[Arrival],
    *,
    canary: bool,
) -> list[int]:
    """Their ids, in order. With no book they are nobody's credits, and stay out of the views."""
    flags = {"run_id": run_id, "book": book, "canary": canary, "latest": book is not None}
    ids = []
    for start in range(0, len(arrivals), BATCH):
        staged = [_staged(arrival) for arrival in arrivals[start : start + BATCH]]
        bodies = ",".join(body for _, body in staged if body)
        query(connection, _ADD_MEMOS, rows=f"[{bodies}]")
        rows = as_json([row | flags for row, _ in staged])
        ids += sorted(entry_id for (entry_id,) in query(connection, _ADD_ENTRIES, rows=rows))
    return ids


def _staged(arrival: Arrival) -> tuple[dict[str, object], str | None]:
    """The entry's row, and its memo's as JSON."""
    entry, memo = arrival.entry, arrival.entry.memo
    row: dict[str, object] = {
        "position": arrival.position,
        "version": arrival.version,
        "occurrence": arrival.occurrence,
        "earlier_receipt_id": arrival.earlier_receipt_id,
        "source": entry.source,
        "memo": entry.memo_id,
        "error": entry.error,
        "invoices": entry.invoices,
        "total_gap": entry.total_gap,
        "void": bool(memo and memo.void),
        "issued_by": entry.parties.issued_by,
        "approved_by": entry.parties.approved_by,
    }
    if memo is None:
        return row, None
    body = MEMO_JSON.dump_json(memo).decode()
    row |= {"memo_digest": digest(body), "memo_date": memo.memo_date, "gross": memo.gross}
    row |= {"customer": memo.customer, "currency": memo.currency}
    row |= {"stated_total": memo.stated_total}
    texts = [attachment.digest for attachment in memo.attachments]
    head = as_json({"digest": row["memo_digest"], "memo": memo.id, "attachments": texts})
    # The body is JSON already. Quoting it as a string would triple the time to store it.
    return row, f'{head[:-1]},"body":{body}}}'


_ADD_MEMOS = """
    insert into memos select * from json_populate_recordset(null::memos, :rows)
    on conflict do nothing
"""
_COLUMNS = """
    run_id, book, position, source, memo, memo_digest, version, occurrence, error, invoices,
    total_gap, stated_total, memo_date, customer, currency, gross, void, canary, latest,
    earlier_receipt_id, issued_by, approved_by
"""
_ADD_ENTRIES = f"""
    insert into entries ({_COLUMNS})
    select {_COLUMNS} from json_populate_recordset(null::entries, :rows) order by position
    returning entry_id
"""


def move_entries(connection: Connection, positions: Mapping[int, int]) -> None:
    statement = """
        update entries e set position = moved.position
        from unnest(cast(:ids as bigint[]), cast(:positions as integer[])) moved (id, position)
        where e.entry_id = moved.id and e.position <> moved.position
    """
    query(connection, statement, ids=list(positions), positions=list(positions.values()))


def rename_versions(connection: Connection, names: Mapping[str, str]) -> None:
    statement = """
        update entries e set version = renamed.new
        from unnest(cast(:old as text[]), cast(:new as text[])) renamed (old, new)
        where e.version = renamed.old
    """
    query(connection, statement, old=list(names), new=list(names.values()))


def take_out_of_view(connection: Connection, ids: Collection[int], of_run: str | None) -> None:
    """Those that belong to the run `of_run` leave that run too."""
    statement = """
        update entries set latest = false, withdrawn = withdrawn or run_id is not distinct from :run
        where entry_id = any(:ids)
    """
    query(connection, statement, ids=list(ids), run=of_run)


def bring_into_view(connection: Connection, ids: Collection[int]) -> None:
    statement = """
        update entries set latest = true, withdrawn = false
        where entry_id = any(:ids) and not latest
    """
    query(connection, statement, ids=list(ids))


def came_again(connection: Connection, entry_id: int, after: int) -> bool:
    """Whether an entry later than `after` has this one's memo id; or, with none, its source."""
    statement = """
        select from entries was join entries later on later.book = was.book
            and (later.memo = was.memo or (was.memo is null and later.source = was.source))
        where was.entry_id = :id and later.entry_id > :after limit 1
    """
    return bool(query(connection, statement, id=entry_id, after=after))


def readable(known: Sequence[Known]) -> Iterator[Known]:
    return (stored for stored in known if stored.occurrence is not None)
