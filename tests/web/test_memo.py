from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

from creditqc.app.check import check_queue
from creditqc.app.inputs import read_input
from creditqc.domain.memo import Entry, Queue
from creditqc.domain.records import Mark, Signature
from creditqc.importers.packets.parse import parse_packets
from creditqc.policy.load import load_policy
from creditqc.readers.registry import READERS
from creditqc.store.record_log import add_dismissals
from creditqc.web.marking import TextSpan, rejoined, spans
from creditqc.web.source import SourceView
from tests import memos
from tests.runs import mark_attachment, model_settings, run
from tests.standin import StandIn, error
from tests.web.reading import notices, part, text

EXAMPLE = Path(__file__).parents[2] / "docs" / "example"
SIGNED = Signature("A. Approver", "Looked at it.")


def words(row):
    return "".join(span.text for span in row.spans)


def test_each_packet_is_drawn_whole_with_exactly_its_cited_rows_and_quotes(corpus):
    """All in one file, so that every packet but the first starts far down it."""
    entries = parse_packets("Dear team,\n\n" + "\n".join(it.memo.packet for it in corpus), "all")
    results = check_queue(Queue(tuple(entries)), READERS["keywords"], load_policy(None)).results
    assert sum(len(result.hold_lines) for result in results) == 47
    for entry, result in zip(entries, results, strict=True):
        rows = SourceView(entry.memo, result).rows
        assert "\n".join(map(words, rows)) == entry.memo.packet
        cited = {line: words(row).strip() for row in rows for line in row.cited_by}
        assert cited == {line.line: line.citation for line in result.lines if line.held}
        marked = "".join(span.text for row in rows for span in row.spans if span.quoted)
        for line in result.lines:
            assert not line.reading or line.reading.reason_quote in " ".join(marked.split())


def test_an_attachment_that_wraps_is_one_row_and_its_quote_runs_over_the_break(memo_of):
    memo = memo_of("reason-miscoded")
    policy = load_policy(None)
    [before] = check_queue(Queue((Entry("a", memo.id, memo),)), READERS["keywords"], policy).results
    [held] = [line for line in before.lines if line.held]
    wrapped = held.citation.replace(" ", "\n\n        ").replace("\n\n        " * 2, "  ", 1)
    entries = parse_packets(memo.packet.replace(held.citation, wrapped), "a")
    [result] = check_queue(Queue(tuple(entries)), READERS["keywords"], policy).results
    [row] = [row for row in SourceView(entries[0].memo, result).rows if row.cited_by]
    assert words(row).strip() == wrapped
    quoted = [span.text.split() for span in row.spans if span.quoted]
    assert held.reading.reason_quote.split() in quoted


def test_quotes_that_overlap_or_are_not_there_lose_no_text():
    assert spans("a (b) c d e", ["(b) c", "c d", "c", "z", ""]) == (
        TextSpan("a "),
        TextSpan("(b) c d", quoted=True),
        TextSpan(" e"),
    )


def test_a_sentence_that_a_pages_edge_broke_is_joined_and_keeps_its_marks():
    full = "Four cartons were dented, and all were opened with the driver present; the"
    parts = rejoined(
        spans(f"To: Curt\nhello\n{full}\nother two work.\n{full}\nTotal 2", ["the other"])
    )
    assert "".join(part.text for part in parts) == (
        f"To: Curt\nhello\n{full} other two work.\n{full}\nTotal 2"
    )
    assert [part.text for part in parts if part.quoted] == ["the other"]


def test_a_ledgers_memo_shows_its_source_rows_and_attachments(db, board):
    entries = read_input([EXAMPLE / "ledger"], EXAMPLE / "mapping.toml", load_policy()).entries
    results = run(db, entries, policy=EXAMPLE / "policy.toml")
    assert any(result.hold_lines for result in results)
    for entry, result in zip(entries, results, strict=True):
        page = board.get("/memo", params={"id": result.memo})
        source, lines = part(page, "section", "source"), part(page, "ol", "lines")
        memo = entry.memo
        billed = [it.row for line in memo.lines for it in memo.billed(line)]
        for row in [line.row for line in memo.lines] + billed:
            assert row.file in source
            assert text(row.text) in text(source)
        for attachment in memo.attachments:
            assert "".join(attachment.text.split()) in "".join(text(lines).split())
        assert ("prose cited" in source) == bool(result.hold_lines)


def test_no_line_of_an_unchecked_memo_is_said_to_tie(db, board, memo_of):
    with StandIn(lambda *_: error(401)) as server:
        [result] = run(db, [memo_of("clean")], "model", settings=model_settings(server))
    assert {line.verdict for line in result.lines} == {"TIES"}
    lines = text(part(board.get("/entry/1"), "ol", "lines"))
    assert "Ties" not in lines
    assert lines.count("Not checked") == len(result.lines)
    assert "This memo has not been checked" in notices(board, "/entry/1")


def test_an_unreadable_file_and_a_void_memo_have_pages(db, board, memo_of):
    junk = Entry("scan.txt", None, error="scan.txt:1: not a packet")
    run(db, [junk, replace(memo_of("clean"), void=True)])
    assert "has not been checked: scan.txt:1: not a packet" in notices(board, "/entry/1")
    assert "the memo is void" in part(board.get("/entry/2"), "ol", "lines")


def test_a_finding_can_be_dismissed_and_then_says_who_did(db, sign_in, memo_of):
    board = sign_in("Ada")
    [result] = run(db, [memo_of("instruction")])
    [finding] = result.findings
    offer = "Dismiss the finding"
    assert offer in text(board.get("/entry/1").text)
    add_dismissals(db, [finding.id], SIGNED)
    page = text(board.get("/entry/1").text)
    assert offer not in page
    assert f"Clear {result.memo} No line is held and no finding is open. 1 finding dism" in page
    assert "Dismissed by A. Approver" in page


def test_the_receipt_has_every_section_and_a_mark_is_on_record(db, board, memo_of, standin):
    memo = memo_of("clean")
    run(db, [memo], "model", settings=model_settings(standin))
    result = mark_attachment(db, memo.id, "EV-01", Mark.WRONG)
    page = board.get("/entry/1")
    receipt = text(part(page, "section", "receipt"))
    for expected in (result.receipt_id, "Evidence", "MARKED_WRONG", "Billed:", "Channels"):
        assert expected in receipt
    for expected in ("Conflicts", "Assumptions", "CREDITQC-2026", "model stand-in"):
        assert expected in receipt
    assert f"reason {memo.lines[1].reason} EV-02, characters" in receipt
    assert "Marked EV-01 as wrong A Controller" in text(page.text)
    assert "absent" in part(page, "table", "matrix")


def test_the_reading_form_says_what_a_companys_own_reason_rests_on(db, sign_in, tmp_path):
    (policy := tmp_path / "ours.toml").write_text(
        '[reasons.faulty]\nevidence = ["return", "damaged-goods"]\nnet = "units"'
    )
    run(db, [memos.memo(memos.line(reason="faulty"), text="?")], policy=policy)
    page = sign_in("Rita").get("/memo?id=CM-1").text
    assert "Return (faulty)" in page and "Damaged goods (faulty)" in page
    assert 'data-key="y">Yes: return' in page and 'data-key="2">Yes: damaged goods' in page


def test_what_was_billed_has_its_discount(db, board):
    billed = memos.invoice()
    less = replace(billed.lines[0], discount_pct=Decimal(10), stated_net=None)
    run(db, [memos.memo(on=replace(billed, lines=(less,)))])
    assert "less a discount of 10%" in board.get("/memo?id=CM-1").text


def test_an_earlier_result_points_to_the_latest(db, board, memo_of):
    memo = memo_of("clean")
    run(db, [memo], run_id="july")
    run(db, [memo], run_id="august")
    assert "This is not the latest result" in notices(board, "/entry/1")
    assert board.get("/memo", params={"id": memo.id}).url.path == "/entry/2"
    assert '<a href="/entry/1">july</a>' in board.get("/entry/2").text


@pytest.mark.parametrize("name", ["2026/07/../1", "a b+c&id=x#y?", "..", "№ 5 %2F", "<b>'\""])
def test_any_memo_id_can_be_looked_up(db, board, memo_of, name):
    run(db, [memo_of("clean", id=name)])
    page = board.get("/memo", params={"id": name})
    assert f"Clear {name} No line" in text(page.text)
