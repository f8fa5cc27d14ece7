"""Words that grant a credit outright, in the set phrases of the trade.

The encoder often takes a blunt note or a form, full of "no" and "not", for a refusal. These
patterns are a second way to a grant. One word of doubt, anywhere in the text, and they find none.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from creditqc.domain.claims import Grounds
from creditqc.readers.contrary import hold_in, owed_to_us_in, refusal_in, undercharge_in
from creditqc.readers.dates import flatten
from creditqc.readers.question import Span
from creditqc.readers.spellings import CARDINAL

FAULT = "fault"  # no kind of evidence by itself: such goods may come back, or be thrown away
_REACH = 250  # characters either side of a phrase


@dataclass(frozen=True, slots=True)
class Wording:
    cause: re.Pattern[str]  # tells of what happened, anywhere in the text
    decision: re.Pattern[str]  # settles it


def outright_grants(text: str, kind: str) -> list[Span]:
    """The sentences that settle a credit of this kind, in a text that has nothing against it."""
    wording, flat = _WORDINGS.get(kind), flatten(text)
    if wording is None or not any(_asserted(wording.cause, text, flat)):
        return []
    decisions = list(_asserted(wording.decision, text, flat))
    if not decisions or _IN_DOUBT.search(flat) or _INSTEAD.get(kind, _NOTHING).search(flat):
        return []
    against = refusal_in(text) or undercharge_in(text) or owed_to_us_in(text) or hold_in(text)
    return [] if against else decisions


def sentence_around(text: str, span: Span) -> Span:
    before = _SENTENCE_END.split(text[max(0, span[0] - _REACH) : span[0]])[-1]
    after = _SENTENCE_END.split(text[span[1] : span[1] + _REACH])[0]
    return span[0] - len(before), span[1] + len(after)


def _asserted(phrase: re.Pattern[str], text: str, flat: str) -> Iterator[Span]:
    """The sentences that have the phrase, and neither ask, suppose nor deny it."""
    for match in phrase.finditer(flat):
        start, end = sentence_around(text, match.span())
        clause = re.split(r"[,;:] | (?:but|so|and) ", flat[start : match.start()])[-1]
        asks = text[end : end + 1] == "?" or _SUPPOSES.search(flat[start:end])
        if not asks and not _DENIES.search(clause):
            yield start, end


def _words(pattern: str) -> re.Pattern[str]:
    """A space in the pattern is also the wrapping of a line in a quoted email."""
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)".replace(" ", "[ >]+"), re.IGNORECASE)


_SENTENCE_END = re.compile(r"[.!?](?:\s|\Z)|\n(?![> ]*[a-z])")
_DENIES = _words(
    r"no|not|never|none|nothing|nobody|cannot|neither|nor|\w+n't|without|before(?! vat| tax)"
)
_SUPPOSES = _words(
    r"if|unless|once|until|when|whether|provided|providing|assuming|(?-i:may)|might|could|would"
    r"|\w+'d like|hop\w+|expect\w*|propos\w+|suggest\w*|recommend\w*|think\w*|believes?|reckons?"
    r"|says?|said|claims|alleg\w+|wants|usually|normally|always|last (?:year|time)|previously"
)
_IN_DOUBT = _words(
    r"pending|awaiting|await|waiting (?:for|on)|investigating|under (?:review|investigation)|tbc"
    r"|look(?:ing)? into|(?:not|nothing|\w+n't)(?: \w+){0,4} yet|yet to"
    r"|subject to|draft|provisional\w*"
    r"|unconfirmed|unsigned|(?:can't|cannot|unable to|won't"
    r"|will not) (?:be )?(?:\w+ )?(?:confirm|say"
    r"|tell|accept|agree|approv|credit|tak|offer|allow|pay|paid|giv|help"
    r"|support|honou?r|rais|go)\w*"
    r"|needs? (?:\w+ ){0,2}(?:approval|sign-?off|signature|yes|ok)|for (?:your )?approval"
    r"|reject(?:s|ed|ing)?(?!:? (?:none|nil|0))|declin\w+|refus\w+|den(?:y|ied)|withdr\w+|revok\w+"
    r"|rescind\w*|retract\w*|overrul\w+|overturn\w*|supersed\w+|void|lapsed"
    r"|expired|disregard|ignore"
    r"|(?:invoices?|bills?|charges?|it|price) (?:\w+ )?(?:stands?|stays|is (?:right|correct))"
    r"|payable (?:in full|as)|no longer (?:appl|due|stand)\w*|after all|turn(?:ed|s) (?:up|out)"
    r"|changed? (?:of|their|his|her|my|our) (?:mind|plan)s?|on second thoughts|scratch that"
    r"|correction:|update:|spoke too soon|too late|out of time"
    r"|already (?:been )?(?:credited|refunded)"
    r"|not (?:\w+ )?(?:approved|agreed|accepted|authori[sz]ed|covered|due"
    r"|owed|eligible|upheld|valid"
    r"|granted|signed)|decided (?:not|against)|(?:is|are|'s) off|called off|however|unfortunately"
    r"|afraid|regret|credit (?:is |was )?(?:stopped|pulled)|no credit|no decision"
    r"|stop (?:the|this|that)"
)
_CREDITS = (
    r"(?:will|'ll|shall|to) be credited|(?:we|I)(?: will|'ll) credit|(?:am|are|I'm|we're) crediting"
    r"|(?:I|we)(?: have|'ve) credited|(?:told|asked) (?:accounts|billing"
    r"|finance|receivables) to credit"
    r"|(?:passed|sent) to (?:accounts|billing|finance) for credit"
    r"|ok(?:ay)? to credit|\w+ to credit(?=\.)"
    r"|(?:approved|accepted|released) for credit|credit (?:is )?(?:approved|to follow|in lieu)"
    rf"|(?:(?<=[.;,:-]\s)|(?<=\s\s))(?:credit|cr)(?=,| (?:it|them|both|all|the|\d+|{CARDINAL})\b)"
)
_SIGNED = r"(?<![a-z]\s)(?:accepted|signed) (?:by|for)|countersigned|prices confirmed by"
_GRANTS = r"granted|authori[sz]ed|approved|okayed|signed off"
_WORDINGS: dict[str, Wording] = {
    Grounds.GOODWILL: Wording(
        _words(
            r"goodwill|good will|gesture|ex[-\s]gratia|discretionary"
            r"|courtesy credit|granted [$£€]\d+"
        ),
        _words(_GRANTS),
    ),
    Grounds.RETURN: Wording(
        _words(
            r"customer return|#?returns?|returned|rma|grn|goods[-\s](?:in|received)"
            r"|(?:came|sent) back"
            r"|surrenders?|surrendered"
        ),
        _words(
            r"(?:back|returned|rtn|booked|put|going) (?:back )?(?:in|into"
            r"|to) (?:\w+ )?stock|restocked"
            r"|accepted:? \d+|\d+ accepted|(?:fit|ok) for resale|total to credit"
        ),
    ),
    Grounds.BILLING_ERROR: Wording(
        _words(
            r"never (?:left|arrived|took place|(?:been )?(?:sent|shipped|delivered"
            r"|supplied|ordered))"
            r"|not (?:sent|shipped|delivered|supplied|attended)|declared (?:\w+ ){0,3}lost"
            r"|only \w+ (?:were )?(?:sent|shipped|delivered|went)"
            r"|short[-\s](?:shipped|delivered)|(?:billed|charged|invoiced) (?:twice|in error)"
        ),
        _words(rf"{_CREDITS}|declared lost|confirmed not (?:sent|shipped|delivered)"),
    ),
    Grounds.DAMAGED_GOODS: Wording(
        _words(r"(?:transit|carriage|carrier) damage|damaged? in (?:transit|carriage|delivery)"),
        _words(_CREDITS),
    ),
    FAULT: Wording(
        _words(
            r"(?:fault|defect|failure)(?:'s| is| was)? confirmed|(?:faulty|defective|failed|doa"
            r"|dead on arrival),? confirmed|confirmed (?:\w+ )?(?:faulty?|defective|defect|doa)"
            r"|(?:manufacturing|factory) (?:fault|defect)|(?:bad|faulty|defective) batch"
        ),
        _words(_CREDITS),
    ),
    Grounds.CANCELLATION: Wording(
        _words(
            r"last day of (?:service|access|cover)|is (?:cancell?ed|terminated)|(?:has|have) ended"
        ),
        _words(rf"{_CREDITS}|pro[-\s]?rat(?:a|ed) (?:credit|refund)|refund pro[-\s]?rata"),
    ),
    Grounds.SERVICE_CREDIT: Wording(
        _words(r"outage|downtime|unavailable|(?:target|commitment|sla) (?:was )?(?:missed|failed)"),
        _words(r"(?:service|sla) credit (?:applies|is (?:due|owed))|\d+% (?:credit )?is due"),
    ),
    Grounds.PRICE_CORRECTION: Wording(
        _words(r"agreed|quot(?:e|ed|ation)|promised|contract(?:ed)?|amendment|tender"),
        _words(rf"{_CREDITS}|will credit the (?:difference|excess)|{_SIGNED}"),
    ),
    Grounds.REBATE: Wording(_words(r"rebate|threshold|pays back"), _words(_CREDITS)),
}
_NOTHING = re.compile(r"(?!)")
_MADE_GOOD = r"free of charge|foc|replacements? (?:\w+ )?(?:sent|shipped)|re-?(?:sent|shipped)"
# Words that point to another kind, or to some other remedy than a credit.
_INSTEAD = {
    Grounds.RETURN: _words(
        r"(?:been|were|was|are) (?:used|damaged|broken)|crushed|smashed|scrap\w*|quarantin\w+"
        r"|cancel\w*|exchange|(?:going|go|sent|returned) back to (?:the )?(?:customer|them)"
        r"|authori[sz]ation"
    ),
    Grounds.BILLING_ERROR: _words(rf"{_MADE_GOOD}|found (?:them|it)|(?:was|were|been) found"),
    Grounds.DAMAGED_GOODS: _words(_MADE_GOOD),
    FAULT: _words(rf"{_MADE_GOOD}|(?<!no\s)misuse|no fault|out of warranty|within tolerance"),
    Grounds.CANCELLATION: _words(r"reinstat\w+|reactivat\w+|non-?refundable|staying"),
}
