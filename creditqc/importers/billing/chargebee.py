"""Chargebee's credit notes and invoices, of API version 2."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

from creditqc.domain.money import from_minor, show
from creditqc.errors import InputError
from creditqc.importers.billing.objects import JsonObject
from creditqc.importers.documents import fields
from creditqc.importers.documents.model import (
    ZERO,
    Document,
    Found,
    Line,
    Page,
    Party,
    Reference,
    Unreadable,
)

MARK = r'"(?:credit_note|invoice)"\s*:\s*\{|"(?:reference_invoice_id|resource_version)"\s*:'

_STATUSES = {"payment_due": "open", "posted": "open", "not_paid": "open", "voided": "void"}
_REASONS = {
    "subscription_cancellation": "cancellation",
    "write_off": "bad-debt",
    "waiver": "goodwill",
}


def read(found: JsonObject) -> Iterator[Found]:
    kind = found.members.get("object")
    if kind in ("credit_note", "invoice") and "currency_code" in found:
        own_id, invoice = found.name("id"), found.name("reference_invoice_id")
        try:
            yield _credit_note(found) if kind == "credit_note" else _invoice(found)
        except InputError as error:
            if kind == "credit_note":
                yield Unreadable(found.source, str(error), credit_note=own_id, corrects=(invoice,))
            else:
                yield Unreadable(found.source, str(error), invoice=own_id)
        found.keep_only("id")
    elif isinstance(listed := found.members.get("list"), list) and listed:
        kinds = listed[0].members.keys() if isinstance(listed[0], JsonObject) else set()
        if kinds & {"credit_note", "invoice", "event"}:
            of_credits = bool(kinds & {"credit_note", "event"})
            yield Page(of_credits, "next_offset" not in found, found.source, found.line)


def _credit_note(note: JsonObject) -> Document:
    document = _document(note, is_credit=True)
    invoice, code = note.name("reference_invoice_id"), note.text("reason_code")
    spent_on = [
        Reference(
            spent.name("invoice_id"),
            amount=from_minor(spent.whole("allocated_amount"), document.currency),
        )
        for spent in note.children("allocations")
    ]
    return replace(
        document,
        corrects=(Reference(invoice),) if invoice else (),
        spent_on=tuple(spent_on),
        reduced_balance=note.text("type") == "adjustment" or not invoice,
        reason_codes=tuple(filter(None, (note.text("create_reason_code"), code))),
        usual_reason=_REASONS.get(code),
        notes=note.text("customer_notes"),
        void=note.text("status") == "voided" or note.flag("deleted"),
        doubts=tuple(_subtotal_doubts(note, document)),
    )


def _invoice(invoice: JsonObject) -> Document:
    status = invoice.text("status")
    usual = _STATUSES.get(status)
    listed = invoice.children("adjustment_credit_notes") + invoice.children("issued_credit_notes")
    return replace(
        _document(invoice, is_credit=False),
        status=status,
        usual_status="part-paid" if usual == "open" and invoice.whole("amount_paid") else usual,
        credit_notes=tuple(note.name("cn_id") for note in listed),
    )


def _document(found: JsonObject, *, is_credit: bool) -> Document:
    currency, zone = found.required(fields.currency, "currency_code"), _zone(found)
    included = found.text("price_type") == "tax_inclusive"
    items = found.children("line_items")
    total = found.required(fields.whole_number, "total")
    rounding = found.whole("round_off_amount")
    tax = (
        found.whole("tax")
        or sum(tax.whole("amount") for tax in found.children("taxes"))
        or sum(item.whole("tax_amount") for item in items)
    )
    own_id = found.required(fields.identifier, "id")
    return Document(
        is_credit=is_credit,
        source=found.source,
        row=found.row_of("total" if is_credit else "status"),
        id=own_id,
        number=own_id,
        currency=currency,
        net=from_minor(total - tax - rounding, currency),
        tax=from_minor(tax, currency),
        rounding=from_minor(rounding, currency),
        total=from_minor(total, currency),
        lines=tuple(_line(item, currency, zone, included=included) for item in items),
        issued=found.unix_day("date", zone),
        customer=Party(found.name("customer_id") or None),
        revision=found.whole("resource_version"),
    )


def _line(item: JsonObject, currency: str, zone: tzinfo, *, included: bool) -> Line:
    amount, tax = item.whole("amount"), item.whole("tax_amount")
    discount = item.whole("discount_amount") or item.whole("item_level_discount_amount")
    quantity = item.number("quantity_in_decimal") or item.number("quantity")
    start, end = item.unix_day("date_from", zone), item.unix_day("date_to", zone, before=True)
    is_for_a_period = item.whole("date_from") < item.whole("date_to")
    return Line(
        id=item.name("id"),
        net=from_minor(amount - discount - (tax if included else 0), currency),
        tax=from_minor(tax, currency),
        tax_pct=item.number("tax_rate") if tax else ZERO,
        quantity=quantity,
        unit_price=from_minor(amount, currency) / quantity if quantity else None,
        price_includes_tax=included,
        by_amount=not is_for_a_period,
        sku=item.name("entity_id"),
        item=item.text("description"),
        period=fields.period(start, end) if is_for_a_period else None,
        invoice_line=item.name("reference_line_item_id") or None,
        row=item.row,
    )


def _subtotal_doubts(note: JsonObject, document: Document) -> Iterator[str]:
    """The subtotal lies between the lines before any discount and the net after them all."""
    stated = from_minor(note.whole("sub_total"), document.currency)
    units = sum(item.whole("amount") for item in note.children("line_items"))
    most = max(from_minor(units, document.currency), document.total)
    if "sub_total" in note and not document.net <= stated <= most:
        shown = show(stated, document.currency)
        yield f"The credit note states a subtotal of {shown}, which its total does not bear out."


def _zone(found: JsonObject) -> tzinfo:
    """The site's, by which its days begin and end."""
    try:
        return ZoneInfo(found.child("site_details_at_creation").text("timezone"))
    except (KeyError, ValueError, OSError):
        return UTC
