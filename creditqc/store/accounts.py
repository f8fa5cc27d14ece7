"""Accounts, their password hashes, and the log of changes to them."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from creditqc.domain.accounts import Account, name_key
from creditqc.domain.actor import Role
from creditqc.store.database import Database, ResultRow, query


@dataclass(frozen=True, slots=True)
class AccountChange:
    account: str
    change: str
    by: str
    at: datetime


def any_account(db: Database) -> bool:
    """Disabled ones count: disabling the last account must not open the board."""
    return bool(query(db, "select 1 from accounts limit 1"))


def all_accounts(db: Database) -> list[Account]:
    return [account_from(row) for row in query(db, "select * from accounts order by name_key")]


def assignable(db: Database) -> list[str]:
    """Those who can be given a memo to work on."""
    in_use = (account for account in all_accounts(db) if not account.disabled)
    return [account.name for account in in_use if account.role is not Role.AUDITOR]


def find_account(db: Database, name: str) -> Account | None:
    key = name_key(name)
    if not key.isprintable():  # no account has such a name, and Postgres may refuse it
        return None
    rows = query(db, "select * from accounts where name_key = :key", key=key)
    return account_from(rows[0]) if rows else None


def account_from(row: ResultRow) -> Account:
    return Account(row.name, Role(row.role), tuple(row.known_as), row.disabled)


def save_account(connection: Connection, account: Account) -> None:
    query(
        connection,
        """
        insert into accounts values (:name, :key, :role, :known_as, :disabled)
        on conflict (name) do update set role = :role, known_as = :known_as, disabled = :disabled
        """,
        name=account.name,
        key=name_key(account.name),
        role=account.role.value,
        known_as=list(account.known_as),
        disabled=account.disabled,
    )


def password_hash(db: Database, account: str) -> str:
    [row] = query(db, "select hash from board_auth.passwords where account = :name", name=account)
    return str(row.hash)


def save_password_hash(connection: Connection, account: str, hashed: str) -> None:
    statement = """
        insert into board_auth.passwords values (:name, :hash)
        on conflict (account) do update set hash = :hash
    """
    query(connection, statement, name=account, hash=hashed)


def log_change(connection: Connection, account: str, change: str, by: str) -> None:
    statement = """
        insert into account_changes (account, change, changed_by) values (:name, :change, :by)
    """
    query(connection, statement, name=account, change=change, by=by)


def account_changes(db: Database, account: str | None = None) -> list[AccountChange]:
    statement = """
        select account, change, changed_by, changed_at from account_changes
        where account = coalesce(:name, account) order by change_id
    """
    return [AccountChange(*row) for row in query(db, statement, name=account)]
