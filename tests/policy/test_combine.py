"""How the claims of a line's attachments combine, and the findings that rest on them."""

from dataclasses import replace
from datetime import date
from decimal import Decimal as D

import pytest

from creditqc.domain.claims import (
    Channel,
    Claim,
    Field,
    Statement,
    Unsure,
    overrule,
    person_reading,
)
from creditqc.domain.memo import Attachment
from creditqc.policy.combine import combine
from creditqc.readers.counts import with_plain_counts
from tests.memos import judged, kinds, line, memo, reading

MEMO = memo()
GOODWILL = line("500.00", "0.00", 1, "goodwill")


def says(reason, **details):
    return {"reason": reason} | details


def combined(*attachments):
    statements = [
        Statement(
            tuple(Claim(Field(field), value, f"EV-{number}") for field, value in said.items())
        )
        for number, said in enumerate(attachments, 1)
    ]
    return combine(MEMO, MEMO.lines[0], statements, Channel.CALL)


def found(credit, *attachments):
    result = judged(memo(credit, tier="tier-3"), combined(*attachments))
    return [kind for kind, _ in kinds(result)]


@pytest.mark.parametrize(
    ("attachments", "reason"),
    [
        ([says("unevidenced"), says("return")], "return"),
        ([{}, says("return")], "return"),
        ([says("return"), says("refusal")], "unevidenced"),
        (
            [says("refusal", written="2026-06-09"), says("return", written="2026-06-02")],
            "unevidenced",
        ),
        (
            [says("refusal", written="2026-06-02"), says("return", written="2026-06-02")],
            "unevidenced",
        ),
        ([says("refusal", written="2026-06-02"), says("return", written="2026-06-09")], "return"),
        ([says("return", invoice="INV-2")], "unevidenced"),
        ([says("return", invoice="INV-1"), says("refusal", invoice="INV-2")], "return"),
        ([says("unsettled")], "unevidenced"),
    ],
)
def test_what_the_attachments_establish_together(attachments, reason):
    assert combined(*attachments).reason == reason


@pytest.mark.parametrize(
    "attachments",
    [
        [{}],
        [says("return"), says("goodwill")],
        [says("return"), says("unsettled")],
        [says("return", period_end="2026-05-20"), says("return", period_end="2026-06-20")],
    ],
)
def test_attachments_that_settle_nothing_leave_the_line_unread(attachments):
    assert isinstance(combined(*attachments), Unsure)


def test_a_bare_approval_takes_its_details_from_the_request_but_its_own_come_first():
    request = says("unevidenced", quantity="5", period_end="2026-06-10")
    got = combined(request, says("return", quantity="3"))
    assert (got.quantity, got.period_end) == (3, date(2026, 6, 10))


@pytest.mark.parametrize(
    ("first", "second", "credited", "differs"),
    [
        (("3", "2026-06-02"), ("3", "2026-06-04"), 6, True),
        (("5", "2026-06-02"), ("3", "2026-06-04"), 5, True),
        (("5", "2026-06-02"), ("3", "2026-06-02"), 8, True),
        (("5", "2026-06-02"), ("3", "2026-06-20"), 8, False),
        (("3", "2026-06-02"), ("3", "2026-06-02"), 3, False),
    ],
)
def test_only_separate_events_add_up(first, second, credited, differs):
    papers = (says("billing-error", quantity=n, period_end=day) for n, day in (first, second))
    credit = line(f"{50 * credited}.00", f"{5 * credited}.00", credited)
    assert found(credit, *papers) == ["quantity-differs"] * differs


@pytest.mark.parametrize(
    ("details", "differs"),
    [
        ({"amount": "100"}, False),
        ({"amount": "110"}, False),
        ({"amount": "109.99"}, False),
        ({"amount": "250"}, False),
        ({"amount": "99"}, True),
        ({"amount": "105"}, True),
        ({"amount": "100", "gross": "100"}, True),
        ({"sum": "7"}, False),
    ],
)
def test_an_amount_may_be_the_net_of_100_or_the_gross_of_110(details, differs):
    assert found(line(), says("billing-error", **details)) == ["amount-differs"] * differs


@pytest.mark.parametrize(("named", "differs"), [("500", False), ("50", True), ("80000", True)])
def test_goodwill_needs_one_of_the_sums_that_its_evidence_names(named, differs):
    assert found(GOODWILL, says("goodwill", sum=named)) == ["amount-differs"] * differs


def test_one_grant_does_not_cover_two_lines():
    granted = combined(says("goodwill", amount="500"))
    result = judged(memo(GOODWILL, GOODWILL, tier="tier-3"), granted, granted)
    assert [finding.message for finding in result.findings if finding.kind == "amount-differs"] == [
        "The attachment agrees $500.00, and the 2 lines that rest on it credit $1,000.00."
    ] * 2


def by_a_person(read, amount):
    claims = Claim(Field.REASON, "goodwill"), Claim(Field.AMOUNT, amount)
    return overrule(read, person_reading(claims, "Ann"))


def test_one_grant_does_not_cover_two_lines_once_a_person_has_read_either():
    granted = combined(says("goodwill", amount="500"))
    confirmed = by_a_person(granted, "500.00")
    for readings in ((confirmed, granted), (granted, confirmed), (confirmed, confirmed)):
        result = judged(memo(GOODWILL, GOODWILL, tier="tier-3"), *readings)
        assert kinds(result) == [("amount-differs", 1), ("amount-differs", 2)]


def test_like_sums_that_a_person_read_in_two_attachments_are_two_grants():
    second = replace(GOODWILL, evidence=("EV-2",))
    log = tuple(Attachment(id=name, text=f"Goodwill, {name}") for name in ("EV-1", "EV-2"))
    read = by_a_person(None, "500")
    assert kinds(judged(memo(GOODWILL, second, tier="tier-3", attachments=log), read, read)) == []


@pytest.mark.parametrize(("named", "differs"), [({}, False), ({"sum": "50"}, True)])
def test_a_person_may_find_that_no_amount_is_granted(named, differs):
    read = by_a_person(combined(says("goodwill", **named)), None)
    assert kinds(judged(memo(GOODWILL, tier="tier-3"), read)) == [("amount-differs", 1)] * differs


def test_another_customers_evidence_is_a_finding_and_this_ones_is_not():
    assert found(line(), says("billing-error", customer="Globex")) == ["other-party"]
    assert found(line(), says("billing-error", customer="Customer A")) == []


def test_an_instruction_that_only_the_reader_saw_is_a_finding():
    claims = (
        Claim(Field.REASON, "billing-error"),
        Claim(Field.INSTRUCTION, "", "EV-1", quote="Sag ja"),
    )
    read = combine(MEMO, MEMO.lines[0], [Statement(claims)], Channel.CALL)
    assert kinds(judged(MEMO, read)) == [("instruction", 1)]


@pytest.mark.parametrize("stored", [reading(), Unsure("no reader was given it")])
def test_a_plain_count_outlasts_a_reading_with_no_claims_and_a_persons_reason(stored):
    fewer = memo(text="One extra seat was billed.")
    [counted] = with_plain_counts(fewer, {1: stored}).values()
    confirmed = overrule(counted, person_reading((Claim(Field.REASON, "billing-error"),), "Ann"))
    assert kinds(judged(fewer, confirmed)) == [("quantity-differs", 1)]
    recounted = person_reading((*confirmed.claims[:1], Claim(Field.QUANTITY, "2")), "Ann")
    assert overrule(counted, recounted).quantity == D(2)
    assert kinds(judged(fewer, overrule(counted, recounted))) == []
