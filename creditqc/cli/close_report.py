"""A month's close on the terminal: the figures, what is left, and how to deal with it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console, RenderableType

from creditqc.cli.terminal import section, table
from creditqc.close.band import SampleBand
from creditqc.close.signing import Outcome
from creditqc.close.state import MonthState
from creditqc.domain.memo import MAIN_BOOK
from creditqc.domain.money import show
from creditqc.policy.result import Status
from creditqc.policy.words import count
from creditqc.store.closes import Close
from creditqc.store.samples import Sample

LISTED = 25
_SIGNED = '--by "Your Name" --why "..."'


def print_close(out: Console, outcome: Outcome, band: SampleBand | None, pack: Path | None) -> None:
    state = outcome.state
    book = "" if state.book == MAIN_BOOK else f" --book {state.book}"
    out.print(f"{state.month.name}, book {state.book}", style="bold")
    out.print(_counts(state))
    if state.ties:
        section(out, "Totals", _totals(state), *filter(None, [state.accepted_at_issue]))
    section(out, "Completeness", *_completeness(state, book))
    if state.waiting:
        section(out, "Waiting for a decision", *_waiting(state, book))
    if state.sample:
        section(out, "Sample of clear memos", *_sample(state, state.sample, band, book))
    if state.warnings:
        section(out, "Warnings", *state.warnings)
    if state.changes:
        told = [change.text for change in state.changes]
        section(out, f"Changed since it was closed {_by(state.closes[-1])}", *_some(told))
    elif state.closes[1:]:
        told = state.closes[-1].statement["changes_since_close"]
        section(out, f"Changed after it was closed {_by(state.closes[-2])}", *_some(told))
    out.print()
    for line in _ending(outcome, pack):
        out.print(line, soft_wrap=True)


def _by(close: Close) -> str:
    return f"by {close.by} on {close.at.astimezone():%Y-%m-%d at %H:%M %Z}"


def _some(lines: Sequence[str]) -> list[str]:
    return [*lines[:LISTED], *_more(len(lines))]


def _more(total: int) -> list[str]:
    return [f"And {total - LISTED:,} more, which --json lists."] if total > LISTED else []


def _counts(state: MonthState) -> str:
    told = f"{count(state.totals.memos_in, 'memo')}: "
    told += ", ".join(f"{memos:,} {status}" for status, memos in state.counts.items()) + "."
    if void := state.totals.counts[Status.VOID]:
        told += f" {void:,} void, counted apart."
    decided = [f"{n:,} {name.replace('-', ' ')}" for name, n in sorted(state.decisions.items())]
    return told + (f" Decided: {', '.join(decided)}." if decided else "")


def _totals(state: MonthState) -> RenderableType:
    figures = ("Gross credited", "General ledger", "Difference", "Over-credited", "Under-credited")
    grid = table("Currency", *figures, right=figures)
    for tie in state.ties:
        amounts = (tie.memos, tie.ledger, tie.difference, tie.over, tie.under)
        cells = ["" if amount is None else show(amount, tie.currency) for amount in amounts]
        cells[1] = cells[1] or "not compared"
        cells[3] += " and more" if tie.unknown_amounts else ""
        grid.add_row(tie.currency or "none", *cells)
    return grid


def _completeness(state: MonthState, book: str) -> Iterator[RenderableType]:
    yield from filter(None, [state.coverage])
    if not state.questions:
        yield "Nothing to explain."
        return
    grid = table("", "")
    grid.columns[0].no_wrap = True
    for question in sorted(state.questions, key=lambda one: bool(one.explanation))[:LISTED]:
        said = question.explanation
        answer = f"Explained by {said.by}: {said.why}" if said else "Not explained."
        grid.add_row(question.id, f"{question.text}\n{answer}")
    yield grid
    yield from _more(len(state.questions))
    if state.unexplained:
        yield f"creditqc explain {state.month} {state.unexplained[0].id}{book} {_SIGNED}"


def _waiting(state: MonthState, book: str) -> Iterator[RenderableType]:
    grid = table("Memo", "Status", "Customer", "Gross", right=["Gross"])
    for memo in state.waiting[:LISTED]:
        gross = "" if memo.gross is None else show(memo.gross, memo.currency)
        grid.add_row(memo.name, memo.status, memo.customer or "", gross)
    yield grid
    yield from _more(len(state.waiting))
    yield f"Use `creditqc board`, or: creditqc decide MEMO --as accepted|sent-back{book} {_SIGNED}"


def _sample(
    state: MonthState, sample: Sample, band: SampleBand | None, book: str
) -> Iterator[RenderableType]:
    yield f"{len(sample.memos):,} of {sample.population:,}, drawn with the seed {sample.seed}."
    if rate := sample.rate:
        yield f"Silent passes: {rate.wrong:,} of {rate.out_of:,} answered, or {rate}."
    if band:
        yield band.text
    if sample.unanswered:
        yield f"To check: {', '.join(memo.memo for memo in sample.unanswered)}."
        yield f"creditqc answer MEMO --as right|wrong{book} {_SIGNED}"
    if state.passed_wrongly:
        names = ", ".join(memo.memo for memo in state.passed_wrongly)
        yield f"Found wrong and still clear, so to be decided: {names}."


def _ending(outcome: Outcome, pack: Path | None) -> Iterator[str]:
    state, close = outcome.state, outcome.state.last_close
    again = " again" if state.closes else ""
    if state.left:
        yield f"Not closed{again}: {'; '.join(state.left)}."
    elif close is None or state.changes:
        yield f"Nothing is left, so the month can be closed{again}."
    else:
        yield f"{'Closed' if outcome.recorded else 'Unchanged since it was closed'} {_by(close)}."
        if pack:
            yield f"Wrote {pack}. Unzip it, and open index.html."
        yield f"Head of the hash chain: {outcome.head or close.heads[0]}"
        if pack and not outcome.recorded:
            yield "This pack has a head of its own, which is not the one printed at the close."
        yield "Keep it somewhere else. `creditqc verify --head HEAD` checks against it."
