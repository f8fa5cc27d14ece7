"""Which memos a list has, and in what order, as SQL over `entries`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from enum import StrEnum

from creditqc.policy.cross_memo import invoice_key
from creditqc.policy.result import Status
from creditqc.store.database import Database, ResultRow, query

NOBODY = "-"  # as an assignee
MOST_WORDS = 8  # of a search


class Show(StrEnum):
    WAITING = "waiting"
    ALL = "all"
    ACCEPTED = "accepted"
    SENT_BACK = "sent-back"
    UNREAD = (
        "unread"  # clear only because an unread finding was dismissed, and still open to review
    )


class Sort(StrEnum):
    URGENCY = "urgency"
    STAKE = "stake"
    GROSS = "gross"
    DATE = "date"
    MEMO = "memo"
    CUSTOMER = "customer"


STAKE = "coalesce(at_stake, gross, 0)"
_KEYS = {  # each order has an index
    Sort.URGENCY: ("urgency(listed_as)", f"-{STAKE}"),
    Sort.STAKE: (f"-{STAKE}",),
    Sort.GROSS: ("-coalesce(gross, 0)",),
    Sort.DATE: ("coalesce(memo_date, '-infinity')",),
    Sort.MEMO: ("length(search_id)", "left(search_id, 100)"),  # so that CM-9 comes before CM-10
    Sort.CUSTOMER: ("coalesce(left(search_customer, 100), '')",),
}
_ASSIGNED = """
    select given.entry_id from assignees a, lateral (
        select entry_id from entries where book = a.book and memo = a.memo
        union all
        select entry_id from entries where book = a.book and memo is null and source = a.memo
            and latest
    ) given
    where a.book = :book
"""
# From the dismissals, which are few, and not from the memos.
_DISMISSED_UNREAD = """
    entry_id = any(array(
        select entry_id from dismissals join findings using (finding_id) where kind = 'unread'
    ))
    and listed_as = 'clear' and decision is null and not exists (
        select from closes c
        where c.book = e.book and c.month = date_trunc('month', cast(e.memo_date as timestamp))
    )
"""


@dataclass(frozen=True, slots=True)
class Place:
    """Where a memo stood in a list. It keeps the two keys that a review can change, so that the
    place is still there when the memo has moved or left."""

    entry_id: int
    status: Status
    stake: Decimal

    @classmethod
    def of(cls, entry_id: int, listed_as: str | None, stake: Decimal) -> "Place":
        return cls(entry_id, Status(listed_as or Status.UNCHECKED), stake)


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueFilter:
    book: str
    run: str | None = None  # None: each memo's latest result in the book, from all runs
    show: Show = Show.ALL
    status: Status | None = None
    month: str | None = None
    verdict: str | None = None
    finding: str | None = None
    currency: str | None = None
    assignee: str | None = None
    customer: str | None = None
    search: str | None = None
    sort: Sort = Sort.URGENCY
    reverse: bool = False

    def select(
        self, db: Database, columns: str, condition: str = "true", rest: str = "", /, **more: object
    ) -> Sequence[ResultRow]:
        values = asdict(self) | more
        where = " and ".join([self.scope, *self._conditions(values), condition])
        return query(db, f"select {columns} from entries e where {where} {rest}", **values)

    def places(
        self,
        db: Database,
        limit: int,
        start: Place | None = None,
        *,
        backwards: bool = False,
        skip: int = 0,
    ) -> list[Place]:
        """The next `limit` memos after `start`, or before it; the nearest first."""
        direction = " desc" if backwards != self.reverse else ""
        order = ", ".join(key + direction for key in self._keys)
        rows = self.select(
            db,
            f"entry_id, listed_as, {STAKE}",
            self._beyond(backwards) if start else "true",
            f"order by {order} limit :limit offset :skip",
            limit=limit,
            skip=skip,
            **_values_of(start),
        )
        return [Place.of(*row) for row in rows]

    def count_before(self, db: Database, place: Place) -> int:
        [(before,)] = self.select(db, "count(*)", self._beyond(True), **_values_of(place))
        return int(before)

    @property
    def scope(self) -> str:
        if self.run is None:
            return "latest and book = :book"
        return "run_id = :run and not canary and not withdrawn"

    @property
    def _keys(self) -> tuple[str, ...]:
        return *_KEYS[self.sort], "entry_id"

    def _beyond(self, backwards: bool) -> str:
        keys = ", ".join(self._keys)
        return f"""
            ({keys}) {"<" if backwards != self.reverse else ">"} (
                select {keys} from (
                    select entry_id, search_id, search_customer, memo_date, gross,
                        cast(:place_status as text) as listed_as,
                        cast(:place_stake as numeric) as at_stake
                    from entries where entry_id = :place_entry_id
                ) place
            )
        """

    def _conditions(self, values: dict[str, object]) -> Iterator[str]:
        if self.show is Show.WAITING:
            yield "waits"
        elif self.show is Show.UNREAD:
            yield _DISMISSED_UNREAD
        elif self.show is not Show.ALL:
            yield "decision = :show"
        if self.status:
            yield "urgency(listed_as) = urgency(:status)"
        if self.month:
            first = "to_date(:month, 'YYYY-MM')"
            yield f"memo_date >= {first} and memo_date < cast({first} + interval '1 month' as date)"
        if self.verdict:
            yield ":verdict = any(verdicts)"
        if self.finding:
            yield ":finding = any(open_kinds)"
        if self.currency:
            yield "currency = :currency"
        if self.assignee:
            if self.assignee == NOBODY:
                yield f"entry_id not in ({_ASSIGNED})"
            else:
                yield f"entry_id in ({_ASSIGNED} and a.assignee = :assignee)"
        if self.customer:
            yield _has_words(self.customer, "customer", ["search_customer"], values)
        if self.search:
            yield _found_by(self.search.strip(), values)


def _values_of(place: Place | None) -> dict[str, object]:
    return {f"place_{name}": value for name, value in asdict(place).items()} if place else {}


def _found_by(search: str, values: dict[str, object]) -> str:
    """Parts of its id and its customer's name, an invoice that it credits, or its gross."""
    values["invoice"] = invoice_key(search)
    ways = [
        _has_words(search, "search", ["search_id", "search_customer"], values),
        "entry_id in (select entry_id from credits where invoice_key = :invoice)",
    ]
    if amount := re.fullmatch(r"[$€£¥]?([0-9][0-9., ]{0,20})[.,]([0-9]{2})", search):
        values["amount"] = Decimal(f"{re.sub('[^0-9]', '', amount[1])}.{amount[2]}")
        ways.append(":amount in (gross, at_stake)")
    return f"({' or '.join(ways)})"


def _has_words(text: str, name: str, columns: list[str], values: dict[str, object]) -> str:
    """Each word is somewhere in one of the columns. Punctuation counts only if that is all."""
    words = [word for word in text.split() if any(map(str.isalnum, word))][:MOST_WORDS]
    if not words:
        return f"strpos(concat(memo, customer), btrim(:{name})) > 0"
    tests = []
    for number, word in enumerate(words):
        values[key := f"{name}_{number}"] = word
        tests.append(" or ".join(f"strpos({at}, search_form(:{key})) > 0" for at in columns))
    return " and ".join(f"({test})" for test in tests)
