"""The keyed corpus: 62 invented packets, their key, and the generator that made both."""

from pathlib import Path

from creditqc.corpus.generator import canaries, generate
from creditqc.corpus.key import Family, KeyedMemo, KeyLine

PACKETS = Path(__file__).with_name("packets")
KEY = Path(__file__).with_name("key.csv")

__all__ = ["KEY", "PACKETS", "Family", "KeyLine", "KeyedMemo", "canaries", "generate"]
