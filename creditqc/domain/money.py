"""Exact money: a Decimal in major units that always has its currency's number of decimals.

Products of prices, quantities and rates are ratios of integers until the one rounding at the end.
"""

from collections.abc import Sequence
from decimal import MAX_PREC, Context, Decimal
from enum import StrEnum
from fractions import Fraction
from functools import cache

from babel import numbers

# Keeps every sum inside Decimal's 28 digits, where addition is exact.
MAX_WHOLE_DIGITS = 15
# For products, which can be longer than that. Never divide in it.
UNROUNDED = Context(prec=MAX_PREC)
SIGNS = {"$": "USD", "€": "EUR", "£": "GBP"}  # the commonest, with what each usually stands for
_SYMBOLS = {code: sign for sign, code in SIGNS.items()}  # Babel's take a tenth of the start-up

Exact = Decimal | Fraction | int


class Rounding(StrEnum):
    FLOOR = "floor"
    HALF_UP = "half-up"
    HALF_EVEN = "half-even"


@cache
def is_currency(code: str) -> bool:
    return numbers.is_currency(code)


@cache
def decimals(currency: str | None) -> int:
    """The currency's decimals in ISO 4217. An unknown currency is taken to have two."""
    if usual := usual_decimals(currency):  # people leave all the decimals off, or none
        return usual
    import iso4217  # slow to load

    listed = (entry.exponent for entry in iso4217.Currency if entry.code == currency)
    return next(listed, None) or 0


def usual_decimals(currency: str | None) -> int:
    """How many decimals people write: none for forints or rupiah, though both have two. It also
    covers the currencies that ISO 4217 has withdrawn."""
    return numbers.get_currency_precision(currency) if currency else 2


@cache
def symbol(currency: str | None) -> str:
    if not currency:
        return ""
    return _SYMBOLS.get(currency) or numbers.get_currency_symbol(currency, "en_US")


def from_minor(units: int, currency: str | None) -> Decimal:
    return UNROUNDED.scaleb(units, -decimals(currency))


def to_money(
    exact: Exact, currency: str | None, rounding: Rounding = Rounding.FLOOR, *, pct: Exact = 100
) -> Decimal:
    """`pct` percent of an exact amount, rounded to whole minor units."""
    (top, bottom), (pct_top, pct_bottom) = exact.as_integer_ratio(), pct.as_integer_ratio()
    divisor = bottom * pct_bottom * 100
    units, rest = divmod(top * pct_top * 10 ** decimals(currency), divisor)
    if rounding is not Rounding.FLOOR:
        past_half = 2 * rest - divisor
        half_goes_up = units >= 0 if rounding is Rounding.HALF_UP else units % 2 == 1
        units += past_half > 0 or (past_half == 0 and half_goes_up)
    return from_minor(units, currency)


def apportion(amount: Decimal, weights: Sequence[Decimal], currency: str | None) -> list[Decimal]:
    """Shares of an amount in whole minor units, which add up to it. The units that are left over go
    to the largest remainders."""
    whole = sum(weights)
    ratios = [
        Fraction(w) / Fraction(whole) if whole else Fraction(1, len(weights)) for w in weights
    ]
    exact = [Fraction(amount) * ratio for ratio in ratios]
    shares = [to_money(share, currency) for share in exact]
    unit = from_minor(1, currency)
    by_remainder = sorted(range(len(shares)), key=lambda at: Fraction(shares[at]) - exact[at])
    for at in by_remainder[: int((amount - sum(shares)) / unit)]:
        shares[at] += unit
    return shares


def implied_rate(tax: Decimal, net: Decimal, currency: str | None) -> Decimal | None:
    """The percentage with the fewest decimals that gives this tax on this net, once rounded."""
    exact, unit = tax * 100 / net, from_minor(1, currency)
    rates = (round(exact, places) for places in range(7))
    fitting = (rate for rate in rates if abs(net * rate / 100 - tax) < unit)
    return next(fitting, None) if 0 <= exact <= 100 else None


def show(amount: Decimal, currency: str | None) -> str:
    """An amount as people read it: `$1,234.56`, `-€12.00`, `KWD 1.500`."""
    sign = symbol(currency)
    gap = " " if sign[-1:].isalpha() else ""
    places = max(decimals(currency), -int(amount.normalize().as_tuple().exponent))
    return f"{'-' if amount < 0 else ''}{sign}{gap}{abs(amount):,.{places}f}"


def plain(number: Decimal) -> str:
    """A quantity or rate with no exponent and no trailing zeros."""
    return f"{number.normalize():f}"
