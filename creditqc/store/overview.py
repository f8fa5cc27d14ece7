"""A book's figures by month. Void memos are left out, and currencies are never added together."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from creditqc.policy.result import NOT_CHECKED
from creditqc.store.database import Database, query
from creditqc.store.months import DATED, NOT_DATED, months_among
from creditqc.store.samples import PASSED_WRONGLY

UNDATED = "undated"  # in place of a month
MONTHS_LISTED = 12
NAMES_LISTED = 10
AGES = (0, 3, 8, 15, 31)  # the days at which each band begins

_COUNTED = "e.latest and e.book = :book and not e.void"
_FIRST = "to_date(:month, 'YYYY-MM')"
_NEXT = f"cast({_FIRST} + interval '1 month' as date)"
# A comment or an assignment settles nothing, so it does not count. Nor does a sample's answer that
# the memo was rightly clear.
_LOOKED_AT = f"""
    select memo, bool_or(still_wrong) as still_wrong, bool_or(in_part) as in_part from (
        select memo, false as still_wrong, false as in_part from kept_records
        where book = :book and kind in ('dismissal', 'reading', 'mark', 'decision')
        union all
        select subject, false, false from close_records
        where book = :book and kind = 'answer' and value = 'wrong'
        union all
        select memo, true, false from ({PASSED_WRONGLY}) undecided
        union all
        select memo, false, true
        from dismissals join findings using (finding_id) join entries using (entry_id)
        where book = :book and latest and kind = any(:not_checked)
    ) looks group by memo
"""


@dataclass(slots=True)
class Sums:
    memos: int = 0
    gross: Decimal = Decimal(0)
    over: Decimal = Decimal(0)
    under: Decimal = Decimal(0)

    def add(self, other: "Sums") -> None:
        self.memos += other.memos
        self.gross += other.gross
        self.over += other.over
        self.under += other.under


@dataclass(slots=True)
class MonthFigures:
    month: str
    statuses: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)  # what became of the memos
    no_look: int = 0  # clear, and nobody has had to record anything
    by_currency: dict[str | None, Sums] = field(default_factory=lambda: defaultdict(Sums))
    by_outcome: dict[tuple[str | None, str], Sums] = field(
        default_factory=lambda: defaultdict(Sums)
    )

    @property
    def memos(self) -> int:
        return self.statuses.total()

    @property
    def currencies(self) -> list[str | None]:
        """The one with the most memos first."""
        return sorted(
            self.by_currency, key=lambda code: (-self.by_currency[code].memos, code or "~")
        )


def months_of(db: Database, book: str) -> list[str]:
    """The latest first."""
    return months_among(db, _COUNTED, book=book)


def month_figures(db: Database, book: str, months: list[str]) -> dict[str, MonthFigures]:
    """For these months, which follow one another, and for any memos with no date."""
    values = {"first": date.fromisoformat(f"{months[-1]}-01"), "month": months[0]} if months else {}
    spans = [NOT_DATED, *([f"memo_date >= :first and memo_date < {_NEXT}"] if months else [])]
    # By day first: there are few days, and to name a month costs more than to add a row.
    days = (
        f"""
            select memo_date, currency, listed_as, waits or still_wrong as waits, decision,
                in_part, count(*) as memos, count(looked_at.memo) as looked_at,
                sum(gross) as gross, sum(issue_over) as issue_over, sum(issue_under) as issue_under
            from entries e left join looked_at on listed_as = 'clear' and looked_at.memo = e.memo
            where {_COUNTED} and {span} group by 1, 2, 3, 4, 5, 6
        """
        for span in spans
    )
    statement = f"""
        with looked_at as ({_LOOKED_AT})
        select case when {DATED} then to_char(memo_date, 'YYYY-MM') else '{UNDATED}' end,
            currency, coalesce(listed_as, 'unchecked'),
            case when waits then 'waiting' when decision is not null then decision
                when in_part then 'not-fully-checked' else 'clear'
            end,
            cast(sum(looked_at) as integer), cast(sum(memos) as integer), coalesce(sum(gross), 0),
            coalesce(sum(issue_over), 0), coalesce(sum(issue_under), 0)
        from ({" union all ".join(days)}) days group by 1, 2, 3, 4
    """
    figures = {name: MonthFigures(name) for name in months}
    rows = query(db, statement, book=book, not_checked=list(map(str, NOT_CHECKED)), **values)
    for name, currency, status, outcome, looked_at, *sums in rows:
        one, own = figures.setdefault(name, MonthFigures(name)), Sums(*sums)
        one.statuses[status] += own.memos
        one.outcomes[outcome] += own.memos
        one.no_look += own.memos - looked_at if status == "clear" else 0
        one.by_currency[currency].add(own)
        one.by_outcome[currency, outcome].add(own)
    return figures


@dataclass(frozen=True, slots=True)
class Share:
    """One reason's, customer's or issuer's part of a month's credits in one currency."""

    name: str | None
    count: int  # lines for a reason, and otherwise memos
    gross: Decimal
    over: Decimal
    under: Decimal


@dataclass(frozen=True, slots=True)
class Breakdown:
    listed: list[Share]  # the largest first
    others: int  # how many more names there are,
    rest: Share  # and what those come to


@dataclass(frozen=True, slots=True, kw_only=True)
class MonthDetail:
    by_reason: Breakdown
    by_customer: Breakdown
    by_issuer: Breakdown
    unknown_amounts: int  # held lines whose amount at issue is in no sum
    ages: dict[int, int]  # waiting memos in every currency, by the band's first day
    oldest: int | None  # days


NO_LINE = ""  # as a reason: the memo has no line that was judged


def month_detail(db: Database, book: str, month: str, currency: str | None) -> MonthDetail:
    in_month = NOT_DATED if month == UNDATED else f"memo_date >= {_FIRST} and memo_date < {_NEXT}"
    where = f"{_COUNTED} and {in_month} and currency is not distinct from :currency"
    values = {"book": book, "month": month, "currency": currency}

    def by(column: str) -> Breakdown:
        statement = f"""
            select nullif({column}, ''), count(*), coalesce(sum(gross), 0),
                coalesce(sum(issue_over), 0), coalesce(sum(issue_under), 0)
            from entries e where {where} group by 1
        """
        return _breakdown([Share(*row) for row in query(db, statement, **values)], NAMES_LISTED)

    statement = f"""
        select case when line is null then '{NO_LINE}' else reason end, count(*),
            coalesce(sum(coalesce(l.gross, e.gross)), 0),
            coalesce(sum(amount_at_issue) filter (where amount_at_issue > 0), 0),
            coalesce(sum(amount_at_issue) filter (where amount_at_issue < 0), 0),
            count(*) filter (where verdict <> 'TIES' and amount_at_issue is null) as unknown
        from entries e left join lateral (
            select * from line_results l where l.receipt_id = e.receipt_id offset 0  -- by its index
        ) l on true
        where {where} group by 1
    """
    reasons = query(db, statement, **values)
    statement = f"""
        select greatest(0, cast(extract(day from now() - waiting_since) as integer)) as age,
            count(*) as memos
        from waiting where book = :book and {in_month} group by 1
    """
    days = {row.age: row.memos for row in query(db, statement, **values)}
    ages = dict.fromkeys(AGES, 0)
    for age, memos in days.items():
        ages[max(first for first in AGES if first <= age)] += memos
    return MonthDetail(
        by_reason=_breakdown([Share(*row[:5]) for row in reasons], len(reasons)),
        by_customer=by("customer"),
        by_issuer=by("issued_by"),
        unknown_amounts=sum(row.unknown for row in reasons),
        ages=ages,
        oldest=max(days, default=None),
    )


def _breakdown(shares: list[Share], listed: int) -> Breakdown:
    shares.sort(key=lambda share: (-abs(share.gross), share.name or ""))
    rest = shares[listed:]
    gross, over, under = (
        sum((getattr(share, name) for share in rest), Decimal(0))
        for name in ("gross", "over", "under")
    )
    together = Share(None, sum(share.count for share in rest), gross, over, under)
    return Breakdown(shares[:listed], len(rest), together)
