"""What has changed on a memo since a person saw it, in sentences."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain

from creditqc.domain.differences import differences
from creditqc.domain.money import show
from creditqc.domain.records import Record, RecordKind
from creditqc.policy import words
from creditqc.policy.result import Finding, LineResult, Result
from creditqc.store.database import Database
from creditqc.store.entries import load_entries
from creditqc.store.past import result_at
from creditqc.store.results import load_results

MOST_CHANGES = 12

_OTHERWISE = {
    RecordKind.READING: "The attachments that count for the line are not the ones that were read.",
    RecordKind.MARK: "The attachment is not the one that was marked.",
    RecordKind.DISMISSAL: "The finding is no longer raised on the facts that were seen.",
    RecordKind.DECISION: "The memo is not as it was when this was decided.",
}


def changes_since(db: Database, record: Record, entry_id: int) -> list[str]:
    """Why a record has lapsed for this entry."""
    found: list[str] = []
    if record.entry_id and record.kind is RecordKind.DECISION:
        found = changes_between(db, record.entry_id, record.at, entry_id)
    elif record.entry_id:
        found = shortened(input_changes(db, record.entry_id, entry_id))
    return found or [_OTHERWISE.get(record.kind, "The memo has changed.")]


def changes_between(db: Database, seen_id: int, at: datetime, entry_id: int) -> list[str]:
    """From the entry `seen_id` as it stood at that time, to this one as it is."""
    before, [after] = result_at(db, seen_id, at), load_results(db, [entry_id])
    return shortened(chain(input_changes(db, seen_id, entry_id), result_changes(before, after)))


def input_changes(db: Database, seen_id: int, entry_id: int) -> Iterator[str]:
    if seen_id != entry_id:
        before, after = (stored.entry for stored in load_entries(db, [seen_id, entry_id]))
        if before.memo and after.memo:
            yield from differences(before.memo, after.memo)
        elif after.memo:
            yield "The input was put right."


def result_changes(before: Result | None, after: Result) -> Iterator[str]:
    if after.receipt_id is None:
        yield "A run has taken the memo in again, and has not checked it yet."
        return
    if before is None:
        yield "The run has checked the memo since."
        return
    if after.error != before.error:
        yield f"It could not be checked: {after.error}" if after.error else "It has been checked."
    if not (before.lines and after.lines):
        return
    earlier = {line.line: line for line in before.lines}
    old, new = _outcomes(before), _outcomes(after)
    for line in after.lines:
        if line.line in earlier:
            yield from _line_changes(earlier[line.line], line, old[line.line], new[line.line])
    was, now = ({found.id: found for found in result.findings} for result in (before, after))
    for finding in after.findings:
        if finding.id not in was:
            yield f"A new finding, {_named(finding)}: {finding.message}"
        elif was[finding.id].dismissal and not finding.dismissal:
            yield f"The finding {_named(finding)} is open again."
    still = {(finding.kind, finding.line) for finding in after.findings if finding.id not in was}
    for finding in before.findings:
        if finding.id not in now and (finding.kind, finding.line) not in still:
            yield f"The finding {_named(finding)} is no longer raised."


def _line_changes(before: LineResult, after: LineResult, old: str, new: str) -> Iterator[str]:
    name = f"Line {after.line}"
    if (before.verdict, before.amount_at_issue) != (after.verdict, after.amount_at_issue):
        yield f"{name} went from {old} to {new}."
    if before.reason != after.reason:
        yield f"{name} is now taken as {after.reason or 'having no reason'}."
    if before.period_end != after.period_end:
        yield f"{name}'s closing date is now {after.period_end or 'not known'}."


def _outcomes(result: Result) -> dict[int, str]:
    said = {line: f'"{outcome.label}"' for line, outcome in words.line_outcomes(result).items()}
    for line in result.lines:
        if line.amount_at_issue:
            said[line.line] += f" ({show(line.amount_at_issue, result.currency)} at issue)"
    return said


def _named(finding: Finding) -> str:
    where = f" on line {finding.line}" if finding.line else ""
    return f'"{words.FINDINGS[finding.kind]}"{where}'


def shortened(changes: Iterable[str]) -> list[str]:
    every = list(changes)
    if len(every) <= MOST_CHANGES + 1:
        return every
    return [*every[:MOST_CHANGES], f"There are {len(every) - MOST_CHANGES:,} more changes."]


def record_sentence(record: Record) -> str:
    what = record.what
    return f"{record.by} {what[0].lower()}{what[1:]}" + (f": {record.why}" if record.why else ".")
