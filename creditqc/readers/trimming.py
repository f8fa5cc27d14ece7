"""Shorten an attachment for a reader, by passage, and tell when that may have cost a reading."""

import re
from dataclasses import dataclass, replace

from creditqc.readers.closing import Closing, closing_date
from creditqc.readers.keywords import reasons_in
from creditqc.readers.question import Question
from creditqc.readers.references import About, about

Span = tuple[int, int]

_THREAD = re.compile(
    r"^(?:[ \t]*>|On .{5,160} wrote:|-+ ?Original Message ?-+|From: .+\n(?:Sent|Date|To): )", re.M
)
_BODY = re.compile(r"^(?![A-Za-z-]+:)[ \t]*\S", re.M)
_PASSAGE = re.compile(r"\S.{0,400}?(?:[.!?](?=\s)|\n\s*\n|\Z)|\S.{0,399}\S*?(?=\s)|\S{1,400}", re.S)


@dataclass(frozen=True, slots=True)
class Cut:
    kept: tuple[Span, ...]
    dropped: tuple[Span, ...] = ()
    may_have_lost: bool = False


def tokens_in(text: str) -> int:
    """An estimate, on the high side for English."""
    return -(-len(text.encode()) // 3)


def own_words_end(question: Question) -> int:
    """Where a quoted thread that adds nothing begins; the text's length if there is none.

    A bare "agreed, see below" leans on its thread. So a thread goes only when the newest message
    gives a reason by itself, and the thread has no other reason, invoice or closing date.
    """
    text = question.text
    # A message's own header block is no thread: some words of a body must come before one.
    starts = (it.start() for it in _THREAD.finditer(text) if _BODY.search(text, 0, it.start()))
    start = next(starts, None)
    if start is None or not (own := reasons_in(text[:start])):
        return len(text)
    thread = replace(question, text=text[start:])
    if not reasons_in(thread.text) <= own or about(thread) is not About.THIS:
        return len(text)
    # Words after a quoted part are the writer's own too.
    lines = [line.lstrip() for line in text[start:].splitlines() if line.strip()]
    if any(line.startswith(">") for line in lines) and not lines[-1].startswith(">"):
        return len(text)
    return start if _same_closing(question, text[:start]) else len(text)


def cut_to(question: Question, budget: int) -> Cut:
    """Keep the passages that bear most on the reading, in their order, within `budget` tokens."""
    text = question.text
    if tokens_in(text) <= budget:
        return Cut(((0, len(text)),))
    spans = [passage.span() for passage in _PASSAGE.finditer(text)]
    bearing = {span for span in spans if _bears(replace(question, text=text[slice(*span)]))}
    kept = set()
    for span in sorted(spans, key=lambda span: span not in bearing):
        if (cost := tokens_in(text[slice(*span)]) + 2) <= budget:
            kept.add(span)
            budget -= cost
    # With nothing that plainly bears on it, the reading could be anywhere in what was cut.
    may_have_lost = not bearing or not bearing <= kept
    return Cut(_runs(spans, kept), _runs(spans, set(spans) - kept), may_have_lost)


def _bears(passage: Question) -> bool:
    closing = closing_date(passage)
    dated = not isinstance(closing, Closing) or closing.day is not None
    names_an_invoice = re.search(r"invoice|\binv\b", passage.text, re.I) and re.search(
        r"\d{3}", passage.text
    )
    return dated or bool(names_an_invoice or reasons_in(passage.text))


def _same_closing(question: Question, part: str) -> bool:
    whole, own = closing_date(question), closing_date(replace(question, text=part))
    return isinstance(whole, Closing) and isinstance(own, Closing) and whole.day == own.day


def _runs(spans: list[Span], chosen: set[Span]) -> tuple[Span, ...]:
    """The chosen spans, with neighbours joined."""
    runs: list[Span] = []
    for before, span in zip([None, *spans], spans, strict=False):
        if span in chosen:
            runs.append((runs.pop()[0], span[1]) if before in chosen else span)
    return tuple(runs)
