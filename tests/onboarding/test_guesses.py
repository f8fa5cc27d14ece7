"""What `init` makes of exports in the shapes that accounting systems give them."""

import re
import tomllib
from datetime import date

import pytest

from creditqc.importers.discover import read_queue
from creditqc.onboarding.drafting import draft
from creditqc.policy.load import parse_policy
from tests.importers.documents import sales
from tests.importers.ledger.ledgers import ABSENT, save_csv, save_workbook, tables

INVOICES = """\
Document No.,Sell-to Customer No.,Sell-to Customer Name,Currency Code,No.,Quantity,\
Unit Price Excl. VAT,Line Discount %,Line Amount Excl. VAT,Amount Including VAT
SI-1,C1,Tarn,,TP-2,10,48.00,10,432.00,518.40
SI-2,C2,Fell,,GW-4,4,240.00,,960.00,1152.00
"""
CREDITS = """\
Document No.,Sell-to Customer No.,Sell-to Customer Name,Currency Code,Applies-to Doc. No.,\
Reason Code,Approved By,Assigned User ID,No.,Quantity,Unit Price Excl. VAT,Line Amount Excl. VAT
CM-1,C1,Tarn,,SI-1,RESTOCK,NRAVAL,AWEBB,TP-2,2,48.00,86.40
CM-2,C2,Fell,,SI-2,DOA,"O""Neil",AWEBB,GW-4,3,240.00,720.00
"""


def drafted(folder, **files):
    """The mapping and the policy as data, and the memos as they read them."""
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    drafts = draft(folder)
    (folder / ".mapping.toml").write_text(text := drafts.mapping.text if drafts.mapping else "")
    queue = read_queue([folder], folder / ".mapping.toml", parse_policy(drafts.policy).reasons)
    assert [entry.error for entry in queue.entries if entry.error] == []
    return tomllib.loads(text), tomllib.loads(drafts.policy), [e.memo for e in queue.entries]


def test_an_erps_lines_are_read_whole_and_the_policy_lists_what_they_show(tmp_path):
    (tmp_path / "attachments").mkdir()
    (tmp_path / "attachments" / "CM-1.txt").write_text("Two came back, at £43.20.", "utf-8")
    _, policy, (memo, other) = drafted(tmp_path, credit_lines=CREDITS, invoice_lines=INVOICES)
    (line,) = memo.lines
    assert (memo.customer, memo.currency, memo.issued_by) == ("Tarn", "GBP", "AWEBB")
    assert (str(line.net), line.sku, line.reason) == ("86.40", "TP-2", "return")
    assert other.lines[0].reason == "faulty" and policy["reasons"]["faulty"]["net"] == "units"
    assert "return" not in policy["reasons"]["faulty"]["evidence"]
    assert policy["approvers"] == [{"name": n, "tier": "tier-1"} for n in ("NRAVAL", 'O"Neil')]
    assert (list(policy["ceilings"]), policy["schedule"]) == (["GBP"], {"restocking_pct": "0"})


def analysed(folder, spare="Analysis Code 3", people=("Ann O'Dea", "B. Shah"), sold="", text=""):
    """Six credits of two lines, with spare columns."""
    credits = [f"Credit no,Invoice no,Qty,Net,Reason,Details,Document Gross Value,{spare},Depot"]
    invoices = [f"Invoice no,Qty,Price,Depot,Rebate,{spare}"]
    for n in range(6):
        credits += [f"CN-{n},A{n},1,{net},DOWN,{text},30.00,{people[n % 2]},P" for net in (10, 20)]
        invoices.append(f"A{n},4,25.00,P,,{sold}")
    return drafted(folder, credit_lines="\n".join(credits), invoice_lines="\n".join(invoices))


@pytest.mark.parametrize(
    ("change", "approver"),
    [
        ({}, "Ann O'Dea"),
        ({"spare": "Sales Rep"}, None),
        ({"spare": "Customer Contact"}, None),
        ({"sold": "B. Shah"}, None),
        ({"people": ("North West", "Head Office")}, None),
    ],
)
def test_a_few_names_that_only_credits_have_are_their_approvers(tmp_path, change, approver):
    mapping, policy, memos = analysed(tmp_path, **change)
    assert (memos[0].approval.by or None) == approver
    assert policy["unapproved"] == ("hold" if approver else "route")
    assert mapping["credits"]["columns"]["memo_total"] == "Document Gross Value"


def test_with_no_approver_the_policy_offers_a_form_and_the_advice_names_the_column(tmp_path):
    drafts = draft(save_csv(tmp_path, tables([{"approved_by": ABSENT, "approver_tier": ABSENT}])))
    filled = re.sub(r"(?m)^# (?=\[\[approvers|name =|limit =)", "", drafts.policy)
    assert parse_policy(filled).on(None).approvers[0].limit == {"USD": 1000}
    assert "approved_by" in {rule.id: rule.remedy for rule in drafts.rules}["C-8"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Licence x2 - unused 1 Oct to 31 Mar", "cancellation"),
        ("Outage of 3 October", "service-credit"),
        ("Downgrade to Basic", "downgrade"),
        ("Licence", ""),
    ],
)
def test_a_code_with_two_meanings_goes_by_its_lines(tmp_path, text, reason):
    assert analysed(tmp_path, text=text)[0]["words"]["reason"] == {"down": reason}


def test_a_drafted_mapping_hushes_only_the_columns_that_cannot_matter(tmp_path):
    analysed(tmp_path)
    notices = read_queue([tmp_path], tmp_path / ".mapping.toml").notices
    assert [notice for notice in notices if "not read" in notice] == [
        "invoice_lines.csv: columns not read: 'Rebate'. A mapping can name them."
    ]


def test_goods_billed_in_error_may_have_come_before_their_invoice(tmp_path):
    goods = {"service_start": "", "service_end": ""}
    policy = draft(save_csv(tmp_path, tables(invoices=[goods]))).policy
    assert parse_policy(policy).on(None).reasons["billing-error"].days_before == 14


def test_every_column_is_named_in_the_draft(tmp_path):
    drafted(tmp_path, credit_lines=CREDITS, invoice_lines=INVOICES)
    credits, invoices = (tmp_path / ".mapping.toml").read_text().split("[invoices]")
    for section, table in ((credits, CREDITS), (invoices, INVOICES)):
        assert [h for h in table.split("\n")[0].split(",") if f'"{h}"' not in section] == []


def test_the_policy_is_valid_with_every_offered_line_taken_up(tmp_path):
    reasons = ["service-credit", "cancellation", "goodwill", "downgrade"]
    credits = [{"memo": reason, "reason": reason, "quantity": ABSENT} for reason in reasons]
    policy = draft(save_csv(tmp_path, tables(credits))).policy
    offered = [line for line in policy.splitlines() if line.partition(" = ")[0][2:].isidentifier()]
    for line in offered:
        policy = policy.replace(line, line.removeprefix("# "))
    assert parse_policy(policy).on(None).within_days == 90
    policy = policy.replace("share_each_day = true", "")
    for keys in ("availability", "share_stated", "net|min_days"):  # these exclude one another
        terms = parse_policy(re.sub(f"#   (?={keys})", "", policy)).on(None)
        assert len(terms.reasons["service-credit"].figures_needed) == 1


@pytest.mark.parametrize(
    ("headers", "figures", "columns"),
    [
        ("Base,Levy,Amount", "{net},{tax},{gross}", {"net": "Base", "gross": "Amount"}),
        ("Amount,Sum", "25.00,{net}", {"net": "Sum"}),
    ],
)
def test_the_arithmetic_outweighs_a_header(tmp_path, headers, figures, columns):
    rows = (
        f"CN-{n},A{n},{n}," + figures.format(net=25 * n, tax=5 * n, gross=30 * n) for n in (2, 3, 4)
    )
    credits = "\n".join([f"Credit no,Invoice no,Qty,{headers}", *rows])
    invoices = "Invoice no,Qty,Price\n" + "".join(f"A{n},9,25.00\n" for n in (2, 3, 4))
    mapping, _, memos = drafted(tmp_path, credits=credits, invoices=invoices)
    assert columns.items() <= mapping["credits"]["columns"].items()
    assert [memo.net for memo in memos] == [50, 75, 100]


def test_reports_in_two_workbooks_with_a_heading_row_for_each_document(tmp_path):
    credits = [
        ["Credit memo register"],
        ["Credit Memo #", "Customer", "Invoice #", "Item", "Qty", "Amount"],
        ["CM-1", "Tarn", "INV-1"],
        ["", "", "", "Desk", 1, 120],
        ["", "", "", "Lamp", 2, 31],
        ["Total for CM-1", "", "", "", "", 151],
    ]
    invoices = [
        ["Invoice #", "Customer", "Item", "Qty", "Rate"],
        ["INV-1", "Tarn"],
        ["", "", "Desk", 4, 120],
        ["", "", "Lamp", 10, 15.5],
    ]
    save_workbook(tmp_path / "Credit Memos Oct 2026.xlsx", {"Sheet1": credits})
    save_workbook(tmp_path / "Invoices 2026-10.xlsx", {"Sheet1": invoices})
    mapping, _, (memo,) = drafted(tmp_path)
    assert mapping["credits"]["file"] == "Credit Memos *.xlsx"
    assert [memo.billed(line)[0].item for line in memo.lines] == ["Desk", "Lamp"]


def test_an_audit_trail_whose_credits_name_the_invoices_reference(tmp_path):
    trail = """\
No,Type,A/C,Ref,Ex.Ref,Details,Net,Tax
501,SI,TARN,7001,,Desks,480.00,96.00
502,SI,FELL,7002,,Lamps,155.00,31.00
503,SC,FELL,7003,7002,Lamps,31.00,6.20
"""
    _, _, (memo,) = drafted(tmp_path, trail=trail)
    assert (memo.customer, memo.billed(memo.lines[0])[0].stated_net) == ("FELL", 155)


def test_a_teams_log_beside_a_billing_systems_export_becomes_its_extras(tmp_path):
    notes = [
        sales.INVOICE.credit(sales.Item("Lamp", n, "15.50"), number=f"CN-{n}") for n in range(1, 5)
    ]
    notes = [sales.xero(note) for note in notes]
    sales.save(tmp_path, sales.xero(sales.INVOICE), *notes)
    rows = [
        [date(2026, 7, 3), number, "Moller", "INV-7", "RTN", total, "NF"]
        for number, total in (("CN-1", 18.6), (2, 37.2), ("cn3", 55.8), ("CN-4", 70))
    ]
    header = ["Date", "CN #", "Customer", "Orig inv", "Why", "inc VAT", "OK'd by"]
    log = [["Approvals"], header, *rows, ["", "", "total", "", "", "=SUM(F3:F6)"]]
    save_workbook(tmp_path / "CN log Jul 26.xlsx", {"Jul": log})
    _, _, memos = drafted(tmp_path)
    assert {(memo.lines[0].reason, memo.approval.by) for memo in memos} == {("return", "NF")}
    contradicted = [any("the export has" in doubt for doubt in memo.doubts) for memo in memos]
    assert contradicted == [False, False, False, True]


def test_an_item_column_of_codes_gives_way_to_the_description(tmp_path):
    def with_both(table):
        table = table.replace(",No.,", ",Item,Description,")
        return table.replace("TP-2", "TP-2,Air probe").replace("GW-4", "GW-4,Cellular gateway")

    files = {"credit_lines": with_both(CREDITS), "invoice_lines": with_both(INVOICES)}
    *_, (memo, _) = drafted(tmp_path, **files)
    [billed] = memo.billed(memo.lines[0])
    assert (billed.sku, billed.item) == ("TP-2", "Air probe")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("OFFHIRE Off plan", "cancellation"),
        ("MISSED Missed service", "billing-error"),
        ("DMG Damaged / crushed", "damaged-goods"),
        ("DMG / RTN", None),
    ],
)
def test_a_code_with_its_name_is_one_reason_and_two_codes_are_none(tmp_path, code, reason):
    credits = CREDITS.replace("RESTOCK", code)
    *_, (memo, _) = drafted(tmp_path, credit_lines=credits, invoice_lines=INVOICES)
    assert memo.lines[0].reason == reason


def test_a_documents_subtotal_is_not_taken_for_a_lines_net(tmp_path):
    def table(heading, ids):
        lines = ("Probe,2,10.00,20.00", "Gateway,1,30.00,30.00")
        rows = [f"{name},50.00,{line}" for name in ids for line in lines]
        return "\n".join([f"{heading},SubTotal,Item Name,Quantity,Item Price,Item Total", *rows])

    credits = table("Credit Note Number,Invoice Number", [f"CN-{n},INV-{n}" for n in "123"])
    invoices = table("Invoice Number", [f"INV-{n}" for n in "123"])
    *_, (memo, *_) = drafted(tmp_path, credit_notes=credits, invoices=invoices)
    assert [str(line.net) for line in memo.lines] == ["20.00", "30.00"]


def test_a_name_beside_a_remark_that_holds_the_period_and_a_discount_that_is_a_rate(tmp_path):
    invoices = """\
Invoice Number,Item Name,Item Desc,Quantity,Item Price,Discount,Discount Amount,Item Total
INV-1,Seat,01/10/2026 to 31/10/2026,8,48.00,10.00,38.40,345.60
INV-1,Ribbon,,5,14.00,0.00,0.00,70.00
"""
    credits = """\
Credit Note Number,Invoice Number,Salesperson,Item Name,Item Desc,Quantity,Item Total
CN-1,INV-1,Jo,Seat,Two fewer,2,40.00
CN-2,INV-1,Jo,Ribbon,,1,14.00
"""
    *_, (memo, _) = drafted(tmp_path, credit_notes=credits, invoices=invoices)
    [billed] = memo.billed(memo.lines[0])
    assert (billed.item, billed.discount_pct, billed.discount) == ("Seat", 10, 0)
    assert (billed.period.start, billed.period.end) == (date(2026, 10, 1), date(2026, 10, 31))
    assert '\n# issued_by = "Salesperson"' in (tmp_path / ".mapping.toml").read_text()
    assert any(gap.startswith("With no issuer: 2.") for gap in draft(tmp_path).gaps)


def test_the_company_that_signs_the_attachments_is_taken_for_ours(tmp_path):
    (folder := tmp_path / "attachments").mkdir()
    for n in range(4):
        signed = "\nKind regards,\nBrook & Vale Supplies Ltd" * (n > 0)
        (folder / f"CM-1 {n}.txt").write_text(f"To: Tarn Bakeries Ltd\n{n} came back.{signed}")
    _, policy, _ = drafted(tmp_path, credit_lines=CREDITS, invoice_lines=INVOICES)
    assert policy["our_names"] == ["Brook & Vale Supplies Ltd"]


@pytest.mark.parametrize(
    ("currency", "billed_on", "day"),
    [
        ("USD", "04/04/2026", date(2026, 5, 6)),
        ("EUR", "04/04/2026", date(2026, 6, 5)),
        ("USD", "24/04/2026", date(2026, 6, 5)),
    ],
)
def test_a_date_is_read_as_the_others_are_or_else_as_its_currency_suggests(
    tmp_path, currency, billed_on, day
):
    credits = f"Credit no,Invoice no,Date,Currency,Amount\nCN-1,A1,05/06/2026,{currency},5.00\n"
    invoices = f"Invoice no,Date,Qty,Price\nA1,{billed_on},1,5.00\n"
    *_, (memo,) = drafted(tmp_path, credits=credits, invoices=invoices)
    assert memo.memo_date == day


@pytest.mark.parametrize(
    ("credit_headers", "invoice_headers"),
    [
        (
            "Credit Memo: ID,Credit Memo: Memo Number,Invoice: Invoice Number,Account: Number,"
            "Account: Name,Credit Memo Item: Charge Name,Credit Memo Item: Quantity,"
            "Credit Memo Item: Amount Without Tax,Credit Memo: Created By",
            "Invoice: Invoice Number,Invoice Item: Charge Name,Invoice Item: Quantity,"
            "Invoice Item: Unit Price",
        ),
        (
            "uuid,credit_note_number,original_invoice_number,customer,customer_name,"
            "line_item_description,line_item_quantity,line_item_amount,cf_raised_by",
            "invoice_number,line_item_description,line_item_quantity,line_item_unit_amount",
        ),
    ],
)
def test_headers_that_begin_with_their_records_name(tmp_path, credit_headers, invoice_headers):
    credits = f"{credit_headers}\n8a80,CN-1,INV-1,C7,Tarn Foods,Air probe,2,96.00,Jo\n"
    invoices = f"{invoice_headers}\nINV-1,Air probe,10,48.00\nINV-1,Lamp,1,5.00\n"
    *_, (memo,) = drafted(tmp_path, credits=credits, invoices=invoices)
    [line], [billed] = memo.lines, memo.billed(memo.lines[0])
    assert (memo.id, memo.customer, memo.issued_by) == ("CN-1", "Tarn Foods", "Jo")
    assert (line.quantity, line.net, billed.item, billed.unit_price) == (2, 96, "Air probe", 48)
