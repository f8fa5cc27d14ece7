"""The drafted reason for sending a memo back."""

from dataclasses import replace
from decimal import Decimal

import pytest

from creditqc.domain.claims import Claim, Field
from creditqc.web.send_back import draft
from tests.memos import invoice, judged, line, memo, reading


@pytest.mark.parametrize(
    ("issued", "read", "asked"),
    [
        (memo(on=invoice(status="paid")), reading(), "Name an invoice that the policy allows"),
        (memo(), reading("unevidenced"), "Attach evidence that this credit is due"),
        (memo(), reading(period_end="2026-07-09"), "Credit the invoice that it belongs to"),
        (memo(), reading("return"), "Correct the reason code"),
        (memo(line("90.00", "9.00")), reading(), "Correct the credit"),
        (memo(line(tax="9.00")), reading(), "Correct the tax"),
        (
            memo(line("1500.00", "150.00", 30), tier="tier-1", on=invoice(quantity=30)),
            reading(),
            "Have it approved",
        ),
        (memo(stated_total=Decimal(5)), reading(), "Make the total and the lines agree"),
    ],
)
def test_the_issuer_is_told_what_to_put_right(issued, read, asked):
    assert f". {asked}" in draft(judged(issued, read), "")


def test_the_issuer_is_told_which_invoice_the_evidence_names():
    read = replace(reading("unevidenced"), claims=(Claim(Field.INVOICE, "INV-9", "EV-1"),))
    assert draft(judged(memo(), read), "") == (
        "Line 1: The attachment establishes no reason to credit this invoice. The evidence names "
        '"INV-9", but the line credits INV-1. Attach evidence that this credit is due, '
        "or cancel it."
    )


def test_nothing_is_asked_of_a_sound_memo_or_an_unread_one():
    assert draft(judged(memo()), "") == draft(judged(memo(), None), "") == ""
