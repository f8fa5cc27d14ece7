"""The second opinion: logistic regression on the words and fragments of words in a passage."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_WORD = re.compile(r"[^\W\d_]+")


def grams(masked: str) -> set[str]:
    words = _WORD.findall(masked)
    pairs = {f"{first} {second}" for first, second in pairwise(words)}
    padded = [f"<{word}>" for word in words]
    parts = {word[n : n + size] for word in padded for size in (3, 4, 5) for n in range(len(word))}
    return pairs | parts | set(padded)


class Grams:
    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._rows = {gram: n for n, gram in enumerate(stored["grams"].tolist())}
            self._rarity = stored["rarity"].astype(np.float64)
            self._weights = stored["weights"].astype(np.float64)
            self._bias = stored["bias"]

    def chances(self, masked: str) -> NDArray[np.float64]:
        """The chance of each of REASONS."""
        rows = sorted(self._rows[gram] for gram in grams(masked) if gram in self._rows)
        rarity = self._rarity[rows]
        scores = np.exp(rarity @ self._weights[rows] / (np.linalg.norm(rarity) or 1) + self._bias)
        return np.asarray(scores / scores.sum())

    def familiarity(self, masked: str) -> float:
        """The share of the words that the training text has too."""
        words = [word for word in _WORD.findall(masked) if word != "DATE"]
        return sum(f"<{word}>" in self._rows for word in words) / max(len(words), 1)
