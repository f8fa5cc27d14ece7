"""A figure in an attachment, with the words on either side of it."""

import re
from dataclasses import dataclass
from decimal import Decimal

from text_to_num import text2num

from creditqc.domain.claims import Claim, Field
from creditqc.domain.memo import Attachment

_UNITS = "one|two|three|four|five|six|seven|eight|nine"
IN_WORDS = (
    rf"(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ](?:{_UNITS}))?"
    rf"|(?:thir|four|fif|six|seven|eigh|nine)teen|ten|eleven|twelve|{_UNITS}"
)
PER_CENT = r"\s?(?:%|per\s?cent\b|pct\b)"
# Between two figures, a comma parts the cells of a table if the second has a decimal point.
DIGITS = r"(?<![\w.])(?:(?<!\d,)\d{1,3}(?:[.,]\d+)?|\d{1,3}\.\d+)"

# What someone wants, supposes or denies is not what happened or was granted.
NOT_A_FACT = re.compile(
    r"(?i)\b(?:ask(?:s|ed|ing)?|request\w*|claim(?:s|ed|ing)?|want\w*|like|please|expect\w*|hop\w+"
    r"|demand\w*|seek\w*|reckon\w*|says?|said|if|unless|would|could|might|maybe|perhaps|not|never"
    r"|cannot|\w+n['’]t|declin\w+|refus\w+|instead of|rather than)\b|\?"
)

_REACH = 250  # characters
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n(?![a-z\d])|(?<![a-z,])\n")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|[,;]\s|\s(?:but|so)\s")


@dataclass(frozen=True, slots=True)
class Excerpt:
    attachment: Attachment
    start: int
    end: int

    def before(self, *, clause: bool = False) -> str:
        """The words since its sentence, or its clause, began."""
        text = self.attachment.text[max(0, self.start - _REACH) : self.start + 1]
        return (_CLAUSE_END if clause else _SENTENCE_END).split(text)[-1][:-1]

    def after(self, *, clause: bool = False) -> str:
        text = self.attachment.text[self.end - 1 : self.end + _REACH]
        return (_CLAUSE_END if clause else _SENTENCE_END).split(text)[0][1:]

    def around(self, *, clause: bool = False) -> str:
        return f"{self.before(clause=clause)} {self.after(clause=clause)}"

    def claim(self, field: Field, value: Decimal) -> Claim:
        quote = self.attachment.text[self.start : self.end]
        return Claim(field, str(value), self.attachment.id, self.start, self.end, quote)


def number(words: str) -> Decimal:
    """The value of what DIGITS or IN_WORDS matched."""
    if words[0].isdigit():
        return Decimal(words.replace(",", "."))
    return Decimal(text2num(words.casefold().replace("-", " "), "en"))
