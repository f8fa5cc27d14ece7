"""Each kind of record can be taken back, by a new one."""

from dataclasses import replace

import pytest

from creditqc.app import review
from creditqc.app.decisions import comment, decide
from creditqc.app.refusals import NotAllowedError, NotFoundError
from creditqc.app.undo import undo
from creditqc.app.withdrawal import withdraw, withdraw_entry
from creditqc.domain.memo import Attachment, Entry
from creditqc.domain.records import Mark
from creditqc.store.database import query
from creditqc.store.seen import see
from tests.app.test_decisions import (
    ACCEPTED,
    CARL,
    HELD,
    RITA,
    SENT_BACK,
    TORN,
    dossier,
    own,
    waiting,
)
from tests.memos import OVERBILLED, kinds, line, memo
from tests.runs import SIGNED, looking_at, mark_attachment, model_settings, read_line, run


def undo_last(db):
    return undo(db, query(db, "select max(record_id) from kept_records")[0][0], SIGNED)


def states(db):
    return [(record.kind, record.state) for record in dossier(db).recorded]


def test_a_dismissal_is_undone_and_can_be_made_again(db):
    [result] = run(db, [memo()], "columns")
    for _ in range(2):
        assert review.dismiss_finding(db, result.findings[0].id, SIGNED) and waiting(db) == []
        undo_last(db)
        assert waiting(db) == [("CM-1", "review")] and dossier(db).result.open_findings
    assert states(db) == [("dismissal", "undone"), ("undo", "standing")] * 2


def test_undoing_a_reading_brings_back_the_one_before_it(db):
    run(db, [memo(text="The units were returned.")])
    read_line(db, "CM-1", 1, "unevidenced")
    assert read_line(db, "CM-1", 1, "billing-error").status == "clear"
    assert states(db) == [("reading", "replaced"), ("reading", "standing")]
    run(db, [memo(text="The units were returned.")])
    undo(db, 2, SIGNED)
    assert dossier(db).result.lines[0].reason == "unevidenced"
    undo(db, 1, SIGNED)
    assert dossier(db).result.lines[0].reading.channel == "keywords"
    assert query(db, "select from entry_status where status = 'clear'") == []


def test_undoing_a_mark_brings_back_the_reading_that_it_displaced(db):
    [before] = run(db, [memo()])
    assert mark_attachment(db, "CM-1", "EV-1", Mark.WRONG).status == "hold"
    undo_last(db)
    assert dossier(db).result.lines == before.lines and waiting(db) == []


def test_a_reading_made_without_an_attachment_does_not_outlive_its_mark(db):
    log = Attachment(id="A", text=OVERBILLED), Attachment(id="B", text="The units were returned.")
    both = memo(line(evidence=("A", "B")), attachments=log)
    run(db, [both])
    mark_attachment(db, "CM-1", "B", Mark.OUTDATED)
    assert run(db, [both])[0].status == read_line(db, "CM-1", 1, "billing-error").status == "clear"
    undo(db, 1, SIGNED)
    assert kinds(dossier(db).result) == [("unread", 1)] and ("reading", "lapsed") in states(db)


def test_an_attachment_that_is_no_longer_private_is_read_again(db, standin):
    run(db, [memo()], "columns")
    mark_attachment(db, "CM-1", "EV-1", Mark.PRIVATE)
    undo_last(db)
    assert run(db, [memo()], "model", settings=model_settings(standin))[0].status == "clear"


def test_undoing_a_decision_brings_back_the_one_before_it(db):
    run(db, [HELD])
    first = decide(db, looking_at(db), SENT_BACK, RITA)
    second = decide(db, looking_at(db), ACCEPTED, CARL)
    assert states(db) == [("decision", "replaced"), ("decision", "standing")]
    undo(db, second.id, CARL)
    assert dossier(db).decision == first
    undo(db, first.id, CARL)
    assert dossier(db).decision is None and waiting(db) == [("CM-1", "hold")]


@pytest.mark.parametrize(
    "runs",
    [
        [[TORN]],
        [[HELD], [Entry("a.txt", "CM-1", error="a.txt:1: no")]],
        [[HELD], [own("CM-1", customer="Another")]],
        [[Entry("a.txt", "CM-0", error="a.txt:1: no", invoices=("INV-1",)), memo()]],
    ],
    ids=["a file", "a memo", "the older with an id", "one that casts doubt"],
)
def test_undoing_a_withdrawal_puts_all_back_as_it_was(db, runs):
    def shown():
        views = "waiting order by entry_id", "open_findings order by 1", "memo_status order by 12"
        return [query(db, f"select * from {view}") for view in views]

    for memos in runs:
        run(db, memos)
    before = shown()
    page = see(db, query(db, "select min(entry_id) from waiting")[0][0])
    record = withdraw_entry(db, page, RITA)
    assert withdraw_entry(db, page, RITA) == record and shown() != before
    undo(db, record.id, RITA)
    assert shown() == before


def test_what_was_withdrawn_does_not_come_back_over_what_came_later(db):
    run(db, [Entry("a.txt", "CM-1", error="a.txt:1: no")])
    [record] = withdraw(db, "main", "CM-1", SIGNED)
    run(db, [memo()])
    with pytest.raises(NotAllowedError, match="since"):
        undo(db, record.id, SIGNED)
    assert not query(db, "select from records where kind = 'undo'")


def test_a_record_is_undone_by_its_author_or_a_controller_who_has_no_part_in_the_memo(db):
    run(db, [HELD])
    record = comment(db, looking_at(db), RITA)
    for signed, refusal in (
        (replace(RITA, by="Ruth Ames"), "Only Rita Vance or a controller"),
        (replace(CARL, by="Bo Manager"), "approved this memo"),
    ):
        with pytest.raises(NotAllowedError, match=refusal):
            undo(db, record.id, signed)
    with pytest.raises(NotAllowedError, match="cannot be undone"):
        undo(db, undo(db, record.id, CARL).id, CARL)
    for missing in (0, 99, 10**30):
        with pytest.raises(NotFoundError):
            undo(db, missing, CARL)
