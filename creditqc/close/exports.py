"""What a book's exports say of a month: the memos that have gone, and those that do not belong."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from creditqc.app.absences import Absence, Absences
from creditqc.domain.month import Month
from creditqc.importers.importer import some_of
from creditqc.store.exports import Export

FILES_NAMED = 3


@dataclass(frozen=True, slots=True)
class ExportSummary:
    taken_at: datetime
    run_id: str | None
    files: str  # the first few names
    memos: int  # that are dated in the month

    def to_json(self) -> dict[str, Any]:
        at = self.taken_at.isoformat()
        return {"at": at, "run_id": self.run_id, "files": self.files, "memos": self.memos}


@dataclass(frozen=True, slots=True)
class Comparison:
    missing: dict[str, Absence]
    outside: dict[str, date]  # with the date that each had
    undated: dict[str, Month]  # with the month of their export
    exports: list[ExportSummary]  # those with a memo of the month
    last_taken_at: datetime | None  # of any, since one that holds only what is new may have none


def compare_exports(exports: Iterable[Export], month: Month) -> Comparison:
    """The exports come the oldest first."""
    absences, dates = Absences(month), _Dates(month)
    summaries, last = [], None
    for export in exports:
        absences.note(export)
        dates.note(export)
        last = export.taken_at
        if own := export.dated_in(month):
            files = some_of(sorted(export.files), FILES_NAMED)
            summaries.append(ExportSummary(export.taken_at, export.run_id, files, len(own)))
    return Comparison(absences.missing, dates.outside, dates.undated, summaries, last)


class _Dates:
    def __init__(self, month: Month) -> None:
        self.outside: dict[str, date] = {}
        self.undated: dict[str, Month] = {}
        self._month = month
        self._company: dict[str, int] = {}  # the most of its own month's that a memo has come with

    def note(self, export: Export) -> None:
        months = {day: Month.of(day) for day in set(export.days.values()) if day}
        counts = Counter(months[day] for day in export.days.values() if day)
        taken = Month.of(export.taken_at)
        homes = _months_exported(counts, taken)
        strays = {other for other in counts if _is_stray(other, homes, taken, self._month)}
        for memo, day in export.days.items():
            if day is None:
                self.undated |= {memo: homes[0]} if len(homes) == 1 else {}
            elif (other := months[day]) != self._month:
                company, before = counts[other], self._company.get(memo, 0)
                if other in strays and company >= before:
                    self.outside[memo], self._company[memo] = day, company
                elif other in homes and company > before:  # it has its place in its own month
                    self.outside.pop(memo, None)
                    self._company[memo] = company


def _months_exported(counts: Counter[Month], taken: Month) -> list[Month]:
    """The one that most of its memos are dated in; or, if it spans several, all that do not stand
    alone. No export is of a month that has not begun."""
    begun = Counter({month: n for month, n in counts.items() if month <= taken})
    if not begun:
        return []
    [(busiest, most)] = begun.most_common(1)
    if 2 * most > begun.total():
        return [busiest]
    return [
        month
        for month, n in begun.items()
        if 5 * n > most or any(0 < abs(month.months_from(other)) <= 2 for other in begun)
    ]


def _is_stray(other: Month, homes: list[Month], taken: Month, month: Month) -> bool:
    """Whether an export's memos of the `other` month are a matter for the close of `month`."""
    if not homes:
        return taken.months_from(month) in (0, 1)
    return other not in homes and month == min(homes, key=lambda h: (abs(h.months_from(other)), h))
