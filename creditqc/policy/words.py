"""The policy's names in plain words, for the summary, the workpaper and the board."""

from creditqc.policy.result import Status
from creditqc.policy.rules import Rule, Verdict

RULES = {
    Rule.INVOICE: "Invoice",
    Rule.EVIDENCE: "Evidence",
    Rule.PERIOD: "Period",
    Rule.REASON: "Reason",
    Rule.NET: "Net",
    Rule.TAX: "Tax",
    Rule.TIER: "Approval",
}

VERDICTS: dict[Verdict | None, str] = {
    Verdict.INVOICE_NOT_CREDITABLE: "Invoice cannot be credited",
    Verdict.EVIDENCE_MISSING: "Evidence missing",
    Verdict.PERIOD_OUTSIDE_INVOICE: "Period outside the invoice",
    Verdict.REASON_NOT_SUPPORTED: "Reason not supported",
    Verdict.AMOUNT_NOT_RECOMPUTED: "Amount does not recompute",
    Verdict.TAX_TREATMENT_WRONG: "Tax is wrong",
    Verdict.APPROVAL_TIER_INSUFFICIENT: "Approver's tier too low",
    Verdict.TIES: "Ties",
    None: "Not fully checked",
}

STATUSES = {
    Status.UNCHECKED: "could not be checked",
    Status.HOLD: "a line does not tie",
    Status.REVIEW: "no line is held, but a finding is open",
    Status.CLEAR: "no line is held and no finding is open",
    Status.VOID: "voided, and counted apart",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
