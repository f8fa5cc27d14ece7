"""A program written against release 0.1.0 keeps working."""

import dataclasses
import inspect
import json
import pkgutil
import signal
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
import yaml

import creditqc as library
from tests.installed import Command, finish, wait_for
from tests.promises.release import (
    CHECKS,
    INTERFACE,
    RELEASED,
    WORDING,
    losses,
    objects,
    printed,
    results_lost,
    together,
)
from tests.standin import HANG

UNPROMISED = WORDING | {"id"}


@pytest.fixture
def offline(tmp_path):
    """The command, for what needs no service."""
    return Command(CREDITQC_HOME=tmp_path)


def checked(name):
    return objects(printed(f"check/{name}.jsonl"))


def test_the_comparison_allows_additions_and_nothing_else():
    released = {"a": [{"b": 1}], "error": "so", "lines": [1]}
    assert losses(released, released | {"a": [{"b": 2}, {"b": 1, "c": 3}], "d": 4}) == []
    assert losses(released, released | {"error": "thus"}, WORDING) == []
    for change in ({"a": []}, {"a": [{}]}, {"a": [{"b": "1"}]}, {"error": None}, {"lines": [1, 2]}):
        assert losses(released, released | change, WORDING), change


def test_every_command_takes_its_released_flags(offline):
    # With --help no value is looked at, but an unknown flag is still refused.
    offline("check", "--no-such-flag", "--help", exits=2)
    for command, flags in INTERFACE["commands"].items():
        given = (f"{flag}1" if flag.endswith("=") else flag for flag in flags)
        assert "Usage:" in offline.prints(command, *given, "--help")
    assert offline("--version").stdout.strip() == library.__version__
    assert "check" in offline("-h").stdout


@pytest.mark.parametrize("name", CHECKS)
def test_check_prints_all_that_it_did(offline, name):
    assert results_lost(checked(name), offline.json("check", *CHECKS[name]), UNPROMISED) == []


def test_the_released_default_policy_is_a_usable_policy_file(offline):
    today = offline.json("check", *CHECKS["packets"], "--policy", "printed/policy.toml")
    assert results_lost(checked("packets"), today, UNPROMISED) == []


def test_bad_input_exits_1_and_wrong_usage_2(offline, tmp_path):
    [torn] = offline.json("check", "inbox/torn.txt", exits=1)
    assert (torn["memo"], torn["status"], torn["recommendation"]) == (None, "unchecked", None)
    wrong = [
        ("check", tmp_path),
        ("check", "packets", "--reader", "no-such-reader"),
        ("check", "packets", "--policy", "rates.toml"),
        ("no-such-command",),
    ]
    assert together(offline, wrong, exits=2) == [""] * len(wrong)


def test_an_interrupt_exits_130(offline, standin):
    standin.behave = lambda *_: HANG
    asking = offline.given(CREDITQC_MODEL="stand-in", OPENAI_BASE_URL=standin.url)
    process = asking.start("check", "full", "--reader", "model")
    wait_for(lambda: standin.requests or process.poll() is not None)
    process.send_signal(signal.SIGINT)
    finish(process, exits=130)


def test_each_limit_is_still_read(creditqc):
    started = {
        name: creditqc.given(**{name: "plenty"}).start("sql", "select 1")
        for name in INTERFACE["limits"]
    }
    for name, process in started.items():
        assert name in finish(process, exits=2).stderr


def test_a_dask_address_is_still_read(creditqc, prefect_url):
    unusable = creditqc.given(CREDITQC_DASK_ADDRESS="no-such-scheme://")
    assert "CREDITQC_DASK_ADDRESS" in unusable("run", "full", "--reader", "columns", exits=2).stderr


def test_the_home_holds_the_embedded_database(creditqc, home):
    started = "select pg_postmaster_start_time()"
    assert Command(CREDITQC_HOME=home).sql(started) == creditqc.sql(started)


def test_a_run_follows_the_settings_rate_card_and_bands_of_an_env_file(
    database_url, prefect_url, standin, tmp_path, monkeypatch
):
    settings = INTERFACE["limits"] | {
        "CREDITQC_HOME": tmp_path / "home",
        "CREDITQC_DATABASE_URL": database_url,
        "PREFECT_API_URL": prefect_url,
        "CREDITQC_MODEL": "stand-in",
        "OPENAI_BASE_URL": standin.url,
        "OPENAI_API_KEY": "not-a-key",
        "CREDITQC_TEMPERATURE": "0.5",
        "CREDITQC_REASONING_EFFORT": "low",
        "CREDITQC_RATES": RELEASED / "rates.toml",
        "CREDITQC_BANDS": RELEASED / "bands.toml",
    }
    monkeypatch.chdir(tmp_path)
    Path(".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    command = Command()

    results = command.json("run", RELEASED / "packets", "--fresh", exits=1)
    assert [result["status"] for result in results] == ["hold", "hold", "clear"]
    assert (len(standin.requests), standin.most_in_flight) == (4, 1)
    assert standin.keys == {"Bearer not-a-key"}
    sent = {"model": "stand-in", "temperature": 0.5, "reasoning_effort": "low"}
    assert losses(sent, standin.requests[0]) == []
    assert not (tmp_path / "home" / "postgres").exists()

    [cost] = command.sql("select * from run_costs")
    due = int(cost["input_tokens"]) * Decimal("0.40") + int(cost["output_tokens"]) * Decimal("1.60")
    assert Decimal(cost["cost_usd"]) == due / 10**6
    [report] = command.json("score", "--key", RELEASED / "key.csv", exits=1)
    states = {band["metric"]: band["state"] for band in report["bands"]}
    assert states == {"unchecked-memos": "held", "verdict": "held", "cost-per-memo": "breached"}


def test_an_estimate_and_a_cost_need_no_call(upgraded):
    estimate, cost = together(
        upgraded,
        [
            ("run", "--stored", "model", "--reader", "local", "--estimate", "--json"),
            ("cost", "--run-id", "model", "--model", "gpt-4.1-mini", "--memos", 20_000),
        ],
    )
    assert losses(json.loads(printed("estimate.json")), json.loads(estimate)) == []
    assert "gpt-4.1-mini" in cost


def test_the_python_names_and_the_arguments_of_check():
    names = {"Finding", "LineResult", "Result", "SetupError", "__version__", "check"}
    assert names <= set(library.__all__) and names <= set(dir(library))
    paths, *optional = inspect.signature(library.check).parameters.values()
    released = [("reader", "local"), ("policy", None), ("mapping", None)]
    assert paths.name == "paths"
    assert [(argument.name, argument.default) for argument in optional[:3]] == released
    inspect.signature(library.check).bind("packets")
    for one_or_many in ("full", Path("full"), iter([Path("full")])):
        assert [result.memo for result in library.check(one_or_many, "columns")] == ["CM-270004"]
    with pytest.raises(library.SetupError):
        library.check(["full"], reader="no-such-reader")


def test_python_results_keep_their_attributes_and_types():
    policy, mapping = "example/policy.toml", Path("example/mapping.toml")
    results = library.check(["example/ledger"], policy=policy, mapping=mapping)
    as_json = json.loads(json.dumps([result.to_json() for result in results]))
    assert results_lost(checked("example"), as_json, UNPROMISED) == []

    held, duplicate = results[1], results[4]
    line, finding = held.lines[0], duplicate.findings[0]
    for name, found in (("Result", held), ("LineResult", line), ("Finding", finding)):
        assert isinstance(found, getattr(library, name))
        assert [
            wanted for wanted in INTERFACE["attributes"][name] if not hasattr(found, wanted)
        ] == []
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(found, dataclasses.fields(found)[0].name, None)

    gross = Decimal("514.08")
    assert (held.status, held.recommendation, held.hold_lines) == ("hold", "HOLD", [1])
    assert (held.memo_date, held.customer) == (date(2026, 7, 8), "Kestrel Mills")
    assert held.gross == held.amount_at_issue_total == line.gross == line.amount_at_issue == gross
    assert (line.held, line.verdict, line.reason) == (True, "PERIOD-OUTSIDE-INVOICE", "return")
    assert (line.invoice, line.period_end, line.tier_needed) == (
        "R-2041",
        date(2026, 7, 3),
        "tier-1",
    )
    assert (line.cited.text, line.reading.reason) == (line.citation, "return")
    assert [check.rule for check in line.checks if check.breached] == ["C-4"]
    assert (finding.kind, finding.other_memo, finding.dismissal) == ("duplicate", "G-311", None)
    assert duplicate.open_findings == list(duplicate.findings)
    assert duplicate.with_findings([]).status == "clear"


def test_a_released_prefect_yaml_names_flows_that_take_its_parameters():
    deployments = yaml.safe_load(Path("prefect.yaml").read_text())["deployments"]
    assert [deployment["name"] for deployment in deployments] == list(INTERFACE["flows"])
    for deployment in deployments:
        flow = pkgutil.resolve_name(deployment["entrypoint"])
        released, signature = INTERFACE["flows"][deployment["name"]], inspect.signature(flow.fn)
        assert flow.name == deployment["name"]
        assert list(signature.parameters)[: len(released)] == released
        assert not any(signature.parameters[name].default for name in released)
        signature.bind()
        flow.validate_parameters(deployment.get("parameters", {}))
