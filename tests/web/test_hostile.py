"""Hostile text and files, in every page that can be reached and every field that can be sent."""

import csv
import re
from collections import defaultdict
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from openpyxl import load_workbook
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import event

from creditqc.app.export import export_run
from creditqc.store.runs import load_run
from creditqc.web import pages
from tests.memos import line, memo
from tests.runs import run
from tests.web.crawling import crawl, forms_on, is_page
from tests.web.forms import send
from tests.web.hostile import BREAKOUT, FILES, hostile, places_in, store_hostile_book
from tests.web.reading import submit
from tests.web.routes import OWN_ACCOUNT, WAYS_IN, route_of, routes_of

STARTS = ("/", "/?run=*", "/search?q=javascript", "/close?month=2026-01", "/close?month=2026-02")
SHOWN = {
    *("memo id", "twin", "customer", "invoice", "item", "sku", "issuer", "approver", "note"),
    *("file name", "missing file", "unreadable file", "bad cell", "attachment", "pdf", "email"),
    *("earlier customer", "later customer", "doubt", "policy"),
    *("person", "assignee", "comment", "undo", "mark", "decision", "account", "other name"),
    *("closer", "sampled customer", "answer", "explanation"),
}
REFUSED = re.compile(r"this part of the address: ([\w, ]+)")
ODD = (
    f"{hostile('field')}{BREAKOUT}\r\nSet-Cookie: evil=1",
    "a\x00b",
    "//a.example/%_\\",
    "9" * 30,
)


@pytest.fixture
def controller(db, sign_in):
    store_hostile_book(db)
    return sign_in(hostile("account"), "controller", [hostile("other name")])


def check_inert(answer):
    """It would do no harm even in a browser that ignored the content policy."""
    where = f"{answer.request.method} {answer.url} {answer.request.content[:300]}"
    assert answer.status_code < 500 and "evil" not in answer.cookies, where
    addresses = [answer.headers.get("location", "/")]
    if is_page(answer):
        page = LexborHTMLParser(answer.text)
        assert not page.css("evil, [evil], [style], style, script:not([src^='/static/'])"), where
        for node in page.css("*"):
            assert not [name for name in node.attributes if name.startswith("on")], where
            addresses += map(node.attributes.get, ("href", "src", "action", "formaction"))
        assert "&lt;evil" not in page.text() and "<evil>49" not in page.text(), where
    elif answer.content and answer.headers["content-type"] != "image/jpeg":
        assert answer.headers["content-disposition"].startswith("attachment;"), where
        assert answer.headers["content-security-policy"].endswith("sandbox"), where
    for address in filter(None, addresses):
        parts = urlsplit(address.replace("\\", "/"))
        assert not parts.netloc and parts.scheme in ("", "mailto"), (address, where)


def shown_in(answers):
    return places_in(" ".join(LexborHTMLParser(it.text).text() for it in filter(is_page, answers)))


def posting_forms(page):
    return [it for it in forms_on(page) if it.method == "POST" and it.action not in OWN_ACCOUNT]


def keep_nothing(app):
    """So that no form is turned away early for coming from a page that an earlier one outdated."""
    event.listen(app.state.writer, "commit", lambda it: it.connection.rollback())


def test_every_page_shows_hostile_text_as_text(app, controller, monkeypatch):
    answers = crawl(controller, *STARTS)
    for answer in answers.values():
        check_inert(answer)
    reached = {route_of(app, "GET", at) for at, it in answers.items() if it.status_code < 400}
    assert {route.path for route in routes_of(app, "GET")} - reached <= WAYS_IN
    assert SHOWN - shown_in(answers.values()) == set()
    assert set(FILES.values()) <= {answer.content for answer in answers.values()}

    monkeypatch.setattr(pages, "_TEMPLATES", pages._TEMPLATES.overlay(autoescape=False))
    with pytest.raises(AssertionError):
        check_inert(controller.get("/account"))


def test_every_part_of_an_address_takes_any_text(app, controller):
    answers = crawl(controller, *STARTS)
    working = {route_of(app, "GET", at): at for at, it in answers.items() if it.status_code < 400}

    def get(address, changes):
        path, _, query = address.partition("?")
        changed = urlencode(dict(parse_qsl(query)) | changes)
        check_inert(answer := controller.get(f"{path}?{changed}", follow_redirects=False))
        return answer

    for route, address in working.items():
        asked = app.openapi()["paths"][route]["get"].get("parameters", ())
        names = {it["name"] for it in asked if it["in"] == "query"}
        for value in ODD if names else ():
            # All at once first, since most are refused before the route sees them.
            refused = REFUSED.search(get(address, dict.fromkeys(names, value)).text)
            for name in names - set(refused[1].split(", ") if refused else ()):
                get(address, {name: value})


def test_every_field_of_every_form_takes_any_text(app, controller):
    forms = defaultdict(list)
    for page in crawl(controller, *STARTS).values():
        for form in posting_forms(page):
            forms[route_of(app, "POST", form.action)].append(form)
    assert {route.path for route in routes_of(app, "POST")} - set(forms) <= WAYS_IN | OWN_ACCOUNT

    keep_nothing(app)
    for route, offered in forms.items():
        form = next((it for it in offered if it.post(controller).status_code < 400), None)
        assert form, f"no form for {route} works as it is filled in"
        for name in set(form.names) - {"csrf"}:
            for value in ODD:
                check_inert(form.having({name: value}).post(controller))


def test_a_form_that_a_person_is_not_offered_is_refused_if_they_send_it(app, controller, sign_in):
    offered = {
        (urlsplit(address).path, *(form.purpose for form in posting_forms(page))): page
        for address, page in crawl(controller, *STARTS).items()
    }
    keep_nothing(app)
    for person in (sign_in("Ada", "reviewer"), sign_in("Ben", "controller", [hostile("issuer")])):
        refused = set()
        for page in filter(posting_forms, offered.values()):
            own = {form.purpose for form in posting_forms(person.get(page.url))}
            for form in (form for form in posting_forms(page) if form.purpose not in own):
                as_coded = "as_coded" in dict(form.button)  # which goes with no other choice
                refusal = (form.having({"reason": ""}) if as_coded else form).post(person)
                assert refusal.status_code == 403 and "another site" not in refusal.text, form
                check_inert(refusal)
                refused.add(urlsplit(form.action).path)
        assert {"/record/decision", "/record/undo"} <= refused


def test_the_ways_in_take_any_text(board, sign_in, terminal):
    def statuses(client, address):
        forms = [form for form in forms_on(client.get(address)) if form.method == "POST"]
        for form in forms:
            for name in set(form.names) - {"csrf"}:
                for value in ODD:
                    check_inert(
                        answer := form.having({name: value, "name": value * 20}).post(client)
                    )
                    yield answer.status_code

    submit(board, "/sign-in", "/start/again")
    assert set(statuses(board, terminal[0])) == {400, 403}
    assert set(statuses(sign_in("Ada"), "/account")) == {400}
    assert set(statuses(board, "/sign-in")) == {403}


def test_what_is_typed_on_the_board_is_harmless_in_a_terminal_and_a_spreadsheet(
    db, sign_in, creditqc
):
    run(db, [memo(line("101.50"))])
    typed = "=1+1 \x1b]0;title\x07 \x9b2J \u202e \uffff [link=file:x]end"
    ada = sign_in("=Ada", "controller")
    for kind, more in (("comment", {}), ("decision", {"decision": "sent-back"})):
        assert send(ada, ada.get("/entry/1"), kind, why=typed, **more).status_code == 200

    export_run(db, load_run(db, "latest"), Path("w.xlsx"))
    export_run(db, load_run(db, "latest"), Path("w.csv"))
    cells = [cell for sheet in load_workbook("w.xlsx") for row in sheet.rows for cell in row]
    assert {cell.data_type for cell in cells if "=" in str(cell.value)} == {"s"}
    tables = (
        Path("w.csv").read_text(),
        ada.get("/sent-back.csv").text,
        creditqc("sql", "select * from recorded").stdout,
    )
    for table in tables:
        assert not [
            cell for row in csv.reader(table.splitlines()) for cell in row if cell[:1] == "="
        ]
    shown = creditqc("show", "CM-1").stdout, ada.get("/entry/1/history").text
    for words in (*tables, *shown, " ".join(str(cell.value) for cell in cells)):
        assert "[link=file:x]end" in words and not set(words) & set("\x1b\x07\x9b\u202e")
