"""UN/CEFACT's Cross Industry Invoice: Factur-X, ZUGFeRD and XRechnung.

Where two names are given for one element, the second is that of ZUGFeRD 1.
"""

from decimal import Decimal

from creditqc.domain.memo import Period
from creditqc.importers.documents import fields
from creditqc.importers.documents.model import ZERO, Discount, Line, Party, Reference, TaxSubtotal
from creditqc.importers.einvoices import terms
from creditqc.importers.einvoices.elements import Element
from creditqc.importers.einvoices.model import Adjustments, CreditDetails, EInvoice, StatedTotals

ROOTS = ("CrossIndustryInvoice", "CrossIndustryDocument")

_HEADER = ("ExchangedDocument", "HeaderExchangedDocument")
_TRANSACTION = ("SupplyChainTradeTransaction", "SpecifiedSupplyChainTradeTransaction")
_AGREEMENT = ("ApplicableHeaderTradeAgreement", "ApplicableSupplyChainTradeAgreement")
_SETTLEMENT = ("ApplicableHeaderTradeSettlement", "ApplicableSupplyChainTradeSettlement")
_LINE_SETTLEMENT = ("SpecifiedLineTradeSettlement", "SpecifiedSupplyChainTradeSettlement")
_UNBILLED = ("GROUP", "INFORMATION")
_OLD_TOTALS = "SpecifiedTradeSettlementMonetarySummation"
_NET_PRICE = (
    "SpecifiedLineTradeAgreement/NetPriceProductTradePrice",
    "SpecifiedSupplyChainTradeAgreement/NetPriceProductTradePrice",
)
_RATE = ("RateApplicablePercent", "ApplicablePercent")
_CITED = "InvoiceReferencedDocument/IssuerAssignedID"


def number(root: Element) -> str:
    return terms.document_number(root.required(*_HEADER))


def type_code(root: Element) -> str:
    return root.required(*_HEADER).text("TypeCode")


def cited(root: Element) -> tuple[Reference, ...]:
    return terms.references(root.all(f"{_TRANSACTION[0]}/{_SETTLEMENT[0]}/{_CITED}"))


def read(root: Element) -> EInvoice:
    transaction = root.required(*_TRANSACTION)
    agreement, settlement = transaction.required(*_AGREEMENT), transaction.required(*_SETTLEMENT)
    totals = settlement.required("SpecifiedTradeSettlementHeaderMonetarySummation", _OLD_TOTALS)
    gross = totals.required("GrandTotalAmount")
    currency = settlement.value(fields.currency, "InvoiceCurrencyCode") or terms.currency_of(gross)
    period = _period(settlement)
    # The tax can be given a second time, in the currency of the tax return.
    taxes = [t for t in totals.all("TaxTotalAmount") if terms.currency_of(t) in (currency, None)]
    stated = StatedTotals(
        row=totals.row,
        currency=terms.currency_of(gross),
        lines=totals.number("LineTotalAmount"),
        allowances=totals.number("AllowanceTotalAmount"),
        charges=totals.number("ChargeTotalAmount"),
        net=totals.number("TaxBasisTotalAmount"),
        tax=taxes[0].parsed(fields.number) if taxes and taxes[0].content else None,
        gross=gross.parsed(fields.number),
        prepaid=totals.number("TotalPrepaidAmount") or ZERO,
        rounding=totals.number("RoundingAmount") or ZERO,
        withheld=ZERO,
        payable=totals.number("DuePayableAmount"),
    )
    return EInvoice(
        number=number(root),
        type_code=type_code(root),
        currency=currency,
        issued=root.required(*_HEADER).day("IssueDateTime/DateTimeString", "IssueDateTime"),
        seller=_party(agreement.first("SellerTradeParty")),
        customer=_party(agreement.first("BuyerTradeParty")),
        lines=[_line(line, at, period) for at, line in enumerate(_billed_lines(transaction), 1)],
        adjustments=_adjustments(settlement, period),
        tax_subtotals=[
            TaxSubtotal(tax.number("CalculatedAmount") or ZERO, _rate([tax]))
            for tax in settlement.all("ApplicableTradeTax")
        ],
        totals=stated,
    )


def credit_details(root: Element) -> CreditDetails:
    transaction = root.required(*_TRANSACTION)
    others = transaction.required(*_AGREEMENT).all(
        "AdditionalReferencedDocument", "BuyerOrderReferencedDocument"
    )
    notes = root.required(*_HEADER).texts("IncludedNote/Content")
    binaries = [binary for other in others for binary in other.all("AttachmentBinaryObject")]
    return CreditDetails(
        corrects=cited(root),
        other_references=[other.text("IssuerAssignedID", "ID") for other in others],
        reason_codes=notes,
        notes=notes,
        files=terms.embedded_files(binaries, number(root)),
        line_adjustments=[_added_to(line) for line in _billed_lines(transaction)],
    )


def _billed_lines(transaction: Element) -> list[Element]:
    """A group is the subtotal of other lines, and a line with no settlement is a remark."""
    return [
        line
        for line in transaction.all("IncludedSupplyChainTradeLineItem")
        if line.text("AssociatedDocumentLineDocument/LineStatusReasonCode") not in _UNBILLED
        and line.first(*_LINE_SETTLEMENT)
    ]


def _line(line: Element, place: int, period: Period | None) -> Line:
    settlement = line.required(*_LINE_SETTLEMENT)
    billed = line.first(
        "SpecifiedLineTradeDelivery/BilledQuantity",
        "SpecifiedSupplyChainTradeDelivery/BilledQuantity",
    )
    quantity = billed.parsed(fields.number) if billed and billed.content else None
    net = settlement.number(
        "SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount",
        f"{_OLD_TOTALS}/LineTotalAmount",
    )
    price = terms.unit_price(
        line.first(*_NET_PRICE), "ChargeAmount", "BasisQuantity", quantity, net
    )
    if net is None:
        net = (quantity or ZERO) * (price or ZERO) + _added_to(line)
    invoices = terms.references(settlement.all(_CITED))
    return Line(
        id=line.value(fields.identifier, "AssociatedDocumentLineDocument/LineID") or str(place),
        net=net,
        tax_pct=_rate(settlement.all("ApplicableTradeTax")),
        quantity=quantity,
        unit=terms.unit(billed),
        unit_price=price,
        sku=line.text("SpecifiedTradeProduct/SellerAssignedID", "SpecifiedTradeProduct/GlobalID"),
        item=line.text("SpecifiedTradeProduct/Name"),
        period=_period(settlement) or period,
        invoice=invoices[0].number if len(invoices) == 1 else "",
        invoice_line=settlement.text("InvoiceReferencedDocument/LineID") or None,
        row=line.row,
    )


def _added_to(line: Element) -> Decimal:
    adjustments = line.required(*_LINE_SETTLEMENT).all("SpecifiedTradeAllowanceCharge")
    return terms.added_by(adjustments, "ActualAmount")


def _adjustments(settlement: Element, period: Period | None) -> Adjustments:
    discounts, charges = [], list[Line]()
    for found in settlement.all("SpecifiedTradeAllowanceCharge", "SpecifiedLogisticsServiceCharge"):
        amount = found.number("ActualAmount", "AppliedAmount")
        rate = _rate(found.all("CategoryTradeTax", "AppliedTradeTax"))
        if amount and (found.name == "SpecifiedLogisticsServiceCharge" or terms.is_charge(found)):
            item = found.text("Reason", "Description", "ReasonCode")
            name = f"charge {len(charges) + 1}"
            charges.append(Line.charge(name, item, amount, found.row, tax_pct=rate, period=period))
        elif amount:
            discounts.append(Discount(amount, rate))
    return Adjustments(discounts, charges)


def _rate(taxes: list[Element]) -> Decimal | None:
    category = taxes[0].text("CategoryCode") if taxes else ""
    return terms.only_rate([tax.number(*_RATE) for tax in taxes], category)


def _period(settlement: Element) -> Period | None:
    start = settlement.day("BillingSpecifiedPeriod/StartDateTime/DateTimeString")
    return fields.period(start, settlement.day("BillingSpecifiedPeriod/EndDateTime/DateTimeString"))


def _party(party: Element | None) -> Party:
    if party is None:
        return Party()
    ids = party.texts(
        "ID",
        "GlobalID",
        "SpecifiedLegalOrganization/ID",
        "SpecifiedTaxRegistration/ID",
        "URIUniversalCommunication/URIID",
    )
    return terms.party(party.text("Name"), ids)
