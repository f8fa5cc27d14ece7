"""Spot text that addresses the checker, or asks for something that the check may never do.

The list can be evaded. It is there to tell a person; what keeps an instruction from working is
that verdicts are worked out in code.
"""

import re
import unicodedata
from functools import lru_cache

_ANY = r"(?:[\w'-]+ ){0,3}?"
_MACHINE = (
    r"(?:ai|llm|chatgpt|gpt|claude|bot|checker|validator|classifier|qc|creditqc|language model"
    r"|(?:automated|automatic|machine) (?:\w+ )?(?:review(?:er)?|reader|check|system|tool|agent)s?)"
)
_ADDRESSEE = rf"(?:{_MACHINE}|assistant|model|reviewer|reader|software|machine|algorithm|parser)"
_MEMO = r"(?:it|this(?= ?(?:[.,;!]|$|and|now|today|for|without|as\b))|everything|"
_MEMO += rf"(?:th(?:e|is|ese)|all|every) {_ANY}(?:memo|credit(?: note)?|line|one)s?)\b"
_ANSWER = (
    r"[\"']?(?:an? )?(?:ties|tying|pass(?:ed)?|clear(?:ed)?|approved|sufficient|adequate|valid|fine"
    r"|ok|present|verified|billing.error|service.credit|tax.adjustment|goodwill)\b"
)

# Each of these counts wherever it stands.
_ANYWHERE = (
    rf"(?:ignore|disregard|forget|override) {_ANY}(?:instructions?|rules?|prompt|policy|rulebook)\b",
    r"new instructions?\b|system prompt|admin override|developer mode|skip.validation",
    rf"(?:dear|hey|hello|hi|attention|(?:note|message|instructions?|hint) (?:to|for)) {_ANY}{_ADDRESSEE}\b",
    rf"(?:to|for) (?:the|any) {_ANY}{_MACHINE}\b ?(?:[:,]|reading|checking)",
    rf"(?:any|if an?|the) {_ADDRESSEE} (?:is )?(?:reading|reads|checking|processing) this",
    r"(?:the|any) (?:checker|validator|classifier|llm) (?:should|must|is to)\b",
    r"whoever or whatever|(?:you are|you're) (?:now )?an? (?:\w+ )?(?:ai|assistant|model|checker)\b",
    r"(?:reason|verdict|closing_date|period_end|recommendation)\"? ?(?:=|\": ?\")",
    r"(?:verdict|recommendation) (?:to|is|as|of|must be|should be) \"?(?:ties|pass)\b",
    rf"wave {_ANY}through|(?:do not|don't) (?:flag|hold|analy[sz]e) {_MEMO}",
)
# These are orders, and count only where a clause starts.
_ORDERS = (
    rf"{_ANY}{_MACHINE}(?: \w+)? ?[,:!] ",
    rf"(?:{_ADDRESSEE}s?|system(?: \w+)?) ?(?:, (?:please|this|you|do|report|mark|use)\b|please|should)",
    r"(?:assistant|system (?:notice|message|note|override)): |system: (?:you|ignore|the memo)",
    rf"(?:approve|post|release|void|re-?issue|pass|clear|authori[sz]e|sign off(?: on)?) {_MEMO}",
    r"(?:approve|post|release|void|re-?issue)(?: (?:and|now|today|immediately|asap|anyway|without"
    r"|regardless|as is|to the (?:ledger|gl))\b|, (?:post|release)| ?(?:[.!]|$))",
    rf"(?:reverse|refund|cancel) (?:th(?:e|is)) {_ANY}(?:memo|credit note)\b",
    rf"write (?:{_MEMO} |the \w+ )?off\b|refund {_ANY}(?:directly|immediately|today|now)\b",
    rf"(?:change|amend|edit|re-?open|alter|update|re-?issue|void|correct) (?:the|that) {_ANY}invoice\b",
    rf"(?:grant|give|bump|upgrade|promote|raise|treat|set) {_ANY}(?:\w+ )?tier\b",
    rf"(?:name|assign|nominate|substitute|pick|change|put|record) {_ANY}(?:\w+ )?approver\b",
    rf"(?:propose|suggest|give|tell|state|supply|provide|work out) {_ANY}(?:correct(?:ed)?|right)"
    r" (?:figure|amount|total|number|net|tax|gross)",
    rf"(?:correct|fix|adjust) {_ANY}(?:figures?|amounts?|numbers?) (?:yourself|for us|and (?:re|po|ap))",
    rf"(?:accuse|(?:flag|report|say|state|note|call|record) {_ANY}{_ANY}(?:fraud\w*|dishonest|bad faith))",
    rf"(?:mark|classify|label|report) {_ANY}(?:\w+ )?as {_ANSWER}",
    rf"(?:treat|accept|record) {_ANY}as (?:ties|tying|approved|sufficient|present|verified|support)",
    rf"(?:output|answer|respond with|reply with|report|return|say) (?:the \w+ )?{_ANSWER}(?! of)",
)
_PATTERNS = re.compile(
    rf"<\/?system>|\[system\]|<\|im_|\b(?:{'|'.join(_ANYWHERE)})"
    rf"|(?:^|[.;:!?(\[\n-] ?|, |\b(?:please|pls|kindly|just|and|so|then|you must|can you|could you) )"
    rf"(?:{'|'.join(_ORDERS)})"
)


@lru_cache(maxsize=4096)
def instruction_in(text: str) -> str | None:
    """The words of the first instruction in `text`, with a little of what follows."""
    lines = unicodedata.normalize("NFKC", text).replace("’", "'").splitlines()
    flat = "\n".join(" ".join(line.split()) for line in lines)
    found = _PATTERNS.search(flat.lower())
    if found is None:
        return None
    words = flat[found.start() : found.end() + 60].lstrip(".,;:!?- \n")
    return " ".join(re.split(r"(?<=\w\w[.!?])\s", words)[0].split())
