"""Taking out of the queue an unreadable input, or the older of two memos with one id."""

from collections.abc import Sequence

from sqlalchemy import Connection, Engine

from creditqc.app.acting import Action, act
from creditqc.app.cross_memo import refresh_ids, refresh_invoices
from creditqc.app.permissions import require, why_not_review
from creditqc.app.refusals import NotAllowedError
from creditqc.app.results import judge_again
from creditqc.domain.records import Record, RecordKind, Signature
from creditqc.policy.people import part_in
from creditqc.store import arrivals
from creditqc.store.chain import sealed_transaction
from creditqc.store.credits import remove_credits
from creditqc.store.entries import latest_entries, load_entries, outdate
from creditqc.store.record_log import add_withdrawals
from creditqc.store.seen import SeenVersion


def withdraw(db: Engine, book: str, name: str, signed: Signature) -> list[Record]:
    """Take out of the queue what could not be read from the file or memo `name`, or else the older
    of two memos with that id. Any other memo stays."""
    with sealed_transaction(db) as connection:
        arrivals.lock_intake(connection)
        if not (leaving := _withdrawable(connection, book, name)):
            raise NotAllowedError(
                f"In the book {book}, {name} is no unreadable input, and no id that two memos "
                "share. `creditqc sql unchecked` lists the former."
            )
        return _withdraw(connection, book, name, leaving, signed)


def withdraw_entry(db: Engine, seen: SeenVersion, signed: Signature) -> Record:
    """The same, for just the one that the person has before them."""

    def do(action: Action) -> Record:
        connection, entry = action.connection, action.stored.entry
        name = entry.memo_id or entry.source
        leaving = _withdrawable(connection, entry.book, name)
        if not (leaving := [one for one in leaving if one.entry_id == action.stored.id]):
            raise NotAllowedError(
                "Only an input that could not be read, or the older of two memos with one id, can "
                "be withdrawn."
            )
        sharing = [] if entry.error else latest_entries(connection, name)[entry.book]
        for stored in load_entries(connection, sharing):
            require(why_not_review(signed.actor, stored.entry.parties))
        return _withdraw(connection, entry.book, name, leaving, signed, action.request)[0]

    return act(db, seen, signed.actor, signed.why, [RecordKind.WITHDRAWAL], do, alone=True)


def _withdrawable(connection: Connection, book: str, name: str) -> list[arrivals.Known]:
    known = arrivals.under_ids(connection, book, [name]).get(name, [])
    errors = [entry for entry in known if entry.error]
    errors += [
        entry for entry, _ in arrivals.nameless_errors(connection, book) if entry.source == name
    ]
    return errors or known[1:]


def _withdraw(
    connection: Connection,
    book: str,
    name: str,
    leaving: Sequence[arrivals.Known],
    signed: Signature,
    request: str | None = None,
) -> list[Record]:
    for entry in leaving:
        if entry.error:  # it could bring back an earlier version that is clear
            require(why_not_review(signed.actor, entry.parties))
        arrivals.take_out_of_view(
            connection, [entry.entry_id], entry.run_id if entry.error else None
        )
    ids = [entry.entry_id for entry in leaving]
    made = add_withdrawals(connection, ids, signed, request)
    refresh_invoices(connection, book, remove_credits(connection, ids))
    refresh_ids(connection, book, [name])
    staying = [] if leaving[0].error else latest_entries(connection, name)[book]
    for stored in load_entries(connection, staying):
        if part_in((signed.by, *signed.known_as), stored.entry.parties):
            outdate(connection, book, name)
            judge_again(connection, stored.id)
    return made
