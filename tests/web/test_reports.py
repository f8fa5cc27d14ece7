"""The list of what is sent back, and the overview by month."""

import csv
import email.policy
from dataclasses import replace
from datetime import date

from creditqc.app.decisions import decide
from creditqc.app.undo import undo
from creditqc.store import overview
from creditqc.store.sent_back import come_back
from creditqc.web.routes import sent_back
from tests.app.test_decisions import ACCEPTED, CARL, RITA, SENT_BACK, TORN, own
from tests.close.test_sample import answer_all, drawn
from tests.memos import line
from tests.months import july as july_memos
from tests.runs import looking_at, read_line, run
from tests.tampering import tamper
from tests.web.reading import notices, part, rows, text
from tests.web.test_history import HOSTILE

OVER, UNDER = line("120.00", "12.00"), line("90.00", "9.00")
ANN = "Ann Müller <ann@seller.example>"


def send_back(db, name, why="Looked.", book=None):
    return decide(db, looking_at(db, name, book), SENT_BACK, replace(RITA, why=why))


def in_file(board, **chosen):
    saved = board.get("/sent-back.csv", params=chosen).content.decode("utf-8-sig")
    return list(csv.DictReader(saved.splitlines(keepends=True)))


def test_each_issuer_gets_just_their_memos_that_are_still_sent_back(db, board, monkeypatch):
    issuers = {"A1": ANN, "A2": ANN, "B": f"=Bo\r\nBcc: x {HOSTILE}", "N": None}
    issuers |= dict.fromkeys(("FIXED", "UNDONE", "FINE"), ANN)
    run(db, [own(name, OVER, issued_by=issuer) for name, issuer in issuers.items()])
    send_back(db, "A1", "An earlier reason")
    for name in ("A1", "A2", "B", "N", "FIXED"):
        send_back(db, name, f"Reissue {name}\nfor 110.00 {HOSTILE}")
    undo(db, send_back(db, "UNDONE").id, RITA)
    decide(db, looking_at(db, "FINE"), ACCEPTED, CARL)
    run(db, [own("FIXED", issued_by=ANN), own("A2", OVER, issued_by=ANN)], run_id="next")
    assert [(status, len(ids)) for status, ids in come_back(db, "next").items()] == [("clear", 1)]
    run(db, [own("ELSEWHERE", OVER, issued_by=ANN)], book="uk")
    send_back(db, "ELSEWHERE", book="uk")

    saved = {row["memo"]: row for row in in_file(board, book="main")}
    assert set(saved) == {"A1", "A2", "B", "N"}
    assert saved["B"]["issued_by"].startswith("'=Bo") and saved["N"]["issued_by"] == ""
    assert (saved["A1"]["why"][:10], saved["A1"]["amount_at_issue"]) == ("Reissue A1", "22.00")
    assert [row["memo"] for row in in_file(board, book="main", issuer="-")] == ["N"]
    assert in_file(board, book="main", month="2026-06") == []

    def message(issuer):
        body = board.get("/sent-back.eml", params={"book": "main", "issuer": issuer}).content
        return email.message_from_bytes(body, policy=email.policy.default)

    anns = message(ANN)
    assert (anns["To"], anns["Subject"]) == ("ann@seller.example", "2 credit memos sent back")
    assert (
        "A2, Customer A, dated 2026-07-10, $132.00 credited, $22.00 at issue" in anns.get_content()
    )
    assert not {"To", "Bcc"} & set(message(issuers["B"]))
    page = board.get("/sent-back", params={"book": "main", "issuer": ANN})
    assert " ".join(anns.get_content().split()) in text(part(page, "section", "message"))
    assert HOSTILE not in page.text

    monkeypatch.setattr(sent_back, "PAGE", 3)
    pages = [board.get(f"/sent-back?book=main&page={n}").text for n in (1, 2)]
    assert [page.count("Reissue") for page in pages] == [3, 1]
    assert board.get("/sent-back.eml").status_code == 404
    assert board.get("/sent-back?book=none").status_code == 404


def test_what_is_sent_back_with_no_date_is_in_any_months_list(db, board):
    run(db, [own("JULY", OVER), own("UNDATED", OVER, memo_date=None)])
    for name in ("JULY", "UNDATED"):
        send_back(db, name)
    assert [row["memo"] for row in in_file(board, month="2026-07")] == ["JULY", "UNDATED"]
    assert [row["memo"] for row in in_file(board, month="2026-06")] == ["UNDATED"]


def test_a_memo_found_wrongly_clear_waits_and_needed_a_look(db, board):
    def outcomes():
        return text(part(board.get("/overview"), "nav", "outcomes"))

    run(db, july_memos())
    sample = drawn(db, 2)
    answer_all(db, sample, wrong=1)
    assert outcomes().endswith(
        "75% 3 memos Cleared by a person 0 Accepted 0 Sent back 0 Still waiting 1"
    )
    send_back(db, sample.memos[0].memo)
    assert outcomes().endswith(
        "75% 3 memos Cleared by a person 0 Accepted 0 Sent back 1 Still waiting 0"
    )


def test_the_overview_adds_up_every_way(db, board, monkeypatch):
    monkeypatch.setattr(overview, "NAMES_LISTED", 1)
    for address in ("/overview", "/sent-back", "/overview?book=main", "/close?book=main"):
        assert board.get(address).status_code == 200
    run(db, [own("OLD", OVER), own("JUNE", memo_date=date(2026, 6, 30))], run_id="old")
    tamper(db, "update runs set started_at = now() - interval '9 days'")
    euros = own("EUR", currency="EUR", text="?")
    july = [
        *(own("OLD", OVER), own("CLEAR"), own("READ", text="?"), own("VOID", void=True), TORN),
        *(own("OK", OVER, customer=HOSTILE, issued_by=ANN), own("BACK", UNDER)),
        replace(euros, invoices=(replace(euros.invoices[0], currency="EUR"),)),
    ]
    run(db, july)
    read_line(db, "READ", 1, "billing-error")
    decide(db, looking_at(db, "OK"), ACCEPTED, CARL)
    send_back(db, "BACK")

    page = board.get("/overview")

    def table(name):
        return rows(part(page, "section", name))

    assert text(part(page, "nav", "outcomes")) == (
        "Memos 6 Needed no look 16% 1 memo Cleared by a person 1 "
        "Accepted 1 Sent back 1 Still waiting 2"
    )
    assert table("money") == [
        ["Still waiting", "$132.00", "$22.00", "$0.00"],
        ["Sent back", "$99.00", "$0.00", "-$11.00"],
        ["Accepted", "$132.00", "$22.00", "$0.00"],
        ["Clear", "$220.00", "$0.00", "$0.00"],
        ["In all", "$583.00", "$44.00", "-$11.00"],
    ]
    assert table("reasons") == [["Billing error", "5", "$583.00", "$44.00 -$11.00"]]
    assert table("customers") == [
        ["Customer A", "4", "$451.00", "$22.00 -$11.00"],
        ["1 other", "1", "$132.00", "$22.00"],
    ]
    assert table("issuers")[0][:2] == ["A. Analyst, billing analyst", "4"]
    assert [row[-1] for row in table("ages")] == ["1", "0", "1", "0", "0"]
    assert [row[:7] for row in table("months")] == [
        ["July 2026", "6", "16%", "3", "2", "1", "$583.00 €110.00"],
        ["June 2026", "1", "100%", "0", "0", "0", "$110.00"],
        ["No date", "1", "0%", "0", "1", "0", ""],
    ]
    assert "1 waiting memo with no known date" in notices(board, "/overview")
    assert "1 memo could not be checked" in notices(board, "/overview?month=undated")
    assert rows(part(board.get("/overview?currency=EUR"), "section", "money"))[-1][1] == "€110.00"
    assert board.get("/overview?month=2020-01").status_code == 404


def test_on_a_phone_each_report_is_reached_and_fits(db, tab):
    run(db, [own("A" * 60, OVER, customer="Wide" * 30, issued_by=ANN)])
    send_back(db, "A" * 60, "Long" * 50)
    with tab(390, "An Auditor", "auditor") as page:
        for link in ("Overview", "Sent back", "Their message", "A" * 60, "History", "As it stood"):
            page.get_by_role("link", name=link, exact=True).first.click()
            page.wait_for_load_state()
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, link
            if link == "Their message":
                with page.expect_download() as saving:
                    page.get_by_role("link", name="Save as an email").click()
                assert b"Subject: 1 credit memo sent back" in saving.value.path().read_bytes()
        assert "as it stood at" in page.inner_text("main")
