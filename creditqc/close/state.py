"""Where a month stands: its memos, what is in doubt, and what is left before it can be closed."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from creditqc.close import questions as ask
from creditqc.close import warnings as warn
from creditqc.close.changes import LaterChange, memo_changes
from creditqc.close.exports import Comparison, ExportSummary, compare_exports
from creditqc.close.ledger import TieOut, currencies_of, parse_totals, tie_out
from creditqc.close.numbering import Series, plain_series
from creditqc.close.questions import Question
from creditqc.domain.identity import fingerprint
from creditqc.domain.money import show
from creditqc.domain.month import Month
from creditqc.domain.records import Decision
from creditqc.policy.result import Status
from creditqc.policy.totals import COUNTED, Totals, control_totals
from creditqc.policy.words import count
from creditqc.store.close_records import CloseRecord, CloseRecordKind, records_of_month
from creditqc.store.closes import Close, changed_memos, closes_of, months_that_closed
from creditqc.store.database import Database
from creditqc.store.exports import exports_bearing_on
from creditqc.store.months import (
    MonthMemo,
    MonthRow,
    dated_or_undated,
    first_gross,
    memos_named,
    months_of,
    numbers_used,
)
from creditqc.store.samples import Sample, SampledMemo, load_sample

SCHEMA_VERSION = 1
SERIES_NAMED = 10
MONTHS_LOOKED_INTO = 3


@dataclass(frozen=True, kw_only=True)
class MonthState:
    book: str
    month: Month
    memos: Sequence[MonthMemo]
    # Dated so far off that no other close would soon come to them. They are in no total.
    misdated: Sequence[MonthMemo]
    totals: Totals
    ties: Sequence[TieOut]
    numbering: str  # which ids were checked for gaps
    exports: Sequence[ExportSummary]
    questions: Sequence[Question]
    sample: Sample | None
    warnings: Sequence[str]
    records: Sequence[CloseRecord]
    closes: Sequence[Close]  # the oldest first
    changes: Sequence[LaterChange]  # since the last of them

    @property
    def last_close(self) -> Close | None:
        return self.closes[-1] if self.closes else None

    @property
    def is_closed(self) -> bool:
        """And still as it was then."""
        return bool(self.closes) and not (self.changes or self.left)

    @property
    def is_empty(self) -> bool:
        return not (self.memos or self.records or self.closes)

    @property
    def coverage(self) -> str:
        """How far the search for absent memos could go."""
        if not self.exports:
            return self.numbering
        last = f"{self.exports[-1].taken_at:%Y-%m-%d}"
        compared = (
            f"Compared {len(self.exports):,} exports, the last taken in on {last}."
            if self.exports[1:]
            else f"One export was taken in, on {last}, so there was no other to compare it with."
        )
        return f"{self.numbering} {compared}".strip()

    @cached_property
    def waiting(self) -> list[MonthMemo]:
        order = list(Status)
        memos = (memo for memo in (*self.memos, *self.misdated) if memo.waits)
        return sorted(memos, key=lambda memo: order.index(memo.status))

    @property
    def unexplained(self) -> list[Question]:
        return [question for question in self.questions if question.explanation is None]

    @cached_property
    def passed_wrongly(self) -> list[SampledMemo]:
        """Those that a person found wrong, and that still look clear."""
        clear = {m.version for m in self.memos if m.status is Status.CLEAR and not m.decision}
        return [memo for memo in self.sample.wrong if memo.version in clear] if self.sample else []

    @cached_property
    def not_fully_checked(self) -> list[MonthMemo]:
        return [memo for memo in self.memos if memo.not_fully_checked]

    @cached_property
    def counts(self) -> dict[str, int]:
        """By status, as people are told it: what was not fully checked is not among the clear."""
        counts = {status.value: self.totals.counts[status] for status in COUNTED}
        apart = len(self.not_fully_checked)
        clear = counts.pop(Status.CLEAR) - apart
        return {"clear": clear} | ({"not fully checked": apart} if apart else {}) | counts

    @cached_property
    def cleared_by_dismissal(self) -> int:
        return sum(memo.status is Status.CLEAR and bool(memo.passed_with) for memo in self.memos)

    @cached_property
    def decisions(self) -> Counter[str]:
        return Counter(memo.decision for memo in self.memos if memo.decision)

    @cached_property
    def accepted_at_issue(self) -> str:
        """What part of the sums at issue people have accepted. Empty if there is none."""
        held = [
            m for m in self.memos if m.status is Status.HOLD and m.decision == Decision.ACCEPTED
        ]
        amounts = [
            f"{show(abs(amount), sums.currency)} {way}"
            for sums in control_totals(memo.tally for memo in held).sums
            for amount, way in ((sums.over, "over-credited"), (sums.under, "under-credited"))
            if amount
        ]
        told = f"{count(len(held), 'held memo')} that a reviewer accepted: {'; '.join(amounts)}"
        return f"The sums at issue include {told}." if amounts else ""

    @cached_property
    def left(self) -> list[str]:
        unanswered = self.sample.unanswered if self.sample else []
        return [
            f"{count(len(things), noun)} {one if len(things) == 1 else several}"
            for things, noun, one, several in (
                (self.waiting, "memo", "waits for a decision", "wait for a decision"),
                (self.unexplained, "question", "needs an explanation", "need an explanation"),
                (unanswered, "sampled memo", "needs an answer", "need an answer"),
                (self.passed_wrongly, "wrongly clear memo", "needs a decision", "need a decision"),
            )
            if things
        ]

    @cached_property
    def token(self) -> str:
        """What a page sends back, so that nobody signs what they have not seen."""
        memos = [
            f"{m.name} {m.version} {m.status} {m.over} {m.under} {m.decision}" for m in self.memos
        ]
        ids = [question.id for question in self.questions], [record.id for record in self.records]
        return fingerprint(memos, *ids, len(self.closes))

    def statement(self) -> dict[str, Any]:
        """What a close signs."""
        return {
            "schema_version": SCHEMA_VERSION,
            "book": self.book,
            "month": str(self.month),
            "memos": {status.value: self.totals.counts[status] for status in Status},
            "cleared_by_dismissal": self.cleared_by_dismissal,
            "not_fully_checked": [memo.name for memo in self.not_fully_checked],
            "decisions": dict(self.decisions),
            "totals": [
                {
                    "currency": tie.currency,
                    "gross": _text(tie.memos),
                    "over_credited": _text(tie.over),
                    "under_credited": _text(tie.under),
                    "ledger_total": _text(tie.ledger),
                    "difference": _text(tie.difference),
                }
                for tie in self.ties
            ],
            "numbering": self.numbering,
            "exports": [export.to_json() for export in self.exports],
            "questions": [question.to_json() for question in self.questions],
            "sample": self.sample and _sample_json(self.sample),
            "records": [record.id for record in self.records],
            "warnings": self.warnings,
            "changes_since_close": [change.text for change in self.changes],
        }

    def to_json(self) -> dict[str, Any]:
        return self.statement() | {
            "closed": self.is_closed,
            "left": self.left,
            "waiting": [memo.name for memo in self.waiting],
            "closes": [
                close.to_json() | {"changes": close.statement["changes_since_close"]}
                for close in self.closes
            ],
        }


def _text(amount: Decimal | None) -> str | None:
    return None if amount is None else str(amount)


def _sample_json(sample: Sample) -> dict[str, Any]:
    rate = sample.rate
    return {
        "seed": sample.seed,
        "population": sample.population,
        "drawn": sample.drawn.to_json(),
        "memos": [
            {"memo": m.memo, "answer": m.answer and m.answer.to_json() | {"as": m.answer.value}}
            for m in sample.memos
        ],
        "answered": rate.out_of if rate else 0,
        "silent_passes": len(sample.wrong),
        "rate": rate and rate.value,
        "interval": rate and rate.interval,
    }


def load_month(
    db: Database, book: str, month: Month, ledger_totals: Sequence[str] = ()
) -> MonthState:
    """`ledger_totals` are only tried, in place of any that were recorded."""
    closes = closes_of(db, book, month)
    candidates = dated_or_undated(db, book, month)
    undated = [memo.name for memo in candidates if memo.day is None]
    exported = compare_exports(exports_bearing_on(db, book, month, undated), month)
    taken = exported.undated | months_that_closed(db, book, undated)
    # What nothing ties to a month goes to the first close that comes.
    memos = [
        memo
        for memo in candidates
        if memo.day in month
        or (memo.day is None and taken.get(memo.name, None if closes else month) == month)
    ]
    strays = _strays(db, book, exported)
    misdated = [m for m in strays if m.day and abs(Month.of(m.day).months_from(month)) > 1]
    series = plain_series(numbers_used(db, book))
    dateless = [memo for memo in memos if memo.day is None and memo.version]
    questions = [
        *ask.gaps(series, {memo.name for memo in (*memos, *misdated)}, month),
        *ask.missing(memos, exported.missing),
        *ask.outside([*strays, *dateless], month),
    ]
    totals = control_totals(memo.tally for memo in memos)
    records = records_of_month(db, book, month, [question.id for question in questions])
    ties = tie_out(totals, records, parse_totals(ledger_totals, currencies_of(totals)))
    if any(tie.difference for tie in ties):
        at_first = first_gross(db, [memo.entry_id for memo in memos])
        questions += list(ask.differences(ties, month, memos, questions, at_first))
    explained = {r.subject: r for r in records if r.kind is CloseRecordKind.EXPLANATION}
    sample = load_sample(db, book, month)
    state = MonthState(
        book=book,
        month=month,
        memos=memos,
        misdated=misdated,
        totals=totals,
        ties=ties,
        numbering=_numbering(series, {memo.name for memo in memos if memo.named}),
        exports=exported.exports,
        questions=[replace(one, explanation=explained.get(one.id)) for one in questions],
        sample=sample,
        warnings=[
            *warn.of_last_export(month, exported.last_taken_at),
            *warn.of_runs(db, memos),
            *warn.of_totals(db, book, month, memos),
            *warn.of_ledger(ties),
            *warn.of_sent_back([*memos, *misdated]),
            *warn.of_checks_not_made(memos),
            *warn.of_sample(db, sample, memos),
        ],
        records=records,
        closes=closes,
        changes=(),
    )
    return replace(state, changes=list(_changes(db, state, closes[-1]))) if closes else state


def list_months(db: Database, book: str) -> list[MonthRow]:
    """A closed month's changes are those to its memos. For the latest few that could have others,
    such as a memo that has gone from the export, those are counted too."""
    rows = months_of(db, book)
    latest = [row.month for row in rows if row.revisited][:MONTHS_LOOKED_INTO]
    changes = {month: len(load_month(db, book, month).changes) for month in latest}
    return [replace(row, changed=changes.get(row.month, row.changed)) for row in rows]


def _strays(db: Database, book: str, exported: Comparison) -> list[MonthMemo]:
    """Less those whose date has since been put right."""
    return [
        memo
        for memo in memos_named(db, book, exported.outside)
        if memo.day == exported.outside[memo.name] and memo.status is not Status.VOID
    ]


def _numbering(series: Sequence[Series], own: Collection[str]) -> str:
    parts = [part for one in series if (part := [m.memo for m in one.memos if m.memo in own])]
    ranges = [" to ".join(dict.fromkeys((part[0], part[-1]))) for part in parts[:SERIES_NAMED]]
    ranges += [f"{len(parts) - SERIES_NAMED:,} more series"] if parts[SERIES_NAMED:] else []
    told = [f"Checked for gaps: {'; '.join(ranges)}."] if parts else []
    if apart := len(own) - sum(map(len, parts)):
        told.append(f"In no plain sequence, so not checked for gaps: {count(apart, 'memo id')}.")
    return " ".join(told)


def _changes(db: Database, state: MonthState, close: Close) -> Iterator[LaterChange]:
    changed = changed_memos(db, state.book, state.month)
    yield from memo_changes(db, changed)
    undated = {memo.name: memo for memo in state.memos if memo.day is None}
    known = {*months_that_closed(db, state.book, undated), *(memo.memo for memo in changed)}
    for name in sorted(undated.keys() - known):
        yield LaterChange(f"{name} has been added to the month.", name, undated[name].entry_id)
    asked = {question["id"] for question in close.statement["questions"]}
    new = [question for question in state.questions if question.id not in asked]
    yield from (LaterChange(question.text) for question in new)
    told = {*close.statement["records"], *(one.explanation.id for one in new if one.explanation)}
    for record in state.records:
        if record.id not in told:
            yield LaterChange(f"{record.by} {record.what[0].lower()}{record.what[1:]}.")
