"""What a memo's own page must say about exports, closes and samples."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from sqlalchemy import Engine

from creditqc.app.absences import Absence, absences_in
from creditqc.close.changes import memo_changes
from creditqc.domain.month import Month
from creditqc.policy.result import Result
from creditqc.store.closes import changed_memos, closed_months_of
from creditqc.store.exports import last_taken_without
from creditqc.store.samples import Sample, SampledMemo, load_sample, place_in_sample


@dataclass(frozen=True, slots=True)
class MemoNotes:
    closed: dict[Month, list[str]]  # its closed months, each with what has changed on it since
    absence: Absence | None
    sample: Sample | None = None
    sampled: SampledMemo | None = None


def notes_on(db: Engine, entry_id: int, result: Result) -> MemoNotes:
    book, name = result.book, result.memo or result.source
    closed = {
        month: [change.text for change in memo_changes(db, changed_memos(db, book, month, name))]
        for month in closed_months_of(db, entry_id)
    }
    absence = None
    if result.memo_date and not result.void and (taken_at := last_taken_without(db, book, name)):
        absence = _absences(db, book, Month.of(result.memo_date), taken_at).get(name)
    place = place_in_sample(db, entry_id)
    if place and place.same_version and (sample := load_sample(db, book, place.month)):
        drawn = next(memo for memo in sample.memos if memo.entry_id == place.entry_id)
        return MemoNotes(closed, absence, sample, drawn)
    return MemoNotes(closed, absence)


@lru_cache(maxsize=24)
def _absences(db: Engine, book: str, month: Month, _last_export: datetime) -> dict[str, Absence]:
    """They change only when an export comes, and each page of a list would compare them again."""
    return absences_in(db, book, month)
