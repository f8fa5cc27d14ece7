"""Findings about a memo's attachments, and about instructions in any of its text."""

from collections.abc import Hashable, Iterator
from decimal import Decimal

from creditqc.domain.claims import Claim, Field, Grounds, Unsure, claims_on
from creditqc.domain.memo import CreditLine
from creditqc.domain.money import plain, show
from creditqc.policy.amounts.exact import ZERO
from creditqc.policy.case import Case
from creditqc.policy.combine import (
    customer_of,
    figures,
    least,
    names_the_seller,
    total_of_separate_events,
)
from creditqc.policy.findings.instructions import instruction_in
from creditqc.policy.findings.judged import Judged
from creditqc.policy.reasons import NetFormula
from creditqc.policy.result import Finding, Kind
from creditqc.policy.rules import EVIDENCE, INVOICE, NET, PERIOD, REASON

_SET_BY_THE_EVIDENCE = (NetFormula.ISSUED, NetFormula.STATED, NetFormula.DIFFERENCE)
_NO_READING_CAN_CHANGE = (INVOICE.verdict, EVIDENCE.verdict)
_MOST_SUMS_SHOWN = 3


def unread(judged: Judged) -> Iterator[Finding]:
    for case, result in judged.lines:
        if not case.awaits_reading or result.verdict in _NO_READING_CAN_CHANGE:
            continue
        why = case.offered.why if isinstance(case.offered, Unsure) else "no reader was given it"
        facts = [_digests(case), case.line.period_end, case.period]
        message = f"The attachment was not read: {why}. The line's own columns stand in."
        yield judged.finding(Kind.UNREAD, case.line, message, (EVIDENCE, PERIOD, REASON), facts)


def instruction(judged: Judged) -> Iterator[Finding]:
    """Each is reported once: on the first line that uses its text, or else on the memo."""
    memo = judged.memo

    def finding(place: str, text: str, words: str, line: CreditLine | None) -> Finding:
        message = f'{place} holds an instruction, which was not followed: "{words}"'
        facts = [place, text.casefold().split()]
        return judged.finding(Kind.INSTRUCTION, line, message, (REASON,), facts)

    writes_off = Grounds.BAD_DEBT in [line.reason for line in memo.lines]
    if words := instruction_in(memo.notes, write_offs=not writes_off):
        yield finding("The memo's note", memo.notes, words, None)

    seen_by_the_reader = {
        claim.attachment: " ".join(claim.quote.split())
        for case, _ in judged.lines
        if case.offered
        for claim in claims_on(Field.INSTRUCTION, case.offered.claims)
    }
    for name, text in {attachment.id: attachment.text for attachment in memo.attachments}.items():
        words = instruction_in(text, write_offs=False) or seen_by_the_reader.get(name)
        if text and words:
            line = next((line for line in memo.lines if name in (line.evidence or ())), None)
            yield finding(f"Attachment {name}", text, words, line)

    items = {
        (invoice.id, billed.line): billed.item
        for invoice in memo.invoices
        for billed in invoice.lines
    }
    for (invoice, number), item in items.items():
        if words := instruction_in(item):
            on_invoice = (line for line in memo.lines if line.invoice == invoice)
            line = next((line for line in on_invoice if (line.invoice_line or "") == number), None)
            place = "The item name" if line else f"The item name on {invoice} line {number}"
            yield finding(place, item, words, line)


def quantity_differs(judged: Judged) -> Iterator[Finding]:
    for case, _ in judged.lines:
        if not (claims := case.claims):
            continue
        line, reason, units = case.line, case.reason_terms, least(Field.QUANTITY, claims)
        by_quantity = reason.net.by_quantity if reason else case.reason is None
        if not by_quantity or units is None or line.quantity is None or units >= line.quantity:
            continue
        if total_of_separate_events(Field.QUANTITY, claims) != line.quantity:
            counted = f"{plain(units)} {'unit is' if units == 1 else 'units are'}"
            message = (
                f"The attachment says that {counted} affected, "
                f"and the line credits {plain(line.quantity)}."
            )
            yield judged.finding(Kind.QUANTITY_DIFFERS, line, message, (NET,), [units])


def amount_differs(judged: Judged) -> Iterator[Finding]:
    """One sum that is granted once must cover all the lines that rest on it."""
    naming = [(case, result) for case, result in judged.lines if case.claims and _money(case)]
    cases = [case for case, _ in naming]
    grants = [_grant_behind(case, cases) for case in cases]
    resting_on: dict[Hashable, list[CreditLine]] = {}
    for case, grant in zip(cases, grants, strict=True):
        resting_on.setdefault(grant, []).append(case.line)
    for (case, result), grant in zip(naming, grants, strict=True):
        if result.verdict == EVIDENCE.verdict:
            continue
        compare = _less_is_granted if figures(Field.AMOUNT, case.claims) else _no_sum_bears_out
        if message := compare(case, resting_on[grant]):
            facts = sorted(Decimal(claim.value or 0) for claim in _money(case))
            yield judged.finding(Kind.AMOUNT_DIFFERS, case.line, message, (NET,), facts)


def other_party(judged: Judged) -> Iterator[Finding]:
    for case, _ in judged.lines:
        if not case.claims:
            continue
        ours = customer_of(judged.memo, case.line)
        others = [
            claim
            for claim in claims_on(Field.CUSTOMER, case.claims)
            if claim.value != ours and not names_the_seller(claim, ours, case.terms.our_names)
        ]
        if ours and others:
            name, theirs = others[0].attachment, others[0].value
            message = f"Attachment {name} is about {theirs}, and the credit is to {ours}."
            facts = [_digests(case)]
            yield judged.finding(Kind.OTHER_PARTY, case.line, message, (EVIDENCE,), facts)


def _digests(case: Case) -> tuple[str, ...]:
    return tuple([attachment.digest for attachment in case.attachments])


def _money(case: Case) -> frozenset[Claim]:
    """The sums that are granted or, with none, those that are named."""
    valued = [claim for claim in case.claims if claim.value]
    return frozenset(claims_on(Field.AMOUNT, valued) or claims_on(Field.SUM, valued))


def _grant_behind(case: Case, cases: list[Case]) -> Hashable:
    """The same for lines that rest on one sum: the words that name it. A person's figure quotes
    none, so it is taken for any like figure in the line's attachments."""
    money = _money(case)
    if all(claim.attachment for claim in money):
        return money
    granted = least(Field.AMOUNT, case.claims)
    names = frozenset(attachment.id for attachment in case.attachments)
    for other in cases:
        quoted_here = any(claim.attachment in names for claim in _money(other))
        if quoted_here and least(Field.AMOUNT, other.claims) == granted:
            return _money(other)
    return granted, names


def _less_is_granted(case: Case, lines: list[CreditLine]) -> str | None:
    """A sum between the net and the gross may well be a gross, and so a smaller one."""
    currency, granted = case.memo.currency, min(figures(Field.AMOUNT, case.claims))
    net, gross = _net_and_gross(lines)
    slack = _slack(case, lines)
    may_be_net = granted not in figures(Field.GROSS, case.claims)
    if granted >= gross - slack or (may_be_net and abs(granted - net) <= slack):
        return None
    if total_of_separate_events(Field.AMOUNT, case.claims) in (net, gross):
        return None
    who = (
        "the line credits" if len(lines) == 1 else f"the {len(lines)} lines that rest on it credit"
    )
    credited = show(gross, currency)
    if net and net != gross:
        credited = f"{show(net, currency)}, or {credited} with tax"
    agreed = show(granted, currency) + ("" if may_be_net else " with tax")
    return f"The attachment agrees {agreed}, and {who} {credited}."


def _no_sum_bears_out(case: Case, lines: list[CreditLine]) -> str | None:
    """Only where nothing but the evidence sets the amount. A bad debt's is set by its invoice."""
    line, reason, reading, currency = case.line, case.reason_terms, case.reading, case.memo.currency
    if reason is None or reading is None or reading.agreed_price is not None:
        return None
    if reason.net not in _SET_BY_THE_EVIDENCE or reading.reason == Grounds.BAD_DEBT:
        return None
    named = figures(Field.SUM, case.claims)
    own = () if len(lines) > len(named) else _net_and_gross([line])
    credited = (*own, *_net_and_gross(lines))
    gaps = (abs(figure - amount) for figure in named for amount in credited)
    if line.agreed_price in named or min(gaps) <= _slack(case, lines):
        return None
    shown = ", ".join(show(figure, currency) for figure in named[:_MOST_SUMS_SHOWN])
    return (
        f"The attachment names {shown}{' and other sums' * (len(named) > _MOST_SUMS_SHOWN)}, "
        f"but not the {show(line.net, currency)} that the line credits."
    )


def _net_and_gross(lines: list[CreditLine]) -> tuple[Decimal, Decimal]:
    return sum((line.net for line in lines), ZERO), sum((line.gross for line in lines), ZERO)


def _slack(case: Case, lines: list[CreditLine]) -> Decimal:
    """Whoever wrote the attachment may have rounded each line the other way."""
    return case.round.minor(len(lines) * max(1, case.terms.tolerance))
