"""Checks that the words which a model quotes can mean the day that it gives, in any language."""

import re
from calendar import monthrange
from collections.abc import Mapping
from datetime import date, timedelta
from enum import Enum, auto
from functools import cache
from itertools import islice

from babel.dates import get_day_names, get_month_names

from creditqc.readers.dates import mentions, nearest
from creditqc.readers.numerals import numbers_in
from creditqc.readers.question import Question, Span
from creditqc.readers.spellings import unaccented

# Those whose names for months and weekdays are known. Others can be checked in figures only.
_LANGUAGES = "en de de_AT fr es nl it pt da nb sv fi pl cs hu ro tr el ru uk id"
_MOST_TRIED = 10
_TIME = re.compile(r"(?<![\d.])\d\d?[:h]\d\d(?::\d\d)?\b")
_NUMERIC = re.compile(
    r"(?<![\d.,/-])(?:(?P<y>\d{4}) ?[-/.年년] ?)?(?P<a>\d\d?) ?[-/.月월] ?(?P<b>\d\d?)"
    r"(?:[-/.](?P<year>\d{4}|\d\d))?(?!\d)"
)
# A quote that stops short of its month or its year is read with them.
_REST = re.compile(
    r"(?:\.? (?:de |of )?(?P<month>[^\W\d]+)\.?)?(?P<year>,? (?:del? )?(?:19|20)\d\d\b)?"
)
_QUARTER = re.compile(
    r"\b[qthk][1-4]\b|quart|trimest|kwarta|semest|half|halb|year|jahr|jaar|ann|año"
)


class DayMeant(Enum):
    DAY = auto()
    MONTH_END = auto()  # the words name only its month or quarter


def day_meant(span: Span, day: date, question: Question) -> DayMeant | None:
    """How the words in `span` can mean the day, or None if they cannot."""
    found = mentions(question)
    quoted = [dated for dated in found if dated.start < span[1] and span[0] < dated.end]
    if any(dated.day == day for dated in quoted):
        return DayMeant.DAY
    words = _TIME.sub(" ", _whole_date(question.text, span))
    months, numbers = _named(words, _months()), numbers_in(words)
    years = {int(year) for year in re.findall(r"\b(?:19|20)\d\d\b", words)}
    if not (day.year in years if years else _year_is_implied(day, question)):
        return None
    if numeric := [match for match in _NUMERIC.finditer(words) if _readings(match)]:
        if any((day.month, day.day) in _readings(match, day.year) for match in numeric):
            return DayMeant.DAY
        if not months:
            return None
    if quoted and all(dated.day for dated in quoted):
        return None
    if day.month in months and day.day in numbers:
        return DayMeant.DAY
    if day.day == monthrange(day.year, day.month)[1]:
        whole_month = day.month in months and not re.search(r"\b\d\d?(?:\b|[a-z])", words)
        if whole_month or (day.month % 3 == 0 and _QUARTER.search(words.casefold())):
            return DayMeant.MONTH_END
    return DayMeant.DAY if not months and _is_relative(words, day, question) else None


def place_of(day: date, question: Question) -> Span | None:
    """Where the text names a day, for a model that gave the day and no quote."""
    spans = [dated.span for dated in mentions(question) if dated.day == day]
    written = re.finditer(rf"\b0?{day.day}(?:[-/.]\d\S*|\S{{0,2}} (?:de )?\w+)", question.text)
    spans += [match.span() for match in islice(written, _MOST_TRIED)]
    return next((span for span in spans if day_meant(span, day, question)), None)


def _whole_date(text: str, span: Span) -> str:
    rest = _REST.match(text, span[1])
    if rest is None or (rest["month"] and not _named(rest["month"], _months())):
        return text[slice(*span)]
    return text[span[0] : rest.end()]


def _year_is_implied(day: date, question: Question) -> bool:
    return nearest(day.month, day.day, question) in (day, None) or str(day.year) in question.text


def _readings(match: re.Match[str], year: int | None = None) -> set[tuple[int, int]]:
    """The months and days that figures such as 03/07 can mean, in that year if one is given."""
    first, second = int(match["a"]), int(match["b"])
    if year and match["year"] and int(match["year"]) not in (year, year % 100):
        return set()
    orders = {(first, second)} if match["y"] else {(first, second), (second, first)}
    return {(month, day) for month, day in orders if 1 <= month <= 12 and 1 <= day <= 31}


def _is_relative(words: str, day: date, question: Question) -> bool:
    """ "Friday", "the 14th" and "yesterday" can mean only a day near one that the text gives."""
    if weekdays := _named(words, _weekdays()):
        reach = range(-7, 8) if day.weekday() in weekdays else range(0)
    elif numbers := {int(number) for number in re.findall(r"\d+", words)}:
        reach = range(-31, 32) if day.day in numbers else range(0)
    else:
        reach = range(2)
    given = _days_given(question.text)
    near = (day + timedelta(offset) for offset in reach if 1 < day.year < 9999)
    return any((other.month, other.day) in given for other in near)


def _days_given(text: str) -> set[tuple[int, int]]:
    given = {reading for match in _NUMERIC.finditer(text) for reading in _readings(match)}
    for pattern in (
        r"(?P<day>\d\d?)\S{0,2} (?:de |of )?(?P<month>\w+)",
        r"(?P<month>\w+)\.? (?P<day>\d\d?)",
    ):
        for match in re.finditer(rf"\b(?={pattern})", text):
            given |= {(month, int(match["day"])) for month in _named(match["month"], _months())}
    return given


def _named(words: str, names: dict[str, set[int]]) -> set[int]:
    return {number for word in _letters(words) for number in names.get(word, ())}


def _letters(words: str) -> list[str]:
    return re.findall(r"[^\W\d_]{3,}", unaccented(words))


@cache
def _months() -> dict[str, set[int]]:
    # Many short names are everyday words in another language, so only some languages' count.
    short = [get_month_names("abbreviated", locale=code) for code in _LANGUAGES.split()[:7]]
    return _by_name(
        *short,
        {9: "sept"},
        *(
            get_month_names("wide", context, code)
            for code in _LANGUAGES.split()
            for context in ("format", "stand-alone")
        ),
    )


@cache
def _weekdays() -> dict[str, set[int]]:
    short = get_day_names("abbreviated", locale="en"), {1: "tues", 2: "weds", 3: "thurs"}
    return _by_name(*short, *(get_day_names("wide", locale=code) for code in _LANGUAGES.split()))


def _by_name(*tables: Mapping[int, str]) -> dict[str, set[int]]:
    numbers: dict[str, set[int]] = {}
    for table in tables:
        for number, name in table.items():
            for word in _letters(name)[:1]:
                numbers.setdefault(word, set()).add(number)
    return numbers
