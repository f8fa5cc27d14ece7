"""The policy's names in plain words, for the summary, the workpaper and the board."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from creditqc.domain.claims import Channel
from creditqc.policy.result import NOT_CHECKED, Finding, Kind, Result, Status
from creditqc.policy.rules import RULES, TIES

VERDICTS: dict[str | None, str] = {
    **{rule.verdict: rule.wording for rule in RULES.values()},
    TIES: "Ties",
    None: "Not fully checked",
}

FINDINGS = {
    Kind.UNREAD: "Attachment not read",
    Kind.INSTRUCTION: "Instruction in the text",
    Kind.TOTAL_MISMATCH: "Total does not add up",
    Kind.OVER_CREDIT: "More credited than billed",
    Kind.DUPLICATE: "Duplicate",
    Kind.PRICE_ABOVE: "Above the billed price",
    Kind.REUSED_ATTACHMENT: "Attachment reused",
    Kind.QUANTITY_DIFFERS: "Quantity differs",
    Kind.AMOUNT_DIFFERS: "Amount differs",
    Kind.OTHER_PARTY: "Evidence about another customer",
    Kind.SPLIT: "Split across lines",
    Kind.SELF_APPROVAL: "Approved by its issuer",
    Kind.AUTHORITY: "Approver's authority",
    Kind.CUT_OFF: "Dates out of order",
    Kind.MISMATCH: "Records disagree",
    Kind.MISSING_FACT: "Facts missing",
    Kind.IN_DOUBT: "Input in doubt",
    Kind.ID_REUSED: "Memo id used twice",
    Kind.SELF_REVIEW: "Reviewed by its issuer or approver",
}
CHANNELS = {
    Channel.COLUMNS: "the export's columns",
    Channel.KEYWORDS: "keywords",
    Channel.LOCAL: "the local model",
    Channel.CALL: "a model call",
    Channel.REUSED: "a reused reply",
    Channel.PERSON: "a person",
}
STATUSES = {
    Status.UNCHECKED: "could not be checked",
    Status.HOLD: "a line does not tie",
    Status.REVIEW: "no line is held, but a finding is open",
    Status.CLEAR: "no line is held and no finding is open",
    Status.VOID: "voided, and counted apart",
}
NOT_FULLY_CHECKED = "an unread attachment or a missing fact was dismissed, so a check was not made"


def not_fully_checked(result: Result) -> bool:
    """Its status is `clear`, but no page or report for people may simply call it that."""
    return result.status is Status.CLEAR and any(f.kind in NOT_CHECKED for f in result.findings)


def status_of(result: Result) -> str:
    return "not fully checked" if not_fully_checked(result) else result.status


def why_status(result: Result) -> str:
    return NOT_FULLY_CHECKED if not_fully_checked(result) else STATUSES[result.status]


class LineOutcome(NamedTuple):
    state: str  # a status, or `unknown`
    label: str


def line_outcomes(result: Result) -> dict[int, LineOutcome]:
    """By line. One whose columns tie is not said to tie while its evidence is unread."""
    flagged = {finding.line for finding in result.open_findings}
    unread = {finding.line: finding for finding in result.findings if finding.kind is Kind.UNREAD}
    unchecked = result.status is Status.UNCHECKED
    outcomes = {}
    for line in result.lines:
        if line.held:
            outcome = LineOutcome("hold", VERDICTS[line.verdict])
        elif unchecked:
            outcome = LineOutcome("unchecked", "Not checked")
        elif line.line in unread and unread[line.line].dismissal:
            outcome = LineOutcome("unknown", "Attachment not read")
        elif line.line in unread:
            outcome = LineOutcome("review", "Waits for a reading")
        elif line.verdict is None:
            outcome = LineOutcome("unknown", VERDICTS[None])
        elif line.line in flagged:
            outcome = LineOutcome("review", "Ties, but a finding is open")
        else:
            outcome = LineOutcome("clear", VERDICTS[TIES])
        outcomes[line.line] = outcome
    return outcomes


def message_of(finding: Finding) -> str:
    """To follow its title, which an unread line's message would only say again."""
    if finding.kind is not Kind.UNREAD:
        return finding.message
    why = finding.message.removeprefix("The attachment was not read: ")
    return why[:1].upper() + why[1:].removesuffix(" The line's own columns stand in.")


def rule_names(rules: Iterable[str]) -> str:
    return ", ".join(f"{rule} ({RULES[rule].title.lower()})" for rule in sorted(rules))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(amount: Decimal | None) -> str:
    return "unknown" if amount is None else f"${amount:,.2f}" if amount >= 1 else f"${amount:.4f}"
