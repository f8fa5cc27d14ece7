"""OASIS UBL 2: Peppol, XRechnung, OIOUBL, and national forms such as Peru's and Colombia's."""

from collections.abc import Iterator
from decimal import Decimal

from creditqc.domain.memo import Period
from creditqc.importers.documents import fields
from creditqc.importers.documents.amounts import add_up
from creditqc.importers.documents.model import ZERO, Discount, Line, Party, Reference, TaxSubtotal
from creditqc.importers.einvoices import terms
from creditqc.importers.einvoices.elements import Element
from creditqc.importers.einvoices.kinds import CREDIT_NOTE, DEBIT_NOTE
from creditqc.importers.einvoices.model import Adjustments, CreditDetails, EInvoice, StatedTotals

ROOTS = ("Invoice", "CreditNote", "DebitNote", "SelfBilledInvoice", "SelfBilledCreditNote")

_CITED = "BillingReference/InvoiceDocumentReference/ID"
_CITED_SELF_BILLED = "BillingReference/SelfBilledInvoiceDocumentReference/ID"
_LINES = ("CreditNoteLine", "InvoiceLine", "DebitNoteLine")
_QUANTITIES = ("CreditedQuantity", "InvoicedQuantity", "DebitedQuantity")
# Malaysia writes every document as an Invoice, with codes that mean other things elsewhere.
_MALAYSIAN_TYPES = dict.fromkeys(("02", "04", "12", "14"), CREDIT_NOTE)
_MALAYSIAN_TYPES |= dict.fromkeys(("03", "13"), DEBIT_NOTE)
# Peru lists what was given free at its worth, with a tax that is in no total.
_FREE_OF_CHARGE = "9996"


def number(root: Element) -> str:
    return terms.document_number(root)


def type_code(root: Element) -> str:
    if root.name.endswith("CreditNote"):
        return CREDIT_NOTE
    if root.name == "DebitNote":
        return DEBIT_NOTE
    code = root.text("InvoiceTypeCode")
    country = root.text("AccountingSupplierParty/Party/PostalAddress/Country/IdentificationCode")
    return _MALAYSIAN_TYPES.get(code, code) if country in ("MY", "MYS") else code


def cited(parent: Element) -> tuple[Reference, ...]:
    return terms.references(parent.all(_CITED, _CITED_SELF_BILLED))


def read(root: Element) -> EInvoice:
    totals = root.required("LegalMonetaryTotal", "RequestedMonetaryTotal")
    marked = terms.currency_of(totals.required("PayableAmount", "TaxInclusiveAmount"))
    currency, period = root.value(fields.currency, "DocumentCurrencyCode") or marked, _period(root)
    taxes = _tax_totals(root, currency)
    stated = StatedTotals(
        row=totals.row,
        currency=marked,
        lines=totals.number("LineExtensionAmount"),
        allowances=totals.number("AllowanceTotalAmount"),
        charges=totals.number("ChargeTotalAmount"),
        net=totals.number("TaxExclusiveAmount"),
        tax=_tax(taxes),
        gross=totals.number("TaxInclusiveAmount"),
        prepaid=totals.number("PrepaidAmount") or ZERO,
        rounding=totals.number("PayableRoundingAmount") or ZERO,
        withheld=_tax(root.all("WithholdingTaxTotal")) or ZERO,
        payable=totals.number("PayableAmount"),
    )
    if stated.gross is None and stated.payable is None:
        raise totals.lacks("PayableAmount")
    return EInvoice(
        number=number(root),
        type_code=type_code(root),
        currency=currency,
        issued=root.day("IssueDate"),
        seller=_party(root.first("AccountingSupplierParty")),
        customer=_party(root.first("AccountingCustomerParty")),
        lines=[_line(line, at, period, currency) for at, line in enumerate(root.all(*_LINES), 1)],
        adjustments=_adjustments(root, period),
        tax_subtotals=list(_subtotals(taxes)),
        totals=stated,
    )


def credit_details(root: Element) -> CreditDetails:
    reasons = root.texts("DiscrepancyResponse/Description", "PaymentMeans/InstructionNote")
    binaries = root.all("AdditionalDocumentReference/Attachment/EmbeddedDocumentBinaryObject")
    return CreditDetails(
        corrects=cited(root),
        other_references=root.texts(
            "DiscrepancyResponse/ReferenceID", "AdditionalDocumentReference/ID", "OrderReference/ID"
        ),
        reason_codes=root.texts("DiscrepancyResponse/ResponseCode") + reasons + root.texts("Note"),
        notes=reasons + root.texts("Note"),
        files=terms.embedded_files(binaries, number(root)),
        line_adjustments=[_added_to(line) for line in root.all(*_LINES)],
    )


def _line(line: Element, place: int, period: Period | None, currency: str | None) -> Line:
    quantity, net = line.number(*_QUANTITIES), line.number("LineExtensionAmount")
    price = terms.unit_price(line.first("Price"), "PriceAmount", "BaseQuantity", quantity, net)
    if net is None:
        net = (quantity or ZERO) * (price or ZERO) + _added_to(line)
    taxes = _tax_totals(line, currency)
    is_free = _FREE_OF_CHARGE in line.texts("TaxTotal/TaxSubtotal/TaxCategory/TaxScheme/ID")
    rates = _percents(line.all("Item/ClassifiedTaxCategory"))
    invoices = cited(line)
    return Line(
        id=line.value(fields.identifier, "ID") or str(place),
        net=ZERO if is_free else net,
        tax=ZERO if is_free else _tax(taxes),
        tax_pct=terms.only_rate(
            rates or [subtotal.tax_pct for subtotal in _subtotals(taxes)],
            line.text("Item/ClassifiedTaxCategory/ID"),
        ),
        quantity=quantity,
        unit=terms.unit(line.first(*_QUANTITIES)),
        unit_price=price,
        sku=line.text("Item/SellersItemIdentification/ID", "Item/StandardItemIdentification/ID"),
        item=line.text("Item/Name", "Item/Description"),
        period=_period(line) or period,
        invoice=invoices[0].number if len(invoices) == 1 else "",
        invoice_line=line.text("BillingReference/BillingReferenceLine/ID") or None,
        row=line.row,
    )


def _percents(categories: list[Element]) -> list[Decimal]:
    """Saudi Arabia repeats an allowance's category for each line."""
    return sorted({rate for found in categories if (rate := found.number("Percent")) is not None})


def _added_to(line: Element) -> Decimal:
    return terms.added_by(line.all("AllowanceCharge"), "Amount")


def _adjustments(root: Element, period: Period | None) -> Adjustments:
    discounts, charges = [], list[Line]()
    for found in root.all("AllowanceCharge"):
        amount = found.number("Amount")
        rate = terms.only_rate(_percents(found.all("TaxCategory")), found.text("TaxCategory/ID"))
        if amount and terms.is_charge(found):
            item = found.text("AllowanceChargeReason", "AllowanceChargeReasonCode")
            name = f"charge {len(charges) + 1}"
            charges.append(Line.charge(name, item, amount, found.row, tax_pct=rate, period=period))
        elif amount:
            discounts.append(Discount(amount, rate))
    return Adjustments(discounts, charges)


def _tax_totals(parent: Element, currency: str | None) -> list[Element]:
    """Those to add up. There can be one for each kind of tax, but also one that repeats the tax
    without its subtotals, or in the currency of the tax return."""
    totals = [
        total
        for total in parent.all("TaxTotal")
        if (tax := total.first("TaxAmount")) and terms.currency_of(tax) in (currency, None)
    ]
    itemised = {
        (total.number("TaxAmount"), *total.texts("TaxSubtotal/TaxCategory/TaxScheme/ID")): total
        for total in totals
        if total.first("TaxSubtotal")
    }
    return list(itemised.values()) or totals[:1]


def _tax(totals: list[Element]) -> Decimal | None:
    return add_up(total.number("TaxAmount") or ZERO for total in totals) if totals else None


def _subtotals(totals: list[Element]) -> Iterator[TaxSubtotal]:
    for total in totals:
        for subtotal in total.all("TaxSubtotal"):
            if subtotal.text("TaxCategory/TaxScheme/ID") != _FREE_OF_CHARGE:
                amount = subtotal.number("TaxAmount") or ZERO
                rate = subtotal.number("TaxCategory/Percent", "Percent")
                yield TaxSubtotal(amount, rate if amount or rate else ZERO)


def _period(parent: Element) -> Period | None:
    period = parent.first("InvoicePeriod")
    return fields.period(period.day("StartDate"), period.day("EndDate")) if period else None


def _party(role: Element | None) -> Party:
    if role is None:
        return Party()
    name = role.text(
        "Party/PartyLegalEntity/RegistrationName",
        "Party/PartyName/Name",
        "Party/PartyTaxScheme/RegistrationName",
    )
    ids = role.texts(
        "Party/PartyIdentification/ID",
        "Party/PartyLegalEntity/CompanyID",
        "Party/PartyTaxScheme/CompanyID",
        "Party/EndpointID",
        "SupplierAssignedAccountID",
    )
    return terms.party(name, ids)
