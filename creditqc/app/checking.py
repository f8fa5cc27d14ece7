"""One entry from its attachments to its result. `check` and `run` both take this path."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from creditqc.domain.claims import overrule
from creditqc.domain.memo import Entry
from creditqc.domain.records import Records
from creditqc.policy.assess import assess
from creditqc.policy.cross_memo import Earlier
from creditqc.policy.people import self_reviews
from creditqc.policy.result import Result
from creditqc.policy.terms import Policy
from creditqc.readers.counts import with_plain_counts
from creditqc.readers.faults import ReadFailed, RunStopped
from creditqc.readers.reader import Assignment, Reader
from creditqc.readers.receipt import ReaderOutput


@dataclass(frozen=True, slots=True)
class ReadAttempt:
    output: ReaderOutput = field(default_factory=ReaderOutput)
    error: str | None = None  # why the reader gave nothing
    stopped: str | None = None  # why it can read no other memo either
    said: str = ""  # the provider's own reason, which only the result may hold

    @property
    def error_in_full(self) -> str | None:
        return f"{self.error}. The provider said: {self.said}" if self.said else self.error


@dataclass(frozen=True, slots=True)
class TaskOutcome:
    """How an entry ended, in words that hold none of the customer's."""

    unchecked: str | None = None
    stopped: str | None = None  # why the whole run must stop


async def attempt_read(reader: Reader, assignment: Assignment) -> ReadAttempt:
    try:
        return ReadAttempt(await reader.read(assignment))
    except ReadFailed as fault:
        return ReadAttempt(error=fault.error, said=fault.said)
    except RunStopped as fault:
        return ReadAttempt(error=fault.error, stopped=str(fault), said=fault.said)


def judge_entry(
    entry: Entry,
    policy: Policy,
    attempt: ReadAttempt,
    records: Records,
    earlier: Mapping[str, Earlier],
) -> Result:
    """With what people have recorded laid over what the reader made of it."""
    readings = attempt.output.readings
    if entry.memo and records.marks:
        entry = replace(entry, memo=records.log(entry.memo))
    if entry.memo and entry.memo.attachments:
        readings = with_plain_counts(entry.memo, readings)
    by_people = {line: overrule(readings.get(line), own) for line, own in records.readings.items()}
    result = assess(entry, policy, readings | by_people, attempt.error_in_full, earlier)
    if entry.memo and (own := self_reviews(entry.book, entry.memo, records.reviews)):
        return result.with_findings([*result.findings, *own])
    return result
