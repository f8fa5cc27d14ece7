"""Tells which of a memo's items a text, or one figure in it, is about."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from creditqc.readers.question import Span
from creditqc.readers.sentences import clause_around, sentence_around
from creditqc.readers.spellings import MONTH

_WORD = re.compile(r"[^\W_]+(?:-\d\w*)?")  # TP-200 is one
_TELLS_NOTHING = re.compile(
    rf"\d+|[^\W\d]{{1,2}}|{MONTH}|may|the|and|for|per|with|each|unit|item|month(?:ly)?|annual"
)


@dataclass(frozen=True, slots=True)
class Items:
    """The words that tell a line's item from those of the other lines on the same attachment."""

    own: frozenset[str]
    others: frozenset[str]

    @classmethod
    def apart(cls, item: str, every: Collection[str]) -> "Items":
        own = _words(item)
        others = _words(" ".join(other for other in every if _words(other) != own))
        # "Router" beside "Router, rugged" has no word of its own, so nothing tells them apart.
        return cls(own - others, others - own) if own - others else cls(frozenset(), frozenset())

    def names_only_others(self, text: str) -> bool:
        return bool(self.others) and self._is_own(text) is False

    def is_own(self, text: str, figure: Span) -> bool | None:
        """By the item in its clause, or else in its sentence. None where these do not tell."""
        if not self.others:
            return None
        for start, end in (clause_around(text, figure), sentence_around(text, figure)):
            around = f"{text[start : figure[0]]} {text[figure[1] : end]}"
            if (own := self._is_own(around)) is not None:
                return own
        return None

    def _is_own(self, text: str) -> bool | None:
        words = _words(text)
        own, others = bool(words & self.own), bool(words & self.others)
        return None if own == others else own


def names(item: str, text: str) -> bool:
    """Whether the text has any telling word of the item's."""
    return bool(_words(item) & _words(text))


def _words(text: str) -> frozenset[str]:
    """Without their endings, so that "batteries" is "battery", and "harnesses" "harness"."""
    words = (word for word in _WORD.findall(text.casefold()) if not _TELLS_NOTHING.fullmatch(word))
    return frozenset(re.sub(r"(?<=..)(?:ie|[esy])+$", "", word) for word in words)
