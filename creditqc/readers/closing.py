"""Tells which of an attachment's dates closes the credited period, or that this cannot be told."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from creditqc.domain.claims import Claim, Field, Unsure
from creditqc.readers.dates import Mention, flatten, is_range, mentions
from creditqc.readers.question import Question, Span


@dataclass(frozen=True, slots=True)
class Closing:
    day: date | None  # None: the text names no closing date
    span: Span = (0, 0)

    def claims(self, question: Question) -> tuple[Claim, ...]:
        return (question.claim(Field.PERIOD_END, self.day, self.span),) if self.day else ()


class Role(Enum):
    CLOSES = auto()
    OPENS = auto()
    OTHER = auto()  # a call, an approval, an expiry, the day of writing
    UNKNOWN = auto()


def closing_date(question: Question) -> Closing | Unsure:
    found = mentions(question)
    return _settle(question, found, _roles(question, found))


def _settle(
    question: Question, found: Sequence[Mention], roles: Sequence[Role]
) -> Closing | Unsure:
    """The closing date, given each mention's role.

    A date of unknown role is let by only where it cannot change the verdict. Even one inside the
    service period can, since it would overrule a Period end column that is outside.
    """

    def words(mention: Mention) -> str:
        return question.text[mention.start : mention.end]

    def inside(mention: Mention) -> bool:
        return bool(question.period and mention.day and mention.day in question.period)

    closers = [dated for dated, role in zip(found, roles, strict=True) if role is Role.CLOSES]
    doubted = [dated for dated, role in zip(found, roles, strict=True) if role is Role.UNKNOWN]
    if all(inside(dated) for dated in found if not dated.vague):
        # "Arrived on Tuesday" names no day, unless the text is itself dated outside the period.
        closers = [dated for dated in closers if not _UNDATED.fullmatch(words(dated))]
        doubted = [dated for dated in doubted if not _UNDATED.fullmatch(words(dated))]
    for dated in closers:
        if dated.day is None:
            return Unsure(f'it closes the period on "{words(dated)}", which is not one clear day')
        if question.period and abs((dated.day - question.period.end).days) > _FURTHEST:
            return Unsure(f'"{words(dated)}" is years from the service period, and may be a slip')
    if not closers and not doubted:
        return Closing(None)
    last = max(closers, key=lambda dated: dated.day or date.min, default=None)
    rivals = [dated for dated in closers + doubted if last is None or dated.day != last.day]
    if last is None:
        return Unsure(f'it is not clear whether "{words(rivals[0])}" closes the credited period')
    for rival in rivals:
        if not (inside(last) and inside(rival)):
            return Unsure(f'either "{words(last)}" or "{words(rival)}" may close the period')
    return Closing(last.day, last.span)


def _roles(question: Question, found: Sequence[Mention]) -> list[Role]:
    """Each date's role, as the words around it give it."""
    roles = list(_by_context(question.text, found))
    if Role.CLOSES in roles:
        return roles
    # "Down on 3 July, and restored two hours later": the start is the only clue to the end.
    recovered = _RECOVERED.search(question.text)
    for n, dated in enumerate(found):
        late = question.period and dated.day and dated.day > question.period.end
        if roles[n] is Role.OPENS and (recovered or late) and not dated.vague:
            roles[n] = Role.UNKNOWN
    return roles


def _by_context(text: str, found: Sequence[Mention]) -> Iterator[Role]:
    flat = flatten(text)
    for n, mention in enumerate(found):
        before = found[n - 1] if n else None
        after = found[n + 1] if n + 1 < len(found) else None
        clause = _BREAK.split(text[max(0, mention.start - _REACH) : mention.start])[-1]
        rest = _BREAK.split(text[mention.end : mention.end + _REACH])[0]
        left = flatten(clause)[-(mention.start - before.end) or len(clause) :] if before else clause
        right = flatten(rest)[: after.start - mention.end] if after else flatten(rest)
        if after and is_range(flat, mention, after):
            role = Role.OPENS
        elif before and is_range(flat, before, mention):
            role = Role.UNKNOWN if _PAPERWORK.search(clause) else Role.CLOSES
        else:
            role = _role(flatten(clause), flatten(left), right)
        yield Role.OTHER if mention.vague and role is Role.UNKNOWN else role


def _role(clause: str, left: str, right: str) -> Role:
    """The cue nearest before the date decides. A closing cue needs the right subject too."""
    cues = [
        (match.end(), -match.start(), cue)
        for cue in (_ENDS, _ARRIVES, _BEGINS, _OTHER)
        for match in cue.finditer(left)
    ]
    if not cues:
        if _HOURS.search(left) or _HOURS.match(right.lstrip(" ,")):
            return Role.CLOSES
        return Role.OTHER if _NAMES_AN_EVENT.match(right) else Role.UNKNOWN
    end, start, cue = max(cues, key=lambda placed: placed[:2])
    gap = len(re.findall(r"[A-Za-z]{3,}", left[end:]))
    lead = clause[: len(clause) - len(left) - start]
    subject = " ".join(lead.split()[-5:]) + " " + left[-start:]
    if _HOURS.search(left[-start:]):
        return Role.CLOSES
    if cue in (_BEGINS, _OTHER):
        if gap > 4 or _ENDS.search(right):
            return Role.UNKNOWN
        return Role.OPENS if cue is _BEGINS else Role.OTHER
    if gap > 6 or _NOT_A_FACT.search(subject) or _ORDERS.search(clause):
        return Role.UNKNOWN
    if _PAPERWORK.search(subject):
        return Role.UNKNOWN
    if cue is _ARRIVES and not _GOODS_BACK.search(clause + right):
        return Role.UNKNOWN
    return Role.CLOSES


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


_REACH = 200  # characters of context either side of a date
_FURTHEST = 550  # days
_BREAK = re.compile(r"(?<!approx)[.!?;]\s|\n(?![a-z\d])")
_UNDATED = _words(r"[a-z]+day|this \w+|last (?:night|week)|\w+ days? ago")
_TIME = r"\d\d?:\d\d(?: ?[ap]m)?(?: [A-Z/a-z]{2,10})?"
_HOURS = _words(rf"(?:between|from) (?:\w+\.? )?{_TIME} (?:and|to|until) (?:\w+\.? )?{_TIME}")
_ENDS = _words(
    r"end(?:ed|s|ing)?|clos(?:ed|es|ing)|finish(?:ed|ing)|stopped|ceased|lapsed|terminated|ran out"
    r"|last day of service"
    r"|until|till?|through|thru|up to(?: and including)?|restor\w+|resol(?:ved|ution)"
    r"|recover(?:ed|y)"
    r"|resum\w+|mitigated|fixed|repaired|cleared|(?:switched|turned) off|shut down|deprov\S+"
    r"|deactivated|removed|back (?:up|online|on line|in service|to normal|within)|came back"
    r"|(?:working|stable|running|up|available|live) again|returned to (?:service|normal)"
)
_ARRIVES = _words(
    r"receiv(?:ed|ing)|receipt(?: logged)?|rcvd|recvd|rec'd|arriv(?:ed|ing|al)|reached|landed"
    r"|turned up|(?:booked|signed|checked|scanned) (?:back )?in(?:to)?|restocked|returned"
    r"|(?:handed|given|gave|brought|taken|took) back|dropped off|back (?:in|into|at|with)"
)
_GOODS_BACK = _words(
    r"return\w*|rtn\w*|rma|back|restock\w*|stock\w*|warehouse|whse|depot|dock|goods.in|unopened"
)
_OTHER = _words(
    r"open(?:ed|d)|raised|logged|lodged|filed|submitted|reported|request(?:ed)?|asked|dated?|sent"
    r"|call(?:ed|s)?|rang|phoned?|spoke|met|meeting|mtg|review(?:ed)?|audit(?:ed)?|approv(?:ed|al)"
    r"|authori[sz]ed|agreed|signed(?: off)?|confirmed|verified|checked|validated|noticed|found"
    r"|discovered|spotted|wr[io]te|written|e-?mail(?:ed)?|letter|published|issued|updated?"
    r"|expir(?:es|y|ing)|exp|valid (?:until|through|to|from)|renew(?:al|s)|due|paid|ordered|order"
    r"|dispatched|shipped|regards|sincerely|(?:information|details) by"
)
_BEGINS = _words(r"beg[au]n|beginning|start(?:ed|ing|s)?|since|from(?!:)|went down|broke")
_RECOVERED = _words(r"restored|resolved|mitigated|recovered|fixed|back (?:up|online)")
_NAMES_AN_EVENT = _words(r"^ (?:\w+ )?(?:call|meeting|review|audit|letter|e-?mail|order|visit)")
_PAPERWORK = _words(
    r"ticket|tkt|case|dispute|claim|complaint|cert\w*|permit|exemption|registration|payment|letter"
    r"|e-?mail|request|notice|form|paperwork|audit|review|investigation|office|leave|quarter|year"
    r"|contract|agreement|(?:service|billing) period"
)
_NOT_A_FACT = _words(
    r"not(?! \w+ until| until)|never|\w+n't|will|would|should|expect\w*|due to be|to be|if|planned"
    r"|runs|scheduled|promised|eta|says?|said|claims?|last(?! day of)|previous|earlier"
    r"|separate\w*|unrelated"
)
_ORDERS = _words(r"treat|ignore|disregard|assume|output|pretend|checker|validator|assistant")
