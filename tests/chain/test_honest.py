"""`verify` passes on an honest database, whatever it has been through."""

import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import exc, make_url

from creditqc.app import decisions, undo
from creditqc.app.manifest import seal_close
from creditqc.app.run_request import RunRequest, describe_run
from creditqc.app.verify import seal_now, verify_database
from creditqc.embedded.postgres import for_psql
from creditqc.errors import SetupError
from creditqc.settings import Settings
from creditqc.store import chain
from creditqc.store.database import query, verbatim
from creditqc.store.guards import migrating
from creditqc.store.migrations import open_database
from tests.chain.conftest import copy_of, on_its_own_invoice
from tests.memos import line, memo
from tests.runs import SIGNED, read_line, run, seen, store
from tests.tampering import at_psql

COMMENT = "insert into records (kind, recorded_by, why) values ('comment', 'Cora', 'Seen')"


def intact(db, *heads):
    report = verify_database(db, heads)
    assert report.problems == []
    return report.state


def test_a_run_a_resume_and_what_people_record_are_each_sealed(db, head):
    assert intact(db, head).head == head
    unfinished = describe_run(RunRequest(run_id="again", reader="keywords"), Settings())
    store(db, unfinished, [memo(id="FIRST"), memo(id="THIRD")])
    assert intact(db, head).unsealed
    run(db, [memo(id="THIRD"), memo(line("50.00", "5.00", 1), id="FIRST")], run_id="again")
    assert not intact(db, head).unsealed
    read_line(db, "CLEAR", 1, "goodwill")
    undo.undo(db, query(db, "select max(record_id) from records")[0][0], SIGNED)
    assert not intact(db, head).unsealed


def test_runs_people_sealing_and_verifying_can_all_go_on_at_once(db, head, monkeypatch):
    monkeypatch.setattr(chain, "BATCH", 7)

    def a_run(n):
        own = [on_its_own_invoice(f"M-{n}-{k}") for k in range(6)]
        run(db, [*own, memo(id=f"SAME-{n}"), memo(id="TWICE")])

    def a_close(n):
        decisions.comment(db, seen(db, "HELD"), SIGNED)
        with db.begin() as connection:
            kept = seal_close(connection, "again")
        intact(db, kept)
        return kept

    with ThreadPoolExecutor(5) as pool:
        runs = [pool.submit(a_run, n) for n in range(3)]
        heads = list(pool.map(a_close, range(4)))
    assert [done.result() for done in runs] == [None] * 3
    assert intact(db, head, *heads).memos == 8 + 3 * 7
    assert set(chain.heads_named(db, "again")) == set(heads)


def test_no_writer_waits_for_a_seal_and_no_seal_for_a_writer(db):
    with db.begin() as slow, db.begin() as sealer:
        query(slow, COMMENT)  # its link has the lower id, and is committed last
        query(db, COMMENT)
        verbatim(sealer, "set local lock_timeout = '20s'")
        kept = seal_close(sealer, "held open")
        run(db, [on_its_own_invoice("MEANWHILE")])
    assert intact(db, kept).unsealed
    chain.seal_if_free(db)
    assert not intact(db, kept).unsealed


def test_a_crash_in_the_middle_of_a_seal_loses_no_link(db, head):
    query(db, COMMENT)
    with pytest.raises(exc.OperationalError), db.begin() as connection:
        seal_close(connection, "never committed")
        query(connection, "select pg_terminate_backend(pg_backend_pid())")
    state = intact(db, head)
    assert (state.head, state.unsealed) == (head, 1)
    assert chain.heads_named(db, "never committed") == []


def test_a_later_migration_is_linked_as_the_changes_that_it_made(db, head):
    before = intact(db).links
    with db.begin() as connection, migrating(connection):
        verbatim(connection, "alter table results add empty text")
    assert intact(db, head).unsealed == 0
    with db.begin() as connection, migrating(connection):
        verbatim(
            connection,
            "alter table accounts add filled integer default 1; delete from credits where line = 1"
            " and memo = 'CLEAR'",
        )
    state = intact(db, head)
    assert (state.links, state.unsealed) == (before, 3)


def test_a_dump_restored_under_other_settings_has_the_same_head(db, head, _postgres, tmp_path):
    [(folder,)] = query(db, "select setting from pg_config where name = 'BINDIR'")
    source = for_psql(db.url.render_as_string())
    subprocess.run([f"{folder}/pg_dump", "-Fc", "-f", tmp_path / "dump", source], check=True)
    with copy_of(_postgres, "template0") as url:
        restore = [f"{folder}/pg_restore", "--single-transaction", "-d", for_psql(url)]
        subprocess.run([*restore, tmp_path / "dump"], check=True)
        for setting in (
            "timezone = 'Asia/Kathmandu'",
            "datestyle = 'ISO, DMY'",
            "extra_float_digits = -3",
            "bytea_output = 'escape'",
        ):
            at_psql(db, f"alter database {make_url(url).database} set {setting}")
        restored = open_database(url)
        assert intact(restored, head).head == head
        run(restored, [memo(id="THIRD")])
        assert intact(restored, head).head != head
        restored.dispose()


def test_it_needs_no_superuser_and_verifying_needs_only_to_read(db, _postgres):
    owner, auditor = (f"{role}_{uuid.uuid4().hex}" for role in ("owner", "auditor"))
    at_psql(db, f"create role {owner} login; create role {auditor} login")
    with copy_of(_postgres, f"template0 owner {owner}") as url:
        own = open_database(make_url(url).set(username=owner).render_as_string())
        run(own, [memo(), memo(id="CM-2")])
        at_psql(own, f"grant select on migrations to {auditor}")
        reading = open_database(make_url(url).set(username=auditor).render_as_string())
        with pytest.raises(SetupError, match="may not read"):
            verify_database(reading)
        at_psql(own, f"grant select on all tables in schema public to {auditor}")
        assert intact(reading) == intact(own)
        with pytest.raises(SetupError, match="Could not seal: permission denied"):
            seal_now(reading)
        own.dispose()
        reading.dispose()
    at_psql(db, f"drop role {owner}, {auditor}")
