"""The days that each date in a text can mean, given the dates around it."""

import re
from calendar import monthrange
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

from creditqc.domain.date_order import USUAL_ORDER
from creditqc.readers import spellings
from creditqc.readers.dates import Mention, mentions, nearest
from creditqc.readers.question import Question

_IN_FIGURES = re.compile(r"(\d\d?)[-/.](\d\d?)(?:[-/.](\d{4}|\d\d))?")
_IN_A_SENTENCE = re.compile(r"\b(?:on|by|until|since|before|after) \Z")  # so it dates no message
_NEAR = timedelta(31)
_SHORTLY = timedelta(21)
_DAYS_AGO = {"today": 0, "this morning": 0, "this afternoon": 0, "yesterday": 1, "last night": 1}


def days_meant(
    question: Question, currency: str | None = None, credited_on: date | None = None
) -> dict[Mention, set[date]]:
    """None, where nothing in the text ties the words to a day."""
    found = mentions(question)
    words = {dated: question.text[dated.start : dated.end].casefold() for dated in found}
    orders = {_order(written) for dated, written in words.items() if dated.day} - {None}
    usual = USUAL_ORDER.get(currency or "")
    meant = {
        dated: {dated.day}
        if dated.day
        else _settled(_in_figures(words[dated], orders, question), usual, question, credited_on)
        for dated in found
    }
    anchors = [dated for dated in found if meant[dated]]
    headings = [
        dated for dated in anchors if not _IN_A_SENTENCE.search(question.text[: dated.start][-10:])
    ]
    anchors = headings or anchors
    for dated in found:
        if not meant[dated]:
            anchor = _anchor(dated, anchors)
            near = meant[anchor] if anchor else set()
            meant[dated] = _in_words(words[dated], near, question)
    return meant


def _order(written: str) -> str | None:
    """The order of a date such as 15/07, which can be read one way only."""
    if figures := _IN_FIGURES.fullmatch(written):
        return "dm" if int(figures[1]) > 12 else "md" if int(figures[2]) > 12 else None
    return None


def _in_figures(written: str, orders: set[str | None], question: Question) -> dict[str, date]:
    """The day in each order. `orders` are those that the text's other dates show."""
    days: dict[str, date | None] = {}
    if figures := _IN_FIGURES.fullmatch(written):
        first, second, year = int(figures[1]), int(figures[2]), figures[3]
        for order, month, day in (("dm", second, first), ("md", first, second)):
            if order in orders or not orders:
                with suppress(ValueError):
                    full = int(year) % 2000 + 2000 if year else None
                    days[order] = date(full, month, day) if full else nearest(month, day, question)
    return {order: day for order, day in days.items() if day}


def _settled(
    days: dict[str, date], usual: str | None, question: Question, credited_on: date | None
) -> set[date]:
    """The order that is `usual` with the memo's currency settles a date if it gives a day shortly
    before the memo's, or if the other would put it far from the invoice."""
    if usual not in days:
        return set(days.values())
    if credited_on and credited_on - _SHORTLY <= days[usual] <= credited_on:
        return {days[usual]}
    return {day for order, day in days.items() if order == usual or _is_near(day, question)}


def _is_near(day: date, question: Question) -> bool:
    period = (question.period.start, question.period.end) if question.period else ()
    known = [*filter(None, (question.issued, *period))]
    return not known or min(known) - _NEAR <= day <= max(known) + _NEAR


def _anchor(dated: Mention, anchors: Sequence[Mention]) -> Mention | None:
    """A message is dated at its head, and a note at its foot."""
    before = [anchor for anchor in anchors if anchor.start < dated.start]
    return before[-1] if before else next(iter(anchors), None)


def _in_words(written: str, near: set[date], question: Question) -> set[date]:
    if written in _DAYS_AGO:
        return {day - timedelta(_DAYS_AGO[written]) for day in near}
    if written == "last week":
        mondays = {day - timedelta(day.weekday() + 7) for day in near}
        return {monday + timedelta(offset) for monday in mondays for offset in range(7)}
    if re.fullmatch(spellings.WEEKDAY, written, re.IGNORECASE):
        weekday = spellings.weekday(written)
        return {day - timedelta((day.weekday() - weekday) % 7) for day in near}
    if ordinal := re.fullmatch(r"[a-z]+ (\d\d?)(?:st|nd|rd|th)", written):
        if named := {
            dated.day
            for dated in mentions(question)
            if dated.day and dated.day.day == int(ordinal[1])
        }:
            return named
        around = (day + timedelta(offset) for day in near for offset in range(-27, 16))
        days = {day for day in around if day.day == int(ordinal[1])}
        return _in_the_only_month(int(ordinal[1]), days, question) or days
    if month := re.search(spellings.MONTH, written, re.IGNORECASE):
        return _end_of(spellings.month(month[0]), question)
    if quarter := re.fullmatch(r"q([1-4])", written):
        return _end_of(3 * int(quarter[1]), question)
    return set()


def _in_the_only_month(number: int, possible: set[date], question: Question) -> set[date]:
    """That day of the one month that a text names, unless its dates rule that out."""
    named = re.finditer(rf"\b(?=[A-Z])(?i:{spellings.MONTH})\b", question.text)
    months = {spellings.month(found[0]) for found in named}
    with suppress(ValueError):
        if len(months) == 1 and (day := nearest(months.pop(), number, question)):
            return {day} if day in possible or not possible else set()
    return set()


def _end_of(month: int, question: Question) -> set[date]:
    middle = nearest(month, 15, question)
    return {middle.replace(day=monthrange(middle.year, month)[1])} if middle else set()
