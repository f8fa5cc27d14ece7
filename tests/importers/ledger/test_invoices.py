from decimal import Decimal

import pytest

from tests.importers.ledger.ledgers import ABSENT, errors, only_memo, queue_of

TWO_CREDITS = [{}, {"memo": "CM-2", "invoice_line": "2"}]


def invoice_with(folder, *rows, mapping=""):
    (invoice,) = only_memo(queue_of(folder, mapping, invoices=rows)).invoices
    return invoice


def doubts(folder, *rows, mapping=""):
    queue = queue_of(folder, mapping, credits=TWO_CREDITS, invoices=rows)
    return [" ".join(entry.memo.doubts) for entry in queue.entries]


def test_a_line_has_what_was_billed(tmp_path):
    cells = {
        **{"net": "225.00", "tax": "33.70", "tax_included": "Yes", "discount_pct": "10"},
        **{"tax_rate_2": "9.975", "withholding_rate": "20%", "unit": "box", "units_per": "10"},
    }
    (line,) = invoice_with(tmp_path, cells).lines
    assert (line.stated_net, line.stated_tax, line.discount_pct) == (225, Decimal("33.70"), 10)
    assert (line.second_tax_pct, line.withholding_pct) == (Decimal("9.975"), 20)
    assert (line.tax_included, line.unit, line.units_per) == (True, "box", 10)


def test_an_empty_cell_in_a_column_of_adjustments_means_none(tmp_path):
    columns = ["net", "tax", "tax_included", "discount_pct", "tax_rate_2", "withholding_rate"]
    columns += ["invoice_discount", "invoice_freight", "invoice_rounding", "invoice_total"]
    assert invoice_with(tmp_path, dict.fromkeys(columns, "")) == invoice_with(tmp_path, {})


def test_the_header_may_stand_on_one_row_and_its_freight_is_a_line(tmp_path):
    header = {"number": "2026-7", "invoice_discount": "40", "invoice_freight": "5.00"}
    header |= {"invoice_rounding": "-0.01", "invoice_tax": "0", "invoice_total": "464.99"}
    invoice = invoice_with(tmp_path, {}, {"line": "2"} | header)
    assert (invoice.number, invoice.discount, str(invoice.rounding)) == ("2026-7", 40, "-0.01")
    freight = invoice.lines[-1]
    assert (freight.line, freight.item, freight.is_charge) == ("freight", "Freight", True)
    assert (freight.quantity, freight.unit_price, freight.period) == (1, 5, invoice.period)


@pytest.mark.parametrize(("invoice_tax", "rate"), [("51.00", 20), ("", 20), ("50.00", 0)])
def test_freight_is_taxed_as_the_lines_are_unless_the_invoices_tax_leaves_it_out(
    tmp_path, invoice_tax, rate
):
    cells = {"tax_rate": "20", "invoice_freight": "5.00", "invoice_tax": invoice_tax}
    assert invoice_with(tmp_path, cells).lines[-1].tax_pct == rate


@pytest.mark.parametrize("cells", [{"tax": "20.63"}, {"gross": "270.63"}, {"invoice_tax": "20.63"}])
def test_with_no_rate_column_the_rate_is_worked_out_from_amounts(tmp_path, cells):
    (line,) = invoice_with(tmp_path, {"tax_rate": ABSENT, "net": "250.00"} | cells).lines
    assert line.tax_pct == Decimal("8.25")


def test_one_rate_for_several_lines_is_worked_out_only_if_the_mapping_says_so(tmp_path):
    rows = [{"line": line, "tax_rate": ABSENT, "invoice_tax": "100.00"} for line in "12"]
    assert invoice_with(tmp_path, *rows).lines[0].tax_pct is None
    mapping = "invoices.tax_rate_from_totals = true"
    assert invoice_with(tmp_path, *rows, mapping=mapping).lines[0].tax_pct == 20


@pytest.mark.parametrize(
    ("cells", "mapping"),
    [
        ({"Discount %": "10"}, ""),
        ({"Disc. (%)": "10.00"}, ""),
        ({"Discount Percent": "10"}, ""),
        ({"discount": "10%"}, ""),
        ({"Off, pct": "10"}, 'invoices.columns.discount = "Off, pct"'),
    ],
)
def test_a_discount_is_a_percentage_if_its_header_or_cell_says_so(tmp_path, cells, mapping):
    (line,) = invoice_with(tmp_path, cells, mapping=mapping).lines
    assert (line.discount, line.discount_pct) == (0, 10)


def test_a_bare_discount_that_looks_like_a_percentage_is_a_doubt_on_its_own_line(tmp_path):
    first, second = doubts(tmp_path, {"discount": "10"}, {"line": "2", "discount": "0"})
    assert "may be a percentage" in first and not second


@pytest.mark.parametrize(
    ("first", "second", "mapping"),
    [
        ({"discount": "10.00"}, {}, ""),
        ({"discount": "$10"}, {}, ""),
        ({"discount": "10"}, {"discount": "120"}, ""),
        ({"discount": "10", "net": "225"}, {}, ""),
        ({"discount": "10"}, {}, 'invoices.columns.discount = "discount"'),
        ({"Rebate": "25", "net": "225"}, {}, ""),
        ({"Rebate": "25"}, {}, 'invoices.ignore = "Rebate"'),
        ({"Discount given": "25"}, {}, "invoices.columns.discount = []"),
        ({"Coupon": "SPRING"}, {"Coupon": "0.00"}, ""),
        ({"Line amount": "250.00"}, {"Line amount": "275.00", "tax_rate": "10"}, ""),
        ({"Total": "500.00"}, {"Total": "500.00"}, ""),
        ({"Amount due": "12.00", "VAT amount": "3.00"}, {}, ""),
    ],
)
def test_no_doubt_where_the_figures_or_the_mapping_settle_it(tmp_path, first, second, mapping):
    assert doubts(tmp_path, first, {"line": "2"} | second, mapping=mapping) == ["", ""]


@pytest.mark.parametrize(
    "header", ["Rebate", "Coupon", "Line amount", "Promo discount", "Subtotal"]
)
def test_an_unread_reduction_or_line_total_is_a_doubt_on_its_own_line(tmp_path, header):
    first, second = doubts(tmp_path, {header: "125.00"}, {"line": "2"})
    assert f"under '{header}', which is not read" in first and not second


@pytest.mark.parametrize(("price", "doubted"), [("tbc", False), ("-1OO.00", True), ("(5", True)])
def test_a_bad_row_leaves_its_invoice_incomplete_and_in_doubt_if_it_may_be_a_deduction(
    tmp_path, price, doubted
):
    queue = queue_of(tmp_path, invoices=[{}, {"line": "2", "unit_price": price}])
    memo = only_memo(queue)
    assert (memo.invoices[0].has_all_lines, bool(memo.doubts)) == (False, doubted)
    assert queue.notices[0].startswith("invoices.csv:3: unit_price")


def test_a_header_figure_on_a_bad_row_spoils_the_whole_invoice(tmp_path):
    queue = queue_of(tmp_path, invoices=[{}, {"line": "2", "invoice_discount": "4O"}])
    assert errors(queue) == [("CM-1", "invoices.csv:3: invoice_discount '4O' is not a number")]


@pytest.mark.parametrize("cell", [{"currency": "EUR"}, {"customer": "Other"}, {"status": "void"}])
def test_so_does_a_currency_customer_or_status_that_only_a_bad_row_gives(tmp_path, cell):
    rows = [{"line": "2", "unit_price": "tbc"} | cell, dict.fromkeys(cell, "")]
    queue = queue_of(tmp_path, 'currency = "USD"', invoices=rows)
    assert errors(queue) == [("CM-1", "invoices.csv:2: unit_price 'tbc' is not a number")]


def test_a_row_that_has_lost_its_invoice_casts_doubt_on_its_neighbours(tmp_path):
    memo = queue_of(tmp_path, invoices=[{"invoice": ""}, {"line": "2"}]).entries[0].memo
    assert memo.doubts and not memo.invoices[0].has_all_lines
