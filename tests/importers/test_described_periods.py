import pytest

from creditqc.importers.values.periods import period_in
from tests.importers.documents import sales
from tests.importers.ledger.ledgers import ABSENT, only_memo, queue_of

OCTOBER = "2026-10-01 to 2026-10-31"
NO_COLUMNS = {"service_start": ABSENT, "service_end": ABSENT}


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("Monitor Plus, October 2026", OCTOBER),
        ("Tier 2 - Oct. 2026", OCTOBER),
        ("Wartung Oktober 2026", OCTOBER),
        ("Hosting 10/2026", OCTOBER),
        ("Pro licence, monthly (1 Oct 2026 - 31 Oct 2026)", OCTOBER),
        ("1st Oct to 31st Oct 2026", OCTOBER),
        ("01-Oct-26 - 31-Oct-26", OCTOBER),
        ("Support 1-31 October 2026", OCTOBER),
        ("Oct 1 - 31, 2026", OCTOBER),
        ("Oct 1 \u2013 Nov 1, 2026", OCTOBER),
        ("10/01/2026-10/31/2026", OCTOBER),
        ("01.10.2026 bis 31.10.2026", OCTOBER),
        ("2026-10-01 to 2026-10-31", OCTOBER),
        ("15 Dec - 14 Jan 2027", "2026-12-15 to 2027-01-14"),
        ("Annual, Aug 2026 - Jul 2027", "2026-08-01 to 2027-07-31"),
        ("Oct-Dec 2026", "2026-10-01 to 2026-12-31"),
    ],
)
def test_a_plain_period_is_read(text, period):
    assert str(period_in(text)) == period


@pytest.mark.parametrize(
    "text",
    [
        "Tool set 2026",
        "Installed 5 October 2026",
        "Installed October 5, 2026",
        "Visit on 05/10/2026",
        "Plan 5 - 31 Oct 2026",
        "01/02/2026 - 01/03/2026",
        "Annual licence, October 2026",
        "Support from October 2026",
        "September 2026 and October 2026",
        "1 Oct - 31 Oct",
        "31 Oct 2026 - 1 Oct 2026",
        "1 Feb - 31 Feb 2026",
        "Q4 2026",
    ],
)
def test_anything_else_is_no_period(text):
    assert period_in(text) is None


def test_a_ledgers_description_gives_the_period_and_the_receipt_says_so(tmp_path):
    memo = only_memo(queue_of(tmp_path, invoices=[NO_COLUMNS | {"item": "Seats, July 2026"}]))
    assert str(memo.period_of(memo.lines[0])) == "2026-07-01 to 2026-07-31"
    assert memo.assumptions[-1].endswith("is read from the invoice's description.")


@pytest.mark.parametrize(
    ("cells", "period"),
    [
        ({"item": "Seats, July 2026"}, "2026-06-01 to 2026-06-30"),
        ({"item": "Calendar, July 2029"} | NO_COLUMNS, "None"),
    ],
)
def test_not_against_a_column_nor_far_from_the_invoices_date(tmp_path, cells, period):
    memo = only_memo(queue_of(tmp_path, invoices=[cells]))
    assert (str(memo.period_of(memo.lines[0])), memo.assumptions) == (period, ())


def test_a_billing_systems_description_gives_it_too(tmp_path):
    sale = sales.Sale(items=(sales.Item("Seats (1 Jun 2026 - 30 Jun 2026)", 4, "120.00"),))
    memo = sales.only_memo(tmp_path, sales.xero(sale.credit()), sales.xero(sale))
    assert str(memo.period_of(memo.lines[0])) == "2026-06-01 to 2026-06-30"
