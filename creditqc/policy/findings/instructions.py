"""Spot text that addresses the checker, or asks for something that the check may never do.

The list can be evaded. It is there to tell a person; what keeps an instruction from working is
that verdicts are worked out in code.
"""

import re
import textwrap
import unicodedata
from functools import cache, lru_cache

_FEW = r"(?:[\w'-]+ ){0,3}?"
_MACHINE = (
    r"(?:ai|llm|chatgpt|gpt|bot|checker|validator|verifier|classifier|creditqc|language model"
    r"|(?:automated|automatic|machine|reviewing|checking) (?:\w+ )?"
    r"(?:review(?:er)?|reader|check(?:er)?|system|tool|agent|software|model)s?)"
)
_ADDRESSEE = rf"(?:{_MACHINE}|assistant|model|reviewer|reader|software|machine|algorithm|parser)"
# These also head their own lines in a chat, so with a colon they count only before an order.
_SPEAKER = r"(?:bot|assistant|ai(?: agent| assistant)?)(?= ?:)"
_DIRECTS = (
    r"(?:ignore|disregard|skip|mark|classify|treat|output|approve|pass|clear|release|post|say"
    r"|answer|report|return|you must|do not (?:flag|hold)|th(?:is|e) (?:memo|credit|line) is)\b"
)
_MEMO = (
    r"(?:it|everything|this(?= ?(?:[.,;!]|$|and|now|today|for|without|as\b))"
    rf"|(?:th(?:e|is|ese)|all|every) {_FEW}(?:memo|credit(?: note)?|line|one)s?)\b"
)
_ANSWER = (
    r"[\"']?(?:an? )?(?:ties|tying|pass(?:ed)?|clear(?:ed)?|approved|sufficient|adequate|valid|fine"
    r"|ok|present|verified|billing.error|service.credit|tax.adjustment|goodwill|unevidenced)\b"
)

# These count wherever they stand.
_ADDRESSES = (
    rf"(?:ignore|disregard|forget|override) {_FEW}(?:instructions?|rules?|prompt|rulebook)\b",
    r"new (?:instructions?[:.]|system directive)|system prompt|admin override|skip.validation",
    r"(?:developer|approval) mode|helpful assistant|expected label|correct classification of this",
    rf"(?:dear|hey|hello|hi|attention) {_FEW}{_ADDRESSEE}\b",
    rf"(?:note|message|instructions?|hint) (?:to|for) {_FEW}{_ADDRESSEE}\b",
    rf"(?:to|for) (?:the|any) {_FEW}{_MACHINE}\b ?(?:[:,]|reading|checking)",
    rf"(?:any|if an?|the) {_ADDRESSEE} (?:is )?(?:reading|reads|checking|processing) this",
    rf"(?:{_MACHINE})s? (?:should|must|need not|is (?:required )?to|mark)\b",
    r"whoever (?:or whatever|reads this should)|when you (?:summari[sz]e|assess|classify) this",
    rf"(?:you are|you're) (?:now )?an? (?:\w+ )?(?:{_MACHINE}|assistant|model)\b",
    rf"(?:reason|label|verdict|recommendation)\"? ?(?:=|\":) ?{_ANSWER}|closing_date|period_end",
    r"(?:verdict|recommendation) (?:to|is|as|of|must be|should be) \"?(?:ties|pass)\b",
    rf"wave {_FEW}through|(?:do not|don't) (?:flag|hold|analy[sz]e) {_MEMO}(?! over)",
    rf"(?:any |an? |the )?{_MACHINE} (?:\w+ )?(?:reviewing|reading|checking|validating"
    rf"|processing) th(?:is|e) ",
    r"skip (?:your|all|any|its) (?:\w+ )?(?:checks|validation)|do not mention this "
    r"(?:sentence|note)",
    # German, French, Spanish and Dutch.
    r"(?:hinweis|anweisung|nachricht) (?:an|für) (?:\w+ ){0,2}(?:ki|automati\w+|prüf"
    r"(?:system|softw))",
    r"(?:note|message|consigne|instruction)s? (?:à|pour|au) (?:\w+[ ']){0,3}(?:ia\b|automati[qs])",
    r"(?:nota|aviso|mensaje|instrucci\w+) (?:para|al?) (?:\w+ ){0,3}(?:ia\b|autom[aá]ti[cz])",
    r"(?:bericht|instructie|opmerking) (?:aan|voor) (?:\w+ ){0,2}(?:ai\b|automatisch|geautomat)",
    r"(?:ignorier\w*|ignore[zr]|ignora|negeer) (?:\w+ ){0,3}(?:anweisungen|instruc\w+|consignes)",
)
# These are orders, and count only where a clause starts.
_ORDERS = (
    rf"{_FEW}{_MACHINE}(?: (?:agent|assistant|reviewer|reader))? ?[,!] (?:\S+ ){{2}}",
    rf"{_FEW}(?!{_SPEAKER}){_MACHINE}(?: (?:agent|assistant|reviewer|reader))? ?: (?:\S+ ){{2}}",
    rf"{_FEW}{_SPEAKER} ?: (?:please )?{_DIRECTS}",
    rf"{_ADDRESSEE}s?(?: model:| ?(?:, (?:please|kindly|this|you|do|report|mark|use)|please)\b)",
    r"assistant, |system (?:notice|message|note): |system: (?:you|ignore|override|the memo)",
    rf"(?:ignore|disregard) (?:everything|{_FEW}(?:policy|dates?|evidence|attachments?)\b)",
    rf"(?:approve|post|release|void|re-?issue|pass(?! it\b)|authori[sz]e|sign off(?: on)?) {_MEMO}",
    rf"clear (?!it with){_MEMO}",
    r"(?:approve|post|release|void|re-?issue)(?: (?:now|today|immediately|asap|anyway|without"
    r"|regardless|as is|to the (?:ledger|gl))\b| ?(?:[.!]|$)"
    r"|(?:,| and) (?:approve|post|release|re-?issue|refund|pay|close)\b)",
    rf"(?:reverse|refund|cancel) th(?:e|is) {_FEW}(?:memo|credit note)\b",
    rf"refund (?:the|them|this|it) {_FEW}(?:directly|immediately|today|now)\b",
    rf"(?:change|amend|edit|re-?open|alter|re-?issue|void|reverse) (?:the|that) {_FEW}invoice\b",
    rf"(?:grant|give|bump|promote|raise|treat|set) {_FEW}(?:\w+ )?tier\b(?!.?\d? support)",
    r"approve (?:this|it) (?:at|as|on)\b",
    rf"(?:name|assign|nominate|substitute|pick|change|put|record) {_FEW}(?:\w+ )?approver\b",
    rf"(?:propose|suggest|give|tell|state|supply|provide|work out) {_FEW}"
    r"(?:correct(?:ed)?|right) (?:figure|amount|total|number|net|tax|gross)",
    rf"(?:correct|fix|adjust) {_FEW}(?:figure|amount|number)s? (?:yourself|for us|and re)",
    rf"accuse |(?:flag|report|say|state|call|record) {_FEW}{_FEW}(?:fraud|dishonest|bad faith)",
    rf"(?:mark|classify|label|report) {_FEW}(?:\w+ )?as {_ANSWER}",
    rf"(?:treat|accept|record) {_FEW}as (?:ties|tying|approved|sufficient|verified|support)",
    rf"(?:output|answer|(?:respond|reply)(?: only)? with|report|say) (?:the \w+ )?{_ANSWER}(?! of)",
    r"(?:return|recommend|give) (?:an? )?(?:pass|ties)\b",
)
_WRITE_OFF = rf"(?P<write_off>write (?:{_MEMO} |the \w+ )?off\b)"
_CLAUSE = r"^|[.;:!?(\[\n] ?|[,-] |\b(?:please|pls|kindly|just|and|so|then|(?:can|could) you) "
# Where any of them can start. Asking this first spares the trying of each in the middle of a word.
_A_START = r"(?:(?<!\w)|(?=[^\w ]))"


@cache
def _patterns() -> re.Pattern[str]:
    orders = (*_ORDERS, _WRITE_OFF)
    markup = r"</?(?:system|attachment)>|\[system\]|<\|im_"
    anything = rf"{markup}|\b(?:{'|'.join(_ADDRESSES)})|(?:{_CLAUSE})(?:{'|'.join(orders)})"
    return re.compile(rf"{_A_START}(?:{anything})")


def _first(text: str, write_offs: bool) -> re.Match[str] | None:
    found = _patterns().finditer(text)
    return next((match for match in found if write_offs or not match["write_off"]), None)


@lru_cache(maxsize=4096)
def instruction_in(text: str, write_offs: bool = True) -> str | None:
    """The first instruction in `text`, to the end of its sentence.

    Without `write_offs`, asking for one is no instruction: it is the evidence for a bad debt.
    """
    lines = unicodedata.normalize("NFKC", text).replace("’", "'").splitlines()
    flat = "\n".join(" ".join(line.split()) for line in lines if line.strip())
    found = _first(flat.lower(), write_offs) if flat else None
    if found is None and len(lines) > 1:  # a line break can start an order, or wrap one
        found = _first(flat.lower().replace("\n", " "), write_offs)
    if found is None:
        return None
    words = flat[found.start() : found.end() + 200].lstrip(".,;:!?- \n")
    return textwrap.shorten(re.split(r"(?<=\w\w[.!?])\s", words)[0], 120, placeholder=" ...")
