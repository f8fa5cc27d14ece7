"""The availability that a line's attachments report, for a reason whose share goes by it."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from creditqc.domain.memo import Attachment
from creditqc.policy.amounts.allowance import Allowed, Lacking
from creditqc.policy.amounts.exact import ZERO
from creditqc.policy.terms import AvailabilityBand

LEAST = 50  # percent; a figure up to this is more likely a share of the fee, or a tax rate

_PERCENTAGE = re.compile(r"(?<![\w.,])(\d{2,3}(?:[.,]\d+)?)\s?(?:%|per ?cent\b|pct\b)", re.I)
_AVAILABILITY = re.compile(r"availab|up-?time|disponib|verfügbar|beschikbaar", re.I)
_AN_EDGE = re.compile(r"\b(?:below|under|above|than|between|down to|and)\s+(?:the\s+)?$", re.I)


def share_earned(attachments: Sequence[Attachment], bands: Sequence[AvailabilityBand]) -> Allowed:
    """In percent. Several figures settle it only if they all earn the same share."""
    shares = {_share_at(figure, bands) for _, figure in availabilities(attachments, bands)}
    if len(shares) == 1:
        return shares.pop()
    return Lacking(f"{'one' if shares else 'an'} availability figure in the attachments")


def availabilities(
    attachments: Sequence[Attachment], bands: Sequence[AvailabilityBand]
) -> Iterator[tuple[Attachment, Decimal]]:
    """Each percentage that can be a measured one, and is not the policy's own quoted back."""
    edges, shares = {band.below for band in bands}, {band.share_pct for band in bands}
    for attachment in attachments if bands else ():
        text = attachment.text
        speaks_of_it = _AVAILABILITY.search(text)
        for found in _PERCENTAGE.finditer(text):
            figure = Decimal(found[1].replace(",", "."))
            before = text[max(0, found.start() - 20) : found.start()]
            is_an_edge = figure == max(edges) or (figure in edges and _AN_EDGE.search(before))
            is_whole = found[1].isdigit()
            if is_an_edge or (is_whole and (figure in shares or not speaks_of_it)):
                continue
            if LEAST < figure <= 100:
                yield attachment, figure


def _share_at(figure: Decimal, bands: Sequence[AvailabilityBand]) -> Decimal:
    """That of the lowest band which the figure is below; nothing, if it meets the commitment."""
    missed = [band for band in bands if figure < band.below]
    return min(missed, key=lambda band: band.below).share_pct if missed else ZERO
