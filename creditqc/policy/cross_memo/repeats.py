"""Credits on one invoice that repeat one another, or that disagree about what it is."""

from collections.abc import Iterator

from creditqc.domain.memo import CreditLine, InvoiceLine
from creditqc.domain.money import plain, show
from creditqc.policy.amounts.exact import ZERO
from creditqc.policy.case import other_currency
from creditqc.policy.cross_memo.credits import Credit, CreditFinding, finding_on, grouped
from creditqc.policy.result import Kind
from creditqc.policy.rules import EVIDENCE, INVOICE, NET, TAX


def duplicates(credits: list[Credit]) -> Iterator[CreditFinding]:
    for alike in grouped(credits, lambda credit: (credit.line.net, credit.memo.currency)):
        firsts: list[Credit] = []
        for credit in alike:
            if first := next((first for first in firsts if _repeats(credit, first)), None):
                message = f"{first} credits {credit.place} with the same quantity, net and reason."
                yield finding_on(Kind.DUPLICATE, credit, message, (NET,), first, [])
            else:
                firsts.append(credit)


def _repeats(credit: Credit, first: Credit) -> bool:
    ours, theirs = credit.line, first.line
    if not (_on_one_line(credit, first) and _may_agree(ours.reason, theirs.reason)):
        return False
    # With no invoice, only the day tells this quarter's rebate from the last one's.
    same_day = ours.invoice or _may_agree(ours.period_end, theirs.period_end)
    return bool(same_day) and _may_agree(ours.quantity, theirs.quantity)


def _on_one_line(credit: Credit, other: Credit) -> bool:
    """A credit with no link could be on any line, unless it names another thing. Within one memo,
    lines with nothing to tell them by are the several lines of the invoice."""
    ours, theirs = credit.line, other.line
    if ours.invoice_line is not None and theirs.invoice_line is not None:
        return ours.invoice_line == theirs.invoice_line
    if credit.position == other.position and ours.invoice and _takes_units(credit):
        return False
    return _may_agree(_thing(ours), _thing(theirs))


def _takes_units(credit: Credit) -> bool:
    return credit.reason is None or credit.reason.takes_units


def _thing(line: CreditLine) -> str | None:
    return (line.sku or line.item).casefold() or None


def _may_agree(one: object, other: object) -> bool:
    return one is None or other is None or one == other


def reused_attachments(credits: list[Credit]) -> Iterator[CreditFinding]:
    uses: dict[str, list[Credit]] = {}
    for credit in credits:
        if EVIDENCE.id in credit.terms.out_of_scope:
            continue
        attachments = credit.memo.attachments_of(credit.line)
        digests = [paper.digest for paper in attachments if paper.text or paper.file_digest]
        earlier = (use for digest in digests for use in uses.get(digest, ()))
        others = (use for use in earlier if use.position != credit.position)
        if first := next((use for use in others if _on_one_line(credit, use)), None):
            message = f"The same attachment backs {first}, which also credits {first.place}."
            facts = [tuple(digests)]
            yield finding_on(Kind.REUSED_ATTACHMENT, credit, message, (EVIDENCE,), first, facts)
        for digest in digests:
            uses.setdefault(digest, []).append(credit)


def conflicts(credits: list[Credit]) -> Iterator[CreditFinding]:
    """Two memos' own records of one invoice line give different figures."""
    for on_line in grouped(credits, lambda credit: credit.line.invoice_line):
        ways: dict[object, list[tuple[Credit, InvoiceLine]]] = {}
        for credit in on_line if len(on_line) > 1 else ():
            billed = None if other_currency(credit.memo, credit.invoice) else credit.billed
            if billed and billed.quantity is not None and billed.unit_price is not None:
                way = billed.quantity, billed.unit_price, credit.memo.currency
                ways.setdefault(way, []).append((credit, billed))
        for same in ways.values() if len(ways) > 1 else ():
            other, theirs = next(way[0] for way in ways.values() if way is not same)
            for credit, ours in same:
                message = (
                    f"This memo's record gives {credit.place} as {_stated(credit, ours)}; "
                    f"that of {other.memo.id} gives {_stated(other, theirs)}."
                )
                facts = [[billed.quantity, billed.unit_price] for billed in (ours, theirs)]
                yield finding_on(
                    Kind.MISMATCH, credit, message, (NET, TAX), other, facts, conflict=True
                )


def _stated(credit: Credit, billed: InvoiceLine) -> str:
    price = show(billed.unit_price or ZERO, credit.memo.currency)
    return f"{plain(billed.quantity or ZERO)} x {price}"


def other_customers(credits: list[Credit]) -> Iterator[CreditFinding]:
    named = [credit for credit in credits if credit.customer and credit.line.invoice]
    for credit in named:
        first = named[0]
        if (credit.customer or "").casefold() != (first.customer or "").casefold():
            invoice = credit.invoice_name
            message = f"{first} credits {invoice} to another customer, {first.customer}."
            yield finding_on(Kind.MISMATCH, credit, message, (INVOICE,), first, [first.customer])
