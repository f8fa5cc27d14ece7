"""Credit rows to memos."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from creditqc.domain.memo import MAX_CREDIT_LINES, Approval, CreditLine, Entry, Memo, Schedule
from creditqc.domain.money import apportion, show
from creditqc.errors import InputError
from creditqc.importers.ledger.invoices import Invoices
from creditqc.importers.ledger.lines import numbered, without_text_rows
from creditqc.importers.mapping import Mapping
from creditqc.importers.tables.record import Record, agreed, agreed_money, parties_in
from creditqc.importers.values.words import is_line_number, split_names

_NEGATIVE = "Credits are negative in this export, which is read as a sign convention."
_SHARED_TAX = "The tax is given for a whole memo, and is shared among its lines by their nets."
_NO_LINES = "The export has no lines for this memo, so its total stands as one line."
_IF_A_COMMENT = (
    ". If such rows are comments, name the columns of a line's figures in [credits] of a mapping, "
    'as in skip_if_empty = ["Quantity", "Price", "Amount"]'
)
# Memos are taken to be negative where they outnumber the positive ones by this much.
_CLEAR_MAJORITY = 4


class Credits:
    """Builds memos from credit rows. linking.py gives them their invoices."""

    def __init__(
        self,
        source: str,
        rows: list[Record],
        invoices: Invoices,
        mapping: Mapping,
        assumptions: Sequence[str],  # taken for the whole ledger
    ) -> None:
        self._source, self._invoices, self._mapping = source, invoices, mapping
        self._memos = _by_memo(rows)
        negative = mapping.sign == "negative" if mapping.sign else _mostly_negative(self._memos)
        self._sign = -1 if negative else 1
        self._assumptions = (*assumptions, *([_NEGATIVE] if negative else []))

    def entries(self) -> Iterator[Entry]:
        """An entry for each memo, where its first row stands, and for each row of no memo."""
        for rows in self._memos:
            memo_id = rows[0]["memo"]
            try:
                yield Entry(self._source, memo_id, self._memo(rows))
            except InputError as error:
                invoices, named = self._named_in(rows), parties_in(rows)
                yield Entry(self._source, memo_id, error=str(error), invoices=invoices, named=named)

    def _named_in(self, rows: list[Record]) -> tuple[str, ...]:
        """The invoices that unreadable rows seem to credit. Their cells may have slipped."""
        names = [row["invoice"] for row in rows if "invoice" not in row.spoilt]
        for row in rows:
            if "invoice" in row.spoilt:
                cells = (cell.strip(' "') for cell in re.split(r"[,;\t|]", row.row.text))
                names += [cell for cell in cells if self._invoices.by_name.called(cell)]
        return tuple(dict.fromkeys(filter(None, names)))

    def _memo(self, rows: list[Record]) -> Memo:
        _check_rows(rows)
        currency, assumed = self._currency(rows)
        figured = without_text_rows(rows) if self._mapping.tables[0].fill_down else rows
        lines = [self._line(row, number, currency) for number, row in numbered(figured)]
        if sum(line.gross for line in lines) < 0 or sum(line.net for line in lines) < 0:
            raise self._wrong_sign(figured)
        doubts = [_NO_LINES] if rows[0].heading == rows[0].row else []
        if (tax := self._signed(agreed_money(rows, "memo_tax", currency))) is not None:
            if all(line.tax is None for line in lines):
                shares = apportion(tax, [line.net for line in lines], currency)
                lines = [replace(line, tax=s) for line, s in zip(lines, shares, strict=True)]
                assumed += [_SHARED_TAX] if tax and len(lines) > 1 else []
            elif (summed := sum((x.tax for x in lines if x.tax), Decimal(0))) != tax:
                stated, added = show(tax, currency), show(summed, currency)
                doubts.append(f"The memo states tax of {stated}, but its lines have {added}.")
        return Memo(
            id=rows[0]["memo"],
            lines=tuple(lines),
            invoices=(),
            memo_date=agreed(rows, "memo_date"),
            customer=agreed(rows, "customer"),
            currency=currency,
            issued_by=agreed(rows, "issued_by"),
            approval=_approval(rows),
            schedule=_schedule(rows, currency),
            stated_total=self._signed(agreed_money(rows, "memo_total", currency)),
            notes="\n".join(dict.fromkeys(row["note"] for row in rows if row["note"])),
            void=bool(agreed(rows, "void", empty_counts=True)),
            doubts=tuple(doubts),
            assumptions=(*self._assumptions, *assumed),
        )

    def _currency(self, rows: list[Record]) -> tuple[str | None, list[str]]:
        """The memo's currency, and what was assumed to find it."""
        if stated := agreed(rows, "currency"):
            return stated, []
        found = (b for row in rows for b in self._invoices.by_name.called(row["invoice"] or ""))
        codes = sorted({billed.invoice.currency for billed in found if billed.invoice.currency})
        if len(codes) > 1:
            raise rows[0].error(
                f"no currency is given, and the invoices are in {' and '.join(codes)}"
            )
        currency = codes[0] if codes else self._mapping.currency
        if currency is None:
            return None, []
        whose = "mapping" if currency == self._mapping.currency else "invoice"
        return currency, [f"Where a credit names no currency, it is taken from the {whose}."]

    def _line(self, row: Record, number: int, currency: str | None) -> CreditLine:
        net, tax, gross, rounding = (
            self._signed(row.money(column, currency))
            for column in ("net", "tax", "gross", "rounding")
        )
        if net is None:
            is_bare = not (tax or gross or row["quantity"])
            raise row.error(f"net is empty{_IF_A_COMMENT if is_bare else ''}")
        # Systems print what is withheld with either sign. It always runs against the net.
        withholding = (row.money("withholding", currency) or Decimal(0)).copy_abs()
        withholding = -withholding if net < 0 else withholding
        if "tax" not in row and gross is not None:
            tax = gross - net + withholding - (rounding or 0)
        if tax and net * tax < 0:
            raise row.error("net and tax have opposite signs")
        quantity = row["quantity"]
        if quantity is not None and (self._sign < 0 or net < 0):
            quantity = quantity.copy_abs()
        if quantity is not None and quantity <= 0:
            raise row.error(f"quantity is {quantity:f}; it must be more than zero")
        return CreditLine(
            number=number,
            invoice=row["invoice"] or "",
            invoice_line=self._invoice_line(row),
            net=net,
            tax=tax,
            stated_gross=gross,
            quantity=quantity,
            withholding=withholding,
            rounding=rounding or Decimal(0),
            unit=row["unit"],
            sku=row["sku"] or "",
            item=row["item"] or "",
            agreed_price=row.money("agreed_price", currency, exact=True),
            reason=row["reason"],
            period_end=row["period_end"],
            evidence=split_names(row["evidence"]) if "evidence" in row else None,
            row=row.row,
        )

    def _invoice_line(self, row: Record) -> str | None:
        """A line's own id is of no use where the invoices' lines are only numbered in order."""
        named: str | None = row["invoice_line"]
        return named if named and (self._invoices.have_line_ids or is_line_number(named)) else None

    def _signed(self, amount: Decimal | None) -> Decimal | None:
        """The amount as a credit counts it: positive, unless it is a deduction."""
        return amount and amount * self._sign

    def _wrong_sign(self, rows: list[Record]) -> InputError:
        theirs, others = ("positive", "negative") if self._sign < 0 else ("negative", "positive")
        return rows[0].error(
            f"the memo's total is {theirs}, but credits in this file are read as {others}. "
            f'If they are {theirs}, put sign = "{theirs}" in [credits] of a mapping'
        )


def _by_memo(records: list[Record]) -> list[list[Record]]:
    memos: dict[str | int, list[Record]] = {}
    above = None
    for at, record in enumerate(records):
        # A row with no id may go on from the row above, as under a merged cell.
        goes_on = "memo" in record and (record["line"] not in (None, "1") or "line" not in record)
        above = record["memo"] or above
        memos.setdefault(record["memo"] or (above if goes_on else None) or at, []).append(record)
    return list(memos.values())


def _mostly_negative(memos: list[list[Record]]) -> bool:
    totals = [sum(r[c].value for r in rows for c in ("net", "tax") if r[c]) for rows in memos]
    negative, positive = sum(total < 0 for total in totals), sum(total > 0 for total in totals)
    return negative >= max(1, _CLEAR_MAJORITY * positive)


def _check_rows(rows: list[Record]) -> None:
    if len(rows) > MAX_CREDIT_LINES:
        raise rows[0].error(f"the memo is over the limit of {MAX_CREDIT_LINES:,} credit lines")
    for row in rows:
        row.check()
        if not row["memo"]:
            raise row.error("the row names no memo")


def _approval(rows: list[Record]) -> Approval:
    # An empty approver is a breach, so a row without one does not borrow another row's.
    approver = next((c for c in ("approved_by", "approver_tier") if c in rows[0]), None)
    nobody = approver is not None and not agreed(rows, approver, empty_counts=True)
    return Approval(
        by="" if nobody else rows[0]["approved_by"],
        role=agreed(rows, "approver_role"),
        tier=agreed(rows, "approver_tier"),
        on=agreed(rows, "approved_on"),
        row=rows[0].heading or rows[0].row,
    )


def _schedule(rows: list[Record], currency: str | None) -> Schedule:
    names = ("service_credit_pct", "restocking_pct", "goodwill_cap")
    return Schedule(
        service_credit_pct=agreed(rows, "service_credit_pct"),
        restocking_pct=agreed(rows, "restocking_pct"),
        goodwill_cap=agreed_money(rows, "goodwill_cap", currency),
        rows={n: r.heading or r.row for r in reversed(rows) for n in names if r[n] is not None},
    )
