"""`decide`, `comment`, `assign` and `undo`, typed as a reviewer would."""

from creditqc.app.accounts import set_disabled
from creditqc.store.database import query
from tests.app.test_decisions import HELD
from tests.months import numbered
from tests.runs import run
from tests.web.serving import session_cookie

SIGNED = ("--by", "Rita Vance", "--why", "Line 1 is 22.00 over")


def test_a_memo_is_sent_back_and_the_decision_is_undone(db, creditqc):
    run(db, [HELD])
    assert "Record 1: Sent back." in creditqc("decide", "CM-1", "--as", "sent-back", *SIGNED).stdout
    [shown] = creditqc.json("show", "CM-1")
    assert (shown["status"], shown["decision"]["as"]) == ("hold", "sent-back")
    [listed] = creditqc.sql("sent_back")
    assert (listed["issued_by"], listed["why"]) == (HELD.issued_by, SIGNED[-1])

    assert "Undid record 1" in creditqc("undo", shown["decision"]["id"]).stdout
    creditqc("assign", "CM-1", "--to", "Carl Ode", "--by", "Rita Vance")
    creditqc("comment", "CM-1", "Asked for the order", "--by", "Rita Vance")
    assert [(row["memo"], row["assignee"]) for row in creditqc.sql("waiting")] == [
        ("CM-1", "Carl Ode")
    ]
    [shown] = creditqc.json("show", "CM-1")
    assert shown["decision"] is None
    assert [it["state"] for it in shown["recorded"]] == ["undone", *["standing"] * 3]


def test_several_memos_are_decided_at_once_unless_one_is_not_stored(db, creditqc):
    run(db, [numbered(101, held=True), numbered(102, held=True)])
    creditqc("decide", "CM-101", "CM-9", "--as", "sent-back", *SIGNED, exits=2)
    said = creditqc("decide", "CM-101", "CM-102", "--as", "sent-back", *SIGNED).stdout
    assert "CM-102 no longer waits" in said and len(query(db, "select from recorded")) == 2


def test_a_refusal_says_why_and_records_nothing(db, creditqc):
    run(db, [HELD])
    own = ("--by", "B. Manager", "--why", "Fine")
    assert (
        "approved this memo" in creditqc("decide", "CM-1", "--as", "accepted", *own, exits=2).stderr
    )
    assert "no record 7" in creditqc("undo", "7", exits=2).stderr
    assert creditqc.sql("select * from recorded") == []


def test_no_command_records_in_an_auditors_name_or_a_disabled_one(db, creditqc):
    run(db, [HELD])
    session_cookie(db, "Ada", "auditor")
    session_cookie(db, "Ben", "controller")
    set_disabled(db, "Ben", True, "root")
    for command, name, refusal in (
        (("read", "CM-1", 1, "--reason", "billing-error"), "ada", "Ada is an auditor"),
        (("dismiss", "--run-id", "latest", "--kind", "unread"), "A\u200bda", "Ada is an auditor"),
        (("mark", "CM-1", "EV-1", "--as", "wrong"), "Ben", "Ben's account is disabled"),
    ):
        assert refusal in creditqc(*command, "--by", name, "--why", "Fine", exits=2).stderr
    assert query(db, "select from recorded") == []
