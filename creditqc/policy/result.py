"""What a check says about a memo. These are the objects that `creditqc.check` returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any

from pydantic_core import core_schema

from creditqc.domain.claims import UNEVIDENCED, Claim, Reading
from creditqc.domain.identity import fingerprint
from creditqc.domain.memo import MAIN_BOOK, CreditLine, Row
from creditqc.domain.money import from_minor
from creditqc.policy.checks import Check
from creditqc.policy.rules import TERMS, TIES
from creditqc.policy.working import Working

SCHEMA_VERSION = 1


class Status(StrEnum):
    """What a person must do with a memo."""

    UNCHECKED = "unchecked"
    HOLD = "hold"
    REVIEW = "review"
    CLEAR = "clear"
    VOID = "void"  # counted apart from the other four


class Recommendation(StrEnum):
    PASS = "PASS"
    HOLD = "HOLD"


class Kind(StrEnum):
    """The kinds of finding."""

    UNREAD = "unread"
    INSTRUCTION = "instruction"
    TOTAL_MISMATCH = "total-mismatch"
    OVER_CREDIT = "over-credit"
    DUPLICATE = "duplicate"
    PRICE_ABOVE = "price-above"
    REUSED_ATTACHMENT = "reused-attachment"
    QUANTITY_DIFFERS = "quantity-differs"
    AMOUNT_DIFFERS = "amount-differs"
    OTHER_PARTY = "other-party"
    SPLIT = "split"
    SELF_APPROVAL = "self-approval"
    AUTHORITY = "authority"
    CUT_OFF = "cut-off"
    MISMATCH = "mismatch"
    MISSING_FACT = "missing-fact"
    IN_DOUBT = "in-doubt"
    ID_REUSED = "id-reused"
    SELF_REVIEW = "self-review"


# These say that a check was not made. To dismiss one is to go without that check.
NOT_CHECKED = (Kind.UNREAD, Kind.MISSING_FACT)


class Name(str):
    """A reason, verdict, tier or rule. Programs may ask it for its `value`, as of an enum."""

    __slots__ = ()

    @property
    def value(self) -> str:
        return str(self)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())


@dataclass(frozen=True, slots=True, kw_only=True)
class LineResult:
    line: int
    invoice: str
    invoice_number: str | None = field(default=None, compare=False)  # if `invoice` is a system's id
    invoice_line: str | None = None
    gross: Decimal
    reason: Name | None  # as read; where there is no reading, as coded
    period_end: date | None
    verdict: Name | None  # None: no rule is breached, but some could not be checked
    amount_at_issue: Decimal | None
    cited: Row | None
    tier_needed: Name | None
    checks: tuple[Check, ...]  # one for each rule in scope
    reading: Reading | None  # None: the columns stood in
    working: Working | None = field(default=None, compare=False)  # for a held line
    plain_claims: tuple[Claim, ...] = ()  # what was plain to a reader that was unsure of the rest

    @property
    def invoice_name(self) -> str:
        return self.invoice_number or self.invoice

    @property
    def credits(self) -> str:
        """As people say it: `INV-7 line 2`. A system's long id for a line tells them nothing."""
        is_plain = self.invoice and self.invoice_line and len(self.invoice_line) <= 12
        return f"{self.invoice_name} line {self.invoice_line}" if is_plain else self.invoice_name

    @property
    def claims(self) -> tuple[Claim, ...]:
        return self.reading.claims if self.reading else self.plain_claims

    @property
    def as_judged(self) -> Reading | None:
        """The reading, with the last day of service where the text gave the first unused day."""
        reading = self.reading
        if reading and reading.period_end and reading.reason != UNEVIDENCED:
            return replace(reading, period_end=self.period_end)
        return reading

    @property
    def held(self) -> bool:
        return self.verdict is not None and self.verdict != TIES

    @property
    def term(self) -> str | None:
        return TERMS[self.verdict] if self.verdict else None

    @property
    def citation(self) -> str | None:
        return self.cited.text if self.cited else None

    @property
    def because(self) -> str | None:
        """The verdict in plain words."""
        return next((check.detail for check in self.checks if check.breached), None)


@dataclass(frozen=True, slots=True)
class Dismissal:
    by: str
    at: datetime
    why: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    id: str  # stays the same while the facts behind the finding do
    kind: Kind
    line: int | None  # None: about the whole memo
    message: str
    rules: tuple[str, ...]  # the matrix cells that it touches
    conflict: bool = False  # two sources contradict one another about those cells
    other_memo: str | None = None
    dismissal: Dismissal | None = None


def finding_id(kind: Kind, book: str, memo: str | None, line: int | None, *facts: object) -> str:
    """Give every fact behind the finding, and no wording: a dismissal lasts as the id does."""
    return f"F-{fingerprint(kind, book, memo, line, *facts)[:16]}"


def in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda found: (found.line or 0, found.kind, found.id)))


def credited(line: CreditLine) -> list[object]:
    """What a line gives, and for what. These facts lie behind any finding on it."""
    return [line.invoice, line.invoice_line, line.reason, line.quantity, line.net, line.gross]


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    source: str
    memo: str | None
    book: str = MAIN_BOOK
    memo_date: date | None = None
    customer: str | None = None
    currency: str | None = None
    net: Decimal | None = None
    tax: Decimal | None = None
    gross: Decimal | None = None
    void: bool = False
    error: str | None = None  # why the memo is unchecked
    lines: tuple[LineResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    out_of_scope: tuple[Name, ...] = ()
    awaits_tier: Name | None = None  # that must approve it, where the policy routes memos
    receipt_id: str | None = None  # set once the result is stored

    @property
    def hold_lines(self) -> list[int]:
        return [line.line for line in self.lines if line.held]

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.dismissal is None]

    @property
    def status(self) -> Status:
        if self.error is not None:
            return Status.UNCHECKED
        if self.void:
            return Status.VOID
        if self.hold_lines:
            return Status.HOLD
        return Status.REVIEW if self.open_findings else Status.CLEAR

    @property
    def recommendation(self) -> Recommendation | None:
        if self.hold_lines:
            return Recommendation.HOLD
        all_tie = self.lines and all(line.verdict == TIES for line in self.lines)
        return Recommendation.PASS if all_tie and self.error is None else None

    @property
    def amount_at_issue_total(self) -> Decimal | None:
        """The signed sum over the held lines whose amounts are known."""
        if self.recommendation is Recommendation.PASS:
            return from_minor(0, self.currency)
        amounts = (line.amount_at_issue for line in self.lines if line.held)
        known = [amount for amount in amounts if amount is not None]
        return sum(known, Decimal(0)) if known else None

    def with_findings(self, findings: Iterable[Finding]) -> "Result":
        """The result with just these findings, in a fixed order."""
        return replace(self, findings=in_order(findings))

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {
            "schema_version": SCHEMA_VERSION,
            "memo": self.memo,
            "source": self.source,
            "currency": self.currency,
            "status": self.status,
            "recommendation": self.recommendation,
            "hold_lines": self.hold_lines,
            "amount_at_issue_total": _text(self.amount_at_issue_total),
            "error": self.error,
            "out_of_scope": list(self.out_of_scope),
            "receipt_id": self.receipt_id,
            "book": self.book,
            "customer": self.customer,
            "net": _text(self.net),
            "tax": _text(self.tax),
            "gross": _text(self.gross),
            "awaits_tier": self.awaits_tier,
            "lines": [_line_json(line) for line in self.lines],
            "findings": [_finding_json(finding) for finding in self.findings],
        }


def _text(value: Decimal | date | None) -> str | None:
    return None if value is None else str(value)


def _line_json(line: LineResult) -> dict[str, Any]:
    return {
        "line": line.line,
        "reason": line.reason,
        "period_end": _text(line.period_end),
        "verdict": line.verdict,
        "term": line.term,
        "amount_at_issue": _text(line.amount_at_issue),
        "citation": line.citation,
        "because": line.because,
        "tier_needed": line.tier_needed,
        "invoice": line.invoice or None,
        "invoice_line": line.invoice_line,
        "working": line.working and line.working.to_json(),
        "claims": [_claim_json(claim) for claim in line.claims],
        "read_by": line.reading and line.reading.by,
    }


def _claim_json(claim: Claim) -> dict[str, Any]:
    return {name: getattr(claim, name) for name in Claim.__slots__}


def _finding_json(finding: Finding) -> dict[str, Any]:
    gone = finding.dismissal
    return {
        "id": finding.id,
        "kind": finding.kind,
        "line": finding.line,
        "message": finding.message,
        "dismissed": gone and {"by": gone.by, "at": gone.at.isoformat(), "why": gone.why},
    }
