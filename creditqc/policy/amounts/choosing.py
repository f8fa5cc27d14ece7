"""Choosing among the figures that an honest credit could show."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from creditqc.policy.amounts.allowance import Allowed
from creditqc.policy.amounts.exact import ZERO, Bounds
from creditqc.policy.case import Case


def ties(issued: Decimal, figure: Decimal, case: Case) -> bool:
    return issued == figure or abs(issued - figure) <= case.round.minor(case.terms.tolerance)


def choose(issued: Decimal, usual: Allowed, others: Iterable[Decimal], case: Case) -> Allowed:
    """The figure that was issued, if it is one of these. Any gap is measured from the usual one."""
    if isinstance(usual, Decimal) and ties(issued, usual, case):
        return usual
    return next((figure for figure in others if ties(issued, figure, case)), usual)


def what_is_left(issued: Decimal, billed: Bounds, taken: Decimal) -> Decimal:
    """Of the amounts that may be left, the nearest to the one issued."""
    return billed.nearest(taken + issued) - taken


def if_it_runs_out(usual: Decimal, left: Decimal, billed: Bounds) -> Iterator[Decimal]:
    """A credit may stop short of its usual figure where earlier ones have left less than that."""
    left = max(left, ZERO) if billed.high >= 0 else min(left, ZERO)
    if abs(left) < abs(usual):
        yield left
