"""Keeps a line from clearing on a figure or a date that OCR may have misread."""

import re

from creditqc.domain.claims import Field, Statement
from creditqc.domain.memo import Attachment, OcrSpan
from creditqc.extractors import DOUBTFUL

_VALUES = (Field.PERIOD_END, Field.QUANTITY, Field.AMOUNT, Field.AGREED_PRICE, Field.INVOICE)
_REACH = 30  # characters before a word
_FIGURE = re.compile(r"[\d$£€¥₹]")
_BEFORE_A_FIGURE = re.compile(
    r"(?i)(?:[$£€¥₹]|\b(?:of|on|for|qty|quantity|amount|total|date|credit|usd|eur|gbp):?) *\Z"
)
# Times, the numbers of a letterhead and a misread "OK" decide nothing.
_BESIDE_THE_POINT = re.compile(
    r"(?i)(?:\b(?:tel|phone|mobile|fax|iban|sort code|page|(?:vat|company|reg\w*|serial) "
    r"(?:no|number)"
    r"|ticket|case|ref)\b[.:# ]*[A-Z]{0,4}[\d ()+-]*|(?<!\S)(?:\d\d?:\d\d(?::\d\d)?|0K))[.,]?\Z"
)


def smudged_figure(attachment: Attachment, said: Statement) -> str | None:
    """Why the statement cannot be trusted, if it cannot."""
    for word in attachment.ocr:
        if word.confidence < DOUBTFUL and _matters(word, attachment.text, said):
            written = attachment.text[word.start : word.end]
            return f'the scan of {attachment.id} is not legible enough at "{written}"'
    return None


def _matters(word: OcrSpan, text: str, said: Statement) -> bool:
    """A smudge can keep a figure from being found at all, so in an attachment that supports the
    credit a doubtful figure counts outside the claims too, as does a scrawl where one is due."""
    values = [claim for claim in said.claims if claim.field in _VALUES]
    within = [claim for claim in values if word.start < claim.end and claim.start < word.end]
    is_a_figure = bool(_FIGURE.search(text, word.start, word.end))
    if within:
        # Plain words are often doubted, and matter only as a month or as a number in words.
        return is_a_figure or any(
            claim.field is Field.PERIOD_END or not _FIGURE.search(claim.quote) for claim in within
        )
    if not (said.grants or values):
        return False
    start = max(0, word.start - _REACH)
    if is_a_figure:
        return not _BESIDE_THE_POINT.search(text[start : word.end])
    return not word.confidence and bool(_BEFORE_A_FIGURE.search(text[start : word.start]))
