"""How English writes numbers, days, months and years: fragments of patterns, and their values."""

import re
import unicodedata

from text_to_num import alpha2digit

_CARDINALS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def _any(words: list[str]) -> str:
    return f"(?:{'|'.join(sorted(words, key=len, reverse=True))})"


_DIGIT = _any(_CARDINALS.split()[:9])
CARDINAL = rf"(?:{_any(_TENS.split())}(?:[- ]{_DIGIT}\b)?|{_any(_CARDINALS.split())})\b"
ORDINAL = (
    rf"(?:(?:twenty|thirty)[- ]?{_any(_ORDINALS.split()[:9])}|twentieth|thirtieth"
    rf"|{_any(_ORDINALS.split())}|\d\d?(?:st|nd|rd|th))\b"
)
COUNT = rf"(?:\d{{1,3}}|(?:a|one) hundred(?: and)?(?: {CARDINAL})?|{CARDINAL}|a)"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
    r"|(?-i:May|MAY)|may(?! (?:be|have|not|need|well|also|still|want|apply|take|see)\b))(?![a-z])"
)
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
YEAR = (
    r"(?:(?:1\d|20)\d\d(?!\w|[.,:]\d| ?(?:hrs|hours|utc|gmt|units)\b)"
    rf"|two thousand(?:(?: and)? {CARDINAL})?"
    rf"|(?:seventeen|eighteen|nineteen|twenty) (?:hundred (?:and )?|zero |oh )?{CARDINAL})"
)


def number(words: str) -> int:
    """The value of "21st", "twenty-first", "forty five" or "two thousand and six"."""
    if words.isascii() and words.isdigit():
        return int(words)
    spaced = re.sub(r"(?i)(?<=twenty|thirty)(?=[a-z])", " ", words)
    digits = re.search(r"\d+", alpha2digit(spaced.casefold(), "en", 0))
    return int(digits[0]) if digits else 1  # "a week", "the day after"


def year(words: str) -> int:
    """As `number`, but "nineteen eighty six" is two numbers."""
    century, _, rest = words.casefold().partition(" ")
    if not rest or "hundred" in rest or "thousand" in rest:
        return number(words)
    return 100 * number(century) + number(rest)


def unaccented(words: str) -> str:
    """In small letters, too."""
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", words.casefold()))


def month(name: str) -> int:
    return _MONTHS.index(name[:3].casefold()) + 1


def weekday(name: str) -> int:
    return _WEEKDAYS.index(name[:3].casefold())
