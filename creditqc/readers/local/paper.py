"""One attachment, as the encoder has it, set against the line that rests on it."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from creditqc.domain.claims import REFUSAL, Claim, Field, Grounds
from creditqc.policy.reasons import NetFormula
from creditqc.readers.contrary import (
    change_of_plan_in,
    hold_in,
    owed_to_us_in,
    refusal_in,
    tells_of_an_overcharge,
    undercharge_in,
)
from creditqc.readers.local import parties
from creditqc.readers.local import thresholds as at
from creditqc.readers.local.closing import closing
from creditqc.readers.local.encoder import Opinion, Passage
from creditqc.readers.local.entered import Entered, Noted
from creditqc.readers.local.figures import figures, price_agreed
from creditqc.readers.local.labels import UNDERCHARGE, Tag
from creditqc.readers.question import Question
from creditqc.readers.sentences import sentence_around
from creditqc.readers.sums import agreed_price

KINDS = tuple(kind.value for kind in Grounds)
AGAINST = (REFUSAL, UNDERCHARGE)
_MISTAKES = (Grounds.BILLING_ERROR, Grounds.PRICE_CORRECTION, Grounds.TAX_ADJUSTMENT)
# A goodwill gesture says this too, so it refuses only a service credit.
_NO_SERVICE_CREDIT = re.compile(
    r"(?i)\bno\s(?:service|sla)\scredits?\s(?:is|are|was|will|due|appl)\w*"
)


@dataclass(frozen=True)
class Paper:
    question: Question
    opinion: Opinion
    entered: Entered

    def most(self, *names: str) -> float:
        """The chance that it shows one of these, in the passage where that is highest."""
        return self._passage(names).chance(names)

    def least(self, *names: str) -> float:
        return min(passage.chance(names) for passage in self.opinion.passages)

    def perhaps(self, *names: str) -> float:
        """As `most`, but the tally cannot lower it: counting words does not show who owes whom."""
        return max(max(passage.both(names)) for passage in self.opinion.passages)

    def surely(self, *names: str) -> float:
        """As `least`, but the tally cannot raise it."""
        return min(min(passage.both(names)) for passage in self.opinion.passages)

    @cached_property
    def kind(self) -> str:
        """The likeliest kind of evidence, however unlikely."""
        return max(KINDS, key=self.most)

    @property
    def wanted(self) -> tuple[str, ...]:
        """A line with no reason of its own takes the one that its evidence gives."""
        return self.entered.kinds or (self.kind,)

    @property
    def enough(self) -> float:
        """To be believed where it bears the line out."""
        return at.GRANTS if len(self.opinion.starts) > at.NOTE_TOKENS else at.GRANTS_IN_A_NOTE

    @cached_property
    def agrees_a_lower_price(self) -> bool:
        """Than the one on the invoice."""
        noted = price_agreed(self.question, self.opinion, self.entered)
        billed = self.entered.price
        return billed is not None and any(
            isinstance(one, Claim) and Decimal(one.value or 0) < billed for one in noted
        )

    @cached_property
    def plainly_agrees_a_lower_price(self) -> bool:
        """In such words as "quoted at". Any other lower price in the text may be an old one."""
        plain, billed = agreed_price(self.question), self.entered.price
        return bool(plain and billed and Decimal(plain.value or 0) < billed)

    @cached_property
    def is_about_other_items(self) -> bool:
        return self.entered.items.names_only_others(self.question.text)

    def shows(self, value: str, *names: str) -> Claim:
        """The claim, on the sentence that the encoder found most telling."""
        passage = self._passage(names or (value,))
        token = self.opinion.strongest(Tag.DECIDES, passage.span)
        return self.question.claim(Field.REASON, value, sentence_around(self.question.text, token))

    def objection(self, kind: str, *, overcharged: bool = False) -> str | None:
        """Why it may speak against a credit of this kind. `overcharged`: another attachment's
        figures have shown who owes whom."""
        if self.perhaps(REFUSAL) >= at.MAY_REFUSE:
            return f'"{self.shows(REFUSAL).quote}" may speak against the credit'
        if kind in _MISTAKES and (words := self._undercharge(kind, overcharged)):
            return f'"{words}" may mean that too little was billed'
        expected = {kind, *self.wanted, *self.entered.shared.kinds}
        if kind == Grounds.PRICE_CORRECTION and self.agrees_a_lower_price:
            expected.add(Grounds.BILLING_ERROR)
        other = max((name for name in KINDS if name not in expected), key=self.most, default="")
        if self.most(other) >= at.MAY_BE_ANOTHER_KIND:
            return f"it may show {other}, and not {kind}"
        if kind == Grounds.BILLING_ERROR and (price := agreed_price(self.question)):
            return f'"{price.quote}" may be a price that was agreed, and not {kind}'
        text = self.question.text
        if kind == Grounds.SERVICE_CREDIT and (refused := _NO_SERVICE_CREDIT.search(text)):
            return f'"{refused[0]}" may speak against the credit'
        if self.entered.formula is NetFormula.PRORATED and (span := change_of_plan_in(text)):
            return f'"{text[slice(*span)]}" may mean a cheaper plan, and not the end of the service'
        if span := refusal_in(text) or undercharge_in(text) or hold_in(text):
            return f'"{text[slice(*span)]}" may speak against the credit'
        return None

    def details(self, kind: str) -> list[Noted]:
        question, opinion = self.question, self.opinion
        return [
            *parties.invoice(question, opinion, kind),
            *parties.customer(question, opinion, kind),
            *closing(question, opinion, self.entered, kind),
            *figures(question, opinion, self.entered, kind),
        ]

    def instruction(self) -> list[Claim]:
        return [
            self.question.claim(Field.INSTRUCTION, "", sentence_around(self.question.text, span))
            for _, span in self.opinion.phrases(Tag.INSTRUCTS, at.INSTRUCTS)[:1]
        ]

    def _undercharge(self, kind: str, overcharged: bool) -> str | None:
        """Where plain words show who owes whom, they count for more than the encoder's opinion."""
        text = self.question.text
        is_priced = kind == Grounds.PRICE_CORRECTION and self.agrees_a_lower_price
        if is_priced and self.plainly_agrees_a_lower_price:
            return None
        if not is_priced and (span := owed_to_us_in(text)):
            return text[slice(*span)]
        least = at.LIKELY if is_priced or overcharged else at.MAY_UNDERCHARGE
        if tells_of_an_overcharge(text):
            least = at.UNDERCHARGES
        return self.shows(UNDERCHARGE).quote if self.perhaps(UNDERCHARGE) >= least else None

    def _passage(self, names: tuple[str, ...]) -> Passage:
        return max(self.opinion.passages, key=lambda passage: passage.chance(names))
