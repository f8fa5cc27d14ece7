"""C-6. The net must follow from what was billed, or a true reason could carry any amount."""

from collections.abc import Iterator
from decimal import Decimal

from creditqc.domain.memo import Row
from creditqc.policy.amounts.exact import ZERO
from creditqc.policy.case import Case
from creditqc.policy.checks import State
from creditqc.policy.rules.factors import money, net_factors
from creditqc.policy.rules.gaps import compare, off_by
from creditqc.policy.rules.rule import Outcome, Proof, Rule
from creditqc.policy.working import Fact


def _test(case: Case) -> Outcome:
    line = case.line
    if gap := _footing_gap(case):
        parts = "the net plus the tax" + ", less the withholding" * bool(line.withholding)
        parts += ", with the rounding" * bool(line.rounding)
        return State.DISPUTED, f"The gross is {off_by(gap, case)} {parts}."
    if case.nothing_billed and case.invoice is None:
        return State.ABSENT, "There is no invoice line to credit."
    if case.nothing_billed:
        return State.ABSENT, f"Invoice {line.invoice} has no line {line.invoice_line}."
    outcome = compare("net", line.net, case.allowed.net, case)
    if outcome[0] is not State.DISPUTED and line.rounding != case.allowed.rounding:
        return State.DISPUTED, (
            f"The rounding of {money(line.rounding, case)} neither undoes the invoice's nor takes "
            "the memo to the nearest coin."
        )
    return outcome


def _footing_gap(case: Case) -> Decimal:
    line = case.line
    if line.tax is None or line.withholding is None or line.stated_gross is None:
        return ZERO
    return line.stated_gross - line.net - line.tax + line.withholding - line.rounding


def _telling_row(case: Case) -> Row | None:
    priced = case.reason_terms is None or case.reason_terms.net.by_quantity
    return case.line.row if _footing_gap(case) or not priced else None


def _factors(case: Case) -> Iterator[Fact]:
    line = case.line
    yield from net_factors(case)
    if _footing_gap(case):
        yield "Tax credited", money(line.tax, case), line.row
        yield "Withheld", money(line.withholding or None, case), line.row
        yield "Gross credited", money(line.gross, case), line.row
    if line.rounding:
        yield "Rounding on the credit", money(line.rounding, case), line.row
    if line.rounding and case.invoice:
        yield "Rounding on the invoice", money(case.invoice.rounding, case), case.invoice.row


NET = Rule(
    id="C-6",
    title="Net",
    verdict="AMOUNT-NOT-RECOMPUTED",
    term="credit-arithmetic",
    wording="Amount does not recompute",
    forfeits=False,
    test=_test,
    factors=_factors,
    proofs=(Proof.INVOICE_LINE,),
    telling_row=_telling_row,
)
