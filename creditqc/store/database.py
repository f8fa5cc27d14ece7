"""Send the database statements, and ride out its restarts."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection, Engine, Row, exc, text
from tenacity import retry, retry_if_exception, stop_after_delay, wait_exponential

APPLICATION = "creditqc"  # chained tables take writes only from connections of this name
PATIENCE = 90  # seconds for a restarting database to come back

ResultRow = Row[*tuple[Any, ...]]
Database = Engine | Connection  # a connection is in a transaction, which the statement joins

sql = lru_cache(maxsize=256)(text)


def first_line(error: exc.DBAPIError) -> str:
    """Postgres puts row values in the lines that follow."""
    return str(error.orig).strip().partition("\n")[0]


def _connection_lost(error: BaseException) -> bool:
    if not isinstance(error, exc.OperationalError):
        return False
    state = getattr(error.orig, "sqlstate", None) or "08"
    return error.connection_invalidated or state.startswith(("08", "40", "57P"))


# For work that can safely be done twice: a commit can succeed and its answer be lost.
retry_on_disconnect = retry(
    retry=retry_if_exception(_connection_lost),
    stop=stop_after_delay(PATIENCE),
    wait=wait_exponential(multiplier=0.1, max=2),
    reraise=True,
)


def query(db: Database, statement: str, **parameters: object) -> Sequence[ResultRow]:
    """Outside a transaction it is one round trip, and must be safe to repeat."""
    if isinstance(db, Engine):
        return _query_alone(db, statement, parameters)
    result = db.execute(sql(statement), parameters)
    return result.all() if result.returns_rows else ()


@retry_on_disconnect
def _query_alone(db: Engine, statement: str, parameters: dict[str, object]) -> Sequence[ResultRow]:
    with db.connect() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        return query(connection, statement, **parameters)


def answers(db: Engine) -> bool:
    """One try, with no waiting for a restart."""
    try:
        with db.connect() as connection:
            return bool(query(connection, "select true"))
    except exc.SQLAlchemyError:
        return False


def verbatim(connection: Connection, statements: str) -> Sequence[ResultRow]:
    """For SQL with no parameters, in which `:` and `%` are only themselves."""
    result = connection.exec_driver_sql(statements, execution_options={"no_parameters": True})
    return result.all() if result.returns_rows else ()


def fields_of(row: ResultRow, **converted: object) -> dict[str, Any]:
    """A row's columns by name, with `converted` in the place of some."""
    return {**row._asdict(), **converted}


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


def lock(connection: Connection, name: str, *, shared: bool = False) -> None:
    """Take turns with other commands, until this transaction ends."""
    function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    query(connection, f"select {function}(:key)", key=_lock_key(name))


def _lock_key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"creditqc {name}".encode()).digest()[:8], signed=True)
