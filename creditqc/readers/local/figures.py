"""The quantity, the amount and the agreed price that the encoder points at."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from creditqc.domain.claims import Claim, Field, Grounds
from creditqc.policy.terms import NetFormula
from creditqc.readers.local import thresholds as at
from creditqc.readers.local.candidates import numbers
from creditqc.readers.local.encoder import Opinion
from creditqc.readers.local.entered import Doubt, Entered, Noted
from creditqc.readers.local.labels import Tag
from creditqc.readers.quantities import units_affected
from creditqc.readers.question import Question, Span
from creditqc.readers.sums import agreed_price, amounts_granted, said_to_include_tax, sums_named

_SET_BY_THE_EVIDENCE = (Grounds.GOODWILL, Grounds.REBATE, Grounds.PRICE_CORRECTION)
_PACKING = re.compile(r"(?i) (?:\w+ )?(carton|case|box|pallet|skid|crate|truck|load)")


class Pointed(NamedTuple):
    chance: float
    value: Decimal
    span: Span


def figures(question: Question, opinion: Opinion, entered: Entered, kind: str) -> list[Noted]:
    noted = [*_quantity(question, opinion, entered), *_amount(question, opinion, entered)]
    if kind == Grounds.PRICE_CORRECTION:
        noted += price_agreed(question, opinion, entered)
    fields = {one.field for one in noted}
    if not fields & {Field.AMOUNT, Field.AGREED_PRICE} and (sums := sums_named(question)):
        noted += sums
        if kind in _SET_BY_THE_EVIDENCE:
            why = "it names money, and it is not clear what is agreed"
            noted.append(Doubt(Field.AMOUNT, why, quoted=False))
    return noted


def _pointed(question: Question, opinion: Opinion, *tags: Tag) -> list[Pointed]:
    """The likeliest first."""
    found = (
        Pointed(opinion.chance(one.span, *tags), one.value, one.span) for one in numbers(question)
    )
    return sorted((one for one in found if one.chance >= at.LONE_RIVAL), reverse=True)


def _seconded(pointed: list[Pointed], plain: Iterable[Claim | None]) -> list[Pointed]:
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


def _weighed(
    question: Question,
    field: Field,
    agreeing: Sequence[Pointed],
    rivals: Sequence[Pointed],
    what: str,
) -> Iterator[Noted]:
    """The likeliest that agrees with the line, and a doubt for the likeliest that does not."""
    agrees = bool(agreeing) and agreeing[0].chance >= at.LIKELY
    if agrees:
        yield _claim(question, field, agreeing[0])
    if rivals and (rival := rivals[0]).chance >= (at.RIVAL if agrees else at.LONE_RIVAL):
        sure = rival.chance >= at.CERTAIN and not agrees
        why = f'"{question.text[slice(*rival.span)]}" may be {what}'
        yield Doubt(field, why, (_claim(question, field, rival),) if sure else ())


def _claim(question: Question, field: Field, figure: Pointed) -> Claim:
    return question.claim(field, figure.value, figure.span)


def _quantity(question: Question, opinion: Opinion, entered: Entered) -> Iterator[Noted]:
    if (units := entered.units) is None:
        return
    counts = _pointed(question, opinion, Tag.QUANTITY)
    billed = _pointed(question, opinion, Tag.COUNT_BILLED)
    for right in _pointed(question, opinion, Tag.RIGHT_COUNT)[:3]:
        # Where the text does not say what was billed, the invoice does.
        if wrong := next((one for one in billed if one.value > right.value), None):
            span = min(wrong.span[0], right.span[0]), max(wrong.span[1], right.span[1])
            counts.append(Pointed(min(wrong.chance, right.chance), wrong.value - right.value, span))
        elif entered.billed and entered.billed > right.value:
            counts.append(right._replace(value=entered.billed - right.value))
    counts = _seconded(counts, [units_affected(question)])
    enough = [one for one in counts if one.value >= units]
    fewer = [one for one in counts if one.value < units]
    # "One carton was crushed, and 12 flasks broke" is not a count of one.
    if same := [_packing(question, one.span) for one in numbers(question) if one.value == units]:
        fewer = [one for one in fewer if _packing(question, one.span) in (None, *same)]
    what = "the number of units affected, which is fewer than the line credits"
    yield from _weighed(question, Field.QUANTITY, enough, fewer, what)


def _packing(question: Question, number: Span) -> str | None:
    """What a number counts, if that is something that the item only comes in."""
    word = _PACKING.match(question.text, number[1])
    return word[1].lower() if word and word[1].lower() not in question.item.lower() else None


def _amount(question: Question, opinion: Opinion, entered: Entered) -> Iterator[Noted]:
    def has_tax(one: Pointed) -> bool:
        stated = said_to_include_tax(question, _claim(question, Field.AMOUNT, one))
        return bool(stated) or opinion.chance(one.span, Tag.GROSS) >= at.CERTAIN

    def is_the_credit(one: Pointed) -> bool:
        return entered.is_gross(one.value) or (entered.is_net(one.value) and not has_tax(one))

    sums = _seconded(_pointed(question, opinion, Tag.AMOUNT, Tag.GROSS), amounts_granted(question))
    same = sorted(
        filter(is_the_credit, sums),
        key=lambda one: not (one.chance >= at.LIKELY and entered.is_net(one.value)),
    )
    plain = agreed_price(question)
    prices = entered.prices(Decimal(plain.value or 0) if plain else None)
    other = [one for one in sums if not is_the_credit(one) and one.value not in prices]
    if entered.formula is not NetFormula.STATED:  # a bare whole number is more likely a count
        money = {Decimal(claim.value or 0) for claim in sums_named(question)}
        other = [one for one in other if one.chance >= at.LIKELY or one.value in money]
    larger = [one for one in other if one.value > entered.line.gross]
    smaller = [one for one in other if one not in larger]
    what = "the amount agreed, which is less than the line credits"
    if entered.formula is NetFormula.STATED and not same and not smaller:
        smaller, larger, what = larger, [], "the amount agreed, which the line does not credit"
    for noted in _weighed(question, Field.AMOUNT, same or larger, smaller, what):
        if isinstance(noted, Doubt) and noted.sure and has_tax(smaller[0]):
            gross = _claim(question, Field.GROSS, smaller[0])
            noted = Doubt(noted.field, noted.why, (*noted.sure, gross))
        yield noted


def price_agreed(question: Question, opinion: Opinion, entered: Entered) -> Iterator[Noted]:
    prices = _pointed(question, opinion, Tag.AGREED_PRICE)
    if plain := agreed_price(question):
        prices.insert(0, Pointed(1.0, Decimal(plain.value or 0), (plain.start, plain.end)))
    stated = entered.line.agreed_price
    if stated is None and prices and prices[0].chance >= at.CERTAIN:
        stated = prices[0].value  # the policy works the amount out from it
    same = [one for one in prices if one.value == stated]
    other = [one for one in prices if one not in same]
    if same and same[0].chance >= at.LIKELY:
        other = [one for one in other if one.value != entered.price]
    return _weighed(question, Field.AGREED_PRICE, same, other, "the price agreed")
