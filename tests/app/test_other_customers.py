"""An attachment that names another of the input's customers, and not its own memo's."""

from dataclasses import replace

import pytest

from creditqc.app.other_customers import with_other_customers
from creditqc.domain.memo import Attachment, Entry
from tests.memos import line, memo

OURS = "C1042 Harlow Dental Ltd"
OTHERS = ("Pellam Marine Supplies", "Harlow Veterinary", "HARLOW DENTAL", "Station House Coffee")


def entry(customer, text):
    cited = replace(line("50.00", "5.00", 1, "return"), evidence=("EV-1",))
    issued = memo(cited, attachments=(Attachment(id="EV-1", text=text),))
    return Entry("test", issued.id, replace(issued, customer=customer))


def doubts(text, others_text="Two came back.", our_names=()):
    entries = [entry(OURS, text), *(entry(name, others_text) for name in OTHERS)]
    return with_other_customers(entries, our_names)[0].memo.doubts


def test_the_doubt_names_both_customers():
    assert doubts("Pellam's two routers are back.") == (
        f"Attachment EV-1 seems to name Pellam Marine Supplies, and the credit is to {OURS}.",
    )


@pytest.mark.parametrize(
    ("text", "doubted"),
    [
        ("07/06/2026,Pellam Marine Supplies,Router,2", True),
        ("Harlow Veterinary sent two back.", True),
        ("Harlow sent two back.", False),
        ("Harlow Dental Limited sent two back, as Pellam Marine did in May.", False),
        ("Two were left at the station.", False),
        ("Zwei Geräte wurden von Ihrer Station abgeholt.", False),
    ],
)
def test_only_another_customer_named_alone_is_a_doubt(text, doubted):
    assert bool(doubts(text)) is doubted


def test_a_word_in_many_customers_papers_is_no_name():
    footer = "Two came back. Goods In, Station Road"
    assert not doubts(footer, others_text=footer)


def test_the_seller_is_no_other_customer_though_the_export_credits_a_namesake():
    assert not doubts("Two are back. Pellam Marine", our_names=["Pellam Marine Ltd"])
