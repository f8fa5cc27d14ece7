"""The numbers in a text that the encoder may be pointing at. Code works out their values."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from creditqc.readers.dates import flatten, mentions
from creditqc.readers.local.tables import CSV_ROW
from creditqc.readers.numerals import SCALE, likeliest
from creditqc.readers.question import Question, Span
from creditqc.readers.references import references
from creditqc.readers.spellings import CARDINAL

_IN_WORDS = {"half a dozen": 6, "half dozen": 6, "dozen": 12, "both": 2, "pair": 2, "couple": 2}
_IN_WORDS |= {"single": 1}
_WORD = rf"(?:{CARDINAL}|hundred|thousand)"
_NUMBER = re.compile(
    rf"(?<![\d.,:])(?:\d{{1,3}}(?:['’]\d{{3}})+(?:[.,]\d+)?|\d{{1,3}}(?: \d{{3}})+,\d\d\b"
    rf"|\d+(?:[.,]\d+)*)(?!:?\d| ?%){SCALE}(?P<dozens> dozen)?"
    rf"|(?<!every )(?<!each )(?<!\bno )"
    rf"\b{_WORD}(?:(?: and |[ -]){_WORD}){{0,7}}\b(?P<dozen> dozen)?"
    rf"|\b(?P<count>{'|'.join(_IN_WORDS)})\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Number:
    value: Decimal
    span: Span


@lru_cache(maxsize=32)
def numbers(question: Question) -> tuple[Number, ...]:
    """Every one that is not a percentage, or a part of a date, a time or an invoice's id."""
    text = list(flatten(question.text))
    days = [dated.span for dated in mentions(question) if not dated.vague]
    for start, end in days + [invoice.span for invoice in references(question)]:
        text[start:end] = " " * (end - start)
    for row in CSV_ROW.finditer(question.text):  # "5,5" is two cells
        cells = "".join(text[row.start() : row.end()])
        text[row.start() : row.end()] = re.sub(r'("[^"]*")|,', lambda part: part[1] or "|", cells)
    found = []
    for match in _NUMBER.finditer("".join(text)):
        words = match[0].casefold()
        value = Decimal(_IN_WORDS[words]) if match["count"] else likeliest(words)
        if value is not None:
            found.append(
                Number(value * (12 if match["dozens"] or match["dozen"] else 1), match.span())
            )
    return tuple(found)
