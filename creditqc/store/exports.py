"""What each intake found in its files."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from creditqc.domain.memo import Entry
from creditqc.domain.month import Month
from creditqc.store.database import Database, query


@dataclass(frozen=True, slots=True)
class Export:
    id: int
    run_id: str | None
    taken_at: datetime
    files: frozenset[str]
    days: dict[str, date | None]  # by memo id; for an input that names none, by its source

    def dated_in(self, month: Month) -> dict[str, date]:
        return {memo: day for memo, day in self.days.items() if day and day in month}


def add_export(db: Database, book: str, run_id: str | None, entries: Sequence[Entry]) -> None:
    """Unless it lists just what the book's last one did, in the same calendar month: the first in a
    new month shows that the old one was exported after it had ended."""
    statement = """
        insert into exports (book, run_id, files, memos, days)
        select :book, :run_id, new.* from (
            select cast(:files as text[]), cast(:memos as text[]), cast(:days as date[])
            except
            (select files, memos, days from exports
                where book = :book and taken_at >= date_trunc('month', clock_timestamp())
                order by export_id desc limit 1)
        ) new
    """
    query(
        db,
        statement,
        book=book,
        run_id=run_id,
        files=sorted({entry.source for entry in entries}),
        memos=[entry.memo_id or entry.source for entry in entries],
        days=[entry.memo.memo_date if entry.memo else None for entry in entries],
    )


def files_taken(db: Database, book: str) -> set[Path]:
    """Every file that an export of the book has had."""
    statement = """
        select distinct r.directory, unnest(x.files) from exports x left join runs r using (run_id)
        where x.book = :book
    """
    rows = query(db, statement, book=book)
    return {Path(directory or "", file).resolve() for directory, file in rows}


def exports_bearing_on(
    db: Database, book: str, month: Month, memos: Collection[str] = ()
) -> Iterator[Export]:
    """Those with a memo of the month or one of these, and those taken in it or the next. They come
    the oldest first, and one at a time, as a daily export of a large month adds up."""
    bearing = """
        select export_id from exports
        where book = :book and (
            exists (select from unnest(days) day where day between :first and :last)
            or exists (select from unnest(memos) memo where memo = any(:memos))
            or cast(taken_at as date) between :first and cast(:last as date) + 31
        )
        order by export_id
    """
    days = {"first": month.first_day, "last": month.last_day}
    for (export_id,) in query(db, bearing, book=book, memos=list(memos), **days):
        [row] = query(db, "select * from exports where export_id = :id", id=export_id)
        listed = dict(zip(row.memos, row.days, strict=True))
        yield Export(export_id, row.run_id, row.taken_at, frozenset(row.files), listed)


def not_in_last_export(db: Database, book: str) -> dict[Month, list[str]]:
    """The book's memos that its last export does not list, in the months of which it has some."""
    statement = """
        with listed as (
            select memo, day from (
                select * from exports where book = :book order by export_id desc limit 1
            ) newest, unnest(memos, days) pair (memo, day)
        ), months as (
            select distinct day + 1 - cast(extract(day from day) as integer) as first from listed
        )
        select memo, memo_date from months, lateral (
            select memo, memo_date from entries
            where latest and book = :book and not void and memo_date >= first
                and memo_date < cast(first + interval '1 month' as date)
            offset 0
        ) stored
        except select memo, day from listed order by 2, 1
    """
    memos = defaultdict(list)
    for memo, day in query(db, statement, book=book):
        memos[Month.of(day)].append(memo)
    return memos


def last_taken_without(db: Database, book: str, memo: str) -> datetime | None:
    """When the book's last export was taken in, unless it lists the memo."""
    statement = """
        select case when :memo <> all(memos) then taken_at end from exports
        where export_id = (select max(export_id) from exports where book = :book)
    """
    return next((taken_at for (taken_at,) in query(db, statement, book=book, memo=memo)), None)
