"""Material that lives beside the checkout, in ../shared, and may not be copied into it."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(name):
    """The path of `name` under ../shared. Skips the calling test where it is absent."""
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is absent: it is not distributed with the project")
    return path
