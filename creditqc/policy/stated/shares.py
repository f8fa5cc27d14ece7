"""The percentage of the fee that a line's attachments grant."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from creditqc.domain.claims import Claim, Field
from creditqc.domain.memo import Attachment
from creditqc.policy.stated.text import DIGITS, IN_WORDS, NOT_A_FACT, PER_CENT, Excerpt, number

_FRACTIONS = {"tenth": 10, "fifth": 20, "quarter": 25, "half": 50}
_SHARE = re.compile(
    rf"(?i)({DIGITS}|\b(?:{IN_WORDS})){PER_CENT}"
    rf"|\b({'|'.join(_FRACTIONS)})(?=\s(?:of\s)?(?:[\w'’]+\s){{1,3}}(?:fee|charge|subscr|bill))"
)
_GRANTS = re.compile(
    r"(?i)credit|refund|rebate|confirm|agree[ds]?\b|approv|grant|entitled|\b(?:back|off|due|owed)\b"
)
# Of this case: "that earns 10%". A contract's scale uses the same verbs, and grants nothing.
_EARNED = re.compile(
    r"(?i)\b(?:that|this|which|it|the|they|your?)(?:['’]\w+)?\s(?:[\w'’]+\s){0,2}"
    r"(?:earn(?:s|ed)?|qualif(?:y|ies|ied) for|eligible for)\b"
    r"|\bwe(?:['’](?:ll|re)|\s(?:will|are))\s(?:giv|allow|waiv|deduct)"
)
_A_SCALE = re.compile(
    r"(?i)\b(?:or (?:more|longer)|at least|(?:more|longer|less) than|exceed\w*|when\w*|once|only"
    r"|any|each|every|(?:an|no) (?:outage|incident)|outages|incidents)\b"
)
_OF_SOMETHING_ELSE = re.compile(r"(?i)\b(?:vat|gst|tax|discount\w*|interest|restocking)\b")
_A_BAND = re.compile(r"(?i)\b(?:below|under|above|over|up to|at most|maximum|capped at)\s+\d?")
_LEAST_AVAILABILITY = 75  # percent; short of the whole, a figure above this is no share


def shares_granted(attachments: Sequence[Attachment]) -> list[Claim]:
    """With any smaller share that is named beside them, since that may be the one granted."""
    named = [share for attachment in attachments for share in _named(attachment)]
    granted = {figure for excerpt, figure in named if _is_granted(excerpt)}
    return [
        excerpt.claim(Field.SHARE, figure)
        for excerpt, figure in named
        if granted and figure <= max(granted)
    ]


def _is_granted(share: Excerpt) -> bool:
    sentence = share.around()
    is_earned = _EARNED.search(share.before(clause=True)) and not _A_SCALE.search(sentence)
    return bool(is_earned or _GRANTS.search(sentence))


def _named(attachment: Attachment) -> Iterator[tuple[Excerpt, Decimal]]:
    for found in _SHARE.finditer(attachment.text):
        excerpt = Excerpt(attachment, *found.span())
        figure = number(found[1]) if found[1] else Decimal(_FRACTIONS[found[2].casefold()])
        clause = excerpt.around(clause=True)
        beside = f"{excerpt.before(clause=True)[-15:]} {excerpt.after(clause=True)[:12]}"
        is_a_share = figure <= _LEAST_AVAILABILITY or (figure == 100 and _GRANTS.search(clause))
        if is_a_share and not (
            NOT_A_FACT.search(clause) or _A_BAND.search(clause) or _OF_SOMETHING_ELSE.search(beside)
        ):
            yield excerpt, figure
