"""Findings that one memo shows by itself. They state facts, and never change a verdict."""

from creditqc.policy.findings import attachments, memo
from creditqc.policy.findings.judged import Judged
from creditqc.policy.result import Finding

FINDERS = (
    attachments.unread,
    attachments.instruction,
    attachments.quantity_differs,
    attachments.amount_differs,
    attachments.other_party,
    memo.total_mismatch,
    memo.price_above,
    memo.in_doubt,
    memo.self_approval,
    memo.authority,
    memo.cut_off,
    memo.mismatch,
    memo.missing_fact,
    memo.undated,
    memo.unconfirmed_policy,
)


def find(judged: Judged) -> list[Finding]:
    return [finding for finder in FINDERS for finding in finder(judged)]
