"""The kinds of value in a policy file, each with the check that it must pass."""

import re
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter

from creditqc.domain import money

TOP = "top"  # stands for the company's highest tier, however many it has
MAX_TIERS = 99
MAX_DAYS = 36_500


def _number(value: object) -> Decimal:
    try:
        number = Decimal(str(value))
        if 0 <= number < 10**money.MAX_WHOLE_DIGITS:
            return number
    except InvalidOperation:
        pass
    raise ValueError(f"{value!r} is not a number, 0 or more, with no thousands marks")


def _percent(number: Decimal) -> Decimal:
    if number > 100:
        raise ValueError(f"{number} is above 100")
    return number


def _currency(code: str) -> str:
    if not money.is_currency(code):
        raise ValueError(f"{code!r} is not a currency code")
    return code


def _minor_units(value: object) -> int:
    if type(value) is not int or value < 0:
        raise ValueError("it must be a whole number of minor units, 0 or more")
    return value


def _tier(name: str) -> str:
    if not re.fullmatch(r"tier-[1-9][0-9]?", name):
        raise ValueError(f"{name!r} is not a tier; they are tier-1, tier-2 and so on")
    return name


def _reason_name(name: str) -> str:
    if name != name.lower() or not re.fullmatch(r"[^\W_]+(-[^\W_]+)*", name):
        raise ValueError("a reason's name is small letters and digits, with hyphens between words")
    return name


def _window(value: object) -> object:
    if value not in ("service", "any") and not (type(value) is int and 0 <= value <= MAX_DAYS):
        raise ValueError('it must be "service", "any", or a number of days without quotes')
    return value


def _time_limit(value: object) -> object:
    if value != "any" and not (type(value) is int and 0 <= value <= MAX_DAYS):
        raise ValueError('it must be a number of days without quotes, or "any"')
    return value


def _limit(value: object) -> object:
    if isinstance(value, dict):
        return TypeAdapter(Amounts).validate_python(value)
    if value != "any":
        raise ValueError('it must be amounts by currency, such as { EUR = "500.00" }, or "any"')
    return value


def _statuses(value: object) -> object:
    if value in ("any", ["any"]):
        return "any"
    if not isinstance(value, list) or not all(isinstance(status, str) for status in value):
        raise ValueError('it must be a list of statuses in quotes, or "any"')
    return tuple(status.lower().replace(" ", "-") for status in value)


def day(value: object) -> date:
    if type(value) is not date:
        raise ValueError(f"{value!r} must be a date without quotes, such as 2026-01-01")
    return value


def in_currency(number: Decimal, currency: str) -> Decimal:
    amount = number.quantize(money.from_minor(1, currency))
    if amount != number:
        raise ValueError(f"{number} has more decimals than {currency} does")
    return amount


def _amounts(amounts: dict[str, Decimal]) -> dict[str, Decimal]:
    return {code: in_currency(amount, code) for code, amount in sorted(amounts.items())}


Number = Annotated[Decimal, BeforeValidator(_number)]
Percent = Annotated[Number, AfterValidator(_percent)]
Currency = Annotated[str, AfterValidator(_currency)]
MinorUnits = Annotated[int, BeforeValidator(_minor_units)]
Amounts = Annotated[dict[Currency, Number], AfterValidator(_amounts)]
Limit = Annotated[Literal["any"] | Amounts, BeforeValidator(_limit)]
Lower = Annotated[str, AfterValidator(str.lower)]
Creditable = Annotated[Literal["any"] | tuple[str, ...], BeforeValidator(_statuses)]
Window = Annotated[Literal["service", "any"] | int, BeforeValidator(_window)]
TimeLimit = Annotated[Literal["any"] | int, BeforeValidator(_time_limit)]
Days = Annotated[int, Field(strict=True, ge=0, le=MAX_DAYS)]
ReasonName = Annotated[str, AfterValidator(_reason_name)]
TierName = Annotated[str, AfterValidator(_tier)]
TierOrTop = Annotated[str, AfterValidator(lambda name: name if name == TOP else _tier(name))]
TierCount = Annotated[int, Field(strict=True, ge=1, le=MAX_TIERS)]


def unless_set(default: object) -> Any:
    """A key that is stored only where a policy sets it, so that adding it changes no digest."""
    return Field(default, exclude_if=lambda value: value == default)
