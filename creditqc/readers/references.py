"""Tells whether an attachment is about the invoice that its line credits, or about another."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from creditqc.readers import spellings
from creditqc.readers.dates import flatten
from creditqc.readers.question import Question
from creditqc.readers.spellings import MONTH


@dataclass(frozen=True, slots=True)
class Reference:
    start: int
    end: int
    ours: bool  # to the invoice that the line credits


class About(Enum):
    THIS = auto()  # it names no other invoice
    MENTIONS_ANOTHER = auto()  # in passing
    ANOTHER = auto()
    IN_DOUBT = auto()


def about(question: Question) -> About:
    """Another invoice's id is a cause for doubt. Only the words around it make it a verdict."""
    found = references(question)
    others = [each for each in found if not each.ours]
    if not others:
        return About.THIS
    text = flatten(question.text)
    ours = [each for each in found if each.ours]
    if ours and all(_DENIED.search(text[: each.start][-30:]) for each in ours):
        return About.ANOTHER
    if all(_in_passing(text, each, found) for each in others):
        return About.MENTIONS_ANOTHER
    if not ours and any(_CREDITED.search(text[: each.start][-60:]) for each in others):
        return About.ANOTHER
    return About.IN_DOUBT


def references(question: Question) -> list[Reference]:
    """Every place where the text names an invoice, by id or by month, in order."""
    text = flatten(question.text)
    found: list[Reference] = []
    in_words = (_BY_MONTH, _BY_ORDER) if re.search("inv|bill", text.lower()) else ()
    for pattern in (_ids(question, text.lower()), *in_words):
        for match in re.finditer(pattern, text, re.IGNORECASE | re.ASCII):
            found.append(Reference(*match.span(), _is_ours(match, question)))
    kept: list[Reference] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def _ids(question: Question, lowered: str) -> str:
    """Ids are opaque: those on the record, any of the same shape, and any called an invoice."""
    known = [flatten(each) for each in (question.invoice, *question.other_invoices) if each]
    shapes = [
        "[-/ ]?".join(
            rf"\d{{{len(part)}}}" if part.isdigit() else re.escape(part)
            for part in re.findall(r"\d+|[^\d\s/-]+", each)
        )
        for each in known
        if re.search("[A-Za-z]", each)
    ]
    # A short number is an invoice only where it is called one.
    whole = [each for each in known if len(each) > 3]
    whole += [number for each in known for number in re.findall(r"(?<!\d)\d{5,}$", each)]
    # Only those that the text holds, or every invoice would need a pattern compiled for it.
    exact = [re.escape(each) for each in whole if each.lower() in lowered]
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
    named, ours = (
        re.sub(r"[\W_]", "", each).casefold()
        for each in (parts["id"] or match[0], question.invoice)
    )
    if named.isdigit():  # "invoice 41007" is INV-41007
        return re.search(rf"(?<!\d)0*{named}$", question.invoice) is not None or named == ours
    return named == ours


def _in_passing(text: str, other: Reference, found: list[Reference]) -> bool:
    """Whether the words beside another invoice set it aside."""
    start = max((each.end for each in found if each.end <= other.start), default=0)
    end = min((each.start for each in found if each.start >= other.end), default=len(text))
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
