"""QuickBooks Online's CreditMemo, Invoice and Payment."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from creditqc.errors import InputError
from creditqc.importers.billing.objects import JsonObject
from creditqc.importers.documents import fields
from creditqc.importers.documents.amounts import add_up
from creditqc.importers.documents.model import (
    ZERO,
    Allocation,
    Discount,
    Document,
    Found,
    LeftOut,
    LeftOutReason,
    Line,
    Party,
    Reference,
    Unreadable,
)

MARK = r'"(?:QueryResponse|CreditMemo|SyncToken|TotalAmt)"\s*:'

_LEFT_OUT = {"VendorCredit": LeftOutReason.PURCHASE, "RefundReceipt": LeftOutReason.REFUND}
_ENTITIES = frozenset({"CreditMemo", "Invoice", "Payment", *_LEFT_OUT})
# An entity does not say what it is. Without the key that it came under, only its fields tell.
_TELLING = {"RemainingCredit": "CreditMemo", "UnappliedAmt": "Payment", "DueDate": "Invoice"}
_SALE = "SalesItemLineDetail"


def read(found: JsonObject) -> Iterator[Found]:
    for kind in sorted(_ENTITIES.intersection(found.members)):
        held = found.members[kind]
        for entity in held if isinstance(held, list) else [held]:
            if isinstance(entity, JsonObject) and ("TotalAmt" in entity or "Line" in entity):
                yield from _entity(entity, kind)
    if found.is_outermost and "CustomerRef" in found and "TotalAmt" in found:
        telling = [kind for field, kind in _TELLING.items() if field in found]
        if not telling:
            raise found.error('this QuickBooks record needs its key, such as "CreditMemo"')
        yield from _entity(found, telling[0])


def _entity(entity: JsonObject, kind: str) -> Iterator[Found]:
    number = entity.name("DocNumber") or entity.name("Id")
    try:
        if kind == "CreditMemo":
            yield _credit_memo(entity)
        elif kind == "Invoice":
            yield _invoice(entity)
        elif kind == "Payment":
            yield from _allocations(entity)
        else:
            yield LeftOut(number, _LEFT_OUT[kind])
    except InputError as error:
        yield Unreadable(
            entity.source,
            str(error),
            credit_note=number if kind == "CreditMemo" else None,
            invoice=entity.name("Id") if kind == "Invoice" else None,
        )
    entity.keep_only()


def _credit_memo(memo: JsonObject) -> Document:
    document = _document(memo, is_credit=True)
    corrected = memo.child("InvoiceRef").name("value")
    notes = tuple(
        filter(None, (memo.text("PrivateNote"), memo.child("CustomerMemo").text("value")))
    )
    return replace(
        document,
        corrects=(Reference(corrected),) if corrected else (),
        spent_on=tuple(Reference(invoice) for invoice in _linked(memo, "Invoice")),
        mentions=notes,
        notes="\n".join(notes),
        void=_is_void(memo),
    )


def _invoice(invoice: JsonObject) -> Document:
    document, balance = _document(invoice, is_credit=False), invoice.number("Balance")
    if _is_void(invoice):
        return replace(document, status="void")
    if balance is None:
        return document
    unpaid = "open" if balance >= document.total else "part-paid"
    return replace(document, status=unpaid if balance > 0 else "paid")


def _is_void(entity: JsonObject) -> bool:
    """Voiding sets every amount to nought, and says so in the note."""
    return not entity.number("TotalAmt") and "voided" in entity.text("PrivateNote").casefold()


def _allocations(payment: JsonObject) -> Iterator[Allocation]:
    """A payment lists the credits that it used and the invoices that it settled, unpaired."""
    lines = payment.children("Line")
    invoices = [
        Reference(invoice, amount=line.number("Amount"))
        for line in lines
        for invoice in _linked(line, "Invoice")
    ]
    for line in lines:
        for memo in _linked(line, "CreditMemo"):
            exact = [invoice for invoice in invoices if invoice.amount == line.number("Amount")]
            yield Allocation(memo, tuple(exact if len(exact) == 1 else invoices))


def _linked(found: JsonObject, kind: str) -> list[str]:
    return [
        link.name("TxnId") for link in found.children("LinkedTxn") if link.text("TxnType") == kind
    ]


def _document(entity: JsonObject, *, is_credit: bool) -> Document:
    own_id, customer = entity.required(fields.identifier, "Id"), entity.child("CustomerRef")
    total, taxes = entity.required(fields.number, "TotalAmt"), entity.child("TxnTaxDetail")
    tax = taxes.number("TotalTax") or ZERO
    listed = [
        line
        for outer in entity.children("Line")
        for line in outer.child("GroupLineDetail").children("Line") or [outer]
    ]
    sales = [line for line in listed if line.text("DetailType") == _SALE]
    discounts = [line for line in listed if line.text("DetailType") == "DiscountLineDetail"]
    rates = _rates(sales, taxes.children("TaxLine")) if tax else {}
    return Document(
        is_credit=is_credit,
        source=entity.source,
        row=entity.row_of("Balance" if "Balance" in entity and not is_credit else "TotalAmt"),
        id=own_id,
        number=entity.value(fields.identifier, "DocNumber") or own_id,
        currency=entity.child("CurrencyRef").value(fields.currency, "value"),
        net=total - tax,
        tax=tax,
        total=total,
        lines=tuple(_line(line, at, rates) for at, line in enumerate(sales, 1)),
        discounts=tuple(Discount(line.number("Amount") or ZERO) for line in discounts),
        issued=entity.value(fields.day, "TxnDate"),
        customer=Party.known_as(customer.text("name"), customer.name("value")),
        revision=entity.whole("SyncToken"),
    )


def _line(line: JsonObject, place: int, rates: dict[str, Decimal]) -> Line:
    """`Amount` is net even where prices are shown with tax."""
    detail, net = line.child(_SALE), line.number("Amount") or ZERO
    item, gross = detail.child("ItemRef"), detail.number("TaxInclusiveAmt")
    rate = rates.get(_tax_code(line))
    if item.name("value") == "SHIPPING_ITEM_ID":
        return Line.charge("shipping", "Shipping", net, line.row, tax_pct=rate)
    return Line(
        id=line.name("LineNum") or line.name("Id") or str(place),
        net=net,
        tax=gross - net if gross else None,
        tax_pct=rate,
        quantity=detail.number("Qty"),
        unit_price=detail.number("UnitPrice"),
        sku=item.text("name") or item.name("value"),
        item=line.text("Description"),
        row=line.row,
    )


def _rates(sales: list[JsonObject], tax_lines: list[JsonObject]) -> dict[str, Decimal]:
    """The rate of each tax code. Lines name codes and taxes name rates, and only the amount taxed
    shows which belong together."""
    nets: dict[str, Decimal] = defaultdict(Decimal)
    for line in sales:
        nets[_tax_code(line)] += line.number("Amount") or ZERO
    by_base: dict[Decimal | None, Decimal] = defaultdict(Decimal)
    for line in tax_lines:
        detail = line.child("TaxLineDetail")
        if (percent := detail.number("TaxPercent")) is not None:
            by_base[detail.number("NetAmountTaxable")] += percent
    taxed = {code: net for code, net in nets.items() if code not in ("NON", "")}
    rates = dict.fromkeys(nets.keys() - taxed.keys(), ZERO) if taxed else {}
    if len(taxed) == len(by_base) == 1:
        return rates | dict.fromkeys(taxed, add_up(by_base.values()))
    if len(set(taxed.values())) < len(taxed):
        return rates
    return rates | {code: by_base[net] for code, net in taxed.items() if net in by_base}


def _tax_code(line: JsonObject) -> str:
    return line.child(_SALE).child("TaxCodeRef").name("value")
