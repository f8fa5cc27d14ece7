"""The sheets of a run's workpaper, most of which a month's has too."""

from collections import Counter
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path

from sqlalchemy import Engine

from creditqc.app.changes import record_sentence
from creditqc.app.reviewed import Reviewed, load_reviewed
from creditqc.app.spreadsheet import Headings, Money, Rows, Spreadsheet, new_spreadsheet
from creditqc.app.summary import Summary, summarize
from creditqc.domain.records import Decision, Record, RecordKind
from creditqc.policy import words
from creditqc.policy.result import LineResult, Result, Status
from creditqc.policy.totals import COUNTED
from creditqc.store.entries import entry_ids
from creditqc.store.record_log import withdrawn_from
from creditqc.store.run_figures import band_checks
from creditqc.store.runs import Run, cost_of
from creditqc.version import VERSION

# Each sheet's headings, with the widths of their columns.
_DECISION = {"Decision": 11, "Decided by": 20, "Decided (UTC)": 17, "Reason for the decision": 50}
_MEMO = {"Memo": 14, "Memo date": 12, "Customer": 24}
_AMOUNTS = {"Currency": 9, "Gross": 14, "Amount at issue": 15}
_HELD = (
    _MEMO
    | {"Line": 6, "Invoice": 14}
    | _AMOUNTS
    | {"Verdict": 32, "Why": 50, "Row cited": 60, "Receipt": 24, "Worked out from": 60}
    | _DECISION
)
_FINDINGS = {
    **{"Memo": 14, "Line": 6, "Kind": 18, "Finding": 70, "State": 11},
    **{"Dismissed by": 18, "Dismissed (UTC)": 17, "Why": 36, "Id": 21},
}
_UNCHECKED = {"Memo": 14, "Source": 40, "Why it is unchecked": 90}
_MEMOS = (
    _MEMO
    | {"Status": 17, "Recommendation": 17}
    | _AMOUNTS
    | {"Source": 40, "Receipt": 24, "Awaits approval by": 18}
    | _DECISION
    | {"Readings and marks by people": 60}
)
_RECORDS = {
    **{"Memo": 14, "Record": 8, "Kind": 12, "What": 50, "By": 20, "Role": 14, "Recorded (UTC)": 17},
    **{"Why": 50, "State": 10, "What changed since": 60, "Receipt seen": 24},
}
BANDS = {"Metric": 32, "Value": 12, "Bound": 12, "State": 14, "Why": 80}


def write_workbook(db: Engine, run: Run, path: Path) -> None:
    memos = list(load_reviewed(db, entry_ids(db, run.id)))
    summary = summarize(memo.result for memo in memos)
    bands = [
        (band.arm, band.metric, band.value, band.bound, band.state, band.why)
        for band in band_checks(db, run.id)
    ]
    with new_spreadsheet(file := BytesIO()) as book:
        totals = [*_totals(run, summary), (), *_people_totals(memos)]
        book.add_page("Control totals", (34, 18, 24, 24, 24), totals)
        add_memo_sheets(book, memos)
        book.add_table("Bands", {"Arm": 20} | BANDS, bands)
        book.add_page("Run", (26, 90), _run(db, run, summary), align="left")
        add_records_sheet(book, memos, withdrawn_from(db, run.id))
    path.write_bytes(file.getbuffer())


def add_memo_sheets(book: Spreadsheet, memos: list[Reviewed]) -> None:
    results = [memo.result for memo in memos]
    book.add_table("Held lines", _HELD, _held(memos))
    book.add_table("Findings", _FINDINGS, _findings(results))
    book.add_table("Unchecked", _UNCHECKED, _unchecked(results))
    book.add_table("Memos", _MEMOS, _memos(memos))


def add_records_sheet(book: Spreadsheet, memos: list[Reviewed], withdrawals: list[Record]) -> None:
    """`withdrawals` took out inputs that are not among the memos."""
    book.add_table("Records", _RECORDS, _records(memos, withdrawals))


def _totals(run: Run, summary: Summary) -> Rows:
    totals = summary.totals
    yield Headings([f"Run {run.id}", "Memos"])
    yield from ((status.capitalize(), totals.counts[status]) for status in COUNTED)
    yield "Memos in", totals.memos_in
    yield "Void, counted apart", totals.counts[Status.VOID]
    yield ()
    at_issue = "At issue: over-credited", "At issue: under-credited"
    yield Headings(["Currency", "Gross credited", *at_issue, "Lines of unknown amount"])
    for sums in totals.sums:
        amounts = (
            Money(amount, sums.currency) for amount in (sums.credited, sums.over, sums.under)
        )
        yield sums.currency or "Not given", *amounts, sums.unknown_amounts
    yield ()
    yield "Rules out of scope", ", ".join(sorted(summary.out_of_scope)) or "None"
    yield "Findings open", len(summary.findings)
    yield "Findings dismissed", summary.dismissed
    yield "The run", _how_it_ended(run)


def _people_totals(memos: list[Reviewed]) -> Rows:
    decided = Counter(memo.decision.value for memo in memos if memo.decision)
    clear = [memo for memo in memos if memo.result.status is Status.CLEAR]
    doubtful = (memo for memo in memos if memo.result.status not in (Status.CLEAR, Status.VOID))
    yield Headings(["What people recorded", "Memos"])
    yield "Accepted", decided[Decision.ACCEPTED]
    yield "Sent back", decided[Decision.SENT_BACK]
    yield "Not clear, and not decided", sum(memo.decision is None for memo in doubtful)
    yield "Clear, but not fully checked", sum(words.not_fully_checked(m.result) for m in clear)
    yield "Clear, with a person's reading", sum(bool(m.standing(RecordKind.READING)) for m in clear)


def _decision(memo: Reviewed) -> tuple[object, ...]:
    made = memo.decision
    return (made.value, made.by, made.at, made.why) if made else (None,) * 4


def _records(memos: list[Reviewed], withdrawals: list[Record]) -> Rows:
    found = [(record, memo.lapses.get(record.id, [])) for memo in memos for record in memo.records]
    for record, changes in [*found, *((record, []) for record in withdrawals)]:
        yield (
            *(record.memo, record.id, record.kind, record.what, record.by),
            *(record.role or "command line", record.at, record.why, record.state),
            *(" ".join(changes) or None, record.receipt_id),
        )


def _held(memos: list[Reviewed]) -> Rows:
    for memo in memos:
        result, currency = memo.result, memo.result.currency
        for line in (line for line in result.lines if line.held):
            yield (
                *(result.memo, result.memo_date, result.customer, line.line, line.invoice_name),
                *(currency, Money(line.gross, currency), Money(line.amount_at_issue, currency)),
                *(line.verdict, line.because, line.citation, result.receipt_id, _factors(line)),
                *_decision(memo),
            )


def _factors(line: LineResult) -> str:
    factors = line.working.factors if line.working else ()
    return "\n".join(f"{factor.name}: {factor.value} ({factor.source})" for factor in factors)


def _findings(results: list[Result]) -> Rows:
    for result in results:
        for finding in result.findings:
            gone = finding.dismissal
            state = (
                ("dismissed", gone.by, gone.at, gone.why) if gone else ("open", None, None, None)
            )
            yield result.memo, finding.line, finding.kind, finding.message, *state, finding.id


def _unchecked(results: list[Result]) -> Rows:
    unchecked = (result for result in results if result.status is Status.UNCHECKED)
    return ((result.memo, result.source, result.error) for result in unchecked)


def _memos(memos: list[Reviewed]) -> Rows:
    for memo in memos:
        result, currency = memo.result, memo.result.currency
        bearing = (*memo.standing(RecordKind.READING), *memo.standing(RecordKind.MARK))
        yield (
            *(result.memo, result.memo_date, result.customer, words.status_of(result)),
            *(result.recommendation, currency, Money(result.gross, currency)),
            Money(result.amount_at_issue_total, currency),
            *(result.source, result.receipt_id, result.awaits_tier, *_decision(memo)),
            "\n".join(map(record_sentence, bearing)) or None,
        )


def _run(db: Engine, run: Run, summary: Summary) -> Rows:
    cost = cost_of(db, run.id)
    yield Headings(["Run", run.id])
    yield "Started (UTC)", run.started_at
    yield "Ended (UTC)", run.ended_at
    yield "The run", _how_it_ended(run)
    yield "Exported (UTC)", datetime.now(UTC)
    yield "Exported by", f"creditqc {VERSION}"
    yield "Book", run.book
    yield "Reader", run.reader.name
    yield "Model", cost.model or "None called"
    yield "Prompt hash", run.prompt_hash
    yield "Calls", cost.calls
    yield "Cost (USD)", "Unknown" if cost.cost_usd is None else cost.cost_usd
    yield "Policy", run.policy.id
    yield "Policy hash", run.policy.digest
    yield "Rules out of scope", words.rule_names(summary.out_of_scope) or "None"
    yield "Changes to the default policy", run.policy.text.strip() or "None"
    yield from (("Note", note) for note in (*run.notices, *summary.common_causes))


def _how_it_ended(run: Run) -> str:
    if run.stopped:
        return f"Stopped early: {run.stopped}"
    return "Ran to its end" if run.ended_at else "Has not ended"
