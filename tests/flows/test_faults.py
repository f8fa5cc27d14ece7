"""A third of first attempts fail, the run is hit part-way, and it ends as a clean run does."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from creditqc.app.verify import verify_database
from creditqc.corpus import generate
from creditqc.embedded import postgres
from creditqc.settings import Settings
from creditqc.store.database import query
from tests.installed import BIN, Command, finish, wait_for
from tests.packets import write_queue
from tests.standin import FAULTS, fails_a_third_of_first_attempts
from tests.watching import FlowRun

MEMOS, IN_FLIGHT = 60, 6


@pytest.fixture
def flaky(standin):
    standin.behave, standin.latency = fails_a_third_of_first_attempts, 0.3
    return {
        "CREDITQC_MODEL": "stand-in",
        "OPENAI_BASE_URL": standin.url,
        "CREDITQC_CONCURRENCY": IN_FLIGHT,
        "CREDITQC_TIMEOUT": 3,
    }


def part_way(standin):
    wait_for(lambda: standin.answered.total() >= 25)


def assert_as_a_clean_run(results, standin, paid_twice):
    got = [
        [(line["verdict"], line["amount_at_issue"]) for line in result["lines"]]
        for result in results
    ]
    keys = [
        [(line.verdict, str(line.amount_at_issue)) for line in keyed.key]
        for keyed in generate(MEMOS)
    ]
    assert got == keys
    assert {result["status"] for result in results} == {"clear", "review", "hold"}
    assert sum(count - 1 for count in standin.answered.values()) <= paid_twice
    dealt = [
        fails_a_third_of_first_attempts({"messages": [{"content": text}]}, 1)
        for text in standin.asked
    ]
    assert all(fault in dealt for fault in FAULTS)


@pytest.mark.parametrize(
    ("blow", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 130)]
)
def test_the_same_command_finishes_a_run_that_was_killed(
    creditqc, prefect_url, db, standin, flaky, blow, code
):
    creditqc, command = creditqc.given(**flaky), ("run", write_queue(MEMOS), "--run-id", "r")
    process = creditqc.start(*command)
    part_way(standin)
    process.send_signal(blow)
    said = finish(process, code).stderr
    assert blow == signal.SIGKILL or said.endswith("creditqc run --run-id r\n")
    killed = FlowRun.of(prefect_url, db, "r")
    assert ("unchecked",) in query(db, "select status from memo_status")
    assert verify_database(db).problems == []

    assert_as_a_clean_run(creditqc.json(*command), standin, paid_twice=IN_FLIGHT)
    assert (
        len(query(db, "select from results join entries using (entry_id) where not canary"))
        == MEMOS
    )
    assert killed.state["type"] == "CRASHED"
    assert verify_database(db).problems == []


def test_a_run_stops_and_says_so_when_the_process_that_calls_the_model_dies(
    creditqc, db, standin, flaky
):
    process = creditqc.given(**flaky).start("run", write_queue(MEMOS), "--run-id", "r")
    wait_for(lambda: standin.answered.total() >= 12)
    children = psutil.Process(process.pid).children()
    [checker] = [child for child in children if "checker_process" in " ".join(child.cmdline())]
    checker.kill()
    said = finish(process, 1).stderr
    assert "the process that calls the model died" in said and "--run-id r" in said
    never_asked = """
        select status from memo_status where memo not in (
            select memo from entries join calls using (entry_id) join replies using (call_id)
        )
    """
    assert set(query(db, never_asked)) == {("unchecked",)}


def test_a_run_rides_out_a_restart_of_postgres(tmp_path, prefect_url, standin, flaky):
    settings = Settings(home=tmp_path / "home")
    creditqc = Command(CREDITQC_HOME=settings.home, PREFECT_API_URL=prefect_url, **flaky)
    with postgres.database(settings):
        process = creditqc.start("run", write_queue(MEMOS), "--run-id", "r")
        part_way(standin)
        postgres.restart(settings)
        finish(process)
        creditqc("export", "r", "r.jsonl")
        creditqc("verify")
    results = [json.loads(line) for line in (tmp_path / "r.jsonl").read_text().splitlines()]
    assert_as_a_clean_run(results, standin, paid_twice=0)


@contextmanager
def running(command, environment):
    process = subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def test_a_run_on_dask_outlives_one_of_two_workers(
    creditqc, prefect_url, db, standin, flaky, tmp_path
):
    from distributed import Client

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    scheduler = [BIN / "dask", "scheduler", "--host=127.0.0.1", f"--port={port}", "--no-dashboard"]
    worker = [BIN / "dask", "worker", address, "--host=127.0.0.1", "--nthreads=6", "--no-nanny"]
    theirs = creditqc.given(PREFECT_HOME=tmp_path / "prefect").environment
    del theirs["PREFECT_API_AUTH_STRING"]  # it must come with each task
    with ExitStack() as stack:
        stack.enter_context(running([*scheduler, "--dashboard-address=127.0.0.1:0"], theirs))
        workers = [stack.enter_context(running([*worker, "--no-dashboard"], theirs)) for _ in "12"]
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, timeout=60)

        creditqc = creditqc.given(CREDITQC_DASK_ADDRESS=address, **flaky)
        process = creditqc.start("run", write_queue(MEMOS), "--run-id", "r", "--json")
        part_way(standin)
        workers[0].kill()
        printed = finish(process).stdout
        assert_as_a_clean_run(
            list(map(json.loads, printed.splitlines())), standin, paid_twice=IN_FLIGHT // 2
        )
        assert standin.most_in_flight <= IN_FLIGHT
        assert len(FlowRun.of(prefect_url, db, "r").tasks) == MEMOS + 8
        profiling = client.run(lambda dask_worker: "profile" in dask_worker.periodic_callbacks)
        assert list(profiling.values()) == [sys.version_info >= (3, 12)]

        answered = standin.answered.total()
        creditqc = creditqc.given(CREDITQC_CANARIES=0, PREFECT_API_URL=prefect_url)
        hurried = creditqc.after("from creditqc.flows import cluster; cluster.LOOK_EVERY = 2")
        process = hurried.given(PREFECT_HOME=tmp_path / "prefect").start("run", "queue", "--fresh")
        wait_for(lambda: standin.answered.total() >= answered + IN_FLIGHT)
        workers[1].kill()
        assert "no workers left" in finish(process, exits=1).stderr
    assert verify_database(db).problems == []
