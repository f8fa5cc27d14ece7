"""What the analyst entered on a line. The encoder never sees it. Code uses it to tell a doubt that
could change the line's result from one that could not."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property

from creditqc.domain.claims import Claim, Field
from creditqc.domain.memo import CreditLine, Memo, Period
from creditqc.domain.money import from_minor
from creditqc.policy.amounts.taken import may_be_for_several
from creditqc.policy.reasons import NetFormula
from creditqc.policy.rules.period import days_allowed
from creditqc.policy.terms import Terms
from creditqc.readers.local.items import Items


@dataclass(frozen=True, slots=True)
class Doubt:
    """Words that would stop the line, if they mean what they may."""

    field: Field
    why: str
    sure: tuple[Claim, ...] = ()  # what they claim, where the encoder has no doubt of it
    quoted: bool = True  # False: the doubt comes of something that the text lacks
    unless_shown: bool = False  # it lapses if another attachment bears the line out on this field

    def is_settled_by(self, shown: Collection[Field]) -> bool:
        return self.unless_shown and self.field in shown


Noted = Claim | Doubt  # a claim that is given by itself agrees with the line


@dataclass(frozen=True, slots=True)
class Shared:
    """What was entered on all the lines that rest on one attachment."""

    items: frozenset[str] = frozenset()
    kinds: frozenset[str] = frozenset()
    sums: frozenset[Decimal] = frozenset()  # each line's net and gross
    prices: frozenset[Decimal] = frozenset()  # those that the price corrections among them rest on

    @classmethod
    def by(cls, lines: Sequence["Entered"]) -> "Shared":
        return cls(
            items=frozenset(entered.item for entered in lines),
            kinds=frozenset(kind for entered in lines for kind in entered.kinds),
            sums=frozenset(figure for one in lines for figure in (one.line.net, one.line.gross)),
            prices=frozenset(price for one in lines for price in one.prices(one.implied_price)),
        )


@dataclass(frozen=True, kw_only=True)
class Entered:
    line: CreditLine
    kinds: tuple[str, ...]  # of evidence that support its reason; none if it has no known reason
    formula: NetFormula | None
    window: Period | None  # where its closing day must fall
    billed: Decimal | None  # units
    price: Decimal | None  # of each, as billed
    slack: Decimal
    item: str  # its code and its name
    currency: str | None
    credited_on: date | None  # the memo's date
    may_be_a_lump: bool  # its quantity is 1, and its net may be for several units
    shared: Shared = Shared()

    @classmethod
    def on(cls, memo: Memo, line: CreditLine, terms: Terms) -> "Entered":
        reason, invoice = terms.reasons.get(line.reason or ""), memo.invoice_of(line)
        rule = terms.window_for(reason, memo.period_of(line))
        window = memo.period_of(line) if rule == "service" else None
        if isinstance(rule, int) and invoice and invoice.issued:
            window = days_allowed(invoice.issued, rule)
        item = next(iter(memo.billed(line)), None)
        return cls(
            line=line,
            kinds=terms.supported_by.get(line.reason or "", ()),
            formula=reason.net if reason else None,
            window=window,
            billed=item.quantity if item else None,
            price=item.unit_price if item else None,
            slack=from_minor(max(1, terms.tolerance), memo.currency),
            item=f"{item.sku} {item.item}" if item else f"{line.sku} {line.item}",
            currency=memo.currency,
            credited_on=memo.memo_date,
            may_be_a_lump=bool(item and reason and may_be_for_several(line, item, reason)),
        )

    @cached_property
    def items(self) -> Items:
        return Items.apart(self.item, self.shared.items)

    @property
    def units(self) -> Decimal | None:
        """None where the amount does not rest on a count."""
        return self.line.quantity if self.formula is None or self.formula.by_quantity else None

    def for_units(self, units: Decimal) -> "Entered":
        """As if a lump sum's line had this quantity."""
        return replace(self, line=replace(self.line, quantity=units), may_be_a_lump=False)

    def is_net(self, amount: Decimal) -> bool:
        return bool(self.line.net) and abs(amount - self.line.net) <= self.slack

    def is_gross(self, amount: Decimal) -> bool:
        return abs(amount - self.line.gross) <= self.slack

    def prices(self, in_the_text: Decimal | None) -> tuple[Decimal, ...]:
        """The two that a price correction sets against each other, and the gap."""
        agreed = self.line.agreed_price or in_the_text
        return (agreed, self.price, self.price - agreed) if agreed and self.price else ()

    @property
    def implied_price(self) -> Decimal | None:
        """The agreed price that a price correction's amount comes to."""
        line = self.line
        if self.formula is not NetFormula.DIFFERENCE or not (self.price and line.quantity):
            return None
        return self.price - line.net / line.quantity

    @property
    def is_prorated(self) -> bool:
        return self.formula is not None and self.formula.is_prorated

    @property
    def closes_on_any_day(self) -> bool:
        return self.window is None and not self.is_prorated

    def closes_in(self, period: Period | None) -> bool:
        """Whether it is this period that its closing day must fall in."""
        return self.window is not None and self.window == period

    def can_close_on(self, day: date) -> bool:
        if self.is_prorated and self.line.period_end:
            return day == self.line.period_end
        return self.window is None or day in self.window
