"""Finds talk of anything on the never-do list, with the phrases in refusal.toml."""

import tomllib
from functools import cache
from pathlib import Path

import polars as pl


@cache
def _pattern() -> str:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    phrases = "|".join(f"(?:{each})" for kind in listed["phrases"].values() for each in kind)
    return "(?i)" + phrases.replace("{act}", listed["act"]).replace("{done}", listed["done"])


def forbidden(text: pl.Expr) -> pl.Expr:
    """The first forbidden words in each text, or null."""
    return text.str.replace_all(r"\s+", " ").str.strip_chars().str.extract(_pattern(), 0)
