"""The quantity, the amount and the agreed price that the encoder points at."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from creditqc.domain.claims import Claim, Field, Grounds
from creditqc.policy.terms import NetFormula
from creditqc.readers.local import thresholds as at
from creditqc.readers.local.candidates import Number, numbers
from creditqc.readers.local.encoder import Opinion
from creditqc.readers.local.entered import Doubt, Entered, Noted
from creditqc.readers.local.items import names
from creditqc.readers.local.labels import Tag
from creditqc.readers.quantities import units_affected
from creditqc.readers.question import Question, Span
from creditqc.readers.sentences import sentence_around
from creditqc.readers.sums import agreed_price, amounts_granted, said_to_include_tax, sums_named

_SET_BY_THE_EVIDENCE = (Grounds.GOODWILL, Grounds.REBATE, Grounds.PRICE_CORRECTION)
_OTHER_UNIT = re.compile(
    r"(?i) (?:\w+ )?(carton|case|box|pallet|skid|crate|truck|load|day|hour|minute)"
)
_AT = re.compile(r" (?:at|@|x) \W?\Z")  # twelve at £25
_A_COUNT = re.compile(r"(?i)(?<![\w$£€#/-])(?:\d+|(?!one|single)[a-z -]+)")
_OF_A_CREDIT = re.compile(
    r"(?i)credit|refund|allow|offer|settl|agree|grant|approv|giv|knock|back|\bcr\b|\bok|value|total"
)
_THE_REST = re.compile(r"(?i)\b(?:other|remaining) \Z")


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
    own = [one for one in counts if entered.items.is_own(question.text, one.span) is not False]
    if any(one.value == units for one in own) or _is_listed(question, entered, units):
        counts = own  # the rest are those of the memo's other lines
    elif counts and not own and units > 1:
        yield Doubt(Field.QUANTITY, "it counts the memo's other items, and not this one")
        return
    named = [number for number in numbers(question) if number.value == units]
    if not named and not any(one.value == units for one in counts):
        counts = [one for one in counts if one.value < units or one.chance >= at.CERTAIN]
        if entered.formula is not NetFormula.DIFFERENCE:  # an agreed price holds for every unit
            counts += _other_counts(question, entered)
    enough = [one for one in counts if one.value >= units]
    fewer = [one for one in counts if one.value < units]
    # "One carton was crushed, and 12 flasks broke" is not a count of one.
    if same := [_other_unit(question, number.span) for number in named]:
        fewer = [one for one in fewer if _other_unit(question, one.span) in (None, *same)]
    what = "the number of units affected, which is fewer than the line credits"
    yield from _weighed(question, Field.QUANTITY, enough, fewer, what)


def _other_counts(question: Question, entered: Entered) -> Iterator[Pointed]:
    """Where a text nowhere has the line's count, one that the encoder passed over matters too: a
    number beside the item's name, or what "the other eight" leave of those billed."""
    text = question.text
    for number in numbers(question):
        start, end = number.span
        if not _A_COUNT.fullmatch(text, start, end) or _other_unit(question, number.span):
            continue
        first, last = sentence_around(text, number.span)
        around = text[max(first, start - 30) : min(last, end + 20)]
        if _THE_REST.search(text, first, start):
            if entered.billed and entered.billed > number.value:
                yield Pointed(at.LONE_RIVAL, entered.billed - number.value, number.span)
        elif number.value and text[start:end] not in entered.item and names(entered.item, around):
            yield Pointed(at.LONE_RIVAL, number.value, number.span)


def _is_listed(question: Question, entered: Entered, figure: Decimal) -> bool:
    """Beside the name of the line's own item, and apart from the memo's other items."""
    same = (number for number in numbers(question) if number.value == figure)
    return any(entered.items.is_own(question.text, number.span) for number in same)


def _other_unit(question: Question, number: Span) -> str | None:
    """What a number counts, if that is time or packing and the item is not sold by it."""
    word = _OTHER_UNIT.match(question.text, number[1])
    return word[1].lower() if word and word[1].lower() not in question.item.lower() else None


def _amount(question: Question, opinion: Opinion, entered: Entered) -> Iterator[Noted]:
    def has_tax(one: Pointed) -> bool:
        stated = said_to_include_tax(question, _claim(question, Field.AMOUNT, one))
        return bool(stated) or opinion.chance(one.span, Tag.GROSS) >= at.CERTAIN

    def is_the_credit(one: Pointed) -> bool:
        return entered.is_gross(one.value) or (entered.is_net(one.value) and not has_tax(one))

    def is_the_rate(one: Pointed) -> bool:
        return one.value == entered.price and bool(_AT.search(question.text[: one.span[0]][-8:]))

    sums = _seconded(_pointed(question, opinion, Tag.AMOUNT, Tag.GROSS), amounts_granted(question))
    same = sorted(
        filter(is_the_credit, sums),
        key=lambda one: not (one.chance >= at.LIKELY and entered.is_net(one.value)),
    )
    plain = agreed_price(question)
    prices = {*entered.prices(Decimal(plain.value or 0) if plain else None), *entered.shared.prices}
    other = [
        one for one in sums if not (is_the_credit(one) or one.value in prices or is_the_rate(one))
    ]
    if entered.formula is not NetFormula.STATED:  # a bare whole number is more likely a count
        money = {Decimal(claim.value or 0) for claim in sums_named(question)}
        other = [one for one in other if one.chance >= at.LIKELY or one.value in money]
    larger = [one for one in other if one.value > entered.line.gross]
    smaller = [one for one in other if one not in larger]
    if entered.units is not None:  # the count sets the amount, and talk of other money does not
        smaller = [
            one for one in smaller if one.chance >= at.CERTAIN or _is_of_a_credit(question, one)
        ]
    if same or larger:  # then the sums of the memo's other lines are no rivals
        smaller = [one for one in smaller if one.value not in entered.shared.sums]
    what = "the amount agreed, which is less than the line credits"
    if entered.formula is NetFormula.STATED and not same and not smaller:
        smaller, larger, what = larger, [], "the amount agreed, which the line does not credit"
    for noted in _weighed(question, Field.AMOUNT, same or larger, smaller, what):
        if isinstance(noted, Doubt) and noted.sure and has_tax(smaller[0]):
            gross = _claim(question, Field.GROSS, smaller[0])
            noted = Doubt(noted.field, noted.why, (*noted.sure, gross))
        yield noted


def _is_of_a_credit(question: Question, figure: Pointed) -> bool:
    return bool(_OF_A_CREDIT.search(question.text, *sentence_around(question.text, figure.span)))


def price_agreed(question: Question, opinion: Opinion, entered: Entered) -> Iterator[Noted]:
    prices = _pointed(question, opinion, Tag.AGREED_PRICE)
    if plain := agreed_price(question):
        prices.insert(0, Pointed(1.0, Decimal(plain.value or 0), (plain.start, plain.end)))
    prices = [one for one in prices if entered.items.is_own(question.text, one.span) is not False]
    if named := _price_named(question, entered):
        prices = sorted([*prices, Pointed(at.LIKELY, named.value, named.span)], reverse=True)
    stated = entered.line.agreed_price
    if stated is None and prices:  # the policy works the amount out from the price that is read
        stated = prices[0].value if prices[0].chance >= at.CERTAIN else entered.implied_price
    same = [one for one in prices if one.value == stated]
    other = [one for one in prices if one not in same]
    if same and same[0].chance >= at.LIKELY:
        other = [one for one in other if one.value != entered.price]
    return _weighed(question, Field.AGREED_PRICE, same, other, "the price agreed")


def _price_named(question: Question, entered: Entered) -> Number | None:
    """The price that the line corrects to, in a text that names none between it and that billed."""
    agreed, billed = entered.line.agreed_price or entered.implied_price, entered.price
    if agreed is None or billed is None:
        return None
    money = {Decimal(claim.value or 0) for claim in sums_named(question)}
    own = [
        number
        for number in numbers(question)
        if entered.items.is_own(question.text, number.span) is not False
        and (number.value in money or re.search(r"[.,]\d\d$", question.text[slice(*number.span)]))
    ]
    if any(agreed < number.value < billed for number in own):
        return None
    return next((number for number in own if number.value == agreed < billed), None)
