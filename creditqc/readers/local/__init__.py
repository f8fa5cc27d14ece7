"""The `local` reader: a small model on the CPU, with no key, no server and no download."""

from creditqc.readers.local.reader import load

__all__ = ["load"]
