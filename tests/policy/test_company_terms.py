"""The keys that are off by default: time limits, goods, limits on approval, and formulas."""

from dataclasses import replace
from datetime import date
from decimal import Decimal as D

import pytest

from creditqc.domain.claims import Claim, Field, overrule, person_reading
from creditqc.domain.memo import Approval, Period, Schedule
from creditqc.errors import SetupError
from creditqc.policy.load import dump_terms, load_policy, load_terms, parse_policy
from creditqc.readers.model.rulebook import rulebook
from tests.memos import across, invoice, judged, kinds, line, memo, reading

UNDATED = line(period_end=None)
BANDS = """[reasons.service-credit]
availability = [
    { below = "99.5", share_pct = "10" }, { below = 95, share_pct = 50 },
    { below = "99.0", share_pct = "25" },
]"""
ROSTER = '[[approvers]]\nname = "Niamh Furlong"\nknown_as = ["NF", "Niamh"]\ntier = "tier-1"'
DOWNGRADE = """[reasons.downgrade]
evidence = ["cancellation"]
net = "downgrade"
downgrades = [{ from = "50.00", to = "30.00" }]"""
DAYS_DOWN = '[reasons.service-credit]\nnet = "days-down"\nmin_days = 3'
LIMITS = """ceilings_on = "memo"
approvers = [
    { name = "Ann", limit = { USD = "110", EUR = "5" } },
    { name = "Bob", limit = { USD = "109.99" }, tier = "tier-3" },
    { name = "Cy", limit = { EUR = "900" } },
    { name = "Di", limit = "any" },
]"""
EARLY = "goods_days = 90\n[reasons.billing-error]\ndays_before = 5"
FIRST_UNUSED = 'effective_date = "first-unused-day"'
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
        (EARLY, reading(period_end="2026-05-26"), "clear"),
        (EARLY, reading(period_end="2026-05-25"), "hold"),
        (EARLY, written("2026-05-26"), "clear"),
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


@pytest.mark.parametrize(
    ("ends", "status"), [("2026-05-20", "hold"), ("2026-06-30", "clear"), ("2026-12-31", "review")]
)
def test_the_day_on_which_a_price_runs_out_places_it_unless_that_is_after_the_period(ends, status):
    text = f"Agreed at $40.00 each. Valid to {ends}."
    claims = (
        Claim(Field.PERIOD_END, ends, "EV-1", text.index(ends), len(text) - 1, ends),
        Claim(Field.AGREED_PRICE, "40.00", "EV-1", 11, 16, "40.00"),
    )
    read = replace(
        reading("price-correction", ends), date_quote=ends, agreed_price=D(40), claims=claims
    )
    issued = memo(credit("20.00", 2, "price-correction", period_end=None), text=text)
    assert judged(issued, read).status == status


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


@pytest.mark.parametrize(
    ("start", "days", "closed", "verdict"),
    [
        ("period-end", 10, "2026-06-15", "TIES"),
        ("period-end", 9, "2026-06-15", "INVOICE-NOT-CREDITABLE"),
        ("closing-day", 25, "2026-06-15", "TIES"),
        ("closing-day", 24, "2026-06-15", "INVOICE-NOT-CREDITABLE"),
        ("closing-day", 90, None, None),
    ],
)
def test_a_time_limit_can_start_later_than_the_invoice(start, days, closed, verdict):
    policy = f'[reasons.billing-error]\nperiod = "any"\nwithin_days = {days}\ndays_from = "{start}"'
    [judged_line] = judged(memo(UNDATED), reading(period_end=closed), policy=policy).lines
    assert judged_line.verdict == verdict


def test_our_own_name_in_a_stored_reading_is_no_other_customer():
    read = replace(reading(), claims=(Claim(Field.CUSTOMER, "Brook Supplies Limited", "EV-1"),))
    assert kinds(judged(memo(), read)) == [("other-party", 1)]
    assert kinds(judged(memo(), read, policy='our_names = ["Brook Supplies Ltd"]')) == []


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
        ("Uptime: 98.60%.\nEarlier months: April 99.99%, May 100%.", "25.00", "clear"),
        ("Uptime for May came to 99.2%. June was a clean 100%.", "10.00", "hold"),
        ("May's availability was 99.2%.", "10.00", "review"),
        ("Rang on 3 July: uptime was 99.2%.", "10.00", "clear"),
        ("Month | April | May | June\nUptime | 99.9% | 99.2% | 99.8%", "10.00", "review"),
        ("Site,Month,Minutes,Uptime\nNorth,Jun 2026,95,99.79%", "10.00", "hold"),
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
    policy = parse_policy(f"{FIRST_UNUSED}\n{LIMITS}\n{DOWNGRADE}\n{DAYS_DOWN}")
    assert load_terms(dump_terms(policy.editions)) == policy.editions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('within_days = "90"', "within_days: it must be a number of days"),
        ("[reasons.goodwill]\nshare_each_day = true", 'need net = "units"'),
        ('[reasons.return]\nprorate = "whole-months"', 'needs net = "prorated"'),
        ("[reasons.return]\nmin_days = 3", 'needs net = "days-down"'),
        (DOWNGRADE.replace('"30.00"', '"60.00"'), "a lower price"),
        ('[[approvers]]\nname = "A"\nlimit = "500"', "amounts by currency"),
        ('[[approvers]]\nname = "A"\nlimit = { EURO = "500" }', "not a currency code"),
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


def closing(text, words, day, reason="cancellation"):
    start = text.index(words)
    claim = Claim(Field.PERIOD_END, day, "EV-1", start, start + len(words), words)
    return replace(reading(reason, day), date_quote=words, claims=(claim,))


def by_a_person(reason, field, value):
    claims = Claim(Field.REASON, reason), Claim(field, value)
    return overrule(reading(reason), person_reading(claims, "Rae"))


@pytest.mark.parametrize(
    ("counted", "billed", "more", "status"),
    [
        (2, 10, "", "clear"),
        (None, 10, "", "review"),
        (2, 2, "", "review"),
        (2, 10, "May", "review"),
    ],
)
def test_the_units_that_met_the_commitment_may_be_the_uncredited_ones(
    counted, billed, more, status
):
    text = f"{more}\nTwo sites had 98.60% and the others 99.97%."
    issued = memo(credit("25.00", 2, "service-credit"), text=text, on=invoice(quantity=billed))
    read = replace(reading("service-credit"), quantity=counted and D(counted))
    assert judged(issued, read, policy=BANDS).status == status


@pytest.mark.parametrize(
    ("text", "net", "status"),
    [
        ("I confirm a credit of ten per cent of the June charge.", "10.00", "clear"),
        ("You get a tenth of the month's fee back, plus 20% VAT.", "10.00", "clear"),
        ("Uptime was 99.27%. You asked for 25%, but I can confirm 10%.", "10.00", "clear"),
        ("Uptime was 99.27%. You asked for 25%, but I can confirm 10%.", "25.00", "hold"),
        ("The 25% credit applies only below 98%. We confirm 10%.", "25.00", "hold"),
        ("Customer: a 25% credit is due.\nSupport: we can do 10%.", "25.00", "review"),
        ("We cannot confirm the 25% credit.", "25.00", "review"),
        ("Disks now warn at 70%. A 10% credit is due.", "10.00", "clear"),
        ("Affected,Credit\nYes,10% of the June charge is credited", "10.00", "clear"),
        ("The outage hit 25% of tenants.", "25.00", "review"),
        ("You were down five hours. That earns 10% of June's plan fee.", "10.00", "clear"),
        ("You were down five hours. That earns 10% of June's plan fee.", "25.00", "hold"),
        ("Your clinic qualifies for 10% of the fee.", "10.00", "clear"),
        ("We'll give you 10% of the fee.", "10.00", "clear"),
        ("That does not qualify for 10% of the fee.", "10.00", "review"),
        ("That would have earned 10% of the fee.", "10.00", "review"),
        ("An outage of twelve hours earns 25% of the fee.", "25.00", "review"),
        ("You qualify for 25% at twelve hours or more.", "25.00", "review"),
    ],
)
def test_a_share_can_be_the_one_that_the_attachments_confirm(text, net, status):
    policy = "[reasons.service-credit]\nshare_stated = true"
    assert judged(memo(credit(net, 2, "service-credit"), text=text), policy=policy).status == status


@pytest.mark.parametrize(
    ("text", "net", "status"),
    [
        ("Both were out of service for six days. Credit is paid within 14 days.", "20.00", "clear"),
        ("Both were out of service for six days.", "30.00", "hold"),
        ("They were down for 2 days.", "6.66", "hold"),
        ("They were down for 45 days.", "100.00", "clear"),
        ("The customer says that they were down for 9 days.", "30.00", "review"),
        ("They were down for about 9 days.", "30.00", "review"),
        ("One was down for 9 days, and one was down for 3 days.", "30.00", "review"),
        ("They were down from 3 to 9 June.", "20.00", "review"),
    ],
)
def test_a_daily_fee_goes_by_the_days_that_the_attachments_count(text, net, status):
    issued = memo(credit(net, 2, "service-credit"), text=text)
    assert judged(issued, policy=DAYS_DOWN).status == status


@pytest.mark.parametrize(
    ("days", "net", "status"),
    [("Two", "50.00", "clear"), ("Two", "75.00", "hold"), ("Five", "125.00", "hold")],
)
def test_a_share_for_each_day_goes_by_their_count_up_to_the_whole_fee(days, net, status):
    issued = memo(credit(net, 2, "service-credit"), text=f"{days} days of outage are confirmed.")
    assert judged(issued, policy="[reasons.service-credit]\nshare_each_day = true").status == status


@pytest.mark.parametrize(
    ("policy", "field", "right", "wrong"),
    [
        (BANDS, Field.AVAILABILITY, "94", "99.2"),
        (DAYS_DOWN, Field.DAYS_DOWN, "15", "6"),
        ("[reasons.service-credit]\nshare_stated = true", Field.SHARE, "50", "10"),
        ("[reasons.service-credit]\nshare_each_day = true", Field.DAYS_DOWN, "2", "1"),
    ],
)
def test_a_persons_figure_takes_the_place_of_the_one_in_the_text(policy, field, right, wrong):
    text = "Down for 4 days, which left 99.1%. A 10% credit is due."
    issued = memo(credit("50.00", 2, "service-credit"), text=text)
    [line] = judged(issued, policy=policy).lines
    [found] = [claim for claim in line.claims if claim.field is field]
    assert line.held
    assert found.quote == text[found.start : found.end] in ("4 days", "99.1%", "10%")
    for value, status in ((right, "clear"), (wrong, "hold"), (None, "review")):
        read = by_a_person("service-credit", field, value)
        assert judged(issued, read, policy=policy).status == status


@pytest.mark.parametrize(
    ("words", "policy", "with_the_16th", "without"),
    [
        ("It is cancelled effective", FIRST_UNUSED, "clear", "hold"),
        ("It is cancelled effective", 'effective_date = "last-day"', "hold", "clear"),
        ("It is cancelled effective", "", "review", "clear"),
        ("It is cancelled with effect from", "", "clear", "hold"),
        ("The last day of service is", FIRST_UNUSED, "hold", "clear"),
        ("It is cancelled from the close of business on", FIRST_UNUSED, "hold", "clear"),
        ("It was cancelled on", FIRST_UNUSED, "review", "clear"),
        ("It ended on the 3rd, and we credit from then to", "", "review", "review"),
        ("It was cancelled on", "", "hold", "clear"),
    ],
)
def test_a_date_may_be_the_first_unused_day(words, policy, with_the_16th, without):
    text = f"{words} 16 June."
    for net, status in (("50.00", with_the_16th), ("46.66", without)):
        issued = memo(credit(net, 2, "cancellation", period_end=None), text=text)
        read = closing(text, "16 June", "2026-06-16")
        assert judged(issued, read, policy=policy).status == status


def test_the_exports_date_may_be_the_first_unused_day_and_a_persons_never_is():
    issued = memo(credit("100.00", 2, "cancellation", period_end=date(2026, 6, 1)))
    assert judged(issued).status == "hold"
    assert judged(issued, policy=FIRST_UNUSED).status == "clear"
    read = by_a_person("cancellation", Field.PERIOD_END, "2026-06-01")
    assert judged(issued, read, policy=FIRST_UNUSED).status == "hold"


def test_the_day_that_a_person_lets_stand_is_the_last_day_of_service():
    text = "It is cancelled from 16 June."
    issued = memo(credit("50.00", 2, "cancellation", period_end=None), text=text)
    [line] = judged(issued, closing(text, "16 June", "2026-06-16")).lines
    assert line.as_judged.period_end == date(2026, 6, 15)


@pytest.mark.parametrize(
    ("billed", "agreed", "net", "status"),
    [
        (invoice(), None, "20.00", "clear"),
        (invoice(), None, "50.00", "hold"),
        (invoice(), "40.00", "20.00", "hold"),
        (invoice(price="60.00"), None, "30.00", "review"),
        (invoice(price="60.00"), "30.00", "30.00", "clear"),
        (invoice(discount=D("50.00"), has_all_lines=True), None, "18.00", "clear"),
    ],
)
def test_a_downgrade_is_the_fall_in_price_for_the_days_left(billed, agreed, net, status):
    issued = memo(credit(net, 2, "downgrade", period_end=date(2026, 6, 15)), on=billed)
    read = replace(reading("cancellation"), agreed_price=agreed and D(agreed))
    assert judged(issued, read, policy=DOWNGRADE).status == status


@pytest.mark.parametrize(("closed", "net"), [("2026-07-16", "50.00"), ("2026-06-30", "100.00")])
def test_a_day_can_be_a_thirtieth_of_any_month(closed, net):
    july = serving(Period(date(2026, 7, 1), date(2026, 7, 31)))
    issued = memo(credit(net, 2, "cancellation", period_end=date.fromisoformat(closed)), on=july)
    policy = '[reasons.cancellation]\nprorate = "30-day-month"'
    assert judged(issued, policy=policy).status == "clear"


@pytest.mark.parametrize(
    ("name", "status"), [("Ann", "clear"), ("Bob", "hold"), ("Cy", "review"), ("Di", "clear")]
)
def test_an_approver_can_have_a_limit_of_their_own(name, status):
    issued = memo(approval=Approval(by=name))
    assert judged(issued, policy=LIMITS).status == status
    assert parse_policy(LIMITS).on(None).who_may_approve(issued) == ["Ann", "Di"]


def test_a_limit_of_ones_own_covers_neither_a_split_nor_a_reason_that_needs_a_tier():
    parts = [
        memo(credit(f"{n * 50}.00", n), id=f"CM-{n}", approval=Approval(by="Ann")) for n in (1, 2)
    ]
    assert "split" in [finding.kind for _, finding in across(parts, LIMITS)]
    gesture = memo(line("40.00", "0.00", 1, "goodwill"), approval=Approval(by="Di"))
    assert judged(gesture, policy=LIMITS).lines[0].because.startswith("Goodwill needs tier-3")


@pytest.mark.parametrize(("words", "status"), [("until", "review"), ("from", "hold")])
def test_the_end_of_a_contract_does_not_hold_a_price_correction(words, status):
    text = f"The price is 40.00 {words} 31 December."
    issued = memo(credit("20.00", 2, "price-correction", agreed_price=D(40)), text=text)
    read = closing(text, "31 December", "2026-12-31", "price-correction")
    assert judged(issued, read).status == status


@pytest.mark.parametrize(("first", "status"), [("25.00", "review"), ("30.00", "hold")])
def test_one_lines_reason_is_no_measure_of_another_that_has_none(first, status):
    issued = memo(credit(first, 2, None), credit("40.00", 1, None))
    assert judged(issued, *[reading("service-credit")] * 2).status == status


def test_the_full_prompt_tells_of_the_companys_own_terms():
    policy = parse_policy(f"within_days = 60\n{FIRST_UNUSED}\n{LIMITS}\n{DOWNGRADE}\n{BANDS}")
    told = rulebook(policy)
    for words in ("60 days", "first unused day", "memo's total", "$109.99", "falls to 30", "99.5"):
        assert words in told


def test_a_companys_limits_on_a_memo_leave_none_of_the_defaults_in_force():
    policy = 'ceilings_on = "memo"\n[ceilings.GBP]\ntier-1 = "50"'
    assert kinds(judged(memo(tier="tier-1"), policy=policy)) == [("missing-fact", None)]


def test_a_memo_with_no_lines_is_unchecked():
    assert judged(replace(memo(), lines=(), stated_total=None)).status == "unchecked"
