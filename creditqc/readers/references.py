"""Tells whether an attachment is about the invoice that its line credits, or about another."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from creditqc.domain.claims import Claim, Field
from creditqc.readers import spellings
from creditqc.readers.dates import flatten
from creditqc.readers.question import Question, Span
from creditqc.readers.spellings import MONTH


@dataclass(frozen=True, slots=True)
class InvoiceMention:
    start: int
    end: int
    ours: bool  # to the invoice that the line credits

    @property
    def span(self) -> Span:
        return self.start, self.end


class About(Enum):
    THIS = auto()  # it names no other invoice
    MENTIONS_ANOTHER = auto()  # in passing
    ANOTHER = auto()
    IN_DOUBT = auto()


def about(question: Question) -> About:
    """Another invoice's id is a cause for doubt. Only the words around it make it a verdict."""
    found = references(question)
    others = [mention for mention in found if not mention.ours]
    if not others or not question.invoice:
        return About.THIS
    text = flatten(question.text)
    ours = [mention for mention in found if mention.ours]
    if ours and all(_DENIED.search(text[: mention.start][-30:]) for mention in ours):
        return About.ANOTHER
    if all(_in_passing(text, mention, found) for mention in others):
        return About.MENTIONS_ANOTHER
    if not ours and any(_CREDITED.search(text[: mention.start][-60:]) for mention in others):
        return About.ANOTHER
    return About.IN_DOUBT


def invoice_named(question: Question) -> Claim | None:
    """Where the text first names the line's own invoice."""
    spans = (found.span for found in references(question) if found.ours)
    return next((question.claim(Field.INVOICE, question.invoice, span) for span in spans), None)


def other_invoice_named(question: Question) -> Claim:
    """Where a text that is about another invoice first names it."""
    other = next(found for found in references(question) if not found.ours)
    return question.claim(Field.INVOICE, question.text[other.start : other.end], other.span)


@lru_cache(maxsize=32)  # the reader and each check on its answer all ask
def references(question: Question) -> tuple[InvoiceMention, ...]:
    """Every place where the text names an invoice, by id or by month, in order."""
    text = flatten(question.text)
    found: list[InvoiceMention] = []
    in_words = (_BY_MONTH, _BY_ORDER) if re.search("inv|bill", text.lower()) else ()
    for pattern in (_ids(question, text.lower()), *in_words):
        for match in re.finditer(pattern, text, re.IGNORECASE | re.ASCII):
            found.append(InvoiceMention(*match.span(), _is_ours(match, question)))
    kept: list[InvoiceMention] = []
    for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return tuple(kept)


def _ids(question: Question, lowered: str) -> str:
    """Ids are opaque: those on the record, any of the same shape, and any called an invoice."""
    names = (question.invoice, question.invoice_number, *question.other_invoices)
    known = [flatten(name) for name in names if name]
    shapes = [
        "[-/ ]?".join(
            rf"\d{{{len(part)}}}" if part.isdigit() else re.escape(part)
            for part in re.findall(r"\d+|[^\d\s/-]+", name)
        )
        for name in known
        if re.search("[A-Za-z]", name)
    ]
    # A short number is an invoice only where it is called one.
    whole = [name for name in known if len(name) > 3]
    whole += [number for name in known for number in re.findall(r"(?<!\d)\d{5,}$", name)]
    # Only those that the text holds, or every invoice would need a pattern compiled for it.
    exact = [re.escape(name) for name in whole if name.lower() in lowered]
    called = (
        r"(?:(?:invoice|inv\.?|bill)(?: no\.?| number| ref)?[ :#]+(?=[\w/-]*\d{3})|inv-?(?=\d)"
        r"|invoice (?:no\.? ?|number |#))(?!\d{4}-\d\d-\d\d|\d+[/-]\w+[/-]\d+\b)"
    )
    any_id = r"(?P<id>[a-z]*[-/]?\d(?:[\w/-]*\w)?)(?![.,]\d| (?:seats|units|licen[cs]es)\b)"
    return rf"(?<![\w$/-])(?:{'|'.join([called + any_id, *exact, *dict.fromkeys(shapes)])})(?!\w)"


def _is_ours(match: re.Match[str], question: Question) -> bool:
    parts = match.groupdict()
    if name := parts.get("month") or parts.get("month_after"):
        period = question.period
        return bool(period and spellings.month(name) in (period.start.month, period.end.month))
    if "order" in parts:
        return parts["order"].casefold() in ("this", "current", "present")
    return names_our_invoice(parts["id"] or match[0], question)


def names_our_invoice(words: str, question: Question) -> bool:
    named = _bare(words)
    for ours in filter(None, (question.invoice, question.invoice_number)):
        # "Invoice 41007" is INV-41007.
        if named == _bare(ours) or (named.isdigit() and re.search(rf"(?<!\d)0*{named}$", ours)):
            return True
    return False


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _in_passing(text: str, other: InvoiceMention, found: tuple[InvoiceMention, ...]) -> bool:
    """Whether the words beside another invoice set it aside."""
    start = max((mention.end for mention in found if mention.end <= other.start), default=0)
    end = min((mention.start for mention in found if mention.start >= other.end), default=len(text))
    before = re.split(r"[.;!?] ", text[start : other.start])[-1]
    after = re.split(r"[.;!?] ", text[other.end : end])[0]
    return bool(_DENIED.search(before) or _ASIDE.search(before) or _SOUND.match(after))


_BILL = r"(?:invoice|bill|inv)\b"
_BY_MONTH = (
    rf"(?<!\d )(?<!\d(?:st|nd|rd|th) )\b(?P<month>{MONTH})(?: 20\d\d)?(?:'s)? {_BILL}"
    rf"|\b{_BILL} (?:for|covering) (?P<month_after>{MONTH})(?! \d\d?\b)"
)
# "Off your next bill" says where a credit will show, not what it is for, so "next" is left out.
_BY_ORDER = (
    r"\b(?P<order>this|current|present|last|previous|prior|preceding|earlier|older|another"
    rf"|different|other)(?: (?:month|quarter|year|period)'?s)? {_BILL}"
)
_DENIED = re.compile(r"(?i)\b(?:not|rather than|instead of|unlike|nothing to do with)(?: \w+)? $")
_CREDITED = re.compile(
    r"(?i)\b(?:re|regarding|concerns|for|against|(?:billed|charged|supplied|bought) on"
    r"|(?:credit|cr|applie[sd]|relates?) (?:on|to)|credit):? (?:invoice |the )?$"
)
_ASIDE = re.compile(r"(?i)\b(?:copy of|payment (?:for|of)|paying|settled|paid|as was|separately)\b")
_SOUND = re.compile(
    r"(?i),? (?:(?:is|was|are|were|remains?|went out|and are) (?:\w+ )?(?:correct(?:ly)?|right|fine"
    r"|accurate|unaffected|not affected|paid|settled|payable)|correctly|already)\b"
)
