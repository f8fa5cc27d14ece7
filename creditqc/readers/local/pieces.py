"""Splits masked text into the encoder's word pieces.

The `tokenizers` library would do it, but training needs a release of it before 1.0, and 1.0 has
another interface. This way, training and reading run the same few lines.
"""

import unicodedata
from collections.abc import Mapping

from creditqc.readers.local.passages import DATE

FIRST, LAST, UNKNOWN = 1, 2, 3  # the base model's ids
_LONGEST = 20
_UNKNOWN_SCORE = -30.0


class Pieces:
    def __init__(self, scores: Mapping[str, float]) -> None:
        """`scores` has each piece's log-probability, in the order of their ids."""
        self.scores = scores
        self._ids = {piece: n for n, piece in enumerate(scores)}
        self.date = self._ids[DATE]

    def ids(self, masked: str) -> list[int]:
        ids: list[int] = []
        for word in masked.replace(DATE, f" {DATE} ").split():
            plain = unicodedata.normalize("NFKC", word).lower()
            ids += [self.date] if word == DATE else self._likeliest(f"▁{plain}")
        return ids

    def _likeliest(self, word: str) -> list[int]:
        best: list[tuple[float, list[int]]] = [(0.0, [])]  # for each beginning of the word
        for end in range(1, len(word) + 1):
            splits = [(best[-1][0] + _UNKNOWN_SCORE, end - 1, UNKNOWN)]
            for start in range(max(0, end - _LONGEST), end):
                if (piece := word[start:end]) in self._ids:
                    splits.append((best[start][0] + self.scores[piece], start, self._ids[piece]))
            score, start, last = max(splits)
            best.append((score, [*best[start][1], last]))
        return best[-1][1]
