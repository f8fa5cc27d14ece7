"""What the policy allows on one credit line, part by part."""

from copy import copy
from datetime import timedelta
from decimal import Decimal

from creditqc.domain.claims import UNEVIDENCED
from creditqc.policy.amounts.allowance import Allowance, Allowed, Lacking
from creditqc.policy.amounts.allowed_net import allowed_net, fact_that_bounds_the_net
from creditqc.policy.amounts.allowed_tax import (
    allowed_tax,
    allowed_withholding,
    fact_that_bounds_the_tax,
)
from creditqc.policy.amounts.choosing import ties
from creditqc.policy.amounts.exact import ZERO
from creditqc.policy.amounts.formulas import NO_LINE
from creditqc.policy.case import Case
from creditqc.policy.reasons import ReasonTerms

CASH_STEPS = (5, 10, 25, 50, 100)  # in minor units
LAST_DAY_IN_DOUBT = Lacking("the last day of service, or effective_date in the policy")


def allow(case: Case) -> Allowance:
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
