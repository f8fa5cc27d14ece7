"""Finds the dates that a text mentions, and works out which day each one is. Nothing is guessed."""

import re
from calendar import monthrange
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache

from creditqc.domain.memo import Period
from creditqc.readers import spellings
from creditqc.readers.question import Question, Span
from creditqc.readers.spellings import CARDINAL, COUNT, MONTH, ORDINAL, WEEKDAY, YEAR, number


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    day: date | None  # None: ambiguous, impossible or vague
    vague: bool = False  # "in July", "last week": words that were never meant as one day

    @property
    def span(self) -> Span:
        return self.start, self.end


@lru_cache(maxsize=32)  # the reader and each check on its answer all ask
def mentions(question: Question) -> tuple[Mention, ...]:
    """The dates in the question's text, in order. No two overlap."""
    text = flatten(_BLANK_LINE.sub(lambda gap: " ".ljust(len(gap[0]), "|"), question.text))
    text = text.replace(" 0ct", " Oct")  # as a scan is often read
    absent = {cue for cue, words in _CUES.items() if not words.search(text.lower())}
    forms = [(pattern, form) for pattern, form, needs in _forms() if not needs & absent]
    matches = [(match, form) for pattern, form in forms for match in pattern.finditer(text)]
    found: list[Mention] = []
    for match, form in sorted(matches, key=lambda pair: (pair[0].start(), -pair[0].end())):
        if not found or match.start() >= found[-1].end:
            near = found and not re.search(r"[.!?] ", text[found[-1].end : match.start()])
            day = None
            with suppress(ValueError, OverflowError):  # 30 February
                day = form(match, question, found[-1].day if near else None)
            found.append(Mention(*match.span(), day, vague=form is _vague))
            if day and (end := _range_end(text, match, day)):
                found.append(end)
    return tuple(found)


def _range_end(text: str, first: re.Match[str], day: date) -> Mention | None:
    """The 5 of "July 3-5"."""
    last = re.compile(_RANGE_END, re.IGNORECASE).match(text, first.end())
    if not last or not re.fullmatch(r"[A-Za-z.]+ \d\w*", first[0]):
        return None
    try:
        end = date(int(last["y"] or day.year), day.month, number(last["d"]))
    except ValueError:
        return Mention(*last.span("d"), None)
    return Mention(*last.span("d"), end if end.day > day.day else None)


def is_range(text: str, first: Mention, second: Mention) -> bool:
    """Whether two neighbouring dates are the ends of one span of time."""
    link = re.sub(_FILLER, "", text[first.end : second.start]).strip(" ,").casefold()
    if link == "and":
        return bool(re.search(r"(?i)\bbetween\b[^.;]*$", text[: first.start][-60:]))
    return link in ("-", "to", "until", "till", "through", "thru", "through to", "up to")


_BLANK_LINE = re.compile(r"\n[ \r]*\n")  # no date runs across one
_RANGE_END = (
    rf"(?:-| to | through | thru )(?P<d>{ORDINAL}|\d\d?\b)(?![:%]| (?:of )?{MONTH})"
    r"(?:,? (?P<y>20\d\d))?"
)
_FILLER = (
    rf"(?i)\d\d?:\d\d(?::\d\d)?|\b(?:{WEEKDAY}|on|at|the|[ap]m|approximately|us/\w+"
    r"|(?-i:[A-Z]{1,3}T|UTC))\b"
)
_PLAIN = str.maketrans("‐‑‒–—−’\xa0\u2009\u202f\t\r\nİıſ", "------'      iis")


def flatten(text: str) -> str:
    """The text on one line, with plain dashes and spaces. Every character keeps its place."""
    return text if text.isascii() and text.isprintable() else text.translate(_PLAIN)


def nearest(month: int, day: int, question: Question) -> date | None:
    """A date without a year is the occurrence nearest the service period."""
    period = question.period or (question.issued and Period(question.issued, question.issued))
    if not period:
        return None
    days = []
    for year in range(period.start.year - 2, period.end.year + 3):
        with suppress(ValueError):
            days.append(date(year, month, day))
    return min(days, key=lambda on: max(period.start - on, on - period.end), default=None)


# Each form takes its match, the question, and the date just before it in the same sentence.
_Form = Callable[[re.Match[str], Question, date | None], date | None]


def _named(match: re.Match[str], question: Question, _: date | None) -> date | None:
    parts = match.groupdict()
    month = int(parts["m"]) if parts["m"].isdigit() else spellings.month(parts["m"])
    day = number(parts.get("d") or "1")
    if parts.get("y"):
        return date(spellings.year(parts["y"]), month, day)
    closest = nearest(month, day, question)
    if short := parts.get("yy"):
        if parts["mark"].strip(" ,"):  # 03-Jul-26, 3 July '26
            return date(int(short) + (1900 if int(short) > 68 else 2000), month, day)
        return closest if closest and closest.year % 100 == int(short) else None
    return closest


def _numeric(match: re.Match[str], question: Question, _: date | None) -> date | None:
    """15/07/2026 can be read one way only. 03/07/2026 is not guessed."""
    low, high = sorted((int(match["a"]), int(match["b"])))
    if low != high and high <= 12:
        return None
    if year := match.groupdict().get("y"):
        return date(int(year) + (2000 if len(year) == 2 else 0), low, high)
    return nearest(low, high, question)


def _in_month(match: re.Match[str], question: Question, before: date | None) -> date | None:
    """The last day of June, the first Friday in July."""
    first = _named(match, question, before)
    if first is None:
        return None
    days = [first.replace(day=n + 1) for n in range(monthrange(first.year, first.month)[1])]
    unit, which = (match.groupdict().get(name) or "" for name in ("unit", "which"))
    if " " in unit:  # working days depend on a calendar of holidays
        return None
    if len(unit) > len("day"):
        days = [day for day in days if day.weekday() == spellings.weekday(unit)]
    place = {"": 0, "last": 0, "final": 0, "penultimate": -1}.get(which.casefold(), number(which))
    return days[place - 1] if place <= len(days) else None


def _offset(match: re.Match[str], question: Question, before: date | None) -> date | None:
    parts = {name: (words or "").casefold() for name, words in match.groupdict().items()}
    origin = before
    if parts.get("invoice"):
        origin = question.issued
    elif edge := parts.get("edge"):
        starts = re.search("start|beg|open|first", edge)
        period = question.period
        origin = None if period is None else period.start if starts else period.end
    elif parts.get("m"):
        origin = _named(match, question, before)
    if "n" not in parts and "unit" not in parts:
        return origin
    length = {"day": 1, "morning": 1, "week": 7, "fortnight": 14}.get(parts.get("unit", "day"))
    uncounted = not parts.get("n") and re.match(r"(?i)\w+s\b", match[0])  # a few days after
    if origin is None or length is None or uncounted:
        return None
    sign = -1 if parts.get("way") in ("before", "prior to", "ahead of", "earlier") else 1
    return origin + timedelta(sign * length * number(parts.get("n") or "1"))


def _same_month(match: re.Match[str], _: Question, before: date | None) -> date | None:
    """The 14th, in "down on 12 June and back on the 14th"."""
    day = number(match["d"])
    return before.replace(day=day) if before and before.day <= day else None


def _vague(match: re.Match[str], question: Question, before: date | None) -> None:
    return None


# A form is slow to seek, and cannot match without the words that these of its groups stand for.
_CUES = {
    f"(?P<m>{MONTH})": re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"),
    "(?P<unit>": re.compile("day|week|fortnight|month|morning"),
    "(?P<way>": re.compile("after|from|following|past|post|before|prior|ahead|later|earlier"),
    r"(?P<b>": re.compile(r"\d[-/.]\d"),
    r"(?P<y>\d{4})": re.compile(r"\d{4}"),
}


@cache
def _forms() -> list[tuple[re.Pattern[str], _Form, set[str]]]:
    clear = r"(?<![\w$£€#])(?<![$£€] )(?<!\d[.,:/])"  # not the tail of an amount, a time or an id
    in_a_row = rf"(?:{clear}|(?<=,)(?=\d\d?/))"  # after another cell of a CSV file
    digits = r"\d\d?(?![\d%]|[.,:]\d(?!\d{3}\b))"
    month = rf"(?P<m>{MONTH})"
    year = (
        rf"(?:\.?(?: ?, ?| of | in | +|[-/])?(?P<y>{YEAR})"
        r"|(?P<mark>[-/](?<![\dh][-/])| ?'| of |,? (?=\d\d(?:$|[.,;)](?!\d)| was | is )))"
        r"(?P<yy>\d\d)(?![\w:]| [a-z]+s\b(?<!was)(?<!is)))?"
    )
    # "From 7 to 5. September was paid" has no date.
    ends_a_sentence = rf"\d\d?\. +{MONTH}(?:'s| (?:(?:was|is|has|had)(?:n't)?|will|won't))\b"
    day_first = (
        rf"{clear}(?!{ends_a_sentence})(?P<d>{ORDINAL}|{digits}|{CARDINAL}(?= {MONTH} {YEAR}))"
        rf"(?:(?: day)? of +|\.? *|[-/]){month}(?! (?:invoice|bill)s?\b){year}"
    )
    month_first = (
        rf"(?<![a-z])(?<!\bin )(?<!during ){month}(?:,? the |, (?={ORDINAL})|\.? *|[-/])"
        rf"(?P<d>{ORDINAL}|{digits}(?![a-z])|{CARDINAL}(?=,? {YEAR}|[.,;]|$)){year}"
    )
    to = r"(?: ?- ?| (?:to|and|until|till|through|thru) (?:the )?)"
    span = rf"\b(?:(?P<n>{COUNT}|the)[ -])?(?:calendar |full )?"
    span += r"(?P<unit>(?:working |business )?day|week|fortnight|month)s?"
    way = r" (?P<way>after|from|following|past|post|before|prior to|ahead of)[ -]"
    period = r"(?:the |this )?(?:service|billing|invoiced?) period"
    invoice = (
        r"(?:the )?(?:(?:issue )?date of |issu\w+ of |we (?:issued|raised) )?(?:the |this |our )?"
        r"(?:invoic(?:e|ing)|inv|bill|issue|issuance)\b(?!-| (?:(?:was|is|fell) )?(?:paid|due))"
        r"(?:(?:'s)?(?: issue)? date| (?:was|being) (?:issued|raised|dated)| issu\w+| went out)?"
    )
    forms: list[tuple[str, _Form]] = [
        (r"(?<!\d)(?P<y>(?:19|20)\d\d)([-/. ])(?P<m>\d\d?)\2(?P<d>\d\d?)(?!\d|[:,]\d)", _named),
        (r"(?<![\w#-])(?P<y>20\d\d)(?P<m>0[1-9]|1[0-2])(?P<d>[0-3]\d)\b", _named),
        (rf"{in_a_row}(?P<a>\d\d?)([-/.])(?P<b>\d\d?)\2(?P<y>20\d\d|\d\d)(?!\w|\.\d)", _numeric),
        (rf"{clear}(?!24/7)(?P<a>[0-3]?\d)/(?P<b>[0-3]?\d)(?![\w/]| of\b| [a-z]+s\b)", _numeric),
        (rf"\b(?P<y>\d{{4}})[-/]{month}[-/](?P<d>{digits})", _named),
        (rf"\b(?P<y>\d{{4}})[-/](?P<d>{digits})[-/]{month}", _named),
        (rf"\b{month}[-/](?P<y>\d{{4}})[-/](?P<d>{digits})", _named),
        (rf"{clear}(?P<d>{digits})[-/](?P<y>\d{{4}})[-/]{month}", _named),
        (day_first, _named),
        (month_first, _named),
        # The short ends of "3 to 5 July" and "July 3-5".
        (
            rf"{clear}(?P<d>{ORDINAL}|\d\d?)(?={to}(?:{ORDINAL}|\d\d?) (?:of )?{month}{year})",
            _named,
        ),
        (
            rf"\b(?P<which>last|final|penultimate|{ORDINAL}) (?P<unit>{WEEKDAY}"
            rf"|(?:working |business )?day) (?:of|in) {month}{year}",
            _in_month,
        ),
        (
            rf"(?<!at the )(?<!near the )(?<!towards the )\bend(?: of |[- ]){month}"
            rf"(?!\.? (?:the )?(?:\d\d?\b|{ORDINAL})){year}",
            _in_month,
        ),
        (rf"{span}{way}(?P<invoice>{invoice})", _offset),
        (
            rf"{span}{way}(?P<edge>(?:the \w+ of )?{period}"
            r"(?: (?:ended|closed|beg.n|started))?)",
            _offset,
        ),
        (rf"\bday (?P<n>{COUNT}){way}(?P<invoice>{invoice})", _offset),
        (r"\b(?P<invoice>day (?:the|this) invoice was (?:issued|raised))", _offset),
        (rf"{span}{way}(?:the )?{day_first}", _offset),
        (rf"{span}{way}{month_first}", _offset),
        (rf"\b(?P<edge>(?:first|last|final) day of {period})", _offset),
        (rf"{span} (?P<way>later|earlier|afterwards|after that)\b", _offset),
        (r"\bthe (?:next|following) (?P<unit>day|morning)\b", _offset),
        (
            # "The first and last payment" is no day.
            r"(?:(?<=\bon |\bby |\bto )|(?<=til |ill )|(?!the (?:first|second|third)))"
            rf"\bthe (?P<d>{ORDINAL})(?=[.,;:)]|$| (?:and|at|when|after|with|in|so|but|to)\b)",
            _same_month,
        ),
        (
            rf"\bthe (?P<d>\d\d?(?:st|nd|rd|th))\b(?! (?:day )?(?:of )?{MONTH}|{to}\d| of)",
            _same_month,
        ),
        (
            rf"\b(?:(?:early|mid|late|(?:start|beginning|middle|end|week|half) of)[- ]{MONTH})"
            rf"|\b(?!(?-i:may\b)){MONTH}"
            rf"|\b(?:{ORDINAL} (?:day )?of )?(?:the )?"
            r"(?:next|following|previous|last) (?:month|week)\b"
            rf"|\b{ORDINAL} (?:day )?of (?:the|this|that) month|\b{COUNT} (?:day|week|month)s? ago"
            rf"|\b{COUNT} (?:day|week|month)s? (?:after|into)\b|\b(?:after|past) (?:the )?month.end"
            r"|\b(?:tomorrow|tmrw|mon|tues?|wed|thu(?:rs)?|fri|sat|sun) \d\d?(?:st|nd|rd|th)\b"
            rf"(?! (?:of )?{MONTH})"
            rf"|\b(?:yesterday|today|this (?:morning|afternoon|week)|last night)\b"
            rf"|\b{WEEKDAY}\b(?![ ,(-]+(?:the )?(?:\d|{ORDINAL}|{MONTH}))"
            r"|\b(?:q[1-4]|(?:week|wk) ?\d\d)\b"
            r"|\b(?:christmas|new year's|independence|boxing|labou?r|memorial) (?:day|eve)\b",
            _vague,
        ),
    ]
    flags = re.IGNORECASE | re.ASCII
    return [
        (re.compile(pattern, flags), form, {cue for cue in _CUES if cue in pattern})
        for pattern, form in forms
    ]
