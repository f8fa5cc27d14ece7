from dataclasses import replace

import pytest

from creditqc.domain.memo import Entry
from creditqc.importers.invoice_index import InvoiceOnFile, InvoicesByName
from creditqc.importers.linking import link
from tests.importers.ledger.ledgers import ABSENT, only_memo, queue_of
from tests.memos import memo

BILLED = [
    {"line": "1", "sku": "A", "item": "Seats", "unit_price": "25.00"},
    {"line": "2", "sku": "B", "item": "Storage", "unit_price": "40.00", "discount_pct": "10"},
    {"line": "3", "sku": "B", "item": "Storage", "unit_price": "25.00", "invoice_freight": "7.00"},
]


@pytest.mark.parametrize(
    ("credit", "line", "how"),
    [
        ({"sku": "a", "net": "99.00"}, "1", "by its SKU"),
        ({"item": " SEATS", "net": "99.00"}, "1", "by its item"),
        ({"item": "Freight", "sku": "SHIP", "net": "70.00"}, "freight", "by its item"),
        ({"sku": "B"}, "3", "by its SKU and price"),
        ({"net": "72.00", "quantity": "2"}, "2", "by its price"),
        ({"net": "80.00", "quantity": "2"}, "2", "by its price"),
        ({"net": "360.00", "quantity": ""}, "2", "by its price"),
        ({"net": "6.00", "agreed_price": "30.00"}, "2", "by its price"),
        ({}, None, "no one line"),
        ({"sku": "C", "net": "40.00"}, None, "no one line"),
        ({"net": "1.00"}, None, "no one line"),
    ],
)
def test_a_credit_finds_its_invoice_line_only_where_one_fits(tmp_path, credit, line, how):
    credits = [{"line": ABSENT, "invoice_line": ABSENT} | credit]
    linked = only_memo(queue_of(tmp_path, credits=credits, invoices=BILLED))
    assert linked.lines[0].invoice_line == line
    assert how in linked.assumptions[-1]


@pytest.mark.parametrize(("item", "line"), [("", "1"), ("Freight", None)])
def test_an_invoices_only_line_is_credited_unless_another_item_is_named(tmp_path, item, line):
    credits = [{"invoice_line": "", "item": item, "net": "3.00"}]
    linked = only_memo(queue_of(tmp_path, credits=credits, invoices=BILLED[:1]))
    assert linked.lines[0].invoice_line == line


def test_an_invoice_answers_to_its_number(tmp_path):
    invoices = [{}, {"line": "2", "number": "2026-7"}]
    linked = only_memo(queue_of(tmp_path, credits=[{"invoice": "2026-7"}], invoices=invoices))
    assert (linked.lines[0].invoice, len(linked.invoices[0].lines)) == ("INV-1", 2)


@pytest.mark.parametrize(("customer", "error"), [("Tarn", None), ("Kumo", "2 different invoices")])
def test_two_invoices_with_one_id_are_told_apart_by_customer_or_not_at_all(customer, error):
    whole = memo()
    rivals = [replace(whole.invoices[0], customer=name) for name in ("Tarn", "Ilk")]
    entry = Entry("notes.json", whole.id, replace(whole, invoices=(), customer=customer))
    linked = link(entry, InvoicesByName(map(InvoiceOnFile, rivals * 2)))
    if error:
        assert error in linked.error and linked.invoices == ("INV-1",)
    else:
        assert linked.memo.invoices == (rivals[0],)
