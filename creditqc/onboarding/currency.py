"""Guess the home currency, which many systems leave blank."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from creditqc.domain.memo import Queue
from creditqc.domain.money import SIGNS
from creditqc.domain.text import decode
from creditqc.onboarding.mapping_draft import Translation
from creditqc.onboarding.survey import Sheet

_MENTION = re.compile(
    rf"[{''.join(SIGNS)}]|\b(?:USD|EUR|GBP|CAD|AUD|NZD|CHF|SEK|NOK|DKK|INR|ZAR|SGD)\b"
)
_PLAIN_FILES = (".txt", ".eml", ".html", ".csv")
_MOST_FILES, _MOST_BYTES = 200, 20_000


def home_currency(queue: Queue, sheets: Sequence[Sheet]) -> Translation | None:
    """None if every memo has a currency. One that some memo states is not the one left blank."""
    stated = {entry.memo.currency for entry in queue.entries if entry.memo}
    if None not in stated:
        return None
    marks = (mark for text in _texts(queue, sheets) for mark in set(_MENTION.findall(text)))
    mentions = Counter(SIGNS.get(mark, mark) for mark in marks)
    if code := next((code for code, _ in mentions.most_common() if code not in stated), None):
        return Translation(code, "guess: for rows that name none; the files mention it most")
    return Translation("USD", "fill in: the currency of the rows that name none", applies=False)


def _texts(queue: Queue, sheets: Sequence[Sheet]) -> Iterator[str]:
    for sheet in sheets:
        yield from (" ".join([header, *values[:100]]) for header, values in sheet.values.items())
    paths = (file for file in queue.originals.values() if isinstance(file, Path))
    for path in islice((p for p in paths if p.suffix.lower() in _PLAIN_FILES), _MOST_FILES):
        with path.open("rb") as file:
            yield decode(file.read(_MOST_BYTES))
