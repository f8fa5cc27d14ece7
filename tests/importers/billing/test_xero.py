from dataclasses import replace
from datetime import date

import creditqc
from tests.importers.documents.sales import (
    INVOICE,
    RETURN,
    Item,
    Sale,
    figures,
    only_memo,
    read,
    save,
    xero,
)

NOTE, BILLED = xero(RETURN), xero(INVOICE)


def spent(number, amount):
    return {"Amount": amount, "Invoice": {"InvoiceID": f"id-{number}"}}


def test_an_allocation_is_the_link_and_the_receipt_says_so(tmp_path):
    memo = only_memo(tmp_path, NOTE, BILLED)
    assert (memo.id, memo.memo_date, memo.customer) == ("CN-1", date(2026, 7, 3), "Møller & Søn")
    assert (figures(memo), memo.invoices[0].number) == ([(2, "31.00", "6.20")], "INV-7")
    assert any("was applied to" in assumption for assumption in memo.assumptions)


def test_included_tax(tmp_path):
    line = {"Quantity": 2, "UnitAmount": 18.6, "LineAmount": 37.2, "TaxAmount": 6.2}
    memo = only_memo(tmp_path, xero(RETURN, LineAmountTypes="Inclusive", LineItems=[line]))
    assert (figures(memo), memo.doubts) == ([(2, "31.00", "6.20")], ())


def test_with_no_allocation_the_reference_can_name_the_customers_invoice(tmp_path):
    note = xero(RETURN, Allocations=[], Reference="Lamps on inv-7")
    memo = only_memo(tmp_path, note, BILLED)
    assert memo.lines[0].invoice == "id-INV-7"
    assert any("text mentions" in assumption for assumption in memo.assumptions)
    anothers = xero(INVOICE, Contact={"ContactID": "contact-2", "Name": "Other"})
    assert only_memo(tmp_path, note, anothers).lines[0].invoice == ""


def test_lines_go_to_the_one_of_several_invoices_that_has_their_item(tmp_path):
    chairs = Sale("INV-8", (Item("Chair", 1, "50.00"),))
    sale = INVOICE.credit(Item("Chair", 1, "50.00"), Item("Lamp", 2, "15.50"))
    note = xero(sale, Allocations=[spent("INV-7", 37.2), spent("INV-8", 60)])
    memo = only_memo(tmp_path, note, BILLED, xero(chairs))
    assert ([line.invoice for line in memo.lines], memo.doubts) == (["id-INV-8", "id-INV-7"], ())


def test_a_line_that_fits_several_invoices_is_divided_with_a_doubt(tmp_path):
    note = xero(RETURN, Allocations=[spent("INV-7", 12.4), spent("INV-8", 24.8)])
    memo = only_memo(tmp_path, note, BILLED, xero(replace(INVOICE, number="INV-8")))
    assert figures(memo) == [(None, "10.33", "2.07"), (None, "20.67", "4.13")]
    assert "division is a guess" in memo.doubts[0]


def test_a_copy_without_lines_gives_way_to_one_with_them(tmp_path):
    assert figures(only_memo(tmp_path, xero(RETURN, LineItems=[]), NOTE)) == [(2, "31.00", "6.20")]


def test_statuses(tmp_path):
    assert only_memo(tmp_path, xero(RETURN, Status="VOIDED")).void
    assert only_memo(tmp_path, xero(RETURN, Status="SUBMITTED")).approval.by == ""
    assert only_memo(tmp_path, NOTE, xero(INVOICE, AmountPaid=5)).invoices[0].status == "part-paid"


def test_what_is_not_checked_is_named(tmp_path):
    stub = {"CreditNoteID": "id-CN-4", "CreditNoteNumber": "CN-4", "Total": 5}
    queue = read(
        tmp_path,
        NOTE,
        xero(replace(RETURN, number="CN-2"), Type="ACCPAYCREDIT"),
        xero(replace(RETURN, number="CN-3"), Status="DRAFT"),
        xero(INVOICE, CreditNotes=[stub]),
    )
    assert [entry.memo_id for entry in queue.entries] == ["CN-1"]
    assert queue.notices[:3] == (
        "Left out, as credits from suppliers (1): CN-2.",
        "Left out, as drafts (1): CN-3.",
        "Left out, as credit notes that an invoice lists, but that are not in the export "
        "(1): CN-4.",
    )


def test_a_page_short_of_the_count_means_incomplete(tmp_path):
    _, gap = read(tmp_path, NOTE | {"pagination": {"page": 1, "pageCount": 2}}).entries
    assert "the list of credit notes is incomplete" in gap.error


def test_so_does_a_page_that_is_missing_from_the_middle(tmp_path):
    first, second, third = (NOTE | {"pagination": {"page": n, "pageCount": 3}} for n in (1, 2, 3))
    assert "is incomplete" in read(tmp_path, first, third).entries[-1].error
    assert [entry.error for entry in read(tmp_path, first, third, second).entries] == [None]


def test_a_result_names_the_invoice_by_its_number_and_keeps_its_id(tmp_path):
    (result,) = creditqc.check(save(tmp_path, xero(RETURN), xero(INVOICE)), reader="columns")
    assert (result.lines[0].invoice_name, result.lines[0].invoice) == ("INV-7", "id-INV-7")
