"""A policy, and the terms that it has in force on a given day."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import pairwise, permutations
from typing import Any, Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from creditqc.domain.claims import UNEVIDENCED, Grounds
from creditqc.domain.memo import CreditLine, Memo, Period
from creditqc.domain.money import Rounding
from creditqc.domain.toml import Section
from creditqc.policy.names import plain_name
from creditqc.policy.values import (
    TOP,
    Amounts,
    Creditable,
    Currency,
    Days,
    Lower,
    MinorUnits,
    Number,
    Percent,
    ReasonName,
    TierCount,
    TierName,
    TierOrTop,
    TimeLimit,
    Window,
    in_currency,
)


@lru_cache
def rank(tier: str) -> int:
    return int(tier.removeprefix("tier-"))


def _unless_set(default: object) -> Any:
    """A key that is stored only where a policy sets it, so that adding it changes no digest."""
    return Field(default, exclude_if=lambda value: value == default)


class NetFormula(StrEnum):
    UNITS = "units"
    DIFFERENCE = "difference"
    PRORATED = "prorated"
    STATED = "stated"
    ISSUED = "issued"
    NONE = "none"

    @property
    def by_quantity(self) -> bool:
        return self in (NetFormula.UNITS, NetFormula.DIFFERENCE, NetFormula.PRORATED)


class TaxFormula(StrEnum):
    RATE = "rate"
    NONE = "none"
    WHOLE_LINE = "whole-line"


class ScheduleFigure(StrEnum):
    """The figures of Schedule C, which each memo can carry for its own contract."""

    SERVICE_CREDIT = "service_credit_pct"
    RESTOCKING = "restocking_pct"
    GOODWILL_CAP = "goodwill_cap"


class AvailabilityBand(Section):
    below: Percent
    share_pct: Percent


class ReasonTerms(Section):
    """What one reason needs, and what it allows."""

    evidence: tuple[str, ...] | None = None  # None: the kind of its own name
    means: str | None = None
    net: NetFormula
    share_pct: Percent | None = None
    cap: Amounts = Field(default_factory=dict)
    schedule: ScheduleFigure | None = None
    tier: TierOrTop | None = None
    tax: TaxFormula = TaxFormula.RATE
    period: Window = "service"
    invoice: Literal["required", "optional"] = "required"
    closing_day: Literal["required", "optional"] = _unless_set("required")
    within_days: TimeLimit | None = _unless_set(None)  # None: as the policy's
    availability: tuple[AvailabilityBand, ...] = _unless_set(())
    share_each_day: StrictBool = _unless_set(False)
    prorate: Literal["days", "whole-months"] = _unless_set("days")

    @field_validator("schedule", mode="before")
    @classmethod
    def _no_figure(cls, given: object) -> object:
        """TOML has no null with which to take a built-in reason's figure away."""
        return None if given == "none" else given

    @model_validator(mode="after")
    def _keys_apply(self) -> Self:
        if (self.availability or self.share_each_day) and self.net is not NetFormula.UNITS:
            raise ValueError('availability and share_each_day need net = "units"')
        if self.prorate != "days" and self.net is not NetFormula.PRORATED:
            raise ValueError('prorate needs net = "prorated"')
        if self.availability and self.share_pct is not None:
            raise ValueError("give availability or share_pct, not both")
        if len({band.below for band in self.availability}) < len(self.availability):
            raise ValueError("availability has two bands below the same figure")
        return self

    @cached_property
    def leaves_the_units(self) -> bool:
        """As a service credit does: the customer gets a share of the price, and keeps them."""
        if self.availability:
            return True
        if self.net is not NetFormula.UNITS or self.schedule is ScheduleFigure.RESTOCKING:
            return False
        return self.schedule is ScheduleFigure.SERVICE_CREDIT or self.share_pct not in (None, 100)

    @cached_property
    def takes_units(self) -> bool:
        return self.net in (NetFormula.UNITS, NetFormula.PRORATED) and not self.leaves_the_units


class DefaultSchedule(Section):
    service_credit_pct: Percent | None = None
    restocking_pct: Percent | None = None
    goodwill_cap: Amounts = Field(default_factory=dict)


class Approver(Section):
    name: str
    tier: TierName
    start: date = Field(date.min, alias="from")
    end: date = Field(date.max, alias="until")
    known_as: tuple[str, ...] = _unless_set(())  # initials, a login or a first name

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(map(plain_name, (self.name, *self.known_as)))


class Terms(Section):
    confirmed: StrictBool = True  # False while it holds guesses, as `creditqc init` leaves it
    rounding: Rounding
    tolerance: MinorUnits
    creditable: Creditable
    unapproved: Literal["hold", "route"] = "hold"
    out_of_scope: tuple[str, ...]
    schedule: DefaultSchedule
    tiers: TierCount | None = None  # None: as many as the ceilings and roles show
    ceilings: dict[Currency, dict[TierName, Number]]
    roles: dict[TierName, Lower]
    approvers: tuple[Approver, ...] = ()
    reasons: dict[ReasonName, ReasonTerms]
    goods_days: Days | None = _unless_set(None)
    within_days: TimeLimit = _unless_set("any")
    within_service_period: StrictBool = _unless_set(False)
    ceilings_on: Literal["line", "memo"] = _unless_set("line")
    round_each_unit: StrictBool = _unless_set(False)
    our_names: tuple[str, ...] = _unless_set(())  # of the company and its products

    @field_validator("out_of_scope")
    @classmethod
    def _in_order(cls, rules: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(rules)))

    @field_validator("ceilings")
    @classmethod
    def _rising(cls, given: dict[str, dict[str, Decimal]]) -> dict[str, dict[str, Decimal]]:
        checked = {}
        for code, tiers in sorted(given.items()):
            names = [f"tier-{number}" for number in range(1, len(tiers) + 1)]
            if lacking := [tier for tier in names if tier not in tiers]:
                raise ValueError(f"{code} lacks {lacking[0]}")
            for lower, higher in pairwise(names):
                if tiers[lower] > tiers[higher]:
                    raise ValueError(f"in {code}, {lower} is above {higher}")
            checked[code] = {tier: in_currency(tiers[tier], code) for tier in names}
        return checked

    @model_validator(mode="after")
    def _tiers_exist(self) -> Self:
        top = self.top_tier
        for code, tiers in self.ceilings.items():
            if top in tiers:
                raise ValueError(f"ceilings.{code}.{top}: the top tier has no ceiling")
        named = {
            **{f"roles.{tier}": tier for tier in self.roles},
            **{f"reasons.{name}.tier": reason.tier for name, reason in self.reasons.items()},
            **{f"approvers {n}.tier": listed.tier for n, listed in enumerate(self.approvers, 1)},
        }
        for key, tier in named.items():
            if tier and tier != TOP and rank(tier) > rank(top):
                raise ValueError(f"{key}: there is no {tier}; the top is {top}. See `tiers`")
        return self

    @model_validator(mode="after")
    def _other_names_are_one_persons(self) -> Self:
        for one, other in permutations(self.approvers, 2):
            shared = [name for name in one.known_as if plain_name(name) in other.names]
            if shared and plain_name(one.name) != plain_name(other.name):
                raise ValueError(f"approvers: {shared[0]!r} is both {one.name} and {other.name}")
        return self

    @model_validator(mode="after")
    def _reasons_can_be_evidenced(self) -> Self:
        if UNEVIDENCED in self.reasons:
            raise ValueError(f"reasons.{UNEVIDENCED}: that name is kept for a line with no reason")
        for name, kinds in self.supported_by.items():
            for kind in kinds:
                if kind not in self.kinds_of_evidence:
                    raise ValueError(
                        f"reasons.{name}: there is no kind of evidence {kind!r}. List some of "
                        f"{', '.join(self.kinds_of_evidence)} in `evidence`, or say in `means` "
                        "what an attachment must show"
                    )
        return self

    @cached_property
    def top_tier(self) -> str:
        shown = [*(len(tiers) + 1 for tiers in self.ceilings.values()), *map(rank, self.roles)]
        return f"tier-{self.tiers or max(shown, default=1)}"

    @cached_property
    def kinds_of_evidence(self) -> dict[str, str | None]:
        """Each kind, with what it means if the policy says."""
        own = {name: reason.means for name, reason in self.reasons.items() if reason.means}
        return {kind.value: None for kind in Grounds} | own

    @cached_property
    def supported_by(self) -> dict[str, tuple[str, ...]]:
        """For each reason, the kinds of evidence that support it."""
        return {
            name: (
                *([name] if reason.means or reason.evidence is None else []),
                *(reason.evidence or ()),
            )
            for name, reason in self.reasons.items()
        }

    @cached_property
    def coding_stands(self) -> bool:
        """With the evidence checked elsewhere, the coded reason is taken as the true one."""
        return "C-3" in self.out_of_scope and "C-5" in self.out_of_scope

    def needs_evidence(self, coded: str | None) -> bool:
        return self.supported_by.get(coded or "") != ()

    def reason_for(self, kind: str, coded: str | None) -> str:
        """The reason that a kind of evidence supports: the coded one, if it does."""
        supported = [name for name, kinds in self.supported_by.items() if kind in kinds]
        return next(
            (name for name in (coded, kind, *supported) if name and name in supported), kind
        )

    def window_for(self, reason: ReasonTerms | None, service: Period | None) -> str | int:
        """Where the closing day must fall: "service", "any", or so many days from the invoice."""
        window = reason.period if reason else "service"
        is_goods = window == "service" and service is None
        return self.goods_days if is_goods and self.goods_days is not None else window

    def time_limit(self, reason: ReasonTerms | None) -> int | None:
        """The most days by which a memo may follow its invoice."""
        own = reason.within_days if reason else None
        limit = self.within_days if own is None else own
        return limit if isinstance(limit, int) else None

    def gross_to_approve(self, memo: Memo, line: CreditLine) -> Decimal:
        return memo.gross if self.ceilings_on == "memo" else line.gross

    def least_tier(self, reason: ReasonTerms | None) -> str | None:
        tier = reason.tier if reason else None
        return self.top_tier if tier == TOP else tier

    def tier_for(
        self, gross: Decimal, currency: str | None, reason: ReasonTerms | None
    ) -> str | None:
        """None where there are no ceilings to tell by."""
        least, ceilings = self.least_tier(reason), self.ceilings.get(currency or "")
        if self.top_tier in (least, "tier-1"):
            return self.top_tier
        if not ceilings:
            return None
        by_amount = f"tier-{1 + sum([gross > most for most in ceilings.values()])}"
        return max(by_amount, least, key=rank) if least else by_amount

    def routes(self, memo: Memo) -> bool:
        """Whether the memo awaits approval, and the policy only asks who must give it."""
        return self.unapproved == "route" and memo.approval.by == ""

    def roster_tier(self, memo: Memo) -> str | None:
        """The highest tier that the roster gives the memo's approver on the day of approval."""
        day = memo.approval.on or memo.memo_date
        if not self.approvers or not memo.approval.by or day is None:
            return None
        name = plain_name(memo.approval.by)
        held = (
            approver.tier
            for approver in self.approvers
            if name in approver.names and approver.start <= day <= approver.end
        )
        return max(held, key=rank, default=None)

    def names_of(self, person: str) -> set[str]:
        """The name as it is compared, with the others that the roster gives the same person."""
        name = plain_name(person)
        return {name}.union(*(listed.names for listed in self.approvers if name in listed.names))

    def approver_tier(self, memo: Memo) -> str | None:
        return memo.approval.tier or self.roster_tier(memo)


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    id: str
    digest: str  # of the terms, so that comments and layout do not change it
    text: str  # the file that amends the default; empty for the default itself
    editions: tuple[tuple[date, Terms], ...]  # each with the day from which it applies, in order

    @property
    def dated(self) -> bool:
        return len(self.editions) > 1

    @property
    def reasons(self) -> list[str]:
        """The names of the reasons that it has on any day."""
        return list(dict.fromkeys(name for _, terms in self.editions for name in terms.reasons))

    def on(self, day: date | None) -> Terms:
        """The terms in force on a memo's date. An undated memo gets the latest."""
        if len(self.editions) == 1:
            return self.editions[0][1]
        return next(terms for start, terms in reversed(self.editions) if start <= (day or date.max))
