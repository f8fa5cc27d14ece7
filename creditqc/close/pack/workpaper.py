"""The month's workpaper: the close itself, and then the sheets that a run's workpaper has."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO

from creditqc.app.reviewed import Reviewed
from creditqc.app.spreadsheet import Headings, Money, Rows, new_spreadsheet
from creditqc.app.workbook import BANDS, add_memo_sheets, add_records_sheet
from creditqc.close.band import SampleBand
from creditqc.close.state import MonthState
from creditqc.domain.records import Decision, Record
from creditqc.policy.result import Status
from creditqc.policy.rules import TIES
from creditqc.store.close_records import CloseRecord
from creditqc.store.database import Database
from creditqc.store.run_figures import band_checks
from creditqc.store.runs import Run
from creditqc.store.samples import Sample

# Each sheet's headings, with the widths of their columns.
_QUESTIONS = {
    "Id": 20,
    "Question": 70,
    "Explained by": 20,
    "Explained (UTC)": 17,
    "Explanation": 60,
}
_SAMPLE = {
    **{"Memo": 18, "Customer": 26, "Currency": 9, "Gross": 14},
    **{"Answer": 10, "By": 20, "Answered (UTC)": 17, "Why": 60},
}
_RECORDS = {"Record": 8, "What": 70, "By": 20, "Recorded (UTC)": 17, "Why": 60}
_RUNS = {"Run": 24, "Started (UTC)": 17, "Reader": 12, "Model": 20, "Policy": 20, "Policy hash": 66}


def for_workpaper(memo: Reviewed) -> Reviewed:
    """Without what no sheet shows, since a whole month is held at once. One line that ties stands
    for all that do, and keeps the recommendation."""
    lines = [line for line in memo.result.lines if line.verdict != TIES] or memo.result.lines[:1]
    bare = (
        replace(line, reading=None, plain_claims=(), checks=line.checks if line.held else ())
        for line in lines
    )
    return replace(memo, result=replace(memo.result, lines=tuple(bare)))


def workpaper(
    db: Database,
    state: MonthState,
    band: SampleBand | None,
    runs: Sequence[Run],
    memos: list[Reviewed],
    withdrawals: list[Record],
) -> bytes:
    file = BytesIO()
    listed = {record.id for memo in memos for record in memo.records}
    questions = [(one.id, one.text, *_signed(one.explanation)) for one in state.questions]
    records = [(record.id, record.what, *_signed(record)) for record in state.records]
    with new_spreadsheet(file) as book:
        book.add_page("Close", (34, 22, 24, 24, 22, 18), _close(state, band))
        book.add_table("Completeness", _QUESTIONS, questions)
        if state.sample:
            book.add_table("Sample", _SAMPLE, _sample(state.sample))
        add_memo_sheets(book, memos)
        add_records_sheet(book, memos, [one for one in withdrawals if one.id not in listed])
        book.add_table("Close records", _RECORDS, records)
        book.add_table("Runs", _RUNS, _runs(runs))
        book.add_table("Bands", {"Run": 24} | BANDS, _bands(db, runs))
    return file.getvalue()


def _signed(record: CloseRecord | None) -> tuple[object, ...]:
    return (record.by, record.at, record.why) if record else ()


def _close(state: MonthState, band: SampleBand | None) -> Rows:
    yield Headings([f"Close of {state.month.name}", f"Book {state.book}"])
    for number, close in enumerate(state.closes):
        yield "Closed again by" if number else "Closed by", close.by, close.at, "UTC"
    yield ()
    yield Headings(["Status", "Memos"])
    yield from ((status.capitalize(), memos) for status, memos in state.counts.items())
    yield "Void", state.totals.counts[Status.VOID]
    yield "Accepted", state.decisions[Decision.ACCEPTED]
    yield "Sent back", state.decisions[Decision.SENT_BACK]
    yield ()
    at_issue = "At issue: over-credited", "At issue: under-credited"
    yield Headings(["Currency", "Gross credited", *at_issue, "General ledger", "Difference"])
    for tie in state.ties:
        amounts = (tie.memos, tie.over, tie.under, tie.ledger, tie.difference)
        yield tie.currency or "Not given", *(Money(amount, tie.currency) for amount in amounts)
    if state.accepted_at_issue:
        yield "Accepted at issue", state.accepted_at_issue
    yield ()
    yield "Completeness", state.coverage
    if (sample := state.sample) and sample.rate:
        low, high = sample.rate.interval
        yield "Sample's seed", sample.seed
        yield "Sampled, of those clear", len(sample.memos), sample.population
        yield "Silent passes", len(sample.wrong)
        yield "Rate, and its 95% interval", sample.rate.value, low, high
        yield from [("Band", band.text)] if band else ()
    yield from (("Warning", warning) for warning in state.warnings)
    if state.misdated:
        yield "Listed, but in no total", ", ".join(memo.name for memo in state.misdated)


def _sample(sample: Sample) -> Rows:
    for memo in sample.memos:
        answer = memo.answer and memo.answer.value
        gross = Money(memo.gross, memo.currency)
        yield memo.memo, memo.customer, memo.currency, gross, answer, *_signed(memo.answer)


def _runs(runs: Sequence[Run]) -> Rows:
    for run in runs:
        model = run.endpoint and run.endpoint.model
        yield run.id, run.started_at, run.reader.name, model, run.policy.id, run.policy.digest


def _bands(db: Database, runs: Sequence[Run]) -> Rows:
    for run in runs:
        for band in band_checks(db, run.id):
            yield run.id, band.metric, band.value, band.bound, band.state, band.why
