"""Which memos a file is filed under, going by the numbers in its name and its folders' names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from creditqc.importers.numbering import Numbers, Parts, parts_of

_A_CREDIT = re.compile(
    "s?c[nmr]|crn|cred|credit|(?:credit|cr|c)(?:note|memo)|memo|gutschrift|gs|avoir|creditnota"
)
_ANOTHER_PAPER = re.compile(
    "inv|invoice|si|bill|rechnung|facture|po|so|order|quote|contract|ticket|case|rma|grn|dn"
    "|delivery|tracking|job|account|customer|img|image|dsc|photo|scan|doc|screenshot"
)
_FILLERS = ("no", "nr", "num", "number", "ref", "n", "nº", "note")  # as in Credit note no. 1042
# A sum of money, a date, and the mark of a second copy.
_NO_NUMBER = re.compile(
    r"[$£€] ?\d[\d,.]*|(?<!\d)(?:\d{4}(?:[-.]\d\d){2}|\d+[.,]\d\d)(?!\d)|\(\d\d?\)"
)
_SHORT, _LONG = 3, 5  # digits: fewer may be a day or a page, and so many are seldom alike by chance


class Filed(NamedTuple):
    memos: Sequence[str] = ()
    why_not: str = "no number in their names, or their folders' names, is plainly a memo's"


class Filing:
    def __init__(self, memos: Iterable[str], invoices: Iterable[str], years: Iterable[int]) -> None:
        self._series = {memo: _series(parts_of(memo)) for memo in memos}
        self._exact, self._all_series = Numbers(self._series), set(self._series.values())
        self._by_digits: dict[Parts, list[str]] = defaultdict(list)
        for memo in self._series:
            for digits in _short_forms(memo):
                self._by_digits[digits].append(memo)
        self._invoices = {digits for invoice in invoices for digits in _short_forms(invoice)}
        self._years = {str(year + step) for year in years for step in (-1, 0, 1)}

    def of(self, names: Sequence[str]) -> Filed:
        """`names` are a file's folders, the outermost first, and then its own. A number in full, or
        one that is called a credit's, comes before digits alone, which could be anything's."""
        stem = re.sub(r"\.[^\W\d]\w*$", "", names[-1])
        split = [parts_of(_NO_NUMBER.sub(" ", name)) for name in (*names[:-1], stem)]
        called: list[Filed] = []
        for at, parts in enumerate(split):
            if (memos := self._exact.starting("/".join(names[at:]))) is not None:
                return Filed(memos) if memos else _SEVERAL
            called += self._called_a_credit(parts)
            inside = self._exact.inside(names[at]) if at == len(names) - 1 else []
            if memos := [*inside, *(memo for filed in called for memo in filed.memos)]:
                return Filed(list(dict.fromkeys(memos)))
        if called:
            return called[0]
        bare = [f for at, p in enumerate(split, 1) for f in self._bare(p, at < len(split))]
        return next((filed for filed in bare if filed.memos), bare[0] if bare else Filed())

    def _called_a_credit(self, parts: Parts) -> Iterator[Filed]:
        for at, word in _numbers_in(parts):
            is_series = bool(word) and word in self._all_series
            is_all = at == len(parts) - 1 and parts[0] in (word, "credit")
            if is_series or (_A_CREDIT.fullmatch(word) and (len(parts[at]) >= _SHORT or is_all)):
                yield self._with_digits(parts[at:], word if is_series else None)

    def _bare(self, parts: Parts, is_folder: bool) -> Iterator[Filed]:
        for at, word in _numbers_in(parts):
            digits = parts[at] if is_folder and not at else parts[at].lstrip("0")
            if len(digits) >= (_LONG if at else _SHORT) and not _ANOTHER_PAPER.fullmatch(word):
                filed = self._with_digits(parts[at:], None, or_a_year=True)
                if filed.memos or not at:
                    yield filed

    def _with_digits(self, parts: Parts, series: str | None, or_a_year: bool = False) -> Filed:
        """The memo whose digits start `parts`. The longest number wins."""
        is_range = parts[1:] and parts[1].isdecimal() and len(parts[1]) == len(parts[0]) >= _SHORT
        for length in range(len(parts), 0, -1):
            digits = _unpadded(parts[:length])
            memos = [
                m for m in self._by_digits.get(digits, ()) if series in (None, self._series[m])
            ]
            if not memos:
                continue
            if digits in self._invoices:
                return Filed(why_not="the number in their names is an invoice's too")
            if or_a_year and length == 1 and parts[0] in self._years:
                return Filed()
            return _SEVERAL if memos[1:] or (is_range and length == 1) else Filed(memos)
        return Filed(why_not="no memo in the export has the number in their names")


_SEVERAL = Filed(why_not="the number in their names fits several memos")


def _numbers_in(parts: Parts) -> Iterator[tuple[int, str]]:
    """Where each run of digits is, with the word that says what it is, or an empty one."""
    for at, part in enumerate(parts):
        if part.isdecimal():
            words = list(dropwhile(_FILLERS.__contains__, reversed(parts[:at])))
            yield at, words[0] if words and not words[0].isdecimal() else ""


def _series(parts: Parts) -> str:
    """The letters before a number's first digits."""
    return next((word for _, word in _numbers_in(parts)), "")


def _unpadded(parts: Iterable[str]) -> Parts:
    return tuple(part.lstrip("0") for part in parts)


def _short_forms(number: str) -> set[Parts]:
    """RINV/2026/0007 may be written 2026-7, or 0007. An id such as cn_1Nx7 has no short form."""
    digits = tuple(dropwhile(str.isalpha, parts_of(number)))
    if not digits or not all(map(str.isdecimal, digits)):
        return set()
    return {_unpadded(digits), _unpadded(digits[-1:] if len(digits[-1]) >= _SHORT else digits)}
