"""The close on the board, for a controller, a reviewer and an auditor."""

from io import BytesIO
from zipfile import ZipFile

from playwright.sync_api import expect

from creditqc.app.decisions import decide
from creditqc.domain.records import Decision
from tests.months import CARL, close, july, numbered, state_of
from tests.runs import run, seen
from tests.web.reading import notices, rows, text

AT = "?book=main&month=2026-07"


def test_a_controller_closes_a_month_and_its_pack_opens_with_no_network(db, tab, tmp_path):
    run(db, [*july(101, 102, 103, 111), numbered(112, held=True)])
    with tab(name="Carl Ode") as page:
        page.get_by_role("link", name="Close", exact=True).click()
        with page.expect_navigation(url=lambda url: url.endswith(AT)):
            page.get_by_role("link", name="July 2026").click()
        expect(page.get_by_role("button", name="Close July 2026")).to_have_count(0)
        total = page.get_by_label("The general ledger's total")
        total.fill("572,00 USD")
        page.get_by_role("button", name="Compare").click()
        expect(page.locator("#totals")).to_contain_text("is not an amount", timeout=60_000)
        total.fill("572.00 USD")
        with page.expect_navigation():
            page.get_by_role("button", name="Compare").click()
        expect(page.locator("#totals")).to_contain_text("$572.00Carl Ode")
        page.locator("#completeness summary").click()
        with page.expect_navigation():
            page.keyboard.type("Drafts that were never issued.\n")
        page.get_by_label("How many").fill("2")
        with page.expect_navigation():
            page.get_by_role("button", name="Draw the sample").click()

        with page.expect_navigation():
            page.locator("#sample tbody a").first.click()
        for key, why in (("y", "As ordered."), ("x", "Not their order."), ("s", "Withdraw it.")):
            page.keyboard.press(key)
            with page.expect_navigation():
                page.keyboard.type(f"{why}\n")
        decide(db, seen(db, "CM-112"), Decision.ACCEPTED, CARL)
        page.goto(f"/close{AT}")
        expect(page.locator("#sample")).to_contain_text("1 of 2 answered, or 50.0%")
        expect(page.locator("#sample")).to_contain_text("breaches the band")
        with page.expect_navigation():
            page.get_by_role("button", name="Close July 2026").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the pack").click()
        ZipFile(download.value.path()).extractall(tmp_path / "pack")

        offline = page.context.browser.new_context(offline=True).new_page()
        offline.on("console", lambda message: page.faults.append(message.text))
        offline.goto((tmp_path / "pack" / "index.html").as_uri())
        expect(offline.locator("body")).to_contain_text("Drafts that were never issued.")
        offline.get_by_role("link", name="CM-112").last.click()
        expect(offline.locator(".note")).to_contain_text("Accepted by Carl Ode")
        expect(offline.locator("h1 .hold")).to_have_css("color", "rgb(168, 39, 28)")


def test_only_a_controller_signs_and_only_for_what_they_saw(db, sign_in):
    run(db, july())
    controller, reviewer = sign_in("Carl", "controller"), sign_in("Rita")
    stale = {"seen": state_of(db).token}
    for reader in (reviewer, sign_in("Ada", "auditor")):
        assert "A controller can close the month" in reader.get(f"/close{AT}").text
        assert reader.post(f"/close/sign{AT}", data=stale).status_code == 403
    assert controller.post(f"/close/pack{AT}").status_code == 409
    run(db, july(110))
    assert controller.post(f"/close/sign{AT}", data=stale).status_code == 409
    refusal = controller.post(f"/close/sign{AT}", data={"seen": state_of(db).token})
    assert "1 question needs an explanation" in refusal.text and state_of(db).closes == []
    reviewer.post(f"/close/explanation{AT}", data={"questions": "gap", "why": "Drafts."})
    signed = controller.post(f"/close/sign{AT}", data={"seen": state_of(db).token})
    assert state_of(db).last_close.heads[0] in signed.text
    assert "index.html" in ZipFile(BytesIO(controller.post(f"/close/pack{AT}").content)).namelist()


def test_a_change_to_a_closed_month_shows_on_the_list_the_month_and_the_memo(db, board):
    run(db, july())
    close(db)
    assert rows(board.get("/close").text)[0][:2] == ["July 2026", "Closed"]
    assert "July 2026 is closed" in notices(board, "/memo?id=CM-102")
    run(db, july(101, 102, 103))
    assert "no longer has this memo" in notices(board, "/memo?id=CM-104")
    assert "no longer has" not in notices(board, "/memo?id=CM-103")
    assert rows(board.get("/close").text)[0][1] == "1 change since the close"
    run(db, [*july(101, 103, 104), numbered(102, held=True)])
    assert rows(board.get("/close").text)[0][1] == "1 change since the close"
    assert "no longer has" not in notices(board, "/memo?id=CM-104")
    for page in (text(board.get(f"/close{AT}").text), notices(board, "/memo?id=CM-102")):
        assert "CM-102 has changed." in page and "was clear, and is now hold" in page
    assert "has changed" not in notices(board, "/memo?id=CM-101")
