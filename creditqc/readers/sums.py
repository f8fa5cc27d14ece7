"""The sums of money that a text names, and those that plain English grants or agrees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

from babel.numbers import list_currencies

from creditqc.domain.claims import Claim, Field
from creditqc.readers.dates import flatten
from creditqc.readers.numerals import DIGITS, SCALE, likeliest
from creditqc.readers.question import Question, Span
from creditqc.readers.spellings import CARDINAL

_REACH = 80  # characters of context either side of a sum


@dataclass(frozen=True, slots=True)
class NamedSum:
    value: Decimal
    span: Span
    before: str  # in lower case, back to the start of the sentence or to the sum before
    after: str


@lru_cache(maxsize=16)
def sums_named(question: Question) -> tuple[Claim, ...]:
    """Each value once, where it is first named."""
    first = {found.value: found.span for found in reversed(_sums(question.text))}
    return tuple(question.claim(Field.SUM, value, span) for value, span in reversed(first.items()))


def sum_spans(question: Question) -> list[Span]:
    return [found.span for found in _sums(question.text)]


def amounts_granted(question: Question) -> list[Claim]:
    return [
        question.claim(Field.AMOUNT, found.value, found.span)
        for found in _sums(question.text)
        if (_GRANT_BEFORE.search(found.before) or _GRANT_AFTER.match(found.after))
        and not (_NOT_GRANTED.search(found.before) or _A_RATE.match(found.after))
    ]


@lru_cache(maxsize=16)  # the local reader asks at each step
def agreed_price(question: Question) -> Claim | None:
    """The lower price, where the text sets one that was billed against one that was agreed."""
    found = _sums(question.text)
    billed = max((price.value for price in found if _BILLED_AT.search(price.before)), default=0)
    lower = [one for one in prices_called_agreed(question) if Decimal(one.value or 0) < billed]
    return max(lower, key=lambda one: Decimal(one.value or 0), default=None)


def prices_called_agreed(question: Question) -> list[Claim]:
    return [
        question.claim(Field.AGREED_PRICE, price.value, price.span)
        for price in _sums(question.text)
        if _AGREED_AT.search(price.before) or _AGREED_AFTER.match(price.after)
    ]


def said_to_include_tax(question: Question, amount: Claim) -> Claim | None:
    for found in _sums(question.text):
        there = found.span[0] < amount.end and amount.start < found.span[1]
        if there and found.value == Decimal(amount.value or 0) and _WITH_TAX.match(found.after):
            return question.claim(Field.GROSS, amount.value, found.span)
    return None


@lru_cache(maxsize=16)  # each of the functions above asks, and a statement can have thousands
def _sums(text: str) -> tuple[NamedSum, ...]:
    return tuple(_find_sums(flatten(text)))


def _find_sums(flat: str) -> Iterator[NamedSum]:
    matches = [match for match in _money().finditer(flat) if _is_money(match)]
    for previous, match in zip([None, *matches], matches, strict=False):
        if value := likeliest(match[0]):
            start = max(previous.end() if previous else 0, match.start() - _REACH)
            before = _SENTENCE_END.split(flat[start : match.start()])[-1]
            after = flat[match.end() : match.end() + _REACH]
            yield NamedSum(value, match.span(), before.lower(), after.lower())


def _is_money(match: re.Match[str]) -> bool:
    """A bare number is money only where it is called a credit, or said to be before tax."""
    before, after = match.string[max(0, match.start() - 30) : match.start()], match.end()
    is_taxed = re.compile(_BEFORE_TAX).match(match.string, after)
    return not match["bare"] or bool(is_taxed or _CALLED_A_CREDIT.search(before))


@cache
def _money() -> re.Pattern[str]:
    # Some codes are words, or name things that credit memos speak of.
    codes = "|".join(sorted(list_currencies() - {"ALL", "TOP", "TRY", "CUP", "PEN", "RON", "MAD"}))
    sign = rf"(?:[$£€¥₹₩₺₪]|\b(?:{codes}|Rs|kr|zł)\.?(?![A-Za-z]))"
    name = r"(?i:dollars?|euros?|pounds?|francs?|rupees?|kron[aeo]r?|yen|quid|bucks)\b"
    number = rf"(?:{DIGITS})(?i:{SCALE})"
    words = rf"(?i:(?:(?:{CARDINAL}|hundred|thousand)(?: and)?[ -]){{1,8}})"
    return re.compile(
        rf"{sign} ?{number}|(?<![\w.,])(?:{number} ?(?:{sign}(?! ?\d)|(?<=\d)(?:{codes})\b|{name})"
        rf"|{words}{name}|(?P<bare>\d[\d,.]*[.,]\d\d|\d+(?=\.?(?: *$| [A-Z])"
        rf"|[.,;] |{_BEFORE_TAX}))(?![\w%]|[./]\d))"
    )


_SENTENCE_END = re.compile(r"[.!?;] ")
_BEFORE_TAX = r"(?i: ?(?:ex|excl\.?|plus|before|\+) ?(?:vat|gst|tax)\b)"
_CREDIT = r"(?:credit|goodwill|gesture|refund|rebate|concession|courtesy|discount|allowance)"
_CALLED_A_CREDIT = re.compile(rf"(?i)\b(?:{_CREDIT}(?: of|:)|amount:) +$")
_GRANT_BEFORE = re.compile(
    rf"\b(?:{_CREDIT}(?: note| memo| amount)?(?: (?:of|for|is|to|worth|totall?ing))?"
    r"|(?:credit|refund|grant|offer|approv|authori[sz]|giv|waiv|knock|allow)(?:e?d?|e?s|ing)|gave"
    r"|agreed?(?: to| on)?|settled? (?:on|at)|ok(?:'?d)?(?: for)?)"
    r"(?: (?:you|them|the customer|back|a|an|the|only|just|up to|one-off|one-time))*[ :(]*$"
)
_GRANT_AFTER = re.compile(
    rf" ?(?:(?:as|in|of) )?(?:an? )?(?:(?:one-off|one-time|discretionary|service) )?{_CREDIT}\b"
    r"(?! limit| cap| line)| off\b|,? (?:is |was |has been )?(?:approved|granted|credited)\b"
)
_NOT_GRANTED = re.compile(
    r"\b(?:ask\w*|request\w*|want\w*|demand\w*|hop\w+|propos\w+|not|cannot|\w+n't|last "
    r"(?:year|month)"
    r"|previous\w*|earlier|already|limit|cap)\b(?:(?!\b(?:but|and|so)\b)[^,])*$"
)
_A_RATE = re.compile(
    r" ?(?:/|(?:off |on |for )?(?:each|per|apiece|ea|a (?:seat|unit|box|month|day|head))\b)"
)
_BILLED_AT = re.compile(
    r"\b(?:(?:over-?)?(?:billed|charged)|typed|keyed|invoiced|invoice (?:shows|says|has)"
    r"|list price)\b"
)
_AGREED_AT = re.compile(
    r"\b(?:(?:re-?)?quoted?|agreed|signed (?:at|price)|contract(?:ed)?|negotiated|promised"
    r"|should (?:have )?be(?:en)?|sold at|instead of|rather than|order (?:says|shows))"
    r"\b(?: [a-z'-]+){0,4}[ :]*$"
)
_AGREED_AFTER = re.compile(r"(?: each| per \w+)?,? (?:as|was|we|that we) (?:quoted|agreed)\b")
_WITH_TAX = re.compile(
    r"[ ,(]*(?:(?:inc(?:l|luding|lusive(?: of)?)?|inkl(?:usive)?|inclusief|with|con)\.? "
    r"(?:\d+ ?% )?(?:sales )?(?:vat|tax|gst|mwst|ust|btw|iva)|gross|brutto|bruto|ttc|iva incl\w*"
    r"|(?:vat|tax|gst) included)\b"
)
