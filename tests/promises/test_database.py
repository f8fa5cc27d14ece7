"""What release 0.1.0 stored opens whole."""

import json
import re
import subprocess
import sys
from collections import Counter
from urllib.request import ProxyHandler, build_opener

import openpyxl
import pytest
from sqlalchemy import create_engine

from tests.promises.release import (
    EXAMPLE,
    INTERFACE,
    RECEIPTS,
    RUNS,
    SHOWN,
    SIGNED,
    VIEWS,
    WORDING,
    losses,
    model_settings,
    objects,
    printed,
    results_lost,
    table,
)
from tests.tampering import tamper

# A result that is made again has a receipt of its own.
REMADE = WORDING | {"receipt_id"}


@pytest.fixture
def resuming(upgraded, prefect_url, standin):
    return upgraded.given(**model_settings(standin))


def exported(run):
    return objects(printed(f"export/{run}.jsonl"))


def assert_same_table(released, today, name):
    (columns, rows), (columns_today, rows_today) = table(released), table(today)
    assert columns_today[: len(columns)] == columns, name
    kept = Counter(tuple(row[: len(columns)]) for row in rows_today)
    assert kept == Counter(map(tuple, rows)), name


def test_the_views_have_the_same_rows_and_their_columns_come_first(upgraded):
    today = [upgraded.prints("sql", f"select * from {view}") for view in VIEWS]
    for view, text in zip(VIEWS, today, strict=True):
        assert_same_table(printed(f"views/{view}.csv"), text, view)


def test_the_receipts_are_whole(upgraded):
    released, today = (
        {receipt_id: json.loads(receipt) for receipt_id, receipt in table(text)[1]}
        for text in (printed("views/receipts.csv"), upgraded("sql", RECEIPTS).stdout)
    )
    assert losses(released, today) == []


def test_what_was_stored_joins_the_chain(upgraded):
    [report] = upgraded.json("verify")
    assert report["intact"] and report["links"] > 1_000 and report["unsealed"] == 0
    db = create_engine(upgraded.settings["CREDITQC_DATABASE_URL"])
    tamper(db, "update records set why = 'Other' where kind = 'dismissal' and memo = 'G-402'")
    assert "G-402: a person's record was changed" in upgraded("verify", exits=1).stdout


def test_the_named_queries_keep_their_columns(upgraded):
    released = json.loads(printed("queries.json"))
    today = [upgraded.prints("sql", name) for name in released]
    for (name, columns), text in zip(released.items(), today, strict=True):
        assert table(text)[0][: len(columns)] == columns, name


def test_show_has_all_that_it_had(upgraded):
    today = objects("".join(upgraded.prints("show", memo, "--json") for memo in SHOWN))
    assert results_lost(objects(printed("show.jsonl")), today, WORDING | {"detail", "what"}) == []


def test_every_run_exports_what_it_did(upgraded, tmp_path):
    files = [*(f"{run}.jsonl" for run in RUNS), "july.csv", "july.xlsx"]
    for name in files:
        upgraded.prints("export", name.partition(".")[0], tmp_path / name)
    for run in RUNS:
        today = objects((tmp_path / f"{run}.jsonl").read_text())
        assert results_lost(exported(run), today, WORDING) == [], run
    today = (tmp_path / "july.csv").read_text(encoding="utf-8-sig")
    assert_same_table(printed("export/july.csv"), today, "july.csv")
    sheets = openpyxl.load_workbook(tmp_path / "july.xlsx")
    cells = {cell for sheet in sheets for row in sheet.values for cell in row}
    assert {result["memo"] for result in exported("july")} <= cells


def test_every_run_is_scored_again_from_its_stored_key_and_replies(upgraded):
    with_unchecked_memos = ("capped", "killed", "july")
    finished = [run for run in RUNS if run not in with_unchecked_memos]
    reports = {}
    for runs, exits in ((finished, 0), (with_unchecked_memos, 1)):
        texts = [upgraded.prints("score", "--run-id", run, "--json", exits=exits) for run in runs]
        reports |= {report["run_id"]: report for report in map(json.loads, texts)}
    assert set(reports) == set(RUNS)

    # The other arms are read afresh, by readers that may have got better.
    released = json.loads(printed("score.json"))
    assert set(released) <= set(reports["model"])
    own = [metric for metric in released["metrics"] if metric["arm"] == "model"]
    assert own and losses(own, reports["model"]["metrics"]) == []
    for part in ("confusion", "pairs", "bands"):
        assert set(released[part][0]) <= set(reports["model"][part][0])
    verdicts = {"arm": "phrase", "metric": "verdict", "count": 247, "out_of": 247}
    assert losses([verdicts], reports["corpus"]["metrics"]) == []


def test_the_board_serves_the_released_addresses(upgraded):
    with upgraded.start("board", "--host", "127.0.0.1", "--port", 0) as process:
        try:
            address = re.search(r"http://[\d.:]+", process.stdout.readline())
            assert address, process.stderr.read()

            def page(path):
                with build_opener(ProxyHandler({})).open(address[0] + path, timeout=60) as response:
                    return response.read().decode()

            for path, memos in INTERFACE["queues"].items():
                assert sorted(set(re.findall(r">\s*(G-4\d\d)\s*<", page(path)))) == memos, path
            assert "inbox/torn.txt" in page("/")
            assert "CM-2600" in page("/?run=corpus&page=2")
            for memo in SHOWN:
                assert memo in page(f"/memo?id={memo}")
            assert "Checked against the order" in page("/memo?id=G-402")
            assert "CM-260017" in page("/entry/17")
            assert "july" in page("/runs") and "july" in page("/runs?page=1")
            for run in RUNS:
                assert run in page(f"/runs?id={run}")
        finally:
            process.terminate()


@pytest.mark.parametrize(
    "run, paths", [("model", ()), ("model", ("packets",)), ("full", ())], ids=str
)
def test_a_finished_model_run_resumes_with_no_call(resuming, standin, run, paths):
    today = resuming.json("run", *paths, "--run-id", run)
    assert standin.requests == []
    assert results_lost(exported(run), today, WORDING) == []


@pytest.mark.parametrize("run", ["capped", "killed"])
def test_a_stopped_run_goes_on_with_only_what_it_lacks(resuming, standin, run):
    today = resuming.given(CREDITQC_CANARIES=0).json("run", "--run-id", run)
    assert len(standin.requests) == 1
    checked = {result["memo"]: result for result in objects(printed("check/packets.jsonl"))}
    for before, after in zip(exported(run), today, strict=True):
        if before["status"] == "unchecked":
            expected = checked[before["memo"]] | {"receipt_id": after["receipt_id"]}
            assert losses(expected, after, WORDING) == []
        else:
            assert losses(before, after, WORDING) == []


def test_a_new_run_asks_again_since_the_prompt_has_changed(resuming, standin):
    today = resuming.given(CREDITQC_CANARIES=0).json("run", "packets", "--run-id", "again")
    assert len(standin.requests) == len(today)
    assert results_lost(exported("model"), today, REMADE) == []


def test_a_new_run_of_the_ledger_keeps_its_finding_ids_and_what_people_recorded(
    upgraded, prefect_url
):
    today = upgraded.json("run", "inbox", *EXAMPLE, "--reader", "keywords", exits=1)
    assert results_lost(exported("july"), today, REMADE) == []
    assert [{finding["id"] for finding in result["findings"]} for result in today] == [
        {finding["id"] for finding in result["findings"]} for result in exported("july")
    ]
    upgraded("verify")


def test_an_attachment_marked_private_is_still_kept_from_a_model(resuming, standin):
    resuming.given(CREDITQC_CANARIES=0)("run", "inbox/july", *EXAMPLE)
    sent = json.dumps(standin.requests)
    assert "The order was for 18 seats" in sent
    assert "medical leave" not in sent and "northern depot" not in sent


def test_the_deployed_flow_finds_nothing_new_in_what_was_checked(resuming, prefect_url, tmp_path):
    program = (
        "import asyncio; from creditqc.flows.month_end import month_end;"
        "asyncio.run(month_end(paths=['packets', 'inbox/july'], only_new=True,"
        " mapping='example/mapping.toml', policy='example/policy.toml'))"
    )
    environment = resuming.given(PREFECT_API_URL=prefect_url, PREFECT_HOME=tmp_path).environment
    ended = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True
    )
    assert not ended.returncode and "NothingNew" in ended.stderr, ended.stderr


def test_people_go_on_recording_against_released_ids(upgraded):
    [over_credit] = {result["memo"]: result["findings"] for result in exported("july")}["G-405"]
    for arguments in (
        ("dismiss", over_credit["id"], *SIGNED),
        ("dismiss", "--run-id", "july", "--kind", "authority", *SIGNED),
        ("read", "G-409", 1, "--reason", "return", "--period-end", "2026-06-20", *SIGNED),
        ("mark", "G-403", "uptime.pdf", "--as", "outdated", *SIGNED),
    ):
        upgraded.prints(*arguments)
    rows = upgraded.sql(
        "select memo, status, kind from memo_status left join open_findings using (memo)"
        " where memo in ('G-403', 'G-405', 'G-409', 'G-414') order by memo"
    )
    assert [tuple(row.values()) for row in rows] == [
        ("G-403", "hold", ""),
        ("G-405", "clear", ""),
        ("G-409", "hold", ""),
        ("G-414", "review", "self-approval"),
    ]
