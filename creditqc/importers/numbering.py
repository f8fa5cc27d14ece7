"""Documents' numbers as people write them in a log or a file's name: CN-1042, cn1042 or 1042."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

Parts = tuple[str, ...]


class Numbers:
    def __init__(self, numbers: Iterable[str]) -> None:
        self._by_parts: dict[Parts, list[str]] = defaultdict(list)
        self._by_serial: dict[str, list[str]] = defaultdict(list)
        for number in dict.fromkeys(numbers):
            if parts := parts_of(number):
                self._by_parts[parts].append(number)
                self._by_serial[parts[-1].lstrip("0")].append(number)

    def written_as(self, text: str) -> str | None:
        """The one number that is the text in other case or punctuation, or ends in its digits."""
        alike = self._by_parts.get(parts_of(text), [])
        if text in alike:
            return text
        if not alike and text.isdecimal():
            alike = self._by_serial.get(text.lstrip("0"), [])
        return alike[0] if len(alike) == 1 else None

    def starting(self, path: str) -> list[str] | None:
        """The number that starts the path, in which a `/` can be written as `_` or `-`. None if
        there is none, and empty if it could be any of several."""
        if alike := self._starting(parts_of(path)):
            return alike if len(alike) == 1 else [n for n in alike if path.startswith(n)]
        return None

    def inside(self, name: str) -> list[str]:
        """Each number that stands in the name with its letters."""
        parts = parts_of(name)
        inside = (self._starting(parts[at:]) for at, part in enumerate(parts) if part.isalpha())
        return list(dict.fromkeys(alike[0] for alike in inside if len(alike) == 1))

    def _starting(self, parts: Parts) -> list[str]:
        """The longest number wins, so CN-1-2.pdf is not CN-1's if there is a CN-1-2."""
        for length in range(len(parts), 0, -1):
            if alike := self._by_parts.get(parts[:length]):
                return alike
        return []


def parts_of(text: str) -> Parts:
    return tuple(re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFC", text).casefold()))
