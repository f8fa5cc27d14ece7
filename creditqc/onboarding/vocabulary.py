"""The words in vocabulary.toml, and how an export's own are matched with them."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

# Odoo and ERPNext say in a header that the column belongs to a document's lines.
_OF_LINES = re.compile(r"^(?:invoice|order|move)[ _]lines?(?:_ids)?/|\(items\)$", re.IGNORECASE)
_CURRENCY_MARK = re.compile(r" (?:in )?(?:usd|eur|gbp|cad|aud|nzd|chf|sek|nok|dkk|inr|zar|fcy)$")


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def plain_words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold().replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+|%", spaced))


def is_of_lines(header: str) -> bool:
    return bool(_OF_LINES.search(header))


def likeness(header: str, column: str, table: str) -> int | None:
    """0 for the header that is likeliest to be our column, and None for one that is not like it."""
    headers = _vocabulary()["headers"]
    wordings = (headers["invoices" if table == "invoices" else "credits"] | headers["both"]).get(
        column, []
    )
    words = _CURRENCY_MARK.sub("", plain_words(_OF_LINES.sub("", header)))
    words = re.sub(r"\b(\w+) \1\b", r"\1", words)  # as in Invoice: Invoice Number
    if is_of_lines(header) and (column, words) in (("line", "id"), ("item", "name")):
        return 0
    # A header that fits whole comes before any that fits only without its prefix.
    tried = ((w, text) for text in (words, _without_prefix(words, column)) for w in wordings)
    return next((rank for rank, (w, text) in enumerate(tried) if re.fullmatch(w, text)), None)


def _without_prefix(words: str, column: str) -> str:
    """Reports put the name of a record before each of its fields, as in Line Item Quantity."""
    prefixes = _vocabulary()["prefixes"]
    record = "line" if column in prefixes["of_a_line"] else "document"
    rest = re.sub(f"^(?:{prefixes[record]}|{prefixes['custom']}) ", "", words)
    return words if rest in prefixes["too_little"] else rest


def kind_of(text: str) -> str | None:
    """Whether a file's name, or a row's type, speaks of credits, invoices or purchases."""
    kinds, words = _vocabulary()["kinds"], plain_words(text)
    return next(
        (k for k in ("purchases", "credits", "invoices") if re.search(kinds[k], words)), None
    )


def translation(kind: str, word: str) -> str | None:
    wordings: dict[str, str] = _vocabulary()["words"][kind]
    return next((ours for ours, wording in wordings.items() if re.search(wording, word)), None)
