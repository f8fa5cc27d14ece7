"""The `local` reader: a small model on the CPU, with no key, no server and no download."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from creditqc.readers.local.reader import LocalReader


def load(home: Path) -> "LocalReader":
    """The reader. Its weights ship in the wheel, so it keeps nothing under `home`."""
    return _shipped()


@cache
def _shipped() -> "LocalReader":
    from creditqc.readers.local.reader import LocalReader  # ONNX Runtime is slow to import

    return LocalReader()
