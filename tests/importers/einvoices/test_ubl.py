import base64
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from creditqc.errors import SetupError
from tests.importers.documents.sales import (
    INVOICE,
    RETURN,
    Item,
    Sale,
    cii,
    edited,
    figures,
    only_memo,
    read,
    ubl,
)

NOTE, BILLED = ubl(RETURN), ubl(INVOICE)
TWO_LAMPS = [(2, "31.00", "6.20")]
TOTALS, TAXES = "<cac:LegalMonetaryTotal>", "<cac:TaxTotal>"
CATEGORY = "<cac:TaxCategory><cbc:Percent>{}</cbc:Percent></cac:TaxCategory>"
SELLER = "<cac:AccountingSupplierParty>"


def amount(name, value, currency="EUR"):
    return f'<cbc:{name} currencyID="{currency}">{value}</cbc:{name}>'


def total(name, old, new):
    return amount(name, old), new and amount(name, new)


def tax_total(tax, rate=None, currency="EUR", name="TaxTotal"):
    category = CATEGORY.format(rate)
    subtotal = f"<cac:TaxSubtotal>{amount('TaxAmount', tax)}{category}</cac:TaxSubtotal>"
    return (
        f"<cac:{name}>{amount('TaxAmount', tax, currency)}{subtotal if rate else ''}</cac:{name}>"
    )


def test_a_credit_note_and_its_invoice(tmp_path):
    memo = only_memo(tmp_path, NOTE, BILLED)
    (invoice,) = memo.invoices
    assert (memo.id, memo.memo_date, memo.currency) == ("CN-1", date(2026, 7, 3), "EUR")
    assert (memo.customer, memo.stated_total) == ("Møller & Søn", Decimal("37.20"))
    assert (invoice.id, invoice.status, invoice.stated_total) == ("INV-7", None, Decimal("762.00"))
    assert str(invoice.period) == "2026-06-01 to 2026-06-30"


SAME_CREDIT = {
    "an invoice typed 381": ubl(RETURN, root="Invoice"),
    "a negative invoice": ubl(RETURN, root="Invoice", code=380, sign=-1),
    "a negative corrected invoice": ubl(RETURN, root="Invoice", code=384, sign=-1),
    "a negative price, not quantity": edited(
        ubl(RETURN, root="Invoice", code=380, sign=-1), ">-2<", ">2<", ">15.50<", ">-15.50<"
    ),
    "Malaysia's type 02": edited(
        ubl(RETURN, root="Invoice", code="02"),
        f"{SELLER}<cac:Party>",
        f"{SELLER}<cac:Party><cac:PostalAddress><cac:Country>"
        "<cbc:IdentificationCode>MYS</cbc:IdentificationCode></cac:Country></cac:PostalAddress>",
    ),
    "OIOUBL's tax in the place of the net": edited(
        NOTE, *total("TaxExclusiveAmount", "31.00", "6.20")
    ),
    "Peru's lone amount payable": edited(
        NOTE, *total("TaxExclusiveAmount", "31.00", ""), *total("TaxInclusiveAmount", "37.20", "")
    ),
    "Saudi Arabia's repeated tax": edited(NOTE, TAXES, tax_total("6.20") + TAXES),
    "the tax in a second currency": edited(NOTE, TAXES, tax_total("46.25", 20, "DKK") + TAXES),
    "a prepayment and cash rounding": edited(
        NOTE,
        amount("PayableAmount", "37.20"),
        amount("PrepaidAmount", "10")
        + amount("PayableRoundingAmount", "-0.20")
        + amount("PayableAmount", "27"),
    ),
    "a price for a hundred": edited(
        NOTE,
        "15.50</cbc:PriceAmount>",
        "1550</cbc:PriceAmount><cbc:BaseQuantity>100</cbc:BaseQuantity>",
    ),
    "a header that repeats the lines' discounts": edited(
        NOTE, TOTALS, TOTALS + amount("AllowanceTotalAmount", "4.00")
    ),
    "an allowance of nothing, at two rates": edited(
        NOTE,
        TAXES,
        f"<cac:AllowanceCharge>{amount('Amount', 0)}{CATEGORY.format(20)}{CATEGORY.format(5)}"
        f"</cac:AllowanceCharge><cac:TaxTotal/>{TAXES}",
    ),
    "Colombia's base quantity, which only repeats the quantity": edited(
        NOTE, "</cbc:PriceAmount>", "</cbc:PriceAmount><cbc:BaseQuantity>2</cbc:BaseQuantity>"
    ),
    "no currency code": edited(
        NOTE, "<cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>", ""
    ),
    "a date with a zone": edited(NOTE, "2026-07-03", "2026-07-03+02:00"),
    "another name for the same VAT id": ubl(replace(RETURN, customer="Moller ApS")),
    "a sentence for the invoice's number": edited(
        NOTE, ">INV-7<", ">Invoice number: INV-7; of June<"
    ),
    "Peppol's envelope": "<StandardBusinessDocument><StandardBusinessDocumentHeader/>"
    f"{NOTE.partition('?>')[2]}</StandardBusinessDocument>",
    "Colombia's envelope": '<AttachedDocument xmlns="urn:oasis:names:specification:ubl:schema:xsd:'
    f'AttachedDocument-2"><Attachment><ExternalReference><Description><![CDATA[{NOTE}]]>'
    "</Description></ExternalReference></Attachment></AttachedDocument>",
    "blank lines before the declaration": "\n\n" + NOTE,
    "a comment inside a figure": edited(NOTE, ">37.20<", ">37<!-- and -->.20<"),
    "CII against a UBL invoice": cii(RETURN),
}


@pytest.mark.parametrize("note", SAME_CREDIT.values(), ids=SAME_CREDIT)
def test_the_ways_to_write_one_credit(tmp_path, note):
    memo = only_memo(tmp_path, note, BILLED)
    assert (figures(memo), memo.stated_total, memo.doubts) == (TWO_LAMPS, Decimal("37.20"), ())
    assert (memo.lines[0].invoice, memo.customer, memo.currency) == ("INV-7", "Møller & Søn", "EUR")


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-2", "windows-1250"])
def test_the_declared_encoding_is_the_one_read(tmp_path, encoding):
    note = edited(ubl(replace(RETURN, customer="Łódź")), "UTF-8", encoding, "Lamp", "Żarówka")
    (tmp_path / "note.xml").write_bytes(note.replace("\n", "\r\n").encode(encoding))
    memo = only_memo(tmp_path)
    assert memo.customer == "Łódź"
    assert "Żarówka" in memo.lines[0].row.text and memo.lines[0].row.text in note


def test_a_negative_credit_note_is_read_as_a_credit_with_a_doubt(tmp_path):
    memo = only_memo(tmp_path, ubl(RETURN, sign=-1), BILLED)
    assert figures(memo) == TWO_LAMPS
    assert "may be meant as a charge" in memo.doubts[0]


@pytest.mark.parametrize(
    ("code", "why"),
    [(384, "corrected invoices"), (383, "debit notes"), ("IADE", "return invoices")],
)
def test_what_credits_nothing_is_named_as_left_out(tmp_path, code, why):
    with pytest.raises(SetupError, match=rf"Left out, as {why}.* \(1\): CN-1\."):
        read(tmp_path, ubl(RETURN, root="Invoice", code=code), BILLED)


def test_type_02_is_an_invoice_outside_malaysia(tmp_path):
    assert only_memo(tmp_path, NOTE, ubl(INVOICE, code="02")).invoices[0].id == "INV-7"


def test_a_header_discount_comes_off_the_lines_of_its_rate_and_freight_is_a_line(tmp_path):
    items = (Item("Desk", 1, "300.00"), Item("Book", 1, "50.00", 7), Item("Lamp", 1, "100.00"))
    sale = Sale(items=items, discount="40", freight="5")
    memo = only_memo(tmp_path, ubl(sale.credit()), ubl(sale))
    assert [line[1:] for line in figures(memo)] == [
        ("270.00", "54.00"),
        ("50.00", "3.50"),
        ("90.00", "18.00"),
        ("5.00", "1.00"),
    ]
    assert [line.stated_net for line in memo.invoices[0].lines] == [270, 50, 90, 5]


def test_colombias_taxes_add_up_and_its_net_is_not_just_what_is_taxed(tmp_path):
    sale = INVOICE.credit(Item("Desk", 1, "100.00"), Item("Book", 1, "50.00", 0))
    note = edited(
        ubl(sale),
        *total("TaxExclusiveAmount", "150.00", "100.00"),
        *(">170.00<", ">178.00<"),
        *(TAXES, tax_total("8.00", 8) + TAXES),
    )
    memo = only_memo(tmp_path, note)
    assert (figures(memo), memo.doubts) == ([(1, "100.00", "28.00"), (1, "50.00", "0.00")], ())


def test_a_discount_after_tax_is_in_the_total(tmp_path):
    note = edited(
        NOTE,
        amount("PayableAmount", "37.20"),
        amount("AllowanceTotalAmount", "1.00") + amount("PayableAmount", "36.20"),
    )
    memo = only_memo(tmp_path, note)
    assert (figures(memo), memo.stated_total) == ([(2, "30.00", "6.20")], Decimal("36.20"))
    assert memo.doubts == ()


def test_rounding_inside_the_total_with_tax_stays_in_the_gross(tmp_path):
    rounding = amount("PayableRoundingAmount", "-0.20")
    memo = only_memo(tmp_path, edited(NOTE, ">37.20<", ">37.00<", TOTALS, TOTALS + rounding))
    assert (figures(memo), memo.gross, memo.doubts) == (TWO_LAMPS, 37, ())


def test_a_credit_that_forgets_the_invoices_withholding_is_doubted(tmp_path):
    def withholding(document, withheld, gross, payable):
        withheld = tax_total(withheld, name="WithholdingTaxTotal")
        return edited(document, TOTALS, withheld + TOTALS, *total("PayableAmount", gross, payable))

    billed = withholding(BILLED, "63.50", "762.00", "698.50")
    assert only_memo(tmp_path, withholding(NOTE, "3.10", "37.20", "34.10"), billed).doubts == ()
    assert "withholds €0.00" in only_memo(tmp_path, NOTE, billed).doubts[0]


def test_a_line_can_name_its_own_invoice_and_line(tmp_path):
    link = (
        "<cac:BillingReference><cac:InvoiceDocumentReference><cbc:ID>INV-8</cbc:ID>"
        "</cac:InvoiceDocumentReference><cac:BillingReferenceLine><cbc:ID>1</cbc:ID>"
        "</cac:BillingReferenceLine></cac:BillingReference>"
    )
    note = edited(NOTE, "<cac:Item>", link + "<cac:Item>")
    (line,) = only_memo(tmp_path, note, BILLED, ubl(replace(INVOICE, number="INV-8"))).lines
    assert (line.invoice, line.invoice_line) == ("INV-8", "1")


def test_a_mapping_translates_the_response_code(tmp_path):
    response = (
        "<cac:DiscrepancyResponse><cbc:ResponseCode>07</cbc:ResponseCode></cac:DiscrepancyResponse>"
    )
    note = edited(NOTE, SELLER, response + SELLER)
    (tmp_path / "m.toml").write_text('[words.reason]\n"07" = "return"')
    assert only_memo(tmp_path / "in", note).lines[0].reason is None
    assert only_memo(tmp_path / "in", note, mapping=tmp_path / "m.toml").lines[0].reason == "return"


@pytest.mark.parametrize("receipt", ["receipt.txt", "Refusal of CN-12.pdf"])
def test_embedded_files_are_evidence_but_for_the_notes_own_picture(tmp_path, receipt):
    words = b"Two lamps came back."
    embedded = "".join(
        "<cac:AdditionalDocumentReference><cac:Attachment>"
        f'<cbc:EmbeddedDocumentBinaryObject filename="{name}">{base64.b64encode(words).decode()}'
        "</cbc:EmbeddedDocumentBinaryObject></cac:Attachment></cac:AdditionalDocumentReference>"
        for name in (f"../{receipt}", "CreditNote_CN_1.pdf", "")
    )
    queue = read(tmp_path, edited(NOTE, SELLER, embedded + SELLER))
    (attachment,) = (memo := queue.entries[0].memo).attachments
    assert memo.lines[0].evidence == (attachment.id,) == (receipt,)
    assert queue.originals[attachment.file_digest] == words


def test_a_citation_is_the_element_as_written_with_its_line(tmp_path):
    decoy = "<!-- <cac:CreditNoteLine> -->"
    note = edited(ubl(INVOICE.credit()), TOTALS, decoy + TOTALS)
    for line in only_memo(tmp_path, note).lines:
        before, found, _ = note.partition(line.row.text)
        assert found.startswith("<cac:CreditNoteLine>") and found.endswith("</cac:CreditNoteLine>")
        assert line.item in found and found.count("<cac:Item>") == 1
        assert (line.row.file, line.row.number) == ("1.xml", before.count("\n") + 1)
