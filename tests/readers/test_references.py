import pytest

from creditqc.readers.references import About, about
from tests.readers.asking import ask


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Six units were returned under RMA-55201.", About.THIS),
        ("INV-41007 charged for ten.", About.THIS),
        ("Invoice 41007, the June bill, charged for ten.", About.THIS),
        ("We invoiced 480 seats on the invoice dated 2026-05-31.", About.THIS),
        ("Goods-in slip for INV-41004: six scanners.", About.ANOTHER),
        ("This concerns invoice 41010, not INV-41007.", About.ANOTHER),
        ("Credit last month's invoice for the outage.", About.ANOTHER),
        ("Tax was wrongly charged on the May bill.", About.ANOTHER),
        ("Six came back. INV-41004 is unaffected.", About.MENTIONS_ANOTHER),
        ("Credit INV-41007, not INV-41010.", About.MENTIONS_ANOTHER),
        ("INV-41004 had ten seats too many.", About.IN_DOUBT),
        ("INV-410071 had ten seats too many.", About.IN_DOUBT),
    ],
)
def test_the_words_around_an_invoice_tell_what_the_text_is_about(text, subject):
    assert about(ask(text)) is subject


@pytest.mark.parametrize(
    ("ours", "another"),
    [("SI/2026/0042", "SI/2026/0043"), ("536365", "invoice 536366"), ("7", "invoice no. 8")],
)
def test_ids_are_opaque(ours, another):
    assert about(ask(f"Credit against invoice no. {ours}.", invoice=ours)) is About.THIS
    assert about(ask(f"Credit against {another}.", invoice=ours)) is About.ANOTHER


def test_an_id_on_the_record_counts_whatever_its_shape():
    question = ask("Credit against ZEBRA.", other_invoices=("ZEBRA",))
    assert about(question) is About.ANOTHER
