"""Telling one firm's name in another spelling."""

import re
from collections.abc import Iterable

LEGAL_FORM = (
    r"Ltd|Limited|LLC|LLP|Inc|Incorporated|Corp|Corporation|Co|PLC|plc|GmbH|AG|KG|BV|B\.V|NV|N\.V"
    r"|SA|S\.A|SAS|SARL|SL|S\.L|SpA|Srl|Pty|Pte|Pvt|AB|Oy"
)
_TELLS_NOTHING = re.compile(rf"(?i)\b(?:{LEGAL_FORM}|the|and)\b|['’]s\b")


def is_one_of(name: str, names: Iterable[str]) -> bool:
    """Whole or in part, but word for word: a customer may share one word of the seller's name."""
    return any(_words(name) <= _words(whole) for whole in names)


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", _TELLS_NOTHING.sub(" ", name).casefold()))
