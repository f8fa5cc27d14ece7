"""C-7. Tax given back must be the tax that was charged, since the tax office is owed the rest."""

from collections.abc import Iterator

from creditqc.domain.memo import NO_ROW, Row
from creditqc.policy.case import Case
from creditqc.policy.checks import State
from creditqc.policy.reasons import TaxFormula
from creditqc.policy.rules.factors import billed, money, net_factors, percent, row_with_the_terms
from creditqc.policy.rules.gaps import compare
from creditqc.policy.rules.rule import HOLDS, Outcome, Proof, Rule
from creditqc.policy.working import POLICY, Fact

_IN_WORDS = {
    TaxFormula.RATE: "the invoice's rate, on the net allowed",
    TaxFormula.NONE: "none",
    TaxFormula.WHOLE_LINE: "all the tax on the invoice line",
}


def _test(case: Case) -> Outcome:
    if case.line.tax is None:
        return State.UNKNOWN, "the tax credited"
    tax = compare("tax", case.line.tax, case.allowed.tax, case)
    if tax[0] is State.DISPUTED or case.line.withholding == case.allowed.withholding:
        return tax
    if case.line.withholding is None:
        return State.UNKNOWN, "the amount withheld"
    withheld = compare("withholding", case.line.withholding, case.allowed.withholding, case)
    return withheld if tax == HOLDS or withheld[0] is State.DISPUTED else tax


def _telling_row(case: Case) -> Row | None:
    if case.reason_terms and case.reason_terms.tax is TaxFormula.NONE:
        return case.line.row
    row = row_with_the_terms(case)
    return None if row == NO_ROW else row


def _factors(case: Case) -> Iterator[Fact]:
    line, reason, row = case.line, case.reason_terms, row_with_the_terms(case)
    yield "Tax credited", money(line.tax, case), line.row
    if reason is None:
        return
    yield f"Tax for {case.reason}", _IN_WORDS[reason.tax], POLICY
    if reason.tax is TaxFormula.NONE or case.invoice is None:
        return
    for source in case.stated or case.invoice.lines:
        row = row if case.stated else source.row
        yield "Tax rate", percent(source.tax_pct), row
        yield "Second tax rate", percent(source.second_tax_pct or None), row
        yield "Tax billed on the line", money(source.stated_tax, case), source.row
        if source.withholding_pct or line.withholding:
            yield "Withholding rate", percent(source.withholding_pct), row
            yield "Withheld", money(line.withholding, case), line.row
    yield "Tax billed on the invoice", money(case.invoice.stated_tax, case), case.invoice.row
    if case.taken.credits:
        memos = f"memo {', '.join(case.taken.memos)}"
        yield "Tax already credited on the line", money(case.taken.tax, case), memos
    yield from billed(case) if reason.tax is TaxFormula.WHOLE_LINE else ()
    yield from net_factors(case)


TAX = Rule(
    id="C-7",
    title="Tax",
    verdict="TAX-TREATMENT-WRONG",
    term="tax-rule",
    wording="Tax is wrong",
    forfeits=False,
    test=_test,
    factors=_factors,
    proofs=(Proof.INVOICE, Proof.INVOICE_LINE),
    telling_row=_telling_row,
)
