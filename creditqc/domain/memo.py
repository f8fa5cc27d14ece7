"""An issued credit memo, with the records that are needed to check it.

None always means *unknown*: the input does not say. Where an input can say that there is none
(no invoice, no attachment, no approver), the value is empty instead. Two memos are equal when their
facts are, wherever and however they were written down.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

MAX_CREDIT_LINES = 2_000
MAIN_BOOK = "main"
SAMPLE_BOOK = "sample"  # the bundled corpus's, which must not mix with real memos


def digest(*parts: object) -> str:
    """The content hash that names texts, memos, requests and findings."""
    text = "\x1f".join(map(str, parts))
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


@lru_cache(maxsize=64)  # one long attachment can back every line of a memo
def _digest_of_words(text: str) -> str:
    return digest(" ".join(text.casefold().split()))


@dataclass(frozen=True, slots=True)
class Row:
    """A row of the source, verbatim. `file` is a ledger's file, and empty for a packet's own."""

    text: str = ""
    number: int = 0
    file: str = ""


NO_ROW = Row()


@dataclass(frozen=True, slots=True)
class Period:
    start: date
    end: date

    def __contains__(self, day: date) -> bool:
        return self.start <= day <= self.end

    def __str__(self) -> str:
        return f"{self.start} to {self.end}"


@dataclass(frozen=True, slots=True, kw_only=True)
class InvoiceLine:
    line: str
    quantity: Decimal | None
    unit_price: Decimal | None
    discount: Decimal = Decimal(0)  # an amount off the whole line
    discount_pct: Decimal | None = None  # a percentage off the line, where one is given
    stated_net: Decimal | None = None  # as billed: after its own discount, before the header's
    stated_tax: Decimal | None = None  # as billed, with any second tax
    sku: str = ""
    item: str = ""
    period: Period | None = None  # a ledger can give each line its own period and rate
    tax_pct: Decimal | None = None
    tax_included: bool | None = False  # the unit price contains the tax
    second_tax_pct: Decimal | None = Decimal(0)  # on the net, and rounded by itself
    withholding_pct: Decimal | None = Decimal(0)  # of the net, kept back by the buyer
    unit: str | None = None
    units_per: Decimal | None = None  # the pieces in one unit
    is_charge: bool = False  # freight or the like, from the header: it shares no header discount
    row: Row = field(default=NO_ROW, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Invoice:
    id: str
    lines: tuple[InvoiceLine, ...]  # two with one number are sources in conflict
    has_all_lines: bool = False  # otherwise their sum says nothing of the whole invoice
    number: str | None = None  # what people call it, where the id is the system's own
    status: str | None = None
    customer: str | None = None
    currency: str | None = None
    issued: date | None = None
    period: Period | None = None
    tax_pct: Decimal | None = None
    discount: Decimal = Decimal(0)  # off the whole invoice, shared among its lines by net
    rounding: Decimal = Decimal(0)
    stated_tax: Decimal | None = None
    stated_total: Decimal | None = None  # net + tax - withholding + rounding
    row: Row = field(default=NO_ROW, compare=False)

    @property
    def name(self) -> str:
        return self.number or self.id


@dataclass(frozen=True, slots=True)
class OcrSpan:
    """Characters of an attachment's text that were recognised in a picture, and how surely."""

    start: int
    end: int
    confidence: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Attachment:
    id: str
    text: str = ""  # an importer leaves a file's empty, for an extractor to fill in
    problem: str | None = None  # why there is no text
    needs_ocr: bool = False  # its text is in pictures, and so is not known until its memo's task
    ocr: tuple[OcrSpan, ...] = ()
    file_digest: str = ""  # the SHA-256 of the original
    file: str = ""  # set when the attachment is a file of its own, and so has no row
    row: Row = field(default=NO_ROW, compare=False)

    @property
    def digest(self) -> str:
        """The same for the same words, however spaced; for a scan or a file with no words, the
        same for the same bytes."""
        by_bytes = self.needs_ocr or not self.text
        return self.file_digest if by_bytes and self.file_digest else _digest_of_words(self.text)


@dataclass(frozen=True, slots=True, kw_only=True)
class CreditLine:
    number: int
    invoice: str  # empty: the line names none
    invoice_line: str | None
    net: Decimal
    tax: Decimal | None = None
    stated_gross: Decimal | None = None
    quantity: Decimal | None = None
    withholding: Decimal | None = Decimal(0)
    rounding: Decimal = Decimal(0)
    unit: str | None = None
    sku: str = ""
    item: str = ""
    agreed_price: Decimal | None = None
    reason: str | None = None  # as coded; the policy says which reasons there are
    period_end: date | None = None
    evidence: tuple[str, ...] | None = None  # attachment ids; empty: the line names none
    row: Row = field(default=NO_ROW, compare=False)

    @property
    def gross(self) -> Decimal:
        """The gross as issued. Where the tax is unknown too, the net is all that can be counted."""
        if self.stated_gross is not None:
            return self.stated_gross
        return self.net + (self.tax or 0) - (self.withholding or 0) + self.rounding


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """Schedule C: the contract's rates and cap."""

    service_credit_pct: Decimal | None = None
    restocking_pct: Decimal | None = None
    goodwill_cap: Decimal | None = None
    rows: Mapping[str, Row] = field(default_factory=dict, compare=False)  # by the figure's name


@dataclass(frozen=True, slots=True, kw_only=True)
class Approval:
    by: str | None = None  # empty: nobody has approved the memo
    role: str | None = None
    tier: str | None = None  # tier-1, tier-2 and so on
    on: date | None = None
    row: Row = field(default=NO_ROW, compare=False)


@dataclass(frozen=True, slots=True)
class Parties:
    """Who issued a memo and who approved it, as far as that is known."""

    issued_by: str | None = None
    approved_by: str | None = None

    def or_else(self, other: "Parties") -> "Parties":
        return Parties(self.issued_by or other.issued_by, self.approved_by or other.approved_by)


@dataclass(frozen=True, slots=True, kw_only=True)
class Memo:
    id: str
    lines: tuple[CreditLine, ...]
    invoices: tuple[Invoice, ...]
    attachments: tuple[Attachment, ...] = ()
    memo_date: date | None = None
    customer: str | None = None
    currency: str | None = None
    issued_by: str | None = None
    approval: Approval = Approval()
    schedule: Schedule = Schedule()
    stated_total: Decimal | None = None
    notes: str = ""
    void: bool = False
    # Sentences on what the importer had to guess or could not bear out. Each becomes a finding.
    doubts: tuple[str, ...] = ()
    packet: str = field(default="", compare=False)  # the packet's text; empty for a ledger's memo
    assumptions: tuple[str, ...] = field(default=(), compare=False)  # taken in reading the input

    @property
    def gross(self) -> Decimal:
        return sum((line.gross for line in self.lines), Decimal(0))

    @property
    def net(self) -> Decimal:
        return sum((line.net for line in self.lines), Decimal(0))

    @property
    def tax(self) -> Decimal | None:
        known = [line.tax for line in self.lines if line.tax is not None]
        return sum(known, Decimal(0)) if len(known) == len(self.lines) else None

    @property
    def parties(self) -> Parties:
        return Parties(self.issued_by, self.approval.by)

    def invoice_of(self, line: CreditLine) -> Invoice | None:
        for invoice in self.invoices:
            if invoice.id == line.invoice:
                return invoice
        return None

    def billed(self, line: CreditLine) -> tuple[InvoiceLine, ...]:
        """The invoice lines that `line` credits: one, unless it is absent or sources conflict."""
        invoice = self.invoice_of(line)
        if invoice is None:
            return ()
        return tuple([billed for billed in invoice.lines if billed.line == line.invoice_line])

    def period_of(self, line: CreditLine) -> Period | None:
        billed, invoice = self.billed(line), self.invoice_of(line)
        return billed[0].period if billed else invoice.period if invoice else None

    def attachments_of(self, line: CreditLine) -> tuple[Attachment, ...]:
        """The line's attachments that are in the log."""
        named = line.evidence or ()
        return tuple([attachment for attachment in self.attachments if attachment.id in named])

    def attachments_by_line(self) -> list[tuple[Attachment, ...]]:
        """`attachments_of` each line, in one pass over the log: a long memo has thousands."""
        naming: dict[str, list[list[Attachment]]] = {}
        found: list[list[Attachment]] = [[] for _ in self.lines]
        for line, own in zip(self.lines, found, strict=True):
            for name in set(line.evidence or ()):
                naming.setdefault(name, []).append(own)
        for attachment in self.attachments:
            for own in naming.get(attachment.id, ()):
                own.append(attachment)
        return list(map(tuple, found))


@dataclass(frozen=True, slots=True)
class Entry:
    """One item in the queue: a memo, or the error that keeps it from being checked."""

    source: str
    memo_id: str | None
    memo: Memo | None = None
    error: str | None = None
    invoices: tuple[str, ...] = ()  # with no memo: the invoices that it seems to credit
    total_gap: bool = False  # the error is that the input does not add up to a total that it states
    book: str = MAIN_BOOK  # the ledger of one entity, within which ids are unique
    named: Parties = Parties()  # with no memo: who seems to have issued and approved it

    @property
    def parties(self) -> Parties:
        return self.memo.parties if self.memo else self.named


@dataclass(frozen=True, slots=True)
class Queue:
    """All that was found in the input, with what the user should know about how it was read."""

    entries: tuple[Entry, ...]
    notices: tuple[str, ...] = ()
    originals: Mapping[str, Path | bytes] = field(default_factory=dict)  # by `file_digest`
