"""Pair each table of lines with the table of its documents' headers, to be guessed at as one."""

import re
from collections.abc import Sequence
from itertools import permutations, product
from pathlib import Path

from creditqc.importers.mapping.shapes import CREDITS, INVOICES
from creditqc.onboarding.survey import HeaderTable, Sheet
from creditqc.onboarding.vocabulary import kind_of, likeness, plain_words

_PART = re.compile(r"(line|item|detail|row|position|header|head|hdr)s?")
_FIGURES = sorted(CREDITS.per_line | INVOICES.per_line | {"invoice_total", "invoice_tax"})


def with_headers_joined(sheets: Sequence[Sheet]) -> list[Sheet]:
    left = dict(enumerate(sheets))
    # Of two tables that would do either way round, the longer or else the dateless has the lines.
    order = sorted(left, key=lambda at: (-len(sheets[at].rows), _is_dated(sheets[at])))
    for at, other in permutations(order, 2):
        lines, headers = left.get(at), left.get(other)
        if not lines or not headers or lines.header_table or headers.header_table:
            continue
        if _belong_together(lines, headers) and (join := _shared_id(lines, headers)):
            left[at] = _joined(lines, headers, *join)
            del left[other]
    return list(left.values())


def _belong_together(lines: Sheet, headers: Sheet) -> bool:
    """Shared ids do not tell: credits name their invoices, and a team's log names its credits."""
    if _has(headers, "quantity") or not _has(lines, "net", "unit_price", "gross", "quantity"):
        return False
    if lines.headers == headers.headers:
        return False
    ours, theirs = _subject(lines), _subject(headers)
    is_same_kind = kind_of(ours) is not None and kind_of(ours) == kind_of(theirs)
    completes = _is_dated(headers) and _has(headers, "customer") and not _is_dated(lines)
    return ours == theirs or (is_same_kind and completes)


def _subject(sheet: Sheet) -> str:
    """The same for "Credit Memos" and "credit_memo_lines"."""
    words = plain_words(Path(sheet.names[0]).stem).split()
    return " ".join(word.removesuffix("s") for word in words if not _PART.fullmatch(word))


def _has(sheet: Sheet, *columns: str) -> bool:
    return any(_is_like(header, columns) for header in sheet.headers)


def _is_like(header: str, columns: Sequence[str]) -> bool:
    tried = product(columns, ("credits", "invoices"))
    return any(likeness(header, column, table) is not None for column, table in tried)


def _is_dated(sheet: Sheet) -> bool:
    return _has(sheet, "memo_date", "issued")


def _shared_id(lines: Sheet, headers: Sheet) -> tuple[str, str] | None:
    """A column of the lines, and the one that tells the headers apart by the same values."""
    ids = [
        header
        for header, values in headers.values.items()
        if len(values) > 0.95 * len(headers.rows) and not _is_like(header, ("net", "gross"))
    ]

    def fit(pair: tuple[str, str]) -> tuple[float, bool]:
        ours, theirs = set(lines.values[pair[0]]), set(headers.values[pair[1]])
        return len(ours & theirs) / len(ours | theirs), not _is_like(pair[0], ("line", "customer"))

    best = max(product(lines.headers, ids), key=fit, default=None)
    return best if best and fit(best)[0] >= 0.5 else None


def _joined(lines: Sheet, headers: Sheet, lines_join: str, join: str) -> Sheet:
    """A document's own figures stay out, where they would be taken for a line's."""
    lent = tuple(
        header
        for header in headers.headers
        if header not in (join, *lines.headers)
        and (_is_like(header, ("memo", "invoice")) or not _is_like(header, _FIGURES))
    )
    by_id = {row[join]: row for row in headers.rows}
    rows = [
        row | {header: by_id.get(filled[lines_join], {}).get(header, "") for header in lent}
        for row, filled in zip(lines.rows, lines.filled_down(lines_join).rows, strict=True)
    ]
    table = HeaderTable(headers, join, lines_join, lent)
    return Sheet(lines.names, (*lines.headers, *lent), rows, table)
