"""How many days without service a line's attachments count. Days are never counted from dates."""

import re
from collections.abc import Iterator, Sequence

from creditqc.domain.claims import Claim, Field
from creditqc.domain.memo import Attachment
from creditqc.policy.stated.text import IN_WORDS, NOT_A_FACT, Excerpt, number

_DAYS = re.compile(
    rf"(?i)(?<![\w.,/:-])(\d{{1,3}}|{IN_WORDS})[\s-](?:(?:calendar|full|whole|qualifying)\s)?days?\b"
)
_OF_AN_OUTAGE = re.compile(
    r"(?i)\b(?:down(?:time)?|outage|out|offline|without|unusable|unavailable|lost|credit\w*"
    r"|owe[ds]?|qualif\w+)\b|w/o"
)
_LEADS_TO_ANOTHER_COUNT = re.compile(
    r"(?i)\b(?:within|about|around|roughly|nearly|almost|least|than|to|over|every|next|first|in"
    r"|after|net|of the|or|took|minimum(?: of)?)\s\Z"
)
_IS_ANOTHER_COUNT = re.compile(
    r"(?i)['’]?\s(?:ago|later|earlier|ahead|before|after|late|notice|or|from|terms|a week)\b"
)


def days_down(attachments: Sequence[Attachment]) -> Iterator[Claim]:
    for attachment in attachments:
        for found in _DAYS.finditer(attachment.text):
            excerpt = Excerpt(attachment, *found.span())
            if _counts_an_outage(excerpt):
                yield excerpt.claim(Field.DAYS_DOWN, number(found[1]))


def _counts_an_outage(days: Excerpt) -> bool:
    sentence = days.around()
    return bool(_OF_AN_OUTAGE.search(sentence)) and not (
        NOT_A_FACT.search(sentence)
        or _LEADS_TO_ANOTHER_COUNT.search(days.before())
        or _IS_ANOTHER_COUNT.match(days.after())
    )
