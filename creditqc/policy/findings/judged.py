"""A memo that the engine has been over, as the findings see it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from creditqc.domain.memo import CreditLine, Memo
from creditqc.policy.case import Case
from creditqc.policy.result import Finding, Kind, LineResult, credited, finding_id
from creditqc.policy.rules.rule import Rule
from creditqc.policy.terms import Policy, Terms


@dataclass(slots=True)
class Judged:
    book: str
    memo: Memo
    policy: Policy
    terms: Terms  # the policy's, on the memo's date
    lines: Sequence[tuple[Case, LineResult]]

    def finding(
        self,
        kind: Kind,
        line: CreditLine | None,
        message: str,
        rules: Iterable[Rule],
        facts: Sequence[object],
        *,
        conflict: bool = False,
    ) -> Finding:
        """`facts` are all that lie behind it, apart from the customer and what is credited."""
        memo, number = self.memo, line.number if line else None
        credits = (credited(line),) if line else tuple(map(credited, memo.lines))
        heading = memo.customer, memo.currency
        return Finding(
            id=finding_id(kind, self.book, memo.id, number, *heading, credits, *facts),
            kind=kind,
            line=number,
            message=message,
            rules=tuple([rule.id for rule in rules]),
            conflict=conflict,
        )
