"""Findings about a memo's own figures, dates and approval, and about what its input lacks."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from creditqc.domain.claims import UNEVIDENCED
from creditqc.domain.memo import InvoiceLine
from creditqc.domain.money import Exact, show
from creditqc.policy.amounts.allowed_net import allowed_net
from creditqc.policy.amounts.choosing import ties
from creditqc.policy.amounts.exact import ZERO, product
from creditqc.policy.case import Case, other_currency
from creditqc.policy.checks import Check, State
from creditqc.policy.findings.judged import Judged
from creditqc.policy.names import plain_name, same_person
from creditqc.policy.reasons import NetFormula, ReasonTerms
from creditqc.policy.result import Finding, Kind, credited, finding_id
from creditqc.policy.rules import INVOICE, NET, PERIOD, RULES, TAX, TIER, TIES
from creditqc.policy.rules.period import LACKS_CLOSING_DAY

AMOUNTS = (NET, TAX)
NO_CLOSING_DAY = Check(PERIOD.id, *LACKS_CLOSING_DAY)


def total_mismatch(judged: Judged) -> Iterator[Finding]:
    memo = judged.memo
    if memo.stated_total is not None and memo.stated_total != memo.gross:
        stated, added = show(memo.stated_total, memo.currency), show(memo.gross, memo.currency)
        message = f"The memo states a total of {stated}, and its lines add up to {added}."
        yield judged.finding(Kind.TOTAL_MISMATCH, None, message, (NET,), [memo.stated_total])


def price_above(judged: Judged) -> Iterator[Finding]:
    """With no reason there is no verdict on the net, but none allows more than the full price."""
    for case, _ in judged.lines:
        line = case.line
        if line.reason or case.reason not in (None, UNEVIDENCED) or not line.quantity:
            continue
        most = allowed_net(case, _at_full_price())[0]
        if isinstance(most, Decimal) and line.net > most and not ties(line.net, most, case):
            gap = line.net - most
            shown = show(gap, case.memo.currency)
            message = f"The net is {shown} more than unit price times quantity."
            yield judged.finding(Kind.PRICE_ABOVE, line, message, (NET,), [gap])


@cache
def _at_full_price() -> ReasonTerms:
    return ReasonTerms(net=NetFormula.UNITS)


def in_doubt(judged: Judged) -> Iterator[Finding]:
    """What an importer had to guess could be all that makes the memo tie."""
    for doubt in judged.memo.doubts:
        yield judged.finding(Kind.IN_DOUBT, None, doubt, (), [doubt])


def self_approval(judged: Judged) -> Iterator[Finding]:
    """An export often gives the issuer's login and the approver's full name."""
    signed, issuer = judged.memo.approval, judged.memo.issued_by
    if not (signed.by and issuer) or TIER.id in judged.terms.out_of_scope:
        return
    approver = judged.terms.names_of(signed.by)
    if plain_name(issuer) in approver:
        message = f"{signed.by} both issued and approved the memo."
    elif any(same_person(name, issuer) for name in (signed.by, *approver)):
        message = f"{issuer} issued the memo and {signed.by} approved it. They may be one person."
    else:
        return
    yield judged.finding(Kind.SELF_APPROVAL, None, message, (TIER,), [signed, issuer])


def authority(judged: Judged) -> Iterator[Finding]:
    """The tier that the memo shows must be borne out by the approver's role, and by any roster."""
    memo, signed, terms = judged.memo, judged.memo.approval, judged.terms
    if TIER.id in terms.out_of_scope:
        return
    of_role = [tier for tier, role in terms.roles.items() if role in (signed.role or "").lower()]
    if signed.tier and of_role and signed.tier not in of_role:
        message = f"The memo shows a {signed.role} as {signed.tier}; that role is {of_role[0]}."
        yield judged.finding(Kind.AUTHORITY, None, message, (TIER,), [signed, of_role])
    if not terms.approvers or signed.by == "" or not (signed.by or signed.tier):
        return
    listed = terms.roster_tier(memo)
    if listed is None or (signed.tier and signed.tier != listed):
        message = (
            f"The roster gives {signed.by or 'an unnamed approver'} {listed or 'no tier'} "
            f"on {signed.on or memo.memo_date or 'an unknown day'}"
            + (f", and the memo shows {signed.tier}." if signed.tier else ".")
        )
        facts = [signed, listed, memo.memo_date]
        yield judged.finding(Kind.AUTHORITY, None, message, (TIER,), facts)


def cut_off(judged: Judged) -> Iterator[Finding]:
    dated, signed = judged.memo.memo_date, judged.memo.approval
    if dated is None:
        return
    if signed.on and signed.on < dated and TIER.id not in judged.terms.out_of_scope:
        message = f"The approval, on {signed.on}, is earlier than the memo, dated {dated}."
        yield judged.finding(Kind.CUT_OFF, None, message, (TIER,), [dated, signed])
    for case, _ in judged.lines:
        invoice = case.invoice
        if invoice and (issued := invoice.issued) and dated < issued:
            message = f"The memo, dated {dated}, is earlier than {invoice.name}, issued {issued}."
            yield judged.finding(Kind.CUT_OFF, case.line, message, (INVOICE,), [dated, issued])


def mismatch(judged: Judged) -> Iterator[Finding]:
    memo = judged.memo
    for case, _ in judged.lines:
        line, invoice = case.line, case.invoice
        if invoice is None:
            continue
        theirs, ours = invoice.customer, memo.customer
        if theirs and ours and theirs.casefold() != ours.casefold():
            message = f"Invoice {invoice.name} is to {theirs}, and the memo is to {ours}."
            yield judged.finding(Kind.MISMATCH, line, message, (INVOICE,), [theirs])
        if other_currency(memo, invoice):
            currency = invoice.currency
            message = f"Invoice {invoice.name} is in {currency}, the memo in {memo.currency}."
            yield judged.finding(Kind.MISMATCH, line, message, AMOUNTS, [currency])
        if conflict := _conflict_in_the_record(case):
            how, facts = conflict
            message = f"The record gives {invoice.name} line {line.invoice_line} {how}."
            yield judged.finding(Kind.MISMATCH, line, message, AMOUNTS, facts, conflict=True)


def _conflict_in_the_record(case: Case) -> tuple[str, list[object]] | None:
    """How the record of the invoice line contradicts itself, and the facts that show it."""
    billed = case.stated
    if len(billed) > 1:
        return " and ".join(f"as {way.quantity} x {way.unit_price}" for way in billed), [billed]
    if billed and case.memo.packet and (net := _misfooted(billed[0], case)) is not None:
        stated = billed[0].stated_net or ZERO
        shown = show(stated, case.memo.currency)
        return f"a net of {shown}, which is not its quantity times its unit price", [stated, net]
    return None


def _misfooted(billed: InvoiceLine, case: Case) -> Exact | None:
    """Quantity times price, if the net is not that. A packet has no discounts to explain it."""
    if billed.quantity is None or billed.unit_price is None or billed.stated_net is None:
        return None
    net = product(billed.quantity, billed.unit_price)
    foots = net == billed.stated_net or billed.stated_net in case.round.either_way(net)
    return None if foots else net


def missing_fact(judged: Judged) -> Iterator[Finding]:
    lacking: dict[str, dict[str, None]] = {}
    for case, result in judged.lines:
        # On a held line with no invoice, all that follows from one is lacking too.
        if result.verdict == TIES or (result.held and case.invoice is None):
            continue
        for check in result.checks:
            told_as_unread = check == NO_CLOSING_DAY and case.awaits_reading
            if check.state is State.UNKNOWN and not told_as_unread:
                lacking.setdefault(check.rule, {})[check.detail] = None
    if rules := tuple(sorted(lacking)):
        parts = "; ".join(f"{rule} ({', '.join(lacking[rule])})" for rule in rules)
        message = f"The input lacks what these rules need, so they were not checked: {parts}."
        unchecked = [RULES[rule] for rule in rules]
        yield judged.finding(Kind.MISSING_FACT, None, message, unchecked, [rules])


def undated(judged: Judged) -> Iterator[Finding]:
    if judged.memo.memo_date is None and judged.policy.dated:
        message = (
            "The policy depends on the memo date, which the input lacks; its latest terms apply."
        )
        yield judged.finding(Kind.MISSING_FACT, None, message, (), [])


def unconfirmed_policy(judged: Judged) -> Iterator[Finding]:
    """On any memo that is not held, since its other findings could be dismissed."""
    if judged.terms.confirmed or any(result.held for _, result in judged.lines):
        return
    memo = judged.memo
    facts = judged.policy.digest, memo.customer, tuple(map(credited, memo.lines))
    yield Finding(
        id=finding_id(Kind.IN_DOUBT, judged.book, memo.id, None, *facts),
        kind=Kind.IN_DOUBT,
        line=None,
        message=(
            "The policy holds guesses that nobody has confirmed. Check the lines marked `guess` "
            "in it, then set confirmed = true."
        ),
        rules=(),
    )
