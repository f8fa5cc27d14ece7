"""The policy: a memo, its terms and its readings in; a verdict for each line out. No I/O.

A breach is told as a gap. It never says what the line should have been.
"""

from collections.abc import Iterable
from decimal import Decimal

from creditqc.domain.claims import Readings, Unsure
from creditqc.domain.memo import Memo
from creditqc.policy.amounts.allowance import Allowed, Lacking
from creditqc.policy.amounts.allowed import allow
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


def judge(memo: Memo, terms: Terms, readings: Readings) -> tuple[LineResult, ...]:
    """A result for each line, as if no other memo credited its invoices. Where a line has no
    reading, its columns stand in."""
    return judge_cases(open_cases(memo, terms, readings), terms)


def judge_cases(cases: Iterable[Case], terms: Terms) -> tuple[LineResult, ...]:
    rules = [rule for rule in RULES.values() if rule.id not in terms.out_of_scope]
    return tuple([_judge_line(case, rules) for case in cases])


def _judge_line(case: Case, rules: list[Rule]) -> LineResult:
    case.allowed = allow(case)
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
    verdict = amount = working = None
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
        reading=case.reading,
        working=working,
        plain_claims=case.offered.claims if isinstance(case.offered, Unsure) else (),
    )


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
