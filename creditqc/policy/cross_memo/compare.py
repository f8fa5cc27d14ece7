"""One pure function over the credits on each invoice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from creditqc.domain.memo import Entry, Memo
from creditqc.domain.money import show
from creditqc.policy.amounts.taken import Taken
from creditqc.policy.cross_memo.credits import (
    Credit,
    CreditFinding,
    credits_of,
    differ_by_case,
    finding_on,
    grouped,
    invoice_key,
    same_invoice,
)
from creditqc.policy.cross_memo.over_credits import RunningTotals, is_plainly_within
from creditqc.policy.cross_memo.repeats import (
    conflicts,
    duplicates,
    other_customers,
    reused_attachments,
)
from creditqc.policy.cross_memo.splits import splits
from creditqc.policy.result import Finding, Kind, credited, finding_id
from creditqc.policy.rules import NET
from creditqc.policy.terms import Policy

# Each is given the credits on one invoice, in order, where there is more than one.
WITHIN_A_MEMO = (other_customers, splits, duplicates)
BETWEEN_MEMOS = (*WITHIN_A_MEMO, reused_attachments, conflicts)


@dataclass(frozen=True, slots=True)
class Earlier:
    """What earlier memos have taken from one invoice, as far as a later one's verdicts need it."""

    taken: tuple[Taken, ...] = ()


@dataclass(slots=True)
class OnInvoice:
    """What the other credits on one invoice mean for one memo."""

    findings: list[Finding] = field(default_factory=list)
    earlier: Earlier | None = None


def compare_memos(entries: Sequence[tuple[Entry, Policy]]) -> list[dict[str, OnInvoice]]:
    """For each entry of one book, by invoice key. It is right for those invoices whose entries
    were all given."""
    credits: list[Credit] = []
    unchecked: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
    for position, (entry, policy) in enumerate(entries):
        memo = entry.memo
        if memo and memo.void:
            continue
        if memo and not entry.error:
            credits += credits_of(position, entry, memo, policy.on(memo.memo_date))
            continue
        for invoice in {line.invoice for line in memo.lines} if memo else entry.invoices:
            unchecked[invoice_key(invoice)].append((invoice, entry))
    credits.sort(key=lambda credit: credit.order)
    outcomes: list[dict[str, OnInvoice]] = [{} for _ in entries]

    def outcome_for(credit: Credit) -> OnInvoice:
        return outcomes[credit.position].setdefault(credit.key, OnInvoice())

    for on_invoice in _by_invoice(credits):
        memos = list(grouped(on_invoice, lambda credit: credit.position))
        findings: list[CreditFinding] = []
        if len(on_invoice) > 1:
            for finder in BETWEEN_MEMOS if len(memos) > 1 else WITHIN_A_MEMO:
                findings += finder(on_invoice)
        running = RunningTotals()
        for of_memo in memos if on_invoice[0].line.invoice else ():
            if running.taken:
                outcome = outcome_for(of_memo[0])
                known = outcome.earlier.taken if outcome.earlier else ()
                outcome.earlier = Earlier((*known, *running.earlier_than(of_memo)))
            if len(memos) > 1 or not is_plainly_within(of_memo):
                findings += running.add(of_memo)
            if of_memo[0].key in unchecked:
                findings += _doubts(of_memo[0], unchecked[of_memo[0].key])
        for credit, finding in findings:
            outcome_for(credit).findings.append(finding)
    return outcomes


def id_reused(book: str, memo: Memo, first: Memo) -> Finding:
    """On a memo that bears the id of another in its book."""
    whose = f" to {first.customer}" if first.customer else ""
    dated = f", dated {first.memo_date}," if first.memo_date else ""
    facts = [
        [one.customer, one.memo_date, tuple(map(credited, one.lines))] for one in (memo, first)
    ]
    return Finding(
        id=finding_id(Kind.ID_REUSED, book, memo.id, None, facts),
        kind=Kind.ID_REUSED,
        line=None,
        message=(
            f"Another memo{whose}{dated} for {show(first.gross, first.currency)} also has the id "
            f"{memo.id}, and both stay in view. If they are two entities' memos, run each ledger "
            "with its own --book. If this one corrects that, use `creditqc withdraw`."
        ),
        rules=(),
    )


def _by_invoice(credits: list[Credit]) -> Iterator[list[Credit]]:
    for alike in grouped(credits, lambda credit: credit.key):
        invoices: list[list[Credit]] = []
        for spelled in grouped(alike, lambda credit: credit.line.invoice):
            matching = (known for known in invoices if same_invoice(known[0], spelled[0]))
            if same := next(matching, None):
                same += spelled
                same.sort(key=lambda credit: credit.order)
            else:
                invoices.append(spelled)
        yield from invoices


def _doubts(credit: Credit, unchecked: list[tuple[str, Entry]]) -> Iterator[CreditFinding]:
    """What could not be checked could be the same credit, or have used the invoice up."""
    invoice = credit.line.invoice
    others = [entry for named, entry in unchecked if not differ_by_case(named, invoice)]
    if names := sorted({entry.memo_id or "A row with no memo id" for entry in others}):
        message = (
            f"{', '.join(names)} also {'credits' if len(names) == 1 else 'credit'} "
            f"{credit.invoice_name}, and could not be checked. Until that is mended, a duplicate "
            "or an over-credit here cannot be ruled out."
        )
        facts = [tuple({entry.memo_id for entry in others})]
        yield finding_on(Kind.IN_DOUBT, credit, message, (NET,), None, facts)
