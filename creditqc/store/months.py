"""A book's months, and the memos of one as its close needs them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from creditqc.domain.month import Month
from creditqc.policy.result import NOT_CHECKED, Status
from creditqc.policy.totals import Tally
from creditqc.store.database import Database, fields_of, query

DATED = "memo_date >= '1000-01-01'"  # a month's address has four digits for the year
NOT_DATED = "(memo_date is null or memo_date < '1000-01-01')"


@dataclass(frozen=True, slots=True, kw_only=True)
class MonthMemo:
    entry_id: int
    run_id: str
    name: str  # its id; for an input that names none, its source
    named: bool
    version: str | None
    day: date | None  # for one that cannot be read, the date of its last readable version
    customer: str | None
    currency: str | None
    gross: Decimal | None
    issued_by: str | None
    approved_by: str | None
    status: Status
    over: Decimal
    under: Decimal
    unknown_amounts: int
    decision: str | None
    waits: bool
    passed_with: list[str]  # the kinds of its findings, open or not, if it is clear or accepted

    @property
    def not_fully_checked(self) -> bool:
        return self.status is Status.CLEAR and any(kind in NOT_CHECKED for kind in self.passed_with)

    @property
    def tally(self) -> Tally:
        return Tally(
            status=self.status,
            currency=self.currency,
            memos=1,
            gross=self.gross,
            over=self.over,
            under=self.under,
            unknown_amounts=self.unknown_amounts,
        )


_MEMOS = """
    select entry_id, run_id, coalesce(memo, source) as name, memo is not null as named, version,
        coalesce(memo_date, (
            select memo_date from entries was
            where was.book = e.book and was.memo = e.memo and e.error is not null
                and was.error is null
            order by entry_id desc limit 1
        )) as day,
        customer, currency, gross, issued_by, approved_by,
        coalesce(listed_as, 'unchecked') as status, coalesce(issue_over, 0) as over,
        coalesce(issue_under, 0) as under,
        case when listed_as = 'hold' then (
            select count(*) from line_results l
            where l.receipt_id = e.receipt_id and verdict <> 'TIES' and amount_at_issue is null
        ) else 0 end as unknown_amounts,
        decision, waits,
        array(
            select kind from findings f
            where f.entry_id = e.entry_id and (e.listed_as = 'clear' or e.decision = 'accepted')
        ) as passed_with
    from entries e
    where latest and book = :book and ({})
    order by day, name, entry_id
"""


def dated_or_undated(db: Database, book: str, month: Month) -> list[MonthMemo]:
    """Those in view that are dated in the month, or have no date of their own."""
    condition = "memo_date between :first and :last or memo_date is null"
    return _memos(db, condition, book=book, first=month.first_day, last=month.last_day)


def memos_named(db: Database, book: str, names: Collection[str]) -> list[MonthMemo]:
    return _memos(db, "memo = any(:names)", book=book, names=list(names)) if names else []


def _memos(db: Database, condition: str, **parameters: object) -> list[MonthMemo]:
    rows = query(db, _MEMOS.format(condition), **parameters)
    return [MonthMemo(**fields_of(row, status=Status(row.status))) for row in rows]


def first_gross(db: Database, entry_ids: Collection[int]) -> dict[int, Decimal]:
    """What each of these memos came to when it was first run. One that came void is left out."""
    statement = """
        select distinct on (own.entry_id) own.entry_id, was.gross
        from entries own join entries was using (book, memo, occurrence, currency)
        where own.entry_id = any(:ids) and not was.void and not was.withdrawn
        order by own.entry_id, was.entry_id
    """
    return {row.entry_id: row.gross for row in query(db, statement, ids=list(entry_ids))}


def numbers_used(db: Database, book: str) -> dict[str, date | None]:
    """Every memo id in the book with its date, void and unreadable memos too."""
    statement = "select memo, memo_date from entries where latest and book = :book and memo <> ''"
    rows = query(db, f"{statement} order by entry_id", book=book)
    return {row.memo: row.memo_date for row in rows}


def months_among(db: Database, condition: str, **parameters: object) -> list[str]:
    """Those of the entries that meet the condition, the latest first. It steps from month to month
    through an index, and reads nothing else."""
    latest = f"select max(memo_date) from entries e where {condition} and {DATED}"
    statement = f"""
        with recursive months (day) as (
            ({latest})
            union all
            select ({latest} and memo_date <= day - cast(extract(day from day) as integer))
            from months where day is not null
        )
        select to_char(day, 'YYYY-MM') from months where day is not null
    """
    return [month for (month,) in query(db, statement, **parameters)]


def books_with(db: Database, month: Month) -> list[str]:
    statement = """
        select book from entries where latest and memo_date between :first and :last
        union select book from closes where month = :first order by 1
    """
    return [book for (book,) in query(db, statement, first=month.first_day, last=month.last_day)]


@dataclass(frozen=True, slots=True, kw_only=True)
class MonthRow:
    month: Month
    memos: int  # without the void, as a close counts them
    waiting: int
    closed_by: str | None
    closed_at: datetime | None
    changed: int  # memos, since its close
    revisited: bool  # an export or a record of the month has come since its close


def months_of(db: Database, book: str) -> list[MonthRow]:
    """The latest first."""
    statement = f"""
        select month, coalesce(memos, 0) as memos, coalesce(waiting, 0) as waiting, closed_by,
            closed_at, coalesce(changed, 0) as changed,
            exists (
                select from exports x, unnest(days) day
                where x.book = :book and taken_at > closed_at
                    and day >= month and day < cast(month + interval '1 month' as date)
            ) or exists (
                select from close_records r
                where r.book = :book and r.month = months.month and recorded_at > closed_at
            ) as revisited
        from ((
            select cast(date_trunc('month', cast(memo_date as timestamp)) as date) as month,
                count(*) filter (where listed_as is distinct from 'void') as memos,
                count(*) filter (where waits) as waiting
            from entries where latest and book = :book and {DATED} group by 1
        ) dated
        full join (select * from closed_months where book = :book) closed using (month)
        left join (
            select month, count(*) as changed from changed_since_close where book = :book group by 1
        ) changes using (month)) months
        order by month desc
    """
    rows = query(db, statement, book=book)
    return [MonthRow(**fields_of(row, month=Month.of(row.month))) for row in rows]
