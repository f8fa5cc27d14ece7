"""C-4. What happened outside an invoice's period was billed on another, if it was billed at all."""

from collections.abc import Iterator
from datetime import date, timedelta

from creditqc.domain.claims import Field, claims_on
from creditqc.domain.memo import Period, Row
from creditqc.policy.case import Case
from creditqc.policy.checks import State
from creditqc.policy.reasons import NetFormula
from creditqc.policy.rules.factors import closing_day, service_period
from creditqc.policy.rules.rule import HOLDS, REPORTED, Outcome, Proof, Rule
from creditqc.policy.stated.closing_day import ends_an_agreement
from creditqc.policy.working import POLICY, Fact

LACKS_CLOSING_DAY = State.UNKNOWN, "the period end"


def _test(case: Case) -> Outcome:
    window = case.terms.window_for(case.terms_read_or_coded, case.period)
    if window == "any" or case.needs_no_invoice:
        return HOLDS
    if isinstance(window, int):
        issued = case.invoice.issued if case.invoice else None
        if issued is None:
            return State.UNKNOWN, "the invoice's date"
        early = min(_days_before(case), (issued - date.min).days)
        period = Period(issued - timedelta(early), days_allowed(issued, window).end)
        bounds = f"the {window} days from the invoice's date"
        bounds += f" and the {early} before it" if early else ""
    elif case.period is None:
        return State.UNKNOWN, "the invoice's service period, or goods_days in the policy"
    else:
        period, bounds = case.period, "the invoice's service period"
    if case.period_end is None:
        if not _needs_no_closing_day(case, period, from_invoice=isinstance(window, int)):
            return LACKS_CLOSING_DAY
    elif case.period_end not in period and not _is_the_eve(case, period):
        if _may_end_a_price_agreement(case, period):
            return State.UNKNOWN, "the day from which the price was agreed"
        read = case.usable_reading is not None and case.usable_reading.period_end is not None
        return State.DISPUTED, (
            f"{'The attachment' if read else 'The line'} closes the period on {case.period_end}, "
            f"outside {bounds}, {period}."
        )
    unread = case.reading is None and bool(case.attachments)
    return REPORTED if unread or case.on_the_analysts_word else HOLDS


def _days_before(case: Case) -> int:
    return case.terms_read_or_coded.days_before if case.terms_read_or_coded else 0


def _needs_no_closing_day(case: Case, period: Period, *, from_invoice: bool) -> bool:
    """What is credited happened by the memo's date, so a memo within the days allowed is in time.
    Papers that were all written before the period are about an earlier one, unless they set a
    price."""
    reason, dated = case.terms_read_or_coded, case.memo.memo_date
    written = [claim.value for claim in claims_on(Field.WRITTEN, case.claims) if claim.value]
    sets_a_price = reason is not None and reason.net is NetFormula.DIFFERENCE
    if written and date.fromisoformat(max(written)) < period.start and not sets_a_price:
        return False
    in_time = from_invoice and dated is not None and dated in period
    return in_time or (reason is not None and reason.closing_day == "optional")


def _is_the_eve(case: Case, period: Period) -> bool:
    """Service that ends as a period begins leaves the whole of it unused."""
    is_prorated = case.reason_terms is not None and case.reason_terms.net.is_prorated
    return (
        is_prorated and case.period_end is not None and (period.start - case.period_end).days == 1
    )


def _may_end_a_price_agreement(case: Case, period: Period) -> bool:
    """A contract that runs beyond the period may well have been in force during it."""
    reading, reason = case.usable_reading, case.reason_terms
    if not (reading and reading.period_end and reason and reason.net is NetFormula.DIFFERENCE):
        return False
    return reading.period_end > period.end and ends_an_agreement(reading, case.attachments)


def days_allowed(issued: date, days: int) -> Period:
    return Period(issued, issued + min(timedelta(days), date.max - issued))


def _telling_row(case: Case) -> Row:
    if case.reading is None or case.reading.period_end is None:
        return case.line.row
    return case.row_quoting(case.reading.date_quote)


def _factors(case: Case) -> Iterator[Fact]:
    yield from closing_day(case)
    days = case.terms.window_for(case.terms_read_or_coded, case.period)
    if case.invoice and isinstance(days, int):
        yield "Invoice's date", case.invoice.issued, case.invoice.row
        yield "Days allowed from it", days, POLICY
        if early := _days_before(case):
            yield "Days allowed before it", early, POLICY
    else:
        yield from service_period(case)


PERIOD = Rule(
    id="C-4",
    title="Period",
    verdict="PERIOD-OUTSIDE-INVOICE",
    term="service-period",
    wording="Period outside the invoice",
    forfeits=True,
    test=_test,
    factors=_factors,
    proofs=(Proof.ATTACHMENT, Proof.INVOICE),
    telling_row=_telling_row,
)
