"""The policy: a memo, its terms and its readings in; a verdict for each line out. No I/O.

A breach is told as a gap. It never says what the line should have been.
"""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import TypeVar

from creditqc.domain.claims import Claim, Reading, Readings, Unsure
from creditqc.domain.memo import Memo
from creditqc.policy.amounts.allowance import Allowance, Allowed, Lacking
from creditqc.policy.amounts.allowed import allow, net_ties
from creditqc.policy.amounts.exact import ZERO
from creditqc.policy.case import Case, open_cases
from creditqc.policy.checks import Check, State
from creditqc.policy.result import LineResult, Name
from creditqc.policy.rules import NET, REASON, RULES, TAX, TIES
from creditqc.policy.rules.rule import HOLDS, REPORTED, Rule
from creditqc.policy.terms import Terms
from creditqc.policy.working import working_of

# Nearly all checks come out one of these two ways, so they share objects.
_OK = {rule: Check(rule, *HOLDS) for rule in RULES}
_REPORTED = {rule: Check(rule, *REPORTED) for rule in RULES}
_TIES = Name(TIES)

Read = TypeVar("Read", Reading, Unsure)


def judge(memo: Memo, terms: Terms, readings: Readings) -> tuple[LineResult, ...]:
    """A result for each line, as if no other memo credited its invoices. Where a line has no
    reading, its columns stand in."""
    return judge_cases(open_cases(memo, terms, readings), terms)


def judge_cases(cases: Iterable[Case], terms: Terms) -> tuple[LineResult, ...]:
    rules = [rule for rule in RULES.values() if rule.id not in terms.out_of_scope]
    cases = tuple(cases)
    for case in cases:
        case.allowed = allow(case)
    if len(cases) > 1:
        _doubt_borrowed_reasons(cases)
    return tuple([_judge_line(case, rules) for case in cases])


def _doubt_borrowed_reasons(cases: Iterable[Case]) -> None:
    """An attachment can give two reasons, and a reader finds one. So where lines have none of their
    own, and it explains one line's net, it is no measure of another's."""
    sharing: dict[tuple[str, ...] | None, list[Case]] = {}
    for case in cases:
        if case.line.reason is None and case.usable_reading:
            sharing.setdefault(case.line.evidence, []).append(case)
    lacking = Lacking("the line's own reason")
    for alike in sharing.values():
        others = [case for case in alike if not net_ties(case, case.allowed.net)]
        for case in others if len(others) < len(alike) else ():
            if case.reading and not case.reading.by and not case.nothing_billed:
                case.allowed = Allowance(lacking, lacking, lacking, case.allowed.rounding)


def _judge_line(case: Case, rules: list[Rule]) -> LineResult:
    checks, doubtful = [], []
    for rule in rules:
        outcome = rule.test(case)
        if outcome is HOLDS:
            checks.append(_OK[rule.id])
        elif outcome is REPORTED:
            checks.append(_REPORTED[rule.id])
        else:
            check = Check(rule.id, *outcome)
            checks.append(check)
            if check.state is not State.OK:
                doubtful.append(check)
    breached = [RULES[check.rule] for check in doubtful if check.breached]
    offered, verdict, amount, working = case.offered, None, None, None
    if breached:
        verdict, amount = Name(breached[0].verdict), _at_issue(case, breached)
        facts = (fact for rule in breached for fact in rule.factors(case))
        working = working_of(case.line.row, facts)
    elif not doubtful:
        verdict, amount = _TIES, case.round.zero
    return LineResult(
        line=case.line.number,
        invoice=case.line.invoice,
        invoice_number=case.invoice.number if case.invoice else None,
        invoice_line=case.line.invoice_line,
        gross=case.line.gross,
        reason=Name(case.reason) if case.reason else None,
        period_end=case.period_end,
        verdict=verdict,
        amount_at_issue=amount,
        cited=breached[0].cite(case) if breached else None,
        tier_needed=Name(case.tier_needed) if case.tier_needed else None,
        checks=tuple(checks),
        reading=case.reading and _with_figures(case.reading, case),
        working=working,
        plain_claims=_with_figures(offered, case).claims if isinstance(offered, Unsure) else (),
    )


def _with_figures(read: Read, case: Case) -> Read:
    """A stored reading may hold figures that were found for an earlier result."""
    if not case.figures:
        return read
    found_again = {claim.field for claim in case.figures}
    others: list[Claim] = [claim for claim in read.claims if claim.field not in found_again]
    return replace(read, claims=(*others, *case.figures))


def _at_issue(case: Case, breached: list[Rule]) -> Decimal | None:
    """The gross as issued less the gross allowed. A part that cannot be checked adds nothing."""
    line, allowed = case.line, case.allowed
    if any(rule.forfeits for rule in breached) or case.nothing_billed:
        return line.gross
    if isinstance(allowed.net, Lacking) and breached == [REASON]:
        return None

    def checked(part: Allowed, issued: Decimal, rule: Rule) -> Decimal:
        return issued if isinstance(part, Lacking) or rule.id in case.terms.out_of_scope else part

    net = checked(allowed.net, line.net, NET) + checked(allowed.rounding, line.rounding, NET)
    if line.tax is None:
        return line.net + line.rounding - net
    withheld = checked(allowed.withholding, line.withholding or ZERO, TAX)
    return line.gross - net - checked(allowed.tax, line.tax, TAX) + withheld
