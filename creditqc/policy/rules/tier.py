"""C-8. The larger or the more discretionary a credit, the more senior its approver must be."""

from collections.abc import Iterator

from creditqc.domain.money import show
from creditqc.policy.case import Case
from creditqc.policy.checks import State
from creditqc.policy.rules.factors import money
from creditqc.policy.rules.rule import HOLDS, Outcome, Proof, Rule
from creditqc.policy.terms import NO_LIMIT, rank
from creditqc.policy.working import POLICY, Fact


def _test(case: Case) -> Outcome:
    if case.terms.routes(case.memo):
        return State.OK, f"It awaits approval at {case.tier_needed or case.terms.top_tier}."
    if case.memo.approval.by == "":
        return State.ABSENT, "The memo names no approver."
    tier, needed = case.terms.approver_tier(case.memo), case.tier_needed
    if tier is None:
        return State.UNKNOWN, "the approver's tier"
    if case.terms.has_own_limit(case.memo):
        if (within := _test_own_limit(case)) is not HOLDS:
            return within
    elif tier == case.terms.top_tier:
        return HOLDS
    if needed is None:
        return State.UNKNOWN, f"tier ceilings in {case.memo.currency or 'a known currency'}"
    if rank(tier) < rank(needed):
        amount = case.terms.gross_to_approve(case.memo, case.line)
        gross = f"A {case.terms.ceilings_on} of {show(amount, case.memo.currency)}"
        by_reason = case.terms.least_tier(case.reason_terms) == needed
        what = str(case.reason).capitalize() if by_reason else gross
        return State.DISPUTED, f"{what} needs {needed}, and the approver is {tier}."
    if case.reason is None:  # it could be one that needs a higher tier
        return State.UNKNOWN, "the reason"
    counted = case.memo.lines if case.terms.ceilings_on == "memo" else [case.line]
    if any(line.tax is None and line.stated_gross is None for line in counted):  # it could be more
        return State.UNKNOWN, "the tax credited"
    return HOLDS


def _test_own_limit(case: Case) -> Outcome:
    memo, terms = case.memo, case.terms
    most, gross = terms.ceiling(memo), terms.gross_to_approve(memo, case.line)
    if most is None:
        return State.UNKNOWN, f"the approver's limit in {memo.currency or 'a known currency'}"
    if gross > most:
        return State.DISPUTED, (
            f"A {terms.ceilings_on} of {show(gross, memo.currency)} is above the "
            f"{show(most, memo.currency)} that {memo.approval.by} may approve."
        )
    return HOLDS


def _factors(case: Case) -> Iterator[Fact]:
    approval, terms = case.memo.approval, case.terms
    yield "Approver", "none" if approval.by == "" else approval.by, approval.row
    source = approval.row if approval.tier else "the policy's roster"
    yield "Approver's tier", terms.approver_tier(case.memo), source
    yield "Gross credited", money(case.line.gross, case), case.line.row
    if terms.ceilings_on == "memo":
        yield "Total of the memo", money(case.memo.gross, case), "the memo's lines"
    if not terms.has_own_limit(case.memo):
        for tier, most in terms.ceilings.get(case.memo.currency or "", {}).items():
            yield f"Ceiling of {tier}", money(most, case), POLICY
    elif (limit := terms.ceiling(case.memo)) != NO_LIMIT:
        yield "Approver's limit", money(limit, case), POLICY
    yield f"Least tier for {case.reason}", terms.least_tier(case.reason_terms), POLICY


TIER = Rule(
    id="C-8",
    title="Approval",
    verdict="APPROVAL-TIER-INSUFFICIENT",
    term="approval-tier",
    wording="Approval missing or too low",
    forfeits=True,
    test=_test,
    factors=_factors,
    proofs=(Proof.APPROVER_TIER,),
)
