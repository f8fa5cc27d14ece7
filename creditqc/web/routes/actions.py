"""What a reviewer records from a memo's page, and where each action leads."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from creditqc.app import decisions, review
from creditqc.app.refusals import NotFoundError
from creditqc.app.undo import undo
from creditqc.app.withdrawal import withdraw_entry
from creditqc.domain.actor import Actor
from creditqc.domain.claims import Field
from creditqc.domain.records import Decision, Mark, Record, RecordKind, Signature
from creditqc.errors import SetupError
from creditqc.policy.result import Kind
from creditqc.store.accounts import assignable, find_account
from creditqc.store.findings import entries_with
from creditqc.store.queue import waits
from creditqc.store.queue_filter import Show
from creditqc.store.seen import SeenVersion, successor_of
from creditqc.web.addresses import QueueView, RowId, Text
from creditqc.web.done import CAN_SETTLE
from creditqc.web.reading_form import claims_of
from creditqc.web.redirects import after_form
from creditqc.web.routes.queue import onward
from creditqc.web.visit import Db, SignedIn, Writer

LONGEST_REASON = 4_000

router = APIRouter(prefix="/record")

Typed = Annotated[Text, Form()]


def _signature(actor: SignedIn, why: Typed = "") -> Signature:
    why = why.replace("\r\n", "\n").strip()
    if not why:
        raise SetupError("Write a few words first: they are kept with the record.")
    if len(why) > LONGEST_REASON:
        raise SetupError(f"That is over {LONGEST_REASON:,} characters. Shorten it, and try again.")
    return Signature.of(actor, why)


def _seen(seen: Typed) -> SeenVersion:
    return SeenVersion.parse(seen)


@dataclass(frozen=True)
class Way:
    """Where a person is in their list, and so where they go next."""

    request: Request
    db: Db
    view: Annotated[QueueView, Query()]
    waited: Annotated[bool, Form()] = False  # the memo did, on the page that had the form

    def after(self, record: Record) -> Response:
        """On to the next memo once this one is dealt with. Until then, back to this one."""
        now = successor_of(self.db, record.entry_id) if record.entry_id else None
        could_settle = record.kind in CAN_SETTLE
        if (
            now is None
            or record.kind in (RecordKind.DECISION, RecordKind.WITHDRAWAL)
            or (could_settle and self._has_left_the_list(now.entry_id))
        ):
            address = onward(self.db, self.view, done=record.id)
        else:
            # An undo can come from the next memo's page, whose place is not this memo's.
            at = None if record.kind is RecordKind.UNDO else self.view.at
            address = self.view.carried_to(f"/entry/{now.entry_id}", at=at, done=record.id)
        return after_form(self.request, address)

    def _has_left_the_list(self, entry_id: int) -> bool:
        if waits(self.db, entry_id):
            return False
        if self.view.showing is Show.UNREAD:
            return not entries_with(self.db, [entry_id], Kind.UNREAD)
        return self.waited


Signed = Annotated[Signature, Depends(_signature)]
Seen = Annotated[SeenVersion, Depends(_seen)]
Then = Annotated[Way, Depends()]


@router.post("/reading")
def read(
    db: Writer,
    seen: Seen,
    signed: Signed,
    then: Then,
    line: Annotated[int, Form()],
    reason: Typed = "",
    as_coded: Typed = "",
    period_end: Typed = "",
    quantity: Typed = "",
    amount: Typed = "",
    agreed_price: Typed = "",
    availability: Typed = "",
    share: Typed = "",
    days_down: Typed = "",
    filled: Typed = "",
) -> Response:
    if as_coded and reason not in ("", as_coded):
        raise SetupError("You have chosen something else above. To record that, press Record.")
    if not (reason := reason or as_coded):
        raise SetupError("Choose what the attachment shows.")
    typed = {
        Field.PERIOD_END: period_end,
        Field.QUANTITY: quantity,
        Field.AMOUNT: amount,
        Field.AGREED_PRICE: agreed_price,
        Field.AVAILABILITY: availability,
        Field.SHARE: share,
        Field.DAYS_DOWN: days_down,
    }
    claims = tuple(claims_of(reason, typed, filled.split()))
    return then.after(review.record_reading(db, seen, line, claims, signed))


@router.post("/dismissal")
def dismiss(db: Writer, seen: Seen, signed: Signed, then: Then, finding: Typed) -> Response:
    return then.after(review.dismiss(db, seen, finding, signed))


@router.post("/mark")
def mark(
    db: Writer,
    seen: Seen,
    signed: Signed,
    then: Then,
    attachment: Typed,
    state: Annotated[Mark, Form()],
) -> Response:
    return then.after(review.record_mark(db, seen, attachment, state, signed))


@router.post("/withdrawal")
def withdraw(db: Writer, seen: Seen, signed: Signed, then: Then) -> Response:
    return then.after(withdraw_entry(db, seen, signed))


@router.post("/decision")
def decide(
    db: Writer, seen: Seen, signed: Signed, then: Then, decision: Annotated[Decision, Form()]
) -> Response:
    return then.after(decisions.decide(db, seen, decision, signed))


@router.post("/comment")
def comment(db: Writer, seen: Seen, signed: Signed, then: Then) -> Response:
    return then.after(decisions.comment(db, seen, signed))


@router.post("/assignment")
def assign(db: Writer, seen: Seen, actor: SignedIn, then: Then, to: Typed = "") -> Response:
    assignee: Actor | None = None
    if to == actor.name:  # who may have no account, on a board that has none
        assignee = actor
    elif to:
        account = find_account(db, to)
        if account is None or account.name not in assignable(db):
            raise NotFoundError(f"No reviewer or controller is called {to}.")
        assignee = account.actor
    return then.after(decisions.assign(db, seen, assignee, actor))


@router.post("/undo")
def undo_record(
    db: Writer, signed: Signed, then: Then, record: Annotated[RowId, Form()], seen: Typed = ""
) -> Response:
    """With no `seen` from a notice, or from the page of a memo that has left the queue."""
    return then.after(undo(db, record, signed, _seen(seen) if seen else None))
