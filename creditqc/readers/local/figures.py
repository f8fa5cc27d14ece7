"""The quantity, the amount and the agreed price that the encoder points at."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from creditqc.domain.claims import Claim, Field, Grounds
from creditqc.policy.reasons import NetFormula
from creditqc.readers.local import thresholds as at
from creditqc.readers.local.candidates import Number, numbers
from creditqc.readers.local.encoder import Opinion
from creditqc.readers.local.entered import Doubt, Entered, Noted
from creditqc.readers.local.labels import Tag
from creditqc.readers.local.pointed import Pointed, pointed_at, seconded, weighed
from creditqc.readers.local.quantity import quantity
from creditqc.readers.question import Question
from creditqc.readers.sentences import sentence_around
from creditqc.readers.sums import (
    agreed_price,
    amounts_granted,
    prices_called_agreed,
    said_to_include_tax,
    sums_named,
)

_GRANTED = (Grounds.GOODWILL, Grounds.REBATE)
_SET_BY_THE_EVIDENCE = (*_GRANTED, Grounds.PRICE_CORRECTION)
_AT = re.compile(r" (?:at|@|x) \W?\Z")  # twelve at £25
_OF_A_CREDIT = re.compile(
    r"(?i)credit|refund|allow|offer|settl|agree|grant|approv|giv|knock|back|\bcr\b|\bok|value|total"
)


def figures(question: Question, opinion: Opinion, entered: Entered, kind: str) -> list[Noted]:
    noted = [*quantity(question, opinion, entered, kind), *_amount(question, opinion, entered)]
    if kind == Grounds.PRICE_CORRECTION:
        noted += price_agreed(question, opinion, entered)
    fields = {one.field for one in noted}
    if not fields & {Field.AMOUNT, Field.AGREED_PRICE} and (sums := sums_named(question)):
        noted += sums
        if kind in _GRANTED and [entered.line.net] == [Decimal(one.value or 0) for one in sums]:
            noted += _the_only_sum(question, sums[0])
        elif kind in _SET_BY_THE_EVIDENCE:
            why = "it names money, and it is not clear what is agreed"
            noted.append(Doubt(Field.AMOUNT, why, quoted=False))
    return noted


def _the_only_sum(question: Question, named: Claim) -> list[Claim]:
    amount = replace(named, field=Field.AMOUNT)
    return [amount, *filter(None, [said_to_include_tax(question, amount)])]


def _amount(question: Question, opinion: Opinion, entered: Entered) -> Iterator[Noted]:
    def has_tax(one: Pointed) -> bool:
        stated = said_to_include_tax(question, one.claim(question, Field.AMOUNT))
        return bool(stated) or opinion.chance(one.span, Tag.GROSS) >= at.CERTAIN

    def is_the_credit(one: Pointed) -> bool:
        return entered.is_gross(one.value) or (entered.is_net(one.value) and not has_tax(one))

    def is_the_rate(one: Pointed) -> bool:
        return one.value == entered.price and bool(_AT.search(question.text[: one.span[0]][-8:]))

    sums = seconded(pointed_at(question, opinion, Tag.AMOUNT, Tag.GROSS), amounts_granted(question))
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
    is_named = any(entered.is_net(number.value) for number in numbers(question))
    for noted in weighed(question, Field.AMOUNT, same or larger, smaller, what):
        if isinstance(noted, Doubt) and is_named and smaller[0].value > entered.line.gross:
            noted = replace(noted, sure=())  # it may be the sum of which the credit is a share
        elif isinstance(noted, Doubt) and noted.sure and has_tax(smaller[0]):
            gross = smaller[0].claim(question, Field.GROSS)
            noted = Doubt(noted.field, noted.why, (*noted.sure, gross))
        yield noted


def _is_of_a_credit(question: Question, figure: Pointed) -> bool:
    return bool(_OF_A_CREDIT.search(question.text, *sentence_around(question.text, figure.span)))


def price_agreed(question: Question, opinion: Opinion, entered: Entered) -> Iterator[Noted]:
    entered = _spread_over_its_units(question, entered)
    prices = pointed_at(question, opinion, Tag.AGREED_PRICE)
    if plain := agreed_price(question):
        prices.insert(0, Pointed(1.0, Decimal(plain.value or 0), (plain.start, plain.end)))
    prices = [one for one in prices if entered.items.is_own(question.text, one.span) is not False]
    if named := _price_named(question, opinion, entered):
        prices = [one for one in prices if one.value != entered.price]
        prices = sorted([*prices, Pointed(at.LIKELY, named.value, named.span)], reverse=True)
    stated = entered.line.agreed_price
    if stated is None and prices:  # the policy works the amount out from the price that is read
        stated = prices[0].value if prices[0].chance >= at.CERTAIN else entered.implied_price
    same = [one for one in prices if one.value == stated]
    other = [one for one in prices if one not in same]
    if same and same[0].chance >= at.LIKELY:  # a quote's row has the count and the total too
        row = (entered.price, entered.line.quantity, same[0].value * (entered.line.quantity or 0))
        other = [one for one in other if one.value not in row]
    yield from weighed(question, Field.AGREED_PRICE, same, other, "the price agreed")
    if words := _higher_price(question, entered, stated):
        yield Doubt(Field.AGREED_PRICE, f'"{words}" may be an agreed price above the one billed')


def _spread_over_its_units(question: Question, entered: Entered) -> Entered:
    """A lump sum implies a price for each number of units. The first that the text names counts."""
    if not entered.may_be_a_lump:
        return entered
    named, billed = {number.value for number in numbers(question)}, entered.billed or Decimal(1)
    counts = sorted(value for value in named if 1 < value < billed and value % 1 == 0)
    spread = map(entered.for_units, (Decimal(1), billed, *counts))
    return next((one for one in spread if one.implied_price in named), entered)


def _higher_price(question: Question, entered: Entered, lower: Decimal | None) -> str | None:
    """One that is called agreed, or that lies as far above the price billed as the line's lies
    below it. From twice the lower price, a sum is more likely the total of several units."""
    billed = entered.price
    if billed is None or lower is None or lower >= billed:
        return None
    agreed = [one for one in prices_called_agreed(question) if Decimal(one.value or 0) < 2 * lower]
    mirrored = [
        one for one in sums_named(question) if Decimal(one.value or 0) == 2 * billed - lower
    ]
    for one in (*agreed, *mirrored):
        value, span = Decimal(one.value or 0), (one.start, one.end)
        is_own = entered.items.is_own(question.text, span) is not False
        if value > billed and is_own and not (entered.is_net(value) or entered.is_gross(value)):
            return one.quote
    return None


def _price_named(question: Question, opinion: Opinion, entered: Entered) -> Number | None:
    """The price that the line corrects to, in a text that names none between it and that billed.
    A bare number can be a price where the price billed is written bare too."""
    agreed, billed = entered.line.agreed_price or entered.implied_price, entered.price
    if agreed is None or billed is None:
        return None
    money = {Decimal(claim.value or 0) for claim in sums_named(question)}
    written = {question.text[slice(*number.span)] for number in numbers(question)}
    are_bare = billed not in money and f"{billed.normalize():f}" in written
    own = [
        number
        for number in numbers(question)
        if entered.items.is_own(question.text, number.span) is not False
        and (
            number.value in money
            or re.search(r"[.,]\d\d$", question.text[slice(*number.span)])
            or (are_bare and number.value != entered.line.quantity)
            or opinion.chance(number.span, Tag.AGREED_PRICE) >= at.LIKELY
        )
    ]
    between = (number for number in own if agreed < number.value < billed)
    if any(opinion.chance(number.span, Tag.AMOUNT) < at.CERTAIN for number in between):
        return None
    return next((number for number in own if number.value == agreed < billed), None)
