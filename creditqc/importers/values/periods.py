"""A period within a text, such as `Pro plan, September 2026` or `Support (1 Oct - 31 Oct 2026)`."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

from creditqc.domain.memo import Period
from creditqc.importers.values.dates import month_numbers, read_date

_LONGEST = timedelta(days=5 * 366)
_NEAR = timedelta(days=370)  # a period further from its invoice's date is some other date
# The other short names are also words, as in "tool set 2026".
_SHORT_MONTH = re.compile("jan|feb|mar|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz]")
_HAS_A_YEAR = re.compile(r"20\d\d|\d[-/.]\d\d?[-/.]\d\d|\d[ -][A-Za-z]{3,9}[ -]\d\d")
_TO = r" ?(?:[-–—]|to|through|thru|until|bis|au|t/m) ?"
_NUMERIC = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_NUMERIC_RANGE = re.compile(rf"(?<![\d/.])({_NUMERIC}){_TO}({_NUMERIC})")
# In these, a month's name has become its number in angle brackets. Groups 1 are of the start.
_NO_DAY_BEFORE = r"(?<!\d)(?<!\d[ .-])(?<!\d\. )"
_RANGES = tuple(
    re.compile(pattern + r"(?!\d)")
    for pattern in (
        rf"(?<!\d)(?P<d1>\d\d?)\.?[ -]?<(?P<m1>\d+)>(?:[ ,-]+(?P<y1>(?:20)?\d\d))?{_TO}"
        r"(?P<d2>\d\d?)\.?[ -]?<(?P<m2>\d+)>[ ,-]+(?P<y2>(?:20)?\d\d)",
        rf"(?<!\w)(?P<d1>0?1)\.?{_TO}(?P<d2>\d\d)\.? ?<(?P<m2>\d+)>[ ,]+(?P<y2>20\d\d)",
        rf"<(?P<m1>\d+)> ?(?P<d1>\d\d?)(?:[ ,]+(?P<y1>20\d\d))?{_TO}"
        r"(?:<(?P<m2>\d+)> ?)?(?P<d2>\d\d?)[ ,]+(?P<y2>20\d\d)",
        rf"{_NO_DAY_BEFORE}<(?P<m1>\d+)>(?: (?P<y1>20\d\d))?{_TO}<(?P<m2>\d+)> (?P<y2>20\d\d)",
    )
)
_ONE_MONTH = re.compile(
    rf"(?:{_NO_DAY_BEFORE}<(?P<name>\d+)>[ ,-]+|(?<![\w/.-])(?P<number>[01]\d)/)"
    r"(?P<year>20\d\d)(?![\w/])"
)
# Beside one of these, a month is a point in time, or only the first of several.
_NOT_FOR_A_MONTH = re.compile(
    r"\b(?:from|since|start\w*|until|to|thr(?:ough|u)|end\w*|exp\w*|before|due|renew\w*|order\w*"
    r"|deliver\w*|ship\w*|dated|edition|annual\w*|year\w*|quarter\w*|week\w*|months|ab|bis)\b"
)
_ANY_DATE = re.compile(rf"<\d+>|{_NUMERIC}|\d/20\d\d")


def period_billed(text: str, issued: date | None) -> Period | None:
    """The text's period, if an invoice of that day could be for it."""
    period = period_in(text)
    is_far = period and issued and not period.start - _NEAR <= issued <= period.end + _NEAR
    return None if is_far else period


@lru_cache(maxsize=4096)  # invoices repeat their descriptions
def period_in(text: str) -> Period | None:
    """None unless the text has one period that can be read one way, and no other date."""
    if len(text) > 500 or not _HAS_A_YEAR.search(text):
        return None
    plain = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|[<>]", "", " ".join(text.casefold().split()))
    plain = re.sub(r"([^\W\d_]+)\.?", _month_as_number, plain)
    for pattern, read in (
        (_NUMERIC_RANGE, _numeric_range),
        *((pattern, _named_range) for pattern in _RANGES),
        (_ONE_MONTH, _one_month),
    ):
        if found := pattern.search(plain):
            if not _ANY_DATE.search(f"{plain[: found.start()]} {plain[found.end() :]}"):
                with suppress(ValueError):
                    return read(found)
            return None
    return None


def _month_as_number(word: re.Match[str]) -> str:
    name = word[1]
    number = month_numbers().get(name) if len(name) > 3 or _SHORT_MONTH.fullmatch(name) else None
    return f"<{number}>" if number else word[0]


def _numeric_range(found: re.Match[str]) -> Period | None:
    periods = set()
    for order in ("day-first", "month-first"):
        with suppress(ValueError):
            periods.add(_between(read_date(found[1], order), read_date(found[2], order)))
    return periods.pop() if len(periods) == 1 else None


def _named_range(found: re.Match[str]) -> Period:
    given = {name: int(number) for name, number in found.groupdict().items() if number}
    last_month = given.get("m2") or given["m1"]
    first_month, last_year = given.get("m1", last_month), 2000 + given["y2"] % 100
    first_year = (
        2000 + given["y1"] % 100 if "y1" in given else last_year - (first_month > last_month)
    )
    last_day = given.get("d2", monthrange(last_year, last_month)[1])
    start = date(first_year, first_month, given.get("d1", 1))
    return _between(start, date(last_year, last_month, last_day))


def _one_month(found: re.Match[str]) -> Period | None:
    if _NOT_FOR_A_MONTH.search(found.string):
        return None
    year, month = int(found["year"]), int(found["name"] or found["number"])
    return Period(date(year, month, 1), date(year, month, monthrange(year, month)[1]))


def _between(start: date, end: date) -> Period:
    """`5 May - 5 June` is one month, and its second date the first day of the next."""
    if not timedelta(0) < end - start <= _LONGEST:
        raise ValueError("is not a period")
    return Period(start, end - timedelta(days=1) if end.day == start.day else end)
