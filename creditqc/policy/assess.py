"""A memo's result: the engine's verdicts, and the findings that it shows by itself."""

from collections.abc import Mapping

from creditqc.domain.claims import Readings
from creditqc.domain.memo import Entry, Memo, Row
from creditqc.policy.case import open_cases
from creditqc.policy.cross_memo import Earlier
from creditqc.policy.engine import judge_cases
from creditqc.policy.findings import find
from creditqc.policy.findings.judged import Judged
from creditqc.policy.result import LineResult, Name, Result, in_order
from creditqc.policy.terms import Policy, Terms, rank


def assess(
    entry: Entry,
    policy: Policy,
    readings: Readings,
    error: str | None = None,
    earlier: Mapping[str, Earlier] | None = None,
) -> Result:
    """With an error, here or on the entry, the memo is unchecked; its columns can still hold it.

    `earlier` is what other memos have already credited, by invoice key.
    """
    memo, error = entry.memo, refusal(entry, policy) or error
    if memo is None:
        return Result(source=entry.source, memo=entry.memo_id, book=entry.book, error=error)
    terms = policy.on(memo.memo_date)
    taken = [before for on_invoice in (earlier or {}).values() for before in on_invoice.taken]
    cases = () if memo.void else tuple(open_cases(memo, terms, readings, taken))
    lines = judge_cases(cases, terms)
    judged = Judged(entry.book, memo, policy, terms, tuple(zip(cases, lines, strict=True)))
    return Result(
        source=entry.source,
        memo=memo.id,
        book=entry.book,
        memo_date=memo.memo_date,
        customer=memo.customer,
        currency=memo.currency,
        net=memo.net,
        tax=memo.tax,
        gross=memo.gross,
        void=memo.void,
        error=error,
        lines=lines,
        findings=() if memo.void else in_order(find(judged)),
        out_of_scope=tuple(map(Name, terms.out_of_scope)),
        awaits_tier=_tier_awaited(lines, terms) if terms.routes(memo) else None,
    )


def _tier_awaited(lines: tuple[LineResult, ...], terms: Terms) -> Name | None:
    """Where there are no ceilings to tell by, only the top tier is known to be enough."""
    tiers = [line.tier_needed or terms.top_tier for line in lines]
    return Name(max(tiers, key=rank)) if tiers else None


def memo_to_read(entry: Entry, policy: Policy) -> Memo | None:
    """The entry's memo, unless it is void or cannot be checked: nobody is paid to read those."""
    return None if refusal(entry, policy) or (entry.memo and entry.memo.void) else entry.memo


def refusal(entry: Entry, policy: Policy) -> str | None:
    """Why the entry cannot be checked: its input is bad, or names what the policy lacks."""
    memo = entry.memo
    if entry.error or memo is None or memo.void:
        return entry.error
    terms = policy.on(memo.memo_date)
    reasons, top = terms.reasons, terms.top_tier

    def at(row: Row) -> str:
        return f"{row.file or entry.source}:{row.number}"

    if not memo.lines:
        return f"{entry.source}: memo {memo.id} has no credit lines"
    for line in memo.lines:
        if line.reason and line.reason not in reasons:
            return (
                f"{at(line.row)}: the policy has no reason {line.reason!r}; it has "
                f"{', '.join(reasons)}. Add it to the policy's [reasons], or translate it in "
                "[words.reason] of a mapping"
            )
    if (tier := memo.approval.tier) and not 1 <= rank(tier) <= rank(top):
        return f"{at(memo.approval.row)}: the policy has no tier {tier!r}; its top is {top}"
    return None
