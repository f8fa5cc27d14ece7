"""A memo's source as the memo page draws it, with the cited rows and the reader's quotes marked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from creditqc.domain.memo import NO_ROW, Memo, Row
from creditqc.domain.money import plain, show
from creditqc.importers.packets.panels import FREE_TEXT, Panel, split_packets
from creditqc.policy.result import Result
from creditqc.web.marking import TextSpan, spans

RowKey = tuple[str, int, str]


class RowShape(StrEnum):
    HEADING = "heading"
    TABLE = "table"  # keeps its columns
    PROSE = "prose"  # may wrap
    BLANK = "blank"


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownRow:
    shape: RowShape
    spans: tuple[TextSpan, ...]
    number: int | None = None  # in its file
    anchor: str | None = None
    cited_by: tuple[int, ...] = ()  # credit lines
    gloss: str = ""  # what a ledger's row was read as, since it stands without its header


class SourceView:
    def __init__(self, memo: Memo, result: Result) -> None:
        self._memo = memo
        self._used = {row for line in result.lines if line.working for row in line.working.rows}
        self._shown: dict[RowKey, ShownRow] = {}
        self._cited: dict[RowKey, list[int]] = defaultdict(list)
        self._quotes: dict[str, list[str]] = defaultdict(list)  # by attachment
        for line, judged in zip(memo.lines, result.lines, strict=False):  # void: none is judged
            if judged.cited:
                self._cited[self._place(judged.cited)].append(line.number)
            for name in line.evidence or ():
                reading = judged.reading
                self._quotes[name] += [reading.reason_quote, reading.date_quote] if reading else []
        self.rows = list(self._packet() if memo.packet else self._ledger())

    def find(self, row: Row) -> ShownRow:
        """How one of the memo's rows is drawn."""
        return self._shown.get(self._place(row)) or _unnumbered(RowShape.PROSE, row.text)

    def _place(self, row: Row) -> RowKey:
        """In a file written on one line, rows that differ can share a number."""
        return row.file, row.number, "" if self._memo.packet else row.text

    def _packet(self) -> Iterator[ShownRow]:
        memo = self._memo
        lines = memo.packet.split("\n")
        panels = next(split_packets(memo.packet, "")).panels
        # Rows are numbered in their file, where other text may come before the packet.
        own = memo.lines[0].row
        at = next(n for n, text in panels[Panel.CREDITS].lines if text.strip() == own.text.strip())
        before = own.number - at
        headings = {1, *(body.heading for body in panels.values())}
        wrapping = (Panel.HEADER, Panel.APPROVAL, Panel.EVIDENCE, *FREE_TEXT)
        prose = {n for name in wrapping if name in panels for n, _ in panels[name].lines}
        attachments = {paper.row.number - before: paper for paper in memo.attachments}

        numbered = enumerate(lines, 1)
        for number, text in numbered:
            quotes = []
            if attachment := attachments.get(number):
                quotes = self._quotes[attachment.id]
                carried_on = attachment.row.text.count("\n")
                while carried_on:
                    _, more = next(numbered)
                    text += f"\n{more}"
                    carried_on -= bool(more.strip())
            if number in headings:
                shape = RowShape.HEADING
            elif not text.strip():
                shape = RowShape.BLANK
            else:
                shape = RowShape.PROSE if number in prose else RowShape.TABLE
            yield self._row(Row(text, number + before), shape, quotes)

    def _ledger(self) -> Iterator[ShownRow]:
        memo = self._memo
        billed = [billed.row for line in memo.lines for billed in memo.billed(line)]
        every_line = (line.row for invoice in memo.invoices for line in invoice.lines)
        billed += [row for row in every_line if row in self._used]
        # An invoice's own row is only its first line's, which this memo may not credit.
        records = [
            bill.row
            for bill in memo.invoices
            if self._place(bill.row) in self._cited or bill.row in self._used
        ]
        glosses = dict(_glosses(memo))
        for title, rows in (
            ("Credits", [*(line.row for line in memo.lines), memo.approval.row]),
            ("Invoices", [*records, *billed]),
        ):
            file = None
            for row in sorted(set(rows) - {NO_ROW}, key=lambda row: (row.file, row.number)):
                if row.file != file:
                    yield _unnumbered(RowShape.HEADING, f"{title}: {(file := row.file)}")
                yield self._row(row, RowShape.PROSE, gloss=glosses.get(row, ""))
        file = None
        for attachment in memo.attachments:
            if attachment.row != NO_ROW and attachment.id in self._quotes:
                if attachment.row.file != file:
                    yield _unnumbered(
                        RowShape.HEADING, f"Evidence: {(file := attachment.row.file)}"
                    )
                quotes = self._quotes[attachment.id]
                yield self._row(attachment.row, RowShape.PROSE, quotes, text=attachment.text)

    def _row(
        self, row: Row, shape: RowShape, quotes: Iterable[str] = (), gloss: str = "", text: str = ""
    ) -> ShownRow:
        place = self._place(row)
        shown = ShownRow(
            shape=shape,
            spans=spans(text or row.text, quotes),
            number=row.number,
            anchor=None if place in self._shown else f"row-{len(self._shown) + 1}",
            cited_by=tuple(self._cited.get(place, ())),
            gloss=gloss,
        )
        self._shown.setdefault(place, shown)
        return shown


def _glosses(memo: Memo) -> Iterator[tuple[Row, str]]:
    def told(title: str, **facts: object) -> str:
        known = (
            f"{name.replace('_', ' ')} {fact}" for name, fact in facts.items() if fact is not None
        )
        return " · ".join([title, *known])

    def amount(value: Decimal | None) -> str | None:
        return None if value is None else show(value, memo.currency)

    def percent(value: Decimal | None) -> str | None:
        return None if value is None else f"{plain(value)}%"

    for record in memo.invoices:
        yield (
            record.row,
            told(record.number or record.id, status=record.status, issued=record.issued),
        )
    for line in memo.lines:
        net, tax = amount(line.net), amount(line.tax)
        yield line.row, told(f"Line {line.number}", net=net, tax=tax, period_end=line.period_end)
        invoice = memo.invoice_of(line)
        for billed in memo.billed(line):
            gloss = told(
                f"{(invoice and invoice.number) or line.invoice} line {billed.line}",
                status=invoice and invoice.status,
                period=billed.period,
                quantity=billed.quantity and plain(billed.quantity),
                unit_price=amount(billed.unit_price),
                discount=amount(billed.discount or None) or percent(billed.discount_pct or None),
                tax_rate=percent(billed.tax_pct),
            )
            yield billed.row, gloss


def _unnumbered(shape: RowShape, text: str) -> ShownRow:
    return ShownRow(shape=shape, spans=(TextSpan(text),))
