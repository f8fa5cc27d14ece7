"""How many units an attachment plainly says are affected. Other figures in it are not checked."""

import re
from functools import lru_cache

_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: n for n, word in enumerate(_SMALL.split(), 1)}
_VALUES |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}

_NUMBER = (
    rf"(?:\d{{1,3}}(?:,\d{{3}})+|\d{{1,6}}|(?:{_TENS.replace(' ', '|')})(?:[- ](?:one|two|three"
    rf"|four|five|six|seven|eight|nine))?|{_SMALL.replace(' ', '|')})(?![\w%/:-]|[.,]\d)"
)
_COUNT = re.compile(rf"(?<![\w$£€#.,/:-]){_NUMBER}")
_NOT_A_THING = rf"(?!(?:{_NUMBER}|and|but|or|for|on|in|at|to|from|when|after|not|no|none|never)\b)"
_THING = (
    rf"(?: of (?:the|their|those|these) {_NUMBER})?(?P<thing>(?: {_NOT_A_THING}[a-z-]+){{0,4}}?)"
)
_AFTER = re.compile(
    rf"{_THING} (?:(?:were|was|are|have been|has been|had been) (?:returned|affected"
    r"|(?:sent|handed|shipped|given) back|never (?:ordered|delivered|provisioned|supplied|shipped)"
    r"|over-?(?:billed|charged)|(?:billed|charged|invoiced) (?:twice|in error|by mistake))"
    r"|came back|(?:have|has) come back|too many)\b"
    r"| (?:extra|surplus|excess|duplicate|phantom|unordered)(?P<extra> [a-z-]+(?: [a-z-]+)?)"
)
_BEFORE = re.compile(
    r"\b(?:returned|surrendered|(?:sent|handed|gave|shipped|took) back|over-?billed(?: by| for)?"
    r"|the extra)(?: the| all)? $"
)
_NEXT_WORDS = re.compile(r"(?: [a-z-]+){1,2}")
_CUE = re.compile(
    r"return|back|affected|never|over-?[bc]|twice|error|mistake|too many|extra|surplus|excess"
    r"|duplicate|phantom|unordered|surrender"
)
# What is counted in these may not be what the invoice counts, unless the item is sold that way.
_OTHER_UNIT = re.compile(
    r"\b(minute|hour|day|week|month|year|time|per ?cent|pct|dollar|euro|pound|hundred|thousand"
    r"|million|dozen|pallet|box|carton|case|crate|parcel|pack|bundle|batch|shipment|deliver|consignment"
    r"|order|invoice|line|site|block|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:e?s|ies|y|uary|ruary|ch|il|e|ust|tember|ober|ember)?\b"
)
_AN_ID = re.compile(
    r"\b(?:of (?:the|their|those|these)|rma|ticket|tkt|case|order|po|ref|no|number|line"
    r"|clause|section|on|hundred|hundred and|thousand"
    r"|january|february|march|april|may|june|july|august|september|october|november|december)\.? $"
)


# With these, a count is a rate or one of several, and the total is not plain.
_NOT_A_TOTAL = re.compile(
    rf"\b(?:at|in|for|from|on) each\b|\b(?:another|further) {_NUMBER}|\b{_NUMBER} more\b"
)
_UNITS = re.compile(r"\b(?:unit|seat|licen[cs]e|item|user|piece)s?\b")


@lru_cache(maxsize=256)
def units_affected(text: str, item: str) -> int:
    """The count, or 0 where it is not plain. Different counts in one text are added up."""
    written, item = " ".join(text.split()), item.lower()
    text = written.lower()
    if not _CUE.search(text):
        return 0
    counts = set()
    for count in _COUNT.finditer(text):
        before = written[max(0, count.start() - 30) : count.start()]
        if after := _AFTER.match(text, count.end()):
            thing = after["thing"] or after["extra"] or ""
        elif _BEFORE.search(before.lower()) and (words := _NEXT_WORDS.match(text, count.end())):
            thing = words[0]
        else:
            continue
        in_a_name = count[0].isdigit() and re.search(r"[a-z,] [A-Z]\w+ $", before)  # Windows 11
        ours = _UNITS.search(thing) or any(word.rstrip("s") in item for word in thing.split())
        if in_a_name or _AN_ID.search(before.lower()) or count[0] in item.split():
            continue
        # Anything can be "affected": two regions, say, with every seat in them.
        if after and after[0].endswith("affected") and not ours:
            continue
        if not (unit := _OTHER_UNIT.search(thing)) or unit[1] in item:
            counts.add(_value(count[0]))
    return 0 if counts and _NOT_A_TOTAL.search(text) else sum(counts)


def _value(count: str) -> int:
    if count[0].isdigit():
        return int(count.replace(",", ""))
    return sum(_VALUES[word] for word in re.split("[- ]", count))
