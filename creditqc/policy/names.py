"""Whether two names are one person's, however they are written.

In doubt, they are: someone else can look at the memo, and that costs less than a memo which only
its own author has seen.
"""

import re
import unicodedata
from functools import lru_cache

_ADDRESS = re.compile(r"([\w.'+-]+)@[\w.-]+")
_BETWEEN_PEOPLE = re.compile(r"[;&|\n]| and ")
# "van der Berg, Anna" and "Oyelaran, Dele A.", but not "Oyelaran, billing analyst".
_SURNAME_FIRST = re.compile(r"((?:(?:van|von|de[lnr]?|d[aiu]|dos|l[ae]|al|bin) )*[^\s,]+),([^,(]+)")
_ROLE = re.compile(r"controller|analyst|manager|director|accountant|clerk|finance|billing|cfo")
_NO_PART_OF_A_NAME = {"mr", "mrs", "ms", "dr", "prof", "jr", "sr", "ii", "iii", "cpa"}
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\u0131": "i"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})

Words = tuple[str, ...]


@lru_cache(maxsize=4_096)
def plain_name(name: str) -> str:
    """A name for comparing exactly: `D. Oyelaran, billing analyst` is `d oyelaran`."""
    plain = re.split(r"[(\[<]| [-–—/] ", name.casefold().replace(".", " "))[0]
    first, _, rest = plain.partition(",")
    second = rest.partition(",")[0]
    # "Oyelaran, Dele" is a surname and a given name, not a name and a role.
    one_word_each = len(first.split()) == len(second.split()) == 1
    if one_word_each and second.strip() not in ("controller", "analyst", "manager"):
        return f"{second.strip()} {first.strip()}"
    return " ".join(first.split())


@lru_cache(maxsize=4_096)
def same_person(one: str, other: str) -> bool:
    return any(_alike(ours, theirs) for ours in _spellings(one) for theirs in _spellings(other))


def _spellings(text: str) -> set[Words]:
    """The words of each name in the text, and of each email address before its @."""
    text = unicodedata.normalize("NFKC", text).casefold()
    names = [address.partition("+")[0] for address in _ADDRESS.findall(text)]
    for written in _BETWEEN_PEOPLE.split(_ADDRESS.sub("", text)):
        name = written.rpartition("\\")[2]  # a Windows login starts with its domain
        names.append(plain_name(name))
        if (parts := _SURNAME_FIRST.match(name.strip())) and not _ROLE.search(parts[2]):
            names.append(f"{parts[2]} {parts[1]}")
    spelled = (_words(name.translate(way)) for name in names for way in (_UNACCENTED, _UMLAUTS))
    return set(filter(None, spelled))


def _words(name: str) -> Words:
    letters = unicodedata.normalize("NFKD", name)
    plain = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'\u2019")
    return tuple(word for word in re.findall(r"[^\W_]+", plain) if word not in _NO_PART_OF_A_NAME)


def _alike(one: Words, other: Words) -> bool:
    short, long = sorted((one, other), key=len)
    if "".join(short) == "".join(long):
        return True
    if len(short) == 1:
        return short[0] in _logins(long)
    # Every word of the shorter is in the longer, whole or as an initial, and one of them is whole.
    whole = {word for word in short if len(word) > 1 and word in long}
    left = [word for word in long if word not in whole]
    for word in (word for word in short if word not in whole):
        match = next((theirs for theirs in left if _abbreviates(word, theirs)), None)
        if match is None:
            return False
        left.remove(match)
    # A middle initial is no surname: "Dele Adams" is not "Dele A. Oyelaran".
    surname_shared = whole & {short[-1], long[-1]} or _abbreviates(short[-1], long[-1])
    return len(whole) > 1 or bool(whole and surname_shared)


def _abbreviates(one: str, other: str) -> bool:
    """An initial, or a short form such as Chris for Christopher. A number is never shortened."""
    short, long = sorted((one, other), key=len)
    return short == long or (long.isalpha() and len(short) != 2 and long.startswith(short))


def _logins(words: Words) -> set[str]:
    """The single words by which a person of this name can be known."""
    if len(words) == 1:
        return set(words)
    first, last = words[0], words[-1]
    joined = {first + last, last + first, first[0] + last, last + first[0], first + last[0]}
    return joined | {word for word in words if len(word) > 1}
