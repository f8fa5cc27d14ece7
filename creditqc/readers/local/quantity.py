"""Whether a text bears out the number of units that a line credits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from creditqc.domain.claims import Claim, Field, Grounds
from creditqc.policy.reasons import NetFormula
from creditqc.readers.contrary import sound_units_in
from creditqc.readers.dates import mentions
from creditqc.readers.local import thresholds as at
from creditqc.readers.local.counted import Counted, Role, counted
from creditqc.readers.local.encoder import Opinion
from creditqc.readers.local.entered import Doubt, Entered, Noted
from creditqc.readers.local.labels import Tag
from creditqc.readers.local.pointed import Pointed, pointed_at, seconded, weighed
from creditqc.readers.local.tables import cell_at
from creditqc.readers.quantities import units_affected
from creditqc.readers.question import Question, Span

_PACKING = re.compile(r"(?i) (?:\w+ )?(carton|ctn|case|box|pallet|skid|crate|truck|load)")
_FEWER = "the number of units affected, which is fewer than the line credits"
_COUNTS = (Role.CREDITED, Role.OF_THE_ITEM, Role.UNKNOWN)
_GOODS = (Grounds.RETURN, Grounds.DAMAGED_GOODS)


def quantity(question: Question, opinion: Opinion, entered: Entered, kind: str) -> Iterator[Noted]:
    if (units := entered.units) is None:
        return
    if kind == Grounds.DAMAGED_GOODS and (span := sound_units_in(question.text)):
        words = question.text[slice(*span)]  # a test can count all that it was sent
        yield Doubt(Field.QUANTITY, f'"{words}" may be said of units that the line credits')
    every = list(counted(question, entered, kind))
    own = [one for one in every if _may_be_own(question, entered, one.span)]
    pointed = _pointed_counts(question, opinion, entered, every)
    if entered.may_be_a_lump:
        yield from _count_of_a_lump(question, entered, own, pointed)
        return
    stated = _stating(question, entered, kind, own, pointed)
    if stated:  # the rest are those of the memo's other lines
        pointed = [one for one in pointed if _may_be_own(question, entered, one.span)]
    fewer = _fewer(question, entered, own, pointed, stated)
    more = [one for one in pointed if one.value > units and one.chance >= at.CERTAIN]
    if stated and not fewer:
        yield stated.claim(question, Field.QUANTITY)
    else:
        # Where the line's own count is nowhere, a larger one cannot outweigh a smaller.
        agreeing = [stated] if stated else [] if fewer else more
        yield from weighed(question, Field.QUANTITY, agreeing, fewer, _FEWER)
    is_all_more = more and all(one.value > units for one in own if one.role in _COUNTS)
    if not (stated or fewer or is_all_more) and _needs_a_count(question, entered, kind):
        why = "it does not count the units that the line credits"
        yield Doubt(Field.QUANTITY, why, quoted=False, unless_shown=True)


def _count_of_a_lump(
    question: Question, entered: Entered, own: Sequence[Counted], pointed: Sequence[Pointed]
) -> Iterator[Claim]:
    """The line has no count to bear out, so the text's is given for the policy to price. Where it
    has a rival, the claim has no value, and no other attachment's count can take its place."""
    credited = [Pointed(at.LIKELY, one.value, one.span) for one in own if one.role is Role.CREDITED]
    found = [one for one in pointed if _may_be_own(question, entered, one.span)] + credited
    of_the_item = [one for one in own if one.role is Role.OF_THE_ITEM]
    if {one.value for one in of_the_item} == {1}:
        found.append(Pointed(at.LIKELY, Decimal(1), of_the_item[0].span))
    best = max((one for one in found if one.value > 0), default=None)
    if best is None or best.chance < at.RIVAL:
        return
    fewer = _fewer(question, entered.for_units(best.value), own, found, best)
    is_sure = best.chance >= at.LIKELY and not any(one.chance >= at.RIVAL for one in fewer)
    claim = best.claim(question, Field.QUANTITY)
    yield claim if is_sure else replace(claim, value=None)


def _may_be_own(question: Question, entered: Entered, span: Span) -> bool:
    return entered.items.is_own(question.text, span) is not False


def _pointed_counts(
    question: Question, opinion: Opinion, entered: Entered, every: Sequence[Counted]
) -> list[Pointed]:
    """Those that the encoder points at or plain English gives, unless they count something else."""
    unfit = {one.span[0] for one in every if one.role in (Role.NO_COUNT, Role.THE_REST)}
    prices = entered.prices(entered.implied_price)
    counts = pointed_at(question, opinion, Tag.QUANTITY)
    billed = pointed_at(question, opinion, Tag.COUNT_BILLED)
    for right in pointed_at(question, opinion, Tag.RIGHT_COUNT)[:3]:
        if right.value in prices:
            continue
        # Where the text does not say what was billed, the invoice does.
        if wrong := next((one for one in billed if one.value > right.value), None):
            span = min(wrong.span[0], right.span[0]), max(wrong.span[1], right.span[1])
            counts.append(Pointed(min(wrong.chance, right.chance), wrong.value - right.value, span))
        elif entered.billed and entered.billed > right.value:
            counts.append(right._replace(value=entered.billed - right.value))
    return [one for one in seconded(counts, [units_affected(question)]) if one.span[0] not in unfit]


def _stating(
    question: Question,
    entered: Entered,
    kind: str,
    own: Sequence[Counted],
    pointed: Sequence[Pointed],
) -> Pointed | None:
    """The words that best give the line's count: outright, as what is left of those billed, or as
    the rows of a table."""
    units, left = entered.units or Decimal(0), (entered.billed or 0) - (entered.units or 0)
    rest = (Role.THE_REST, *(_COUNTS if kind == Grounds.BILLING_ERROR else ()))
    found = [
        one for one in pointed if one.value == units and _may_be_own(question, entered, one.span)
    ]
    # A report on damage counts all that was looked at, so a bare number may be that.
    counts = (Role.CREDITED, Role.OF_THE_ITEM) if kind == Grounds.DAMAGED_GOODS else _COUNTS
    for one in own:
        if one.value == units and one.role in counts:
            found.append(Pointed(at.LIKELY if one.role is Role.CREDITED else 0, units, one.span))
        elif one.value == left and one.role in rest:
            found.append(Pointed(0, units, one.span))
    if len(rows := _dated_rows(question, entered)) == units > 1:
        found.append(Pointed(at.LIKELY, units, (rows[0][0], rows[-1][1])))
    return max(found, default=None)


def _fewer(
    question: Question,
    entered: Entered,
    own: Sequence[Counted],
    pointed: Sequence[Pointed],
    stated: Pointed | None,
) -> list[Pointed]:
    """The counts that rival the line's, the likeliest first."""
    rivals = list(pointed)
    if stated:
        # "One carton was crushed, and 12 flasks broke" is not a count of one.
        same = [_packing(question, one.span) for one in own if one.value == stated.value]
        rivals = [
            one for one in rivals if not same or _packing(question, one.span) in (None, *same)
        ]
        rivals = [one for one in rivals if one.chance >= min(at.RIVAL, stated.chance)]
    if entered.formula is not NetFormula.DIFFERENCE:  # an agreed price holds for every unit
        rivals += _passed_over(entered, own, is_likely=bool(stated and stated.chance >= at.LIKELY))
    return sorted((one for one in rivals if 0 < one.value < (entered.units or 0)), reverse=True)


def _passed_over(entered: Entered, own: Sequence[Counted], *, is_likely: bool) -> Iterator[Pointed]:
    """Counts that matter though the encoder does not point at them. Where the line's own count
    `is_likely`, only one that is said to be credited does."""
    is_beside = any(one.value == entered.units and one.role is Role.OF_THE_ITEM for one in own)
    for one in own:
        if one.role is Role.CREDITED:
            yield Pointed(at.RIVAL, one.value, one.span)
        elif one.role is Role.OF_THE_ITEM and not (is_likely or is_beside):
            yield Pointed(at.LONE_RIVAL, one.value, one.span)
        elif one.role is Role.THE_REST and entered.billed and not is_likely:
            yield Pointed(at.LONE_RIVAL, entered.billed - one.value, one.span)


def _needs_a_count(question: Question, entered: Entered, kind: str) -> bool:
    """One unit needs none. A price or an outage holds for every unit unless the text lists them,
    and so does a mistake or a cancellation where the whole invoice line is credited."""
    units = entered.units or 0
    if units <= 1 or entered.formula is NetFormula.DIFFERENCE:
        return False
    is_whole = units == entered.billed and kind not in _GOODS
    is_for_all = is_whole or kind == Grounds.SERVICE_CREDIT
    return not is_for_all or 1 < len(_dated_rows(question, entered)) < units


def _dated_rows(question: Question, entered: Entered) -> list[Span]:
    """A table of sites, seats or serial numbers has one for each unit."""
    cells = (cell_at(question.text, mention.span) for mention in mentions(question))
    rows = sorted({cell.row for cell in cells if cell})
    return [row for row in rows if not entered.items.names_only_others(question.text[slice(*row)])]


def _packing(question: Question, number: Span) -> str | None:
    """What a number counts, if that is packing and the item is not sold by it."""
    word = _PACKING.match(question.text, number[1])
    return word[1].lower() if word and word[1].lower() not in question.item.lower() else None
