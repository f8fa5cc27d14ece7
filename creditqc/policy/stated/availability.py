"""The availability that a line's attachments report, for a reason whose share goes by it."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from creditqc.domain.claims import Claim, Field
from creditqc.domain.memo import Attachment, Period
from creditqc.policy.reasons import AvailabilityBand
from creditqc.policy.stated.text import DIGITS, PER_CENT, Excerpt, number

LEAST = 50  # percent; a figure up to this is more likely a share of the fee, or a tax rate

_PERCENTAGE = re.compile(rf"(?i)({DIGITS}){PER_CENT}")
_AVAILABILITY = re.compile(r"availab|up-?time|disponib|verfügbar|beschikbaar", re.I)
_AN_EDGE = re.compile(r"\b(?:below|under|above|than|between|down to|and)\s+(?:the\s+)?$", re.I)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# A month as a whole, and not as part of a date; or another stretch of time.
_WHEN = re.compile(
    r"(?<!\b\d )(?<!\b\d\d )(?<!\d[snrt][tdh] )\b(Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?"
    r"|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
    r"(?! \d\d?(?:st|nd|rd|th)?\b(?![.,]\d| ?%))"
    r"|(?i:\b(?:(?:previous|prior|earlier) month|month before|quarter|year[- ]to[- ]date|ytd"
    r"|rolling|(?:last|the) year)\b)"
)


def availabilities(
    attachments: Sequence[Attachment],
    bands: Sequence[AvailabilityBand],
    period: Period | None,
    some_units_only: bool,
) -> list[Claim]:
    """Those that can be the period's own. Where the credit is for some of the units, and the text
    is about no other time, a figure that meets the commitment is that of the rest."""
    found = [
        excerpt.claim(Field.AVAILABILITY, figure)
        for attachment in attachments
        for excerpt, figure in _measured(attachment, bands)
        if not _is_of_another_time(excerpt, period)
    ]
    times = (when for attachment in attachments for when in _WHEN.finditer(attachment.text))
    if some_units_only and all(_is_in(when, period) for when in times):
        return [claim for claim in found if share_at(Decimal(claim.value or 0), bands)] or found
    return found


def share_at(figure: Decimal, bands: Sequence[AvailabilityBand]) -> Decimal:
    """That of the lowest band which the figure is below; nothing, if it meets the commitment."""
    missed = [band for band in bands if figure < band.below]
    return min(missed, key=lambda band: band.below).share_pct if missed else Decimal(0)


def _measured(
    attachment: Attachment, bands: Sequence[AvailabilityBand]
) -> Iterator[tuple[Excerpt, Decimal]]:
    """Each percentage that can be a measured one, and is not the policy's own quoted back."""
    edges, shares = {band.below for band in bands}, {band.share_pct for band in bands}
    speaks_of_it = _AVAILABILITY.search(attachment.text)
    for found in _PERCENTAGE.finditer(attachment.text):
        excerpt, figure = Excerpt(attachment, *found.span()), number(found[1])
        is_an_edge = figure == max(edges) or (figure in edges and _AN_EDGE.search(excerpt.before()))
        may_be_a_share = found[1].isdigit() and (figure in shares or not speaks_of_it)
        if LEAST < figure <= 100 and not (is_an_edge or may_be_a_share):
            yield excerpt, figure


def _is_of_another_time(figure: Excerpt, period: Period | None) -> bool:
    """Its clause names a time, and never the period."""
    times = list(_WHEN.finditer(figure.around(clause=True)))
    return bool(period and times) and not any(_is_in(when, period) for when in times)


def _is_in(when: re.Match[str], period: Period | None) -> bool:
    if period is None or when[1] is None:
        return False
    start, end = period.start, period.end
    months_in = (_MONTHS.index(when[1][:3].lower()) + 1 - start.month) % 12
    return months_in <= 12 * (end.year - start.year) + end.month - start.month
