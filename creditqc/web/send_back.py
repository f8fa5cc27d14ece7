"""A first draft of the reason for sending a memo back: what is wrong, and what to put right."""

from collections import defaultdict
from collections.abc import Iterator

from creditqc.domain.claims import Field, claims_on
from creditqc.policy.result import Kind, LineResult, Result
from creditqc.policy.rules import EVIDENCE, INVOICE, NET, PERIOD, REASON, TAX, TIER

PLACES_TOLD = 3

_FOR_VERDICT: dict[str | None, str] = {
    INVOICE.verdict: "Name an invoice that the policy allows to be credited, or cancel the credit.",
    EVIDENCE.verdict: "Attach evidence that this credit is due, or cancel it.",
    PERIOD.verdict: "Credit the invoice that it belongs to, or attach evidence for this one.",
    REASON.verdict: "Correct the reason code, or attach evidence for the one used.",
    NET.verdict: "Correct the credit, or attach evidence for its amount.",
    TAX.verdict: "Correct the tax.",
    TIER.verdict: "Have it approved by someone who may approve it.",
}
# The other findings ask the reviewer to look, and nothing of the issuer until then.
_FOR_FINDING = {
    Kind.TOTAL_MISMATCH: "Make the total and the lines agree.",
    Kind.OVER_CREDIT: "Reduce the credit to what is left, or cancel it.",
    Kind.DUPLICATE: "Cancel the repeat, or say how the two differ.",
    Kind.PRICE_ABOVE: "Credit it at the price that was billed.",
    Kind.REUSED_ATTACHMENT: "Attach this credit's own evidence.",
    Kind.QUANTITY_DIFFERS: "Correct the quantity, or attach evidence for it.",
    Kind.AMOUNT_DIFFERS: "Correct the amount, or attach evidence for it.",
    Kind.OTHER_PARTY: "Check the customer, and attach their own evidence.",
    Kind.SPLIT: "Have the credits approved together.",
    Kind.SELF_APPROVAL: "Have someone else approve it.",
    Kind.AUTHORITY: _FOR_VERDICT[TIER.verdict],
    Kind.ID_REUSED: "Give each memo its own number.",
}

Said = tuple[int | None, str | None]  # the line, if it is about one, and a sentence


def draft(result: Result, may_approve: str) -> str:
    """`may_approve` is who may, where the policy names its approvers."""
    by_place: dict[str, list[str]] = defaultdict(list)
    for line, words in (*_of_holds(result, may_approve), *_of_findings(result)):
        if words:
            by_place[f"Line {line}: " if line else ""].append(f"{words.rstrip('.')}.")
    told = [place + " ".join(dict.fromkeys(sentences)) for place, sentences in by_place.items()]
    more = [f"And {len(told) - PLACES_TOLD:,} more."] if told[PLACES_TOLD:] else []
    return " ".join(told[:PLACES_TOLD] + more)


def _of_holds(result: Result, may_approve: str) -> Iterator[Said]:
    held = [line for line in result.lines if line.held]
    breached = {check.rule for line in held for check in line.checks if check.breached}
    if may_approve and TIER.id in breached:
        # A tier is the policy file's own idea, and means nothing to an issuer.
        yield None, f"It needs the approval of {may_approve}."
        held = [line for line in held if line.verdict != TIER.verdict]
    for line in held:
        for words in (line.because, _other_invoices(line), _FOR_VERDICT.get(line.verdict)):
            yield line.line, words


def _other_invoices(line: LineResult) -> str | None:
    named = dict.fromkeys(claim.value for claim in claims_on(Field.INVOICE, line.claims))
    others = " and ".join(f'"{name}"' for name in named if name and name != line.invoice)
    if line.verdict == EVIDENCE.verdict and line.invoice and others:
        return f"The evidence names {others}, but the line credits {line.invoice_name}."
    return None


def _of_findings(result: Result) -> Iterator[Said]:
    for finding in result.open_findings:
        if finding.kind is not Kind.UNREAD:
            yield finding.line, finding.message
            yield finding.line, _FOR_FINDING.get(finding.kind)
    yield None, result.error
