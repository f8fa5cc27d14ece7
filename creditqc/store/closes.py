"""Recorded closes, and the memos that have changed since."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from creditqc.domain.actor import Actor
from creditqc.domain.month import Month
from creditqc.store.chain import heads_named
from creditqc.store.database import Database, as_json, query


@dataclass(frozen=True, slots=True, kw_only=True)
class Close:
    id: int
    by: str
    role: str | None
    at: datetime
    statement: Mapping[str, Any]
    heads: list[str]  # of the hash chain: at the close, and then for each later pack

    def to_json(self) -> dict[str, Any]:
        at = self.at.isoformat()
        return {"id": self.id, "by": self.by, "role": self.role, "at": at, "heads": self.heads}


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangedMemo:
    memo: str
    closed_entry_id: int | None  # None: it has been added
    entry_id: int | None  # None: it has been removed
    status_then: str | None
    status: str | None
    decision_then: str | None
    decision: str | None


def add_close(
    db: Database,
    book: str,
    month: Month,
    actor: Actor,
    statement: Mapping[str, object],
    entry_ids: Collection[int],
) -> int:
    close = """
        insert into closes (book, month, closed_by, role, statement)
        values (:book, :month, :by, :role, :said) returning close_id
    """
    signed = {"by": actor.name, "role": actor.role and actor.role.value}
    [(close_id,)] = query(
        db, close, book=book, month=month.first_day, said=as_json(statement), **signed
    )
    memos = """
        insert into close_memos
        select :id, entry_id, receipt_id, listed_as, verdicts, open_kinds, issue_over, issue_under,
            decision
        from entries where entry_id = any(:ids) order by entry_id
    """
    query(db, memos, id=close_id, ids=list(entry_ids))
    return int(close_id)


def closes_of(db: Database, book: str, month: Month) -> list[Close]:
    """The oldest first."""
    statement = """
        select close_id as id, closed_by as by, role, closed_at as at, statement
        from closes where book = :book and month = :month order by close_id
    """
    rows = query(db, statement, book=book, month=month.first_day)
    return [
        Close(**row._asdict(), heads=heads_named(db, close_name(book, month, nth)))
        for nth, row in enumerate(rows, 1)
    ]


def close_name(book: str, month: Month, nth: int) -> str:
    """What the hash chain calls a month's first close, its second, and so on."""
    return f"{book} {month} close {nth}"


def closes_with_no_head(db: Database) -> list[str]:
    """By name. A close and its head are stored in one transaction, so there should be none."""
    statement = """
        select book, month, row_number() over (partition by book, month order by close_id)
        from closes order by close_id
    """
    names = (close_name(book, Month.of(day), nth) for book, day, nth in query(db, statement))
    return [name for name in names if not heads_named(db, name)]


def changed_memos(
    db: Database, book: str, month: Month, name: str | None = None
) -> list[ChangedMemo]:
    statement = f"""
        select c.memo, closed_entry_id, c.entry_id, was.status as status_then,
            coalesce(now.listed_as, 'unchecked') as status, was.decision as decision_then,
            now.decision
        from changed_since_close c
        left join close_memos was on was.close_id = c.close_id and was.entry_id = closed_entry_id
        left join entries now on now.entry_id = c.entry_id
        where c.book = :book and c.month = :month {"and c.memo = :name" if name else ""}
        order by c.memo
    """
    rows = query(db, statement, book=book, month=month.first_day, name=name)
    return [ChangedMemo(**row._asdict()) for row in rows]


def months_that_closed(db: Database, book: str, names: Collection[str]) -> dict[str, Month]:
    """For those of these undated memos and inputs that a close has taken in, its month."""
    statement = """
        select coalesce(memo, source) as name, month
        from closed_months c join close_memos using (close_id) join entries e using (entry_id)
        where c.book = :book and e.memo_date is null and coalesce(memo, source) = any(:names)
    """
    rows = query(db, statement, book=book, names=list(names)) if names else ()
    return {row.name: Month.of(row.month) for row in rows}


def closed_months_of(db: Database, entry_id: int) -> list[Month]:
    """The closed months in which this entry is dated, or that its memo was closed in."""
    statement = """
        select month from entries own join closed_months c using (book)
        where own.entry_id = :id and (
            c.month = cast(date_trunc('month', cast(own.memo_date as timestamp)) as date)
            or exists (
                select from entries same join close_memos m using (entry_id)
                where same.book = own.book and same.memo = own.memo and m.close_id = c.close_id
                    and (same.occurrence = own.occurrence) is not false
            )
        )
        order by month
    """
    return [Month.of(day) for (day,) in query(db, statement, id=entry_id)]


def closed_months_altered(db: Database, book: str, run_id: str) -> dict[Month, list[str]]:
    """The memos of a run that are new to a closed month, or are not the version that was closed."""
    statement = """
        select c.month, array_agg(c.memo order by c.memo)
        from changed_since_close c
        join entries now using (entry_id)
        left join entries was on was.entry_id = c.closed_entry_id
        where c.book = :book and now.run_id = :run_id
            and (was.entry_id is null or was.version is distinct from now.version)
        group by c.month order by c.month
    """
    return {Month.of(day): memos for day, memos in query(db, statement, book=book, run_id=run_id)}
