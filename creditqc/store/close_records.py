"""What people record about a month: ledger totals, explanations, the sample and its answers."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from creditqc.domain.actor import Actor
from creditqc.domain.month import Month
from creditqc.store.database import Database, as_json, fields_of, query


class CloseRecordKind(StrEnum):
    LEDGER_TOTAL = "ledger-total"
    EXPLANATION = "explanation"
    SAMPLE = "sample"
    ANSWER = "answer"


@dataclass(frozen=True, slots=True)
class NewCloseRecord:
    """sql/schema.sql says what each kind's fields hold."""

    kind: CloseRecordKind
    subject: str
    value: str
    details: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class CloseRecord:
    id: int
    kind: CloseRecordKind
    subject: str
    value: str
    details: Mapping[str, Any]
    by: str
    role: str | None
    why: str
    at: datetime

    @property
    def what(self) -> str:
        match self.kind:
            case CloseRecordKind.LEDGER_TOTAL:
                return f"Gave the general ledger's total as {self.value} {self.subject}".strip()
            case CloseRecordKind.EXPLANATION:
                return f"Explained {self.subject} ({self.details['question'].rstrip('.')})"
            case CloseRecordKind.SAMPLE:
                return f"Drew a sample of {self.value} with the seed {self.subject}"
            case CloseRecordKind.ANSWER:
                return f"Found {self.subject} {self.value}ly clear"

    def to_json(self) -> dict[str, Any]:
        at = self.at.isoformat()
        return {"id": self.id, "by": self.by, "role": self.role, "why": self.why, "at": at}


_COLUMNS = """
    close_record_id as id, kind, subject, value, details - 'population' as details,
    recorded_by as by, role, why, recorded_at as at
"""


def add_close_records(
    db: Database, book: str, month: Month, new: Iterable[NewCloseRecord], actor: Actor, why: str
) -> None:
    statement = """
        insert into close_records (
            book, month, kind, subject, value, details, recorded_by, role, why)
        select :book, :month, kind, subject, value, details, :by, :role, :why
        from json_to_recordset(:rows) as new (kind text, subject text, value text, details jsonb)
    """
    signed = {"by": actor.name, "role": actor.role and actor.role.value, "why": why}
    query(db, statement, book=book, month=month.first_day, rows=as_json(list(new)), **signed)


def records_of_month(
    db: Database, book: str, month: Month, questions: Collection[str] = ()
) -> list[CloseRecord]:
    """The oldest first. A gap between two months is one question, explained in either."""
    statement = f"""
        select {_COLUMNS} from close_records
        where book = :book and (month = :month or kind = 'explanation' and subject = any(:ids))
        order by close_record_id
    """
    rows = query(db, statement, book=book, month=month.first_day, ids=list(questions))
    return [CloseRecord(**fields_of(row, kind=CloseRecordKind(row.kind))) for row in rows]
