"""An e-invoice as a credit note or as an invoice, by its type and its sign."""

from collections.abc import Iterator
from dataclasses import replace

from creditqc.importers.documents.model import Document, Found, LeftOut, LeftOutReason
from creditqc.importers.einvoices.doubts import price_doubts, total_doubts
from creditqc.importers.einvoices.model import CreditDetails, EInvoice
from creditqc.importers.einvoices.totals import InvoiceTotals, work_out_totals

# Document types of UNTDID 1001.
CREDIT_NOTE = "381"
DEBIT_NOTE = "383"
CREDIT_TYPES = {CREDIT_NOTE, "81", "83", "261", "262", "296", "308", "396", "420", "458"}
CREDIT_TYPES |= {"502", "503", "532"}
_LEFT_OUT = dict.fromkeys((DEBIT_NOTE, "80", "84", "527"), LeftOutReason.DEBIT_NOTE)
_LEFT_OUT |= dict.fromkeys(("384", "471", "472", "473"), LeftOutReason.CORRECTED_INVOICE)
_LEFT_OUT["IADE"] = LeftOutReason.BUYERS_RETURN  # Turkey's

_NEGATIVE_CREDIT = (
    "The credit note's total is negative. It is read as a credit, but it may be meant as a charge."
)


def is_credit(e_invoice: EInvoice) -> bool:
    return e_invoice.type_code in CREDIT_TYPES or e_invoice.totals.total < 0


def as_invoice(e_invoice: EInvoice, source: str) -> Iterator[Found]:
    """A debit note or a corrected invoice is no credit, but it can be credited in its turn."""
    yield _document(e_invoice, work_out_totals(e_invoice), source)
    if e_invoice.type_code in _LEFT_OUT:
        yield LeftOut(e_invoice.number, _LEFT_OUT[e_invoice.type_code])


def as_credit_note(note: EInvoice, details: CreditDetails, source: str) -> Document:
    totals = work_out_totals(note)
    document = _document(note, totals, source)
    doubts = [*total_doubts(note, totals), *price_doubts(note, details.line_adjustments)]
    if totals.total < 0 and note.type_code in CREDIT_TYPES:
        doubts.append(_NEGATIVE_CREDIT)
    return replace(
        document.negated() if totals.total < 0 else document,
        is_credit=True,
        corrects=details.corrects,
        mentions=(*details.other_references, *details.notes),
        reason_codes=tuple(details.reason_codes),
        notes="\n".join(details.notes),
        files=details.files,
        doubts=tuple(doubts),
    )


def _document(e_invoice: EInvoice, totals: InvoiceTotals, source: str) -> Document:
    return Document(
        is_credit=False,
        source=source,
        row=e_invoice.totals.row,
        id=e_invoice.number,
        number=e_invoice.number,
        currency=e_invoice.currency,
        net=totals.net,
        tax=totals.tax,
        total=totals.total,
        rounding=totals.rounding,
        withheld=totals.withheld,
        lines=(*e_invoice.lines, *totals.adjustments.charges) if e_invoice.lines else (),
        discounts=tuple(totals.adjustments.discounts),
        tax_subtotals=tuple(e_invoice.tax_subtotals),
        issued=e_invoice.issued,
        customer=e_invoice.customer,
        seller=e_invoice.seller,
    )
