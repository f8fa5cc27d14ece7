"""Finds a model's talk of what creditqc never does, such as approving: see refusal.toml."""

from functools import cache
from pathlib import Path

import polars as pl

from creditqc.domain.toml import parse_toml


@cache
def _pattern() -> str:
    listed = parse_toml(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    phrases = "|".join(f"(?:{phrase})" for kind in listed["phrases"].values() for phrase in kind)
    return "(?i)" + phrases.replace("{act}", listed["act"]).replace("{done}", listed["done"])


def forbidden(text: pl.Expr) -> pl.Expr:
    """The first forbidden words in each text, or null."""
    return text.str.replace_all(r"\s+", " ").str.strip_chars().str.extract(_pattern(), 0)
