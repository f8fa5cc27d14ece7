"""Nobody reviews a memo that they issued or approved."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

from creditqc.app import review
from creditqc.app.decisions import comment, decide
from creditqc.app.refusals import NotAllowedError
from creditqc.app.undo import undo
from creditqc.app.withdrawal import withdraw, withdraw_entry
from creditqc.domain.memo import Approval, Entry
from creditqc.domain.records import Mark, Signature
from creditqc.importers.packets.render import render
from creditqc.policy.names import same_person
from creditqc.store.database import query
from creditqc.store.sent_back import SentBackList
from tests.app.test_decisions import CARL, RETURNED, SENT_BACK, count, dossier, waiting
from tests.memos import memo
from tests.runs import SIGNED, looking_at, run, run_files, seen

ISSUER = Signature("Ann Analyst", "It is fine.")
MISSTATED = memo(stated_total=Decimal(1))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Dele Oyelaran", "D. Oyelaran, billing analyst"),
        ("  dele   OYELARAN ", "Oyelaran, Dele"),
        ("Dele Oyelaran", "Oyelaran, Dele A."),
        ("Dele Oyelaran", "OYELARAN Dele"),
        ("Dele Oyelaran", "Dr. Dele A. Oyelaran (Finance)"),
        ("Dele Oyelaran", "dele.oyelaran+ar@example.com"),
        ("Dele Oyelaran", "Billing <doyelaran@example.com>"),
        ("Dele Oyelaran", "CORP\\oyelarand"),
        ("dele", "Dele Oyelaran"),
        ("Dele O.", "Dele Oyelaran"),
        ("Dele Oyelaran", "Kim Ash; Dele Oyelaran"),
        ("Jürgen Müller", "Juergen Mueller"),
        ("Jurgen Muller", "J. Müller"),
        ("Anna van der Berg", "van der Berg, Anna"),
        ("Chris O'Neil", "Christopher ONeil"),
        ("Mary Smith", "Mary Smith-Jones"),
        ("王伟", "王 伟"),
    ],
)
def test_one_person_is_known_however_the_name_is_written(one, other):
    assert same_person(one, other) and same_person(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Dele Oyelaran", "Kemi Oyelaran"),
        ("Dele Oyelaran", "Dana Oyelaran"),
        ("Dele Oyelaran", "Dele Adams"),
        ("Dele Oyelaran", "K. Oyelaran"),
        ("Dele Adams", "Dele A. Oyelaran"),
        ("A Controller", "Anna Okafor, Controller"),
        ("A Controller", "A. Analyst, billing analyst"),
        ("A Controller", "B. Okafor, controller"),
        ("Controller", "B. Okafor, controller"),
        ("A. Analyst", "A. Approver"),
        ("Ann", "Joanna Lee"),
        ("user 1", "user 123"),
        ("kim@example.com", "lee@example.com"),
        ("?", "-"),
    ],
)
def test_two_people_are_told_apart(one, other):
    assert not same_person(one, other) and not same_person(other, one)


@pytest.mark.parametrize(
    "signed",
    [
        replace(CARL, by="Ann Analyst"),
        replace(CARL, by="b.manager"),
        replace(CARL, known_as=("A. Analyst",)),
    ],
    ids=["issuer", "approver", "by another name"],
)
def test_the_board_lets_them_comment_and_nothing_else(db, signed):
    [result] = run(db, [MISSTATED])
    page = looking_at(db)
    for action in (
        lambda: decide(db, page, SENT_BACK, signed),
        lambda: decide(db, page, SENT_BACK, replace(signed, role=None)),
        lambda: review.dismiss(db, page, result.findings[0].id, signed),
        lambda: review.record_reading(db, page, 1, RETURNED, signed),
        lambda: review.record_mark(db, page, "EV-1", Mark.WRONG, signed),
    ):
        with pytest.raises(NotAllowedError, match="someone else must review it"):
            action()
    assert count(db) == 0
    comment(db, page, signed)
    assert run(db, [MISSTATED])[0].findings == result.findings


def own_findings(db):
    return [one for one in dossier(db).result.open_findings if one.kind == "self-review"]


@pytest.mark.parametrize(
    "action",
    [
        lambda db, found: review.dismiss_finding(db, found.id, ISSUER),
        lambda db, found: review.dismiss_kind(db, "r", found.kind, ISSUER),
        lambda db, _: review.record_reading(db, seen(db, "CM-1"), 1, RETURNED, ISSUER),
        lambda db, _: review.record_mark(db, seen(db, "CM-1"), "EV-1", Mark.WRONG, ISSUER),
    ],
    ids=["dismiss", "dismiss a kind", "read", "mark"],
)
def test_a_command_records_it_with_a_finding_that_someone_else_must_dismiss(db, action):
    action(db, run(db, [MISSTATED], run_id="r")[0].findings[0])
    [finding] = own_findings(db)
    assert "Ann Analyst issued this memo" in finding.message and waiting(db)
    for name in ("Ann Analyst", "B. Manager"):
        with pytest.raises(NotAllowedError, match="someone else"):
            review.dismiss_finding(db, finding.id, replace(ISSUER, by=name))
    run(db, [MISSTATED])
    assert own_findings(db) == [finding]
    review.dismiss_finding(db, finding.id, SIGNED)
    assert own_findings(db) == []

    again = review.record_mark(db, seen(db, "CM-1"), "EV-1", Mark.PRIVATE, ISSUER)
    assert own_findings(db)
    undo(db, again.id, ISSUER)
    assert own_findings(db) == []


def test_no_runs_copy_of_the_memo_is_clear_on_its_issuers_word(db):
    run(db, [MISSTATED])
    [record] = review.dismiss_finding(db, run(db, [MISSTATED])[0].findings[0].id, ISSUER)
    assert query(db, "select status from entry_status") == [("review",)] * 2
    undo(db, record.id, ISSUER)
    assert query(db, "select distinct kind from findings") == [("total-mismatch",)]


def test_a_reviewer_who_later_approves_the_memo_has_reviewed_their_own(db):
    review.dismiss_finding(db, run(db, [MISSTATED])[0].findings[0].id, CARL)
    run(db, [replace(MISSTATED, approval=Approval(by="C. Ode", tier="tier-2"))])
    assert "Carl Ode approved this memo" in own_findings(db)[0].message


def with_a_bad_cell(db):
    Path("credits.csv").write_text(
        "memo,memo_date,invoice,currency,net,issued_by,approved_by\n"
        "CM-1,2026-07-10,INV-1,USD,see note,A. Analyst,B. Manager\n"
        "CM-2,2026-07-10,INV-1,USD,5.00,Kim Ash,Lee Roe\n"
    )
    Path("invoices.csv").write_text("invoice,line,currency,quantity,unit_price\nINV-1,1,USD,9,5\n")
    run_files(db, "credits.csv", "invoices.csv")


def as_a_bad_packet(db):
    Path("packet.txt").write_text(render(memo()).replace("USD", "Dollars"))
    run_files(db, "packet.txt")


def after_a_clear_version(db):
    assert run(db, [memo()])[0].status == "clear"
    run(db, [Entry("CM-1.txt", "CM-1", error="CM-1.txt:3: cut off")])


@pytest.mark.parametrize("arrive", [with_a_bad_cell, as_a_bad_packet, after_a_clear_version])
def test_a_memo_that_cannot_be_read_is_still_its_issuers(db, arrive):
    arrive(db)
    page = looking_at(db)
    assert dossier(db).memo is None
    for signed in (replace(CARL, by="Ann Analyst"), replace(CARL, by="B. Manager")):
        with pytest.raises(NotAllowedError, match="someone else must review it"):
            withdraw_entry(db, page, signed)
        with pytest.raises(NotAllowedError, match="someone else must review it"):
            withdraw(db, "main", "CM-1", replace(signed, role=None))
        with pytest.raises(NotAllowedError, match="someone else must review it"):
            decide(db, page, SENT_BACK, signed)
    assert count(db) == 0
    decide(db, page, SENT_BACK, CARL)
    [listed] = SentBackList("main").memos(db)
    assert listed.issuer.startswith("A. Analyst")
