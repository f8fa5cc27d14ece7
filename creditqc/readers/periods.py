"""Finds evidence that belongs to another period, though it names no closing day."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta

from creditqc.domain.claims import Claim, Field, Grounds
from creditqc.domain.memo import Period
from creditqc.readers import spellings
from creditqc.readers.dates import mentions, nearest
from creditqc.readers.question import Question, Span

# What happened on a day of its own. An order, a price list or a certificate can be of any age.
EVENTS = (Grounds.SERVICE_CREDIT, Grounds.RETURN, Grounds.DAMAGED_GOODS)
_WRITTEN_WITHIN = timedelta(120)  # a later date than this is not just the day of writing

_MONTH = re.compile(rf"(?i)(?P<month>{spellings.MONTH})(?:,? (?P<year>(?:19|20)\d\d)\b)?")
_OF_THE_MATTER = re.compile(
    r"(?i)\b(?:(?:uptime|availability|outages?|downtime|incident|down|unavailable|billed|charged"
    r"|invoiced|overbilled|overcharged|returned|sla|report|usage)\b[^.;]{0,60}\b(?:in|for|during)"
    r"(?: the month of)?|period:?|month:) $"
)
_AGAINST = re.compile(r"(?i)\b(?:against|off|(?:goodwill|credit) (?:on|for))(?: the| your)? \Z")
_A_CHARGE = re.compile(r"(?i)(?:'s)? (?:sub(?:scription)?s?|fees?|charges?|rent(?:al)?|billed)\b")
_THE_MATTER = re.compile(r"(?i)(?:'s)?,? (?:the |our )?(?:uptime|availability|outage|incident|sla)")


def month_of_another_period(question: Question) -> Claim | None:
    """ "Uptime in March was 98%" closes on the last of March, if nothing is dated in the period."""
    period = question.period
    dated = list(_dates(question))
    if period is None or any(_overlap(days, period) for days, _ in dated):
        return None
    for days, (start, end) in dated:
        before, after = question.text[max(0, start - 100) : start], question.text[end : end + 30]
        if days.start != days.end and (_OF_THE_MATTER.search(before) or _THE_MATTER.match(after)):
            return question.claim(Field.PERIOD_END, days.end, (start, end))
    return None


def month_credited_instead(question: Question) -> str | None:
    """ "Credit it against September", in a text that puts the credit against no other month."""
    text, period = question.text, question.period
    credited = {
        text[start:end]: days
        for days, (start, end) in _dates(question)
        if days.start != days.end
        and _MONTH.match(text, start)
        and (_AGAINST.search(text, max(0, start - 20), start) or _A_CHARGE.match(text, end))
    }
    if period is None or any(_overlap(days, period) for days in credited.values()):
        return None
    return next(iter(credited), None)


def dated_elsewhere(question: Question, kind: str) -> str | None:
    """Why the text seems to be about another period, if all its dates lie well away from this."""
    period, dated = question.period, list(_dates(question))
    if period is None or not dated:
        return None
    opens = min(period.start, question.issued or period.start)
    if any(_overlap(days, Period(opens, period.end + _WRITTEN_WITHIN)) for days, _ in dated):
        return None
    words = question.text[slice(*dated[0][1])]
    heads_the_text = re.search(
        r"(?im)^(?:date|sent): *(?:\w+,? )?\Z", question.text[: dated[0][1][0]]
    )
    if kind in EVENTS or (kind in (Grounds.BILLING_ERROR, Grounds.GOODWILL) and heads_the_text):
        return f'its only dates, such as "{words}", lie in another period'
    return None


def _dates(question: Question) -> Iterator[tuple[Period, Span]]:
    """The days that each date in the text can stand for: one, or a month of them."""
    for mention in mentions(question):
        words = question.text[mention.start : mention.end]
        named = _MONTH.search(words) and _MONTH.search(question.text, mention.start)
        if mention.day:
            yield Period(mention.day, mention.day), mention.span
        elif mention.vague and named and (days := _month(named, question)):
            yield days, named.span()
        elif not mention.vague and question.period:  # 03/06/2026 may well be inside it
            yield question.period, mention.span


def _month(named: re.Match[str], question: Question) -> Period | None:
    month = spellings.month(named["month"])
    first = date(int(named["year"]), month, 1) if named["year"] else nearest(month, 1, question)
    return Period(first, first.replace(day=monthrange(first.year, month)[1])) if first else None


def _overlap(one: Period, other: Period) -> bool:
    return one.start <= other.end and other.start <= one.end
