"""Xero's CreditNotes and Invoices, as its Accounting API gives them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime

from creditqc.errors import InputError
from creditqc.importers.billing.objects import JsonObject
from creditqc.importers.documents import fields
from creditqc.importers.documents.model import (
    ZERO,
    Allocation,
    Document,
    Found,
    LeftOut,
    LeftOutReason,
    Line,
    Page,
    Party,
    Reference,
    Unreadable,
)

MARK = r'"(?:CreditNotes|Invoices)"\s*:\s*\[|"(?:CreditNoteID|InvoiceID)"\s*:'

_MOMENT = re.compile(r"/Date\(([0-9]{1,13})(?:[-+][0-9]{4})?\)/")
_STATUSES = {"AUTHORISED": "open", "VOIDED": "void", "DELETED": "void"}


def read(found: JsonObject) -> Iterator[Found]:
    if "pagination" in found and ("CreditNotes" in found or "Invoices" in found):
        pages = found.child("pagination")
        page = pages.whole("page") or 1
        is_last = page >= pages.whole("pageCount")
        yield Page("CreditNotes" in found, is_last, found.source, found.line, page)
    kind = found.members.get("Type")
    # Inside another record, a document is only a stub.
    if kind not in ("ACCRECCREDIT", "ACCPAYCREDIT", "ACCREC", "ACCPAY") or not (
        "Total" in found or "Status" in found
    ):
        return
    number = found.name("CreditNoteNumber") or found.name("CreditNoteID")
    try:
        if kind == "ACCREC":
            yield from _invoice(found)
        elif kind == "ACCPAY":
            listed = found.children("CreditNotes")
            yield from (
                LeftOut(note.name("CreditNoteNumber"), LeftOutReason.PURCHASE) for note in listed
            )
        elif kind == "ACCPAYCREDIT":
            yield LeftOut(number, LeftOutReason.PURCHASE)
        elif found.text("Status") == "DRAFT":
            yield LeftOut(number, LeftOutReason.DRAFT)
        else:
            yield _credit_note(found)
    except InputError as error:
        if kind == "ACCRECCREDIT":
            yield Unreadable(found.source, str(error), credit_note=number)
        else:
            yield Unreadable(found.source, str(error), invoice=found.name("InvoiceID"))
    found.keep_only("InvoiceID", "InvoiceNumber")


def _credit_note(note: JsonObject) -> Document:
    spent_on = tuple(
        Reference(
            allocation.child("Invoice").name("InvoiceID"),
            allocation.child("Invoice").name("InvoiceNumber"),
            allocation.number("Amount") or allocation.number("AppliedAmount"),
        )
        for allocation in note.children("Allocations")
        if not allocation.flag("IsDeleted")
    )
    status, reference = note.text("Status"), note.text("Reference")
    return replace(
        _document(note, "CreditNote"),
        spent_on=spent_on,
        reduced_balance=bool(spent_on),
        mentions=(reference,),
        notes=reference,
        void=status in ("VOIDED", "DELETED"),
        awaits_approval=status == "SUBMITTED",
    )


def _invoice(invoice: JsonObject) -> Iterator[Found]:
    document, status = _document(invoice, "Invoice"), invoice.text("Status")
    is_part_paid = status == "AUTHORISED" and invoice.number("AmountPaid")
    listed = invoice.children("CreditNotes")
    yield replace(
        document,
        status=status,
        usual_status="part-paid" if is_part_paid else _STATUSES.get(status),
        credit_notes=tuple(note.name("CreditNoteNumber") for note in listed),
    )
    for note in listed:
        spent = Reference(document.id, amount=note.number("AppliedAmount"))
        yield Allocation(note.name("CreditNoteID"), (spent,))


def _document(found: JsonObject, kind: str) -> Document:
    is_credit, included = kind == "CreditNote", found.text("LineAmountTypes") == "Inclusive"
    total, tax = found.required(fields.number, "Total"), found.number("TotalTax") or ZERO
    number = found.value(fields.identifier, f"{kind}Number")
    number = number or found.required(fields.identifier, f"{kind}ID")
    items, contact = found.children("LineItems"), found.child("Contact")
    return Document(
        is_credit=is_credit,
        source=found.source,
        row=found.row_of("Total" if is_credit else "Status"),
        id=found.name(f"{kind}ID") or number,
        number=number,
        currency=found.value(fields.currency, "CurrencyCode"),
        net=found.number("SubTotal") or total - tax,
        tax=tax,
        total=total,
        lines=tuple(_line(item, at, included=included) for at, item in enumerate(items, 1)),
        issued=found.value(_day, "DateString") or found.value(_day, "Date"),
        customer=Party.known_as(contact.text("Name"), contact.name("ContactID")),
        revision=int(moment[1]) if (moment := _MOMENT.match(found.text("UpdatedDateUTC"))) else 0,
    )


def _line(item: JsonObject, place: int, *, included: bool) -> Line:
    quantity, price = item.number("Quantity"), item.number("UnitAmount")
    amount, tax = item.number("LineAmount"), item.number("TaxAmount") or ZERO
    if amount is None:
        amount = (quantity or ZERO) * (price or ZERO)
    return Line(
        id=item.name("LineItemID") or str(place),
        net=amount - tax if included else amount,
        tax=tax,
        quantity=quantity,
        unit_price=price,
        price_includes_tax=included,
        sku=item.name("ItemCode"),
        item=item.text("Description"),
        row=item.row,
    )


def _day(text: str) -> date:
    if moment := _MOMENT.fullmatch(text):
        return datetime.fromtimestamp(int(moment[1]) // 1000, UTC).date()
    return fields.day(text)
