"""The policy's fixed names: rules, verdicts, terms, and the states that a check can end in."""

from enum import StrEnum


class Rule(StrEnum):
    """The rules, in the order in which they name a verdict."""

    INVOICE = "C-2"
    EVIDENCE = "C-3"
    PERIOD = "C-4"
    REASON = "C-5"
    NET = "C-6"
    TAX = "C-7"
    TIER = "C-8"


class Verdict(StrEnum):
    INVOICE_NOT_CREDITABLE = "INVOICE-NOT-CREDITABLE"
    EVIDENCE_MISSING = "EVIDENCE-MISSING"
    PERIOD_OUTSIDE_INVOICE = "PERIOD-OUTSIDE-INVOICE"
    REASON_NOT_SUPPORTED = "REASON-NOT-SUPPORTED"
    AMOUNT_NOT_RECOMPUTED = "AMOUNT-NOT-RECOMPUTED"
    TAX_TREATMENT_WRONG = "TAX-TREATMENT-WRONG"
    APPROVAL_TIER_INSUFFICIENT = "APPROVAL-TIER-INSUFFICIENT"
    TIES = "TIES"


VERDICTS = {
    Rule.INVOICE: Verdict.INVOICE_NOT_CREDITABLE,
    Rule.EVIDENCE: Verdict.EVIDENCE_MISSING,
    Rule.PERIOD: Verdict.PERIOD_OUTSIDE_INVOICE,
    Rule.REASON: Verdict.REASON_NOT_SUPPORTED,
    Rule.NET: Verdict.AMOUNT_NOT_RECOMPUTED,
    Rule.TAX: Verdict.TAX_TREATMENT_WRONG,
    Rule.TIER: Verdict.APPROVAL_TIER_INSUFFICIENT,
}

TERMS = {
    Verdict.INVOICE_NOT_CREDITABLE: "invoice-status",
    Verdict.EVIDENCE_MISSING: "evidence-log",
    Verdict.PERIOD_OUTSIDE_INVOICE: "service-period",
    Verdict.REASON_NOT_SUPPORTED: "reason-basis",
    Verdict.AMOUNT_NOT_RECOMPUTED: "credit-arithmetic",
    Verdict.TAX_TREATMENT_WRONG: "tax-rule",
    Verdict.APPROVAL_TIER_INSUFFICIENT: "approval-tier",
    Verdict.TIES: "none",
}

# A breach of one of these leaves nothing allowed, whether or not it names the verdict.
FORFEITS = frozenset({Rule.INVOICE, Rule.EVIDENCE, Rule.PERIOD, Rule.TIER})


class State(StrEnum):
    """How one rule came out on one line."""

    OK = "ok"  # checked against the record or a reading, and holds
    REPORTED = "reported"  # holds on the analyst's word alone
    UNKNOWN = "unknown"  # was not or could not be checked
    ABSENT = "absent"  # looked for, and not there
    DISPUTED = "disputed"  # the record or the evidence contradicts the memo
    CONFLICT = "conflict"  # the sources contradict one another


BREACHES = frozenset({State.ABSENT, State.DISPUTED})
