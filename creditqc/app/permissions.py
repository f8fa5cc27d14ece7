"""Who may record what. Each rule gives the reason for a refusal, or None."""

from creditqc.app.refusals import NotAllowedError
from creditqc.domain.accounts import name_key
from creditqc.domain.actor import Actor, Role
from creditqc.domain.memo import Parties
from creditqc.domain.records import Decision, Record, RecordKind
from creditqc.policy.people import part_in
from creditqc.policy.result import Finding, Kind, Result, Status


def require(refusal: str | None) -> None:
    if refusal:
        raise NotAllowedError(refusal)


def why_not_record(actor: Actor) -> str | None:
    return f"{actor.name} is an auditor, and only reads." if actor.role is Role.AUDITOR else None


def why_not_review(actor: Actor, parties: Parties) -> str | None:
    if part := part_in((actor.name, *actor.known_as), parties):
        return f"{actor.name} {part} this memo, so someone else must review it."
    return why_not_record(actor)


def why_not_dismiss(actor: Actor, parties: Parties, finding: Finding) -> str | None:
    if finding.kind is Kind.UNREAD and actor.role:
        return "An unread line cannot be dismissed. Read its attachment, and record what it says."
    return why_not_review(actor, parties)


def why_not_decide(
    actor: Actor, parties: Parties, result: Result, decision: Decision
) -> str | None:
    if refusal := why_not_review(actor, parties):
        return refusal
    if result.receipt_id is None:
        return "Its run has not reached this memo, so there is nothing to decide yet."
    if result.status is Status.VOID:
        return "The memo is void, so there is nothing to decide."
    if decision is Decision.SENT_BACK:
        return None
    if result.status is Status.UNCHECKED:
        return "The memo was not checked, so it cannot be accepted. Send it back, or run it again."
    if result.status is Status.HOLD and actor.role is Role.REVIEWER:
        return "Only a controller accepts a hold."
    unread = (found.line for found in result.findings if found.kind is Kind.UNREAD)
    if actor.role and (line := next(unread, None)):
        return f"Line {line} is unread. Record what its attachment says before you accept the memo."
    return None


def why_not_undo(actor: Actor, parties: Parties, record: Record) -> str | None:
    if record.kind is RecordKind.UNDO:
        return "An undo cannot be undone. Record the thing again."
    if record.undone_by:
        return "It is undone already."
    if name_key(record.by) == name_key(actor.name):
        return why_not_record(actor)
    if actor.role is Role.REVIEWER:
        return f"Only {record.by} or a controller can undo that."
    return why_not_review(actor, parties)
