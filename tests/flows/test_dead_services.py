"""The database or Prefect goes for good in a run, which ends with a plain message and a notice."""

from urllib.parse import urlsplit

import pytest
from sqlalchemy import make_url

from creditqc.store.database import query
from tests.inboxes import webhook
from tests.installed import finish, wait_for
from tests.packets import write_queue
from tests.relay import relay

IMPATIENT = "from creditqc.flows import watchdog; watchdog.PATIENCE, watchdog.ASK_EVERY = 10, 0.5"


@pytest.mark.parametrize(
    ("service", "fate"), [("database", "dead"), ("database", "hung"), ("Prefect server", "dead")]
)
def test_a_service_that_has_gone(with_model, prefect_url, database_url, standin, service, fate):
    direct, prefect = make_url(database_url), urlsplit(prefect_url)
    with (
        relay(f"{direct.query['host']}/.s.PGSQL.5432") as to_postgres,
        relay((prefect.hostname, prefect.port)) as to_prefect,
        webhook() as hook,
    ):
        postgres = f"postgresql://creditqc@127.0.0.1:{to_postgres.port}/{direct.database}"
        relayed = with_model.given(
            CREDITQC_DATABASE_URL=postgres,
            PREFECT_API_URL=f"http://127.0.0.1:{to_prefect.port}/api",
            PREFECT_HOME="prefect",
            CREDITQC_NOTIFY=hook.url,
            CREDITQC_CONCURRENCY=1,
            CREDITQC_CANARIES=0,
        )
        standin.latency = 1
        process = relayed.after(IMPATIENT).start("run", write_queue(40), "--run-id", "r")
        wait_for(lambda: standin.requests)
        getattr(to_postgres if service == "database" else to_prefect, fate).set()
        said = finish(process, exits=2).stderr
    expected = (
        f"The {service} has not answered for 10 seconds. "
        "To go on from here: creditqc run --run-id r"
    )
    assert said == f"creditqc: {expected}\n"
    assert [notice["message"] for notice in hook.received] == [expected]


def test_a_database_with_no_room_left(with_model, db, standin):
    full = """
        create function full_disk() returns trigger language plpgsql as $$ begin
            raise 'could not extend file: No space left on device' using errcode = 'disk_full';
        end $$;
        create trigger full_disk before insert on results execute function full_disk()
    """
    query(db, full)
    creditqc = with_model.given(CREDITQC_CANARIES=0)
    said = creditqc("run", write_queue(3), "--run-id", "r", exits=2).stderr
    assert "No space left on device\nTo go on from here: creditqc run --run-id r" in said
    query(db, "drop function full_disk cascade")
    creditqc("run", "--run-id", "r")
    assert len(standin.requests) == 3


def test_a_prefect_server_that_refuses_the_login(creditqc, prefect_url, tmp_path):
    refused = creditqc.given(
        CREDITQC_HOME=tmp_path, PREFECT_API_URL=prefect_url, PREFECT_API_AUTH_STRING="not:it"
    )
    said = refused("run", write_queue(1), "--reader", "columns", exits=2).stderr
    assert "HTTP 401. Check PREFECT_API_AUTH_STRING" in said
