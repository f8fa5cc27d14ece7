"""Memos that an export had and a later one lacks, as when they were deleted at source."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from creditqc.domain.month import Month
from creditqc.importers.importer import some_of
from creditqc.store.database import Database
from creditqc.store.exports import Export, exports_bearing_on, not_in_last_export


@dataclass(frozen=True, slots=True)
class Absence:
    last_in: int  # the id of the last export that had the memo
    run_id: str | None  # of the first since that should have had it
    taken_at: datetime


def absences_in(db: Database, book: str, month: Month) -> dict[str, Absence]:
    """By memo id."""
    absences = Absences(month)
    for export in exports_bearing_on(db, book, month):
        absences.note(export)
    return absences.missing


def absence_notices(db: Database, book: str, run_id: str) -> Iterator[str]:
    """For a run whose export has just been stored."""
    for month, memos in not_in_last_export(db, book).items():
        absences = absences_in(db, book, month)
        if gone := [memo for memo in memos if memo in absences and absences[memo].run_id == run_id]:
            yield (
                f"In an earlier export of {month.name}, and not in this one: {some_of(gone)}. A "
                "missing memo stays in the queue and the totals, and the close asks why it went."
            )


@dataclass(frozen=True, slots=True)
class _Part:
    """An export's memos of the month."""

    files: frozenset[str]
    days: dict[str, date]
    lacks: set[str]  # those of the exports that it repeats, which it does not have


class Absences:
    """An export that holds only what is new, or one mended memo, or another office's memos, repeats
    no earlier one, and what it lacks is not missing."""

    def __init__(self, month: Month) -> None:
        self._month = month
        self.missing: dict[str, Absence] = {}
        self._last_in: dict[str, int] = {}
        self._parts: list[_Part] = []  # that no later export has repeated

    def note(self, export: Export) -> None:
        """The exports come the oldest first."""
        self.missing = {m: gone for m, gone in self.missing.items() if m not in export.days}
        if not (own := export.dated_in(self._month)):
            return
        self._last_in |= dict.fromkeys(own, export.id)
        part = _Part(export.files, own, set())
        first, last = min(own.values()), max(own.values())
        parts, gone = [part], set()
        for before in self._parts:
            kept = before.days.keys() & export.days.keys()
            shrunk = export.files == before.files and own.keys() <= kept
            if 2 * len(kept) >= len(before.days) or shrunk:
                part.lacks.update((before.days.keys() | before.lacks) - export.days.keys())
                continue
            parts.append(before)
            # It may repeat some days. Its first and last can be split with other exports.
            within = {memo for memo, day in before.days.items() if first < day < last}
            if 2 * len(within & kept) >= len(within):
                gone |= within - kept
        self._parts = parts
        for memo in (gone | part.lacks) - self.missing.keys():
            self.missing[memo] = Absence(self._last_in[memo], export.run_id, export.taken_at)
