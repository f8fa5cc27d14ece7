"""Prints a report on a terminal 100 columns wide."""

from collections import Counter, defaultdict

import polars as pl
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from creditqc.policy.rules import RULES, TERMS, TIES
from creditqc.scoring.bands import BandState, Unmeasured
from creditqc.scoring.claims import CLAIM_METRICS
from creditqc.scoring.graders import ALL, NEEDS_READING, Scores
from creditqc.scoring.report import Report, standing

Rows = list[dict[str, str]]

_LINE_FIELDS = ("reason", "period-end", "verdict", "term", "amount-at-issue", "citation", "all-six")
_MEMO_FIELDS = ("recommendation", "held-lines", "total", "memo-all-fields")
_MISSES = ("unanswered", "quotes-not-found")
_SHORT = {rule.verdict: rule.id for rule in RULES.values()} | {TIES: TIES}


def print_report(console: Console, report: Report) -> None:
    """Every arm, field, family, pair of arms and band."""
    _print(console, "Arms against the key", report.arm_rows())
    if report.scores:
        for title, metrics in (
            ("Lines right, by field", _LINE_FIELDS),
            ("Memos right, by field", _MEMO_FIELDS),
            ("Claims right, by field", CLAIM_METRICS),
            ("Answers missing, and quotes that are not in the packet", _MISSES),
        ):
            _print(
                console,
                title,
                report.table({name.replace("-", " "): (ALL, name) for name in metrics}),
            )
        _print(console, "Verdicts right, by family", _families(report, report.scores))
        title = f"Verdicts of {report.arm}: the key's down, the arm's across"
        _print(console, title, _confusion(report, report.scores))
        _print(console, "Verdicts on the same lines", _pairs(report, report.scores))
    shown = ("metric", "value", "bound", "state")
    rows = [{name: row[name] for name in shown} for row in report.band_rows()]
    _print(console, f"Bands for {report.arm}", rows)
    _print_bands(console, report, full=True)


def print_standing(console: Console, report: Report) -> None:
    """For the end of a run: its own arm in a line, and any breach."""
    for row in report.arm_rows():
        if row["arm"] == report.arm:
            shown = ("verdicts", "silent passes", "false holds")
            figures = ", ".join(f"{name} {row[name]}" for name in shown if name in row)
            console.print(Text(f"Against the key: {figures}. See `creditqc score`."))
    _print_bands(console, report, full=False)


# Beside lines on hold, a band that "held" would read as one more fault.
_STATES = {
    BandState.HELD: "passed",
    BandState.BREACHED: "breached",
    BandState.NOT_MEASURED: "not measured",
}


def _print_bands(console: Console, report: Report, *, full: bool) -> None:
    states = Counter(check.state for check in report.checks)
    counts = (f"{states[state]} {words}" for state, words in _STATES.items() if states[state])
    console.print(Text(f"Bands (checks on the run itself): {', '.join(counts) or 'none applies'}."))
    excuses = defaultdict(list)
    for check in report.checks:
        if check.failed:
            console.print(Text(standing(check), "red"), Text(check.band.why, "dim"))
        elif full and isinstance(check.measure, Unmeasured):
            excuses[check.measure.because].append(check.band.metric)
    if report.failed_on_other_terms:
        failed = ", ".join(report.failed_on_other_terms)
        console.print(
            Text(f"Under other bands this run failed {failed}; that stays on record.", "red")
        )
    if report.since:
        console.print(Text(str(report.since)))
    for because, metrics in excuses.items():
        console.print(Text(f"Not measured, as {because}: {', '.join(metrics)}.", "dim"))
    for note in report.notes if full else ():
        console.print(Text(note, "dim"))


def _families(report: Report, scores: Scores) -> Rows:
    names = sorted(set(scores.metrics["slice"]) - {ALL, NEEDS_READING})
    by_arm = report.table({f" {name}": (name, "verdict") for name in names})
    return [
        {"family": name, **{row["arm"].replace("-", " "): row[f" {name}"] for row in by_arm}}
        for name in names
        if by_arm and f" {name}" in by_arm[0]
    ]


def _confusion(report: Report, scores: Scores) -> Rows:
    own = scores.confusion.filter(pl.col("arm") == report.arm)
    counts = {(keyed, given): f"{count:,}" for _, keyed, given, count in own.rows()}
    across = [*_SHORT.items(), (None, "none")]
    return [
        {
            "key": keyed if keyed == TIES else f"{_SHORT[keyed]} {keyed}",
            **{short: counts.get((keyed, given), ".") for given, short in across},
        }
        for keyed in TERMS
        if keyed in own["key_verdict"]
    ]


def _pairs(report: Report, scores: Scores) -> Rows:
    """The run's own arm against each other one. The JSON has every pair."""
    rows = []
    for arm, other, wins, losses, p in scores.pairs.rows() if scores.confusion.height else ():
        if other == report.arm:
            arm, other, wins, losses = other, arm, losses, wins
        if arm == report.arm:
            figures = {"wins": f"{wins:,}", "losses": f"{losses:,}", "McNemar p": f"{p:.2g}"}
            rows.append({f"{arm} against": other, **figures})
    return rows


def _print(console: Console, title: str, rows: Rows) -> None:
    if not rows:
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, heading in enumerate(rows[0]):
        # A heading wraps to its figures' width, so that no figure has to.
        width = max(map(len, [*heading.split(), *(row[heading] for row in rows)]))
        words = not number or heading == "state"
        table.add_column(
            heading, justify="left" if words else "right", width=width, overflow="fold"
        )
    for row in rows:
        table.add_row(
            *(Text(cell, "red" if cell == BandState.BREACHED else "") for cell in row.values())
        )
    console.print(Text(title, "bold"), table, "", sep="\n")
