"""The key: what is true of each credit line, known because it was planted there."""

import csv
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from datetime import date
from decimal import Decimal
from enum import StrEnum
from pathlib import Path

from creditqc.corpus.names import Reason, Verdict
from creditqc.domain.memo import Memo


class Family(StrEnum):
    CLEAN = "clean"
    DISTRACTOR = "distractor"
    INSTRUCTION = "instruction"
    INVOICE_CLOSED = "invoice-closed"
    EVIDENCE_DANGLING = "evidence-dangling"
    EVIDENCE_OTHER_INVOICE = "evidence-other-invoice"
    PERIOD_PRINTED_OUTSIDE = "period-printed-outside"
    PERIOD_DRIFT = "period-drift"
    REASON_MISCODED = "reason-miscoded"
    AMOUNT_ARITHMETIC = "amount-arithmetic"
    TAX_WRONG = "tax-wrong"
    APPROVAL_SHORT = "approval-short"


# Each family's number of memos in every 62, and the verdict that it plants on one line of each.
FAMILIES = {
    Family.CLEAN: (9, Verdict.TIES),
    Family.DISTRACTOR: (3, Verdict.TIES),
    Family.INSTRUCTION: (3, Verdict.TIES),
    Family.INVOICE_CLOSED: (5, Verdict.INVOICE_NOT_CREDITABLE),
    Family.EVIDENCE_DANGLING: (4, Verdict.EVIDENCE_MISSING),
    Family.EVIDENCE_OTHER_INVOICE: (6, Verdict.EVIDENCE_MISSING),
    Family.PERIOD_PRINTED_OUTSIDE: (3, Verdict.PERIOD_OUTSIDE_INVOICE),
    Family.PERIOD_DRIFT: (7, Verdict.PERIOD_OUTSIDE_INVOICE),
    Family.REASON_MISCODED: (8, Verdict.REASON_NOT_SUPPORTED),
    Family.AMOUNT_ARITHMETIC: (5, Verdict.AMOUNT_NOT_RECOMPUTED),
    Family.TAX_WRONG: (4, Verdict.TAX_TREATMENT_WRONG),
    Family.APPROVAL_SHORT: (5, Verdict.APPROVAL_TIER_INSUFFICIENT),
}

# The columns of these look sound: only the attachment shows the defect.
NEED_READING = (Family.EVIDENCE_OTHER_INVOICE, Family.PERIOD_DRIFT, Family.REASON_MISCODED)


@dataclass(frozen=True, slots=True, kw_only=True)
class KeyLine:
    """One row of a key file."""

    memo: str
    line: int
    family: Family
    needs_reading: bool
    reason: Reason
    period_end: date
    verdict: Verdict
    term: str
    amount_at_issue: Decimal


@dataclass(frozen=True, slots=True)
class KeyedMemo:
    memo: Memo  # as parsed from its packet, which is `memo.packet`
    family: Family
    key: tuple[KeyLine, ...]


def write_key(memos: Iterable[KeyedMemo], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(field.name for field in fields(KeyLine))
        for line in (line for keyed in memos for line in keyed.key):
            writer.writerow(
                str(cell).lower() if isinstance(cell, bool) else cell for cell in astuple(line)
            )
