"""The tables that a mapping can describe, their columns, and what each column holds."""

import re
from dataclasses import replace

from creditqc.importers.tables.spec import Holds, Shape

JOIN = "join"  # the column that ties a line to its row in a header table

# These two are searched for in a header that has lost its spaces and punctuation.
REDUCTION = re.compile(
    "discount|disc(?:%|pct|amt|$)|rebate|coupon|voucher|promo|allowance|markdown|deduction"
    "|reduction|(?:%|amount|percent)off|rabatt|nachlass|remise|korting|descuento|sconto|desconto"
)
LINE_TOTAL = re.compile(
    "^(?!.*(?:^tax|^vat|(?:total|amount)(?:tax|vat)|due|paid|cost|remain|balance|weight|quantity|qty))"
    ".*(?:amount|amt|total|ext(?:ended)?price|linenet|netvalue|linevalue|betrag|montant|importe)"
)

CREDITS = Shape(
    "credits",
    {"memo": Holds.ID, "invoice": Holds.ID, "net": Holds.AMOUNT},
    {
        "line": Holds.LINE,
        "invoice_line": Holds.LINE,
        "sku": Holds.TEXT,
        "item": Holds.TEXT,
        "quantity": Holds.QUANTITY,
        "unit": Holds.ID,
        "agreed_price": Holds.AMOUNT,
        "tax": Holds.AMOUNT,
        "withholding": Holds.AMOUNT,
        "rounding": Holds.AMOUNT,
        "gross": Holds.AMOUNT,
        "reason": Holds.REASON,
        "period_end": Holds.DATE,
        "evidence": Holds.ID,
        "note": Holds.TEXT,
        "memo_date": Holds.DATE,
        "customer": Holds.ID,
        "currency": Holds.CURRENCY,
        "issued_by": Holds.ID,
        "memo_tax": Holds.AMOUNT,
        "memo_total": Holds.AMOUNT,
        "approved_by": Holds.APPROVER,
        "approver_role": Holds.ID,
        "approver_tier": Holds.TIER,
        "approved_on": Holds.DATE,
        "void": Holds.VOID,
        "service_credit_pct": Holds.PERCENT,
        "restocking_pct": Holds.PERCENT,
        "goodwill_cap": Holds.AMOUNT,
    },
    per_line=frozenset(
        {"line", "invoice_line", "sku", "item", "quantity", "unit", "agreed_price"}
        | {"net", "tax", "withholding", "rounding", "gross"}
    ),
)
INVOICES = Shape(
    "invoices",
    {"invoice": Holds.ID, "quantity": Holds.QUANTITY, "unit_price": Holds.AMOUNT},
    {
        "line": Holds.LINE,
        "sku": Holds.TEXT,
        "item": Holds.TEXT,
        "unit": Holds.ID,
        "units_per": Holds.QUANTITY,
        "discount": Holds.DISCOUNT,
        "discount_pct": Holds.PERCENT,
        "net": Holds.AMOUNT,
        "tax": Holds.AMOUNT,
        "gross": Holds.AMOUNT,
        "tax_rate": Holds.PERCENT,
        "tax_rate_2": Holds.PERCENT,
        "tax_included": Holds.TAX_INCLUDED,
        "withholding_rate": Holds.PERCENT,
        "service_start": Holds.DATE,
        "service_end": Holds.DATE,
        "service_period": Holds.TEXT,
        "number": Holds.ID,
        "customer": Holds.ID,
        "currency": Holds.CURRENCY,
        "issued": Holds.DATE,
        "status": Holds.STATUS,
        "invoice_discount": Holds.AMOUNT,
        "invoice_freight": Holds.AMOUNT,
        "invoice_rounding": Holds.AMOUNT,
        "invoice_tax": Holds.AMOUNT,
        "invoice_total": Holds.AMOUNT,
    },
    per_line=frozenset(
        {"line", "sku", "item", "quantity", "unit", "units_per", "unit_price"}
        | {"discount", "discount_pct", "net", "tax", "gross"}
    ),
    stand_ins={"quantity": "net", "unit_price": "net"},
    aliases={
        "discount_pct": tuple(
            wording.format(word)
            for word in ("discount", "disc", "line discount")
            for wording in ("{} %", "% {}", "{} pct", "{} percent", "{} percentage", "{} rate")
        )
    },
    watched=re.compile(f"{REDUCTION.pattern}|{LINE_TOTAL.pattern}"),
)
EVIDENCE = Shape(
    "evidence", {"evidence": Holds.ID, "text": Holds.TEXT}, {"memo": Holds.ID}, needed=False
)
EXTRAS = Shape(
    "extras",
    {"memo": Holds.ID},
    {name: holds for name, holds in CREDITS.columns.items() if name != "memo"},
    needed=False,
)

# Lago keeps each document's heading and its lines in separate exports; ledger/lago.py joins them.
_LAGO = Shape("", {}, {}, fixed=True, subunits={"HUF": 1, "MGA": 5, "MRU": 5})
LAGO_NOTES = replace(
    _LAGO,
    name="credit_notes",
    required={"id": Holds.ID, "memo": Holds.ID, "invoice": Holds.ID, "void": Holds.VOID},
    optional={
        "memo_date": Holds.DATE,
        "customer": Holds.ID,
        "currency": Holds.CURRENCY,
        "reason": Holds.REASON,
        "note": Holds.TEXT,
        "tax": Holds.AMOUNT,
        "total": Holds.AMOUNT,
        "coupons": Holds.AMOUNT,
        "refund_amount_cents": Holds.AMOUNT,
        "offset_amount_cents": Holds.AMOUNT,
        "refund_status": Holds.ID,
    },
)
LAGO_ITEMS = replace(
    _LAGO,
    name="credit_note_items",
    required={"note_id": Holds.ID, "invoice_line": Holds.LINE, "net": Holds.AMOUNT},
)
LAGO_INVOICES = replace(
    _LAGO,
    name="invoices",
    required={"id": Holds.ID, "invoice": Holds.ID, "status": Holds.STATUS, "payment": Holds.STATUS},
    optional={
        "issued": Holds.DATE,
        "customer": Holds.ID,
        "currency": Holds.CURRENCY,
        "paid": Holds.AMOUNT,
        "coupons": Holds.AMOUNT,
        "credit_notes_amount_cents": Holds.AMOUNT,
    },
)
LAGO_FEES = replace(
    _LAGO,
    name="invoice_fees",
    required={
        "invoice_id": Holds.ID,
        "line": Holds.LINE,
        "quantity": Holds.QUANTITY,
        "unit_price": Holds.AMOUNT,
        "tax": Holds.AMOUNT,
        "total": Holds.AMOUNT,
    },
    optional={
        "sku": Holds.TEXT,
        "item": Holds.TEXT,
        "service_start": Holds.DATE,
        "service_end": Holds.DATE,
    },
)

LINES, LAGO = "lines", "lago"
# The credits come first: a ledger is known by that file.
LAYOUTS = {
    LINES: (CREDITS, INVOICES, EVIDENCE),
    LAGO: (LAGO_NOTES, LAGO_ITEMS, LAGO_INVOICES, LAGO_FEES),
}


def header_name(table: str) -> str:
    return f"{table}.header"


def split_shape(shape: Shape) -> tuple[Shape, Shape]:
    """The shapes of a table of lines, and of the header table that is joined to it."""
    of_lines = {name: holds for name, holds in shape.required.items() if name in shape.per_line}
    others = {name: holds for name, holds in shape.columns.items() if name not in of_lines}
    lines = replace(shape, required={JOIN: Holds.ID, **of_lines}, optional=others)
    header = Shape(
        header_name(shape.name),
        {JOIN: Holds.ID},
        {name: holds for name, holds in others.items() if name not in shape.per_line},
        watched=REDUCTION if shape.watched else None,
    )
    return lines, header
