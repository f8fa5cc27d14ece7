"""Figures that a formula needs and that no reader is asked for. Code finds them in the text, so
they are the same whatever the reader, and a person's reading takes their place."""

from collections.abc import Sequence

from creditqc.domain.claims import Claim, Field, Reading, Unsure, claims_on
from creditqc.domain.memo import Attachment, Period
from creditqc.policy.reasons import ReasonTerms
from creditqc.policy.stated.availability import availabilities
from creditqc.policy.stated.days_down import days_down
from creditqc.policy.stated.shares import shares_granted

FIELDS = (Field.AVAILABILITY, Field.SHARE, Field.DAYS_DOWN)


def figures_stated(
    reason: ReasonTerms,
    attachments: Sequence[Attachment],
    offered: Reading | Unsure | None,
    period: Period | None,
    *,
    some_units_only: bool,
) -> tuple[Claim, ...]:
    """`some_units_only`: the evidence counts the units credited, and more were billed."""
    own = [claim for claim in offered.claims if not claim.attachment] if offered else []
    found: list[Claim] = []
    for field in reason.figures_needed:
        if field in FIELDS and (persons := claims_on(field, own)):
            found += persons
        elif field is Field.AVAILABILITY:
            found += availabilities(attachments, reason.availability, period, some_units_only)
        elif field is Field.SHARE:
            found += shares_granted(attachments)
        elif field is Field.DAYS_DOWN:
            found += days_down(attachments)
    return tuple(found)
