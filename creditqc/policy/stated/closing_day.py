"""What the words before a closing day make of it: the last day of service, the first day without,
or only the day on which an agreement runs out."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from creditqc.domain.claims import Channel, Field, Reading, claims_on
from creditqc.domain.memo import Attachment
from creditqc.policy.stated.text import Excerpt

_FILLER = (
    r"[\s:,]*(?:(?:on|the|is|was|of|today|tomorrow|tmrw|(?:mon|tues?|wed|thu|fri|sat|sun)\w*)"
    r"\b[\s,]*)*\Z"
)
_FROM = re.compile(rf"(?i)\b(?:from|wef|w\.e\.f\.?|start(?:s|ing)?|beginning){_FILLER}")
_EFFECTIVE = re.compile(
    rf"(?i)\b(?:effective(?: date)?|eff\.?|t(?:akes?|ook) effect|as (?:of|at)){_FILLER}"
)
_LAST = re.compile(
    r"(?i)\b(?:(?:last|final)\b[\w ]{0,12}\bday\b[\w ]{0,12}|until|till|through|thru|including"
    rf"|after|(?:end|close) of(?: \w+)?|midnight){_FILLER}"
)
_LAST_FOLLOWS = re.compile(
    r"(?i),?\s(?:\w+\s){0,4}(?:last|final)\b[\w ]{0,12}\bday\b|,? inclusive|,? (?:at )?midnight"
)
_RUNS_OUT = re.compile(
    rf"(?i)(?:\b(?:until|till|through|thru|to|expir\w+|end(?:s|ing)?(?: date)?)|\s[-–]){_FILLER}"
)
_DATE = re.compile(r"(?i)\d|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\.? \d")


class Worded(Enum):
    LAST_DAY = auto()
    FIRST_UNUSED_DAY = auto()  # "cancelled with effect from 16 October"
    EFFECTIVE = auto()  # which of the two that is depends on the company
    UNCLEAR = auto()


def how_worded(reading: Reading, attachments: Sequence[Attachment]) -> Worded:
    """A person gives the last day of service, as a model does if the text does not name its day."""
    date = _date_read(reading, attachments)
    if date is None or _LAST.search(date.before()) or _LAST_FOLLOWS.match(date.after()):
        return Worded.LAST_DAY
    day = reading.period_end.day if reading.period_end else 0
    names_it = re.search(rf"(?<!\d)0?{day}(?!\d)", reading.date_quote)
    if not names_it and reading.channel in (Channel.CALL, Channel.REUSED):
        return Worded.LAST_DAY
    # The full stop of "eff." ends no sentence.
    before = date.attachment.text[max(0, date.start - 60) : date.start]
    if _FROM.search(before):
        return Worded.FIRST_UNUSED_DAY
    is_effective = _EFFECTIVE.search(before) or re.match(r"(?i),? effective\b", date.after())
    return Worded.EFFECTIVE if is_effective else Worded.UNCLEAR


def ends_an_agreement(reading: Reading, attachments: Sequence[Attachment]) -> bool:
    date = _date_read(reading, attachments)
    return date is not None and bool(_RUNS_OUT.search(date.before()))


def _date_read(reading: Reading, attachments: Sequence[Attachment]) -> Excerpt | None:
    """From the first word of the date, since a model may quote the words that lead to it too."""
    for claim in claims_on(Field.PERIOD_END, reading.claims):
        for attachment in attachments:
            is_the_one = attachment.id == claim.attachment and claim.quote == reading.date_quote
            if is_the_one and claim.quote and claim.value == str(reading.period_end):
                date = _DATE.search(claim.quote)
                return Excerpt(attachment, claim.start + (date.start() if date else 0), claim.end)
    return None
