"""Finds attachments that were filed under the wrong customer.

A reader sees one memo, and can only guess which of the names in a text is a customer's. The input
as a whole says who the customers are.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from creditqc.domain.firms import is_one_of
from creditqc.domain.memo import Entry, Memo
from creditqc.policy.combine import customer_of
from creditqc.readers.parties import name_words

_CAPITALISED = re.compile(r"\b[^\W\d_a-z][^\W\d_]*")
# German gives every noun a capital, as in "Ihrer Praxis".
_ARTICLE = re.compile(
    r"(?i)\b(?:d(?:er|ie|as|em|en|es)|(?:ein|ihr|unser)(?:e[mnrs]?)?|zu[mr]|im) \Z"
)
_LONGEST_NAME = 80  # characters
_SHORTEST_WORD = 4  # letters, to stand for a name by itself
_MOST_CUSTOMERS = 3  # a word in the attachments of more is an ordinary word, or the seller's


def with_other_customers(
    entries: Sequence[Entry], our_names: Collection[str] = ()
) -> tuple[Entry, ...]:
    """With a doubt for each attachment that names another memo's customer, and not its own."""
    customers = _Customers([entry.memo for entry in entries if entry.memo], our_names)

    def doubted(entry: Entry) -> Entry:
        if not (memo := entry.memo) or not (doubts := tuple(_doubts(memo, customers))):
            return entry
        return replace(entry, memo=replace(memo, doubts=(*memo.doubts, *doubts)))

    return tuple(map(doubted, entries))


def _doubts(memo: Memo, customers: "_Customers") -> Iterator[str]:
    for attachment, (ours, text) in _cited(memo).items():
        if other := customers.named_instead_of(ours, text):
            yield f"Attachment {attachment} seems to name {other}, and the credit is to {ours}."


def _cited(memo: Memo) -> dict[str, tuple[str, str]]:
    """The customer and the text, for each attachment that a line rests on."""
    return {
        attachment.id: (ours, attachment.text)
        for line, attachments in zip(memo.lines, memo.attachments_by_line(), strict=True)
        if (ours := customer_of(memo, line))
        for attachment in attachments
    }


class _Customers:
    """The input's customers, by each run of words with which their names begin."""

    def __init__(self, memos: Sequence[Memo], our_names: Collection[str]) -> None:
        self._our_names = our_names
        self._beginning: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for name in {customer_of(memo, line) or "" for memo in memos for line in memo.lines}:
            words = tuple(name_words(name))
            for length in range(1, len(words) + 1):
                self._beginning[words[:length]].add(name)
        self._found: dict[str, list[tuple[str, ...]]] = {}
        self._used_by: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for ours, text in (cited for memo in memos for cited in _cited(memo).values()):
            if text not in self._found:
                self._found[text] = list(self._names_in(text))
            for words in self._found[text]:
                self._used_by[words].add(ours)

    def named_instead_of(self, ours: str, text: str) -> str | None:
        """Two spellings of one name begin alike, so neither is taken for another customer's."""
        own, found = tuple(name_words(ours)), self._found[text]
        if not own or any(words[: len(own)] == own[: len(words)] for words in found):
            return None
        telling = max(filter(self._is_telling, found), key=len, default=None)
        return min(self._beginning[telling]) if telling else None

    def _is_telling(self, words: tuple[str, ...]) -> bool:
        if is_one_of(" ".join(words), self._our_names):
            return False
        is_rare = len(self._used_by[words]) <= _MOST_CUSTOMERS
        return len(words) > 1 or (is_rare and len(words[0]) >= _SHORTEST_WORD)

    def _names_in(self, text: str) -> Iterator[tuple[str, ...]]:
        """At each capital letter, the most words with which some name begins."""
        for word in _CAPITALISED.finditer(text):
            if tuple(name_words(word[0])) in self._beginning:
                words = tuple(name_words(text[word.start() : word.start() + _LONGEST_NAME]))
                while words and words not in self._beginning:
                    words = words[:-1]
                is_a_noun = _ARTICLE.search(text, max(0, word.start() - 10), word.start())
                if words[1:] or (words and not is_a_noun):
                    yield words
