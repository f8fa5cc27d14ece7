"""The summary on the terminal: control totals first, then what a person must look at."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from rich.console import Console
from rich.text import Text

from creditqc.app.summary import Summary
from creditqc.cli.terminal import section, table
from creditqc.domain.money import show
from creditqc.importers.attachments import UNFILED
from creditqc.policy import words
from creditqc.policy.result import NOT_CHECKED, Status
from creditqc.policy.totals import COUNTED

MOST = 50  # rows of a list
MANY = 10  # findings of one kind; more are not listed one by one
CAUSES = 5  # rows for the kinds of finding that come by the hundred
COLOURS = {
    Status.UNCHECKED: "magenta",
    Status.HOLD: "red",
    Status.REVIEW: "yellow",
    Status.CLEAR: "green",
    Status.VOID: "dim",
}


def amount(value: Decimal | None, currency: str | None) -> str:
    return "unknown" if value is None else show(value, currency)


def print_summary(out: Console, summary: Summary, notes: Sequence[str]) -> None:
    """For a check, which stores nothing and so prints all that it reasonably can."""
    notes = print_unfiled(out, notes)
    print_totals(out, summary)
    print_unchecked(out, summary, MOST, "--json")
    if summary.held:
        _held(out, summary)
    if summary.findings:
        _findings(out, summary)
    if notes := [*summary.common_causes, *notes]:
        rows = table("", "")
        for note in notes:
            rows.add_row("-", note)
        section(out, "Worth knowing", rows)


def print_unfiled(out: Console, notes: Sequence[str]) -> list[str]:
    """Evidence that no memo took may explain all that follows. Gives the other notes."""
    for note in notes:
        if note.startswith(UNFILED):
            out.print(note, style="yellow")
    return [note for note in notes if not note.startswith(UNFILED)]


def print_unchecked(out: Console, summary: Summary, most: int, all_in: str) -> None:
    by_error: dict[str, list[str]] = {}
    for result in summary.unchecked:
        by_error.setdefault(result.error or "", []).append(result.memo or "(no id)")
    rows = table("", "")
    for error, memos in list(by_error.items())[:most]:
        rows.add_row(memos[0] if len(memos) == 1 else words.count(len(memos), "memo"), error)
    if by_error:
        more = _more(len(by_error) - most, all_in)
        section(out, f"Unchecked ({len(summary.unchecked):,})", rows, *more)


def print_totals(out: Console, summary: Summary) -> None:
    totals = summary.totals
    counts = table("", "", "")
    counts.columns[1].justify = "right"
    for status in COUNTED:
        name = Text(status, COLOURS[status] if totals.counts[status] else "")
        counts.add_row(name, f"{totals.counts[status]:,}", Text(words.STATUSES[status], "dim"))
    counts.add_row("memos in", f"{totals.memos_in:,}", style="bold")
    if void := totals.counts[Status.VOID]:
        counts.add_row("void", f"{void:,}", Text(words.STATUSES[Status.VOID], "dim"))
    figures = "Gross credited", "At issue, over-credited", "At issue, under-credited"
    money = table("Currency", *figures, right=figures)
    for sums in totals.sums:
        amounts = (show(figure, sums.currency) for figure in (sums.credited, sums.over, sums.under))
        money.add_row(sums.currency or "not given", *amounts)
    caveats = []
    if unknown := sum(sums.unknown_amounts for sums in totals.sums):
        caveats.append(f"{words.count(unknown, 'held line')} of unknown amount: not in these sums.")
    if summary.out_of_scope:
        caveats.append(
            f"Out of scope, and so not checked: {words.rule_names(summary.out_of_scope)}."
        )
    if summary.awaiting:
        tiers = (f"{memos:,} by {tier}" for tier, memos in sorted(summary.awaiting.items()))
        caveats.append(f"Still to be approved: {', '.join(tiers)}.")
    if summary.dismissed:
        caveats.append(f"Dismissed by people: {words.count(summary.dismissed, 'finding')}.")
    if summary.not_fully_checked:
        caveats.append(
            f"Of the clear, not fully checked: {summary.not_fully_checked:,}. "
            f"{words.NOT_FULLY_CHECKED.capitalize()}."
        )
    section(out, "Control totals", counts, *([money] if totals.sums else []), *caveats)


def counted_findings(summary: Summary) -> str:
    kinds = Counter(finding.kind for _, finding in summary.findings)
    return ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())


def _more(rows: int, all_in: str = "--json") -> list[str]:
    return [f"{rows:,} not shown; {all_in} lists them all."] if rows > 0 else []


def _held(out: Console, summary: Summary) -> None:
    rows = table("Memo", "Line", "At issue", "Why", right=("Line", "At issue"), whole=("Memo",))
    shown = summary.largest(MOST)
    for held in shown:
        line = held.line
        why = Text.assemble((f"{words.VERDICTS[line.verdict]}. ", "bold"), line.because or "")
        rows.add_row(held.memo, str(line.line), amount(line.amount_at_issue, held.currency), why)
    more = _more(len(summary.held) - len(shown))
    section(out, f"Held lines ({len(summary.held):,}), largest first", rows, *more)


def _findings(out: Console, summary: Summary) -> None:
    """The rarest kind first. A common one has a row for each wording, the commonest first, since
    that may be a setting that is lacking."""
    kinds = Counter(finding.kind for _, finding in summary.findings)
    rows = table("Memo", "Line", "Kind", "Finding", right=("Line",), whole=("Memo", "Kind"))
    shown = 0
    for kind in sorted(kinds, key=kinds.__getitem__):
        own = [(memo, finding) for memo, finding in summary.findings if finding.kind is kind]
        if kinds[kind] > MANY:
            wordings = Counter(finding.message for _, finding in own)
            example = {finding.message: (memo, finding) for memo, finding in own}
            commonest = wordings.most_common(CAUSES if kind in NOT_CHECKED else MOST)
            listed = [(*example[message], times) for message, times in commonest]
        else:
            listed = [(memo, finding, 1) for memo, finding in own]
        for memo, finding, times in listed:
            where = (memo, str(finding.line or "")) if times == 1 else (f"{times:,} times", "")
            rows.add_row(*where, kind, finding.message)
            shown += times
    more = _more(len(summary.findings) - shown)
    section(out, f"Open findings: {counted_findings(summary)}", rows, *more)
