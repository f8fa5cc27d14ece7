"""One page of a list of memos with its control totals, and the way from one memo to the next."""

from dataclasses import dataclass, replace
from decimal import Decimal

from sqlalchemy import Engine

from creditqc.domain.records import Record
from creditqc.policy.result import Kind, Result, Status
from creditqc.policy.totals import COUNTED, Tally, Totals, control_totals
from creditqc.store.database import query
from creditqc.store.months import months_among
from creditqc.store.queue_filter import STAKE, Place, QueueFilter, Show
from creditqc.store.record_log import records_on
from creditqc.store.results import load_results

PAGE = 50
ORDER = (*reversed(COUNTED), Status.VOID)


@dataclass(frozen=True, slots=True, kw_only=True)
class Listed:
    place: Place
    result: Result
    latest: bool  # False: a later run has taken the memo in again
    records: list[Record]


@dataclass(frozen=True, slots=True, kw_only=True)
class QueuePage:
    totals: Totals  # under every filter but the status
    largest: dict[str | None, Decimal]  # the most at stake on one memo, by currency
    unchecked_elsewhere: int  # left out by those filters
    rows: list[Listed]
    matching: int
    before: int  # how many of those come before this page
    months: list[str]

    @property
    def after(self) -> int:
        return self.matching - self.before - len(self.rows)


def load_queue(
    db: Engine,
    view: QueueFilter,
    *,
    after: Place | None = None,
    before: Place | None = None,
    number: int = 1,
) -> QueuePage:
    """The page that follows a place, or leads up to one, or else the page with that number."""
    tallies, largest = _tallies(db, view)
    totals = control_totals(tallies)
    matching = totals.counts[view.status] if view.status else totals.counts.total()
    places, skipped = _page(db, view, matching, after or before, before is not None, number)

    unfiltered = QueueFilter(
        book=view.book, run=view.run, show=view.show, sort=view.sort, reverse=view.reverse
    )
    unchecked = totals.counts[Status.UNCHECKED]
    if replace(view, status=None) != unfiltered:
        [(unchecked,)] = replace(unfiltered, status=Status.UNCHECKED).select(db, "count(*)")
    return QueuePage(
        totals=totals,
        largest=largest,
        unchecked_elsewhere=unchecked - totals.counts[Status.UNCHECKED],
        rows=_listed(db, places),
        matching=matching,
        before=skipped,
        months=months_among(db, view.scope, run=view.run, book=view.book),
    )


def next_in(
    db: Engine, view: QueueFilter, start: Place | None, *, backwards: bool = False
) -> Place | None:
    """The memo after `start`. A list of what waits goes round to its top, so that a memo which was
    passed over, or has moved up since, still has its turn."""
    goes_round = start and view.show in (Show.WAITING, Show.UNREAD)
    for origin in (start, None) if goes_round else (start,):
        for place in view.places(db, 2, origin, backwards=backwards):
            if start is None or place.entry_id != start.entry_id:
                return place
    return None


def count_in(db: Engine, view: QueueFilter) -> int:
    return int(view.select(db, "count(*)")[0][0])


def count_to_read(db: Engine, view: QueueFilter) -> int:
    """Those of the list that no rule holds, and that have an unread line."""
    return count_in(db, replace(view, status=Status.REVIEW, finding=Kind.UNREAD))


def place_of_entry(db: Engine, entry_id: int) -> Place:
    statement = f"select entry_id, listed_as, {STAKE} from entries where entry_id = :id"
    return Place.of(*query(db, statement, id=entry_id)[0])


def waits(db: Engine, entry_id: int) -> bool:
    return bool(query(db, "select waits from entries where entry_id = :id", id=entry_id)[0][0])


def waiting_by_book(db: Engine) -> dict[str, int]:
    statement = """
        select book, count(*) as memos from entries where latest and waits group by 1 order by 1
    """
    return {row.book: row.memos for row in query(db, statement)}


def search_ids(db: Engine, text: str, book: str) -> list[str]:
    """The ids that are `text` however it is spelt, or else that end in it, if it has a digit."""
    statement = """
        select distinct memo, search_id = search_form(:text) as whole from entries
        where latest and book = :book and memo is not null
            and reverse(right(search_id, 100)) ^@ reverse(right(search_form(:text), 100))
            and right(search_id, length(search_form(:text))) = search_form(:text)
            and (search_id = search_form(:text) or :text ~ '[0-9]')
        order by whole desc limit 2
    """
    rows = query(db, statement, text=text, book=book)
    return [row.memo for row in rows if row.whole == rows[0].whole]


def _page(
    db: Engine, view: QueueFilter, matching: int, start: Place | None, backwards: bool, number: int
) -> tuple[list[Place], int]:
    """The places on the page, and how many come before them."""
    if start:
        places = view.places(db, PAGE, start, backwards=backwards)
        if places and not (backwards and len(places) < PAGE):
            places = places[::-1] if backwards else places
            return places, view.count_before(db, places[0])
        number = 1 if backwards else matching  # the list has grown shorter meanwhile
    skip = min(number - 1, max(0, matching - 1) // PAGE) * PAGE
    take = min(PAGE, matching - skip)
    rest = matching - skip - take
    if rest < skip:  # from the nearer end, so that the last page costs no more than the first
        return view.places(db, take, backwards=True, skip=rest)[::-1], skip
    return view.places(db, take, skip=skip), skip


def _tallies(db: Engine, view: QueueFilter) -> tuple[list[Tally], dict[str | None, Decimal]]:
    every_status = replace(view, status=None)
    unknown = "from line_results l where verdict <> 'TIES' and amount_at_issue is null"
    having = f"select entry_id from results where receipt_id in (select receipt_id {unknown})"
    unknown_amounts = {
        (status, currency): int(lines)
        for status, currency, lines in every_status.select(
            db,
            f"listed_as, currency, sum((select count(*) {unknown} and receipt_id = e.receipt_id))",
            f"entry_id = any(array({having}))",
            "group by 1, 2",
        )
    }
    sums = "count(*), sum(gross), coalesce(sum(issue_over), 0), coalesce(sum(issue_under), 0)"
    groups = every_status.select(
        db, f"listed_as, currency, {sums}, max({STAKE})", "true", "group by 1, 2"
    )
    tallies, largest = [], dict[str | None, Decimal]()
    for listed_as, currency, memos, gross, over, under, most in groups:
        tally = Tally(
            status=Status(listed_as or Status.UNCHECKED),
            currency=currency,
            memos=memos,
            gross=gross,
            over=over,
            under=under,
            unknown_amounts=unknown_amounts.get((listed_as, currency), 0),
        )
        tallies.append(tally)
        if view.status in (None, tally.status):
            largest[currency] = max(most, largest.get(currency, most))
    return tallies, largest


def _listed(db: Engine, places: list[Place]) -> list[Listed]:
    ids = [place.entry_id for place in places]
    statement = "select entry_id from entries where entry_id = any(:ids) and latest"
    latest = {entry_id for (entry_id,) in query(db, statement, ids=ids)}
    records = records_on(db, ids)
    return [
        Listed(
            place=place,
            result=result,
            latest=place.entry_id in latest,
            records=records.get(place.entry_id, []),
        )
        for place, result in zip(places, load_results(db, ids), strict=True)
    ]
