from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from creditqc.domain.memo import Period
from creditqc.readers.dates import mentions
from tests.benchmarks.dates import resolve, spellings
from tests.readers.asking import ask


@pytest.mark.parametrize(
    ("quote", "day"),
    [
        ("2026-07-03", "2026-07-03"),
        ("2026-07-03T04:10:00Z", "2026-07-03"),
        ("the third of July", "2026-07-03"),
        ("July 3rd, 2025", "2025-07-03"),
        ("03-Jul-26", "2026-07-03"),
        ("3\xa0July", "2026-07-03"),
        ("17 Jun 04:10", "2026-06-17"),
        ("15/07/2026", "2026-07-15"),
        ("7/15/26", "2026-07-15"),
        ("the twenty-first of June", "2026-06-21"),
        ("the last day of June", "2026-06-30"),
        ("the first Friday in July", "2026-07-03"),
        ("45 days after the invoice was issued", "2026-07-15"),
        ("forty-five days after the invoice date", "2026-07-15"),
        ("a fortnight after the invoice was issued", "2026-06-14"),
        ("three days before the invoice was issued", "2026-05-28"),
        ("the day after the service period ended", "2026-07-01"),
        ("two days after 30 June", "2026-07-02"),
        ("from 3 to 5 July", "2026-07-05"),
        ("period end July 3", "2026-07-03"),
        ("until the end of July", "2026-07-31"),
        ("July 3–15", "2026-07-15"),
        ("between 28 June and 2 July", "2026-07-02"),
    ],
)
def test_a_quote_resolves_to_its_day(quote, day):
    assert resolve(quote, ask("")) == date.fromisoformat(day)


@pytest.mark.parametrize(
    "quote",
    [
        "03/07/2026",
        "31 June",
        "early July",
        "the 14th",
        "a few days after the invoice was issued",
        "ten working days after the invoice was issued",
        "30 days after the invoice was paid",
        "3 July or 9 July",
        "5 may be faulty",
        "in June 14 seats",
        "24/7 cover for 10-15 users at 99.9%",
    ],
)
def test_what_is_not_one_clear_day_is_not_guessed(quote):
    assert resolve(quote, ask("")) is None


def test_a_date_without_a_year_is_the_one_nearest_the_service_period():
    december = Period(date(2025, 12, 1), date(2025, 12, 31))
    assert resolve("2 January", ask("", period=december)) == date(2026, 1, 2)
    assert resolve("28 November", ask("", period=december)) == date(2025, 11, 28)


def test_without_the_invoices_dates_only_a_full_date_resolves():
    unknown = ask("", issued=None, period=None)
    assert resolve("3 July 2026", unknown) == date(2026, 7, 3)
    assert resolve("3 July", unknown) is None
    assert resolve("ten days after the invoice was issued", unknown) is None


WORDS = "the of 3 31 2026 0 999 July may last day days after invoice - / . , first to İ ſep \n"


@given(
    st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=3)), st.sampled_from(["", " "])
)
def test_mentions_in_any_text_are_in_order_and_never_overlap(words, gap):
    found = mentions(ask(gap.join(words)))
    assert all(first.end <= second.start for first, second in pairwise(found))


def test_the_public_spellings_are_read_and_none_wrongly():
    tally = spellings()
    assert tally["right"] >= 80
    assert tally["wrong"] == 0


def test_a_number_that_ends_a_sentence_is_no_day_of_the_month_that_begins_the_next():
    def days(text):
        return [dated.day for dated in mentions(ask(text)) if dated.day]

    assert days("You go from 7 to 5. June was paid up front.") == []
    assert days("The last day is 5. June 2026.") == [date(2026, 6, 5)]
