"""Open the database, bring its schema up to date, and send it statements."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib.resources import files
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection, Engine, Row, create_engine, exc, text
from tenacity import retry, retry_if_exception, stop_after_delay, wait_exponential

from creditqc.errors import SetupError

CONNECTIONS = 8
PATIENCE = 90  # seconds for a restarting database to come back

Record = Row[*tuple[Any, ...]]

sql = lru_cache(maxsize=256)(text)


def open_database(url: str, *, read_only: bool = False) -> Engine:
    """An engine on a database whose schema is this release's. The caller disposes of it."""
    # Errors reach logs, so they must not repeat the customers' text in a statement's parameters.
    db = create_engine(url, pool_size=CONNECTIONS, hide_parameters=True, pool_pre_ping=read_only)
    migrate(db)
    return db.execution_options(postgresql_readonly=True) if read_only else db


def migrate(db: Engine) -> None:
    folder = files("creditqc.sql") / "migrations"
    known = {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir()}
    with db.begin() as connection:
        if _applied(connection, known) == set(known):
            return
        lock(connection, "migrate")
        try:
            connection.exec_driver_sql(
                "create table if not exists migrations"
                " (name text primary key, applied_at timestamptz not null default now())"
            )
            for name in sorted(set(known) - _applied(connection, known)):
                connection.execution_options(no_parameters=True).exec_driver_sql(known[name])
                connection.execute(sql("insert into migrations values (:name)"), {"name": name})
        except exc.DBAPIError as error:
            raise SetupError(f"Could not set up the database: {first_line(error)}.") from None


def _applied(connection: Connection, known: Mapping[str, str]) -> set[str]:
    if connection.scalar(sql("select to_regclass('migrations')")) is None:
        return set()
    applied = set(connection.scalars(sql("select name from migrations")))
    if newer := sorted(applied - set(known)):
        raise SetupError(
            f"The database has migration {newer[-1]}, from a newer creditqc than this one. "
            "Upgrade creditqc."
        )
    return applied


def first_line(error: exc.DBAPIError) -> str:
    """Postgres puts row values in the lines that follow."""
    return str(error.orig).strip().partition("\n")[0]


def _connection_lost(error: BaseException) -> bool:
    if not isinstance(error, exc.OperationalError):
        return False
    state = getattr(error.orig, "sqlstate", None) or "08"
    return error.connection_invalidated or state.startswith(("08", "40", "57P"))


# For work that can safely be done twice: a commit can succeed and its answer be lost.
patiently = retry(
    retry=retry_if_exception(_connection_lost),
    stop=stop_after_delay(PATIENCE),
    wait=wait_exponential(multiplier=0.1, max=2),
    reraise=True,
)


@patiently
def query(db: Engine, statement: str, **parameters: object) -> Sequence[Record]:
    """One statement in one round trip, as its own transaction. It must be safe to repeat."""
    with db.connect() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        result = connection.execute(sql(statement), parameters)
        return result.all() if result.returns_rows else ()


def as_json(value: object) -> str:
    """Dataclasses, dates and decimals included. Decimals go as strings, and so stay exact."""
    return to_json(value).decode()


def insert(connection: Connection, table: str, rows: Iterable[Mapping[str, object]]) -> None:
    """Add rows that give every column, in one statement. Those already there are left alone."""
    statement = (
        f"insert into {table} select * from json_populate_recordset(null::{table}, :rows)"
        " on conflict do nothing"
    )
    connection.execute(sql(statement), {"rows": as_json(list(rows))})


def lock(connection: Connection, name: str) -> None:
    """Take turns with other commands, until this transaction ends."""
    connection.execute(sql("select pg_advisory_xact_lock(:key)"), {"key": _lock_key(name)})


@contextmanager
def claim(db: Engine, name: str) -> Iterator[bool]:
    """Whether this process is the only one at work on `name`. A crash gives the claim up."""
    with db.connect() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        try:
            key = {"key": _lock_key(name)}
            yield bool(connection.scalar(sql("select pg_try_advisory_lock(:key)"), key))
        finally:
            connection.invalidate()  # ending the session frees the lock, even after a restart


def _lock_key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"creditqc {name}".encode()).digest()[:8], signed=True)
