"""A month's sample of clear memos, with people's answers."""

from dataclasses import dataclass
from decimal import Decimal

from creditqc.domain.month import Month
from creditqc.domain.sample import Answer, Rate
from creditqc.store.close_records import CloseRecord, CloseRecordKind, records_of_month
from creditqc.store.database import Database, query


@dataclass(frozen=True, slots=True, kw_only=True)
class SampledMemo:
    entry_id: int  # as it was when it was drawn
    shown_entry_id: int  # the newest of that version, which is the one to open
    memo: str
    version: str
    customer: str | None
    currency: str | None
    gross: Decimal
    issued_by: str | None
    approved_by: str | None
    answer: CloseRecord | None

    @property
    def wrong(self) -> bool:
        return self.answer is not None and self.answer.value == Answer.WRONG


@dataclass(frozen=True, slots=True, kw_only=True)
class Sample:
    month: Month
    drawn: CloseRecord
    population: int  # how many memos were clear when it was first drawn
    memos: list[SampledMemo]  # in the order of the draw

    @property
    def seed(self) -> str:
        return self.drawn.subject

    @property
    def unanswered(self) -> list[SampledMemo]:
        return [memo for memo in self.memos if memo.answer is None]

    @property
    def wrong(self) -> list[SampledMemo]:
        return [memo for memo in self.memos if memo.wrong]

    @property
    def rate(self) -> Rate | None:
        """Among those that have been answered."""
        answered = len(self.memos) - len(self.unanswered)
        return Rate(len(self.wrong), answered) if answered else None


def load_sample(db: Database, book: str, month: Month) -> Sample | None:
    records = records_of_month(db, book, month)
    draws = [record for record in records if record.kind is CloseRecordKind.SAMPLE]
    if not draws:
        return None
    answers = {r.details["entry_id"]: r for r in records if r.kind is CloseRecordKind.ANSWER}
    statement = """
        select entry_id, memo, version, customer, currency, gross, issued_by, approved_by, (
            select max(entry_id) from entries same
            where same.version = e.version and same.book = e.book
        ) as shown_entry_id
        from unnest(cast(:ids as bigint[])) with ordinality drawn (entry_id, n)
        join entries e using (entry_id) order by n
    """
    rows = query(db, statement, ids=draws[-1].details["drawn"])
    memos = [SampledMemo(**row._asdict(), answer=answers.get(row.entry_id)) for row in rows]
    size = """
        select jsonb_array_length(details -> 'population') from close_records
        where close_record_id = :id
    """
    [(population,)] = query(db, size, id=draws[-1].id)
    return Sample(month=month, drawn=draws[-1], population=population, memos=memos)


def population_of(db: Database, sample: Sample) -> list[tuple[int, str]]:
    """The entries that it was drawn from, with their memo ids."""
    statement = """
        select entry_id, memo from close_records
        cross join jsonb_array_elements_text(details -> 'population') drawn_from (id)
        join entries on entry_id = cast(id as bigint)
        where close_record_id = :id order by entry_id
    """
    return [(entry_id, memo) for entry_id, memo in query(db, statement, id=sample.drawn.id)]


PASSED_WRONGLY = """
    select distinct e.entry_id, e.memo from (
        select distinct on (1) cast(details ->> 'entry_id' as bigint) as entry_id, value
        from close_records where book = :book and kind = 'answer'
        order by 1, close_record_id desc
    ) answers
    join entries drawn using (entry_id)
    join entries e on e.version = drawn.version and e.book = drawn.book
    where answers.value = 'wrong' and e.latest and e.listed_as = 'clear' and e.decision is null
    order by 1
"""


def passed_wrongly(db: Database, book: str) -> dict[int, str]:
    """The memos, by entry, that a person found wrong in any sample, and that still look clear."""
    return {row.entry_id: row.memo for row in query(db, PASSED_WRONGLY, book=book)}


def sampled_months(db: Database, book: str) -> list[Month]:
    """The latest first."""
    statement = """
        select distinct month from close_records where book = :book and kind = 'sample'
        order by month desc
    """
    return [Month.of(day) for (day,) in query(db, statement, book=book)]


@dataclass(frozen=True, slots=True)
class SamplePlace:
    book: str
    month: Month
    entry_id: int  # the one that was drawn
    same_version: bool


def place_in_sample(db: Database, entry_id: int) -> SamplePlace | None:
    """Where this entry's memo was last drawn, in this version or another."""
    statement = """
        select r.book, r.month, drawn.entry_id, drawn.version is not distinct from own.version
        from entries own
        join entries drawn using (book, memo)
        join close_records r on r.book = own.book and r.kind = 'sample'
            and r.details -> 'drawn' @> to_jsonb(drawn.entry_id)
        where own.entry_id = :id
        order by drawn.occurrence is distinct from own.occurrence, r.close_record_id desc limit 1
    """
    rows = query(db, statement, id=entry_id)
    return next((SamplePlace(book, Month.of(day), *rest) for book, day, *rest in rows), None)
