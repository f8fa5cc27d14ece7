"""A settled credit note, with the invoices that it credits, to a memo."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from creditqc.domain.memo import Approval, Attachment, CreditLine, Invoice, InvoiceLine, Memo
from creditqc.domain.money import from_minor, show
from creditqc.importers.documents.model import ZERO, Document, Line, Reference
from creditqc.importers.documents.references import (
    InvoiceIndex,
    Target,
    is_same_item,
    place_line,
    split_line,
)
from creditqc.importers.importer import ImportSettings
from creditqc.importers.invoice_index import Flaw, InvoiceOnFile

_NO_INVOICE = Target("", None)


class MemoBuilder:
    def __init__(self, invoices: Sequence[Document], settings: ImportSettings) -> None:
        self._settings = settings
        self._index = InvoiceIndex(invoices)
        # By identity: two different invoices can have one id, and many notes one long invoice.
        self._invoices = {id(invoice): _invoice(invoice, settings) for invoice in invoices}
        self._billed = {id(invoice): _by_id(invoice.lines) for invoice in invoices}

    def on_file(self, invoice: Document) -> InvoiceOnFile:
        """For a credit that is linked to it later, as by extras, and must share its doubts."""
        return InvoiceOnFile(self._invoices[id(invoice)], tuple(map(Flaw, invoice.doubts)))

    def memo(self, note: Document) -> Memo:
        targets, assumptions = self._index.targets(note)
        placed, split = self._place(note, targets)
        credited = {target.name: target for _, target in placed}.values()
        billed = [target.invoice for target in credited if target.invoice]
        invoices = [self._as_it_stood(invoice, note) for invoice in billed]

        doubts = [*note.doubts, *(doubt for t in credited for doubt in _invoice_doubts(t, note))]
        if split:
            doubts.append(
                "The credit note does not say how it is divided among its invoices, so the "
                "division is a guess."
            )
        assumptions += tuple(text for invoice in billed for text in invoice.assumptions)
        if any(self._was_settled_by(invoice, note) for invoice in billed):
            assumptions += (
                "A paid invoice counts as not yet paid where this credit reduced its balance.",
            )

        attachments = tuple(
            Attachment(id=file.name, file=file.name, file_digest=file_digest(file.data))
            for file in note.files
        )
        same_customer = (i.customer for i in billed if i.customer.is_same(note.customer))
        return Memo(
            id=note.number,
            lines=tuple(self._credit_lines(note, placed)),
            invoices=tuple(invoices),
            attachments=attachments,
            memo_date=note.issued,
            customer=next(same_customer, note.customer).name,
            currency=note.currency,
            approval=Approval(by="", row=note.row) if note.awaits_approval else Approval(),
            stated_total=note.total,
            notes=note.notes,
            void=note.void,
            doubts=tuple(dict.fromkeys(doubts)),
            assumptions=tuple(dict.fromkeys(note.assumptions + assumptions)),
        )

    def _place(
        self, note: Document, targets: list[Target]
    ) -> tuple[list[tuple[Line, Target]], bool]:
        """Each line with its invoice, and whether any had to be divided among several."""
        whole = Line(id="1", net=note.net, tax=note.tax, row=note.row)
        # A line of no value is a remark, or a system's way to list what was not credited.
        lines = [line for line in note.lines if line.net or line.tax] or [whole]
        placed, split = [], False
        for line in lines:
            if line.invoice:
                placed.append((line, self._index.find(Reference(number=line.invoice), note)))
            elif target := place_line(line, targets or [_NO_INVOICE]):
                placed.append((line, target))
            else:
                placed += split_line(line, targets, note.currency) or [(line, targets[0])]
                split = True
        return placed, split

    def _was_settled_by(self, billed: Document, note: Document) -> bool:
        """An export shows today's status, which the credit itself may have helped to make paid."""
        return note.reduced_balance and self._invoices[id(billed)].status == "paid"

    def _as_it_stood(self, billed: Document, note: Document) -> Invoice:
        invoice = self._invoices[id(billed)]
        if self._was_settled_by(billed, note):
            return replace(invoice, status="open" if note.total >= billed.total else "part-paid")
        return invoice

    def _credit_lines(
        self, note: Document, placed: list[tuple[Line, Target]]
    ) -> Iterator[CreditLine]:
        reasons = (self._settings.reason(code) for code in note.reason_codes)
        reason = next(filter(None, reasons), None)
        if reason is None and note.reason_codes:
            reason = self._settings.reason(note.reason_codes[0], note.usual_reason)
        numbers = _line_numbers([line for line, _ in placed])
        for number, (line, target) in zip(numbers, placed, strict=True):
            billed = self._billed[id(target.invoice)] if target.invoice else {}
            link = line.invoice_line or _mirrored(line, billed.get(line.id))
            candidates = [billed[link]] if link in billed else billed.values()
            yield CreditLine(
                number=number,
                invoice=target.name,
                invoice_line=link,
                net=line.net,
                tax=line.tax,
                quantity=_quantity(line) if _counts_units(line, candidates) else None,
                rounding=note.rounding if number == numbers[-1] else ZERO,
                unit=line.unit,
                sku=line.sku,
                item=line.item,
                reason=reason,
                evidence=tuple(file.name for file in note.files) or None,
                row=line.row,
            )


def file_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _invoice(document: Document, settings: ImportSettings) -> Invoice:
    lines = tuple(
        InvoiceLine(
            line=line_id,
            quantity=_quantity(line),
            unit_price=None if line.unit_price is None else line.unit_price.copy_sign(line.net),
            stated_net=line.net,
            stated_tax=None if line.tax_is_shared and _follows_rate(line, document) else line.tax,
            sku=line.sku,
            item=line.item,
            period=line.period,
            tax_pct=line.tax_pct,
            tax_included=line.price_includes_tax,
            unit=line.unit,
            is_charge=line.is_charge,
            row=line.row,
        )
        for line_id, line in _by_id(document.lines).items()
    )
    periods = {line.period for line in lines if not line.is_charge}
    rates = {line.tax_pct for line in lines} or {t.tax_pct for t in document.tax_subtotals}
    return Invoice(
        id=document.id,
        number=document.number,
        lines=lines,
        has_all_lines=bool(lines) and not document.has_more_lines,
        status=settings.status(document.status, document.usual_status) if document.status else None,
        customer=document.customer.name,
        currency=document.currency,
        issued=document.issued,
        period=periods.pop() if len(periods) == 1 else None,
        tax_pct=rates.pop() if len(rates) == 1 else None,
        rounding=document.rounding,
        stated_tax=document.tax,
        stated_total=document.total,
        row=document.row,
    )


def _follows_rate(line: Line, document: Document) -> bool:
    """Whether the rate says all that is known of a shared tax. If so, the odd minor unit that the
    sharing gave to one line is no fact about that line, and must not bind a credit of it."""
    if line.tax is None or line.tax_pct is None:
        return True
    return abs(line.tax - line.net * line.tax_pct / 100) <= from_minor(1, document.currency)


def _by_id(lines: Sequence[Line]) -> dict[str, Line]:
    """Where a producer repeats a line id, the later lines are told apart by their place."""
    named: dict[str, Line] = {}
    for place, line in enumerate(lines, 1):
        named[f"{line.id} ({place})" if line.id in named else line.id] = line
    return named


def _line_numbers(lines: Sequence[Line]) -> list[int]:
    """The document's own numbers, which extras.csv refers to. Other lines follow the highest."""
    own = [int(line.id) if line.id.isdecimal() and len(line.id) < 9 else 0 for line in lines]
    numbers: dict[int, None] = {}
    spare = max(own)
    for number in own:
        if not number or number in numbers:
            number = spare = spare + 1
        numbers[number] = None
    return list(numbers)


def _mirrored(line: Line, billed: Line | None) -> str | None:
    """A note that was copied from its invoice keeps each line's id, item and price. That tells
    apart two lines for one item, which the item alone cannot."""
    if billed is None or not is_same_item(line, billed) or line.period not in (None, billed.period):
        return None
    same_amount = (line.net, _quantity(line)) == (billed.net, _quantity(billed))
    return billed.id if same_amount else None


def _quantity(line: Line) -> Decimal | None:
    """The sign is the net's alone: producers put it on the quantity or on the price."""
    return abs(line.quantity) if line.quantity else None


def _counts_units(line: Line, billed: Iterable[Line]) -> bool:
    if not line.by_amount or line.quantity != 1:
        return True
    return any(line.unit_price == other.unit_price for other in billed)


def _invoice_doubts(target: Target, note: Document) -> Iterator[str]:
    invoice = target.invoice
    if invoice is None:
        return
    yield from invoice.doubts
    if target.has_rival:
        yield f"The input has different invoices with the number {invoice.number}."
    if not invoice.seller.is_same(note.seller):
        yield f"Invoice {invoice.number} is from another seller, {invoice.seller.name}."
    if invoice.net and (invoice.withheld or note.withheld):
        due = Fraction(invoice.withheld) * Fraction(note.net) / Fraction(invoice.net)
        if abs(Fraction(note.withheld) - due) > from_minor(1, note.currency):
            yield (
                f"The credit note withholds {show(note.withheld, note.currency)}, which is not in "
                f"proportion to the {show(invoice.withheld, invoice.currency)} withheld on invoice "
                f"{invoice.number}."
            )
