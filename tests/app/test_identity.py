"""Which memo is which, and for how long what people recorded about it holds."""

from dataclasses import replace
from datetime import date

import pytest

from creditqc.app import review
from creditqc.app.refusals import InSeveralBooksError, NotAllowedError
from creditqc.app.run_request import RunRequest, plan_run
from creditqc.app.withdrawal import withdraw
from creditqc.domain.identity import version_of
from creditqc.domain.memo import Approval, Entry
from creditqc.errors import SetupError
from creditqc.policy.load import parse_policy
from creditqc.settings import Settings
from creditqc.store.database import query
from creditqc.store.runs import load_run
from tests.memos import invoice, kinds, line, memo
from tests.runs import SIGNED, read_line, run, run_files

HELD = memo(line("101.00"), id="CN-1")
ANOTHERS = memo(line(invoice="INV-9"), id="CN-1", customer="Customer B", on=invoice("INV-9"))
CREDITS = "memo,line,invoice,invoice_line,quantity,net,note"
INVOICES = "invoice,line,quantity,unit_price\nINV-1,1,40,35.00\nINV-2,1,40,35.00\n"
ROWS = ["A,1,INV-1,1,4,140.00,one", "A,2,INV-2,1,1,35.00,two", "B,1,INV-2,1,2,70.00,"]


def in_view(db):
    return sorted(map(tuple, query(db, "select book, customer, status from memo_status")))


def ledger(folder, rows):
    folder.mkdir(exist_ok=True)
    (folder / "credits.csv").write_text("\n".join([CREDITS, *rows, ""]))
    (folder / "invoices.csv").write_text(INVOICES)
    return folder


def test_one_id_in_two_books_is_two_memos(db):
    run(db, [HELD])
    [other] = run(db, [memo(id="CN-1", customer="Customer B")], book="north")
    assert (other.book, other.findings) == ("north", ())
    assert in_view(db) == [("main", "Customer A", "hold"), ("north", "Customer B", "clear")]


def test_a_record_stays_in_its_book(db):
    [here], [there] = run(db, [memo()], "columns"), run(db, [memo()], "columns", book="north")
    review.dismiss_finding(db, there.findings[0].id, SIGNED)
    assert [status for *_, status in in_view(db)] == ["review", "clear"]
    read_line(db, "CM-1", 1, "return", book="north")
    assert run(db, [memo()], "columns")[0].findings == here.findings


def test_a_memo_in_several_books_is_mains_or_must_be_named(db):
    for book in ("north", "south"):
        run(db, [memo()], book=book)
    with pytest.raises(InSeveralBooksError, match="north, south"):
        review.find_memo(db, "CM-1")
    run(db, [memo()])
    assert review.find_memo(db, "CM-1") == review.find_memo(db, "CM-1", "main")


@pytest.mark.parametrize(
    "second",
    [ANOTHERS, replace(ANOTHERS, customer="Customer A", memo_date=date(2027, 7, 1))],
    ids=["another customer's", "numbering that starts again"],
)
def test_an_id_used_again_in_one_book_hides_nothing(db, second):
    run(db, [HELD])
    for _ in range(2):
        assert ("id-reused", None) in kinds(run(db, [second])[0])
        assert sorted(status for *_, status in in_view(db)) == ["hold", "review"]
    assert run(db, [memo(id="CN-1")])[0].status == "clear"  # the first, corrected
    assert sorted(status for *_, status in in_view(db)) == ["clear", "review"]


def test_a_hold_comes_back_when_the_unreadable_memo_in_its_place_proves_to_be_another(db):
    run(db, [HELD])
    run(db, [Entry("b.txt", "CN-1", error="b.txt:9: bad")])
    assert in_view(db) == [("main", None, "unchecked")]
    run(db, [ANOTHERS])
    assert in_view(db) == [("main", "Customer A", "hold"), ("main", "Customer B", "review")]


def test_the_older_of_two_memos_with_one_id_can_be_withdrawn_and_no_other(db):
    run(db, [HELD])
    with pytest.raises(NotAllowedError):
        withdraw(db, "main", "CN-1", SIGNED)
    renamed = memo(id="CN-1", customer="Customer A Holdings")
    assert ("duplicate", 1) not in kinds(run(db, [renamed])[0])
    assert withdraw(db, "main", "CN-1", SIGNED)
    assert in_view(db) == [("main", "Customer A Holdings", "clear")]
    assert run(db, [renamed])[0].status == "clear"


@pytest.mark.parametrize("rows", [ROWS[::-1], ROWS[2:]], ids=["swapped", "deleted above"])
def test_rows_that_have_only_moved_are_unchanged(db, tmp_path, rows):
    folder = ledger(tmp_path / "july", ROWS)
    before = {result.memo: result.receipt_id for result in run_files(db, folder, run_id="r")}
    ledger(folder, rows)
    with pytest.raises(SetupError, match="Nothing new"):
        plan_run(db, RunRequest(paths=[folder], only_new=True), Settings())
    assert {
        result.memo: result.receipt_id for result in run_files(db, folder, run_id="r")
    } == before


def test_a_version_changes_with_any_fact_and_not_with_its_spelling():
    assert version_of(memo(line(quantity="2.0"))) == version_of(memo())
    changed = [memo(), memo(notes="x"), memo(tier="tier-3"), memo(text="y"), memo(void=True)]
    changed += [memo(line(quantity=3)), memo(on=invoice(price="50.01")), memo(line(evidence=()))]
    assert len(set(map(version_of, changed))) == len(changed)


def approved(by, role=None, **more):
    return memo(approval=Approval(by=by, role=role, tier="tier-2"), **more)


@pytest.mark.parametrize(
    ("kind", "first", "changed"),
    [
        ("authority", approved("B", "billing analyst"), approved("C", "billing analyst")),
        ("self-approval", approved("A. Analyst"), approved("A. Analyst", customer="Customer B")),
    ],
)
def test_a_dismissal_lapses_when_any_fact_behind_it_changes(db, kind, first, changed):
    review.dismiss_finding(db, run(db, [first])[0].findings[0].id, SIGNED)
    assert run(db, [first])[0].status == "clear"
    assert kind in [finding.kind for finding in run(db, [changed])[0].open_findings]


@pytest.mark.parametrize(
    "changed",
    [memo(line("250.00", "25.00", 5)), memo(line(period_end=date(2026, 6, 2)))],
    ids=["raised", "redated"],
)
def test_a_persons_reading_lapses_when_the_credit_changes(db, changed):
    run(db, [memo()], "columns")
    assert read_line(db, "CM-1", 1, "billing-error").status == "clear"
    assert run(db, [memo()], "columns")[0].status == "clear"
    assert kinds(run(db, [changed], "columns")[0]) == [("unread", 1)]


def test_a_run_keeps_its_policy_when_the_default_changes(db, tmp_path, monkeypatch):
    run(db, [HELD], run_id="old")
    lenient = tmp_path / "default.toml"
    default = parse_policy.__wrapped__.__defaults__[0]
    lenient.write_text(default.read_text().replace("tolerance = 0", "tolerance = 500"))
    monkeypatch.setattr(parse_policy.__wrapped__, "__defaults__", (lenient,))
    parse_policy.cache_clear()
    try:
        assert parse_policy("").on(None).tolerance == 500
        assert load_run(db, "old").policy.on(None).tolerance == 0
        assert read_line(db, "CN-1", 1, "billing-error").status == "hold"
    finally:
        parse_policy.cache_clear()


def on(invoice_id, **more):
    return memo(line(invoice=invoice_id), on=invoice(invoice_id), **more)


def test_ids_that_differ_in_the_case_of_a_code_are_two_invoices(db):
    run(db, [on("in_1Ab")])
    assert run(db, [on("in_1aB", id="CM-2")])[0].status == "clear"


def test_an_id_that_has_lost_its_zeros_is_the_same_invoice(db):
    run(db, [on("00123")])
    [august] = run(db, [on("123", id="CM-2", memo_date=date(2026, 8, 10))])
    assert kinds(august) == [("duplicate", 1), ("reused-attachment", 1)]


@pytest.mark.parametrize("run_id", ["first", "second"], ids=["resumed", "in a later run"])
def test_the_error_of_a_file_that_has_gone_leaves_the_queue_and_a_trace(db, tmp_path, run_id):
    folder = ledger(tmp_path / "inbox", ROWS)
    (folder / "more").mkdir()
    (folder / "more" / "torn.txt").write_text("half a packet")
    assert "unchecked" in [result.status for result in run_files(db, folder, run_id="first")]
    (folder / "more" / "torn.txt").unlink()
    assert "unchecked" not in [result.status for result in run_files(db, folder, run_id=run_id)]
    assert not query(db, "select from memo_status where status = 'unchecked'")
    assert "torn.txt" in load_run(db, run_id).notices[-1]
    assert query(db, "select recorded_by from withdrawals") == [(f"run {run_id}",)]


def test_a_run_from_another_folder_does_not_clear_a_file_of_the_same_name(
    db, tmp_path, monkeypatch
):
    for month in ("july", "august"):
        monkeypatch.chdir(ledger(tmp_path / month, ROWS))
        if month == "july":
            (tmp_path / month / "more").mkdir()
            (tmp_path / month / "more" / "torn.txt").write_text("half a packet")
        run_files(db, ".")
    assert query(db, "select source from memo_status where memo is null") == [("more/torn.txt",)]


def test_an_error_that_no_run_will_meet_again_can_be_withdrawn(db):
    run(db, [HELD])
    broken = [
        Entry("a.txt", None, error="a.txt:1: no"),
        Entry("b.txt", "CN-1", error="b.txt:1: no"),
    ]
    run(db, broken, run_id="r")
    assert all(withdraw(db, "main", name, SIGNED) for name in ("a.txt", "CN-1"))
    assert in_view(db) == [("main", "Customer A", "hold")]
    assert run(db, [], run_id="r") == []


def test_an_original_is_stored_once_whichever_memos_and_runs_name_it(db, tmp_path):
    folder = ledger(tmp_path / "july", [])
    rows = [f"{name},1,INV-1,1,1,35.00,,{name}.txt" for name in "AB"]
    (folder / "credits.csv").write_text("\n".join([f"{CREDITS},evidence", *rows, ""]))
    (folder / "attachments").mkdir()
    for name in "AB":
        (folder / "attachments" / f"{name}.txt").write_bytes(b"Billed in error.\r\n")
    run_files(db, folder)
    run_files(db, folder)
    assert query(db, "select body from originals") == [(b"Billed in error.\r\n",)]
