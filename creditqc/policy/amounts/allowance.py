"""The amounts that the policy allows on a credit line. They are never shown: only gaps are."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class Lacking:
    """Stands where an amount would, when the input lacks a fact that it needs."""

    fact: str


Allowed = Decimal | Lacking


@dataclass(slots=True)
class Allowance:
    net: Allowed
    tax: Allowed
    withholding: Allowed
    rounding: Decimal
    units: Decimal | None = None  # as the evidence counts them, where the line is one lump sum
