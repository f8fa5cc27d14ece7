"""The figures, days and names that code makes of the words which the encoder points at."""

from datetime import date
from decimal import Decimal as D

import pytest

from creditqc.readers.local.candidates import numbers
from creditqc.readers.local.days import days_meant
from creditqc.readers.parties import is_short_for
from tests.readers.asking import ask


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("£1,250.00 or 1.250,50 € or CHF 1'200 or 2k", ["1250.00", "1250.50", "1200", "2000"]),
        ("twenty-four, half a dozen, two dozen, both", ["24", "6", "24", "2"]),
        ("two hundred and fifty pounds", ["250"]),
        ("12 120 x4", ["12", "120", "4"]),
        ("GRN,Item,In,OK\n7751,sensor,5,5", ["7751", "5", "5"]),
        ("every one of the 12", ["12"]),
        ("on 3 June at 14:30, 20% of INV-41007", []),
    ],
)
def test_numbers_have_their_exact_values(text, values):
    assert [number.value for number in numbers(ask(text))] == list(map(D, values))


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Back on 06/07/2026", ["2026-06-07", "2026-07-06"]),
        ("Sent 28/05/2026. Back on 06/07/2026", ["2026-07-06"]),
        ("Sent 05/28/2026. Back on 06/07/2026", ["2026-06-07"]),
        ("Sent 1 June 2026. They came back yesterday", ["2026-05-31"]),
        ("Sent 2 July 2026. They came back on Monday", ["2026-06-29"]),
        ("Sent 2 July 2026. They came back on the 24th.", ["2026-06-24"]),
        ("They came back on Monday", []),
        ("The June figure was low, after a failure on the 17th.", ["2026-06-17"]),
        ("May and June were low, after a failure on the 17th.", []),
        ("Sent 2 July 2026. Back last week", [f"2026-06-{day}" for day in range(22, 29)]),
        ("Ended in May.\n\n28/05/2026 Call", ["2026-05-28"]),
        ("Sent 1 June 2026. That is the first and last payment", ["2026-06-01"]),
        ("Chat, 4 June 2026. Bought on 20 May. They are back today", ["2026-06-04"]),
        ("Uptime in May", ["2026-05-31"]),
    ],
)
def test_words_can_mean_only_the_days_that_the_text_leaves_open(text, days):
    *_, last = days_meant(ask(text)).values()
    assert sorted(last) == list(map(date.fromisoformat, days))


@pytest.mark.parametrize(
    ("text", "currency", "days"),
    [
        ("Back on 02/06/2026", "GBP", ["2026-06-02"]),
        ("Back on 06/02/2026", "USD", ["2026-06-02"]),
        ("Back on 02/06/2026", "USD", ["2026-02-06", "2026-06-02"]),
        ("Back on 06/07/2026", "USD", ["2026-06-07", "2026-07-06"]),
        ("Back on 02/06/2026", "CAD", ["2026-02-06", "2026-06-02"]),
        ("Sent 01/28/2026. Back on 02/06/2026", "EUR", ["2026-02-06"]),
    ],
)
def test_the_currency_orders_a_date_only_where_the_other_order_is_far_off(text, currency, days):
    *_, last = days_meant(ask(text), currency).values()
    assert sorted(last) == list(map(date.fromisoformat, days))


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("Harlow", True),
        ("HARLOW DENTAL MFG. LTD", True),
        ("Harlow Dental Manufacturing (Leeds)", True),
        ("Harlow Veterinary", False),
        ("Pellam Dental", False),
    ],
)
def test_a_sister_company_is_not_the_customer(name, same):
    assert is_short_for(name, "Harlow Dental Manufacturing Ltd") is same
