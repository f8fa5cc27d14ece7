"""What a policy says of one reason: the evidence that it needs, and how its amount is found."""

from enum import StrEnum
from functools import cached_property
from typing import Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from creditqc.domain.claims import Field as Claimed
from creditqc.domain.toml import Section
from creditqc.policy.values import (
    Amounts,
    Days,
    Number,
    Percent,
    TierOrTop,
    TimeLimit,
    Window,
    unless_set,
)


class NetFormula(StrEnum):
    UNITS = "units"
    DIFFERENCE = "difference"
    PRORATED = "prorated"
    DOWNGRADE = "downgrade"
    DAYS_DOWN = "days-down"
    STATED = "stated"
    ISSUED = "issued"
    NONE = "none"

    @property
    def by_quantity(self) -> bool:
        return self not in (NetFormula.STATED, NetFormula.ISSUED, NetFormula.NONE)

    @property
    def is_prorated(self) -> bool:
        """It counts the days after the closing day."""
        return self in (NetFormula.PRORATED, NetFormula.DOWNGRADE)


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


class Downgrade(Section):
    """The list prices of two plans, for one unit."""

    old: Number = Field(alias="from")
    new: Number = Field(alias="to")

    @model_validator(mode="after")
    def _is_lower(self) -> Self:
        if self.new >= self.old:
            raise ValueError("`to` must be a lower price than `from`")
        return self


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
    days_before: Days = unless_set(0)  # by which a window of days opens before the invoice's date
    closing_day: Literal["required", "optional"] = unless_set("required")
    within_days: TimeLimit | None = unless_set(None)  # None: as the policy's
    days_from: Literal["invoice", "closing-day", "period-end"] = unless_set("invoice")
    availability: tuple[AvailabilityBand, ...] = unless_set(())
    share_each_day: StrictBool = unless_set(False)
    prorate: Literal["days", "whole-months", "30-day-month"] = unless_set("days")
    share_stated: StrictBool = unless_set(False)
    min_days: Days = unless_set(0)
    downgrades: tuple[Downgrade, ...] = unless_set(())

    @field_validator("schedule", mode="before")
    @classmethod
    def _no_figure(cls, given: object) -> object:
        """TOML has no null with which to take a built-in reason's figure away."""
        return None if given == "none" else given

    @model_validator(mode="after")
    def _keys_apply(self) -> Self:
        shares = self.availability or self.share_stated or self.share_each_day
        if shares and self.net is not NetFormula.UNITS:
            raise ValueError('availability, share_stated and share_each_day need net = "units"')
        is_daily = self.prorate == "30-day-month" and self.net is NetFormula.DAYS_DOWN
        if self.prorate != "days" and not (self.net.is_prorated or is_daily):
            raise ValueError('prorate needs net = "prorated" or "downgrade"')
        if self.min_days and self.net is not NetFormula.DAYS_DOWN:
            raise ValueError('min_days needs net = "days-down"')
        if self.downgrades and self.net is not NetFormula.DOWNGRADE:
            raise ValueError('downgrades needs net = "downgrade"')
        if bool(self.availability) + self.share_stated + (self.share_pct is not None) > 1:
            raise ValueError("give one of availability, share_stated and share_pct, not both")
        if len({band.below for band in self.availability}) < len(self.availability):
            raise ValueError("availability has two bands below the same figure")
        return self

    @cached_property
    def leaves_the_units(self) -> bool:
        """As a service credit does: the customer gets a share of the price, and keeps them."""
        if self.availability or self.share_stated or self.net is NetFormula.DAYS_DOWN:
            return True
        if self.net is not NetFormula.UNITS or self.schedule is ScheduleFigure.RESTOCKING:
            return False
        return self.schedule is ScheduleFigure.SERVICE_CREDIT or self.share_pct not in (None, 100)

    @cached_property
    def takes_units(self) -> bool:
        """A downgrade does: no later credit may have the same units at their old price."""
        return (self.net is NetFormula.UNITS or self.net.is_prorated) and not self.leaves_the_units

    @cached_property
    def figure_of_the_schedule(self) -> ScheduleFigure | None:
        """A service credit that is worked out in another way has no use for the usual rate."""
        own_way = self.availability or self.share_stated or self.net is NetFormula.DAYS_DOWN
        is_a_share = self.schedule is not ScheduleFigure.GOODWILL_CAP
        return None if own_way and is_a_share else self.schedule

    @cached_property
    def figures_needed(self) -> tuple[Claimed, ...]:
        """Those that only some formulas take from the evidence."""
        needed = {
            Claimed.AGREED_PRICE: self.net in (NetFormula.DIFFERENCE, NetFormula.DOWNGRADE),
            Claimed.AVAILABILITY: bool(self.availability),
            Claimed.SHARE: self.share_stated,
            Claimed.DAYS_DOWN: self.share_each_day or self.net is NetFormula.DAYS_DOWN,
        }
        return tuple(field for field, is_needed in needed.items() if is_needed)
