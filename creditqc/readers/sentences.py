"""The sentence, or the clause, in which some words stand."""

import re

from creditqc.readers.question import Span

# A break before a small letter is only the wrapping of a sentence.
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n(?![> ]*[a-z])\s*")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|[,;] | (?:and|plus|but|&)\s")
_REACH = 160  # characters either side, at most


def sentence_around(text: str, span: Span) -> Span:
    return _around(text, span, _SENTENCE_END)


def clause_around(text: str, span: Span) -> Span:
    return _around(text, span, _CLAUSE_END)


def _around(text: str, span: Span, ends: re.Pattern[str]) -> Span:
    first, last = max(0, span[0] - _REACH), min(len(text), span[1] + _REACH)
    start = max((end.end() for end in ends.finditer(text, first, span[0] + 1)), default=first)
    end = ends.search(text, span[1], last)
    return min(start, span[0]), end.start() if end else last
