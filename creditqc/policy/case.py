"""One credit line with everything that the rules ask about it, looked up once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from creditqc.domain.claims import UNEVIDENCED, Claim, Reading, Readings, Unsure
from creditqc.domain.memo import Attachment, CreditLine, Invoice, InvoiceLine, Memo, Period, Row
from creditqc.policy.amounts.allowance import Allowance
from creditqc.policy.amounts.billed import Bill, BilledLine
from creditqc.policy.amounts.exact import Rounder, rounder_for
from creditqc.policy.amounts.taken import UNTOUCHED, Taken, TakenByLine, settles, taken_by
from creditqc.policy.reasons import ReasonTerms
from creditqc.policy.stated import figures_stated
from creditqc.policy.stated.closing_day import closing_day
from creditqc.policy.terms import Terms


class InvoiceAccount:
    """One memo's lines on one invoice, with what it billed and what earlier memos took."""

    def __init__(self, memo: Memo, bill: Bill, earlier: TakenByLine) -> None:
        self.memo, self.bill, self.earlier = memo, bill, earlier

    @cached_property
    def lines(self) -> list[CreditLine]:
        return [line for line in self.memo.lines if line.invoice == self.bill.invoice.id]

    @property
    def taken(self) -> Taken:
        return self.earlier.get(None, UNTOUCHED)

    @cached_property
    def is_settled(self) -> bool:
        return settles(self.lines, self.bill, self.earlier)


@dataclass(slots=True, kw_only=True)
class Case:
    memo: Memo
    line: CreditLine
    terms: Terms
    round: Rounder
    invoice: Invoice | None
    account: InvoiceAccount | None  # None: there is no invoice, or it is in another currency
    stated: tuple[InvoiceLine, ...]  # the invoice line, or several where the record conflicts
    billed: BilledLine | None
    taken: Taken  # from the invoice line, before this credit
    period: Period | None
    attachments: tuple[Attachment, ...]
    needs_evidence: bool
    not_in_log: bool
    offered: Reading | Unsure | None  # what a reader or a person made of the attachments
    reading: Reading | None  # the same, if it is sure and they are all in the log
    claims: tuple[Claim, ...]  # of what was offered, sure or not, if the line rests on evidence
    reason: str | None  # as read; where there is no reading, as coded
    reason_terms: ReasonTerms | None
    period_end: date | None  # as read; where none was read, as entered
    may_close_a_day_sooner: bool  # that day may be the first without service, and not the last with
    figures: tuple[Claim, ...]  # that its formula needs, from the text or from a person
    tier_needed: str | None
    allowed: Allowance = field(init=False)  # the engine works it out from the rest

    @property
    def usable_reading(self) -> Reading | None:
        """The reading, if it establishes a reason: only then can its figures be relied on."""
        return self.reading if self.reading and self.reading.reason != UNEVIDENCED else None

    @property
    def terms_read_or_coded(self) -> ReasonTerms | None:
        return self.reason_terms or self.terms.reasons.get(self.line.reason or "")

    @property
    def awaits_reading(self) -> bool:
        return self.on_the_analysts_word and self.needs_evidence and bool(self.attachments)

    @property
    def on_the_analysts_word(self) -> bool:
        return self.reading is None and not self.terms.coding_stands

    @property
    def needs_no_invoice(self) -> bool:
        """The line names none, and its reason allows that. An attachment that establishes
        nothing is a fault of the evidence, and does not make the invoice wanting too."""
        if self.line.invoice:
            return False
        reason = self.terms_read_or_coded
        return reason is not None and reason.invoice == "optional"

    @property
    def nothing_billed(self) -> bool:
        if self.invoice is None:
            return not self.needs_no_invoice
        return self.line.invoice_line is not None and not self.stated

    def row_quoting(self, quote: str) -> Row:
        """The row of the attachment that has these words, or else of the first."""
        quoted = [attachment for attachment in self.attachments if quote in attachment.text]
        return next((found.row for found in (*quoted, *self.attachments)), self.line.row)

    def row_of_the_reason(self) -> Row:
        if self.not_in_log:
            return self.line.row
        return self.row_quoting(self.reading.reason_quote if self.reading else "")


def other_currency(memo: Memo, invoice: Invoice | None) -> bool:
    return bool(invoice and invoice.currency and invoice.currency != memo.currency)


def open_cases(
    memo: Memo, terms: Terms, readings: Readings, earlier: Iterable[Taken] = ()
) -> Iterator[Case]:
    """A case for each line, in order. The memo's own lines count as earlier credits too."""
    rounder = rounder_for(memo.currency, terms.rounding)
    taken = {(before.invoice, before.line): before for before in earlier}
    accounts = {
        invoice.id: InvoiceAccount(
            memo,
            Bill(invoice, rounder),
            {number: before for (name, number), before in taken.items() if name == invoice.id},
        )
        for invoice in memo.invoices
        if not other_currency(memo, invoice)
    }
    last_on = {(line.invoice, line.invoice_line): line for line in memo.lines}
    for line, attachments in zip(memo.lines, memo.attachments_by_line(), strict=True):
        place = line.invoice, line.invoice_line
        before = UNTOUCHED if line.invoice_line is None else taken.get(place, UNTOUCHED)
        offered, account = readings.get(line.number), accounts.get(line.invoice)
        case = _open(memo, line, attachments, terms, rounder, offered, account, before)
        if case.billed and line is not last_on[place]:
            coded = terms.reasons.get(line.reason or "")
            taken[place] = before + taken_by(memo, line, case.billed.source, coded)
        yield case


def _open(
    memo: Memo,
    line: CreditLine,
    attachments: tuple[Attachment, ...],
    terms: Terms,
    rounder: Rounder,
    offered: Reading | Unsure | None,
    account: InvoiceAccount | None,
    taken: Taken,
) -> Case:
    logged = {attachment.id for attachment in attachments}
    not_in_log = line.evidence is not None and not (logged and logged == set(line.evidence))
    reading = offered if isinstance(offered, Reading) and not not_in_log else None
    needs_evidence = terms.needs_evidence(line.reason)
    if terms.coding_stands or not needs_evidence:
        reason = line.reason
    elif not_in_log:
        reason = UNEVIDENCED
    else:
        reason = terms.reason_for(reading.reason, line.reason) if reading else line.reason
    reason_terms = terms.reasons.get(reason or "")
    billed = account.bill.line(line.invoice_line) if account else None
    invoice = account.bill.invoice if account else memo.invoice_of(line)
    stated = (billed.source,) if billed else memo.billed(line)
    period = stated[0].period if stated else invoice.period if invoice else None
    closed, may_be_sooner = closing_day(line, attachments, terms, reason_terms, reading)
    figures: tuple[Claim, ...] = ()
    if reason_terms and reason_terms.figures_needed:
        some = _is_for_some_units(line, stated, reading)
        figures = figures_stated(reason_terms, attachments, offered, period, some_units_only=some)
    return Case(
        memo=memo,
        line=line,
        terms=terms,
        round=rounder,
        invoice=invoice,
        account=account,
        stated=stated,
        billed=billed,
        taken=taken,
        period=period,
        attachments=attachments,
        needs_evidence=needs_evidence,
        not_in_log=not_in_log,
        offered=offered,
        reading=reading,
        claims=offered.claims if offered and needs_evidence else (),
        reason=reason,
        reason_terms=reason_terms,
        period_end=closed,
        may_close_a_day_sooner=may_be_sooner,
        figures=figures,
        tier_needed=terms.tier_needed(memo, line, reason_terms),
    )


def _is_for_some_units(
    line: CreditLine, stated: tuple[InvoiceLine, ...], reading: Reading | None
) -> bool:
    """As many as the evidence counts, which is fewer than were billed."""
    counted = reading.quantity if reading else None
    billed = stated[0].quantity if stated else None
    return counted is not None and billed is not None and line.quantity == counted < billed
