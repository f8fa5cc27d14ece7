"""Exports with a file of headers and a file of lines, comment rows, and codes of their own."""

import tomllib

import pytest

from creditqc.importers.discover import read_queue
from creditqc.onboarding.drafting import draft
from creditqc.onboarding.vocabulary import translation
from creditqc.policy.load import load_policy, parse_policy
from tests.onboarding.test_guesses import drafted

SPLIT = {
    "Credit Memos": """\
No.,Customer Name,Posting Date,Amount,Amount Including Tax,Applies-to Doc. No.,Canceled,Approved By
CM-1,Tarn,2026-10-02,20.00,22.00,SI-1,No,NRAVAL
CM-2,Fell,2026-10-03,30.00,33.00,SI-2,Yes,NRAVAL
""",
    "Credit Memo Lines": """\
Document No.,Line No.,No.,Description,Quantity,Unit Price,Amount,Amount Including Tax,Reason Code
CM-1,1,,As agreed:,,,,,
CM-1,2,TP-2,Tarpaulin,2,10.00,20.00,22.00,MISPICK
CM-2,1,GW-4,Guy wire,1,30.00,30.00,33.00,ZQ
CM-2,2,,,0,0.00,0.00,0.00,
""",
    "Invoices": """\
No.,Customer Name,Posting Date,Amount,Amount Including Tax
SI-1,Tarn,2026-09-20,50.00,55.00
SI-2,Fell,2026-09-21,90.00,99.00
""",
    "Invoice Lines": """\
Document No.,Line No.,No.,Description,Quantity,Unit Price,Amount,Amount Including Tax
SI-1,1,,Your order:,,,,
SI-1,2,TP-2,Tarpaulin,5,10.00,50.00,55.00
SI-2,1,GW-4,Guy wire,3,30.00,90.00,99.00
""",
}


def test_headers_are_joined_to_their_lines_and_comments_are_skipped(tmp_path):
    _, _, (memo, void) = drafted(tmp_path, **SPLIT)
    assert (memo.customer, memo.approval.by, str(memo.stated_total)) == ("Tarn", "NRAVAL", "22.00")
    assert [(x.sku, str(x.net), x.invoice) for x in memo.lines] == [("TP-2", "20.00", "SI-1")]
    assert (str(memo.memo_date), str(memo.invoices[0].issued)) == ("2026-10-02", "2026-09-20")
    assert void.void and len(void.lines) == 1 and not memo.void
    drafts = draft(tmp_path)
    assert drafts.void == 1 and not any("not used" in gap for gap in drafts.gaps)


def test_tables_may_be_joined_by_an_id_that_is_not_the_documents_number(tmp_path):
    _, _, memos = drafted(
        tmp_path,
        cn_header="id,Credit No,Invoice No,Status\n71,CN-1,A1,Open\n72,CN-2,A2,Draft\n"
        "73,CN-3,A2,Open",
        cn_detail="parent,Qty,Amount\n71,1,5.00\n71,2,10.00\n72,1,7.00\n73,1,7.00",
        invoices="Invoice No,Qty,Price\nA1,4,5.00\nA2,4,7.00",
    )
    assert [(m.id, len(m.lines), m.invoices[0].id) for m in memos] == [
        ("CN-1", 2, "A1"),
        ("CN-3", 1, "A2"),
    ]


def test_one_pair_of_tables_may_hold_both_credits_and_invoices(tmp_path):
    _, _, (memo,) = drafted(
        tmp_path,
        documents="Doc No,Type,Applies to\nD1,Invoice,\nD2,Credit Note,D1",
        document_lines="Doc No,Qty,Price,Amount\nD1,4,5.00,20.00\nD1,1,3.00,3.00\nD2,2,5.00,10.00",
    )
    assert (memo.id, str(memo.lines[0].net), len(memo.invoices[0].lines)) == ("D2", "10.00", 2)


@pytest.mark.parametrize("figures", ["1,,,", ",9.00,,", ",,,9.00", ",,n/k,"])
def test_a_row_with_any_figure_is_never_skipped(tmp_path, figures):
    drafted(tmp_path, **SPLIT)
    lines = SPLIT["Credit Memo Lines"] + f"CM-1,3,,Freight,{figures},\n"
    (tmp_path / "Credit Memo Lines.csv").write_text(lines)
    first = read_queue([tmp_path], tmp_path / ".mapping.toml", ()).entries[0]
    assert first.memo is None and "Lines.csv:6" in first.error


def test_a_memo_of_comments_alone_is_not_lost(tmp_path):
    (tmp_path / "credits.csv").write_text("memo,invoice,net,item\nC1,A,5,\nC1,A,,Hi\nC2,A,,Hi\n")
    (tmp_path / "invoices.csv").write_text("invoice,quantity,unit_price\nA,1,5\n")
    (mapping := tmp_path / ".mapping.toml").write_text('credits.skip_if_empty = "net"')
    read, bare = read_queue([tmp_path], mapping, ()).entries
    assert len(read.memo.lines) == 1 and "net is empty. If such rows are comments" in bare.error


def test_a_table_that_is_not_used_is_named(tmp_path):
    drafted(tmp_path, **SPLIT)
    (tmp_path / "Depots.csv").write_text("Depot,Town,Bays\nP,Leeds,4\n")
    for mapping in (None, str(tmp_path / ".mapping.toml")):
        assert draft(tmp_path, mapping).gaps[0].startswith("Tables not used: Depots.csv.")


@pytest.mark.parametrize(
    "code", ["mispick", "write-off", "vat", "warranty", "priceadj", "bonus", "gw", "sla", "rma"]
)
def test_with_a_mapping_the_policy_lists_the_codes_that_it_does_not_translate(tmp_path, code):
    (tmp_path / "credits.csv").write_text(
        f"memo,invoice,net,reason\nC1,A,5,{code}\nC2,A,1,ZQ\nC3,A,1,07\n"
    )
    (tmp_path / "invoices.csv").write_text("invoice,quantity,unit_price\nA,1,9\n")
    (mapping := tmp_path / ".mapping.toml").write_text("")
    text = draft(tmp_path, str(mapping)).policy
    assert list(tomllib.loads(text)["reasons"]) == [code]
    assert "# [reasons.zq]" in text and '"07". Translate it' in text
    if usual := load_policy().on(None).reasons.get(translation("reason", code)):
        terms = parse_policy(text).on(None).reasons[code]
        assert (terms.net, terms.tax, terms.schedule) == (usual.net, usual.tax, usual.schedule)


def test_codes_for_a_wrong_item_and_for_spoiled_goods_are_guessed():
    codes = ("mispick", "mis-ship", "wrong-item", "coldchain", "temp-excursion", "thawed")
    guessed = [translation("reason", code) for code in codes]
    assert guessed == ["billing-error"] * 3 + ["damaged-goods"] * 3
