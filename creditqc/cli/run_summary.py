"""How a run ends on the terminal: one screen, since all the rest is stored and a command away."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from sqlalchemy import Engine

from creditqc.app.summary import Summary
from creditqc.cli.costs import describe_cost
from creditqc.cli.summary import (
    amount,
    counted_findings,
    print_totals,
    print_unchecked,
    print_unfiled,
)
from creditqc.cli.terminal import section, table
from creditqc.importers.importer import some_of
from creditqc.policy import words
from creditqc.store.credits import earliest_credit
from creditqc.store.results import MovedVerdict, moved_verdicts
from creditqc.store.runs import Run, cost_of
from creditqc.store.sent_back import come_back

if TYPE_CHECKING:
    from creditqc.flows.run import FlowOutcome

MOST = 3  # rows of a long list
WHOLE = 5  # a list of no more rows is not cut


def heading(run: Run, memos: int) -> str:
    model = f", model {run.endpoint.model}" if run.endpoint else ""
    book = f" in the book {run.book}" if run.kind == "queue" else ""
    what = f"{words.count(memos, 'memo')}{book}, policy {run.policy.id}"
    return f"Run {run.id}: {what}, reader {run.reader.name}{model}."


def print_run(out: Console, db: Engine, run: Run, outcome: "FlowOutcome") -> None:
    from creditqc.scoring.display import print_standing

    summary = outcome.summary
    assert summary is not None
    notices = print_unfiled(out, run.notices)
    print_totals(out, summary)
    print_unchecked(out, summary, MOST, "`creditqc sql unchecked`")
    if summary.held:
        _print_held(out, summary)
    if moved := moved_verdicts(db, run.id):
        _print_moved(out, moved)
    out.print()
    if returned := come_back(db, run.id):
        groups = (f"{len(ids):,} {status} ({some_of(ids)})" for status, ids in returned.items())
        out.print(f"Sent back earlier, and changed since: {'; '.join(groups)}.")
    if summary.findings:
        out.print(f"Open findings: {counted_findings(summary)}.")
    for note in (*summary.common_causes, *notices):
        out.print(note)
    if earliest := earliest_credit(db, run.book):
        out.print(f"Duplicates and running totals were sought in memos back to {earliest}.")
    if run.endpoint:
        out.print(describe_cost(cost_of(db, run.id)))
    print_standing(out, outcome.report)
    out.print(_next_command(summary), style="bold")


def _shown(rows: int) -> int:
    return MOST if rows > WHOLE else rows


def _print_held(out: Console, summary: Summary) -> None:
    rows = table("", "", "", "")
    rows.columns[2].justify = "right"
    for held in summary.largest(_shown(len(summary.held))):
        at_issue = amount(held.line.amount_at_issue, held.currency)
        rows.add_row(
            held.memo, f"line {held.line.line}", at_issue, words.VERDICTS[held.line.verdict]
        )
    largest = ", the largest; `creditqc sql held` has all" if len(summary.held) > WHOLE else ""
    section(out, f"Held lines ({len(summary.held):,}){largest}", rows)


def _print_moved(out: Console, moved: Sequence[MovedVerdict]) -> None:
    rows = table("Memo", "Line", "Was", "Is now", right=("Line",), whole=("Memo",))
    for line in moved[: _shown(len(moved))]:
        was = f"{words.VERDICTS[line.verdict_before]}, {amount(line.amount_before, line.currency)}"
        now = f"{words.VERDICTS[line.verdict]}, {amount(line.amount_at_issue, line.currency)}"
        rows.add_row(line.memo, str(line.line), was, now)
    rest = "; `creditqc sql moved` has all" if len(moved) > WHOLE else ""
    section(
        out, f"Verdicts that moved since these memos were last run ({len(moved):,}){rest}", rows
    )


def _next_command(summary: Summary) -> str:
    waiting = [held.memo for held in summary.held] or [memo for memo, _ in summary.findings]
    if waiting and waiting[0]:
        return f"Next: `creditqc board`, or `creditqc show {shlex.quote(waiting[0])}`."
    if summary.unchecked:
        return "Next: `creditqc sql unchecked`, then mend those inputs and run again."
    return "Next: `creditqc export latest workpaper.xlsx`, to file with the close."
