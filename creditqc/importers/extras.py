"""What a billing system does not export: a table of reasons, approvers and so on, by memo.

It fills gaps. Where the export says otherwise, the export stands and the memo has a doubt.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from creditqc.domain.memo import Approval, CreditLine, Memo, Schedule
from creditqc.importers.numbering import Numbers
from creditqc.importers.tables.files import first_rows, is_table_file, is_workbook, open_table
from creditqc.importers.tables.grid import UnreadableTableError, quoted
from creditqc.importers.tables.record import Record, agreed
from creditqc.importers.tables.spec import TableSpec
from creditqc.importers.values.numbers import Figure
from creditqc.importers.values.words import split_names

# The fields that each column fills.
_OF_LINE = {
    name: name
    for name in (
        *("invoice", "invoice_line", "sku", "item", "quantity", "unit", "agreed_price"),
        *("net", "tax", "withholding", "rounding", "reason", "period_end"),
    )
}
_OF_MEMO = {name: name for name in ("memo_date", "customer", "currency", "issued_by", "void")}
_OF_MEMO["memo_total"] = "stated_total"
_OF_APPROVAL = {
    "approved_by": "by",
    "approver_role": "role",
    "approver_tier": "tier",
    "approved_on": "on",
}
_OF_SCHEDULE = {name: name for name in ("service_credit_pct", "restocking_pct", "goodwill_cap")}
_EMPTY_IF_UNSAID = ("invoice", "sku", "item")
_ZERO_IF_UNSAID = ("void", "withholding", "rounding")  # only the importer knows if it was said
_AMOUNTS_OF_LINE = ("quantity", "net", "tax", "withholding", "rounding", "gross")

Part = TypeVar("Part", Memo, CreditLine, Approval, Schedule)


def extras_sheets(path: Path, spec: TableSpec) -> list[str | None]:
    """Where the file holds extras: the names of sheets, or None for the file as a whole."""
    named = spec.is_called(path.name, path.stem)
    if not is_workbook(path):
        return [None] if named and is_table_file(path) else []
    try:
        sheets = list(first_rows(path, spec.known, spec.encoding))
    except UnreadableTableError:
        return [None] if named else []  # reading it will say what is wrong
    return list(filter(spec.is_called, sheets)) or (sheets[:1] if named else [])


class ExtrasTable:
    def __init__(self, path: Path, sheet: str | None, spec: TableSpec) -> None:
        self.rows: dict[str, list[Record]] = defaultdict(list)
        self.errors: list[str] = []  # that belong to no one memo
        self.notices: list[str] = []
        try:
            table = open_table(path, sheet, spec)
        except UnreadableTableError as error:
            self.errors.append(str(error))
            return
        for record in table:
            if record["memo"]:
                self.rows[record["memo"]].append(record)
            else:
                self.errors.append(str(record.problem or record.error("the row names no memo")))
        self.errors += map(str, table.gaps + table.faults)
        self.notices += table.notices + table.assumptions
        if table.unread:
            self.notices.append(
                f"{table.file}: columns not read: {', '.join(map(quoted, table.unread))}."
            )

    def match_numbers(self, memo_ids: Numbers) -> None:
        """Put the rows that write a memo's number in another way under the number itself."""
        for written in list(self.rows):
            if (memo_id := memo_ids.written_as(written)) and memo_id != written:
                self.rows[memo_id] += self.rows.pop(written)

    def invoices(self) -> Iterator[str]:
        return (row["invoice"] for rows in self.rows.values() for row in rows if row["invoice"])


def supplement(memo: Memo, rows: list[Record], lacks: Collection[str]) -> Memo:
    """The memo with what its rows of extras add. Raises InputError."""
    numbers = {str(line.number) for line in memo.lines}
    for row in rows:
        row.check()
        if row["line"] and row["line"] not in numbers:
            raise row.error(f"{memo.id} has no line {row['line']}")
        if row["quantity"] is not None and row["quantity"] <= 0:
            raise row.error(f"quantity is {row['quantity']:f}; it must be more than zero")
        column = next(filter(row.values.get, _AMOUNTS_OF_LINE), None)
        if column and not row["line"] and len(numbers) > 1:
            raise row.error(f"{memo.id} has several lines: say which one the {column} is for")
    filler = _Filler(memo, memo.currency or agreed(rows, "currency"), lacks)
    approval = filler.fill(memo.approval, _OF_APPROVAL, rows)
    if approval.by is None and any("approved_by" in row for row in rows):
        approval = replace(approval, by="")  # an empty cell means nobody, as it does in credits
    if approval != memo.approval:
        approving = next(
            (row for row in rows if row["approved_by"] or row["approver_tier"]), rows[0]
        )
        approval = replace(approval, row=approving.row)
    lines = tuple(filler.line(line, rows) for line in memo.lines)
    schedule = filler.fill(memo.schedule, _OF_SCHEDULE, rows)
    cited = {name: row.row for row in rows for name in _OF_SCHEDULE if row[name] is not None}
    schedule = replace(schedule, rows={**cited, **schedule.rows})
    filled = filler.fill(memo, _OF_MEMO, rows)
    filler.compare("memo_tax", sum(line.tax or 0 for line in lines), rows)
    notes = dict.fromkeys(filter(None, [memo.notes, *(row["note"] for row in rows)]))
    said = [f"{place} supplies {', '.join(names)}." for place, names in filler.supplied.items()]
    others = (row for row in rows if row["memo"] != memo.id)
    said += [f"{row.place} names {row['memo']}, which is taken for this memo." for row in others]
    return replace(
        filled,
        lines=lines,
        approval=approval,
        schedule=schedule,
        notes="\n".join(notes),
        doubts=(*memo.doubts, *dict.fromkeys(filler.doubts)),
        assumptions=(*memo.assumptions, *said),
    )


class _Filler:
    """Fills the gaps in the parts of one memo, and keeps account of what it did."""

    def __init__(self, memo: Memo, currency: str | None, lacks: Collection[str]) -> None:
        self._currency, self._lacks = currency, lacks
        self._invoice_numbers = {invoice.id: invoice.number for invoice in memo.invoices}
        self.supplied: dict[str, dict[str, None]] = defaultdict(dict)  # the columns, by row
        self.doubts: list[str] = []

    def line(self, line: CreditLine, rows: list[Record]) -> CreditLine:
        """A row for the line itself comes before one for the whole memo."""
        own = [row for row in rows if row["line"] == str(line.number)]
        general = [row for row in rows if not row["line"]]
        for column, name in _OF_LINE.items():
            said_of_it = any(row[column] is not None for row in own)
            line = self.fill(line, {column: name}, own if said_of_it else general)
        gross = self._value("gross", own + general)
        if gross is not None and line.tax is None and line.stated_gross is None:
            line = replace(line, tax=gross - line.gross)
        self.compare("gross", line.gross, own + general)
        if any("evidence" in row for row in own + general):
            names = [name for row in own + general for name in split_names(row["evidence"])]
            line = replace(line, evidence=tuple(dict.fromkeys([*(line.evidence or ()), *names])))
        return line

    def fill(self, part: Part, fields: dict[str, str], rows: list[Record]) -> Part:
        changes: dict[str, Any] = {}
        for column, name in fields.items():
            given, has = self._value(column, rows), getattr(part, name)
            if given is None:
                continue
            unsaid = column in _EMPTY_IF_UNSAID or (
                column in _ZERO_IF_UNSAID and column in self._lacks
            )
            if has is None or (unsaid and not has):
                changes[name] = given
                self.supplied[_giving(column, rows).place][column] = None
            else:
                self.compare(column, has, rows)
        return replace(part, **changes) if changes else part

    def compare(self, column: str, has: object, rows: list[Record]) -> None:
        given = self._value(column, rows)
        if column == "invoice" and given not in (None, has):  # people give its number, not its id
            has = self._invoice_numbers.get(str(has)) or has
            given = Numbers([str(has)]).written_as(given) or given
        if given is not None and given != has:
            self.doubts.append(
                f"{_giving(column, rows).row.file} gives {column} as {_shown(given)}, but the "
                f"export has {_shown(has)}. The export's is used."
            )

    def _value(self, column: str, rows: list[Record]) -> Any:
        value = agreed(rows, column)
        if isinstance(value, Figure):
            return _giving(column, rows).money(
                column, self._currency, exact=column == "agreed_price"
            )
        return value


def _giving(column: str, rows: list[Record]) -> Record:
    return next(row for row in rows if row[column] is not None)


def _shown(value: object) -> str:
    return quoted({True: "yes", False: "no"}[value] if isinstance(value, bool) else value or "none")
