"""A text, cut up so that the words which a reading rests on can be marked."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from creditqc.domain.claims import Claim, Field

WHOLE = 12_000  # characters; a longer text is shown in excerpts
AROUND = 600
_FULL_LINE = 60  # characters; a line as long may have been broken by its page's edge

_ABOUT = {
    Field.REASON: "reason",
    Field.PERIOD_END: "closing date",
    Field.QUANTITY: "units",
    Field.AMOUNT: "sum agreed",
    Field.AGREED_PRICE: "price agreed",
    Field.AVAILABILITY: "availability",
    Field.SHARE: "percentage granted",
    Field.DAYS_DOWN: "days down",
    Field.CUSTOMER: "customer",
    Field.INVOICE: "invoice",
    Field.WRITTEN: "written on",
    Field.GROSS: "sum with tax",
    Field.SUM: "sum named",
    Field.INSTRUCTION: "instruction",
}

Stretch = tuple[int, int, str]  # its start, its end, and what it is about


@dataclass(frozen=True, slots=True)
class TextSpan:
    text: str
    quoted: bool = False
    about: tuple[str, ...] = ()  # the claims that end here
    left_out: int = 0  # characters that follow, and are not shown


def spans(text: str, quotes: Iterable[str], claims: Iterable[Claim] = ()) -> tuple[TextSpan, ...]:
    """The whole text, cut at the quotes and claims. They may overlap."""
    stretches = {(*place, "") for quote in quotes if (place := _find(quote, text))}
    stretches |= set(_claimed(text, claims))
    if not stretches:
        return (TextSpan(text),)
    cuts = sorted({0, len(text), *(at for start, end, _ in stretches for at in (start, end))})
    parts: list[TextSpan] = []
    for start, end in pairwise(cuts):
        over = [stretch for stretch in stretches if stretch[0] <= start < stretch[1]]
        about = tuple(sorted({name for _, last, name in over if last == end and name}))
        if over and parts and parts[-1].quoted and not parts[-1].about:
            start -= len(parts.pop().text)
        parts.append(TextSpan(text[start:end], bool(over), about))
    return tuple(parts)


def rejoined(parts: tuple[TextSpan, ...]) -> tuple[TextSpan, ...]:
    """With a space for each break in mid-sentence, which would wrap raggedly in a narrow column."""
    lines = "".join(part.text for part in parts).split("\n")
    text = lines[0] + "".join(
        (" " if len(above) >= _FULL_LINE and line[:1].islower() else "\n") + line
        for above, line in pairwise(lines)
    )
    cuts = pairwise(accumulate((len(part.text) for part in parts), initial=0))
    return tuple(replace(part, text=text[slice(*at)]) for part, at in zip(parts, cuts, strict=True))


def excerpts(parts: tuple[TextSpan, ...]) -> tuple[TextSpan, ...]:
    """A long text's beginning and end, and the words around each mark."""
    if sum(len(part.text) for part in parts) <= WHOLE:
        return parts
    shown: list[TextSpan] = []
    for part in parts:
        head = AROUND if shown else WHOLE // 2
        if (left_out := len(part.text) - head - AROUND) > AROUND:
            shown.append(TextSpan(part.text[:head], part.quoted, left_out=left_out))
            part = TextSpan(part.text[-AROUND:], part.quoted, part.about)
        shown.append(part)
    return tuple(shown)


def _claimed(text: str, claims: Iterable[Claim]) -> Iterator[Stretch]:
    """By its place, since the same words can stand twice; by its words if the text has moved."""
    for claim in claims:
        there = claim.quote and text[claim.start : claim.end] == claim.quote
        if place := (claim.start, claim.end) if there else _find(claim.quote, text):
            yield *place, _ABOUT.get(claim.field, claim.field)


def _find(quote: str, text: str) -> tuple[int, int] | None:
    """The text may wrap inside the quote."""
    if not (words := quote.split()):
        return None
    if (start := text.find(quote)) >= 0:
        return start, start + len(quote)
    found = re.search(r"\s+".join(map(re.escape, words)), text)
    return found.span() if found else None
