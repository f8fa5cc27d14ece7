"""A schedule on services of its own, which are killed under it."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from creditqc.bootstrap import open_store
from creditqc.embedded import sharing
from creditqc.settings import Settings
from creditqc.store.schedules import load_schedules, save_schedule
from tests.inboxes import webhook
from tests.installed import Command, finish, kill_tree, wait_for
from tests.packets import write_queue
from tests.watching import ask

MEMOS, IN_FLIGHT = 40, 4


@pytest.fixture
def own_home(tmp_path):
    yield (home := tmp_path / "home")
    sharing.release(home)


def test_it_fires_is_killed_with_its_services_comes_back_finishes_and_makes_up_a_missed_month(
    own_home, standin, monkeypatch
):
    creditqc = Command(CREDITQC_HOME=own_home, PREFECT_WORKER_QUERY_SECONDS=1)
    standin.latency = 1

    def told(what):
        return wait_for(lambda: [n for n in hook.received if what in n["title"]], 300)[0]

    with webhook() as hook:
        Path(".env").write_text(
            f"CREDITQC_MODEL=stand-in\nOPENAI_BASE_URL={standin.url}\nCREDITQC_CANARIES=0\n"
            f"CREDITQC_CONCURRENCY={IN_FLIGHT}\nCREDITQC_NOTIFY={hook.url}\n"
        )
        [api] = (line.split()[-1] for line in creditqc("up").stdout.splitlines() if "API" in line)
        monkeypatch.setenv("PREFECT_API_AUTH_STRING", (own_home / "prefect/login").read_text())
        due = datetime.now(UTC).replace(second=0, microsecond=0) + timedelta(hours=2)
        cron = f"{due.minute} {due.hour} * * *"
        creditqc("schedule", write_queue(MEMOS, folder="inbox"), "--cron", cron)

        soonest = {"sort": "EXPECTED_START_TIME_ASC", "limit": 1}
        [planned] = wait_for(lambda: ask(api, "flow_runs/filter", **soonest))
        assert datetime.fromisoformat(planned["expected_start_time"]) == due
        is_due = {"type": "SCHEDULED", "state_details": {"scheduled_time": planned["created"]}}
        ask(api, f"flow_runs/{planned['id']}/set_state", state=is_due, force=True)
        wait_for(lambda: standin.answered.total() >= 10, 300)
        kill_tree(*(service.pid() for service in sharing.running(own_home)))
        wait_for(lambda: not sharing.running(own_home))
        assert standin.answered.total() < MEMOS and not hook.received

        standin.latency = 0
        back = creditqc.start("up", "--foreground")
        try:
            assert "It is being resumed" in told("was found dead")["message"]
            assert f"This run: {MEMOS} memos" in told("ended")["message"]
            assert len(standin.asked) == MEMOS and len(standin.requests) <= MEMOS + IN_FLIGHT
            assert len(creditqc.sql("runs")) == 1

            with open_store(Settings(home=own_home)) as db:
                [schedule] = load_schedules(db)
                long_ago = schedule.set_at - timedelta(days=70)
                kill_tree(sharing.Server(own_home, "Worker").pid())
                save_schedule(db, replace(schedule, book="uk", cron="0 22 L * *", set_at=long_ago))
            wait_for(lambda: any("in the book uk" in n["title"] for n in hook.received), 300)
            missed = ask(api, "flow_runs/filter", flow_runs={"tags": {"all_": ["missed"]}})
            assert "uk" in [flow_run["parameters"]["book"] for flow_run in missed]

            creditqc("schedule", "--remove", "--book", "uk")
            wait_for(lambda: [d["name"] for d in ask(api, "deployments/filter")] == ["book-main"])
        finally:
            back.terminate()
            said = finish(back)
    assert "Worker stopped. Starting again." in said.stderr
    assert "Stopped the worker, Prefect and Postgres." in said.stdout
    assert not sharing.running(own_home)
