"""A document's fields as exact values. Each parser raises ValueError with what is wrong."""

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache

from creditqc.domain import money
from creditqc.domain.memo import Period
from creditqc.domain.text import tidy
from creditqc.importers.values.words import MAX_ID_CHARACTERS

_MAX_DECIMALS = 30
_NOT_ASCII = bytes([0, *range(128, 256)])
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,40}\.?[0-9]{0,40}|\.[0-9]{1,40})(?:[eE][-+]?[0-9]{1,2})?")
_DAY = re.compile(r"([0-9]{4})-?([0-9]{2})-?([0-9]{2})(?:[0-9]{4,6}|[-+TZ ].*)?")

_recurring = lru_cache(maxsize=4096)  # a month's documents repeat their prices, rates and dates


@_recurring
def number(text: str) -> Decimal:
    if not _NUMBER.fullmatch(text):
        raise ValueError("is not a number")
    value = Decimal(text)
    if value.adjusted() >= money.MAX_WHOLE_DIGITS and value:
        raise ValueError(f"has more than {money.MAX_WHOLE_DIGITS} whole digits")
    if value.adjusted() < -_MAX_DECIMALS:
        raise ValueError(f"has more than {_MAX_DECIMALS} decimals")
    return value


@_recurring
def whole_number(text: str) -> int:
    value = number(text)
    if value != int(value):
        raise ValueError("is not a whole number")
    return int(value)


@_recurring
def day(text: str) -> date:
    """A date that starts with its year. A time and its zone are dropped."""
    parts = _DAY.fullmatch(text)
    try:
        if parts and int(parts[1]) >= 1900:
            return date(*map(int, parts.groups()))
    except ValueError:
        pass
    raise ValueError("is not a date")


def currency(text: str) -> str:
    if not money.is_currency(text.upper()):
        raise ValueError("is not a currency code")
    return text.upper()


def identifier(text: str) -> str:
    if len(text) > MAX_ID_CHARACTERS:
        raise ValueError(f"is over the limit of {MAX_ID_CHARACTERS} characters")
    return one_line(text)


def one_line(text: str) -> str:
    return " ".join((text if text.isprintable() else tidy(text)).split())


def ascii_of(data: bytes) -> bytes:
    """The ASCII characters alone, in which a format's marks can be sought in any encoding."""
    return data.translate(None, _NOT_ASCII).lstrip()


def period(start: date | None, end: date | None) -> Period | None:
    return Period(start, end) if start and end and start <= end else None


def problem(name: str, text: str, error: ValueError) -> str:
    """What is wrong with a field, as in `IssueDate "June" is not a date`."""
    return f'{name} "{one_line(text[:40])}{"…" if len(text) > 40 else ""}" {error}'
