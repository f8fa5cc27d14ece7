"""The memos whose standing decision is that they go back to their issuers."""

from dataclasses import asdict, dataclass
from datetime import date, datetime
from decimal import Decimal

from creditqc.store.database import Database, query
from creditqc.store.months import DATED, NOT_DATED

NOT_STATED = "-"  # as an issuer

_ISSUER = f"coalesce(nullif(e.issued_by, ''), '{NOT_STATED}')"
_IN_BOOK = "e.latest and e.decision = 'sent-back' and e.book = :book"
_MONTH = "to_char(e.memo_date, 'YYYY-MM')"


@dataclass(frozen=True, slots=True)
class SentBack:
    entry_id: int
    issuer: str
    memo: str | None
    source: str
    memo_date: date | None
    customer: str | None
    currency: str | None
    gross: Decimal | None
    status: str
    at_issue: Decimal | None
    why: str
    by: str
    at: datetime


@dataclass(frozen=True, slots=True)
class SentBackList:
    book: str
    month: str | None = None  # of the memo's date; one with no date could be any month's
    issuer: str | None = None

    def issuers(self, db: Database) -> dict[str, int]:
        """How many memos each has, whichever issuer is chosen."""
        statement = f"""
            select {_ISSUER} as name, count(*) as memos from entries e where {self._where(False)}
            group by 1 order by 1
        """
        return {row.name: row.memos for row in query(db, statement, **asdict(self))}

    def months(self, db: Database) -> list[str]:
        statement = f"""
            select distinct {_MONTH} from entries e
            where {_IN_BOOK} and {DATED} order by 1 desc
        """
        return [month for (month,) in query(db, statement, book=self.book)]

    def memos(self, db: Database, limit: int | None = None, skip: int = 0) -> list[SentBack]:
        order = "issuer, memo_date, memo, entry_id"
        statement = f"""
            select e.entry_id, issuer, e.memo, source, memo_date, customer, currency, gross,
                listed_as,
                (select amount_at_issue_total from results where receipt_id = e.receipt_id),
                why, recorded_by, recorded_at
            from (
                select {_ISSUER} as issuer, entry_id, memo, source, memo_date, customer, currency,
                    gross, listed_as, receipt_id
                from entries e where {self._where(True)} order by {order} limit :limit offset :skip
            ) e
            cross join lateral (
                select why, recorded_by, recorded_at from entry_decisions d
                join records using (record_id) where d.entry_id = e.entry_id offset 0
            ) decided
            order by {order}
        """
        rows = query(db, statement, **asdict(self), limit=limit, skip=skip)
        return [SentBack(*row) for row in rows]

    def _where(self, of_issuer: bool) -> str:
        conditions = [_IN_BOOK]
        conditions += [f"({_MONTH} = :month or {NOT_DATED})"] if self.month else []
        conditions += [f"{_ISSUER} = :issuer"] if self.issuer and of_issuer else []
        return " and ".join(conditions)


def come_back(db: Database, run_id: str) -> dict[str, list[str]]:
    """By status, the run's memos that were sent back and have changed since."""
    statement = """
        select coalesce(e.listed_as, 'unchecked') as status,
            array_agg(e.memo order by e.memo) as memos
        from (
            select distinct book, memo from kept_records
            where kind = 'decision' and value = 'sent-back'
        ) once
        join entries e using (book, memo) join entry_decisions d using (entry_id)
        join records r using (record_id) join entries seen on seen.entry_id = r.entry_id
        where e.run_id = :run_id and not e.withdrawn and d.decision = 'sent-back'
            and seen.version is distinct from e.version
        group by 1 order by 1
    """
    return {row.status: row.memos for row in query(db, statement, run_id=run_id)}
