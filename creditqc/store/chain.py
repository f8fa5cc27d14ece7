"""Sealing: giving the waiting links their places in the hash chain, and naming its heads."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection, Engine, exc

from creditqc.store.database import Database, query

START = bytes(32)  # stands for the hash before the first link
HEAD = "head"  # the `relation` of a link that is a close's own
BATCH = 5_000

# A link's hash is the SHA-256 of the hash before it in hexadecimal, a newline, and this. Heads that
# are kept elsewhere rest on this form, which can therefore never change.
LINK_TEXT = """
    json_build_array(
        relation, key, book, memo, parent, encode(was, 'hex'), encode(became, 'hex'),
        made_at at time zone 'UTC'
    )::text || chr(10)
"""
_COLUMNS = "relation, key, book, memo, parent, was, became, made_at"


@dataclass(frozen=True, slots=True)
class Head:
    hash: str
    text: bytes  # that which it is the hash of


def lock_chain(connection: Connection, *, wait: bool = True) -> None:
    """Sealers take turns; no writer waits for them. It takes no snapshot, so a repeatable-read
    transaction that starts with it sees the chain's true end."""
    query(connection, f"lock table chain in share row exclusive mode {'' if wait else 'nowait'}")


def seal(connection: Connection) -> str:
    """Seal every link that is committed or is this transaction's own. Returns the head."""
    lock_chain(connection)
    position, previous = _end(connection)
    [(newest,)] = query(connection, "select max(link_id) from unsealed")
    waiting = f"""
        select link_id, {LINK_TEXT} as text from unsealed
        where link_id > :after and link_id <= :newest order by link_id limit {BATCH}
    """
    move = f"""
        with moved as (
            delete from unsealed where link_id = any(cast(:ids as bigint[])) returning *
        )
        insert into chain
        select :position + n, {_COLUMNS}, hash
        from unnest(cast(:ids as bigint[]), cast(:hashes as bytea[]))
            with ordinality placed (link_id, hash, n)
        join moved using (link_id)
    """
    after = 0
    while links := query(connection, waiting, after=after, newest=newest):
        hashes = []
        for link in links:
            previous = hashlib.sha256(_hashed(previous, link.text)).digest()
            hashes.append(previous)
        ids = [link.link_id for link in links]
        query(connection, move, ids=ids, hashes=hashes, position=position)
        position, after = position + len(links), ids[-1]
    return previous.hex()


def seal_if_free(db: Engine, *, at_most: int | None = None) -> None:
    """After work that is committed already, and so must not fail or wait on this account. What is
    left, because another is sealing or more than `at_most` links wait, goes in the next seal."""
    try:
        with db.begin() as connection:
            too_many = "select from unsealed order by link_id offset :n limit 1"
            if at_most is None or not query(connection, too_many, n=at_most):
                lock_chain(connection, wait=False)
                seal(connection)
    except exc.OperationalError:
        return


@contextmanager
def sealed_transaction(db: Engine) -> Iterator[Connection]:
    """A transaction whose links are sealed straight after it, unless a run is at work and has
    left more than a person should wait for."""
    with db.begin() as connection:
        yield connection
    seal_if_free(db, at_most=BATCH)


def seal_under_name(connection: Connection, name: str, vouched: bytes | None) -> Head:
    """Seal, and end with a link that carries this name and the hash of something outside."""
    seal(connection)
    position, previous = _end(connection)
    own = f"""
        select cast('{HEAD}' as text) as relation, cast(:name as text) as key,
            null as book, null as memo, null as parent, cast(null as bytea) as was,
            cast(:vouched as bytea) as became, cast(:at as timestamptz) as made_at
    """
    [(now,)] = query(connection, "select to_json(clock_timestamp())")
    link = {"name": name, "vouched": vouched, "at": now}
    [(text,)] = query(connection, f"select {LINK_TEXT} from ({own}) own", **link)
    hashed = _hashed(previous, text)
    head = hashlib.sha256(hashed).digest()
    add = f"insert into chain select :position, *, :hash from ({own}) own"
    query(connection, add, position=position + 1, hash=head, **link)
    return Head(head.hex(), hashed)


def heads_named(db: Database, name: str) -> list[str]:
    """The oldest first."""
    statement = f"""
        select hash from chain where relation = '{HEAD}' and key = :name order by position
    """
    return [found.hex() for (found,) in query(db, statement, name=name)]


def _end(connection: Connection) -> tuple[int, bytes]:
    last = query(connection, "select position, hash from chain order by position desc limit 1")
    return (last[0].position, last[0].hash) if last else (0, START)


def _hashed(previous: bytes, text: str) -> bytes:
    return f"{previous.hex()}\n{text}".encode()
