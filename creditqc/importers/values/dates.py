"""Dates as people write them, read under an order of day, month and year."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache

_TIME = re.compile(
    r"(?:T|,? +(?:at )?)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[AP]M)?"
    r" ?(?:Z|[A-Z]{3,4})? ?(?:[-+]\d\d:?(?:\d\d)?)?$",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_NUMERIC = re.compile(r"(\d{1,4})([-/. 年]) ?(\d{1,2})[-/. 月] ?(\d{1,4})[.日]?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_SERIAL = re.compile(r"([3-6]\d{4})(?:[.,]\d+)?")  # Excel's count of days, from 1982 to 2091
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")  # seconds or milliseconds, from 2001 to 2033
EXCEL_EPOCH = date(1899, 12, 30)


def read_date(text: str, order: str, epoch: date = EXCEL_EPOCH) -> date:
    """The date as written: a time and its zone are dropped. A count of days runs from `epoch`."""
    text = " ".join(text.split())[:100]
    text = _WEEKDAY.sub("", _TIME.sub("", text).casefold())
    if serial := _SERIAL.fullmatch(text):
        return epoch + timedelta(int(serial[1]))
    if seconds := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(seconds[1]), UTC).date()
    if compact := _COMPACT.fullmatch(text):
        return _date(*compact.groups())
    numeric = _NUMERIC.fullmatch(text)
    if numeric is None:
        return _with_month_name(text, order)
    first, _, second, third = numeric.groups()
    if len(first) == 4 or order == "year-first":
        return _date(first, second, third)
    return _date(third, second, first) if order == "day-first" else _date(third, first, second)


@lru_cache(maxsize=4096)  # a month's memos repeat their dates
def only_date(text: str) -> date:
    """A date that stands alone, with no column to settle its order."""
    days = set()
    for order in orders_for([text]):
        with suppress(ValueError):
            days.add(read_date(text, order))
    if len(days) > 1:
        raise ValueError("is ambiguous; write it as YYYY-MM-DD")
    if not days:
        raise ValueError("is not a date")
    return days.pop()


def orders_for(texts: Iterable[str]) -> tuple[str, ...]:
    """The orders that a column's spelling leaves open. Only `26-07-03` may start with its year."""
    short = any(re.match(r"\d\d-\d\d-\d\d\b", text) for text in texts)
    return ("day-first", "month-first", *(["year-first"] if short else []))


def _with_month_name(text: str, order: str) -> date:
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b", "", text)
    names, numbers = re.findall(r"[^\W\d]+", text), re.findall(r"\d+", text)
    month = month_numbers().get(names[0]) if len(names) == 1 and len(numbers) == 2 else None
    if month is None:
        raise ValueError("is not a date")
    year_leads = len(numbers[0]) == 4 or (order == "year-first" and len(numbers[1]) < 4)
    year, day = numbers if year_leads else reversed(numbers)
    return _date(year, str(month), day)


@cache
def month_numbers() -> dict[str, int]:
    """By name and abbreviation, in lower case."""
    from babel.dates import get_month_names

    return {
        name.casefold().rstrip("."): number
        for locale in ("pt", "nl", "it", "es", "fr", "de", "en_GB", "en")
        for names in (
            get_month_names("wide", locale=locale),
            get_month_names("abbreviated", locale=locale),
        )
        for number, name in names.items()
    }


def _date(year: str, month: str, day: str) -> date:
    if len(year) == 2:
        year = ("20" if year < "70" else "19") + year
    try:
        found = date(int(year), int(month), int(day))
    except (ValueError, OverflowError):
        raise ValueError("is not a date") from None
    if found.year < 1900:
        raise ValueError("is not a date")
    return found
