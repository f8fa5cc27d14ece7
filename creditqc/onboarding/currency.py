"""Guess the home currency, which many systems leave blank."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from creditqc.domain.memo import Queue
from creditqc.domain.money import SIGNS
from creditqc.onboarding.mapping_draft import Translation
from creditqc.onboarding.papers import plain_texts
from creditqc.onboarding.survey import Sheet

_MENTION = re.compile(
    rf"[{''.join(SIGNS)}]|\b(?:USD|EUR|GBP|CAD|AUD|NZD|CHF|SEK|NOK|DKK|INR|ZAR|SGD)\b"
)


def home_currency(queue: Queue, sheets: Sequence[Sheet]) -> Translation | None:
    """None if every memo has a currency. One that some memo states is not the one left blank."""
    stated = {entry.memo.currency for entry in queue.entries if entry.memo}
    if None not in stated:
        return None
    mentions = Counter(code for text in _texts(queue, sheets) for code in set(mentioned_in(text)))
    if code := next((code for code, _ in mentions.most_common() if code not in stated), None):
        return Translation(code, "guess: for rows that name none; the files mention it most")
    return Translation("USD", "fill in: the currency of the rows that name none", applies=False)


def mentioned_in(text: str) -> list[str]:
    return [SIGNS.get(mark, mark) for mark in _MENTION.findall(text)]


def _texts(queue: Queue, sheets: Sequence[Sheet]) -> Iterator[str]:
    for sheet in sheets:
        yield from (" ".join([header, *values[:100]]) for header, values in sheet.values.items())
    yield from plain_texts(queue)
