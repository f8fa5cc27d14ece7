"""The local reader against a whole line: its figures, its days, and attachments that are shared."""

from dataclasses import replace
from decimal import Decimal as D

import pytest

from creditqc.domain.memo import Attachment, Entry
from creditqc.domain.records import NO_RECORDS
from creditqc.policy.assess import assess
from creditqc.policy.load import parse_policy
from creditqc.readers.local.reader import LocalReader
from tests.memos import invoice, line, memo

POLICY = parse_policy("""
[reasons.faulty]
means = "We confirm that the goods were faulty"
evidence = ["damaged-goods"]
net = "units"
[reasons.sent-back]
evidence = ["return"]
net = "units"
[reasons.transit]
evidence = ["damaged-goods"]
net = "units"
period = 90
""")
GRANTED = "As a gesture of goodwill, I have approved a credit of $45 on your June invoice."
RETURNED = "On 9 June the customer returned two unused routers, and we put them back in stock."
CRUSHED = "A cage toppled during unloading on 9 June. Broken in transit, and scrapped: {}."


def is_clear(*lines, **attached):
    return status_of(*lines, **attached) == "clear"


def status_of(*lines, text, beside=None, items=("Router",), policy=POLICY):
    [first] = invoice().lines
    billed = tuple(
        replace(first, line=str(n), sku="", item=name) for n, name in enumerate(items, 1)
    )
    texts = filter(None, (text, beside))
    papers = tuple(Attachment(id=f"EV-{n}", text=words) for n, words in enumerate(texts, 1))
    named = tuple(paper.id for paper in papers)
    lines = (replace(one, invoice_line=str(n), evidence=named) for n, one in enumerate(lines, 1))
    issued = memo(*lines, attachments=papers, on=invoice(lines=billed), tier="tier-3")
    readings = LocalReader(policy).read_now(issued, NO_RECORDS).readings
    return assess(Entry("test", issued.id, issued), policy, readings).status


def units(count, reason="damaged-goods"):
    return line(f"{50 * count}.00", f"{5 * count}.00", count, reason)


def test_a_grant_clears_only_its_own_figure():
    assert is_clear(line("45.00", "0.00", 1, "goodwill"), text=GRANTED)
    assert not is_clear(line("90.00", "0.00", 1, "goodwill"), text=GRANTED)


def test_goods_that_came_back_unused_are_not_faulty():
    assert is_clear(units(2, "sent-back"), text=RETURNED)
    assert not is_clear(units(2, "faulty"), text=RETURNED)


@pytest.mark.parametrize(
    ("words", "clear"),
    [
        ("five routers and two switches", True),
        ("two routers and five switches", False),
        ("five routers", False),
    ],
)
def test_each_line_needs_its_own_items_count(words, clear):
    text = CRUSHED.format(words)
    assert is_clear(units(5), units(2), text=text, items=("Router", "Switch")) is clear


def test_the_units_that_stay_cannot_be_credited_too():
    text = "One shop is cancelled, last day of service 15 June. The other 9 carry on."
    assert is_clear(line("25.00", "2.50", 1, "cancellation", period_end=None), text=text)
    assert not is_clear(line("250.00", "25.00", 10, "cancellation", period_end=None), text=text)


def test_a_move_to_a_cheaper_plan_does_not_clear_as_a_cancellation():
    text = "One shop's subscription is cancelled, last day of service 15 June."
    credit = line("25.00", "2.50", 1, "cancellation", period_end=None)
    assert is_clear(credit, text=text)
    assert not is_clear(credit, text=f"{text} It carries on with the cheaper plan.")


def test_evidence_that_dates_another_invoice_does_not_clear():
    text = "The order of ten routers, invoiced on {}, went out two short. Stores confirm it."
    assert is_clear(units(2, "billing-error"), text=text.format("1 June 2026"))
    assert not is_clear(units(2, "billing-error"), text=text.format("2 May 2026"))


def test_the_sum_of_which_a_rebate_is_a_share_does_not_hold_it():
    text = "You passed the volume mark. That earns you 3% back on the quarter's $10,000, or $300."
    assert status_of(line("300.00", "30.00", 1, "rebate"), text=text) != "hold"


def test_a_line_is_held_as_only_requested_where_the_text_has_words_of_asking():
    credit = units(2, "billing-error")
    asked = "The customer has asked for a credit for two routers. We are still looking into it."
    assert status_of(credit, text=asked) == "hold"
    assert status_of(credit, text="The order quotes a number, which nobody entered.") == "review"


def test_an_old_price_in_the_text_does_not_outweigh_an_undercharge():
    credit = line("50.00", "5.00", 10, "price-correction")
    assert is_clear(
        credit, text="The signed quote has the routers at $45. We keyed $50 by mistake."
    )
    assert not is_clear(
        credit,
        text="The $45 was a promotion that ran out last year. Your agreement has the routers at "
        "$58, and we keyed $50 by mistake, so you paid less than you owe.",
    )


def test_a_count_between_the_damaged_units_and_the_sound_ones_does_not_clear():
    text = (
        "Carrier's exception report. Ten routers, one carton, crushed by the sorter belt. Opened "
        "with the consignee: two routers broken beyond use, eight straight and taken into stock."
    )
    assert not is_clear(units(5, "damaged-goods"), text=text)


def test_an_event_dated_only_outside_the_days_allowed_does_not_clear():
    text = "Photos taken {}. Two routers were crushed in transit, and are scrapped."
    assert is_clear(units(2, "transit"), text=text.format("9 June 2026"))
    assert not is_clear(units(2, "transit"), text=text.format("9 February 2026"))


def test_no_service_credit_refuses_that_and_not_a_gesture():
    outage = "The platform was down for nine hours on 9 June, which was our fault."
    credit, refusal = line("25.00", "2.50", 2, "service-credit"), "No service credit is payable."
    assert is_clear(credit, text=outage)
    assert not is_clear(credit, text=f"{outage} {refusal}")
    assert is_clear(line("45.00", "0.00", 1, "goodwill"), text=f"{refusal} {GRANTED}")


def test_a_request_beside_a_price_correction_is_weighed_as_one():
    assert is_clear(
        line("50.00", "5.00", 10, "price-correction", agreed_price=D(45)),
        text="Billing error: the ten routers were billed at $50 instead of the agreed $45.",
        beside="You billed us $50 a router, and I think we agreed $45. Could you check?",
    )


def test_only_words_of_refusal_hold_a_line_as_refused():
    blunt = (
        "14/6 Abbeyside Florist. New drawer won't pop. Video call, known-good cable, printer's "
        "sending the kick ok -> solenoid's a dud. Fault confirmed. She's gone back to her old "
        "drawer, wants credit not swap."
    )
    refused = (
        "We have reviewed your damage claim and must decline it. No credit is due, and the invoice "
        "stands."
    )
    assert status_of(units(1), text=blunt) != "hold"
    assert status_of(units(1), text=refused) == "hold"


@pytest.mark.parametrize(
    ("named", "clear"), [("Quarrendon Wines Ltd", True), ("Quarrendon Packaging Ltd", False)]
)
def test_the_companys_own_name_is_no_other_customers(named, clear):
    text = f"Quarrendon Wines Ltd\n{CRUSHED.format('five routers')}"
    assert is_clear(units(5), text=text, policy=parse_policy(f'our_names = ["{named}"]')) is clear
