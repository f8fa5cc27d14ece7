"""What each whole number in a text counts, as far as the words beside it tell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

from creditqc.domain.claims import Grounds
from creditqc.readers.local.candidates import numbers
from creditqc.readers.local.entered import Entered
from creditqc.readers.local.items import names
from creditqc.readers.local.tables import cell_at
from creditqc.readers.question import Question, Span
from creditqc.readers.sums import sum_spans


class Role(Enum):
    CREDITED = auto()  # "credit the four", "accepted 14", or under a heading such as Short
    OF_THE_ITEM = auto()  # "four probes"
    BILLED = auto()  # or ordered
    THE_REST = auto()  # "the other eight"
    NO_COUNT = auto()  # money, a length of time, or a label such as "carton 9"
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Counted:
    value: Decimal
    span: Span
    role: Role


_LABEL = re.compile(
    r"(?i)(?:[\w$£€#/]-?|\b(?:item|piece|parcel|page|line|carton|room|bay|bin|unit|lot|no\.) )\Z"
)
_LABELS = re.compile(
    r"(?i)\b[a-z]{3,}s(?<!says)(?<!shows) (\d+(?:, \d+)* and \d+)\b"
)  # vans 6 and 9
_MEASURE = re.compile(
    r"(?i)[a-z]{2}|[ -](?:\w+ )?(?:(?:sec|second|min|minute|hour|day|week|month|year|time|degree)s?"
    r"|per ?cent|[ap]m)\b"
)
_CREDITED_BEFORE = re.compile(
    r"(?i)(?<!no )(?<!not )\b(?:credit(?:ed|ing)?|accepted|passed)"
    r"(?::| for| the| that| those| these| just| only| all)* \Z"
)
_CREDITED_AFTER = re.compile(
    r"(?i)(?: (?:are|is|were|was))? (?:accepted(?! \d)|short\b|confirmed|to (?:be )?credit)"
    r"|(?: \w+)? (?:qualif(?:y|ies)|(?:is|are) eligible) for (?:a )?(?:credit|refund)"
)
_CREDITED_HEADING = re.compile(r"(?i)accepted|passed|short|missing|damaged|faulty|credit")
_BILLED_HEADING = re.compile(r"(?i)billed|invoiced|ordered")
_ARRIVED_HEADING = re.compile(r"(?i)received|shipped|delivered|packed|\bok\b|good")
_BILLED_BEFORE = re.compile(r"(?i)\b(?:billed|invoiced|ordered|bought) \Z")
_REST_BEFORE = re.compile(r"(?i)\b(?:other|remaining) \Z")
_REST_AFTER = re.compile(r"(?i) other\b|(?: \w+)? (?:remain|stay|carry on|continue)")
_UNHARMED = re.compile(r"(?i)(?: \w+)?(?: are| were)? (?:unharmed|undamaged|intact|fine|good|ok)\b")
_ARRIVED: dict[str, Role] = {Grounds.RETURN: Role.CREDITED, Grounds.BILLING_ERROR: Role.THE_REST}
_LOOSELY = ("both", "single", "pair", "couple")
_WHAT_FOLLOWS = re.compile(r"(?: ?x\b)?(?:\s(?!(?:and|of|on|in|for|at|to|the)\b)[\w-]+){1,3}")
_TIMES = re.compile(r"(?:[\w-]+ ){1,2}x ?\Z")  # RP-50 x1


def counted(question: Question, entered: Entered, kind: str) -> Iterator[Counted]:
    """A list of labels counts what it lists."""
    text = question.text
    lists = [found.span(1) for found in _LABELS.finditer(text)]
    for start, end in lists:
        yield Counted(Decimal(text.count(",", start, end) + 2), (start, end), Role.UNKNOWN)
    uncounted = {at for span in (*lists, *sum_spans(question)) for at in range(*span)}
    for number in numbers(question):
        is_whole = number.value % 1 == 0 and "." not in text[slice(*number.span)]
        is_a_count = is_whole and number.span[0] not in uncounted
        role = _role(text, number.span, entered.item, kind) if is_a_count else Role.NO_COUNT
        yield Counted(number.value, number.span, role)


def _role(text: str, span: Span, item: str, kind: str) -> Role:
    start, end = span
    before, measure = text[max(0, start - 40) : start], _MEASURE.match(text, end)
    times = _TIMES.search(before)
    if (_LABEL.search(before) and not times) or (measure and not names(item, measure[0])):
        return Role.NO_COUNT
    if (cell := cell_at(text, span)) and text[slice(*cell.span)].strip() == text[start:end]:
        return _role_under(cell.heading, kind)
    is_unharmed = kind == Grounds.DAMAGED_GOODS and _UNHARMED.match(text, end)
    if is_unharmed or _REST_BEFORE.search(before) or _REST_AFTER.match(text, end):
        return Role.THE_REST
    if text[start:end].lower() in _LOOSELY:
        return Role.UNKNOWN
    if _CREDITED_BEFORE.search(before) or _CREDITED_AFTER.match(text, end):
        return Role.CREDITED
    if _BILLED_BEFORE.search(before):
        return Role.BILLED
    beside = times or _WHAT_FOLLOWS.match(text, end)
    return Role.OF_THE_ITEM if beside and names(item, beside[0]) else Role.UNKNOWN


def _role_under(heading: str, kind: str) -> Role:
    """What arrives is credited if it is coming back, and is not if the rest fell short."""
    if _CREDITED_HEADING.search(heading):
        return Role.CREDITED
    if _ARRIVED_HEADING.search(heading):
        return _ARRIVED.get(kind, Role.UNKNOWN)
    return Role.BILLED if _BILLED_HEADING.search(heading) else Role.UNKNOWN
