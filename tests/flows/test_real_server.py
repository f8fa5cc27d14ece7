"""Opt-in: a real OpenAI-compatible server, whose address is given in CREDITQC_TEST_SERVER.

A tiny model answers badly. What is tested is that its replies are stored, and that the bad ones
end as `unchecked` or `unread`.
"""

import json
import os

import pytest

from creditqc.store.database import query
from tests.packets import write_queue

URL, MODEL = os.environ.get("CREDITQC_TEST_SERVER"), os.environ.get("CREDITQC_TEST_MODEL", "local")


@pytest.mark.skipif(not URL, reason="set CREDITQC_TEST_SERVER to a model server's URL")
@pytest.mark.parametrize("reader", ["model", "model-full"])
def test_real_replies_are_stored_and_bad_ones_clear_nothing(creditqc, prefect_url, db, reader):
    real = creditqc.given(
        OPENAI_BASE_URL=URL,
        CREDITQC_MODEL=MODEL,
        CREDITQC_CANARIES=0,
        CREDITQC_CONCURRENCY=1,
        CREDITQC_TIMEOUT=600,
    )
    printed, errors = real.start("run", write_queue(1), "--reader", reader, "--json").communicate()
    results = [json.loads(line) for line in printed.splitlines()]
    assert len(results) == 1 and "Traceback" not in errors, errors

    replies = query(db, "select body, input_tokens from replies where fault is null")
    assert replies and all(b"choices" in body and tokens for body, tokens in replies)
    unread = """
        select status from entry_status join line_results using (receipt_id)
        where channel = 'columns'
    """
    assert ("clear",) not in query(db, unread)
    print(
        reader,
        [(it["status"], it["error"], [x["message"] for x in it["findings"]]) for it in results],
    )
