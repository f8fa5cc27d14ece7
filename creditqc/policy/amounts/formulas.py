"""The net that each formula gives a credit line, exactly, with its reason's share and cap."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal

from creditqc.domain.claims import Field
from creditqc.domain.memo import CreditLine, Period
from creditqc.domain.money import Exact
from creditqc.domain.month import Month
from creditqc.policy.amounts.allowance import Allowed, Lacking
from creditqc.policy.amounts.billed import BilledLine, net_of
from creditqc.policy.amounts.exact import ZERO, difference, product, ratio
from creditqc.policy.amounts.taken import in_units, pieces_billed, pieces_credited
from creditqc.policy.case import Case
from creditqc.policy.combine import figures
from creditqc.policy.reasons import NetFormula, ReasonTerms, ScheduleFigure
from creditqc.policy.stated.availability import share_at

Nets = list[Exact] | Lacking  # the usual one first

FULL = Decimal(100)
NO_LINE = Lacking("the one invoice line that is credited")
NO_PERIOD = Lacking("the invoice's service period")


def at_the_price_billed(case: Case) -> Nets:
    billed = case.billed
    if billed is None:
        return NO_LINE
    if not billed.prices:
        return Lacking("the unit price")
    if case.line.quantity is None:
        return Lacking("the quantity credited")
    pieces = pieces_credited(case.line, billed.source)
    if pieces is None:
        return Lacking("the quantity credited, in the unit that was billed")
    units = in_units(pieces, billed.source)
    nets = [product(price, units) for price in billed.prices]
    if not case.taken.net_cut:
        return nets
    return [difference(net, cut) for cut in _cuts(case, billed, pieces) for net in nets]


def _cuts(case: Case, billed: BilledLine, pieces: Decimal) -> list[Exact]:
    """What price corrections have already given on these pieces. Where only some of the line's
    were corrected, nothing says which these are: the most of them, or else the fewest."""
    all_pieces = pieces_billed(billed.source) or pieces
    corrected = min(case.taken.pieces_cut, all_pieces) or all_pieces
    counts = min(pieces, corrected), max(pieces - (all_pieces - corrected), ZERO)
    return [product(ratio(case.taken.net_cut, corrected), count) for count in counts if corrected]


def _down_to_the_price_agreed(case: Case) -> Nets:
    nets, agreed = at_the_price_billed(case), agreed_price(case)
    if isinstance(nets, Lacking) or case.billed is None or case.line.quantity is None:
        return nets
    if agreed is None:
        return Lacking("the agreed price")
    due = net_of(product(agreed, abs(case.line.quantity)), case.billed.source)
    if due is None:
        return Lacking("the invoice's tax rate")
    return [max(difference(net, due), ZERO) for net in nets]


def _for_the_days_left(case: Case) -> Nets:
    return _prorated(at_the_price_billed(case), case)


def _down_to_the_new_plan(case: Case) -> Nets:
    """A list price loses the same discount as the price billed did."""
    nets, agreed = at_the_price_billed(case), agreed_price(case)
    if isinstance(nets, Lacking) or case.billed is None or case.reason_terms is None:
        return nets
    steps = [
        step
        for step in case.reason_terms.downgrades
        if step.old == case.billed.source.unit_price and agreed in (None, step.new)
    ]
    if len(steps) != 1:
        return _prorated(_down_to_the_price_agreed(case), case)
    saved = ratio(steps[0].old - steps[0].new, steps[0].old)
    return _prorated([product(net, saved) for net in nets], case)


def _prorated(nets: Nets, case: Case) -> Nets:
    period = case.period
    if isinstance(nets, Lacking):
        return nets
    if period is None:
        return NO_PERIOD
    if case.period_end is None:
        return Lacking("the period end")
    by_months = case.reason_terms is not None and case.reason_terms.prorate == "whole-months"
    whole, left = _months(period, case.period_end) if by_months else (0, 0)
    if whole < 2:
        return _for_days(nets, (period.end - case.period_end).days, period, case)
    return [product(net, ratio(min(max(left, 0), whole), whole)) for net in nets]


def _for_the_days_down(case: Case) -> Nets:
    nets, days = at_the_price_billed(case), days_down(case)
    if isinstance(nets, Lacking):
        return nets
    if isinstance(days, Lacking):
        return days
    if case.period is None:
        return NO_PERIOD
    too_few = case.reason_terms is not None and days < case.reason_terms.min_days
    return _for_days(nets, 0 if too_few else days, case.period, case)


def _for_days(nets: list[Exact], days: Decimal | int, period: Period, case: Case) -> list[Exact]:
    """So many days' worth, and never more than the whole period's."""
    whole = (period.end - period.start).days + 1
    if days < whole and case.reason_terms and case.reason_terms.prorate == "30-day-month":
        whole = 30 * _months(period, period.end)[0] or whole
    return [product(net, ratio(min(max(days, 0), whole), whole)) for net in nets]


def _months(period: Period, closed: date) -> tuple[int, int]:
    """How many months of service the period has, and how many begin after the closing day."""

    def begun_by(day: date) -> int:
        begins_on = min(period.start.day, Month.of(day).last_day.day)
        return Month.of(day).months_from(Month.of(period.start)) + (day.day >= begins_on)

    months = round(((period.end - period.start).days + 1) * 12 / 365)
    return months, months - begun_by(closed)


def _as_the_evidence_states(case: Case) -> Nets:
    """Lines that rest on the same attachments share the one amount."""
    reading = case.usable_reading
    if reading is None or reading.amount is None:
        return Lacking("the amount that the evidence states")
    line, sharing = case.line, _on_the_same_evidence(case)
    nets, grosses = sum(other.net for other in sharing), sum(map(_net_and_tax, sharing))
    if len(sharing) > 1 and reading.amount in (nets, grosses) and line.net >= 0:
        return [line.net]
    before = sum((max(other.net, ZERO) for other in sharing if other.number < line.number), ZERO)
    return [max(reading.amount - before, ZERO)]


def _on_the_same_evidence(case: Case) -> list[CreditLine]:
    line = case.line
    named = set(line.evidence or ())
    return [
        other
        for other in case.memo.lines
        if other is line or (other.reason == line.reason and named == set(other.evidence or [""]))
    ]


def _net_and_tax(line: CreditLine) -> Decimal:
    return line.net + (line.tax or 0)


def _as_issued(case: Case) -> Nets:
    """A negative amount can only undo a negative line."""
    billed = case.billed.net if case.billed else None
    return [max(case.line.net, min(billed.low, ZERO) if billed else ZERO)]


FORMULAS: dict[NetFormula, Callable[[Case], Nets]] = {
    NetFormula.UNITS: at_the_price_billed,
    NetFormula.DIFFERENCE: _down_to_the_price_agreed,
    NetFormula.PRORATED: _for_the_days_left,
    NetFormula.DOWNGRADE: _down_to_the_new_plan,
    NetFormula.DAYS_DOWN: _for_the_days_down,
    NetFormula.STATED: _as_the_evidence_states,
    NetFormula.ISSUED: _as_issued,
}


def agreed_price(case: Case) -> Decimal | None:
    reading = case.usable_reading
    read = reading.agreed_price if reading else None
    return case.line.agreed_price if read is None else read


def share_of(reason: ReasonTerms, case: Case) -> Allowed:
    """In percent. The memo's own contract beats the reason's share, which beats [schedule]."""
    if reason.availability:
        measured = figures(Field.AVAILABILITY, case.figures)
        earned = {share_at(figure, reason.availability) for figure in measured}
        return _the_one(earned, "availability figure")
    if reason.share_stated:
        return _the_one(set(figures(Field.SHARE, case.figures)), "agreed percentage")
    own, usual, figure = case.memo.schedule, case.terms.schedule, reason.figure_of_the_schedule
    if figure is ScheduleFigure.SERVICE_CREDIT:
        shares = own.service_credit_pct, reason.share_pct, usual.service_credit_pct
        return _first(*shares, lacking="the service-credit rate")
    if figure is ScheduleFigure.RESTOCKING:
        contract, policy = _share_left(own.restocking_pct), _share_left(usual.restocking_pct)
        return _first(contract, reason.share_pct, policy, lacking="the restocking deduction")
    return FULL if reason.share_pct is None else reason.share_pct


def days_down(case: Case) -> Allowed:
    return _the_one(set(figures(Field.DAYS_DOWN, case.figures)), "outage's number of days")


def _the_one(found: set[Decimal], what: str) -> Allowed:
    """Several figures settle it only if they all come to the same."""
    if len(found) == 1:
        return found.pop()
    return Lacking(f"{'one' if found else 'an'} {what} in the attachments")


def _share_left(deduction_pct: Decimal | None) -> Decimal | None:
    return None if deduction_pct is None else FULL - deduction_pct


def cap_of(reason: ReasonTerms, case: Case) -> Allowed | None:
    currency = case.memo.currency or ""
    if reason.schedule is ScheduleFigure.GOODWILL_CAP:
        usual = case.terms.schedule.goodwill_cap.get(currency)
        caps = case.memo.schedule.goodwill_cap, reason.cap.get(currency), usual
        return _first(*caps, lacking="the goodwill cap")
    if not reason.cap:
        return None
    lacking = f"the reason's cap in {currency or 'a known currency'}"
    return _first(reason.cap.get(currency), lacking=lacking)


def _first(*figures: Decimal | None, lacking: str) -> Allowed:
    for figure in figures:
        if figure is not None:
            return figure
    return Lacking(lacking)
