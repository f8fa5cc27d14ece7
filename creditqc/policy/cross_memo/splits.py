"""Credits that each fit their approver's tier, and together do not."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from creditqc.domain.identity import fingerprint
from creditqc.domain.money import show
from creditqc.policy.cross_memo.credits import Credit, CreditFinding, finding_on, grouped
from creditqc.policy.result import Kind
from creditqc.policy.rules import TIER

SPLIT_DAYS = 7


def splits(credits: list[Credit]) -> Iterator[CreditFinding]:
    def whose(credit: Credit) -> tuple[str, str | None]:
        return (credit.customer or "").casefold(), credit.memo.currency

    for of_customer in grouped(credits, whose):
        fitting = [(credit, most) for credit in of_customer if (most := _ceiling(credit))]
        if len(fitting) < 2:
            continue
        in_all = sum([abs(credit.line.gross) for credit, _ in fitting])
        if in_all > min([most for _, most in fitting]):
            yield from _within_a_week(fitting)


def _ceiling(credit: Credit) -> Decimal | None:
    """That of the approver, if they have one and this credit is within it."""
    terms, memo = credit.terms, credit.memo
    if TIER.id in terms.out_of_scope or terms.routes(memo):
        return None
    most = terms.ceiling(memo)
    return most if most is not None and terms.gross_to_approve(memo, credit.line) <= most else None


def _within_a_week(fitting: list[tuple[Credit, Decimal]]) -> Iterator[CreditFinding]:
    """Every line of a split is flagged: none of them had the approval that the whole needs."""
    largest: dict[tuple[int, int], tuple[Decimal, CreditFinding]] = {}
    for start in sorted({credit.memo.memo_date or date.max for credit, _ in fitting}):
        # A line with no date could be in any week.
        week = [
            (credit, most)
            for credit, most in fitting
            if 0 <= ((credit.memo.memo_date or start) - start).days <= SPLIT_DAYS
        ]
        for ceiling in sorted({most for _, most in week}):
            parts = [credit for credit, most in week if most <= ceiling]
            total = sum((credit.line.gross for credit in parts), Decimal(0))
            if total <= ceiling:
                continue
            facts = [fingerprint(tuple([part.facts for part in parts])), ceiling]
            for credit in parts:
                place = credit.position, credit.line.number
                if total > largest.get(place, (0,))[0]:
                    largest[place] = total, _split(credit, parts, total, ceiling, facts)
    return (split for _, split in largest.values())


def _split(
    credit: Credit, parts: list[Credit], total: Decimal, ceiling: Decimal, facts: list[object]
) -> CreditFinding:
    other, currency = next(part for part in parts if part is not credit), credit.memo.currency
    where = f"on {credit.invoice_name}" if credit.line.invoice else f"to {credit.place}"
    message = (
        f"{len(parts)} lines {where} within {SPLIT_DAYS} days, with {other} among them, each fit "
        f"their approver's tier. Together they come to {show(total, currency)}, above its "
        f"{show(ceiling, currency)}."
    )
    return finding_on(Kind.SPLIT, credit, message, (TIER,), other, facts)
