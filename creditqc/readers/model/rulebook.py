"""The policy in words, for the `model-full` reader's prompt."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from creditqc.domain.claims import UNEVIDENCED
from creditqc.domain.money import plain, show
from creditqc.policy.reasons import NetFormula, ReasonTerms, ScheduleFigure, TaxFormula
from creditqc.policy.rules import RULES
from creditqc.policy.terms import Policy, Terms, rank
from creditqc.readers.model.kinds import meanings

_NET = {
    NetFormula.UNITS: "unit price x quantity credited",
    NetFormula.DIFFERENCE: "(unit price - the price agreed) x quantity credited",
    NetFormula.PRORATED: "unit price x quantity credited x the share of days after the period end",
    NetFormula.DOWNGRADE: (
        "(unit price - the new plan's price) x quantity credited x the share of days after the "
        "period end"
    ),
    NetFormula.DAYS_DOWN: "unit price x quantity credited x days down / days in the period",
    NetFormula.STATED: "the amount that the attachment states",
    NetFormula.ISSUED: "as issued",
    NetFormula.NONE: "nothing",
}
_SCHEDULE = {
    ScheduleFigure.SERVICE_CREDIT: "x the service-credit rate",
    ScheduleFigure.RESTOCKING: "less the restocking deduction",
    ScheduleFigure.GOODWILL_CAP: "up to the goodwill cap",
}
_TAX = {
    TaxFormula.RATE: "Tax is the invoice's rate on that net.",
    TaxFormula.NONE: "No tax.",
    TaxFormula.WHOLE_LINE: "Tax is that of the whole invoice line, whatever quantity is credited.",
}
_PRORATING = {
    "whole-months": "A period of several months goes by the whole months left, and not by days.",
    "30-day-month": "A day is a thirtieth of a month.",
}
_EFFECTIVE = {"last-day": "last day of service", "first-unused-day": "first unused day"}


def reasons_to_give(policy: Policy) -> list[str]:
    """Each kind of evidence that supports some reason, then the word for none."""
    supporting = (terms.supported_by.values() for _, terms in policy.editions)
    kinds = (kind for by_reason in supporting for kinds in by_reason for kind in kinds)
    return [*dict.fromkeys(kinds), UNEVIDENCED]


def rulebook(policy: Policy) -> str:
    names = [f"{rule.id}: {rule.verdict}, term {rule.term}" for rule in RULES.values()]
    top = max(rank(terms.top_tier) for _, terms in policy.editions)
    template = Path(__file__).with_name("full.txt").read_text(encoding="utf-8")
    return template.strip().format(
        id=policy.id,
        terms="\n".join(_terms(start, terms, policy.dated) for start, terms in policy.editions),
        verdicts="\n".join([*names, "No breach: TIES, term none"]),
        reasons=", ".join(reasons_to_give(policy)),
        tiers=", ".join(f"tier-{number + 1}" for number in range(top)),
    )


def _terms(start: date, terms: Terms, dated: bool) -> str:
    since = "at first" if start == date.min else f"from {start}"
    statuses = "in any status" if terms.creditable == "any" else " or ".join(terms.creditable)
    lines = [
        f"The terms for memos dated {since}:" if dated else "The terms in force:",
        f"An invoice can be credited when it is {statuses}.",
        f"Round each allowed amount once, at the end, to whole minor units ({terms.rounding}).",
    ]
    if terms.tolerance:
        lines.append(f"A net or tax within {terms.tolerance} minor units of that is as allowed.")
    for currency, ceilings in terms.ceilings.items():
        tiers = (f"{tier} up to {show(most, currency)}" for tier, most in ceilings.items())
        lines.append(f"In {currency}: {', '.join(tiers)}, inclusive, and {terms.top_tier} above.")
    fallback = [
        f"goodwill cap {show(cap, code)}" for code, cap in terms.schedule.goodwill_cap.items()
    ]
    if terms.schedule.service_credit_pct is not None:
        fallback.append(f"service-credit rate {plain(terms.schedule.service_credit_pct)} pct")
    if terms.schedule.restocking_pct is not None:
        fallback.append(f"restocking deduction {plain(terms.schedule.restocking_pct)} pct")
    if fallback:
        lines.append(f"Where the memo's schedule gives none: {', '.join(fallback)}.")
    lines += [_allowance(name, reason, terms) for name, reason in terms.reasons.items()]
    lines += _company_terms(terms)
    if terms.unapproved == "route":
        lines.append("A memo that has no approver yet does not breach C-8.")
    if terms.out_of_scope:
        lines.append(f"Do not test {', '.join(terms.out_of_scope)}.")
    return "\n- ".join(lines)


def _company_terms(terms: Terms) -> Iterator[str]:
    """Those that the default policy does not use."""
    if terms.within_days != "any":
        unless = ", unless it is dated by the end of the service period"
        yield (
            f"A memo dated more than {terms.within_days} days after its invoice breaches C-2"
            f"{unless * terms.within_service_period}."
        )
    if terms.goods_days is not None:
        yield f"With no service period, the period is the {terms.goods_days} days from the invoice."
    if terms.effective_date:
        yield f"An effective date is the {_EFFECTIVE[terms.effective_date]}. Give it as written."
    if terms.round_each_unit:
        yield "A net may also be rounded for one unit, and then multiplied."
    if terms.ceilings_on == "memo":
        yield "Approval limits apply to the memo's total, and not to each line."
    for listed in terms.approvers:
        if listed.limit == "any":
            yield f"{listed.name} may approve any amount, whatever their tier."
        elif listed.limit:
            limits = " or ".join(show(most, code) for code, most in listed.limit.items())
            yield f"{listed.name} may approve up to {limits}, whatever their tier."


def _finer_points(reason: ReasonTerms) -> Iterator[str]:
    for band in sorted(reason.availability, key=lambda band: -band.below):
        yield f"Availability below {plain(band.below)} pct earns {plain(band.share_pct)} pct."
    for step in reason.downgrades:
        yield f"A list price of {plain(step.old)} falls to {plain(step.new)}, with any discount."
    if reason.days_before:
        yield f"A period counted from the invoice's date opens {reason.days_before} days before it."
    if reason.share_each_day:
        yield "The share is for each day down."
    if reason.min_days:
        yield f"Fewer than {reason.min_days} days down allow nothing."
    if reason.prorate in _PRORATING:
        yield _PRORATING[reason.prorate]
    if reason.closing_day == "optional":
        yield "It needs no period end."
    if reason.within_days is not None:
        yield f"Its memo may follow the invoice by {reason.within_days} days."
    if reason.days_from != "invoice":
        start = (
            "its period end" if reason.days_from == "closing-day" else "the service period's end"
        )
        yield f"Its time limit counts from {start}, and not from the invoice."


def _allowance(name: str, reason: ReasonTerms, terms: Terms) -> str:
    meaning = meanings(terms)
    shown = (
        meaning[kind] if kind == name else f"{kind}: {meaning[kind]}"
        for kind in terms.supported_by[name]
    )
    net = [_NET[reason.net]]
    if figure := reason.figure_of_the_schedule:
        net.append(_SCHEDULE[figure])
    if reason.availability or reason.share_stated:
        net.append(
            f"x the share that the attachment {'grants' if reason.share_stated else 'earns'}"
        )
    if reason.share_pct is not None:
        net.append(f"{'or else ' * bool(figure)}x {plain(reason.share_pct)} pct")
    net += [f"up to {show(cap, code)}" for code, cap in reason.cap.items()]
    sentences = [f"Net is {', '.join(net)}.", _TAX[reason.tax], *_finer_points(reason)]
    if tier := terms.least_tier(reason):
        sentences.append(f"It needs at least {tier}.")
    if reason.period == "any":
        sentences.append("Its period end can be any day.")
    elif reason.period != "service":
        sentences.append(f"Its period is the {reason.period} days from the invoice's date.")
    if reason.invoice == "optional":
        sentences.append("It needs no invoice.")
    return f"{name} ({'; or '.join(shown) or 'needs no attachment'}): {' '.join(sentences)}"
