"""The customer and the invoice that the encoder takes a text to be about."""

import re
from collections.abc import Iterator
from datetime import timedelta
from math import inf

from creditqc.domain.claims import Field, Grounds
from creditqc.domain.firms import is_one_of
from creditqc.readers.dates import mentions
from creditqc.readers.local import thresholds as at
from creditqc.readers.local.encoder import Opinion
from creditqc.readers.local.entered import Doubt, Noted
from creditqc.readers.local.labels import Tag
from creditqc.readers.parties import (
    called_the_buyer,
    can_be,
    customer_named,
    is_mentioned,
    is_short_for,
)
from creditqc.readers.question import Question, Span
from creditqc.readers.references import About, about, names_our_invoice, references
from creditqc.readers.spellings import MONTH

# Only the seller can establish these, so a firm that signs such a text is not the buyer.
_SELLERS_WORD = (
    Grounds.BILLING_ERROR,
    Grounds.PRICE_CORRECTION,
    Grounds.SERVICE_CREDIT,
    Grounds.GOODWILL,
    Grounds.REBATE,
)
_CARRIED = (Grounds.RETURN, Grounds.DAMAGED_GOODS)
_CARRIER = re.compile(
    r"(?i)\b(?:freight\w*|\w*haul\w*|couriers?|express|parcels?|pallets?|carriers?|cargo)\b"
)
_DELIVERED_TO = re.compile(r"(?i)\bto: +\Z")
_BILLED_TWICE = re.compile(r"(?i)\bduplicat|\btwice\b|\bagain on\b|\b(?:two|second) invoice")
_WE_WILL_CREDIT = re.compile(r"(?i)\b(?:we|I|accounts)(?:['’]ll| will|['’]m| am| are) credit")
_NAME_GOES_ON = re.compile(r"(?:\b[A-Z][a-z]+ )*\Z")
_INVOICED_ON = re.compile(r"(?i)\b(?:invoiced(?: on)?|invoice (?:of|dated))(?: the)?\s\Z")
_SAME_INVOICE = timedelta(7)  # people date an invoice by when it was raised, sent or received
_CALLED_THE_SELLER = re.compile(r"(?i)\b(?:supplier|seller|vendor|exporter|creditor):? +\Z")
_SENDER = re.compile(r"(?i)(?:\A|\n)[> ]*from:[^\n]*\Z")
# What stands above one of these is an address, and no signature.
_GREETING = re.compile(r"\n(?:Dear|Attn|Attention|Re|RE|Subject)\b")
_POST = (
    r"manager|director|executive|owner|officer|president|head of|lead|supervisor|controller"
    r"|accounts|sales|support|success|billing|finance|care"
)
_SIGNED = re.compile(
    rf"\b(?i:{_POST})\b[\w &]{{0,25}}(?:[,|] *|\n+)\Z"
    r"|\b(?i:regards|thanks|sincerely|faithfully|cheers|best|wishes),?\n+(?:[^\n]{1,40}\n+){1,2}\Z"
)


def customer(question: Question, opinion: Opinion, kind: str) -> Iterator[Noted]:
    if not (ours := question.customer):
        return
    buyers = _named(question, opinion, Tag.CUSTOMER, at.RIVAL)
    own = [(chance, span) for chance, name, span in buyers if is_short_for(name, ours)]
    if own:
        yield question.claim(Field.CUSTOMER, ours, own[0][1])
    plain = customer_named(question)
    if not own and plain and plain.value != ours:
        yield Doubt(Field.CUSTOMER, f"it may be about {plain.value}, another customer", (plain,))
        return
    for chance, words, span in buyers:
        name = words.lstrip("0123456789 ") or words
        if is_one_of(name, question.our_names):
            continue
        if chance >= _enough_to_doubt(question, name, span, kind):
            why = f"it may be about {name}, another customer"
            is_plain = chance >= at.CERTAIN or called_the_buyer(question, span)
            yield Doubt(Field.CUSTOMER, why, unless_shown=not is_plain)
            return


def _enough_to_doubt(question: Question, name: str, span: Span, kind: str) -> float:
    """The encoder is apt to take any name for the buyer's, so where the name stands counts too."""
    ours, before = question.customer or "", question.text[max(0, span[0] - 120) : span[0]]
    if is_short_for(name, ours) or not name[0].isupper():
        return inf
    if called_the_buyer(question, span):
        return at.LIKELY
    if _CALLED_THE_SELLER.search(before) or _is_the_item(name, question.item):
        return inf
    if can_be(name, ours):  # a sister company, perhaps
        return at.LIKELY if name.istitle() and " @ " not in name else inf
    if is_mentioned(ours, question.text):
        return inf
    is_the_sellers = kind in _SELLERS_WORD or _WE_WILL_CREDIT.search(question.text)
    if _signs(question.text, span):
        return inf if is_the_sellers else at.LIKELY
    if kind in _CARRIED and _CARRIER.search(name) and not _DELIVERED_TO.search(before):
        return inf
    return at.CERTAIN if name.split()[-1].islower() else at.RIVAL  # as in "Reverse logistics"


def _signs(text: str, name: Span) -> bool:
    """Whether the firm sends or signs the text, here or wherever else its first word stands."""
    rest = _NAME_GOES_ON.search(text, max(0, name[0] - 40), name[0])
    first = re.split(r"\W", text[rest.start() if rest else name[0] : name[1]])[0]
    for start in {name[0], *(word.start() for word in re.finditer(rf"\b{first}\b", text))}:
        before = text[max(0, start - 120) : start]
        addressed = _GREETING.search(text, start, start + 200)
        if _SENDER.search(before) or (_SIGNED.search(before) and not addressed):
            return True
    return False


def _is_the_item(name: str, item: str) -> bool:
    """As a form shortens it, too: BROOM COMP is a composite broom."""
    words = item.casefold().split()
    return all(any(word.startswith(part) for word in words) for part in name.casefold().split())


def invoice(question: Question, opinion: Opinion, kind: str) -> Iterator[Noted]:
    if not question.invoice:
        return
    known = {
        named.span: named.ours
        for named in references(question)
        if named.ours or not _is_harmless(question.text[named.start : named.end], kind)
    }
    for _, name, span in _named(question, opinion, Tag.INVOICE, at.LIKELY):
        apart = all(end <= span[0] or span[1] <= start for start, end in known)
        if apart and re.search(r"\d{3}", name):
            known[span] = names_our_invoice(name, question)
    weighed = sorted(((opinion.chance(span, Tag.INVOICE), span) for span in known), reverse=True)
    own = [(chance, span) for chance, span in weighed if known[span]]
    others = [(chance, span) for chance, span in weighed if not known[span]]
    if own:
        yield question.claim(Field.INVOICE, question.invoice, own[0][1])
    elif day := _invoiced_on_another_day(question):
        yield Doubt(Field.INVOICE, f'it may be about another invoice, of "{day}"')
    if not others:
        return
    (chance, span), subject = others[0], about(question)
    twice = own and kind == Grounds.BILLING_ERROR and _BILLED_TWICE.search(question.text)
    if (
        twice
        and len({question.text[slice(*span)] for _, span in others}) == 1
        and subject is not About.ANOTHER
    ):
        return  # a duplicate is shown by naming the invoice that it repeats
    likelier = not own or chance >= max(at.RIVAL, min(own[0][0], at.CERTAIN))
    if subject is About.ANOTHER or (likelier and subject is not About.MENTIONS_ANOTHER):
        name = question.text[slice(*span)]
        sure = subject is About.ANOTHER and chance >= at.LIKELY
        claims = (question.claim(Field.INVOICE, name, span),) if sure else ()
        yield Doubt(Field.INVOICE, f'it may be about "{name}", another invoice', claims)


def _invoiced_on_another_day(question: Question) -> str | None:
    """Where a text knows its invoice only by the date, and that is not this invoice's."""
    text, issued = question.text, question.issued
    if issued is None or _BILLED_TWICE.search(text):
        return None
    days = {
        text[dated.start : dated.end]: abs(dated.day - issued)
        for dated in mentions(question)
        if dated.day and _INVOICED_ON.search(text, max(0, dated.start - 30), dated.start)
    }
    return next(iter(days)) if days and min(days.values()) > _SAME_INVOICE else None


def _is_harmless(invoice: str, kind: str) -> bool:
    """To whoever wrote, "the last invoice" was most likely the one that is credited. A
    cancellation tells of "November's invoice" too, and its last day shows which is credited."""
    if kind == Grounds.CANCELLATION and re.match(MONTH, invoice, re.IGNORECASE):
        return True
    return bool(re.fullmatch(r"(?i)last \w+", invoice))


def _named(
    question: Question, opinion: Opinion, tag: Tag, least: float
) -> list[tuple[float, str, Span]]:
    """Each phrase that has the tag, in whole words."""
    found = []
    for chance, (start, end) in opinion.phrases(tag, least):
        before = re.search(r"[\w/-]*\Z", question.text[max(0, start - 30) : start])
        after = re.match(r"[\w/-]*", question.text[end : end + 30])
        span = start - len(before[0] if before else ""), end + len(after[0] if after else "")
        if name := " ".join(question.text[slice(*span)].split()):
            found.append((chance, name, span))
    return found
