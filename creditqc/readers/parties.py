"""Tells whether a text is about the memo's customer, or plainly about another."""

import re
from collections.abc import Iterator

from creditqc.domain.claims import Claim, Field
from creditqc.domain.firms import LEGAL_FORM, is_one_of
from creditqc.readers.question import Question, Span
from creditqc.readers.spellings import CARDINAL, MONTH, WEEKDAY, unaccented


def customer_named(question: Question) -> Claim | None:
    """The buyer, where the words around a name show that it is one. A firm that is merely named may
    be the seller or a carrier."""
    if not question.customer:
        return None
    buyers = [match for match in _buyers(question.text) if _is_a_name(match["name"], question)]
    for buyer in buyers:
        if can_be(buyer["name"], question.customer):
            return question.claim(Field.CUSTOMER, question.customer, buyer.span("name"))
    buyers = [buyer for buyer in buyers if not is_one_of(buyer["name"], question.our_names)]
    if not buyers or is_mentioned(question.customer, question.text):
        return None
    return question.claim(Field.CUSTOMER, buyers[0]["name"], buyers[0].span("name"))


def called_the_buyer(question: Question, span: Span) -> bool:
    names = (buyer.span("name") for buyer in _buyers(question.text))
    return any(start < span[1] and span[0] < end for start, end in names)


def can_be(name: str, customer: str) -> bool:
    """Whether people might call the customer this: by its first word, its last, or its initials."""
    said, known = name_words(name), name_words(customer)
    if not said or not known:
        return True
    initials = "".join(word[0] for word in known)
    return (
        "".join(known).startswith(said[0])
        or "".join(said).startswith(known[0])
        or known[0] in said
        or said[0] in known
        or len(set(said) & set(known)) > 1
        or (len(said[0]) > 1 and (initials.startswith(said[0]) or said[0].startswith(initials[:3])))
    )


def is_short_for(name: str, customer: str) -> bool:
    """As `can_be`, but not where each has a word that the other lacks, as sister companies do."""
    known = name_words(customer)
    initials = "".join(word[0] for word in known)
    said = [word for word in name_words(name) if word in known or word not in initials[1:]]

    def within(some: list[str], others: list[str]) -> bool:
        return all(any(_is_like(word, other) for other in others) for word in some)

    return can_be(name, customer) and (len(said) < 2 or within(said, known) or within(known, said))


def _is_like(word: str, other: str) -> bool:
    """One is the other, perhaps with letters left out: Mfg, Bros."""
    short, long = sorted((word, other), key=len)
    letters = iter(long)
    return short == "s" or (short[0] == long[0] and all(letter in letters for letter in short))


def is_mentioned(customer: str, text: str) -> bool:
    """An address such as jo@harlowdental.example counts."""
    known = name_words(customer)
    first = next((word for word in known if len(word) > 2), None)
    if first is None:
        return True
    in_addresses = name_words(" ".join(word for word in text.split() if _ADDRESS.search(word)))
    return any(word.startswith(first) for word in in_addresses) or any(
        word in (first, f"{first}s") or word.startswith("".join(known[:2]))
        for word in name_words(text)
    )


def name_words(name: str) -> list[str]:
    """In small letters, without a legal form or the account's code."""
    words = re.findall(r"\w+", re.sub(r"\b(\w)\.(?=\w\b)", r"\1", unaccented(name)))
    return [word for word in words if not _SAYS_NOTHING.fullmatch(word)]


def _buyers(text: str) -> Iterator[re.Match[str]]:
    for pattern in _BUYERS:
        yield from pattern.finditer(text)
    if _SPEAKS_AS_THE_BUYER.search(text):
        yield from _FIRM.finditer(text)


def _is_a_name(words: str, question: Question) -> bool:
    """Sentences and forms start many other words with a capital."""
    said, item = name_words(words), {word.rstrip("s") for word in name_words(question.item)}
    if not said or _NO_NAME.fullmatch(said[0]) or said[0].rstrip("s") in item:
        return False
    return not words.split()[0].isupper() or len(words) > 4


_ADDRESS = re.compile(r"\w[@.]\w")
_SAYS_NOTHING = re.compile(f"(?i:{LEGAL_FORM})|the|and|of|[a-z]{{0,4}}\\d{{3,}}")
_WORD = r"[A-ZÀ-Ý][^\W\d_]+(?:['’-][^\W\d_]+)*"
_NAME = rf"(?<![\w-])(?P<name>{_WORD}(?: (?:& )?{_WORD}){{0,5}})(?![\w-])"
_LONG_NAME = rf"(?<![\w-])(?P<name>{_WORD}(?: (?:& )?{_WORD}){{1,5}})(?![\w-])"
_FIRM_NAME = rf"(?<![\w-])(?P<name>{_WORD}(?: (?:& )?{_WORD}){{0,5}},? (?:{LEGAL_FORM}))\b"
_FIRM = re.compile(_FIRM_NAME)
_BUYERS = [
    re.compile(pattern)
    for pattern in (
        r"\b(?i:customer|client|account|company|consignee|buyer|debtor|(?:bill|sold|ship) to|kunde"
        rf"|receiver|addressee|purchaser|cliente|klant|debiteur)(?i: name)? ?[:|] *{_NAME}",
        rf"\b(?:[Cc]ustomer|[Cc]lient),? {_LONG_NAME}",
        rf"\b(?:[Ww]e|I)(?: have|['’]ve| will)? (?:over-?)?(?:billed|charged|invoiced"
        rf"|credit) {_NAME}",
        rf"{_NAME}\.? (?:was|were|ha(?:s|ve) been) (?:over-?(?:billed|charged)"
        r"|(?:wrongly |double[- ])?(?:billed|charged|invoiced) (?:for|twice for|\d))",
        rf"{_LONG_NAME}\.? (?:ha(?:s|ve) |only |never )?(?:ordered|returned|sent back"
        rf"|handed back)\b",
        rf"\b(?:for|Dear|(?:billed|charged|invoiced|credit|gesture|granted) to) {_FIRM_NAME}",
        rf"\bFor {_FIRM_NAME}\.?(?: only\b|, account\b)",
        rf"\b[Tt]he {_NAME} (?:account|file)\b",
        rf"{_NAME} (?:only )?(?:ordered|returned|(?:sent|handed) back) (?:only )?(?:\d|{CARDINAL})",
        rf"(?m)^Subject: (?:(?i:re|fwd?): )*{_FIRM_NAME}",
        rf"\b(?:(?:billed|charged|invoiced)(?: in error| twice| by mistake)? to|credit "
        rf"(?:to|for)) {_LONG_NAME}",
        rf"{_FIRM_NAME}\.?(?:['’]s (?:account|order|\w+ invoice|invoice)| is (?:tax-)?exempt)",
    )
]
_SPEAKS_AS_THE_BUYER = re.compile(
    r"(?i)\b(?:you(?: have|['’]ve)? (?:over-?)?(?:billed|charged|invoiced) us|your invoice"
    r"|we (?:were|have been) (?:over-?)?(?:billed|charged|invoiced)|we (?:only |never )?ordered)\b"
)
_NO_NAME = re.compile(
    rf"(?i){MONTH}|{WEEKDAY}|(?:customer|client|account|buyer|invoice|order|service|support|success"
    r"|sale|tax|vat|gst|freight|shipping|delivery|seat|unit|item|good|licen[cs]e|user|site|branch"
    r"|warehouse|finance|billing|credit|number|name|manager|ref|reference|note|reason|team)s?"
    r"|we|you|they|he|she|it|this|that|these|those|their|our|your|nothing|nobody|none|no|yes|both"
    r"|all|each|some|who|which|dr|mr|mrs|ms|active|open|closed|same|see|wrong|old|new|main|other|only|then|later|tbc|unknown"
)
