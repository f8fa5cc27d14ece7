"""Guess how dates, numbers and rates are written, where one column does not show it."""

import re
from collections import Counter
from collections.abc import Sequence

from creditqc.domain.date_order import USUAL_ORDER
from creditqc.onboarding.currency import mentioned_in
from creditqc.onboarding.survey import Sheet

_DAY_AND_MONTH = re.compile(r"(?m)^(\d\d?)[-/.](\d\d?)[-/.]\d{2,4}\b")


def likelier(key: str, sheets: Sequence[Sheet]) -> str:
    """The value for that key of a mapping."""
    text = "\n".join(v for s in sheets for values in s.values.values() for v in values[:100])
    if key == "dates":
        return "month-first" if _date_order(text) == "md" else "day-first"
    if key == "decimal":
        return "," if re.search(r"(?m)^\W*[\d. ]+,\d\d?\W*$", text) else "."
    return "fraction"


def _date_order(text: str) -> str | None:
    """As the export's other dates have it, or else as is usual with its commonest currency."""
    pairs = [(int(first), int(second)) for first, second in _DAY_AND_MONTH.findall(text)]
    shown = Counter(
        "dm" if first > 12 else "md" for first, second in pairs if max(first, second) > 12
    )
    in_codes = re.sub(r"(?m)^(USA|US Dollar)$", "USD", text)
    usual = Counter(USUAL_ORDER.get(code) for code in mentioned_in(in_codes))
    return next((order for order, _ in (shown or usual).most_common(1)), None)
