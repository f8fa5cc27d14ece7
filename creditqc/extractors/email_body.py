"""An email carries its body twice, plain and formatted, and the two need not agree."""

import re

from creditqc.extractors.extraction import labelled
from creditqc.extractors.html import WebPage

# What a mail program adds to the plain version in place of a link or a picture.
_STAND_IN = re.compile(r"(?:https?://|mailto:|tel:)[^\s>)\]]*|\[(?:cid|image):[^\]]{0,200}\]")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


def body_of_both(plain: str, formatted: WebPage) -> str:
    """One version, and then any line that only the other has.

    The plain one leads, unless it gives words that the formatted one strikes through or hides.
    """
    plain_letters, shown_letters = _letters(plain), _letters(formatted.shown)
    repeats_concealed = any(
        plain_letters.count(letters) > shown_letters.count(letters)
        for letters in filter(None, map(_letters, formatted.concealed))
    )
    if repeats_concealed or not plain.strip():
        lead, other = formatted.shown, "plain"
        extra = _lines_not_in(plain, formatted.written)
        # A line that differs in some other way could bring the concealed words back.
        for piece in filter(_letters, formatted.concealed):
            words = r"\W+".join(re.findall(r"\w+", piece))
            extra = re.sub(rf"(?<!\w){words}(?!\w)", "", extra)
    else:
        lead, other = plain.strip(), "formatted"
        extra = _lines_not_in(formatted.shown, plain)
    return f"{lead}\n\n{labelled(f'Only in the {other} version of this email', extra)}".strip()


def _lines_not_in(text: str, other: str) -> str:
    """Figures are compared whole: by its digits alone, 140.00 is 14,000, and 14 is in both."""
    letters, figures = _letters(other), _figures(other)
    return "\n".join(
        line
        for line in text.splitlines()
        if _letters(line) not in letters or not _figures(line) <= figures
    )


def _figures(text: str) -> set[str]:
    return set(_FIGURE.findall(_STAND_IN.sub("", text)))


def _letters(text: str) -> str:
    """The text without what differs by format alone: spacing, bullets, quote marks and links."""
    return re.sub(r"[\W_]+", "", _STAND_IN.sub("", text)).casefold()
