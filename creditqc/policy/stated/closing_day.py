"""What the words before a closing day make of it: the last day of service, the first day without,
or only the day on which an agreement runs out."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from enum import Enum, auto

from creditqc.domain.claims import UNEVIDENCED, Channel, Field, Reading, claims_on
from creditqc.domain.memo import Attachment, CreditLine
from creditqc.policy.reasons import NetFormula, ReasonTerms
from creditqc.policy.stated.text import Excerpt
from creditqc.policy.terms import Terms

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
_CREDITED_TO = re.compile(
    rf"(?i)\b(?:credit|refund|unused)\w*\b.*\bfrom\b.*\b(?:to|until|through){_FILLER}"
)
_DATE = re.compile(r"(?i)\d|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\.? \d")


class Worded(Enum):
    LAST_DAY = auto()
    FIRST_UNUSED_DAY = auto()  # "cancelled with effect from 16 October"
    EFFECTIVE = auto()  # which of the two that is depends on the company
    END_OF_THE_CREDIT = auto()  # "we will credit from then to the 31st"
    UNCLEAR = auto()


def closing_day(
    line: CreditLine,
    attachments: Sequence[Attachment],
    terms: Terms,
    reason: ReasonTerms | None,
    reading: Reading | None,
) -> tuple[date | None, bool]:
    """The day, and whether it may be one too late. Where the days left are counted, it is the last
    day of service. A date in an attachment that establishes nothing closes nothing."""
    read = reading.period_end if reading and reading.reason != UNEVIDENCED else None
    day = read or line.period_end
    if day is None or day == date.min or not (reason and reason.net.is_prorated):
        return day, False
    worded = _how_worded(reading, attachments) if reading and read else Worded.EFFECTIVE
    if worded is Worded.END_OF_THE_CREDIT:
        return closing_day(line, attachments, terms, reason, None)
    if worded is Worded.FIRST_UNUSED_DAY and day == line.period_end:
        worded = Worded.EFFECTIVE  # the analyst may have entered it as the last day
    starts_unused = terms.effective_date == "first-unused-day"
    if worded is Worded.FIRST_UNUSED_DAY or (worded is Worded.EFFECTIVE and starts_unused):
        return day - timedelta(1), False
    if worded is Worded.EFFECTIVE:
        return day, read is not None and terms.effective_date is None
    return day, worded is Worded.UNCLEAR and (starts_unused or reason.net is NetFormula.DOWNGRADE)


def _how_worded(reading: Reading, attachments: Sequence[Attachment]) -> Worded:
    """A person gives the last day of service, as a model does if the text does not name its day."""
    found = _date_read(reading, attachments)
    if found and _CREDITED_TO.search(found.before(clause=True)):
        return Worded.END_OF_THE_CREDIT
    if found is None or _LAST.search(found.before()) or _LAST_FOLLOWS.match(found.after()):
        return Worded.LAST_DAY
    day = reading.period_end.day if reading.period_end else 0
    names_it = re.search(rf"(?<!\d)0?{day}(?!\d)", reading.date_quote)
    if not names_it and reading.channel in (Channel.CALL, Channel.REUSED):
        return Worded.LAST_DAY
    # The full stop of "eff." ends no sentence.
    before = found.attachment.text[max(0, found.start - 60) : found.start]
    if _FROM.search(before):
        return Worded.FIRST_UNUSED_DAY
    is_effective = _EFFECTIVE.search(before) or re.match(r"(?i),? effective\b", found.after())
    return Worded.EFFECTIVE if is_effective else Worded.UNCLEAR


def ends_an_agreement(reading: Reading, attachments: Sequence[Attachment]) -> bool:
    found = _date_read(reading, attachments)
    return found is not None and bool(_RUNS_OUT.search(found.before()))


def _date_read(reading: Reading, attachments: Sequence[Attachment]) -> Excerpt | None:
    """From the first word of the date, since a model may quote the words that lead to it too."""
    for claim in claims_on(Field.PERIOD_END, reading.claims):
        for attachment in attachments:
            is_the_one = attachment.id == claim.attachment and claim.quote == reading.date_quote
            if is_the_one and claim.quote and claim.value == str(reading.period_end):
                found = _DATE.search(claim.quote)
                return Excerpt(attachment, claim.start + (found.start() if found else 0), claim.end)
    return None
