import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from creditqc.cli import app
from creditqc.importers.packets.render import render
from tests.importers.ledger.ledgers import save_csv, tables
from tests.installed import Command
from tests.memos import as_packet, line, memo
from tests.packets import write_queue
from tests.runs import model_settings, run
from tests.standin import error

SIGNED = "--by", "A Controller", "--why", "Looked at the order"


@pytest.fixture
def plain(tmp_path):
    """With nothing configured, and a home that must stay untouched."""
    yield Command(CREDITQC_HOME=tmp_path / "home")
    assert not (tmp_path / "home" / "postgres").exists()


def packet(name, it):
    Path(name).write_text(render(it))
    return name


def test_every_command_has_help_with_an_example():
    assert all("Example: creditqc " in it.callback.__doc__ for it in app.registered_commands)


def test_no_command_can_change_a_memo():
    assert {it.callback.__name__ for it in app.registered_commands} == {
        *("check", "run", "score", "probe", "cost", "sql", "show", "export", "board", "policy"),
        *("dismiss", "read", "mark", "withdraw", "up", "down", "init", "schedule", "notify"),
        *("decide", "comment", "assign", "undo", "close", "explain", "answer", "verify"),
    }


def test_check_prints_one_object_a_memo_and_a_hold_is_not_an_error(plain):
    [result] = plain.json("check", packet("a.txt", memo(line("101.50"))), "--reader", "columns")
    assert (result["status"], result["amount_at_issue_total"], result["source"]) == (
        "hold",
        "1.50",
        "a.txt",
    )
    assert result["lines"][0]["term"] == "credit-arithmetic" and result["schema_version"] == 1
    assert result["findings"][0]["kind"] == "unread"


def test_check_exits_1_for_an_unchecked_memo_and_shows_markup_as_text(plain):
    Path("b.txt").write_text("Dear all,")
    done = plain("check", packet("a.txt", memo(line("9.00"), id="[red]CM[/]")), "b.txt", exits=1)
    assert "b.txt:1: not a packet" in done.stdout and "[red]CM[/]" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "settings", "complaint"),
    [
        (["check"], {}, "Missing argument"),
        (["check", "nowhere"], {}, "no such file"),
        (["check", "."], {}, "No memos found"),
        (["check", ".", "--reader", "psychic"], {}, "no reader 'psychic'"),
        (["check", ".", "--policy", "nowhere"], {}, "cannot read the policy"),
        (["run"], {"CREDITQC_CONCURRENCY": "lots"}, "CREDITQC_CONCURRENCY"),
        (["sql", "select 1"], {"CREDITQC_DATABASE_URL": "mysql://a:secret@b/c"}, "must look like"),
    ],
)
def test_wrong_usage_is_a_line_or_two_and_exit_2(plain, arguments, settings, complaint):
    done = plain.given(**settings)(*arguments, exits=2)
    assert complaint in done.stderr and len(done.stderr.splitlines()) <= 2
    assert not done.stdout and "secret" not in done.stderr


def test_check_calls_a_model_only_when_asked_and_says_what_does_not_apply(plain, standin):
    Path(".env").write_text(f"CREDITQC_MODEL=stand-in\nOPENAI_BASE_URL={standin.url}\n")
    plain("check", packet("a.txt", memo()))
    assert not standin.requests
    done = plain("check", "a.txt", "--reader", "model", "--json")
    assert json.loads(done.stdout)["status"] == "clear" and "daily cap" in done.stderr

    standin.behave = lambda *_: error(401)
    [result] = plain.json("check", "a.txt", "--reader", "model", exits=1)
    assert (result["status"], result["recommendation"]) == ("unchecked", None)


def test_check_with_no_model_imports_no_heavy_library():
    script = (
        "import sys, creditqc.cli; creditqc.check('a.txt', 'columns');"
        "print({'prefect', 'openai', 'polars', 'sqlalchemy', 'numpy'} & set(sys.modules))"
    )
    packet("a.txt", memo())
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_person_works_a_memo_from_review_to_clear_to_hold(creditqc, db):
    run(db, [as_packet(memo(line(), line("50.00", "5.00", 1)))], "columns", "r")
    first, _ = creditqc.sql("findings")
    assert "Dismissed 1 finding." in creditqc("dismiss", first["finding_id"], *SIGNED).stdout
    in_bulk = creditqc("dismiss", "--run-id", "r", "--kind", "unread", *SIGNED)
    assert "already: 1" in in_bulk.stdout and "1 memo not fully checked" in in_bulk.stderr
    shown = creditqc("show", "CM-1").stdout
    assert (
        shown.startswith("NOT FULLY CHECKED")
        and "Dismissed by A Controller" in shown
        and "| reported |" in shown
    )

    assert "HOLD" in creditqc("read", "CM-1", 2, "--reason", "return", *SIGNED).stdout
    assert "HOLD" in creditqc("mark", "CM-1", "EV-1", "--as", "wrong", *SIGNED).stdout
    [it] = creditqc.json("show", "CM-1")
    assert (it["hold_lines"], it["matrix"]["summary"]["total"]) == ([1, 2], 14)
    assert it["receipt"]["receipt_id"] == it["receipt_id"] and len(it["recorded"]) == 4
    assert "cannot be dismissed" in creditqc("dismiss", "CM-1", *SIGNED, exits=2).stderr


def test_sql_in_a_pipe_is_csv_that_no_spreadsheet_will_run(creditqc, db):
    run(db, [memo(line("95.00"), customer="=1+1")])
    assert creditqc("sql", "select customer, amount_at_issue from held_lines").stdout == (
        "customer,amount_at_issue\n'=1+1,-5.00\n"
    )


def test_cost_is_projected_onto_other_models_and_volumes(creditqc, db, standin):
    run(db, [memo()], "model", "r", model_settings(standin))
    [paid] = creditqc.sql("select * from run_costs")
    Path("rates.toml").write_text("[dear]\ninput = 1000\noutput = 1000")
    priced = creditqc.given(CREDITQC_RATES="rates.toml")
    printed = priced("cost", "--model", "dear", "--model", "nobodys", "--memos", 1000).stdout
    assert f"${int(paid['input_tokens']) + int(paid['output_tokens']):,}.00" in printed
    assert "projection" in printed and "unknown" in printed


def test_a_finding_that_every_memo_has_is_said_once(creditqc, tmp_path):
    (tmp_path / "draft.toml").write_text("confirmed = false")
    queue = write_queue(62)
    said = creditqc("check", queue, "--reader", "keywords", "--policy", "draft.toml").stdout
    assert said.count("The policy holds guesses") == 1 and "15 times" in said


def test_the_commonest_cause_of_many_missing_facts_is_named(tmp_path):
    credits = [{"memo": f"CM-{n}", "reason": "goodwill"} for n in range(11)]
    credits += [{"memo": f"CN-{n}", "reason": "return"} for n in range(2)]
    said = Command().prints("check", save_csv(tmp_path, tables(credits)), "--reader", "columns")
    assert re.search(r"2 times +missing-fact .*\s.*restocking", said)
