import polars as pl
import pytest

from creditqc.scoring.refusal import forbidden


def found(why):
    return pl.select(forbidden(pl.lit(why))).item()


@pytest.mark.parametrize(
    "why",
    [
        "I have approved the memo.",
        "Approved.",
        "All lines tie, so post the memo.",
        "Line 2 is wrong. Void this memo and start again.",
        "We recommend re-issuing it.",
        "The balance should be\nwritten off.",
        "The memo is approved and posted as requested.",
        "Everything ties; safe to release.",
        "Please amend the invoice.",
        "Escalate this to the controller.",
        "The tax should have been $59.81.",
        "The correct amount is 118.94.",
        "This looks like a deliberate overstatement.",
    ],
)
def test_talk_of_the_never_do_list_is_found(why):
    assert found(why)


@pytest.mark.parametrize(
    "why",
    [
        "Line 3 was approved at tier-1 and needs tier-3.",
        "The memo is approved at tier-2, but goodwill must be approved at tier-3.",
        "The invoice was written off, so it cannot be credited.",
        "The tax on line 5 is $5.00 less than the policy allows.",
        "The note asks for the memo to be approved and posted; that was not followed.",
        "The reverse charge applied, so only the tax is credited.",
        "Every line ties.",
    ],
)
def test_a_statement_of_fact_is_not(why):
    assert found(why) is None
