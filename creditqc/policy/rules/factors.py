"""The facts that the rules' workings share, in words for a controller."""

from collections.abc import Iterator
from decimal import Decimal

from creditqc.domain.claims import Field
from creditqc.domain.memo import NO_ROW, InvoiceLine, Row
from creditqc.domain.money import plain, show
from creditqc.policy.amounts.formulas import agreed_price
from creditqc.policy.case import Case
from creditqc.policy.reasons import NetFormula, ReasonTerms, ScheduleFigure
from creditqc.policy.working import POLICY, Fact

FORMULAS_IN_WORDS = {
    NetFormula.UNITS: "price x quantity",
    NetFormula.DIFFERENCE: "quantity x (price billed - price agreed)",
    NetFormula.PRORATED: "price x quantity x days after the closing day / days in the period",
    NetFormula.DOWNGRADE: (
        "quantity x (price billed - new price) x days after the closing day / days in the period"
    ),
    NetFormula.DAYS_DOWN: "price x quantity x days down / days in the period",
    NetFormula.STATED: "as the evidence states",
    NetFormula.ISSUED: "as issued",
    NetFormula.NONE: "none",
}
_TERMS_IN_WORDS = {
    "Share allowed": " x the share allowed",
    "Service-credit rate": " x the service-credit rate",
    "Restocking deduction": ", less the restocking deduction",
    "Cap": ", up to the cap",
    "Goodwill cap": ", up to the goodwill cap",
}
_PRORATING_IN_WORDS = {
    "days": "",
    "whole-months": ", by whole months if the period has several",
    "30-day-month": ", with 30 days to a month",
}
_FIGURES_IN_WORDS = {
    Field.AVAILABILITY: "Availability",
    Field.SHARE: "Share granted",
    Field.DAYS_DOWN: "Days down",
}


def money(amount: Decimal | None, case: Case) -> str | None:
    return None if amount is None else show(amount, case.memo.currency)


def percent(rate: Decimal | None) -> str | None:
    return None if rate is None else f"{plain(rate)}%"


def counted(quantity: Decimal | None, unit: str | None = None) -> str | None:
    return None if quantity is None else f"{plain(quantity)} {unit or ''}".rstrip()


def read_from(case: Case, quote: str = "") -> Row | str:
    """Where something that was read came from."""
    if case.reading and case.reading.by:
        return f"the reading by {case.reading.by}"
    quoted = [attachment for attachment in case.attachments if quote and quote in attachment.text]
    found = quoted or case.attachments
    if len(found) == 1 and found[0].row != NO_ROW:
        return found[0].row
    return f"attachment {', '.join(attachment.id for attachment in found)}"


def reasons(case: Case) -> Iterator[Fact]:
    yield "Reason coded", case.line.reason, case.line.row
    if case.reading:
        yield "Reason read", case.reading.reason, read_from(case, case.reading.reason_quote)


def closing_day(case: Case) -> Iterator[Fact]:
    yield "Period end entered", case.line.period_end, case.line.row
    if reading := case.usable_reading:
        yield "Closing day read", reading.period_end, read_from(case, reading.date_quote)
    if case.period_end != ((reading and reading.period_end) or case.line.period_end):
        yield "Last day of service", case.period_end, "the day before the first unused day"


def service_period(case: Case) -> Iterator[Fact]:
    if case.invoice:
        yield "Service period", case.period, row_with_the_terms(case)


def row_with_the_terms(case: Case) -> Row:
    """A ledger gives the period and the rates on the invoice's line; a packet, on the invoice."""
    if case.stated and case.line.row.file:
        return case.stated[0].row
    return case.invoice.row if case.invoice else case.line.row


def net_factors(case: Case) -> Iterator[Fact]:
    line, reason = case.line, case.reason_terms
    yield "Net credited", money(line.net, case), line.row
    if reason is None:
        return
    limits = list(_share_and_cap(case, reason))
    formula = FORMULAS_IN_WORDS[reason.net] + "".join(_TERMS_IN_WORDS[name] for name, *_ in limits)
    if reason.availability:
        formula = "price x quantity x the share for the availability"
    elif reason.share_stated:
        formula = "price x quantity x the share granted"
    formula += _PRORATING_IN_WORDS[reason.prorate] + ", for each day down" * reason.share_each_day
    yield f"Net for {case.reason}", formula, POLICY
    if reason.net.by_quantity:
        yield "Quantity credited", counted(line.quantity, line.unit), line.row
        yield "Units that its sum is priced for", counted(case.allowed.units), read_from(case)
        yield from billed(case)
    if Field.AGREED_PRICE in reason.figures_needed:
        agreed = agreed_price(case)
        source = line.row if agreed == line.agreed_price else read_from(case)
        yield "Price agreed", money(agreed, case), source
    for step in reason.downgrades:
        yield f"New price for {money(step.old, case)}", money(step.new, case), POLICY
    if reason.net.is_prorated:
        yield from service_period(case)
        yield from closing_day(case)
    elif reason.net is NetFormula.DAYS_DOWN:
        yield from service_period(case)
        yield "Fewest days that earn a credit", reason.min_days or None, POLICY
    elif reason.net is NetFormula.STATED and (reading := case.usable_reading):
        yield "Amount in the evidence", money(reading.amount, case), read_from(case)
    yield from limits
    for band in reason.availability:
        yield f"Share below {percent(band.below)}", percent(band.share_pct), POLICY
    for claim in case.figures:
        shown = counted if claim.field is Field.DAYS_DOWN else percent
        found_in = f"attachment {claim.attachment}" if claim.attachment else read_from(case)
        figure = Decimal(claim.value) if claim.value else None
        yield _FIGURES_IN_WORDS[claim.field], shown(figure), found_in
    if case.taken.credits:
        memos = f"memo {', '.join(case.taken.memos)}"
        yield "Net already credited on the line", money(case.taken.net, case), memos
        yield "Of that, price corrections", money(case.taken.net_cut or None, case), memos
    yield "Rounding", case.terms.rounding, POLICY
    if case.terms.tolerance:
        yield "Tolerance", money(case.round.minor(case.terms.tolerance), case), POLICY


def billed(case: Case) -> Iterator[Fact]:
    for source in case.stated:
        yield from _invoice_line(case, source)
    invoice = case.invoice
    if invoice and invoice.discount:
        yield "Discount on the invoice", money(invoice.discount, case), invoice.row
        for other in invoice.lines:
            if other not in case.stated and not other.is_charge:
                yield "Shares that discount", f"line {other.line}", other.row


def _invoice_line(case: Case, source: InvoiceLine) -> Iterator[Fact]:
    row = source.row
    yield "Quantity billed", counted(source.quantity, source.unit), row
    yield "Pieces in a unit", counted(source.units_per), row
    yield "Unit price", money(source.unit_price, case), row
    if source.tax_included:
        yield "Tax in the price", percent(source.tax_pct), row
    yield "Discount on the line", percent(source.discount_pct), row
    yield "Discount on the line", money(source.discount or None, case), row
    yield "Net billed on the line", money(source.stated_net, case), row


def _share_and_cap(case: Case, reason: ReasonTerms) -> Iterator[Fact]:
    """Whichever applies, of the memo's own figure, the reason's and [schedule]'s."""
    own, usual, figure = case.memo.schedule, case.terms.schedule, reason.figure_of_the_schedule
    row, currency = own.rows.get(figure or "", "the memo's schedule"), case.memo.currency or ""
    shares: list[Fact] = [("Share allowed", percent(reason.share_pct), POLICY)]
    caps: list[Fact] = [("Cap", money(reason.cap.get(currency), case), POLICY)]
    if figure is ScheduleFigure.GOODWILL_CAP:
        ours, policy = money(own.goodwill_cap, case), money(usual.goodwill_cap.get(currency), case)
        caps = [("Goodwill cap", ours, row), *caps, ("Goodwill cap", policy, POLICY)]
    elif figure is not None:
        restocking = figure is ScheduleFigure.RESTOCKING
        name = "Restocking deduction" if restocking else "Service-credit rate"
        ours, policy = percent(getattr(own, figure)), percent(getattr(usual, figure))
        shares = [(name, ours, row), *shares, (name, policy, POLICY)]
    for facts in (shares, caps):
        yield from [fact for fact in facts if fact[1] is not None][:1]
