"""The desk in Chromium: each action and its undo, and all that can happen while a page is open."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from creditqc.domain.memo import Entry
from creditqc.store.database import query
from tests.months import numbered
from tests.runs import model_settings, run
from tests.standin import StandIn, answers_rightly
from tests.web.reviewer import Reviewer
from tests.web.serving import served, session_cookie


def recorded(db):
    return query(db, "select kind, recorded_by, why from recorded order by record_id")


def waiting(db):
    return dict(query(db, "select coalesce(memo, source), status from waiting"))


def aside(work, *arguments, **more):
    """Playwright has this thread's event loop."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(work, *arguments, **more).result()


def open_memo(page, memo):
    page.goto(f"/memo?id={memo.id}")


def test_one_key_confirms_an_unread_line_unless_something_else_is_chosen(db, tab):
    run(db, [numbered(101, text="?"), numbered(102, text="??")])
    with tab(390, "Ada") as page:
        page.goto("/next")
        page.keyboard.press("y")  # on a phone's screen, this only brings the attachment into view
        expect(page.locator(".words")).to_be_in_viewport()
        with page.expect_navigation():
            page.keyboard.press("y")
        expect(page.locator("h1")).to_contain_text("CM-102")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.select_option("select[name=reason]", "unevidenced")
        page.get_by_role("button", name="Yes, confirm").click()
        expect(page.get_by_role("alert")).to_contain_text("chosen something else")
        page.faults.clear()
    assert waiting(db) == {"CM-102": "review"}
    assert recorded(db) == [("reading", "Ada", "I read the attachment.")]


def test_the_one_key_asks_for_a_figure_that_a_rule_needs(db, tab):
    undated = numbered(101, text="?")
    run(db, [replace(undated, lines=(replace(undated.lines[0], period_end=None),))])
    with tab(1440, "Ada") as page:
        with page.expect_navigation():
            page.keyboard.press("r")
        page.keyboard.press("y")
        expect(page.locator("[name=period_end]")).to_be_focused()
        page.keyboard.type("06302026")
        with page.expect_navigation():
            page.keyboard.press("Enter")
    assert waiting(db) == {}


@pytest.mark.parametrize("keyboard", [True, False], ids=["keyboard", "mouse"])
def test_each_action_is_recorded_and_undone(db, tab, memo_of, keyboard):
    held, noted = memo_of("reason-miscoded"), memo_of("instruction")
    [result, *_] = run(db, [held, noted, Entry("torn.txt", None, error="torn.txt:1: cut off")])
    coded = held.lines[result.hold_lines[0] - 1].reason.replace("-", " ").capitalize()
    session_cookie(db, "Ben")
    before = waiting(db)
    steps = [
        (held.id, "r", {"reason": coded, "why": "See the order"}, "reading", True),
        (noted.id, "d", {"why": "A stray sentence"}, "dismissal", True),
        (held.id, "m", {"state": "Outdated", "why": "Replaced in May"}, "mark", False),
        (held.id, "c", {"why": "Asked the issuer"}, "comment", False),
        (held.id, "g", {"to": "Ben"}, "assignment", False),
        (held.id, "a", {"why": "Agreed by the director"}, "decision", True),
        (held.id, "s", {"why": "Code it again"}, "decision", True),
        ("torn.txt", "w", {"why": "Sent again"}, "withdrawal", True),
    ]
    with tab(1280, "Ada") as page:
        ada = Reviewer(page, keyboard)
        for memo, key, fields, kind, settles in steps:
            page.goto("/")
            with ada.moving_on():
                page.get_by_role("link", name=memo).click()
            here, shown = urlsplit(page.url).path, page.locator(".title").inner_text()
            ada.record(key, **fields)
            assert recorded(db)[-1] == (kind, "Ada", fields.get("why", ""))
            assert (memo not in waiting(db)) == settles == (urlsplit(page.url).path != here)
            expect(page.get_by_role("status")).to_contain_text(f"Recorded on {memo}")
            ada.go("u")
            assert recorded(db)[-1][0] == "undo"
            assert (urlsplit(page.url).path, waiting(db)) == (here, before)
            assert page.locator(".title").inner_text() == shown
    assert len(recorded(db)) == 2 * len(steps)


def test_two_people_on_one_memo(db, tab, memo_of):
    run(db, [memo := memo_of("tax-wrong")])
    with tab(1280, "Ada") as page:
        ada, ben = Reviewer(page), Reviewer(page.beside("Ben"))
        ada.go("n")
        ben.go("n")
        form = ben.fill("a", why="It is only a cent")
        ada.record("s", why="The rate is wrong")
        ben.send(form)
        expect(form.get_by_role("alert")).to_contain_text("Ada sent back: The rate is wrong")
        assert recorded(db) == [("decision", "Ada", "The rate is wrong")]

        with ben.moving_on():
            form.get_by_role("link", name="Show it as it is now").click()
        expect(ben.page.get_by_role("note").first).to_contain_text("Sent back by Ada")
        ben.record("a")  # what he typed is still there
    assert recorded(db)[1:] == [("decision", "Ben", "It is only a cent")]
    assert query(db, "select memo, decision from decisions") == [(memo.id, "accepted")]


def test_a_stale_page_records_nothing_and_a_lapsed_decision_says_what_changed(db, tab, memo_of):
    memo = replace(memo_of("tax-wrong"), packet="")

    def raised(by):
        lines = tuple(replace(line, net=line.net + Decimal(by)) for line in memo.lines)
        return replace(memo, lines=lines)

    run(db, [memo])
    with tab(1280, "Ada") as page:
        ada = Reviewer(page)
        ada.go("n")
        form = ada.fill("a", why="Small enough")
        aside(run, db, [raised(500)])
        ada.send(form)
        expect(form.get_by_role("alert")).to_contain_text(str(raised(500).lines[0].net))
        assert recorded(db) == []

        with ada.moving_on():
            form.get_by_role("link").click()
        ada.record("a")
        expect(page.get_by_role("heading", name="Nothing waits")).to_be_visible()
        aside(run, db, [raised(900)])
        page.goto("/")
        expect(page.locator(".queue")).to_contain_text("Accepted by Ada, now lapsed")
        ada.go("n")
        lapse = page.get_by_role("note").filter(has_text="That decision has lapsed")
        expect(lapse).to_contain_text(str(raised(900).lines[0].net))


def test_a_double_click_or_back_records_nothing_twice_with_or_without_the_script(db, tab, memo_of):
    run(db, [memo_of("tax-wrong", n) for n in range(3)])
    with tab(1280, "Ada") as page:
        ada = Reviewer(page)
        ada.go("n")
        first = ada.memo
        form = ada.fill("s")
        with ada.moving_on():
            form.get_by_role("button").first.dblclick()
        second = ada.memo
        assert len(recorded(db)) == 1
        assert second in waiting(db)

        page.go_back()
        expect(ada.heading).to_contain_text(first)
        expect(page.get_by_role("note").first).to_contain_text("Sent back by Ada")
        page.go_forward()
        page.reload()
        assert (ada.memo, len(recorded(db))) == (second, 1)

        page.route("**/desk.js", lambda route: route.fulfill(content_type="text/javascript"))
        page.reload()
        form = ada.fill("s")
        with page.expect_request(re.compile("/record/")) as sent, ada.moving_on():
            form.get_by_role("button").first.click()
        assert ada.memo not in (first, second)
        headers = {"content-type": sent.value.headers["content-type"]}
        assert page.request.post(sent.value.url, data=sent.value.post_data, headers=headers).ok
    assert len(recorded(db)) == 2


def test_a_restart_or_a_lost_answer_loses_nothing(db, database_url, tab, memo_of):
    run(db, [memo_of("tax-wrong")])
    with tab(1280, "Ada") as page:
        ada = Reviewer(page)
        ada.go("n")
        form = ada.fill("c", why="Asked the issuer")
        page.server.kill()
        page.server.wait()
        ada.send(form)
        expect(form.get_by_role("alert")).to_contain_text("The board did not answer")
        with served(database_url, urlsplit(page.url).port):
            page.route("**/record/*", lambda route: (route.fetch(), route.abort()), times=1)
            with page.expect_event("requestfailed"):
                ada.send(form)
            expect(form.get_by_role("alert")).to_be_visible()
            assert len(recorded(db)) == 1
            with ada.moving_on():
                ada.send(form)
            expect(page.get_by_role("status")).to_contain_text("Commented")
        assert all("net::ERR" in fault for fault in page.faults)
        page.faults.clear()
    assert recorded(db) == [("comment", "Ada", "Asked the issuer")]


def test_a_database_that_is_away_says_so_and_the_form_is_sent_again(db, _postgres, tab, memo_of):
    run(db, [memo_of("tax-wrong")])
    (_, admin), name = _postgres, db.url.database
    with tab(1280, "Ada") as page:
        ada = Reviewer(page)
        ada.go("n")
        form = ada.fill("s", why="The rate is wrong")
        query(admin, f"alter database {name} allow_connections false")
        ending = "select pg_terminate_backend(pid, 9000) from pg_stat_activity where datname = :it"
        query(admin, ending, it=name)
        ada.send(form)
        expect(form.get_by_role("alert")).to_contain_text("The database is not answering")
        assert page.request.get("/").status == 503
        query(admin, f"alter database {name} allow_connections true")
        with ada.moving_on():
            ada.send(form)
        expect(page.get_by_role("heading", name="Nothing waits")).to_be_visible()
    assert recorded(db) == [("decision", "Ada", "The rate is wrong")]


def test_a_run_at_the_same_time(db, tab, memo_of):
    decided, again, new = (memo_of("tax-wrong", n) for n in range(3))
    asked, answer = threading.Event(), threading.Event()

    def held_up(request, _):
        asked.set()
        answer.wait(120)
        return answers_rightly(request)

    with StandIn() as server:
        run(db, [decided, again], "model", settings=model_settings(server))
    with StandIn(held_up) as server, tab(1280, "Ada") as page, ThreadPoolExecutor() as pool:
        ada = Reviewer(page)
        open_memo(page, again)
        form = ada.fill("s", why="Seen before the run")
        running = pool.submit(run, db, [again, new], "model", settings=model_settings(server))
        try:
            assert asked.wait(120)
            ada.send(form)
            expect(form.get_by_role("alert")).to_contain_text("has not checked it yet")
            other = Reviewer(page.context.new_page())
            open_memo(other.page, decided)
            other.record("s", why="During the run")
            expect(other.page.locator("main")).to_contain_text("has not ended")
        finally:
            answer.set()
        running.result()
        with ada.moving_on():
            ada.send(form)  # the run has found the same, so the page is true again
    assert [why for *_, why in recorded(db)] == ["During the run", "Seen before the run"]
    assert list(waiting(db)) == [new.id]


def test_the_filters_agree_with_the_list_after_back_and_the_link_back_keeps_it(db, tab, memo_of):
    taxed, miscoded = memo_of("tax-wrong"), memo_of("reason-miscoded")
    run(db, [taxed, miscoded], run_id="july")
    run(db, [miscoded], run_id="august")
    with tab(1280, "Ada") as page:
        ada, verdict = Reviewer(page, keyboard=True), page.get_by_label("Verdict")
        memos = page.locator(".queue tbody th")
        for chosen in ("TAX-TREATMENT-WRONG", "REASON-NOT-SUPPORTED"):
            verdict.select_option(chosen)
            with ada.moving_on():
                page.get_by_role("button", name="Filter").click()
        page.go_back()
        expect(memos).to_have_text([taxed.id])
        expect(verdict).to_have_value("TAX-TREATMENT-WRONG")

        page.keyboard.press("j")
        ada.go("Enter")
        assert ada.memo == taxed.id
        ada.go("l")
        expect(memos).to_have_text([taxed.id])
        expect(memos.get_by_role("link")).to_be_focused()
        page.keyboard.press("?")
        page.get_by_label("Use single keys").uncheck()
        page.keyboard.press("Escape")
        page.keyboard.press("/")
        expect(page.get_by_label("Find a memo")).not_to_be_focused()
