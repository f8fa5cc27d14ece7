"""The day on which the credited event ended, and the day of writing, as the encoder has them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from creditqc.domain.claims import Claim, Field, Grounds
from creditqc.policy.reasons import NetFormula
from creditqc.readers.dates import Mention, mentions
from creditqc.readers.local import thresholds as at
from creditqc.readers.local.days import days_meant
from creditqc.readers.local.encoder import Opinion
from creditqc.readers.local.entered import Doubt, Entered, Noted
from creditqc.readers.local.labels import Tag
from creditqc.readers.local.tables import cell_at
from creditqc.readers.local.validity import ORDER_TO_INVOICE, out_of_force
from creditqc.readers.periods import (
    EVENTS,
    dated_elsewhere,
    month_credited_instead,
    month_of_another_period,
)
from creditqc.readers.question import Question
from creditqc.readers.references import invoice_named
from creditqc.readers.sentences import sentence_around
from creditqc.readers.spellings import MONTH, WEEKDAY

_SOON = timedelta(7)
_TIME = re.compile(r"(?i)\d:\d\d|\d ?[ap]\.?m\b")
_TERMS = (Grounds.PRICE_CORRECTION, Grounds.TAX_ADJUSTMENT)  # which hold for a length of time
_OF_ANY_AGE = (*_TERMS, Grounds.REBATE)
_TAKES_EFFECT = re.compile(r"(?i)\b(?:from|eff\.|effect(?:ive)?:?)(?: tomorrow,?)?\s\Z")
_LAST_DAY = re.compile(r"(?i)\b(?:last|final) (?:\w+ )?day(?: of \w+)?(?: is| was|[:,])?\s\Z")
_LAST_DAY_HEADING = re.compile(r"(?i)\b(?:last|final) (?:\w+ )?day|\bend(?:s|ed| date)\b")
_INCLUDING = re.compile(
    rf"(?i)\b(?:to|until|till|through)\s(?:and|&)\sincluding\s(?:(?:{WEEKDAY}),?\s)?(?:the\s)?\Z"
)
_OF_MONEY = re.compile(r"(?i)\b(?:credit|refund|unused|paid|prepaid|billed|invoiced)")
_MISSED = re.compile(r"(?i)\b(?:missed|no[- ]show|not (?:attended|done|carried out))\b")
_DONE = re.compile(r"(?i)(?<!not )\b(?:completed|attended|carried out|done)\b")
_IN_FIGURES_OR_FAR = re.compile(r"(?i)\d[-/.]\d|\d{4}|month|quarter|year")


@dataclass(frozen=True, slots=True)
class Dated:
    """One date in the text, set against the line."""

    mention: Mention
    words: str
    days: set[date]  # that the words can mean
    fits: bool  # the line could close on any of them
    chance: float  # that it is the closing day
    is_the_day_of_writing: bool

    def claim(self, question: Question) -> Claim:
        return question.claim(Field.PERIOD_END, max(self.days), self.mention.span)


def closing(question: Question, opinion: Opinion, entered: Entered, kind: str) -> Iterator[Noted]:
    """The closing day, if one fits the line, and the first cause to doubt the line's period."""
    if doubt := _another_month(question, opinion, entered, kind):
        yield doubt
        return
    dates = _dates(question, opinion, entered)
    if kind in _TERMS:
        if why := out_of_force(question, {dated.mention: dated.days for dated in dates}):
            yield Doubt(Field.PERIOD_END, why)
            return
        dates = [dated for dated in dates if not _dates_the_terms(question, dated, entered)]
    ends = _ends_of_the_term(question, dates) if entered.is_prorated else []
    if any(dated.chance >= at.LIKELY for dated in ends):
        dates = [dated for dated in dates if dated not in ends]
        if _any_is_called_the_last(question, ends) or not _any_is_called_the_last(question, dates):
            yield Doubt(Field.PERIOD_END, f'the service may run until "{ends[0].words}"')
            return
    likely = (dated for dated in dates if dated.fits and dated.chance >= at.LIKELY)
    best = max(likely, key=lambda dated: (bool(dated.mention.day), max(dated.days)), default=None)
    if best:
        yield from _closing_day(question, best, entered)
    if entered.closes_on_any_day:
        return
    if doubt := (
        _rival(question, dates, best, entered, kind)
        or _runs_on(dates, best, kind)
        or _missed_at_another_time(question, dates, kind)
    ):
        yield doubt
    elif not best and (why := _unplaced(question, dates, entered, kind)):
        yield Doubt(Field.PERIOD_END, why, quoted=False)
    elif not best and not entered.line.period_end and (placed := _placed(dates, entered, kind)):
        yield placed.claim(question)


def written(question: Question, opinion: Opinion, *, refuses: bool) -> Iterator[Claim]:
    """A grant beats only a refusal that is older, so a refusal is given the latest day it names."""
    days = [dated for dated in mentions(question) if not dated.vague]
    if not refuses:
        days = [dated for dated in days if opinion.chance(dated.span, Tag.WRITTEN) >= at.CERTAIN]
    if days and all(dated.day for dated in days):
        last = max(days, key=lambda dated: dated.day or date.min)
        yield question.claim(Field.WRITTEN, last.day, last.span)


def _dates(question: Question, opinion: Opinion, entered: Entered) -> list[Dated]:
    """The likeliest first. Words that can mean the day that the analyst took from them do."""
    stated, found = entered.line.period_end, []
    for mention, meant in days_meant(question, entered.currency, entered.credited_on).items():
        days = {stated} if stated and stated in meant else meant
        found.append(
            Dated(
                mention=mention,
                words=question.text[mention.start : mention.end],
                days=days,
                fits=bool(days) and all(map(entered.can_close_on, days)),
                chance=_chance(question, opinion, entered, mention),
                is_the_day_of_writing=opinion.chance(mention.span, Tag.WRITTEN) >= at.LIKELY,
            )
        )
    return sorted(found, key=lambda dated: -dated.chance)


def _chance(question: Question, opinion: Opinion, entered: Entered, mention: Mention) -> float:
    """That it is the closing day: the encoder's, unless the words before it say so outright."""
    chance = opinion.chance(mention.span, Tag.CLOSING_DAY)
    if entered.formula is NetFormula.DOWNGRADE:
        if question.period and mention.day == question.period.end:
            return 0.0  # the term's end, which a change of plan leaves as it was
        if _TAKES_EFFECT.search(question.text, max(0, mention.start - 40), mention.start):
            return max(chance, at.LIKELY)
    is_called = entered.is_prorated and _is_called_the_last(question.text, mention)
    return max(chance, at.LIKELY) if is_called else chance


def _is_called_the_last(text: str, mention: Mention) -> bool:
    if cell := cell_at(text, mention.span):
        return bool(_LAST_DAY_HEADING.search(cell.heading))
    before = max(0, mention.start - 60), mention.start
    if _INCLUDING.search(text, *before):  # unless it ends the days that are paid for or credited
        return not _OF_MONEY.search(text, sentence_around(text, mention.span)[0], mention.start)
    return bool(_LAST_DAY.search(text, *before))


def _ends_of_the_term(question: Question, dates: Sequence[Dated]) -> list[Dated]:
    """The period's own last day, in a text that names an earlier day in it. It is more likely
    where the credit runs to than where the service stops."""
    if (period := question.period) is None:
        return []
    days = (day for dated in dates for day in dated.days)
    if not any(period.start <= day < period.end for day in days):
        return []
    return [dated for dated in dates if dated.days == {period.end}]


def _any_is_called_the_last(question: Question, dates: Sequence[Dated]) -> bool:
    return any(_is_called_the_last(question.text, dated.mention) for dated in dates)


def _dates_the_terms(question: Question, dated: Dated, entered: Entered) -> bool:
    """Terms run on past the memo, and are agreed before the goods are billed."""
    if not dated.days or dated.fits:
        return False
    if _is_to_come(dated, entered):
        return True
    issued = None if question.period else question.issued
    return bool(issued and issued - ORDER_TO_INVOICE <= max(dated.days) < issued)


def _another_month(
    question: Question, opinion: Opinion, entered: Entered, kind: str
) -> Doubt | None:
    if not entered.closes_in(question.period) or not (month := month_of_another_period(question)):
        return None
    sure = kind in EVENTS or opinion.chance((month.start, month.end), Tag.CLOSING_DAY) >= at.RIVAL
    return Doubt(Field.PERIOD_END, f"it seems to be about {month.quote}", (month,) if sure else ())


def _closing_day(question: Question, best: Dated, entered: Entered) -> Iterator[Noted]:
    """It takes a certain day to overrule a Period end column that would hold the line."""
    stated = entered.line.period_end
    overrules = stated is not None and not entered.can_close_on(stated)
    if overrules and (best.chance < at.CERTAIN or not best.mention.day):
        yield Doubt(Field.PERIOD_END, f'it is not clear whether "{best.words}" closes the period')
    elif best.days == {stated} or best.mention.day or (not stated and _is_one_day(best, entered)):
        yield best.claim(question)


def _is_one_day(dated: Dated, entered: Entered) -> bool:
    """ "In October" stands for its last day, which will do unless the days left are counted."""
    is_a_month = re.search(rf"(?i){MONTH}|q[1-4]", dated.words)
    return len(dated.days) == 1 and not (is_a_month and entered.is_prorated)


def _rival(
    question: Question, dates: Sequence[Dated], best: Dated | None, entered: Entered, kind: str
) -> Doubt | None:
    """A date that does not fit the line, and may be the closing day."""
    has_happened = kind in EVENTS and any(dated.fits and dated.mention.day for dated in dates)
    for rival in dates:
        # What ends later may outlast the period. What comes before a day in it is only the start.
        earlier = best and rival.days and max(rival.days) < min(best.days)
        least = at.CERTAIN if earlier else at.LONE_RIVAL if kind in EVENTS else at.RIVAL
        is_a_plan = has_happened and _is_to_come(rival, entered)
        if rival.chance >= least and not (rival.fits or is_a_plan or _is_undated(rival, dates)):
            sure = rival.chance >= at.CERTAIN and rival.mention.day and not best
            why = f'it may close the period on "{rival.words}"'
            return Doubt(Field.PERIOD_END, why, (rival.claim(question),) if sure else ())
    return None


def _is_to_come(dated: Dated, entered: Entered) -> bool:
    return bool(dated.days and entered.credited_on and min(dated.days) > entered.credited_on)


def _is_undated(dated: Dated, dates: Sequence[Dated]) -> bool:
    """ "Arrived on Tuesday" names no day, in a text that is dated in no other period."""
    is_near = not (dated.days or _IN_FIGURES_OR_FAR.search(dated.words))
    return is_near and all(other.fits for other in dates if other.days and not other.mention.vague)


def _runs_on(dates: Sequence[Dated], best: Dated | None, kind: str) -> Doubt | None:
    """An outage report can say "resolved" more than once, and the encoder may pick any of them."""
    inside = [dated.mention.day for dated in dates if dated.fits and dated.mention.day]
    if kind != Grounds.SERVICE_CREDIT or not inside:
        return None
    last = max(inside)
    wrote = [one.mention.day for one in dates if one.is_the_day_of_writing and one.mention.day]
    if best and wrote and max(best.days) < max(wrote) <= last:
        return None  # it was written inside the period, after the outage: later dates are plans
    for dated in dates:
        day = dated.mention.day
        if day and last < day <= last + _SOON and not dated.is_the_day_of_writing:
            return Doubt(Field.PERIOD_END, f'the outage may have lasted until "{dated.words}"')
    return None


def _missed_at_another_time(question: Question, dates: Sequence[Dated], kind: str) -> Doubt | None:
    """A service history can have this period's visit done, and only another period's missed."""

    def said(words: re.Pattern[str], dated: Dated) -> bool:
        sentence = sentence_around(question.text, dated.mention.span)
        return bool(words.search(question.text, *sentence))

    if kind not in (Grounds.SERVICE_CREDIT, Grounds.BILLING_ERROR):
        return None
    missed = [dated for dated in dates if dated.days and said(_MISSED, dated)]
    if not missed or any(dated.fits for dated in missed):
        return None
    if not any(dated.fits and said(_DONE, dated) for dated in dates):
        return None
    return Doubt(Field.PERIOD_END, f'what was missed is dated "{missed[0].words}"')


def _placed(dates: Sequence[Dated], entered: Entered, kind: str) -> Dated | None:
    """The last day that a text tells of, if every such day is one that the line can close on.
    An outage is reported on after its period, and `_runs_on` has seen to the days just after."""
    told_of = [dated for dated in dates if dated.days and not dated.is_the_day_of_writing]
    if kind == Grounds.SERVICE_CREDIT and (window := entered.window):
        exact = [one for one in told_of if not one.mention.vague and min(one.days) <= window.end]
        told_of = exact or told_of
    if not all(dated.fits for dated in told_of):
        return None
    return max(told_of, key=lambda dated: max(dated.days), default=None)


def _all_earlier(question: Question, dates: Sequence[Dated], entered: Entered) -> str | None:
    """What is wrong with an invoice is seldom known before it is issued."""
    if invoice_named(question):
        return None
    known = (question.issued, question.period.start if question.period else None)
    opens = min(filter(None, known), default=None)
    exact = [
        dated
        for dated in dates
        if dated.days and not (dated.mention.vague or _is_to_come(dated, entered))
    ]
    if opens and exact and all(max(dated.days) < opens for dated in exact):
        return f'its dates, such as "{exact[0].words}", are all before the invoice'
    return None


def _unplaced(
    question: Question, dates: Sequence[Dated], entered: Entered, kind: str
) -> str | None:
    """Why a text that names no closing day may yet be about another period."""
    if entered.is_prorated:
        return "it is not clear on which day the service ends"
    if kind in EVENTS and not any(dated.fits for dated in dates):
        outside = [dated for dated in dates if not dated.is_the_day_of_writing]
        faint = len(outside) == 1 and outside[0].chance < at.FAINT
        if any(dated.mention.day for dated in outside) and (
            not faint or _TIME.search(question.text)
        ):
            return "none of its dates is in the period"
    if kind not in _OF_ANY_AGE and (why := _all_earlier(question, dates, entered)):
        return why
    if entered.closes_in(question.period) and (month := month_credited_instead(question)):
        return f'it may be about "{month}", and not this period'
    return dated_elsewhere(question, kind) if entered.closes_in(question.period) else None
