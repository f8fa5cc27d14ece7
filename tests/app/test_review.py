"""Dismissals, marks and people's readings, and the receipts that account for them."""

from collections import Counter
from dataclasses import replace
from datetime import date

import pytest
from sqlalchemy import exc

from creditqc.app.checker import judge_unreached
from creditqc.app.refusals import StaleError
from creditqc.app.review import record_mark
from creditqc.app.run_request import RunRequest, describe_run
from creditqc.domain.claims import Grounds
from creditqc.domain.memo import Attachment, Entry
from creditqc.domain.records import Mark, Signature
from creditqc.errors import SetupError
from creditqc.policy.result import Kind
from creditqc.readers.registry import READERS
from creditqc.settings import Settings
from creditqc.store.database import query
from creditqc.store.entries import load_entries, load_for_task
from creditqc.store.findings import findings_of_kind
from creditqc.store.record_log import add_dismissals
from creditqc.store.results import load_receipt
from tests.memos import OVERBILLED, as_packet, invoice, kinds, line, memo
from tests.runs import SIGNED, mark_attachment, model_settings, read_line, run, seen, store
from tests.standin import answers_rightly, error

SECRET = "Dr Q's clinic was billed in error for seats never ordered."


def status(db):
    return query(db, "select status from memo_status")[0][0]


def test_a_dismissal_lasts_while_the_facts_do(db):
    [result] = run(db, [memo()], "columns")
    assert add_dismissals(db, [result.findings[0].id], SIGNED)
    assert status(db) == "clear" and not query(db, "select * from open_findings")

    [again] = run(db, [memo(notes="Chased.")], "columns")
    assert (again.status, again.findings[0].dismissal.by) == ("clear", "A Controller")
    assert run(db, [memo(text="New words.")], "columns")[0].status == status(db) == "review"


def test_nobody_records_anything_unsigned():
    with pytest.raises(SetupError, match="blank"):
        Signature(" ", "why")


def test_a_persons_reading_beats_the_readers_until_the_attachment_changes(db):
    wrongly_read = memo(text="The units were returned.")
    [held] = run(db, [wrongly_read])
    mended = read_line(db, "CM-1", 1, Grounds.BILLING_ERROR)
    assert (held.status, mended.status, status(db)) == ("hold", "clear", "clear")
    assert load_receipt(db, held.receipt_id).channels["person"].offered == 0
    channels = load_receipt(db, mended.receipt_id).channels
    assert [(channels[it].offered, channels[it].used) for it in ("keywords", "person")] == [
        (1, 0),
        (1, 1),
    ]

    assert run(db, [wrongly_read])[0].status == "clear"
    assert run(db, [memo(text="All the units were returned.")])[0].status == "hold"


def test_a_persons_reading_can_hold_a_line_but_cannot_supply_an_attachment(db):
    run(db, [memo(line(), line(evidence=("EV-9",)))])
    read_line(db, "CM-1", 1, Grounds.BILLING_ERROR, period_end=date(2026, 7, 2))
    result = read_line(db, "CM-1", 2, Grounds.BILLING_ERROR)
    assert [it.verdict for it in result.lines] == ["PERIOD-OUTSIDE-INVOICE", "EVIDENCE-MISSING"]


@pytest.mark.parametrize(
    ("mark", "excluded"), [(Mark.WRONG, "MARKED_WRONG"), (Mark.OUTDATED, "OUTDATED")]
)
def test_a_wrong_or_outdated_attachment_is_not_in_the_log(db, mark, excluded):
    run(db, [memo()])
    for result in (mark_attachment(db, "CM-1", "EV-1", mark), *run(db, [memo()])):
        assert result.lines[0].verdict == "EVIDENCE-MISSING"
        assert excluded in [it.reason for it in load_receipt(db, result.receipt_id).exclusions]
    assert run(db, [memo(text=f"Corrected. {OVERBILLED}")])[0].status == "clear"


def test_marking_one_of_two_attachments_leaves_the_other_to_be_read(db):
    log = Attachment(id="A", text=OVERBILLED), Attachment(id="B", text="The units were returned.")
    both = memo(line(evidence=("A", "B")), attachments=log)
    assert kinds(run(db, [both])[0]) == [("unread", 1)]
    assert mark_attachment(db, "CM-1", "B", Mark.OUTDATED).status == "review"
    assert run(db, [both])[0].status == "clear"


@pytest.mark.parametrize("reader", ["model", "model-full"])
def test_a_private_attachment_is_in_no_later_request_and_keeps_its_reading(db, standin, reader):
    log = Attachment(id="EV-1", text=SECRET), Attachment(id="EV-2", text=OVERBILLED)
    private = as_packet(memo(line(), line("50.00", "5.00", 1, evidence=("EV-2",)), attachments=log))
    run(db, [private], reader, settings=model_settings(standin))
    mark_attachment(db, "CM-1", "EV-1", Mark.PRIVATE)
    standin.requests.clear()

    reissued = as_packet(replace(private, id="CM-2"))
    again, _ = run(db, [private, reissued], reader, settings=model_settings(standin), fresh=True)
    assert standin.requests and "clinic" not in str(standin.requests)
    assert (again.status, again.lines[0].reading.channel) == ("clear", "reused")
    assert "PRIVATE" in [it.reason for it in load_receipt(db, again.receipt_id).exclusions]


def test_a_private_attachment_that_was_never_read_is_unread(db):
    run(db, [memo()], "columns")
    mark_attachment(db, "CM-1", "EV-1", Mark.PRIVATE)
    assert "marked private" in run(db, [memo()])[0].findings[0].message


@pytest.mark.parametrize("reader", READERS)
def test_every_result_from_every_reader_has_a_receipt(db, standin, reader):
    entries = [
        as_packet(memo()),
        memo(id="V", void=True),
        Entry("bad.txt", None, error="bad.txt:1: no"),
    ]
    for result in run(db, entries, reader, settings=model_settings(standin)):
        receipt = load_receipt(db, result.receipt_id)
        assert (receipt.policy.id, receipt.policy.reader) == ("CREDITQC-2026", reader)


def test_the_receipt_says_what_the_model_saw_and_what_it_did_not(db, standin):
    thread = f"{OVERBILLED}\n\nOn Monday, Support wrote:\n> We are looking into it."
    log = (
        Attachment(id="EV-1", text=thread),
        Attachment(id="EV-2", text=f"{OVERBILLED} " + "Nothing else of note today. " * 400),
        Attachment(id="EV-3", text="A stray scan."),
    )
    it = memo(
        line(), line("50.00", "5.00", 1, evidence=("EV-2",)), attachments=log, notes="Chased."
    )
    [result] = run(db, [it], "model", settings=model_settings(standin))
    receipt = load_receipt(db, result.receipt_id)
    assert {left_out.reason for left_out in receipt.exclusions} == {"POLICY", "LOW_RELEVANCE"}
    assert not any(words in str(standin.requests) for words in ("stray", "Chased"))
    seen = receipt.evidence[0].passage
    assert thread[seen.start : seen.end] == thread and "looking into" in str(standin.requests)
    assert receipt.readings[1].claims[0].attachment == "EV-1"
    assert receipt.tokens.billed_input and receipt.tokens.estimated_remaining
    assert receipt.channels["call"].used == 2


def test_the_receipt_records_a_verdict_that_the_recheck_overruled(db, standin):
    [result] = run(
        db, [as_packet(memo(line("99.00")))], "model-full", settings=model_settings(standin)
    )
    [conflict] = load_receipt(db, result.receipt_id).conflicts
    assert (conflict.one, conflict.other) == ("model TIES", "recheck AMOUNT-NOT-RECOMPUTED")


def marks_during_the_first_call(db, mark, response):
    def behave(request, attempt):
        if not query(db, "select from marks"):
            mark_attachment(db, "CM-1", "EV-1", mark)
            return response or answers_rightly(request)
        return answers_rightly(request)

    return behave


def test_a_mark_made_while_the_memo_is_being_read_is_not_lost(db, standin):
    standin.behave = marks_during_the_first_call(db, Mark.WRONG, None)
    [result] = run(db, [memo()], "model", settings=model_settings(standin))
    assert result.lines[0].verdict == "EVIDENCE-MISSING"


def test_a_retry_does_not_send_what_has_just_been_marked_private(db, standin):
    standin.behave = marks_during_the_first_call(db, Mark.PRIVATE, error(503))
    [result] = run(db, [memo(text=SECRET)], "model", settings=model_settings(standin))
    assert (len(standin.requests), result.status) == (1, "review")


def test_dismissing_a_runs_findings_leaves_those_of_unchecked_memos(db, standin):
    standin.behave = lambda *_: error(401)
    [result] = run(db, [memo()], "model", "r", model_settings(standin))
    assert kinds(result) == [("unread", 1)] and findings_of_kind(db, "r", Kind.UNREAD) == []


LATE = (
    "These seats were billed in error and never ordered. The wrong charge stopped on 3 July 2026."
)


def test_a_date_that_the_person_did_not_give_is_not_erased(db):
    assert run(db, [memo(text=LATE)])[0].lines[0].verdict == "PERIOD-OUTSIDE-INVOICE"
    assert read_line(db, "CM-1", 1, "billing-error").status == "hold"
    assert run(db, [memo(text=LATE)], "columns")[0].status == "hold"


def test_a_date_that_a_later_reader_finds_holds_a_line_that_a_person_read_without_one(db):
    run(db, [memo(text=LATE)], "columns")
    assert read_line(db, "CM-1", 1, "billing-error").status == "clear"
    assert run(db, [memo(text=LATE)])[0].status == "hold"


def test_a_person_can_say_that_there_is_no_date_and_the_receipt_shows_the_conflict(db):
    run(db, [memo(text=LATE)])
    result = read_line(db, "CM-1", 1, "billing-error", period_end=None)
    [conflict] = load_receipt(db, result.receipt_id).conflicts
    assert (result.status, conflict.one, conflict.other) == (
        "clear",
        "reader 2026-07-03",
        "person none",
    )


@pytest.mark.parametrize(
    "act",
    [
        lambda db: mark_attachment(db, "CM-1", "EV-1", Mark.WRONG),
        lambda db: read_line(db, "CM-1", 1, "unevidenced"),
    ],
    ids=["mark", "reading"],
)
def test_a_record_is_kept_only_with_the_result_that_follows_from_it(db, act):
    run(db, [memo()])
    query(db, "alter table results add constraint crash check (recommendation = 'PASS')")
    with pytest.raises(exc.IntegrityError):
        act(db)
    assert not query(db, "select from marks union all select from person_readings")


def test_nothing_is_recorded_against_a_result_that_the_person_did_not_see(db):
    [first] = run(db, [memo()])
    saw = replace(seen(db, "CM-1"), receipt_id=first.receipt_id)
    read_line(db, "CM-1", 1, "return")
    with pytest.raises(StaleError):
        record_mark(db, saw, "EV-1", Mark.WRONG, SIGNED)
    saw = seen(db, "CM-1")
    run(db, [memo(line("50.00", "5.00", 1))])
    with pytest.raises(StaleError):
        record_mark(db, saw, "EV-1", Mark.WRONG, SIGNED)
    assert not query(db, "select from marks")


def test_a_record_made_during_a_run_restarts_only_its_own_memos_task(db, standin, monkeypatch):
    other = memo(line(invoice="INV-2"), id="CM-2", on=invoice("INV-2"), text=SECRET)
    loads = Counter()

    async def counted(db, entry_id):
        stored = await load_for_task(db, entry_id)
        loads[stored.entry.memo_id] += 1
        return stored

    def behave(request, attempt):
        if len(standin.requests) == 2:  # both are in flight
            mark_attachment(db, "CM-1", "EV-1", Mark.WRONG)
        return answers_rightly(request)

    monkeypatch.setattr("creditqc.app.checker.load_for_task", counted)
    standin.behave, standin.latency = behave, 1
    results = run(db, [memo(), other], "model", settings=model_settings(standin))
    assert ([result.status for result in results], loads) == (
        ["hold", "clear"],
        {"CM-1": 2, "CM-2": 1},
    )


def test_a_stopped_run_judges_a_memo_that_was_marked_at_that_moment(db, monkeypatch):
    begun = store(db, describe_run(RunRequest(reader="keywords"), Settings()), [memo()])

    def marked_meanwhile(db, ids):
        loaded = list(load_entries(db, ids))
        mark_attachment(db, "CM-1", "EV-1", Mark.WRONG)
        return loaded

    monkeypatch.setattr("creditqc.app.checker.load_entries", marked_meanwhile)
    judge_unreached(db, begun, "the budget is spent")
    assert query(db, "select status, recommendation from memo_status") == [("unchecked", "HOLD")]
