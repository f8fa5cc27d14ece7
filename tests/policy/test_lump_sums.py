"""A credit for several units that is raised as a quantity of 1. Ten seats were billed at 50.00."""

from dataclasses import replace
from datetime import date
from decimal import Decimal as D

import pytest

from creditqc.domain.claims import Claim, Field, Unsure, overrule, person_reading
from tests.memos import across, judged, line, memo, reading


def lump(net, reason="cancellation", **more):
    """Half of June is left, so a cancelled seat is worth 25.00."""
    return line(net, str(D(net) / 10), 1, reason, period_end=date(2026, 6, 15), **more)


def counting(units, reason="cancellation"):
    return replace(reading(reason), quantity=units and D(units))


@pytest.mark.parametrize(
    ("net", "units", "status", "at_issue"),
    [
        ("150.00", 6, "clear", "0.00"),
        ("150.00", 2, "hold", "110.00"),
        ("150.00", 1, "hold", "137.50"),
        ("150.00", 7, "hold", "-27.50"),
        ("150.00", None, "review", None),
        ("250.00", None, "review", None),
        ("160.00", None, "hold", "148.50"),  # no whole number of seats
        ("275.00", None, "hold", "275.00"),  # more seats than were billed
        ("275.00", 11, "hold", "27.50"),
        ("50.00", None, "hold", "27.50"),  # one seat, at the invoice's own price
        ("25.00", None, "clear", "0.00"),
        ("25.00", 6, "clear", "0.00"),
    ],
)
def test_a_lump_is_priced_for_the_units_that_are_counted(net, units, status, at_issue):
    result = judged(memo(lump(net)), counting(units))
    assert (result.status, result.lines[0].amount_at_issue) == (status, at_issue and D(at_issue))


@pytest.mark.parametrize(
    ("credit", "status"),
    [
        (lump("30.00", "price-correction", agreed_price=D(45)), "clear"),
        (lump("75.00", "service-credit"), "clear"),
        (lump("300.00", "billing-error"), "hold"),
    ],
)
def test_only_part_of_a_price_is_raised_as_a_lump(credit, status):
    assert judged(memo(credit), counting(6, credit.reason)).status == status


def test_a_count_in_doubt_prices_nothing_until_a_reviewer_gives_one():
    issued = memo(lump("150.00"))
    counts = Claim(Field.QUANTITY, "6", "EV-1"), Claim(Field.QUANTITY, None, "EV-1")
    rivalled = replace(counting(6), claims=counts)
    assert judged(issued, rivalled).lines[0].verdict is None
    assert judged(issued, Unsure("it is faint", counts[:1])).lines[0].verdict is None
    said = Claim(Field.REASON, "cancellation"), Claim(Field.QUANTITY, "6")
    assert judged(issued, overrule(rivalled, person_reading(said, "Ann"))).status == "clear"


def test_two_lumps_cannot_both_clear_on_the_same_seats():
    result = judged(memo(lump("150.00"), lump("150.00")), counting(6), counting(6))
    assert [one.verdict for one in result.lines] == ["TIES", None]


def test_a_lump_takes_at_least_the_units_that_its_net_needs():
    later = memo(line("400.00", "40.00", 8), id="CM-2", memo_date=date(2026, 7, 20))
    [over] = [one for _, one in across([memo(lump("150.00")), later]) if one.kind == "over-credit"]
    assert "quantity 11 of 10 billed" in over.message
