"""C-2. A credit on an invoice that is closed, or that nobody can find, takes money off nothing."""

from collections.abc import Iterator

from creditqc.policy.case import Case
from creditqc.policy.checks import State
from creditqc.policy.rules.rule import HOLDS, Outcome, Proof, Rule
from creditqc.policy.working import POLICY, Fact


def _test(case: Case) -> Outcome:
    if case.needs_no_invoice:
        return HOLDS
    if not case.line.invoice:
        return State.ABSENT, "The line names no invoice."
    if case.invoice is None:
        return State.ABSENT, f"Invoice {case.line.invoice} is not on the record."
    if case.terms.creditable == "any":
        return HOLDS
    status = case.invoice.status
    if status is None:
        return State.UNKNOWN, "the invoice's status"
    if status not in case.terms.creditable:
        because = f"Invoice {case.invoice.name} is {status}, so it cannot be credited."
        return State.DISPUTED, because, status
    return HOLDS


def _factors(case: Case) -> Iterator[Fact]:
    yield "Invoice named", case.line.invoice or "none", case.line.row
    if case.invoice:
        yield "Invoice's status", case.invoice.status, case.invoice.row
        yield "Statuses that can be credited", ", ".join(case.terms.creditable), POLICY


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
