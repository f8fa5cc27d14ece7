"""How the net and the tax rules tell a gap. They never say what the figure should have been."""

from decimal import Decimal

from creditqc.domain.money import show
from creditqc.policy.amounts.allowance import Allowed, Lacking
from creditqc.policy.amounts.choosing import ties
from creditqc.policy.case import Case
from creditqc.policy.checks import State
from creditqc.policy.rules.rule import HOLDS, Outcome


def compare(part: str, issued: Decimal, allowed: Allowed, case: Case) -> Outcome:
    if len(case.stated) > 1:
        return State.CONFLICT, "The record gives the invoice line twice, with different figures."
    if isinstance(allowed, Lacking):
        return State.UNKNOWN, allowed.fact
    if issued == allowed or ties(issued, allowed, case):
        return HOLDS
    gap = issued - allowed
    basis = "with no invoice line" if case.nothing_billed else f"for {case.reason}"
    return State.DISPUTED, f"The {part} is {off_by(gap, case)} the policy allows {basis}.", str(gap)


def off_by(gap: Decimal, case: Case) -> str:
    return f"{show(abs(gap), case.memo.currency)} {'more' if gap > 0 else 'less'} than"
