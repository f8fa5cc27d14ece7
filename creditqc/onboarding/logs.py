"""Find a team's own log of reasons and approvals beside an export, to be read as its extras."""

from collections.abc import Callable, Sequence

from creditqc.domain.memo import Memo
from creditqc.importers.numbering import Numbers
from creditqc.importers.tables.grid import numbers_in
from creditqc.onboarding.columns import BY_VALUES, ColumnGuess, Columns
from creditqc.onboarding.survey import Sheet
from creditqc.onboarding.tables import FoundTable

# A log's customers, dates and items are written loosely, and would only contradict the export.
_TAKEN_BY_HEADER = (
    *("memo", "line", "invoice", "reason", "issued_by", "period_end", "agreed_price"),
    *("approved_by", "approver_tier", "approver_role", "approved_on"),
)


def find_log(sheets: Sequence[Sheet], memos: Sequence[Memo]) -> Columns | None:
    """The first table that has a column of the memos' numbers, and gives reasons or approvers."""
    numbers = Numbers(memo.id for memo in memos)
    for sheet in sheets:
        named = {h: sum(map(bool, map(numbers.written_as, v))) for h, v in sheet.values.items()}
        key = max(named, key=named.__getitem__, default="")
        if 2 * named.get(key, 0) > min(len(memos), len(sheet.rows)):
            columns = _guess(FoundTable("extras", sheet, key), memos, numbers)
            if {"reason", "approved_by"} & columns.guesses.keys():
                return columns
    return None


def _guess(table: FoundTable, memos: Sequence[Memo], numbers: Numbers) -> Columns:
    columns, by_id = Columns(table), {memo.id: memo for memo in memos}
    columns.guesses = {n: guess for n, guess in columns.guesses.items() if n in _TAKEN_BY_HEADER}
    columns.take("reason", filter(columns.holds_reasons, columns.free))
    rows = [
        (row, by_id[memo_id])
        for row in table.sheet.rows
        if (memo_id := numbers.written_as(row[table.key]))
    ]

    def take(name: str, agrees: Callable[[str, Memo], bool]) -> None:
        """Mapped, such a column shows the memo that differs from what was approved."""
        for header in columns.free:
            if sum(agrees(row[header], memo) for row, memo in rows) > 0.7 * len(rows):
                columns.guesses.setdefault(name, ColumnGuess(header, BY_VALUES))

    take("invoice", lambda cell, memo: any(cell in (i.id, i.number) for i in memo.invoices))
    take("memo_total", lambda cell, memo: memo.gross in numbers_in(cell))
    return columns
