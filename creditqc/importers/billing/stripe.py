"""Stripe's credit notes and invoices, from before and after its 2025 change to taxes."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from creditqc.domain.money import decimals, show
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

MARK = (
    r'"object"\s*:\s*"(?:credit_note|invoice)"|"id"\s*:\s*"(?:cn|in)_|"livemode"\s*:|"/v1/credit_n'
)

# Where Stripe's smallest unit is not that of ISO 4217.
_DECIMALS = {"ISK": 2, "UGX": 2, "MGA": 0}
# An issued document changes only its status, and only in this order.
_STATUSES = ("draft", "open", "issued", "uncollectible", "paid", "void")
_REASONS = {"duplicate": "billing-error"}
_HEADER_TAXES = ("total_taxes", "total_tax_amounts", "tax_amounts")


def read(found: JsonObject) -> Iterator[Found]:
    kind = found.members.get("object")
    if kind in ("list", "search_result"):
        yield from _page(found)
    elif kind in ("credit_note", "invoice") and _is_stripes(found):
        number, invoice = found.name("number") or found.name("id"), _id(found, "invoice")
        try:
            yield _credit_note(found) if kind == "credit_note" else _invoice(found)
        except InputError as error:
            if kind == "credit_note":
                yield Unreadable(found.source, str(error), credit_note=number, corrects=(invoice,))
            else:
                yield Unreadable(found.source, str(error), invoice=found.name("id"))
        found.keep_only("id", "object")


def _is_stripes(found: JsonObject) -> bool:
    """Other systems use the same `object`. The preview of an invoice to come has no id."""
    is_own = found.name("id").startswith(("cn_", "in_")) or "livemode" in found
    return is_own and ("id" in found or found.members["object"] == "credit_note")


def _page(found: JsonObject) -> Iterator[Page]:
    data = found.members.get("data")
    first = data[0] if isinstance(data, list) and data else None
    kind = first.name("object") if isinstance(first, JsonObject) else found.name("url")
    of_credits = kind in ("credit_note", "event", "/v1/credit_notes", "/v1/events")
    if of_credits or kind in ("invoice", "/v1/invoices"):
        yield Page(of_credits, not found.members.get("has_more"), found.source, found.line)


def _credit_note(note: JsonObject) -> Document:
    document = _document(note, is_credit=True)
    doubts, currency = list[str](), document.currency or ""
    if "amount" in note and (amount := _major(note.whole("amount"), currency)) != document.total:
        stated = f"{show(amount, currency)} and {show(document.total, currency)}"
        doubts.append(f"The credit note states two different totals, {stated}.")
    invoice, reason = _id(note, "invoice"), note.text("reason")
    return replace(
        document,
        corrects=(Reference(invoice),) if invoice else (),
        reduced_balance=note.text("type") in ("pre_payment", "mixed"),
        reason_codes=(reason,) if reason else (),
        usual_reason=_REASONS.get(reason),
        notes=note.text("memo"),
        void=note.text("status") == "void",
        doubts=tuple(doubts),
    )


def _invoice(invoice: JsonObject) -> Document:
    status = invoice.text("status")
    is_part_paid = status == "open" and invoice.whole("amount_paid") > 0
    return replace(
        _document(invoice, is_credit=False),
        status=status,
        usual_status="part-paid" if is_part_paid else None,
    )


def _document(found: JsonObject, *, is_credit: bool) -> Document:
    currency, own_id = found.required(fields.currency, "currency"), found.name("id")
    total_key = "amount" if is_credit and "total" not in found else "total"
    total = found.required(fields.whole_number, total_key)
    listed = found.child("lines")
    lines = [_line(line, currency) for line in listed.children("data")]
    net = found.whole("total_excluding_tax")
    tax = sum(tax.whole("amount") for tax in found.children(*_HEADER_TAXES)) or found.whole("tax")
    if net and not any(key in found for key in _HEADER_TAXES):
        tax = tax or total - net
    status, customer = found.text("status"), _id(found, "customer")
    return Document(
        is_credit=is_credit,
        source=found.source,
        row=found.row_of(total_key if is_credit or not status else "status"),
        id=own_id,
        number=found.value(fields.identifier, "number") or found.required(fields.identifier, "id"),
        currency=currency,
        net=_major(net or total - tax, currency),
        tax=_major(tax, currency),
        total=_major(total, currency),
        lines=(*lines, *_shipping(found, currency)),
        has_more_lines=listed.flag("has_more"),
        issued=found.unix_day("effective_at") or found.unix_day("created"),
        customer=Party(customer or None),
        revision=_STATUSES.index(status) if status in _STATUSES else 0,
    )


def _line(line: JsonObject, currency: str) -> Line:
    amount, taxes = (
        line.required(fields.whole_number, "amount"),
        line.children("taxes", "tax_amounts"),
    )
    included = [t for t in taxes if t.flag("inclusive") or t.text("tax_behavior") == "inclusive"]
    net = amount - _reductions(line, amount) - sum(tax.whole("amount") for tax in included)
    quantity, period = line.number("quantity"), line.child("period")
    start, end = period.unix_day("start"), period.unix_day("end", before=True)
    return Line(
        id=line.name("id"),
        net=_major(net, currency),
        tax=_major(sum(tax.whole("amount") for tax in taxes), currency),
        tax_pct=_rate(line, taxes),
        quantity=quantity,
        unit_price=_major(amount, currency) / quantity if quantity else None,
        price_includes_tax=bool(included),
        by_amount=line.text("type") == "custom_line_item",
        item=line.text("description"),
        # A single sale has a period of no length.
        period=fields.period(start, end) if period.whole("start") < period.whole("end") else None,
        invoice_line=_id(line, "invoice_line_item") or None,
        row=line.row,
    )


def _reductions(line: JsonObject, amount: int) -> int:
    """The credits before tax include the discounts, where the API's version has them at all."""
    pretax, discounts = (
        sum(reduction.whole("amount") for reduction in line.children(key))
        for key in ("pretax_credit_amounts", "discount_amounts")
    )
    return pretax if 0 < pretax <= amount else discounts or line.whole("discount_amount")


def _rate(line: JsonObject, taxes: list[JsonObject]) -> Decimal | None:
    if not any(tax.whole("amount") for tax in taxes):
        return ZERO
    rates = [taxes[0].child("tax_rate"), *line.children("tax_rates")] if len(taxes) == 1 else []
    percents = (rate.number("effective_percentage") or rate.number("percentage") for rate in rates)
    return next(filter(None, percents), None)


def _shipping(found: JsonObject, currency: str) -> Iterator[Line]:
    cost = found.child("shipping_cost")
    if cost.whole("amount_total") and found.members.get("amount_shipping") != 0:
        tax = _major(cost.whole("amount_tax"), currency)
        net = _major(cost.whole("amount_total"), currency) - tax
        yield Line.charge("shipping", "Shipping", net, cost.row, tax=tax)


def _id(found: JsonObject, key: str) -> str:
    """A link is an id, or the whole object if the request expanded it."""
    return found.name(key) or found.child(key).name("id")


def _major(units: int, currency: str) -> Decimal:
    return Decimal(units).scaleb(-_DECIMALS.get(currency, decimals(currency)))
