"""The keys that are off by default: time limits, goods, memo totals, and shares by availability."""

from dataclasses import replace
from datetime import date
from decimal import Decimal as D

import pytest

from creditqc.domain.claims import Claim, Field
from creditqc.domain.memo import Approval, Period, Schedule
from creditqc.errors import SetupError
from creditqc.policy.load import dump_terms, load_policy, load_terms, parse_policy
from tests.memos import across, invoice, judged, kinds, line, memo, reading

UNDATED = line(period_end=None)
BANDS = """[reasons.service-credit]
availability = [
    { below = "99.5", share_pct = "10" }, { below = 95, share_pct = 50 },
    { below = "99.0", share_pct = "25" },
]"""
ROSTER = '[[approvers]]\nname = "Niamh Furlong"\nknown_as = ["NF", "Niamh"]\ntier = "tier-1"'
YEAR = Period(date(2026, 1, 15), date(2027, 1, 14))


def serving(period, **more):
    billed = invoice(period=period, **more)
    return replace(billed, lines=(replace(billed.lines[0], period=period),))


def credit(net, quantity=2, reason="billing-error", **more):
    tax = (D(net) / 10).quantize(D("0.01"), "ROUND_DOWN")
    return line(net, str(tax), quantity, reason, **more)


def written(day, reason="billing-error"):
    return replace(reading(reason), claims=(Claim(Field.WRITTEN, day, "EV-1"),))


@pytest.mark.parametrize(
    ("policy", "read", "status"),
    [
        ("", reading(), "review"),
        ("goods_days = 40", reading(), "clear"),  # the memo is 40 days after the invoice
        ("goods_days = 39", reading(), "review"),
        ("goods_days = 39", reading(period_end="2026-07-09"), "clear"),
        ("goods_days = 90", reading(period_end="2026-05-30"), "hold"),
        ("goods_days = 90", written("2026-05-30"), "review"),
        ("goods_days = 90", written("2026-05-31"), "clear"),
        ("goods_days = 90", None, "review"),
        ("[reasons.billing-error]\nperiod = 40", reading(), "clear"),
    ],
)
def test_goods_with_no_closing_day_go_by_the_memos_date(policy, read, status):
    assert judged(memo(UNDATED, on=serving(None)), read, policy=policy).status == status


def test_a_service_needs_its_closing_day_unless_the_reason_says_otherwise():
    optional = '[reasons.billing-error]\nclosing_day = "optional"'
    assert kinds(judged(memo(UNDATED), policy="goods_days = 90")) == [("missing-fact", None)]
    assert judged(memo(UNDATED), policy=optional).status == "clear"
    assert judged(memo(UNDATED), written("2026-05-20"), policy=optional).status == "review"
    assert judged(memo(UNDATED), reading(period_end="2026-07-01"), policy=optional).status == "hold"


def test_an_unread_line_is_not_also_said_to_lack_its_closing_day():
    result = judged(memo(UNDATED), None)
    assert (kinds(result), result.recommendation) == ([("unread", 1)], None)


@pytest.mark.parametrize(
    ("policy", "issued", "status"),
    [
        ("within_days = 40", memo(), "clear"),
        ("within_days = 39", memo(), "hold"),
        ("within_days = 39", memo(on=invoice(status=None)), "hold"),
        ("within_days = 40", memo(on=invoice(status="paid")), "hold"),
        ("within_days = 40", memo(on=invoice(issued=None)), "review"),
        ("within_days = 40", replace(memo(), memo_date=None), "review"),
        ('within_days = 9\n[reasons.billing-error]\nwithin_days = "any"', memo(), "clear"),
        ("within_days = 90\n[reasons.billing-error]\nwithin_days = 0", memo(), "hold"),
        ("within_days = 9", memo(on=serving(YEAR)), "hold"),
        ("within_days = 9\nwithin_service_period = true", memo(on=serving(YEAR)), "clear"),
        ("within_days = 9\nwithin_service_period = true", memo(), "hold"),
    ],
)
def test_a_memo_must_be_in_time(policy, issued, status):
    assert judged(issued, policy=policy).status == status


def test_a_late_memo_forfeits_its_gross_and_says_how_late():
    [late] = judged(memo(), policy='within_days = 30\ncreditable = "any"').lines
    assert (late.verdict, late.amount_at_issue) == ("INVOICE-NOT-CREDITABLE", D("110.00"))
    assert "40 days after invoice INV-1" in late.because


def test_ceilings_can_apply_to_the_memos_total():
    on_memo, billed = 'ceilings_on = "memo"', invoice(quantity=100)
    large = memo(credit("500.00", 10), credit("450.00", 9), tier="tier-1", on=billed)
    assert judged(large).status == "clear"
    held = judged(large, policy=on_memo)
    assert [one.because for one in held.lines] == [
        "A memo of $1,045.00 needs tier-2, and the approver is tier-1."
    ] * 2
    assert across([large], on_memo) == []
    small = memo(credit("500.00", 10), credit("400.00", 8), tier="tier-1", on=billed)
    assert judged(small, policy=on_memo).status == "clear"
    untaxed = replace(small, lines=(small.lines[0], line("400.00", None, 8, number=2)))
    assert judged(untaxed, policy=on_memo).lines[0].verdict is None


@pytest.mark.parametrize(
    ("text", "net", "status"),
    [
        ("Availability was 99.35%, against a commitment of 99.5%. 10% is due.", "10.00", "clear"),
        ("Availability was 99.35%, against a commitment of 99.5%.", "25.00", "hold"),
        ("Both sites ended at 98,84 %, which is below 99.0%.", "25.00", "clear"),
        ("Uptime: 99.0%", "10.00", "clear"),
        ("Uptime was 93 percent, so 50% is due.", "50.00", "clear"),
        ("North 99.28%, South 99.40%", "10.00", "clear"),
        ("Uptime was 99.79% against 99.5%.", "10.00", "hold"),
        ("North 98.60%, South 99.97%", "25.00", "review"),
        ("We missed our 99.5% uptime commitment, and 10% is due.", "10.00", "review"),
        ("The outage hit 80% of users.", "50.00", "review"),
    ],
)
def test_a_service_credit_goes_by_the_availability_in_its_attachments(text, net, status):
    result = judged(memo(credit(net, 2, "service-credit"), text=text), policy=BANDS)
    assert result.status == status
    if status == "hold":
        assert "Availability" in [factor.name for factor in result.lines[0].working.factors]


@pytest.mark.parametrize(
    ("net", "status"),
    [("25.00", "clear"), ("50.00", "review"), ("40.00", "hold"), ("125.00", "hold")],
)
def test_a_share_for_several_days_is_left_to_a_person(net, status):
    policy = "[reasons.service-credit]\nshare_each_day = true"
    assert judged(memo(credit(net, 2, "service-credit")), policy=policy).status == status


@pytest.mark.parametrize(
    ("period", "closed", "net"),
    [
        (YEAR, date(2026, 6, 14), "70.00"),
        (YEAR, date(2026, 6, 15), "60.00"),
        (Period(date(2026, 6, 1), date(2026, 6, 30)), date(2026, 6, 20), "40.00"),
    ],
)
def test_a_long_period_can_be_prorated_by_whole_months(period, closed, net):
    cancelled = credit(net, 1, "cancellation", period_end=closed)
    issued = memo(cancelled, on=serving(period, price="120.00"))
    assert (
        judged(issued, policy='[reasons.cancellation]\nprorate = "whole-months"').status == "clear"
    )
    assert judged(issued).status == ("hold" if period is YEAR else "clear")


def test_a_net_may_be_rounded_for_each_unit_where_the_policy_says_so():
    def status(net, policy):  # a quarter of 19.99 is 4.9975, and of ten is 49.975
        issued = memo(credit(net, 10, "service-credit"), on=invoice(price="19.99"))
        return judged(issued, policy=policy).status

    assert status("49.90", "") == status("49.91", "round_each_unit = true") == "hold"
    assert {status(net, "round_each_unit = true") for net in ("49.90", "49.97")} == {"clear"}


@pytest.mark.parametrize(
    ("by", "issuer", "found"),
    [
        ("nf", "A. Analyst", []),
        ("Niamh", "A. Analyst", []),
        ("NG", "A. Analyst", ["missing-fact", "authority"]),
        ("Niamh Furlong", "NF", ["self-approval"]),
        ("NF", "niamh.furlong@example.com", ["self-approval"]),
    ],
)
def test_an_approver_can_be_known_by_other_names(by, issuer, found):
    result = judged(memo(approval=Approval(by=by), issued_by=issuer), policy=ROSTER)
    assert {kind for kind, _ in kinds(result)} == set(found)


def test_the_keys_are_stored_only_where_they_are_set():
    assert load_policy().digest.startswith("801f1dd3035f780f")
    policy = parse_policy(
        f'goods_days = 0\nwithin_days = 9\nceilings_on = "memo"\n{BANDS}\n{ROSTER}'
    )
    assert load_terms(dump_terms(policy.editions)) == policy.editions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('within_days = "90"', "within_days: it must be a number of days"),
        ("[reasons.goodwill]\nshare_each_day = true", 'need net = "units"'),
        ('[reasons.return]\nprorate = "whole-months"', 'needs net = "prorated"'),
        (f'{BANDS}\nshare_pct = "5"', "not both"),
        (f"{ROSTER}\n{ROSTER.replace('Niamh Furlong', 'Noel Fay')}", "'NF' is both"),
        (BANDS.replace("= 95", "= 99"), "two bands below the same figure"),
    ],
)
def test_a_key_that_could_not_apply_is_refused(tmp_path, text, message):
    (tmp_path / "policy.toml").write_text(text)
    with pytest.raises(SetupError, match=message):
        load_policy(tmp_path / "policy.toml")


def test_goodwill_can_have_no_cap():
    gesture = memo(line("400.00", "0.00", 1, "goodwill"), tier="tier-3", schedule=Schedule())
    assert kinds(judged(gesture)) == [("missing-fact", None)]
    assert judged(gesture, policy='[reasons.goodwill]\nschedule = "none"').status == "clear"
