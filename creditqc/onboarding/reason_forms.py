"""The part of a first policy that says what each reason needs, and what it allows."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from creditqc.domain.memo import CreditLine, Memo
from creditqc.importers.pricing import billed_net
from creditqc.onboarding.translations import by_descriptions
from creditqc.onboarding.vocabulary import translation
from creditqc.policy.terms import Terms
from creditqc.policy.words import count

_PRORATE = '# prorate = "whole-months"  # for a year\'s whole months left; or "30-day-month"'
# Reasons that companies often have, and the default policy has not.
ADDED_REASONS = {
    "faulty": (
        'means = "We confirm that the goods were faulty"  # guess: for a model or a person to read',
        'evidence = ["damaged-goods"]  # keep this, or the default reader clears none of them',
        'net = "units"  # guess: the price billed, for each unit',
    ),
    "downgrade": (
        'evidence = ["cancellation", "price-correction"]  # guess: a change of plan, confirmed',
        'net = "downgrade"  # guess: the fall in the price, for the days on the cheaper plan',
        '# downgrades = [{ from = "50.00", to = "30.00" }]  # fill in: each pair of list prices',
        _PRORATE,
    ),
}
_ABOUT = """\
# The reasons that your credits have. Each can also take these, or a cap = { EUR = "250.00" }:
#   tier = "tier-2"      the least tier that may approve it
#   within_days = 365    a time limit of its own, or "any"
# For a new one, copy a block, and translate your code to its name in mapping.toml."""
_ALLOWS = {
    "billing-error": "the price billed, for each unit that was billed in error or never supplied",
    "return": "the price billed for each unit that came back, less restocking_pct",
    "damaged-goods": "the price billed, for each unit that was damaged",
    "price-correction": "the price billed less the price agreed, for each unit",
    "service-credit": "a share of the fee, which is service_credit_pct",
    "cancellation": "the fee for the days after the last day of service",
    "goodwill": "the amount credited, up to goodwill_cap",
    "tax-adjustment": "all the tax on the invoice line, and no net",
    "rebate": "the amount that the evidence states",
    "bad-debt": "the amount credited, with the top tier's approval",
}
_OFTEN_UNDATED = ("billing-error", "price-correction", "goodwill", "tax-adjustment")
_OFTEN_BEFORE_BILLING = ("billing-error", "damaged-goods")
_BANDS = '{ below = "99.5", share_pct = "10" }, { below = "99", share_pct = "25" }'
_NAME = re.compile("[a-z][a-z0-9]*(-[a-z0-9]+){0,3}")  # anything longer is a remark
_MOST_CODES = 40

Credits = list[tuple[Memo, CreditLine]]


def reason_forms(memos: Sequence[Memo], default: Terms, currency: str) -> Iterator[str]:
    """The blocks of the policy: the contract's rates, and then each reason that is in use."""
    by_reason: dict[str, Credits] = {name: [] for name in (*default.reasons, *ADDED_REASONS)}
    by_code: dict[str, Credits] = defaultdict(list)  # the company's own, which nothing translates
    for memo in memos:
        for line in memo.lines:
            if line.reason:
                (by_reason if line.reason in by_reason else by_code)[line.reason].append(
                    (memo, line)
                )
    forms = [_form(name, name, credits) for name, credits in by_reason.items() if credits]
    for code in sorted(by_code, key=lambda code: -len(by_code[code]))[:_MOST_CODES]:
        like = translation("reason", code) or by_descriptions(code, memos)
        if like and _NAME.fullmatch(code):
            forms.append(_form_like(code, like, by_code[code], default))
            by_reason[like] = by_reason[like] + by_code[code]
        else:
            forms.append(_blank_form(code, by_code[code]))
    yield "\n".join(_schedule(by_reason, currency))
    if forms:
        yield _ABOUT
    yield from map("\n".join, forms)


def _form_like(code: str, like: str, credits: Credits, default: Terms) -> Iterator[str]:
    """A code of the company's, with the terms of the reason that it seems to be."""
    form = list(_form(code, like, credits))
    yield from form[:2]
    if like in default.reasons:
        terms = default.reasons[like].model_dump(mode="json", exclude_defaults=True)
        for key, value in ({"evidence": [like]} | terms).items():
            if not any(line.startswith(f"{key} =") for line in form):
                yield f"{key} = {json.dumps(value)}  # guess: as for {like}"
    yield from form[2:]


def _blank_form(code: str, credits: Credits) -> Iterator[str]:
    seen = f"# On {count(len(credits), 'line')}"
    if not _NAME.fullmatch(code):
        yield f"{seen}: {json.dumps(code)}. Translate it under [words.reason] in the mapping."
        return
    yield f"{seen}, which are left for a look until this is filled in."
    yield f"# [reasons.{code}]"
    yield '# evidence = ["billing-error"]  # fill in: the kinds of evidence that support it'
    yield '# net = "units"  # fill in: how the amount is worked out'


def _schedule(by_reason: dict[str, Credits], currency: str) -> Iterator[str]:
    yield "# The rates that returns, service credits and goodwill need. Until one is given, a"
    yield "# credit that needs it is left for a look."
    yield "[schedule]"
    if share := _usual_share(by_reason["return"]):
        yield f'restocking_pct = "{100 - share}"  # guess: what most of the returns deduct'
    else:
        yield '# restocking_pct = "0"  # fill in'
    if share := _usual_share(by_reason["service-credit"]):
        yield f'service_credit_pct = "{share}"  # guess: what most of the service credits give'
    else:
        yield '# service_credit_pct = "25"  # fill in, if every service credit has the same share'
    yield f'# goodwill_cap = {{ {currency} = "500.00" }}  # fill in: for one line, before tax'


def _form(title: str, name: str, credits: Credits) -> Iterator[str]:
    allows = f" It allows {_ALLOWS[name]}." if name in _ALLOWS else ""
    yield f"# On {count(len(credits), 'line')}.{allows}"
    yield f"[reasons.{title}]"
    yield from ADDED_REASONS.get(name, ())
    is_dated = any(line.period_end for _, line in credits)
    if name in _OFTEN_UNDATED and not is_dated and any(m.period_of(x) for m, x in credits):
        yield 'closing_day = "optional"  # guess: its evidence need not give a day'
    if name in _OFTEN_BEFORE_BILLING and not all(m.period_of(x) for m, x in credits):
        yield "days_before = 14  # guess: an order, delivery or visit may come before its invoice"
    if name == "goodwill":
        yield '# schedule = "none"  # if goodwill has no cap'
        if 2 * sum(bool(line.tax) for _, line in credits) > len(credits):
            yield 'tax = "rate"  # guess: most of these carry tax. "none" if they should not'
        if not any(memo.approval.tier for memo, _ in credits):
            yield 'tier = "tier-1"  # guess: the usual limits apply. "top" if they do not'
    elif name == "service-credit":
        yield "# share_each_day = true  # if that share is for each day of outage"
        yield "# If there is no one share, use one of these three in its place:"
        yield f"#   availability = [{_BANDS}]"
        yield "#   share_stated = true  # the percentage that the evidence confirms"
        yield '#   net = "days-down"  # the daily fee for each day out of service'
        yield "#   min_days = 3  # with days-down, if a shorter outage earns nothing"
    elif name == "cancellation":
        yield _PRORATE
        yield '# period = "any"  # if service that ended in an earlier period earns the whole fee'


def _usual_share(credits: Credits) -> int | None:
    """The percentage of the price billed that two thirds of the credits give, if there is one."""
    shares: Counter[int] = Counter()
    for memo, line in credits:
        for billed in memo.billed(line):
            if (net := billed_net(billed)) and billed.quantity and line.quantity:
                shares[round(100 * line.net * billed.quantity / (net * line.quantity))] += 1
    usual = (share for share, n in shares.items() if 3 * n >= 2 * shares.total())
    return next((share for share in usual if 0 < share <= 100), None)
