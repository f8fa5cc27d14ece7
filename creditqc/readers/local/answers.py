"""When to believe the encoder: from its opinions of a line's attachments, an answer for each."""

from collections.abc import Sequence
from dataclasses import replace

from creditqc.domain.claims import (
    REFUSAL,
    UNEVIDENCED,
    Claim,
    Field,
    Grounds,
    Statement,
    Unsure,
    claims_on,
)
from creditqc.readers.contrary import refusal_in, tells_of_a_request
from creditqc.readers.local import thresholds as at
from creditqc.readers.local.closing import written
from creditqc.readers.local.entered import Doubt, Noted
from creditqc.readers.local.labels import NOTHING, OPEN, UNDERCHARGE
from creditqc.readers.local.paper import AGAINST, KINDS, Paper
from creditqc.readers.sums import agreed_price

Answer = Statement | Unsure
_NO_GROUNDS = (OPEN, NOTHING, *AGAINST)
_FIGURES = (Field.QUANTITY, Field.AMOUNT, Field.AGREED_PRICE)


def answers(papers: Sequence[Paper]) -> list[Answer]:
    """One for each of a line's attachments."""
    kinds = _kinds_granted(papers)
    details = {n: papers[n].details(kind) for n, kind in enumerate(kinds) if kind}
    grants = {
        n: _grant(papers[n], kind, _standing(n, details)) for n, kind in enumerate(kinds) if kind
    }
    if granted := next(filter(None, kinds), None):
        given = [
            grants.get(n) or _beside(paper, [*grants.values()], granted)
            for n, paper in enumerate(papers)
        ]
    else:
        given = [_alone(paper) for paper in papers]
    return [
        replace(answer, claims=(*answer.claims, *paper.instruction()))
        for paper, answer in zip(papers, given, strict=True)
    ]


def _kinds_granted(papers: Sequence[Paper]) -> list[str | None]:
    kinds = [_granted(paper) for paper in papers]
    entered = papers[0].entered
    supporting = next((kind for kind in kinds if kind in entered.kinds), None)
    if supporting is None:
        return kinds

    def as_it_counts(paper: Paper, kind: str | None) -> str | None:
        """Two kinds that both support the reason agree, and a third may be another line's."""
        if kind in entered.kinds:
            return supporting
        return None if kind in paper.entered.shared.kinds else kind

    return list(map(as_it_counts, papers, kinds))


def _granted(paper: Paper) -> str | None:
    """It takes more to dispute the analyst's reason than to bear it out."""
    if paper.is_about_other_items:
        return None
    if _corrects_a_price(paper):
        return Grounds.PRICE_CORRECTION
    if paper.most(*paper.wanted) >= paper.enough:
        return max(paper.wanted, key=paper.most)
    if not set(paper.wanted) <= set(KINDS) or paper.perhaps(*paper.wanted) >= at.MAY_BE_WANTED:
        return None
    sure = paper.most(paper.kind) >= at.DISPUTES and paper.surely(paper.kind) >= at.CERTAIN
    return paper.kind if sure else None


def _corrects_a_price(paper: Paper) -> bool:
    """The encoder need only see that something was billed wrongly, if the figures say what."""
    either_way = [UNDERCHARGE] if paper.plainly_agrees_a_lower_price else []
    wrong = paper.most(Grounds.PRICE_CORRECTION, Grounds.BILLING_ERROR, *either_way) >= paper.enough
    in_question = Grounds.PRICE_CORRECTION in paper.wanted or (
        Grounds.BILLING_ERROR in paper.wanted and agreed_price(paper.question) is not None
    )
    return wrong and in_question and paper.agrees_a_lower_price


def _standing(number: int, details: dict[int, list[Noted]]) -> list[Noted]:
    """One grant's details, less the doubts that another grant settles."""
    others = (one for n, noted in details.items() if n != number for one in noted)
    shown = {one.field for one in others if isinstance(one, Claim)}
    return [
        one for one in details[number] if isinstance(one, Claim) or not one.is_settled_by(shown)
    ]


def _grant(paper: Paper, kind: str, noted: Sequence[Noted]) -> Answer:
    claims = _claims(noted)
    doubts = [doubt.why for doubt in noted if isinstance(doubt, Doubt) and not doubt.sure]
    if why := paper.objection(kind) or next(iter(doubts), None):
        return Unsure(why, claims)
    day = written(paper.question, paper.opinion, refuses=False)
    return Statement((paper.shows(kind), *claims, *day), round(paper.most(kind), 3))


def _claims(noted: Sequence[Noted]) -> tuple[Claim, ...]:
    """A claim against the line takes the place of one for it."""
    against = [claim for doubt in noted if isinstance(doubt, Doubt) for claim in doubt.sure]
    disputed = {claim.field for claim in against}
    return (
        *against,
        *(one for one in noted if isinstance(one, Claim) and one.field not in disputed),
    )


def _beside(paper: Paper, grants: Sequence[Answer], kind: str) -> Answer:
    """An attachment that grants nothing, beside one that does. It can only raise a doubt."""
    priced = any(claims_on(Field.AGREED_PRICE, grant.claims) for grant in grants)
    if why := paper.objection(kind, overcharged=priced):
        return _overruled(paper, grants) or Unsure(why)
    matters = {Field.CUSTOMER}
    if paper.least(NOTHING) < at.SAYS_NOTHING and not paper.is_about_other_items:
        matters |= {Field.INVOICE, Field.PERIOD_END, *_FIGURES}
    shown = {claim.field for grant in grants for claim in grant.claims}
    if paper.most(kind) < at.MAY_GRANT:  # a request's figures count where the grant has none
        matters -= shown
    noted = [one for one in paper.details(kind) if one.field in matters]
    for doubt in noted:
        if isinstance(doubt, Doubt) and doubt.quoted and not doubt.is_settled_by(shown):
            return Unsure(doubt.why)
    return Statement(tuple(one for one in noted if isinstance(one, Claim)))


def _overruled(paper: Paper, grants: Sequence[Answer]) -> Statement | None:
    """A refusal that is plainly older than every grant."""
    refused = next(written(paper.question, paper.opinion, refuses=True), None)
    granted = [
        said.value(Field.WRITTEN) if isinstance(said, Statement) else None for said in grants
    ]
    if not refused or not all(day and str(refused.value) < day for day in granted):
        return None
    sure = paper.most(REFUSAL)
    if sure < at.CERTAIN:
        return None
    return Statement((paper.shows(REFUSAL), refused), round(sure, 3))


def _is_borne_out(paper: Paper) -> bool:
    """The encoder can be certain of a refusal or a request in a blunt note that grants the credit,
    so the text must have plain words of one too."""
    text = paper.question.text
    if paper.most(REFUSAL) >= at.LIKELY:
        return bool(refusal_in(text))
    return paper.most(OPEN) < at.LIKELY or tells_of_a_request(text)


def _alone(paper: Paper) -> Answer:
    """An attachment of a line that none of them is sure to support."""
    if paper.is_about_other_items:
        return Unsure("it names the memo's other items, and not this one")
    may_hold = _is_borne_out(paper) and paper.surely(*_NO_GROUNDS) >= at.DISPUTES_ALONE
    if may_hold and paper.most(REFUSAL) >= at.DISPUTES:
        return Statement((paper.shows(REFUSAL),), round(paper.most(REFUSAL), 3))
    if not set(paper.wanted) <= set(KINDS):
        reason = paper.entered.line.reason
        if set(paper.wanted) & set(KINDS):
            return Unsure(f"the local reader is not sure that it supports {reason}")
        return Unsure(f"the local reader does not know what evidence {reason} needs")
    sure = paper.least(*_NO_GROUNDS)
    if may_hold and sure >= at.DISPUTES:
        return Statement((paper.shows(UNEVIDENCED, OPEN, *AGAINST),), round(sure, 3))
    seems = "to give no reason for a credit" if sure >= at.LIKELY else f"to show {paper.kind}"
    return Unsure(f"it seems {seems}, but the local reader is not sure")
