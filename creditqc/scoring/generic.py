"""The `phrase-generic` arm's patterns: keywords of which none fits just one corpus attachment.

They are frozen in generic.json, so that the arm stays put when the keywords are tuned.
"""

import json
from functools import cache
from pathlib import Path

from creditqc.readers.keywords import Pattern


@cache
def frozen() -> tuple[Pattern, ...]:
    pairs = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
    return tuple(Pattern(reason, regex) for reason, regex in pairs)
