"""What the memo page offers to whom, and what its forms record."""

import re
from dataclasses import replace

import pytest

from creditqc.app.review import dismiss_kind
from creditqc.domain.claims import Claim, Field, Unsure
from creditqc.policy.load import parse_policy
from creditqc.store.database import query
from creditqc.web.reading_form import claims_of, reading_form
from tests.memos import judged, line, memo
from tests.months import numbered
from tests.runs import SIGNED, read_line, run
from tests.web.forms import forms, link, send
from tests.web.reading import notices, part, queue, text

KINDS = ("reading", "dismissal", "mark", "decision", "comment", "assignment")


def offered(page):
    decisions = {filled["decision"] for _, filled in forms(page, "decision")}
    return decisions | {kind for kind in KINDS if kind != "decision" and any(forms(page, kind))}


def status(db):
    return query(db, "select status from memo_status")[0][0]


@pytest.fixture
def unread(memo_of):
    """One line, whose attachment the reader makes nothing of."""
    memo = memo_of("clean")
    papers = tuple(replace(it, text="As we said on the phone.") for it in memo.attachments)
    return memo_of("clean", attachments=papers, lines=memo.lines[:1], stated_total=None)


def test_an_unread_line_is_settled_only_by_reading_it(db, sign_in, unread):
    [result] = run(db, [unread])
    ada = sign_in("Ada", "controller")
    page = ada.get("/next")
    assert offered(page) == {"reading", "mark", "sent-back", "comment", "assignment"}
    _, filled = next(forms(page, "reading"))
    assert "reason" not in filled, "one key would clear a line that nobody has read"
    assert send(ada, page, "reading").status_code == 400
    dismissal = filled | {"finding": result.findings[0].id}
    assert ada.post("/record/dismissal", data=dismissal).status_code == 403
    assert send(ada, page, "decision", decision="accepted", why="Fine.").status_code == 403
    assert query(db, "select from recorded") == []

    page = send(ada, page, "reading", reason="unevidenced")
    assert (status(db), page.url.path) == ("hold", "/entry/1")
    assert "It still waits." in page.text


def test_an_attachment_about_another_invoice_says_so_and_cannot_be_dismissed(db, sign_in, corpus):
    run(db, [next(it.memo for it in corpus if it.memo.id == "CM-260018")])
    page = sign_in("Ada", "controller").get("/next")
    assert "dismissal" not in offered(page)
    assert page.text.count('class="elsewhere"') == 1
    warning = text(part(page, "p", "elsewhere"))
    assert "INV-2600180" in warning and "this line credits INV-2600181" in warning


def test_a_line_with_several_attachments_says_so_before_the_first(db, sign_in, unread):
    line = replace(unread.lines[0], evidence=("EV-01", "EV-02"))
    run(db, [replace(unread, lines=(line,), packet="")])
    page = text(sign_in("Ada").get("/next").text)
    assert "2 attachments: EV-01 , EV-02" in page
    assert f"Together, the 2 attachments show, for {line.invoice}" in page


def test_confirming_a_reading_keeps_its_closing_date_and_emptying_the_box_says_none(
    db, sign_in, corpus
):
    memo = next(it.memo for it in corpus if it.memo.id == "CM-260011")
    run(db, [memo])
    ada = sign_in("Ada")
    _, filled = next(forms(ada.get("/next"), "reading"))
    assert filled["line"] == "4" and filled["period_end"]
    page = send(ada, ada.get("/next"), "reading", why="The reader is right.")
    assert status(db) == "hold"
    assert 'data-about="closing date"' in part(page, "div", "words")
    page = send(ada, page, "reading", period_end="", why="That date is the order's.")
    assert "That memo is now clear." in page.text
    assert "still waits" not in page.text
    [row] = queue(ada, "/?show=all")
    assert row[0] == "Clear"
    [(day,)] = query(db, "select to_char(max(recorded_at), 'YYYY') from recorded")
    assert f"Line 4 read by Ada {day}" in row[4]
    assert row[4].endswith("That date is the order's.")


def test_a_reading_that_has_lapsed_is_not_listed_as_counting(db, sign_in, unread):
    memo = replace(unread, packet="")
    run(db, [memo])
    ada = sign_in("Ada")
    send(ada, ada.get("/next"), "reading", reason=memo.lines[0].reason)
    papers = tuple(replace(it, text="As we wrote last week.") for it in memo.attachments)
    run(db, [replace(memo, attachments=papers)])
    assert "read by Ada" not in queue(ada)[0][4]
    assert "A record by Ada has lapsed" in notices(ada, "/next")
    assert "Lapsed" in text(part(ada.get("/next"), "section", "recorded"))


@pytest.mark.parametrize(
    "typed",
    [
        *({"quantity": it} for it in ("four", "-1", "1e9", "NaN", "1,234", "1.234.50", "٣")),
        {"period_end": "30/06/2026"},
        {"reason": "made-up"},
        {"line": "99"},
        {"why": " "},
        {"why": "x" * 4001},
        {"seen": "1"},
    ],
    ids=lambda typed: str(typed)[:24],
)
def test_a_form_that_is_filled_in_wrongly_records_nothing(db, sign_in, unread, typed):
    run(db, [unread])
    ada = sign_in("Ada")
    answer = send(ada, ada.get("/next"), "reading", **{"reason": "return"} | typed)
    assert answer.status_code in (400, 403, 404)
    assert query(db, "select from recorded") == []


@pytest.mark.parametrize("typed", ["1234.50", " 1234,50", "1,234.50", "1.234,50", "1 234,50"])
def test_a_figure_can_be_typed_as_the_attachment_writes_it(typed):
    _, claim = claims_of("goodwill", {Field.AMOUNT: typed}, ())
    assert claim.value == "1234.50"


def test_each_person_is_offered_only_what_they_may_do(db, sign_in, memo_of):
    run(db, [memo_of("tax-wrong", issued_by="P. Anand")])
    everything = {"reading", "mark", "accepted", "sent-back", "comment", "assignment"}
    assert offered(sign_in("Ada", "controller").get("/next")) == everything
    page = sign_in("Ben").get("/next")
    assert offered(page) == everything - {"accepted"}
    assert "Only a controller accepts a hold." in page.text
    assert offered(sign_in("Cy", "auditor").get("/next")) == set()
    page = sign_in("Priya", "controller", ["P. Anand"]).get("/next")
    assert offered(page) == {"comment", "assignment"}
    assert "Priya issued this memo, so someone else must review it." in page.text
    assert re.findall(r'<option value="(Ada|Ben|Cy|Priya)"', page.text) == ["Ada", "Ben"]


def test_the_working_of_a_return_has_the_restocking_charge_and_every_row(db, board, corpus):
    [result] = run(db, [next(it.memo for it in corpus if it.memo.id == "CM-260051")])
    [held] = [line for line in result.lines if line.held]
    line = text(part(board.get("/next"), "li", f"line-{held.line}"))
    assert "price x quantity, less the restocking deduction" in line
    assert "Restocking deduction 20%" in line
    for factor in held.working.factors:
        assert f"{factor.name} {factor.value} {factor.source}" in line
    for row in held.working.rows:
        assert text(row.text) in line


def test_a_long_attachment_keeps_its_marks_in_view_and_can_be_read_whole(db, board, memo_of):
    memo, filler = memo_of("reason-miscoded"), "The weather has been mild. " * 400
    papers = tuple(replace(it, text=f"{filler}{it.text} {filler}") for it in memo.attachments)
    [result] = run(db, [replace(memo, attachments=papers, packet="")])
    [held] = [line for line in result.lines if line.held]
    page = board.get("/next")
    assert held.reading.reason_quote in text(part(page, "div", "words"))
    whole = board.get(link(page, r"[\d,]+ characters left out"))
    assert text(whole.text).count("The weather") == 800
    assert "<mark" in whole.text


def test_what_was_dismissed_unread_looks_unchecked_until_it_is_read(db, sign_in):
    run(db, [numbered(101), numbered(102, text="?"), numbered(103, text="??")], run_id="r")
    dismiss_kind(db, "r", "unread", SIGNED)
    board = sign_in("Carl", "controller")
    home = board.get("/")
    assert "Nobody has read the attachments of 2 memos" in text(home.text)
    assert "Cleared by a person 0 Not fully checked 2" in text(board.get("/overview").text)
    assert "Clear 1 Not fully checked 2" in text(board.get("/close?month=2026-07").text)
    page = board.get(link(board.get(link(home, "Read them")), "Start reviewing"))
    for name in ("CM-102", "CM-103"):
        shown = text(page.text)
        assert f"Not fully checked {name}" in shown and "Line 1 Attachment not read" in shown
        assert "accepted" not in offered(page)
        assert len(list(forms(page, "undo"))) >= 2  # beside the finding, and among the records
        page = send(board, page, "reading", as_coded="billing-error")
    assert page.url.path == "/" and "Nobody has read" not in page.text


def test_a_reading_that_lapsed_fills_the_form_while_its_attachment_is_the_same(db, sign_in):
    run(db, [memo(text="?")])
    read_line(db, "CM-1", 1, "billing-error", quantity=1)
    run(db, [memo(line("150.00", "15.00", 3), text="?")])
    board = sign_in("Rita")
    assert next(forms(board.get("/memo?id=CM-1"), "reading"))[1]["quantity"] == "1"
    run(db, [memo(line("150.00", "15.00", 3), text="??")])
    assert next(forms(board.get("/memo?id=CM-1"), "reading"))[1]["quantity"] == ""


def test_an_issuer_is_told_who_may_approve(db, sign_in, tmp_path):
    (policy := tmp_path / "ours.toml").write_text(
        '[[approvers]]\nname = "B. Manager"\ntier = "tier-1"\n'
        '[[approvers]]\nname = "Dora Vale"\ntier = "tier-3"'
    )
    run(db, [memo(line(reason="goodwill"), text="Goodwill.", tier="tier-1")], policy=policy)
    drafts = [filled["why"] for _, filled in forms(sign_in("Rita").get("/entry/1"), "decision")]
    assert drafts[-1].startswith("It needs the approval of Dora Vale. Line 1: The tax")


def test_a_reason_that_goes_by_availability_asks_for_it(db, sign_in, tmp_path):
    (policy := tmp_path / "ours.toml").write_text(
        "[reasons.service-credit]\navailability = [{ below = 99.5, share_pct = 10 }]"
    )
    run(db, [memo(line("50.00", "5.00", 10, "service-credit"), text="?")], policy=policy)
    board = sign_in("Rita")
    page = board.get("/entry/1")
    assert "Availability, % (needed)" in text(page.text) and "Days without" not in page.text
    refused = send(board, page, "reading", as_coded="service-credit", availability="991")
    assert "cannot be over 100" in refused.text
    send(board, page, "reading", as_coded="service-credit", availability="99,1")
    assert status(db) == "clear"
    assert read_line(db, "CM-1", 1, "service-credit", quantity=10).status == "clear"
    assert read_line(db, "CM-1", 1, "service-credit", availability="99.7").status == "hold"


def test_a_first_unused_day_in_an_unread_text_is_offered_as_the_day_before():
    issued = memo(line(reason="cancellation"), text="Cancelled from 16 June 2026.")
    found = Claim(Field.PERIOD_END, "2026-06-16", "EV-1", 15, 27, "16 June 2026")
    [unread] = judged(issued, Unsure("unsure", (found,))).lines
    form = reading_form(parse_policy("").on(None), issued, issued.lines[0], unread, None)
    assert form.filled == {Field.PERIOD_END: "2026-06-15"}


def test_a_kind_is_offered_by_its_own_name_first_and_a_count_without_its_noughts():
    terms = parse_policy('[reasons.warranty]\nevidence = ["damaged-goods"]\nnet = "units"').on(None)
    issued = memo(line(), text="6.00000 were billed twice.")
    found = Claim(Field.QUANTITY, "6.00000", "EV-1", 0, 7, "6.00000")
    [unread] = judged(issued, Unsure("unsure", (found,))).lines
    form = reading_form(terms, issued, issued.lines[0], unread, None)
    assert form.choices["damaged-goods"] == "Damaged goods (warranty)"
    assert form.filled == {Field.QUANTITY: "6"}


def test_a_kind_has_one_name_whatever_the_line_is_coded():
    policy = "".join(
        f'[reasons.{name}]\nevidence = ["damaged-goods"]\nnet = "units"\n'
        for name in ("warranty", "transit")
    )
    for coded in ("warranty", "transit", "price-correction"):
        issued = memo(line(reason=coded))
        [unread] = judged(issued, None, policy=policy).lines
        form = reading_form(parse_policy(policy).on(None), issued, issued.lines[0], unread, None)
        assert form.choices["damaged-goods"] == "Damaged goods (transit, warranty)"
        assert ("agreed price applied" in form.closing_date_is) == (coded == "price-correction")
