"""What stops a close, what lets it through, and what is shown when a closed month changes."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from decimal import Decimal
from zipfile import ZipFile

import pytest

from creditqc.app import review
from creditqc.app.decisions import comment, decide
from creditqc.app.refusals import NotAllowedError, NotFoundError
from creditqc.app.run_request import RunRequest, begin_run
from creditqc.app.undo import undo
from creditqc.app.withdrawal import withdraw
from creditqc.close import actions
from creditqc.close.ledger import parse_totals
from creditqc.close.signing import MonthChangedError
from creditqc.close.state import load_month
from creditqc.domain.actor import Role
from creditqc.domain.memo import Entry
from creditqc.domain.month import Month
from creditqc.domain.records import Decision, Signature
from creditqc.errors import SetupError
from creditqc.importers.packets.render import render
from creditqc.settings import Settings
from creditqc.store.chain import heads_named
from creditqc.store.database import query
from creditqc.store.months import months_of
from creditqc.store.runs import load_run
from tests.months import (
    CARL,
    JULY,
    RITA,
    beside_the_ledger,
    close,
    july,
    numbered,
    settle,
    state_of,
)
from tests.runs import SIGNED, run, run_files, seen
from tests.web.serving import session_cookie

AUGUST = Month(2026, 8)
TORN = Entry("torn.txt", None, error="torn.txt:1: cut off")


def asked(db, month=JULY):
    return [question.text for question in state_of(db, month).unexplained]


def closes(db):
    return query(db, "select count(*) from closes")[0][0]


def ledger(db, *totals, month=JULY):
    actions.give_ledger_totals(db, "main", month, totals, CARL.actor)


def changes(db):
    return [change.text for change in state_of(db).changes]


def stopped_until_explained(db, *words):
    outcome = close(db)
    [question] = outcome.state.questions
    assert all(word in question.text for word in words), question.text
    assert outcome.state.left == ["1 question needs an explanation"] and closes(db) == 0
    actions.explain(db, "main", JULY, [question.id], RITA)
    [signed] = close(db).state.last_close.statement["questions"]
    assert (signed["explanation"]["by"], signed["explanation"]["why"]) == (RITA.by, RITA.why)


def test_a_month_closes_once_nothing_in_it_waits_and_only_once(db):
    run(db, [*july(), numbered(105, held=True), numbered(106, void=True)])
    run(db, [numbered(107, "2026-08-01", held=True)])
    run(db, [numbered(101, held=True)], book="other")
    assert close(db).state.left == ["1 memo waits for a decision"] and closes(db) == 0
    assert state_of(db).accepted_at_issue == ""
    decide(db, seen(db, "CM-105"), Decision.ACCEPTED, CARL)
    assert state_of(db).accepted_at_issue == (
        "The sums at issue include 1 held memo that a reviewer accepted: $22.00 over-credited."
    )
    assert [row.memos for row in months_of(db, "main")] == [1, 5]  # without the void one
    with ThreadPoolExecutor(3) as pool:
        outcomes = list(pool.map(lambda _: close(db), range(3)))
    assert sorted(outcome.recorded for outcome in outcomes) == [False, False, True]
    [(statement,)] = query(db, "select statement from closes")
    assert statement["memos"] == {"clear": 4, "hold": 1, "void": 1, "review": 0, "unchecked": 0}
    assert (statement["totals"][0]["gross"], statement["totals"][0]["over_credited"]) == (
        "572.00",
        "22.00",
    )


def test_a_gap_of_seven_numbers_stops_the_close_until_it_is_explained(db):
    run(db, july(101, 102, 103, 111, 112))
    stopped_until_explained(db, "the 7 numbers CM-104 to CM-110")


def test_a_void_or_unreadable_memo_fills_its_number(db):
    broken = Entry("104.txt", "CM-104", error="104.txt:3: no date")
    run(db, [*july(101, 102, 105, 106), numbered(103, void=True), broken])
    assert asked(db) == [] and [memo.name for memo in state_of(db).waiting] == ["CM-104"]


def test_a_gap_between_months_is_explained_once_and_a_month_never_run_is_no_gap(db):
    run(db, july())
    run(db, [numbered(n, "2026-08-03") for n in (106, 107, 108)])
    run(db, [numbered(n, "2026-10-03") for n in (115, 116, 117)])
    assert asked(db) == asked(db, AUGUST) != []
    settle(db)
    assert asked(db, AUGUST) == asked(db, Month(2026, 10)) == []


def test_a_held_memo_deleted_at_source_stops_the_close_even_once_it_is_decided(db):
    run(db, [*july(), numbered(105, held=True)])
    decide(db, seen(db, "CM-105"), Decision.SENT_BACK, RITA)
    run(db, july(), run_id="later")
    [notice] = load_run(db, "later").notices
    assert "export of July 2026, and not in this one: CM-105." in notice
    stopped_until_explained(db, "CM-105 (hold, Customer 105, $132.00)", "run later")


@pytest.mark.parametrize("again", [{"only_new": True}, {"run_id": "first"}], ids=str)
def test_a_deletion_is_noticed_by_a_run_with_nothing_new_and_by_a_resumed_one(db, tmp_path, again):
    for memo in july():
        (tmp_path / f"{memo.id}.txt").write_text(render(memo))
    run_files(db, tmp_path, run_id="first")
    begin_run(db, RunRequest(stored="first"), Settings())
    run_files(db, tmp_path / "CM-101.txt", run_id="one")
    assert load_run(db, "one").notices == ()
    run_files(db, tmp_path)
    assert asked(db) == []
    (tmp_path / "CM-102.txt").unlink()
    try:
        run_files(db, tmp_path, **again)
    except SetupError as error:
        assert "Nothing new" in str(error)
    assert [text[:6] for text in asked(db)] == ["CM-102"]


def test_a_memo_dated_next_year_stops_the_close_and_must_not_be_left_waiting(db):
    run(db, [*july(), numbered(105, "2099-07-10", held=True)])
    assert [memo.name for memo in state_of(db).waiting] == ["CM-105"]
    decide(db, seen(db, "CM-105"), Decision.SENT_BACK, RITA)
    stopped_until_explained(db, "CM-105", "2099-07-10")
    assert state_of(db).ties[0].memos == 440


def test_a_date_that_is_put_right_needs_no_explanation(db):
    run(db, [*july(), numbered(105, "2026-08-01")])
    assert len(asked(db)) == 1
    run(db, july(105))
    assert asked(db) == []


def test_a_wrong_ledger_total_stops_every_later_try_until_it_is_explained(db):
    run(db, july())
    ledger(db, "450.01 USD")
    stopped_until_explained(db, "$450.01", "$440.00", "$10.01 more")


def test_a_ledger_total_can_be_put_right_and_an_explanation_lapses_with_its_facts(db):
    run(db, [*july(), numbered(105, held=True)])
    settle(db)
    ledger(db, "440.00 USD")
    assert asked(db)[0].endswith("$132.00 less. That is the gross of CM-105.")
    [question] = actions.explain(db, "main", JULY, ["ledger"], RITA)
    run(db, july(106))
    assert "$242.00 less" in asked(db)[0]
    with pytest.raises(NotFoundError, match="facts have changed"):
        actions.explain(db, "main", JULY, [question.id], RITA)
    ledger(db, "682", "5 EUR")
    assert [text[:28] for text in asked(db)] == ["The general ledger has €5.00"]
    ledger(db, "0 EUR")
    assert close(db).recorded and len(state_of(db).records) == 5


@pytest.mark.parametrize("text", ["12345.67 EUR", "eur 12,345.67", "-12345.670", "(€12 345.67)"])
def test_a_ledger_total_is_read_as_people_write_it(text):
    assert parse_totals([text], ["EUR"]) == {"EUR": Decimal("12345.67")}


@pytest.mark.parametrize(
    "texts",
    [
        ["12.345,67 EUR"],
        ["12.345 EUR"],
        ["1.5 JPY"],
        ["5 XYZ"],
        ["5"],
        ["5%"],
        [""],
        ["NaN EUR"],
        ["1 EUR", "2 EUR"],
    ],
    ids=str,
)
def test_a_ledger_total_that_could_be_misread_is_refused(texts):
    with pytest.raises(SetupError, match="ledger's total"):
        parse_totals(texts, ["EUR", "USD"])


def test_what_has_no_date_is_of_its_exports_month_or_else_of_the_next_close(db):
    run(db, july())
    run(db, [numbered(105, "2026-08-03"), TORN])
    run(db, [numbered(106, None)])
    assert [memo.name for memo in state_of(db, AUGUST).memos] == ["CM-105", "CM-106", "torn.txt"]
    assert asked(db) == ["CM-106 has no date, and is counted in July 2026."]
    settle(db)
    assert close(db).recorded and state_of(db).is_closed
    settle(db, AUGUST)
    august = close(db, AUGUST).state
    assert [memo.name for memo in august.memos] == ["CM-105", "torn.txt"]
    assert beside_the_ledger(august.warnings) == [
        "The totals leave out 1 input that could not be read.",
        "Sent back and not yet corrected: 1 memo (torn.txt).",
    ]
    assert state_of(db, AUGUST).is_closed


def test_a_month_that_was_last_exported_before_its_end_is_closed_with_a_warning(db):
    this_month = Month.of(date.today())
    run(db, [numbered(201, str(this_month.first_day))])
    [warning] = beside_the_ledger(close(db, this_month).state.last_close.statement["warnings"])
    assert f"before {this_month.name} had ended" in warning


def test_the_same_export_again_counts_only_if_it_is_the_first_since_the_month_ended(db):
    earlier = """
        insert into exports (book, taken_at, files, memos, days)
        values ('main', '2026-07-20', '{CM-101.txt}', '{CM-101}', '{2026-07-10}')
    """
    query(db, earlier)
    assert "on 2026-07-20, before July 2026 had ended" in state_of(db).warnings[0]
    assert "no other to compare" in state_of(db).coverage
    for _ in "12":
        run(db, july(101))
    assert (
        beside_the_ledger(state_of(db).warnings) == []
        and "Compared 2 exports" in state_of(db).coverage
    )


def test_whoever_signs_is_told_what_is_clear_only_by_dismissal(db, tmp_path):
    run(db, [*july(), numbered(105, text="?")], run_id="r")
    review.dismiss_kind(db, "r", "unread", SIGNED)
    signed = close(db, pack=tmp_path / "pack.zip").state.last_close.statement
    assert (signed["memos"]["clear"], signed["cleared_by_dismissal"]) == (5, 1)
    [warning] = beside_the_ledger(signed["warnings"])
    assert signed["not_fully_checked"] == ["CM-105"]
    assert warning.startswith("Not fully checked: 1 memo (CM-105)")
    index = ZipFile(tmp_path / "pack.zip").read("index.html").decode()
    assert '"clear">4</dd>' in index and '"unknown">1</dd>' in index and warning in index
    assert "Attachment not read" in index and "F-" not in index


def test_a_memo_that_was_sent_back_is_not_cleared_with_its_run(db):
    run(db, [numbered(101, text="?"), numbered(102, text="??")], run_id="r")
    decide(db, seen(db, "CM-101"), Decision.SENT_BACK, CARL)
    made, _ = review.dismiss_kind(db, "r", "unread", SIGNED)
    assert [record.memo for record in made] == ["CM-102"]


def test_whoever_signs_is_told_what_is_uncorrected_and_what_met_no_ledger_total(db):
    run(db, [numbered(number, held=True) for number in (101, 102, 103)])
    settle(db)
    assert close(db).state.last_close.statement["warnings"] == [
        "No ledger total was compared for the memos in USD, so the export may lack some.",
        "Sent back and not yet corrected: 3 memos (CM-101, CM-102, CM-103).",
    ]
    run(db, [numbered(101), numbered(102, held=True, void=True), numbered(103, held=True)])
    ledger(db, "0 EUR")
    assert "for the memos in USD, so" in state_of(db).warnings[0]
    ledger(db, "242.00 USD")
    assert state_of(db).warnings == ["Sent back and not yet corrected: 1 memo (CM-103)."]


def test_whoever_signs_is_told_what_was_accepted_unread(db):
    run(db, [numbered(101, text="?")])
    decide(db, seen(db, "CM-101"), Decision.ACCEPTED, SIGNED)
    assert beside_the_ledger(state_of(db).warnings) == [
        "Accepted with no reading of an attachment: 1 memo (CM-101)."
    ]


def test_a_ledger_total_that_is_only_tried_points_to_what_later_exports_changed(db):
    run(db, july())
    run(db, [numbered(101, void=True), numbered(102, held=True), *july(103, 104)])
    [question] = load_month(db, "main", JULY, ["440.00"]).questions
    assert question.text.endswith("changed or voided CM-101, CM-102 by that much.")
    assert state_of(db).questions == []


def test_each_months_closes_are_numbered_from_one(db):
    run(db, july())
    run(db, [numbered(105, day="2026-08-03")])
    close(db)
    head = close(db, Month(2026, 8)).head
    assert heads_named(db, "main 2026-08 close 1") == [head]


def test_whoever_signs_is_told_what_was_withdrawn(db):
    run(db, [*july(), TORN])
    [record] = withdraw(db, "main", "torn.txt", RITA)
    assert beside_the_ledger(state_of(db).warnings) == [
        "Withdrawn from the queue, and so in no total: torn.txt (by Rita Vance)."
    ]
    undo(db, record.id, RITA)
    assert beside_the_ledger(state_of(db).warnings) == [
        "The totals leave out 1 input that could not be read."
    ]


def test_a_month_with_no_memos_is_closed_only_against_a_total_of_zero(db):
    for attempt in (lambda: close(db), lambda: ledger(db, "5 EUR")):
        with pytest.raises(NotFoundError, match="no memo of July 2026"):
            attempt()
    ledger(db, "0 EUR")
    assert close(db).recorded


def test_only_a_controller_closes_and_nobody_explains_their_own_memo(db):
    run(db, [*july(), numbered(105, "2026-08-01")])
    for name, role in (("B. Manager", None), ("Ada", Role.AUDITOR)):
        with pytest.raises(NotAllowedError):
            actions.explain(db, "main", JULY, ["outside"], Signature(name, "Fine.", role))
    settle(db)
    session_cookie(db, "Sam", "reviewer")
    session_cookie(db, "Kim", "controller")
    for signed in (RITA, Signature("Sam", "-"), Signature("A Stranger", "-")):
        with pytest.raises(NotAllowedError, match="Only a controller"):
            close(db, signed=signed)
    assert close(db, signed=Signature("Kim", "-")).recorded


def test_nobody_signs_for_a_month_that_changed_after_they_saw_it(db):
    run(db, july())
    token = state_of(db).token
    run(db, july(105))
    with pytest.raises(MonthChangedError):
        close(db, seen=token)
    token = state_of(db).token
    assert [close(db, seen=token).recorded for _ in "12"] == [True, False]


def test_a_later_change_is_shown_as_such_and_the_same_again_is_none(db):
    memos = [*july(), numbered(105, held=True)]
    run(db, memos)
    decision = decide(db, seen(db, "CM-105"), Decision.ACCEPTED, CARL)
    first = close(db).state.last_close
    run(db, memos, run_id="same")
    comment(db, seen(db, "CM-101"), RITA)
    run(db, [numbered(107, "2026-08-03")], book="other")
    assert state_of(db).is_closed and load_run(db, "same").notices == ()

    undo(db, decision.id, CARL)
    edited = [numbered(101, held=True), replace(memos[1], void=True), *july(103, 106)]
    run(db, [*edited, memos[4]], run_id="late")
    told = changes(db)
    assert [text[:6] for text in told] == ["CM-101", "CM-102", "CM-105", "CM-106", "CM-104"]
    for text, words in zip(
        told, ("is now hold", "is now void", "was accepted", "added", "not in the one"), strict=True
    ):
        assert words in text
    notice, absent = load_run(db, "late").notices
    assert "not in this one: CM-104." in absent
    assert "July 2026 is closed" in notice and "CM-101, CM-102, CM-106" in notice
    assert [(row.month, row.changed) for row in months_of(db, "main")] == [(JULY, 4)]
    assert not close(db).recorded

    settle(db)
    state = close(db).state
    assert state_of(db).is_closed and state.closes[0] == first
    assert "CM-106 has been added to the month." in state.closes[1].statement["changes_since_close"]


@pytest.mark.parametrize(
    ("later", "words"),
    [
        (numbered(104, "2026-08-01"), "2026-08-01"),
        (Entry("104.txt", "CM-104", error="104.txt:1: cut off"), "is now unchecked"),
        (numbered(104, "2026-06-30", id="CM-200"), "is now review"),
    ],
    ids=["dated again", "unreadable", "found to repeat an earlier one"],
)
def test_a_closed_memo_cannot_leave_or_fall_into_doubt_unseen(db, later, words):
    run(db, july())
    close(db)
    run(db, [later])
    assert changes(db)[0].startswith("CM-104 has changed.") and words in changes(db)[0]
