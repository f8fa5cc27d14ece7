import pytest

from creditqc.corpus import generate
from creditqc.errors import SetupError
from creditqc.scoring.citation import Cited, Location, Thresholds, locate

MEMO = generate(1)[0].memo
LINE = next(line for line in MEMO.lines if MEMO.attachments_of(line))


@pytest.mark.parametrize(
    ("row", "cited"),
    [
        (LINE.row, Cited.CREDIT_LINE),
        (MEMO.invoice_of(LINE).row, Cited.INVOICE),
        (MEMO.billed(LINE)[0].row, Cited.INVOICE_LINE),
        (MEMO.attachments_of(LINE)[0].row, Cited.ATTACHMENT),
        (MEMO.approval.row, Cited.APPROVER_TIER),
    ],
)
def test_a_whole_row_is_found_however_it_is_spaced_and_dashed(row, cited):
    quote = "\n".join(row.text.split()).replace("-", "–").replace("'", "’")
    assert locate(quote, MEMO, LINE) == Location(cited, 1.0, 1.0)


def test_half_a_row_covers_half_of_it():
    row = " ".join(LINE.row.text.split())
    found = locate(row[: len(row) // 2], MEMO, LINE)
    assert (found.coverage, found.focus) == (pytest.approx(0.5, abs=0.02), 1.0)


def test_quoting_the_whole_packet_covers_the_row_but_is_mostly_not_that_row():
    found = locate(MEMO.packet, MEMO, LINE)
    assert (found.cited, found.coverage) == (Cited.CREDIT_LINE, 1.0)
    assert found.focus < Thresholds().focus


def test_another_lines_row_an_invented_quote_and_no_quote_are_told_apart():
    quotes = (MEMO.lines[-1].row.text, "The figures look wrong to me", None, " ")
    found = [locate(quote, MEMO, LINE).cited for quote in quotes]
    assert found == [Cited.ELSEWHERE, Cited.NOT_FOUND, Cited.NOTHING, Cited.NOTHING]


def test_a_threshold_that_is_not_a_share_is_refused():
    with pytest.raises(SetupError, match="from 0 to 1"):
        Thresholds(coverage=60)
