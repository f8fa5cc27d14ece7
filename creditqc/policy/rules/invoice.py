"""C-2. A credit on an invoice that is closed, too old or not to be found is not allowed."""

from collections.abc import Iterator
from datetime import date

from creditqc.domain.memo import Invoice
from creditqc.policy.case import Case
from creditqc.policy.checks import State
from creditqc.policy.rules.rule import HOLDS, Outcome, Proof, Rule
from creditqc.policy.working import POLICY, Fact

_INVOICE_DATE = "the invoice's date"


def _test(case: Case) -> Outcome:
    if case.needs_no_invoice:
        return HOLDS
    if not case.line.invoice:
        return State.ABSENT, "The line names no invoice."
    if case.invoice is None:
        return State.ABSENT, f"Invoice {case.line.invoice} is not on the record."
    status, age = _test_status(case, case.invoice), _test_age(case, case.invoice)
    return status if status[0] is State.DISPUTED or age is HOLDS else age


def _test_status(case: Case, invoice: Invoice) -> Outcome:
    if case.terms.creditable == "any":
        return HOLDS
    if invoice.status is None:
        return State.UNKNOWN, "the invoice's status"
    if invoice.status not in case.terms.creditable:
        because = f"Invoice {invoice.name} is {invoice.status}, so it cannot be credited."
        return State.DISPUTED, because, invoice.status
    return HOLDS


def _test_age(case: Case, invoice: Invoice) -> Outcome:
    limit, dated = case.terms.time_limit(case.terms_read_or_coded), case.memo.memo_date
    if limit is None:
        return HOLDS
    if dated is None:
        return State.UNKNOWN, "the memo's date"
    if case.terms.within_service_period and case.period and dated <= case.period.end:
        return HOLDS
    start, name = _start_of_the_limit(case, invoice)
    if start is None:
        return State.UNKNOWN, name
    if (days := (dated - start).days) > limit:
        since = f"invoice {invoice.name}" if name == _INVOICE_DATE else name
        because = f"The memo is dated {days} days after {since}, and the policy allows {limit}."
        return State.DISPUTED, because
    return HOLDS


def _start_of_the_limit(case: Case, invoice: Invoice) -> tuple[date | None, str]:
    """The day, and what it is called."""
    reason = case.terms_read_or_coded
    if reason and reason.days_from == "closing-day":
        return case.period_end, "the closing day"
    if reason and reason.days_from == "period-end":
        return case.period.end if case.period else None, "the end of the service period"
    return invoice.issued, _INVOICE_DATE


def _factors(case: Case) -> Iterator[Fact]:
    invoice, terms = case.invoice, case.terms
    number = case.invoice.number if case.invoice else None
    yield "Invoice named", number or case.line.invoice or "none", case.line.row
    if invoice and terms.creditable != "any":
        yield "Invoice's status", invoice.status, invoice.row
        yield "Statuses that can be credited", ", ".join(terms.creditable), POLICY
    if invoice and (limit := terms.time_limit(case.terms_read_or_coded)) is not None:
        start, name = _start_of_the_limit(case, invoice)
        if name == _INVOICE_DATE:
            yield "Invoice's date", start, invoice.row
        else:
            yield "Days are counted from", start, name
        yield "Memo's date", case.memo.memo_date, "the memo"
        yield "Days allowed for a memo", limit, POLICY


INVOICE = Rule(
    id="C-2",
    title="Invoice",
    verdict="INVOICE-NOT-CREDITABLE",
    term="invoice-status",
    wording="Invoice cannot be credited",
    forfeits=True,
    test=_test,
    factors=_factors,
    proofs=(Proof.INVOICE,),
)
