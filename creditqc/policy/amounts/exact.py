"""Arithmetic that loses nothing until an amount is rounded, once, at the end."""

from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import cache
from typing import Self

from creditqc.domain.money import UNROUNDED, Exact, Rounding, from_minor, to_money

ZERO = Decimal(0)
_PERCENT = Decimal("0.01")

_MODES = {
    Rounding.FLOOR: ROUND_DOWN,
    Rounding.HALF_UP: ROUND_HALF_UP,
    Rounding.HALF_EVEN: ROUND_HALF_EVEN,
}


def product(one: Exact, other: Exact) -> Exact:
    """A Decimal where it can be, since fractions are many times slower."""
    if type(one) is Fraction or type(other) is Fraction:
        return Fraction(one) * Fraction(other)
    return UNROUNDED.multiply(one, other)  # type: ignore[arg-type]


def difference(one: Exact, other: Exact) -> Exact:
    if type(one) is Fraction or type(other) is Fraction:
        return Fraction(one) - Fraction(other)
    return UNROUNDED.subtract(one, other)  # type: ignore[arg-type]


def ratio(part: Exact, whole: Exact) -> Fraction:
    return Fraction(part) / Fraction(whole)


def with_tax(net: Exact, rate: Decimal) -> Exact:
    return product(net, (100 + rate).scaleb(-2))


def without_tax(gross: Exact, rate: Decimal) -> Exact:
    return ratio(product(gross, 100), 100 + rate)


@dataclass(slots=True)
class Bounds:
    """The least and the most that a figure can have been. Mostly they are the same."""

    low: Decimal
    high: Decimal

    @classmethod
    def of(cls, *figures: Decimal) -> Self:
        return cls(min(figures), max(figures))

    def __contains__(self, figure: Decimal) -> bool:
        return self.low <= figure <= self.high

    def __add__(self, other: "Bounds") -> "Bounds":
        return Bounds(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Bounds") -> "Bounds":
        return Bounds(self.low - other.high, self.high - other.low)

    def nearest(self, figure: Decimal) -> Decimal:
        return min(max(figure, self.low), self.high)


class Rounder:
    """Makes whole minor units of one currency, in the policy's way."""

    def __init__(self, currency: str | None, rounding: Rounding) -> None:
        self.currency, self.rounding = currency, rounding
        self.zero, self._unit = from_minor(0, currency), from_minor(1, currency)
        self._mode = _MODES[rounding]

    def __call__(self, exact: Exact, pct: Decimal | None = None) -> Decimal:
        """A negative amount mirrors the positive one, so that a discount cancels what it should."""
        if pct is not None:
            exact = product(exact, pct * _PERCENT)
        if isinstance(exact, Decimal):
            return exact.quantize(self._unit, self._mode, UNROUNDED) or self.zero
        magnitude = to_money(abs(Fraction(exact)), self.currency, self.rounding)
        return -magnitude if exact < 0 else magnitude

    def to_nearest(self, exact: Exact, pct: Exact = 100) -> Decimal:
        """As most billing systems round, whatever the policy does."""
        return to_money(exact, self.currency, Rounding.HALF_UP, pct=pct)

    def minor(self, units: int) -> Decimal:
        return units * self._unit

    def either_way(self, exact: Exact, pct: Exact = 100) -> Bounds:
        down = to_money(exact, self.currency, pct=pct)
        return Bounds(down, -to_money(product(exact, -1), self.currency, pct=pct))

    def nets_in(self, gross: Exact, rate: Decimal) -> tuple[Decimal, Decimal]:
        """The net in an amount that contains its tax. Some systems round the net, some the tax."""
        net = without_tax(gross, rate)
        return self(net), self(gross) - self(net, rate)


@cache
def rounder_for(currency: str | None, rounding: Rounding) -> Rounder:
    return Rounder(currency, rounding)
