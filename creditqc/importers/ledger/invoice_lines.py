"""One row of the invoices table, as the line that was billed."""

from contextlib import suppress
from decimal import Decimal

from creditqc.domain.memo import InvoiceLine, Period
from creditqc.domain.money import implied_rate
from creditqc.errors import InputError
from creditqc.importers.tables.record import Record
from creditqc.importers.values.periods import period_billed

_NONE = Decimal(0)


def read_line(row: Record, line_id: str | None, currency: str | None) -> InvoiceLine:
    """Raises InputError."""
    row.check()
    if line_id is None:
        raise row.error("the row has no line number")
    cells = row.values.get  # a large ledger has hundreds of thousands of lines
    start, end = cells("service_start"), cells("service_end")
    if start and end and start > end:
        raise row.error(f"the service period starts on {start}, after it ends on {end}")
    period = Period(start, end) if start and end else None
    if not period and (written := cells("service_period")):
        period = period_billed(written, cells("issued"))
    units_per = cells("units_per")
    if units_per is not None and units_per <= 0:
        raise row.error(f"units_per is {units_per:f}; it must be more than zero")
    discount, discount_pct = _discount(row, currency)
    net, tax = _as_billed(row, currency)
    rate = cells("tax_rate")
    if net and tax is not None and "tax_rate" not in row and not cells("tax_rate_2"):
        rate = implied_rate(tax, net, currency)
    return InvoiceLine(
        line=line_id,
        quantity=cells("quantity"),
        unit_price=row.money("unit_price", currency, exact=True),
        discount=discount,
        discount_pct=discount_pct,
        stated_net=net,
        stated_tax=tax,
        sku=cells("sku") or "",
        item=cells("item") or "",
        period=period,
        tax_pct=rate,
        tax_included=bool(cells("tax_included")),
        second_tax_pct=cells("tax_rate_2") or _NONE,
        withholding_pct=cells("withholding_rate") or _NONE,
        unit=cells("unit"),
        units_per=units_per,
        row=row.row,
    )


def _discount(row: Record, currency: str | None) -> tuple[Decimal, Decimal | None]:
    """The amount off the line, and the percentage off it."""
    percentage, given = row["discount_pct"] or None, row["discount"]
    if given is None:
        return _NONE, percentage
    if isinstance(given, Decimal):  # the cell or its header says percent
        if given and percentage not in (None, given):
            raise row.error("the row has two different percentages of discount")
        return _NONE, given or percentage
    amount = row.money("discount", currency, exact=True) or _NONE
    if amount < 0:
        raise row.error(f"discount is {amount}: give the amount taken off, without a sign")
    if percentage and row["quantity"] and row["unit_price"]:
        whole = row["quantity"] * row.money("unit_price", currency, exact=True)
        if abs(whole * percentage / 100 - amount) < Decimal("0.01"):
            return amount, None  # one discount, given both ways
    return amount, percentage


def _as_billed(row: Record, currency: str | None) -> tuple[Decimal | None, Decimal | None]:
    """The net and the tax that the row states, or that follow from its gross."""
    if row.values.keys().isdisjoint(("net", "tax", "gross")):
        return None, None
    net, tax, gross = (_amount(row, name, currency) for name in ("net", "tax", "gross"))
    if gross is None or row["withholding_rate"]:  # which a gross may or may not allow for
        return net, tax
    if net is None and tax is not None:
        return gross - tax, tax
    return net, gross - net if tax is None and net is not None else tax


def _amount(row: Record, column: str, currency: str | None) -> Decimal | None:
    """Some systems round only the invoice's total, so a line may be finer than a cent."""
    if row[column] is None:
        return None
    with suppress(InputError):
        return row.money(column, currency)
    return row.money(column, currency, exact=True)
