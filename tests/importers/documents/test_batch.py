from dataclasses import replace

import pytest

from creditqc.errors import SetupError
from tests.importers.documents.sales import (
    INVOICE,
    RETURN,
    Item,
    Sale,
    cii,
    edited,
    only_memo,
    read,
    stripe,
    ubl,
    xero,
)

NOTE, BILLED = ubl(RETURN), ubl(INVOICE)


def test_one_note_in_two_syntaxes_is_one_memo_and_a_notice(tmp_path):
    queue = read(tmp_path, NOTE, cii(RETURN, code=380, sign=-1))
    assert [entry.memo.id for entry in queue.entries] == ["CN-1"]
    assert "more than once" in queue.notices[0]


def test_different_notes_with_one_number_are_both_unchecked(tmp_path):
    entries = read(tmp_path, NOTE, ubl(INVOICE.credit())).entries
    assert ["also has the id CN-1" in entry.error for entry in entries] == [True, True]


def test_of_invoices_with_one_number_the_customers_own_counts(tmp_path):
    anothers = edited(ubl(Sale(customer="Other", freight="5")), "DK200", "DK999")
    memo = only_memo(tmp_path, NOTE, anothers, BILLED)
    assert (memo.invoices[0].stated_total, memo.doubts) == (762, ())


def test_invoices_that_contradict_one_another_are_a_doubt(tmp_path):
    memo = only_memo(tmp_path, NOTE, BILLED, ubl(Sale(freight="5")))
    assert memo.doubts == ("The input has different invoices with the number INV-7.",)


def test_another_sellers_invoice_is_a_doubt(tmp_path):
    billed = edited(BILLED, "Example Office Supply", "A Supplier", "DE100", "DE999")
    assert "from another seller" in only_memo(tmp_path, NOTE, billed).doubts[0]


def test_an_invoice_that_does_not_add_up_is_a_doubt_on_its_credits(tmp_path):
    memo = only_memo(tmp_path, NOTE, edited(BILLED, ">155.00<", ">255.00<"))
    assert "Invoice INV-7 states a net of €635.00, but its lines come to €735.00." in memo.doubts


def test_it_is_a_doubt_too_where_only_the_extras_name_that_invoice(tmp_path):
    (tmp_path / "extras.csv").write_text("memo,invoice\nCN-1,INV-7\n")
    note = edited(NOTE, ">INV-7<", ">NA<")
    memo = only_memo(tmp_path, note, edited(BILLED, ">155.00<", ">255.00<"))
    assert "Invoice INV-7 states a net of €635.00, but its lines come to €735.00." in memo.doubts


def test_a_copied_note_tells_two_lines_for_one_item_apart(tmp_path):
    sale = Sale(items=(Item("Hours", 3, "90.00"), Item("Hours", 5, "90.00")))
    memo = only_memo(tmp_path, ubl(sale.credit()), ubl(sale))
    assert [line.invoice_line for line in memo.lines] == ["1", "2"]


def test_lines_keep_their_own_numbers(tmp_path):
    note = edited(ubl(Sale(freight="5").credit()), "ID>1<", "ID>10<", "ID>2<", "ID>20<")
    assert [line.number for line in only_memo(tmp_path, note).lines] == [10, 20, 21]


def test_an_unreadable_invoice_leaves_its_credits_unchecked_and_no_others(tmp_path):
    other = Sale("INV-8").credit(number="CN-2")
    note, invoice, sound = read(
        tmp_path, NOTE, edited(BILLED, ">480.00<", ">lots<"), ubl(other)
    ).entries
    assert 'LineExtensionAmount "lots" is not a number' in invoice.error
    assert (note.memo_id, note.invoices) == ("CN-1", ("INV-7",))
    assert invoice.error in note.error
    assert sound.error is None


def test_systems_can_share_a_folder(tmp_path):
    notes = [write(replace(RETURN, number=write.__name__)) for write in (ubl, stripe, xero)]
    queue = read(tmp_path, *notes, BILLED, stripe(INVOICE), xero(INVOICE))
    assert [entry.memo.invoices[0].id for entry in queue.entries] == [
        "INV-7",
        "in_INV-7",
        "id-INV-7",
    ]


def test_invoices_alone_are_no_memos_and_the_message_says_so(tmp_path):
    with pytest.raises(SetupError, match=r"There are invoices \(1\), but no credit note"):
        read(tmp_path, BILLED)


def test_other_xml_and_json_is_passed_over(tmp_path):
    queue = read(tmp_path, NOTE, "<settings/>", {"invoices": 3})
    assert len(queue.entries) == 1
    assert "2.xml" in queue.notices[-1] and "3.json" in queue.notices[-1]
