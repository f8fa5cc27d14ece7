"""Reviewing a memo: dismissing, reading and marking, for the command and the board.

Each action is one transaction: the record and the result that follows from it, or neither. The
board refuses a memo's issuer and approver. A command records what they say, and the memo gets a
`self-review` finding.
"""

from collections.abc import Sequence
from decimal import Decimal

from sqlalchemy import Connection, Engine

from creditqc.app.acting import Action, act
from creditqc.app.permissions import require, why_not_dismiss, why_not_review
from creditqc.app.refusals import InSeveralBooksError, NotAllowedError, NotFoundError
from creditqc.app.results import judge_again
from creditqc.domain.claims import (
    UNEVIDENCED,
    Claim,
    Field,
    Reading,
    Unsure,
    overrule,
    person_reading,
)
from creditqc.domain.memo import MAIN_BOOK
from creditqc.domain.records import Mark, Record, RecordKind, Signature, basis, credit_read
from creditqc.policy import stated
from creditqc.policy.people import part_of
from creditqc.policy.result import Kind
from creditqc.store import arrivals, findings
from creditqc.store.chain import sealed_transaction
from creditqc.store.database import Database
from creditqc.store.entries import latest_entries, outdate
from creditqc.store.record_log import NewRecord, add_dismissals
from creditqc.store.results import load_receipt
from creditqc.store.runs import load_run
from creditqc.store.seen import SeenVersion

FIGURES = (Field.PERIOD_END, Field.QUANTITY, Field.AMOUNT, Field.AGREED_PRICE)


def find_memo(db: Database, memo: str, book: str | None = None) -> list[int]:
    """Its entries in view, the newest first. With no book: in `main`, or the one that has it."""
    books = latest_entries(db, memo)
    if book is None and books:
        if MAIN_BOOK not in books and len(books) > 1:
            raise InSeveralBooksError(memo, list(books))
        book = MAIN_BOOK if MAIN_BOOK in books else next(iter(books))
    if book not in books:
        where = f" in the book {book}" if book else ""
        raise NotFoundError(f"No memo {memo} is stored{where}. `creditqc run` stores memos.")
    return books[book]


def dismiss(db: Engine, seen: SeenVersion, finding_id: str, signed: Signature) -> Record:
    def do(action: Action) -> Record:
        finding = next((one for one in action.result.findings if one.id == finding_id), None)
        if finding is None:
            raise NotFoundError(f"{action.result.memo} has no finding {finding_id}.")
        require(why_not_dismiss(signed.actor, action.stored.entry.parties, finding))
        if made := add_dismissals(action.connection, [finding_id], signed, action.request):
            return made[0]
        action.refuse_after(action.unseen)
        raise NotAllowedError("That finding is dismissed already.")

    return act(db, seen, signed.actor, signed.why, [RecordKind.DISMISSAL, finding_id], do)


def dismiss_finding(db: Engine, finding_id: str, signed: Signature) -> list[Record]:
    """None if it was dismissed already. Its id is the version seen: other facts get another."""
    with sealed_transaction(db) as connection:
        arrivals.lock_intake(connection, shared=True)
        stored = findings.stored_finding_id(connection, finding_id)
        if stored is None:
            raise NotFoundError(
                f"There is no finding {finding_id}; `creditqc sql findings` lists them. "
                "A verdict cannot be dismissed."
            )
        return _dismiss_by_command(connection, [stored], signed)


def dismiss_kind(db: Engine, run_id: str, kind: str, signed: Signature) -> tuple[list[Record], int]:
    """The dismissals that it made, and how many findings of that kind the run has."""
    with sealed_transaction(db) as connection:
        arrivals.lock_intake(connection, shared=True)
        ids = findings.findings_of_kind(connection, load_run(connection, run_id).id, kind)
        return _dismiss_by_command(connection, ids, signed), len(ids)


def _dismiss_by_command(
    connection: Connection, ids: Sequence[str], signed: Signature
) -> list[Record]:
    own = []
    for place in findings.lock_findings(connection, ids):
        part = part_of((signed.by, *signed.known_as), place.issued_by, place.approved_by)
        if part and place.kind == Kind.SELF_REVIEW:
            raise NotAllowedError(
                f"{signed.by} {part} {place.memo}, so someone else must dismiss {place.finding_id}."
            )
        own += [place] if part else []
    made = add_dismissals(connection, ids, signed)
    dismissed = {record.subject for record in made}
    for place in {one.entry_id: one for one in own if one.finding_id in dismissed}.values():
        if place.book:
            outdate(connection, place.book, place.memo)
            judge_again(connection, place.entry_id)
    return made


def record_reading(
    db: Engine, seen: SeenVersion, number: int, claims: tuple[Claim, ...], signed: Signature
) -> Record:
    """Whatever the line's present reading says, and the claims do not, stays as it is."""
    for claim in claims:
        require(_why_impossible(claim))

    def do(action: Action) -> Record:
        connection, stored = action.connection, _to_review(action).stored
        memo = stored.records.log(action.readable_memo)
        line = next((line for line in memo.lines if line.number == number), None)
        if line is None:
            raise NotFoundError(f"{memo.id} has no line {number}.")
        own = person_reading(claims, signed.by)
        terms = load_run(connection, stored.run_id).policy.on(memo.memo_date)
        if own.reason not in (known := [*terms.kinds_of_evidence, UNEVIDENCED]):
            name = "The reason" if signed.role else "--reason"
            raise NotAllowedError(f"{name} must be one of {', '.join(known)}.")
        shown = next((one.as_judged for one in action.result.lines if one.line == number), None)
        reading = _confirmed(own, shown)
        details = {
            "basis": basis(memo, line),
            "credit": credit_read(memo, line),
            "claims": reading.claims,
            "period_end": reading.period_end,
        }
        record = action.record(NewRecord(RecordKind.READING, str(number), reading.reason, details))
        outdate(connection, stored.entry.book, memo.id)
        judge_again(connection, stored.id)
        return record

    return act(db, seen, signed.actor, signed.why, [RecordKind.READING, number, claims], do)


def record_mark(db: Engine, seen: SeenVersion, name: str, state: Mark, signed: Signature) -> Record:
    def do(action: Action) -> Record:
        connection, stored = action.connection, _to_review(action).stored
        memo = action.readable_memo
        attachment = next((paper for paper in memo.attachments if paper.id == name), None)
        if attachment is None:
            has = ", ".join(paper.id for paper in memo.attachments) or "none"
            raise NotFoundError(f"{memo.id} has no attachment {name}. It has: {has}.")
        logged, private = stored.records.log(memo), state is Mark.PRIVATE
        backed = [line for line in logged.lines if attachment in logged.attachments_of(line)]
        made = load_receipt(connection, stored.receipt_id).readings if stored.receipt_id else {}
        read = {basis(logged, line): made[line.number] for line in backed if line.number in made}
        kept = {key: one for key, one in read.items() if private and isinstance(one, Reading)}
        details = {"digest": attachment.digest, "kept": kept, "displaced": {} if private else read}
        record = action.record(NewRecord(RecordKind.MARK, name, state.value, details))
        outdate(connection, stored.entry.book, memo.id, attachment.digest if private else None)
        unsure = Unsure("one of the line's attachments has been marked since it was read")
        judge_again(connection, stored.id, {line.number: unsure for line in backed if not private})
        return record

    return act(db, seen, signed.actor, signed.why, [RecordKind.MARK, name, state], do)


def _why_impossible(claim: Claim) -> str | None:
    if claim.value and claim.field in (Field.AVAILABILITY, Field.SHARE):
        return "A percentage cannot be over 100." if Decimal(claim.value) > 100 else None
    if claim.value and claim.field is Field.DAYS_DOWN and not claim.value.isdigit():
        return "The days without service must be a whole number."
    return None


def _to_review(action: Action) -> Action:
    action.require_same_result()
    if action.actor.role:
        require(why_not_review(action.actor, action.stored.entry.parties))
    return action


def _confirmed(own: Reading, shown: Reading | None) -> Reading:
    """The person's claims and the figures that they let stand, so that a later reader which finds
    less cannot erase those."""
    standing, spoken = overrule(shown, own), {claim.field for claim in own.claims}
    figures = ((field, getattr(standing, field)) for field in FIGURES if field not in spoken)
    kept = (Claim(field, str(value)) for field, value in figures if value is not None)
    # Code finds these again in the text, so only a person's need keeping.
    unspoken = set(stated.FIELDS) - spoken
    theirs = (one for one in standing.claims if one.field in unspoken and not one.attachment)
    return person_reading((*own.claims, *kept, *theirs), own.by or "")
