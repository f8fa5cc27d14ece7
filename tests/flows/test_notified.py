"""Notices from whole runs: the command's, and the flow that a schedule starts."""

import itertools
import subprocess
import sys

from creditqc.corpus import generate
from creditqc.store.database import query
from tests.inboxes import webhook
from tests.packets import write_queue
from tests.standin import answers_rightly, error
from tests.watching import FlowRun


def test_a_run_that_stops_and_then_ends_says_so_and_a_failed_notice_changes_nothing(
    with_model, standin, prefect_url, db
):
    standin.behave = lambda *_: error(429, "insufficient_quota")
    with webhook() as hook, webhook(itertools.repeat(500)) as broken:
        told = with_model.given(CREDITQC_NOTIFY=f"{hook.url} {broken.url}", CREDITQC_CANARIES=0)
        told("run", write_queue(6), "--run-id", "r", exits=1)
        standin.behave = answers_rightly
        done = told("run", "--run-id", "r")

    stopped, ended = hook.received
    assert stopped["title"] == "creditqc: run r stopped, and 6 memos wait in the book main"
    assert "quota" in stopped["message"] and "creditqc run --run-id r" in stopped["message"]
    shown = FlowRun.of(prefect_url, db, "r")
    assert ended["title"].startswith("creditqc: run r ended") and shown.id in ended["message"]
    assert not any(it.memo.customer in str(hook.received) for it in generate(6))
    assert "address 2 (JSON) was refused" in done.stderr and shown.state["type"] == "COMPLETED"
    tables = query(db, "select schema_to_xml('public', true, true, '')::text")
    assert "secret-of-the-hook" not in str([done, shown.logs, tables])


def test_input_that_cannot_be_used_is_told_of_without_its_name(creditqc):
    with webhook() as hook:
        done = creditqc.given(CREDITQC_NOTIFY=hook.url)("run", "Acme Freight.csv", exits=2)
    [notice] = hook.received
    assert "Acme" in done.stderr and "Acme" not in str(notice)
    assert notice["title"].endswith("failed") and "input could not be found" in notice["message"]


def test_the_deployed_flow_tells_of_unchecked_memos(creditqc, prefect_url):
    queue = write_queue(2)
    (queue / "Acme Freight.txt").write_text(next(iter(generate(1))).memo.packet[:40])
    script = f"""
import asyncio
from creditqc.flows.month_end import month_end
asyncio.run(month_end([{str(queue)!r}], run_id="r", reader="keywords", return_state=True))
"""
    with webhook() as hook:
        given = creditqc.given(
            CREDITQC_NOTIFY=hook.url, PREFECT_API_URL=prefect_url, PREFECT_HOME=queue.parent / "p"
        )
        subprocess.run([sys.executable, "-c", script], env=given.environment, check=True)
    [notice] = hook.received
    assert notice["title"].startswith("creditqc: run r failed") and "Acme" not in str(notice)
    assert "1 memo could not be checked." in notice["message"]
