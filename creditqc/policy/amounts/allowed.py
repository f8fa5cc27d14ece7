"""What the policy allows on one credit line, part by part."""

from bisect import bisect_left
from copy import copy
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from creditqc.domain.claims import UNEVIDENCED, Field, claims_on
from creditqc.policy.amounts.allowance import Allowance, Allowed, Lacking
from creditqc.policy.amounts.allowed_net import (
    EARLIER_QUANTITY,
    allowed_net,
    fact_that_bounds_the_net,
)
from creditqc.policy.amounts.allowed_tax import (
    allowed_tax,
    allowed_withholding,
    fact_that_bounds_the_tax,
)
from creditqc.policy.amounts.choosing import ties
from creditqc.policy.amounts.exact import ZERO
from creditqc.policy.amounts.formulas import NO_LINE
from creditqc.policy.amounts.taken import may_be_for_several
from creditqc.policy.case import Case
from creditqc.policy.reasons import ReasonTerms

CASH_STEPS = (5, 10, 25, 50, 100)  # in minor units
LAST_DAY_IN_DOUBT = Lacking("the last day of service, or effective_date in the policy")
NO_COUNT = Lacking("the number of units that the line's one sum is for")


def allow(case: Case) -> Allowance:
    """A quantity of 1 whose net is not one unit's may be a lump sum for several."""
    as_entered, billed, reason = _allow(case), case.billed, case.reason_terms
    if not (billed and reason and may_be_for_several(case.line, billed.source, reason)):
        return as_entered
    if not _is_disputed(case, as_entered):
        return as_entered
    most = billed.source.quantity or ZERO
    if (counted := _units_counted(case)) is None:
        explained = _for_some_whole_number(case, int(most))
        return replace(explained, net=NO_COUNT) if explained else as_entered
    allowed = _for_units(case, min(counted, most))
    # An earlier credit's quantity may be just as nominal, so nothing says which units are left.
    is_in_doubt = case.taken.credits and net_ties(case, allowed.net)
    return replace(allowed, net=EARLIER_QUANTITY) if is_in_doubt else allowed


def _units_counted(case: Case) -> Decimal | None:
    """None too where an attachment gives counts and its reader could not choose among them."""
    reading = case.usable_reading
    if reading is None or not all(one.value for one in claims_on(Field.QUANTITY, reading.claims)):
        return None
    return reading.quantity


def _for_units(case: Case, units: Decimal) -> Allowance:
    recounted = copy(case)
    recounted.line = replace(case.line, quantity=units)
    return replace(_allow(recounted), units=units)


def _for_some_whole_number(case: Case, most: int) -> Allowance | None:
    """Of units, that explains the net. It is one of the two between whose nets the line's lies."""

    def is_enough(units: int) -> bool:
        net = _for_units(case, Decimal(units)).net
        return isinstance(net, Lacking) or net >= case.line.net

    enough = bisect_left(range(most), True, lo=2, key=is_enough)
    nearest = (_for_units(case, Decimal(units)) for units in (enough, enough - 1))
    return next((replace(one, units=None) for one in nearest if not _is_disputed(case, one)), None)


def _is_disputed(case: Case, allowed: Allowance) -> bool:
    return isinstance(allowed.net, Decimal) and not net_ties(case, allowed.net)


def _allow(case: Case) -> Allowance:
    line, reason, nothing = case.line, case.reason_terms, case.round.zero
    if case.nothing_billed:
        return Allowance(nothing, nothing, nothing, nothing)
    rounding = line.rounding if not line.rounding or _is_cash_rounding(case) else nothing
    if case.invoice and case.account is None:
        lacking = Lacking("an invoice in the memo's currency")
    elif len(case.stated) > 1:
        lacking = NO_LINE
    elif case.reason == UNEVIDENCED:
        return Allowance(nothing, nothing, nothing, nothing)
    elif reason is None:
        lacking = Lacking("the reason")
    else:
        net, splits = allowed_net(case, reason)
        if (
            case.may_close_a_day_sooner
            and not net_ties(case, net)
            and _ties_a_day_sooner(case, reason)
        ):
            net, splits = LAST_DAY_IN_DOUBT, ()
        tax = allowed_tax(case, reason, net, splits)
        withholding = allowed_withholding(case, reason, net)
        if net_ties(case, net):
            net = fact_that_bounds_the_net(case) or net
        if line.tax and line.tax == tax:
            tax = fact_that_bounds_the_tax(case) or tax
        return Allowance(net, tax, withholding, rounding)
    return Allowance(lacking, lacking, lacking, rounding)


def net_ties(case: Case, net: Allowed) -> bool:
    return isinstance(net, Decimal) and ties(case.line.net, net, case)


def _ties_a_day_sooner(case: Case, reason: ReasonTerms) -> bool:
    sooner = copy(case)
    sooner.period_end = case.period_end and case.period_end - timedelta(1)
    return net_ties(case, allowed_net(sooner, reason)[0])


def _is_cash_rounding(case: Case) -> bool:
    """It undoes the invoice's own, or takes the memo to the nearest coin."""
    account = case.account
    moved = sum((abs(line.rounding) for line in case.memo.lines), ZERO)
    if account and account.is_settled:
        most = max(abs(account.bill.invoice.rounding), case.round.minor(CASH_STEPS[-1]))
        if sum(abs(line.rounding) for line in account.lines) <= most:
            return True
    total = account.bill.invoice.stated_total if account else None
    return any(
        not case.memo.gross % step and not (total or 0) % step and 2 * moved <= step
        for step in map(case.round.minor, CASH_STEPS)
    )
