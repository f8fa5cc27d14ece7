"""Whether a sentence that grants a credit outright is about this line's own figure."""

import re
from datetime import timedelta
from decimal import Decimal

from creditqc.domain.claims import Grounds
from creditqc.readers.dates import mentions
from creditqc.readers.local import thresholds as at
from creditqc.readers.local.candidates import Number, numbers
from creditqc.readers.local.encoder import Opinion
from creditqc.readers.local.entered import Entered
from creditqc.readers.local.labels import Tag
from creditqc.readers.local.outright import sentence_around
from creditqc.readers.question import Question, Span
from creditqc.readers.sums import sums_named

_QUOTE_HOLDS = timedelta(30)
_BY_AMOUNT = (Grounds.GOODWILL, Grounds.REBATE)


def bears_out(
    question: Question, opinion: Opinion, entered: Entered, kind: str, sentence: Span
) -> bool:
    """The encoder was not sure of this text, so its silence on a figure is not enough."""
    named = numbers(question)
    within = [number for number in named if sentence[0] <= number.span[0] < sentence[1]]
    if kind in _BY_AMOUNT:
        return any(
            (entered.is_net(number.value) or entered.is_gross(number.value))
            and opinion.chance(number.span, Tag.AMOUNT, Tag.GROSS) >= at.LIKELY
            for number in within
        )
    if kind == Grounds.PRICE_CORRECTION:
        return price_named(question, entered) is not None and _is_recent(question)
    if entered.units is None or entered.units == 1:
        return True
    return any(
        number.value == entered.units
        and entered.items.is_own(question.text, number.span) is not False
        and (
            number in within
            or opinion.chance(number.span, Tag.QUANTITY) >= at.LONE_RIVAL
            or _ends_its_row(question, number)
        )
        for number in named
    )


def price_named(question: Question, entered: Entered) -> Number | None:
    """The price that the line corrects to, in a text that names none between it and that billed."""
    agreed, billed = entered.line.agreed_price or entered.implied_price, entered.price
    if agreed is None or billed is None:
        return None
    money = {Decimal(claim.value or 0) for claim in sums_named(question)}
    own = [
        number
        for number in numbers(question)
        if entered.items.is_own(question.text, number.span) is not False
        and (number.value in money or re.search(r"[.,]\d\d$", question.text[slice(*number.span)]))
    ]
    if any(agreed < number.value < billed for number in own):
        return None
    return next((number for number in own if number.value == agreed < billed), None)


def _is_recent(question: Question) -> bool:
    """An old quote may have lapsed, though it does not say so."""
    days = [dated.day for dated in mentions(question) if dated.day]
    issued = question.issued
    return bool(issued and any(abs(day - issued) <= _QUOTE_HOLDS for day in days))


def _ends_its_row(question: Question, number: Number) -> bool:
    """In a table of goods received, the count that was accepted is the last in the item's row."""
    start, end = sentence_around(question.text, number.span)
    after = question.text[number.span[1] : end]
    in_a_row = re.search(r"\d[ ,|]+\Z", question.text[start : number.span[0]])
    return bool(in_a_row) and not re.search(r"\d", after)
