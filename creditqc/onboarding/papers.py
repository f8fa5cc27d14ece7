"""A quick look at the attachments that are plain text, with no reader."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from creditqc.domain.memo import Queue
from creditqc.domain.text import decode

_PLAIN_FILES = (".txt", ".eml", ".html", ".csv")
_MOST_FILES, _MOST_BYTES = 200, 20_000
_COMPANY = re.compile(
    r"(?:[A-Z][\w'-]* (?:& )?){0,4}[A-Z][\w'-]*,? "
    r"(?:Ltd|Limited|Inc|LLC|LLP|Corp|Corporation|PLC|plc|GmbH|AG|BV|B\.V|SAS|AB|ApS|Oy)\b"
)
_FEWEST_FILES = 3


def plain_texts(queue: Queue) -> Iterator[str]:
    paths = (file for file in queue.originals.values() if isinstance(file, Path))
    for path in islice((p for p in paths if p.suffix.lower() in _PLAIN_FILES), _MOST_FILES):
        with path.open("rb") as file:
            yield decode(file.read(_MOST_BYTES))


def our_name(queue: Queue) -> str | None:
    """The company that the most files name, of those that are no customer."""
    memos = [entry.memo for entry in queue.entries if entry.memo]
    names = {m.customer for m in memos} | {bill.customer for m in memos for bill in m.invoices}
    customers = set(map(_start, filter(None, names)))
    named: Counter[str] = Counter(
        name for text in plain_texts(queue) for name in set(_COMPANY.findall(text))
    )
    for name, files in sorted(named.items(), key=lambda pair: (-pair[1], pair[0])):
        if files >= _FEWEST_FILES and not any(start in name.casefold() for start in customers):
            return name
    return None


def _start(name: str) -> str:
    return " ".join(name.casefold().split()[:2])
