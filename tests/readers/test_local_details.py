"""What code makes of a text's details where the encoder points at nothing."""

from dataclasses import replace
from datetime import date
from decimal import Decimal as D

import numpy as np
import pytest

from creditqc.domain.claims import Claim, Field
from creditqc.policy.load import load_policy
from creditqc.policy.reasons import NetFormula
from creditqc.readers.contrary import (
    change_of_plan_in,
    hold_in,
    refusal_in,
    undercharge_in,
)
from creditqc.readers.local.closing import closing
from creditqc.readers.local.days import days_meant
from creditqc.readers.local.encoder import COLUMN, Opinion
from creditqc.readers.local.entered import Doubt, Entered
from creditqc.readers.local.figures import figures
from creditqc.readers.local.items import Items
from creditqc.readers.local.labels import Tag
from creditqc.readers.local.parties import customer
from creditqc.readers.parties import customer_named, is_mentioned
from creditqc.readers.sentences import clause_around, sentence_around
from tests.memos import line, memo
from tests.readers.asking import ask

SILENT = Opinion((), np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, len(Tag))))
TERMS = load_policy().on(None)
SITES = "Site | Last day of service\nLeeds | 15 June 2026\nYork | 15 June 2026\nHull | stays on"


def noted(check, text, kind, units=1, net="50.00", opinion=SILENT, **changes):
    """On a line of ten routers at 50.00, credited on 20 July."""
    credit = line(net, "0.00", units, kind, period_end=None)
    entered = Entered.on(memo(credit), credit, TERMS)
    entered = replace(
        entered, item="RT-1 Router", billed=D(10), price=D(50), credited_on=date(2026, 7, 20)
    )
    return list(check(ask(text, item="Router"), opinion, replace(entered, **changes), kind))


def pointing(text, tag, *phrases):
    """An opinion that is certain of these words, and silent on the rest."""
    starts = np.array([text.index(words) for words in phrases])
    tags = np.zeros((len(phrases), len(Tag)))
    tags[:, COLUMN[tag]] = 1
    return Opinion((), starts, starts + [len(words) for words in phrases], tags)


def is_doubted(*args, **kwargs):
    return any(isinstance(one, Doubt) for one in noted(*args, **kwargs))


def claimed(field, found):
    return [one.value for one in found if isinstance(one, Claim) and one.field is field]


@pytest.mark.parametrize(
    ("kind", "text", "right", "wrong"),
    [
        ("return", "The spare router is back on the shelf.", 1, 2),
        ("return", "Of the four that came, we accepted 3.", 3, 4),
        ("return", "They bought five. RT-1 x 2: sealed.", 2, 5),
        ("return", "Item | Authorised | Received\nRouter | 3 | 1", 1, 3),
        ("billing-error", "date,item,billed,shipped\n16/06/2026,Router,10,7", 3, 7),
        ("billing-error", "Only 8 went in the van.", 2, 3),
        ("damaged-goods", "Two were reported dead. We will credit that one.", 1, 2),
        ("damaged-goods", "One router broke in carton 3. Nine routers were unharmed.", 1, 3),
        ("cancellation", "Vans 6 and 9 are off, with 4 days to come back.", 2, 4),
        ("cancellation", "The other seven carry on.", 3, 7),
        ("damaged-goods", "Three routers were sent in. One unit qualifies for credit.", 1, 3),
        ("cancellation", "Seven routers continue at the same rate.", 3, 7),
        ("cancellation", SITES, 2, 3),
    ],
)
def test_a_text_bears_out_only_the_count_that_it_gives(kind, text, right, wrong):
    assert not is_doubted(figures, text, kind, right)
    assert is_doubted(figures, text, kind, wrong)


def test_a_report_on_damage_does_not_credit_all_that_was_inspected():
    report = "The inspector was shown both cartons. Damage to carton 1 is accepted."
    assert is_doubted(figures, report, "damaged-goods", 2)
    assert is_doubted(figures, "Two routers came. Nothing found on the second.", "damaged-goods", 2)
    assert not is_doubted(figures, "Two routers were crushed.", "damaged-goods", 2)


@pytest.mark.parametrize(
    "finding",
    ["No manufacturing defect.", "They aren't faulty.", "There is nothing wrong with them."],
)
def test_a_report_that_denies_the_fault_supports_no_count(finding):
    assert is_doubted(figures, f"Two routers were sent in as dead. {finding}", "damaged-goods", 2)


def test_an_invoice_that_is_lower_than_it_should_be_is_an_undercharge():
    assert undercharge_in("So the invoice is actually $40 lower than it should have been.")
    assert not undercharge_in("The discount was lower than it should have been.")


def test_a_whole_line_needs_a_count_only_if_it_went_unit_by_unit():
    assert not is_doubted(figures, "It was all billed again by mistake.", "billing-error", 10)
    assert is_doubted(figures, "The spare one came back.", "return", 10)


def test_a_test_that_passed_some_units_supports_no_count():
    assert is_doubted(figures, "Four routers tested. Three: no fault found.", "damaged-goods", 4)


@pytest.mark.parametrize(
    ("text", "prices"),
    [("44 a box instead of 50, deal?", ["44"]), ("They wanted 44, got 47, and paid 50", [])],
)
def test_a_bare_number_is_the_agreed_price_if_none_lies_between(text, prices):
    found = noted(figures, text, "price-correction", units=10, net="60.00")
    assert claimed(Field.AGREED_PRICE, found) == prices


def test_the_only_sum_in_a_grant_is_its_amount():
    text = "Make it 50 ex VAT."
    assert claimed(Field.AMOUNT, noted(figures, text, "goodwill")) == ["50"]
    assert is_doubted(figures, text, "goodwill", net="60.00")


@pytest.mark.parametrize("text", [SITES, "Its last live day was 15 June, as asked on 2 June."])
def test_a_day_that_is_called_the_last_closes_a_cancellation(text):
    assert claimed(Field.PERIOD_END, noted(closing, text, "cancellation")) == ["2026-06-15"]


@pytest.mark.parametrize(
    "text", ["Lite from 16 June. The term runs to 30 June.", "2 June: Lite from tomorrow, Tue 16th"]
)
def test_a_change_of_plan_closes_on_the_day_that_it_takes_effect(text):
    found = noted(closing, text, "cancellation", formula=NetFormula.DOWNGRADE)
    assert claimed(Field.PERIOD_END, found) == ["2026-06-16"]


@pytest.mark.parametrize(
    ("kind", "text", "doubted"),
    [
        ("price-correction", "For orders received by 31 March 2026.", True),
        ("price-correction", "Quoted 2 March 2026, valid for 30 days.", True),
        ("price-correction", "Quoted 12 May 2026, valid for 30 days.", False),
        ("price-correction", "It applies from 1 July 2026.", True),
        ("price-correction", "From 1 January 2026 until 31 December 2027.", False),
        ("tax-adjustment", "The certificate expired on 30 April 2026.", True),
        ("billing-error", "Counted on 4 May: two short. Stock is due on 1 September.", True),
        ("billing-error", "Ordered on 4 May, and billed twice on INV-41007.", False),
        ("goodwill", "Granted on 3 July, against May.", True),
        ("goodwill", "Granted on 3 July, off the June subscription.", False),
    ],
)
def test_evidence_of_another_time_is_doubted(kind, text, doubted):
    assert is_doubted(closing, text, kind) is doubted


def test_the_usual_order_settles_a_date_shortly_before_the_memo():
    [days] = days_meant(ask("7751,06/07/2026,Router"), "GBP", date(2026, 7, 8)).values()
    assert days == {date(2026, 7, 6)}


@pytest.mark.parametrize(
    "text",
    [
        "I'll hold off on paying until it comes.",
        "The fitter could hold it up against the door.",
        "There is nothing to refund as such, but here is a gesture.",
        "She wants it left on the account, not refunded.",
    ],
)
def test_harmless_words_take_no_credit_away(text):
    assert not hold_in(text) and not refusal_in(text)


def test_a_customer_is_mentioned_by_a_whole_word_of_its_name():
    assert is_mentioned("C1042 Harlow Dental", "Harlow's order")
    assert is_mentioned("Harlow Dental", "jo@harlowdental.example")
    assert not is_mentioned("Gra Bakehouse", "They are grand.")


def test_an_item_is_known_in_the_plural():
    assert not Items.apart("Harness", ["Harness", "Tracker"]).names_only_others(
        "trackers, harnesses"
    )


def test_a_sentence_runs_over_a_wrapped_line():
    text = "Hello.\nTwo came back, and\nfour did not. Thanks"
    assert text[slice(*sentence_around(text, (7, 10)))] == "Two came back, and\nfour did not."
    assert text[slice(*clause_around(text, (7, 10)))] == "Two came back"


@pytest.mark.parametrize(
    ("text", "goes_on"),
    [
        ("All three seats go from Premium annual to Basic on 15 June.", True),
        ("Downgraded on the 15th, as asked.", True),
        ("Two tills to Basic from tomorrow, and the diff comes back.", True),
        ("We moved both sites to the Starter plan.", True),
        ("Both seats ended on 15 June, and the other seven carry on.", False),
        ("They are moving to another supplier. The last day is 15 June.", False),
    ],
)
def test_a_cheaper_plan_is_told_from_the_end_of_a_service(text, goes_on):
    assert bool(change_of_plan_in(text)) is goes_on


@pytest.mark.parametrize(
    ("text", "pointed", "counts"),
    [
        ("All six routers stop. One of us will call.", ["six"], ["6"]),
        ("We will credit the four routers.", [], ["4"]),
        ("One router stops.", [], ["1"]),
        ("They have six routers. One of us will call.", [], []),
        ("They gave notice on six routers. We will credit two.", ["six"], [None]),
    ],
)
def test_a_lump_gets_the_texts_count_and_no_doubt(text, pointed, counts):
    opinion = pointing(text, Tag.QUANTITY, *pointed) if pointed else SILENT
    found = noted(figures, text, "cancellation", net="150.00", opinion=opinion)
    assert claimed(Field.QUANTITY, found) == counts
    assert not any(isinstance(one, Doubt) for one in found)


def test_a_lump_for_a_price_is_spread_over_its_units():
    found = noted(figures, "It is $44 for the 5 routers.", "price-correction", net="30.00")
    assert claimed(Field.AGREED_PRICE, found) == ["44"]


@pytest.mark.parametrize(
    ("text", "doubted"),
    [
        ("The draft had $44. We requoted at $53, and you signed.", True),
        ("The draft had $44. The signed version has $56.", True),
        ("It is $44 each, so we agreed $440 in all.", False),
        ("It is $44 each, and we agreed $60 back.", False),
    ],
)
def test_a_price_above_the_one_billed_may_be_the_one_agreed(text, doubted):
    found = noted(figures, text, "price-correction", units=10, net="60.00")
    prices = [one for one in found if one.field is Field.AGREED_PRICE]
    assert any(isinstance(one, Doubt) for one in prices) is doubted


def test_less_than_was_agreed_is_an_undercharge():
    assert undercharge_in("You were billed £3.50 a box less than we agreed.")
    assert not undercharge_in("You were billed for ten. We sent less than we agreed.")
    assert refusal_in("So there is nothing to come back to you.")


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("It runs up to and including Monday\n15 June. The year ends 30 June.", ["2026-06-15"]),
        ("The last day is 15 June. We credit up to and including 30 June.", ["2026-06-15"]),
        ("You gave notice on 15 June. Your year ends on 30 June.", []),
        ("You have paid up to and including 15 June. It stops on 30 June.", []),
        ("It stops on 30 June.", ["2026-06-30"]),
    ],
)
def test_the_end_of_the_term_holds_no_line_beside_an_earlier_day(text, days):
    found = noted(closing, text, "cancellation", opinion=pointing(text, Tag.CLOSING_DAY, "30 June"))
    assert claimed(Field.PERIOD_END, found) == days
    assert [one.sure for one in found if isinstance(one, Doubt)] == ([] if days else [()])


@pytest.mark.parametrize(
    ("may", "june", "doubted"), [("missed", "completed", True), ("completed", "missed", False)]
)
def test_the_visit_that_was_missed_must_be_this_periods(may, june, doubted):
    text = f"11 May 2026: {may}.\n10 June 2026: {june}."
    opinion = pointing(text, Tag.CLOSING_DAY, "10 June 2026")
    assert is_doubted(closing, text, "service-credit", opinion=opinion) is doubted


def test_a_quotation_for_another_firm_only_is_doubted_under_our_customers_heading():
    text = "Harlow Dental Ltd\nFor Pellam Marine Ltd only, at $44."
    opinion = pointing(text, Tag.CUSTOMER, "Pellam Marine Ltd")
    [doubt] = customer(ask(text, customer="Harlow Dental Ltd"), opinion, "price-correction")
    assert "Pellam Marine" in doubt.why


def test_our_own_name_is_never_the_buyers():
    question = ask("Your invoice is wrong.\nBrook Supplies Limited", customer="Harlow Dental")
    assert customer_named(question).value == "Brook Supplies Limited"
    assert customer_named(replace(question, our_names=("Brook Supplies Ltd",))) is None
    assert customer_named(replace(question, our_names=("Brook Marine Ltd",)))
