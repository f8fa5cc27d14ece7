"""The record that a person has just made, which the next page confirms and offers to undo."""

from dataclasses import dataclass

from sqlalchemy import Engine

from creditqc.domain.records import Record, RecordKind
from creditqc.policy.result import Status
from creditqc.policy.words import not_fully_checked
from creditqc.store.queue import waits
from creditqc.store.record_log import load_record
from creditqc.store.results import load_results
from creditqc.store.seen import successor_of

CAN_SETTLE = (RecordKind.READING, RecordKind.DISMISSAL, RecordKind.MARK)


@dataclass(frozen=True, slots=True)
class Done:
    record: Record
    cleared: bool = False  # so the memo has left the list, though nobody decided it
    still_waits: bool = False  # after a record that might have settled it


def load_done(db: Engine, record_id: int | None) -> Done | None:
    record = load_record(db, record_id) if record_id else None
    if record is None:
        return None
    now = record.kind in CAN_SETTLE and record.entry_id and successor_of(db, record.entry_id)
    if not now:
        return Done(record)
    [result] = load_results(db, [now.entry_id])
    cleared = result.status is Status.CLEAR and not not_fully_checked(result)
    return Done(record, cleared, waits(db, now.entry_id))
