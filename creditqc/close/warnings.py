"""What a controller should know before signing. A warning stops no close, but is a part of it."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from creditqc.close.ledger import TieOut
from creditqc.domain.month import Month
from creditqc.domain.records import Decision
from creditqc.importers.importer import some_of
from creditqc.policy.result import Kind, Status
from creditqc.policy.words import count
from creditqc.store.database import Database
from creditqc.store.months import MonthMemo
from creditqc.store.pack import withdrawals_around
from creditqc.store.run_states import state_of_run
from creditqc.store.samples import Sample, population_of


def of_runs(db: Database, memos: Sequence[MonthMemo]) -> Iterator[str]:
    for run in (state_of_run(db, run_id) for run_id in _run_ids(memos)):
        if run.failed_bands:
            yield f"Run {run.run_id} failed its bands: {', '.join(run.failed_bands)}."
        if run.ended_at is None or run.stopped:
            yield f"Run {run.run_id} {'stopped early' if run.stopped else 'has not ended'}."


def of_last_export(month: Month, taken_at: datetime | None) -> Iterator[str]:
    """The memos of a month's last days leave no gap in the numbers by being absent."""
    if taken_at and Month.of(taken_at) <= month:
        yield (
            f"The last export was taken in on {taken_at:%Y-%m-%d}, before {month.name} had ended, "
            "so later memos may be absent. Run a newer export."
        )


def of_totals(db: Database, book: str, month: Month, memos: Sequence[MonthMemo]) -> Iterator[str]:
    if unread := sum(memo.gross is None for memo in memos):
        yield f"The totals leave out {count(unread, 'input')} that could not be read."
    records = withdrawals_around(db, book, month, _run_ids(memos))
    if names := list(dict.fromkeys(f"{record.memo} (by {record.by})" for record in records)):
        yield f"Withdrawn from the queue, and so in no total: {some_of(names)}."


def of_ledger(ties: Sequence[TieOut]) -> Iterator[str]:
    if codes := [tie.currency or "no stated currency" for tie in ties if tie.ledger is None]:
        yield (
            f"No ledger total was compared for the memos in {', '.join(codes)}, so the export may "
            "lack some."
        )


def of_sent_back(memos: Sequence[MonthMemo]) -> Iterator[str]:
    issued = (memo for memo in memos if memo.status is not Status.VOID)
    if names := [memo.name for memo in issued if memo.decision == Decision.SENT_BACK]:
        yield f"Sent back and not yet corrected: {count(len(names), 'memo')} ({some_of(names)})."


def of_checks_not_made(memos: Sequence[MonthMemo]) -> Iterator[str]:
    if names := [memo.name for memo in memos if memo.not_fully_checked]:
        yield (
            f"Not fully checked: {count(len(names), 'memo')} ({some_of(names)}). An unread "
            "attachment or a missing fact was dismissed, so a wrong credit could be among them."
        )
    accepted = (memo for memo in memos if memo.status is not Status.CLEAR)
    if names := [memo.name for memo in accepted if Kind.UNREAD in memo.passed_with]:
        yield (
            "Accepted with no reading of an attachment: "
            f"{count(len(names), 'memo')} ({some_of(names)})."
        )


def of_sample(db: Database, sample: Sample | None, memos: Sequence[MonthMemo]) -> Iterator[str]:
    if sample:
        drawn_from = {name for _, name in population_of(db, sample)}
        if since := sum(m.status is Status.CLEAR and m.name not in drawn_from for m in memos):
            yield (
                f"The sample says nothing of {count(since, 'memo')} that came in or turned clear "
                "after it was drawn."
            )


def _run_ids(memos: Sequence[MonthMemo]) -> list[str]:
    return sorted({memo.run_id for memo in memos})
