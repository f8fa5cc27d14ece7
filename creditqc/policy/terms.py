"""A policy, and the terms that it has in force on a given day."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise, permutations
from typing import Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from creditqc.domain.claims import UNEVIDENCED, Grounds
from creditqc.domain.memo import CreditLine, Memo, Period
from creditqc.domain.money import Rounding
from creditqc.domain.toml import Section
from creditqc.policy.names import plain_name
from creditqc.policy.reasons import ReasonTerms
from creditqc.policy.values import (
    TOP,
    Amounts,
    Creditable,
    Currency,
    Days,
    Limit,
    Lower,
    MinorUnits,
    Number,
    Percent,
    ReasonName,
    TierCount,
    TierName,
    TimeLimit,
    in_currency,
    unless_set,
)

NO_LIMIT = Decimal("Infinity")


@lru_cache
def rank(tier: str) -> int:
    return int(tier.removeprefix("tier-"))


class DefaultSchedule(Section):
    service_credit_pct: Percent | None = None
    restocking_pct: Percent | None = None
    goodwill_cap: Amounts = Field(default_factory=dict)


class Approver(Section):
    name: str
    tier: TierName
    start: date = Field(date.min, alias="from")
    end: date = Field(date.max, alias="until")
    known_as: tuple[str, ...] = unless_set(())  # initials, a login or a first name
    limit: Limit | None = unless_set(None)  # their own, in place of their tier's ceilings

    @model_validator(mode="before")
    @classmethod
    def _needs_no_tier(cls, given: object) -> object:
        return {"tier": "tier-1"} | given if isinstance(given, dict) and "limit" in given else given

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(map(plain_name, (self.name, *self.known_as)))

    def limit_in(self, currency: str | None) -> Decimal | None:
        return NO_LIMIT if self.limit == "any" else (self.limit or {}).get(currency or "")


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
    goods_days: Days | None = unless_set(None)
    within_days: TimeLimit = unless_set("any")
    within_service_period: StrictBool = unless_set(False)
    ceilings_on: Literal["line", "memo"] = unless_set("line")
    round_each_unit: StrictBool = unless_set(False)
    our_names: tuple[str, ...] = unless_set(())  # of the company and its products
    effective_date: Literal["last-day", "first-unused-day"] | None = unless_set(None)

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

    def on_the_roster(self, memo: Memo) -> list[Approver]:
        """The entries for the memo's approver that are in force on the day of approval."""
        day = memo.approval.on or memo.memo_date
        if not self.approvers or not memo.approval.by or day is None:
            return []
        name = plain_name(memo.approval.by)
        return [one for one in self.approvers if name in one.names and one.start <= day <= one.end]

    def roster_tier(self, memo: Memo) -> str | None:
        return max((listed.tier for listed in self.on_the_roster(memo)), key=rank, default=None)

    def has_own_limit(self, memo: Memo) -> bool:
        return any(listed.limit is not None for listed in self.on_the_roster(memo))

    def ceiling(self, memo: Memo) -> Decimal | None:
        """The most that the memo's approver may approve, if known. Of two limits, the lower."""
        if self.has_own_limit(memo):
            limits = (listed.limit_in(memo.currency) for listed in self.on_the_roster(memo))
            return min((most for most in limits if most is not None), default=None)
        return self.ceilings.get(memo.currency or "", {}).get(self.approver_tier(memo) or "")

    def tier_needed(self, memo: Memo, line: CreditLine, reason: ReasonTerms | None) -> str | None:
        """With a limit of their own, an approver needs a tier only for the reason's sake."""
        if self.has_own_limit(memo):
            return self.least_tier(reason) or "tier-1"
        return self.tier_for(self.gross_to_approve(memo, line), memo.currency, reason)

    def who_may_approve(self, memo: Memo) -> list[str]:
        """The names on the roster of those who may, by the reasons as they are coded."""

        def may(listed: Approver, line: CreditLine) -> bool:
            reason, gross = self.reasons.get(line.reason or ""), self.gross_to_approve(memo, line)
            if listed.limit is None:
                needed = self.tier_for(gross, memo.currency, reason) or self.top_tier
                return rank(listed.tier) >= rank(needed)
            most = listed.limit_in(memo.currency)
            is_senior = rank(listed.tier) >= rank(self.least_tier(reason) or "tier-1")
            return is_senior and most is not None and gross <= most

        day = memo.memo_date or date.max
        in_office = (listed for listed in self.approvers if listed.start <= day <= listed.end)
        able = (one.name for one in in_office if all(may(one, line) for line in memo.lines))
        return list(dict.fromkeys(able))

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
