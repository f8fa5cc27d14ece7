"""What the names in a command stand for: a person, a memo and a record.

A command has no sign-in, so a name is taken on trust. Where it is an account's, the account's other
names and its limits apply.
"""

import re

from creditqc.app.permissions import require, why_not_record
from creditqc.app.refusals import NotAllowedError, NotFoundError
from creditqc.app.review import find_memo
from creditqc.domain.accounts import checked_name
from creditqc.domain.actor import Actor
from creditqc.domain.memo import MAIN_BOOK
from creditqc.domain.records import Signature
from creditqc.domain.text import tidy
from creditqc.errors import SetupError
from creditqc.store.accounts import any_account, assignable, find_account
from creditqc.store.arrivals import nameless_errors
from creditqc.store.database import Database
from creditqc.store.entries import latest_entries
from creditqc.store.findings import dismissal_of, stored_finding_id
from creditqc.store.seen import SeenVersion


def sign(db: Database, by: str, why: str) -> Signature:
    return Signature.of(actor_named(db, by), why)


def actor_named(db: Database, by: str) -> Actor:
    """Never an account that could record nothing on the board."""
    if not (name := tidy(by).strip()):
        raise SetupError("--by needs a name, and cannot be blank.")
    account = find_account(db, name)
    if account is None:
        return Actor(name)
    if account.disabled:
        raise NotAllowedError(f"{account.name}'s account is disabled.")
    require(why_not_record(account.actor))
    return Actor(account.name, None, account.known_as)


def assignee_named(db: Database, name: str) -> Actor:
    if not any_account(db):
        return Actor(checked_name(name))
    account = find_account(db, name)
    if account is None or account.disabled:
        raise NotFoundError(f"--to must be one of {', '.join([*assignable(db), 'none'])}.")
    return account.actor


def current_version(db: Database, name: str, book: str | None) -> SeenVersion:
    """Of the newest memo with this id, or else of the unreadable file with this name."""
    if not latest_entries(db, name):
        errors = nameless_errors(db, book or MAIN_BOOK)
        if files := [entry.entry_id for entry, _ in errors if entry.source == name]:
            return SeenVersion(max(files))
    return SeenVersion(find_memo(db, name, book)[0])


def record_named(db: Database, name: str) -> int:
    if re.fullmatch(r"[0-9]{1,18}", name):
        return int(name)
    if record_id := dismissal_of(db, stored_finding_id(db, name) or name):
        return record_id
    raise NotFoundError(
        f"{name} is no record's id, and no dismissed finding's. `creditqc show MEMO` lists both."
    )
