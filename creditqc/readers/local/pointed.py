"""The numbers that the encoder points at, and how one is weighed against its rivals."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from creditqc.domain.claims import Claim, Field
from creditqc.readers.local import thresholds as at
from creditqc.readers.local.candidates import numbers
from creditqc.readers.local.encoder import Opinion
from creditqc.readers.local.entered import Doubt, Noted
from creditqc.readers.local.labels import Tag
from creditqc.readers.question import Question, Span


class Pointed(NamedTuple):
    chance: float
    value: Decimal
    span: Span

    def claim(self, question: Question, field: Field) -> Claim:
        return question.claim(field, self.value, self.span)


def pointed_at(question: Question, opinion: Opinion, *tags: Tag) -> list[Pointed]:
    """The likeliest first."""
    found = (
        Pointed(opinion.chance(one.span, *tags), one.value, one.span) for one in numbers(question)
    )
    return sorted((one for one in found if one.chance >= at.LONE_RIVAL), reverse=True)


def seconded(pointed: list[Pointed], plain: Iterable[Claim | None]) -> list[Pointed]:
    """With the figures that patterns find in plain English: certain if the encoder agrees."""
    for claim in filter(None, plain):
        value = Decimal(claim.value or 0)
        best = max((one for one in pointed if one.value == value), default=None)
        agreed = best and best.chance >= at.RIVAL and best == max(pointed)
        pointed = [
            *pointed,
            Pointed(1.0 if agreed else at.LONE_RIVAL, value, (claim.start, claim.end)),
        ]
    return sorted(pointed, reverse=True)


def weighed(
    question: Question,
    field: Field,
    agreeing: Sequence[Pointed],
    rivals: Sequence[Pointed],
    what: str,
) -> Iterator[Noted]:
    """The likeliest that agrees with the line, and a doubt for the likeliest that does not."""
    agrees = bool(agreeing) and agreeing[0].chance >= at.LIKELY
    if agrees:
        yield agreeing[0].claim(question, field)
    if rivals and (rival := rivals[0]).chance >= (at.RIVAL if agrees else at.LONE_RIVAL):
        sure = rival.chance >= at.CERTAIN and not agrees
        why = f'"{question.text[slice(*rival.span)]}" may be {what}'
        yield Doubt(field, why, (rival.claim(question, field),) if sure else ())
