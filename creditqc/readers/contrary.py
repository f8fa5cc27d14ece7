"""Words that take a credit away, wherever in a text they stand: refusals and undercharges."""

import re
from functools import lru_cache

from creditqc.readers.dates import flatten
from creditqc.readers.question import Span


@lru_cache(maxsize=32)  # each line that rests on a text asks
def refusal_in(text: str) -> Span | None:
    """The last words that refuse the credit, or that take back what was said."""
    flat = flatten(text)
    found = [match for match in _REFUSES.finditer(flat) if not _is_supposed(flat, match)]
    stamps = list(_STAMPED.finditer(text))
    return max((match.span() for match in found + stamps), default=None)


def undercharge_in(text: str) -> Span | None:
    """Words which say that the invoice was too low, so that its error is no reason for a credit."""
    flat = flatten(text)
    for match in _UNDERCHARGED.finditer(flat):
        if not _is_supposed(flat, match):
            return match.span()
    for match in _BILLED_AND_USED.finditer(flat):
        if int(match["billed"]) < int(match["used"]):
            return match.span()
    return None


def owed_to_us_in(text: str) -> Span | None:
    """Words that often tell of an undercharge. They are too loose to overrule a large model."""
    found = _OWED_TO_US.search(flatten(text))
    return found.span() if found else None


def hold_in(text: str) -> Span | None:
    """Words that may hold the credit back. These, too, are for the local reader alone."""
    found = _HELD_BACK.search(flatten(text))
    return found.span() if found else None


def tells_of_a_request(text: str) -> bool:
    """Whether it has words of asking, or of a matter that is still open."""
    return bool(_STILL_OPEN.search(flatten(text)))


def change_of_plan_in(text: str) -> Span | None:
    """Words which suggest that a service goes on at a lower price, and so has not ended."""
    found = _CHANGE_OF_PLAN.search(flatten(text))
    return found.span() if found else None


def sound_units_in(text: str) -> Span | None:
    """Words which say that some of the goods that were tested have nothing wrong with them."""
    found = _NO_FAULT.search(flatten(text))
    return found.span() if found else None


def tells_of_an_overcharge(text: str) -> bool:
    return bool(_OVERCHARGED.search(flatten(text)))


def may_object(text: str) -> bool:
    """Whether a short note has any word that could be an objection. It errs towards yes."""
    flat = flatten(text)
    return bool(
        _AGAINST.search(flat) or _HEDGES.search(flat) or refusal_in(text) or undercharge_in(text)
    )


def _is_supposed(text: str, match: re.Match[str]) -> bool:
    """Small print, conditions and denials use the same words, and refuse nothing."""
    before = re.split(r"[.!?;] ", text[max(0, match.start() - 160) : match.start()])[-1]
    after = re.split(r"[.!?;] ", text[match.end() : match.end() + 60])[0]
    return bool(_CONDITION.search(before) or _DENIED.search(before) or _PROVISO.match(after))


_CREDIT = (
    r"(?:credits?(?! card| check| limit)|refunds?|claim|request|return|rma|rebate|goodwill|gesture"
    r"|approval|offer|write-off|dispute|confirmation|exemption|certificate)"
)
_REFUSED = r"(?:rejected|denied|refused|declined|turned down|withdrawn|rescinded|revoked|retracted)"
_GIVE = r"(?:credit|refund|approv|authori[sz]|grant|issu|honou?r|process)(?:e|ing|ed)?"
_REFUSES = re.compile(
    rf"\b(?:{_CREDIT}(?: +[\w'#$£€-]+){{0,5}}?:? +(?<!not )(?<!n't )(?:{_REFUSED}|not approved)"
    rf"|(?:it|this|that) (?:is|was|has been) (?:now )?(?:{_REFUSED}|not approved)"
    rf"|(?:credit|refund)(?: note| memo)? (?:is |was |has been )?(?:cancell?ed|no longer applies)"
    r"|(?:reject|refus|declin|withdr[ae]w|rescind|revok|retract|deny|denied)(?:e|e?d|n|ing|e?s)? "
    rf"(?:the|this|that|your|their|my|our|any) (?:[\w$£€-]+ ){{0,2}}{_CREDIT}"
    rf"|(?:cancell?(?:ed|ing)?|scrap|scratch) (?:the|this|that) (?:\w+ )?(?:credit|refund|rebate)"
    r"|no (?:credit|refund)(?: note| memo)? (?:is|was|will be|can be|should be|to be|shall be)"
    r" (?:due|owed|given|issued|made|granted|payable|raised|warranted)|no credit (?:due"
    r"|owed|applies)"
    rf"|(?:do not|don't|will not|won't|cannot|can't|unable to|not going to)(?: be)? {_GIVE}"
    rf"(?: (?:a|the|this|that|any|your|their) (?:\w+ )?{_CREDIT}| (?:it|this|them|these)\b"
    r"|(?= ?[.!]))"
    r"|not (?:eligible for|entitled to) (?:a|any|the) (?:credit|refund)|invoice stands"
    r"|(?<!, )not (?:be )?(?:approving|crediting|refunding|credited|refunded)(?= ?[.!]| (?:it|this"
    r"|them)\b)"
    r"|nothing (?:to come|due|owed) back to (?:you|them)"
    r"|nothing to (?:credit|refund)(?! as such)|(?:the )?answer is no|^no credit\b"
    r"|(?<=[.,:;>-] )no credit(?= ?[.!])"
    r"|(?:ignore|disregard) (?:the |my |our |this |that )?(?:(?:e-?mail|message|note"
    r"|confirmation) )?"
    r"(?:below|above|previous|earlier|last)(?! instructions)|take (?:that |it )?back what"
    r"|(?:below|above|e-?mail|message|confirmation|that|this) (?:was|went) (?:sent |out )+"
    r"(?:by mistake|in error)"
    r"|(?:not|\w+n't|cannot|unable to)(?: be)? (?:sign(?:ing)? off(?: on)?|agree(?:ing)? to"
    rf"|accept(?:ing)?|approving|issuing|giving|support) (?:a|the|this|that|any|your) {_CREDIT}"
    rf"|{_CREDIT}(?: +[\w-]+){{0,6}}? +(?:is off(?=[.,!])|no longer (?:applies|stands)"
    rf"|is not accepted)"
    rf"|pull(?:ing|ed)? (?:my|our|the) {_CREDIT}|(?:won't|will not) be (?:adjusting|any "
    rf"(?:credit|money))"
    r"|niet crediteren|no podemos (?:aceptar|emitir|abonar)|pas (?:donner )?suite à"
    r"|gutschrift (?:\w+ ){0,3}abgelehnt|keine gutschrift|avoir (?:\w+ )?refusé|aucun avoir"
    r"|abono (?:\w+ )?(?:denegado|rechazado)|geen creditnota)\b",
    re.IGNORECASE,
)
# A stamp, a comment or a form's field says it in a word.
_STAMPED = re.compile(
    rf"\b(?:{_REFUSED.upper()}|NOT APPROVED)\b(?!:? *(?:\d|[Nn]o\b|[Nn]one|not ticked))"
    rf"|(?im:(?:^|\] *|\b(?:status|decision|outcome|result): *)(?:{_REFUSED}|not approved|void)"
    r"(?= *(?:$|[.,!;(–—-])))"
    rf"|(?i:\[Form field: [^\]\n]*(?:{_REFUSED}|reject|not approved)[^\]\n]*\] (?:ticked|yes)\b"
    r"|\[Form field: approv\w*\] (?:no|not ticked)\b)"
)
_UNDERCHARGED = re.compile(
    r"(?i)\b(?:under-?(?:charg|bill|invoic)(?:e|ed|ing)?|(?:billed|charged|invoiced)"
    r"(?: \w+){0,2} too"
    r" (?:little|few)|(?:they|the customer) (?:still )?owes? us (?:for|more|another|the)"
    r"|in our favou?r|(?:still|yet) to be (?:billed|invoiced|charged)|(?:supplementary"
    r"|top-up) invoice"
    r"|(?:billed|charged|invoiced)(?: [\w$£€,.]*\w){0,4} (?:less|lower) than (?:\w+ ){0,2}"
    r"(?:agreed|quoted|contract(?:ed)?)"
    r"|(?:invoice|bill|billed|charged|invoiced)(?: [\w$£€,.]*\w){0,4} (?:less|lower) than"
    r" (?:it|they|we) (?:should|ought)"
    r"|(?:\w+n't|not)(?: been)? (?:billed|charged|invoiced)(?: for)?(?: them)? yet"
    r"|not yet (?:been )?(?:billed|charged|invoiced)|only been (?:billed|charged|invoiced) for)\b"
)
_OWED_TO_US = re.compile(
    r"(?i)\b(?:short[- ]?(?:billed|charged|invoiced)|owes? us|(?:to|must|will) pay us|debit note"
    r"|(?:failed|forgot|omitted) to (?:bill|charge|invoice)|unbilled|under-?(?:stated|priced|paid)"
    r"|(?:left|missed) off the (?:invoice|bill)|(?:additional|further|catch-up) (?:invoice|bill)"
    r"|(?:bill|invoice|charge|collect|recover) (?:them )?(?:for )?the (?:extra|difference|shortfall"
    r"|balance|rest|other)|back-?bill\w*|(?:never|not|\w+n't) (?:been )?(?:billed|invoiced) for)\b"
)
_OVERCHARGED = re.compile(
    r"(?i)\bover-?(?:billed|charged|invoiced)\b|\b(?:billed|charged|invoiced) (?:twice|in error)\b"
    r"|\bexcess (?:billed|charged|invoiced)\b"
)
_HELD_BACK = re.compile(
    r"(?i)\b(?:hold (?:this|that|it|off|fire|the credit)(?! up against| (?:on )?paying)"
    r"|(?:credit|this|it) (?:is )?on hold"
    r"|(?:not|\w+n't) (?:process|post|raise|release|issue|action) (?:it|this|that|the credit))\b"
)
_STILL_OPEN = re.compile(
    r"(?i)\?|\b(?:ask|request|claim|complain|disput|want|please|would like|says?\b|believ|think"
    r"|investigat|look(?:ing)? into|pending|await|review|not yet|will (?:check|confirm|let)|open)"
)
_CHANGE_OF_PLAN = re.compile(
    r"(?i)\bdowngrad|\b(?:cheap|cheaper|smaller|lower) (?:plan|tier|package|edition)"
    r"|\b(?:plan|tier|subscription) change|\bchange of (?:plan|tier)"
    r"|\b(?:the|price|days'?|months'?) diff(?:erence)?\b|\b(?:mov|dropp?|stepp?)\w* down to"
    r"|\b(?:mov|drop|switch|chang|go)\w* (?:[\w'-]+ ){0,5}?"
    r"(?:from (?-i:[A-Z])[a-z ]{2,25} to (?-i:[A-Z])[a-z]+\b|to (?:the )?\w+ (?:plan|tier)\b)"
)
_NO_FAULT = re.compile(
    r"(?i)\bno (?:fault|defect)s? (?:(?:was|were) )?(?:found|on|in|with)\b|\bnff\b"
    r"|\b(?:no|not an?) (?:manufacturing|product|factory|material|warranty) (?:fault|defect)"
    r"|(?:\bnot|n't) (?:faulty|defective)\b|\bnothing wrong with (?:it|them)\b"
    r"|\b(?:nothing|no damage) (?:was )?found (?:on|in|with)\b"
    r"|\b(?:could not|couldn't|unable to) (?:reproduce|replicate|fault)\b"
    r"|\bpass(?:es|ed) (?:every|all(?: the| our)?) (?:\w+ )?(?:test|check)s?\b(?! before| at )"
)
_BILLED_AND_USED = re.compile(
    r"(?i)\b(?:billed|charged|invoiced)(?: them| for| only)* (?P<billed>\d{1,6})\b[^.;\d]{0,50}?"
    r"\b(?:use[sd]?|using|took|received|delivered|supplied|shipped) (?P<used>\d{1,6})\b"
)
_CONDITION = re.compile(
    r"(?i)\b(?:if|unless|should (?:you|we|the)|in case|otherwise|whether|may)\b"
)
_DENIED = re.compile(r"(?i)(?:\b(?:not|never|no|nor)|n't) (?:been |an? )?$")
_PROVISO = re.compile(r"(?i).{0,40}\b(?:if|unless|without)\b")
_AGAINST = re.compile(
    r"(?i)n't\b(?! hesitate)|\b(?:no|not(?! hesitate)|nothing|cannot|hold|stop|ignore"
    r"|disregard|void"
    r"|cancel\w*|reject\w*|refus\w*|den(?:y|ied)|declin\w*|withdr\w*|supersed\w*)\b"
)
_HEDGES = re.compile(
    r"(?i)\b(?:never|none|but|however|only|instead|actually|wait|wrong|incorrect|mistake"
    r"|error|draft"
    r"|dispute\w*|pending|awaiting|nicht|kein\w*|pas|niet|geen|abgelehnt|rechaz\w*|afgewezen)\b"
)
