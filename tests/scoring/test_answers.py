from datetime import date
from decimal import Decimal

from creditqc.corpus import generate
from creditqc.scoring.answers import as_answered
from creditqc.scoring.citation import Cited

MEMO = generate(1)[0].memo
ENTRY = {
    "line": 1,
    "reason": "return",
    "period_end": "2026-06-30",
    "verdict": "TAX-TREATMENT-WRONG",
    "term": "tax-rule",
    "amount_at_issue": "-$1,005.00",
    "citation": MEMO.lines[0].row.text,
}
REPLY = {"recommendation": "HOLD", "hold_lines": [1], "amount_at_issue_total": "-$1,005.00"}


def test_a_reply_is_taken_at_its_word_and_its_quote_is_located():
    first, second, *_ = as_answered(MEMO, REPLY | {"lines": [ENTRY]})
    assert (first.period_end, first.amount_at_issue) == (date(2026, 6, 30), Decimal("-1005"))
    assert (first.cited, first.listed, first.hold) == (Cited.CREDIT_LINE, True, True)
    assert (second.verdict, second.cited, second.listed) == (None, None, False)


def test_fields_of_the_wrong_kind_are_unanswered():
    odd = {name: ["x"] for name in ENTRY} | {"line": 1}
    first, *_ = as_answered(MEMO, {"lines": [odd], "recommendation": {}, "hold_lines": [1, 99]})
    assert {first.reason, first.period_end, first.verdict, first.amount_at_issue} == {None}
    assert {first.term, first.hold, first.listed, first.total} == {None}
    assert first.cited is Cited.NOT_FOUND


def test_a_line_given_twice_is_unanswered():
    first, *_ = as_answered(MEMO, REPLY | {"lines": [ENTRY, ENTRY]})
    assert first.verdict is None
