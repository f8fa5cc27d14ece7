"""How two versions of a memo differ, in sentences."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from decimal import Decimal
from typing import Any

from creditqc.domain.memo import Memo

_NAMES = {
    "memo_date": "date",
    "issued_by": "issuer",
    "by": "name",
    "on": "date",
    "issued": "date",
    "stated_gross": "gross",
    "stated_net": "net",
    "stated_tax": "tax",
    "stated_total": "total",
    "evidence": "attachments",
    "tax_pct": "tax rate",
    "service_credit_pct": "service credit rate",
    "restocking_pct": "restocking rate",
    "sku": "SKU",
}
_PARTS = {"lines", "invoices", "attachments", "approval", "schedule", "notes", "doubts", "void"}


def differences(before: Memo, after: Memo) -> Iterator[str]:
    if after.void:
        after = _with_what_is_not_repeated(before, after)
    yield from _fields("The memo's", before, after)
    if before.void != after.void:
        yield "The memo was voided." if after.void else "The memo is no longer void."
    yield from _fields("The approval's", before.approval, after.approval)
    lines = ({f"Line {line.number}": line for line in memo.lines} for memo in (before, after))
    yield from _members(*lines)
    yield from _attachments(before, after)
    yield from _members(_invoices(before), _invoices(after))
    yield from _fields("The contract's", before.schedule, after.schedule)
    if set(before.notes.splitlines()) != set(after.notes.splitlines()):
        yield "The memo's note changed."


def _with_what_is_not_repeated(before: Memo, void: Memo) -> Memo:
    """A void memo needs no attachment and no invoice, so to leave them out changes nothing."""
    named = {line.number: line.evidence for line in before.lines}
    lines = (
        replace(line, evidence=was)
        if (was := named.get(line.number)) and set(line.evidence or ()) <= set(was)
        else line
        for line in void.lines
    )
    papers = {paper.id: paper for paper in (*before.attachments, *void.attachments)}
    invoices = {invoice.id: invoice for invoice in (*before.invoices, *void.invoices)}
    return replace(
        void, lines=tuple(lines), attachments=(*papers.values(),), invoices=(*invoices.values(),)
    )


def _invoices(memo: Memo) -> dict[str, object]:
    named: dict[str, object] = {}
    for invoice in memo.invoices:
        name = f"Invoice {invoice.name}"
        named |= {name: invoice} | {f"{name} line {line.line}": line for line in invoice.lines}
    return named


def _attachments(before: Memo, after: Memo) -> Iterator[str]:
    was, now = ({paper.id: paper.digest for paper in memo.attachments} for memo in (before, after))
    for name in was | now:
        if name not in now:
            yield f"Attachment {name} did not come with the later export."
        elif was.get(name) != now[name]:
            yield f"Attachment {name} {'changed' if name in was else 'was added'}."


def _members(before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    for name in {**before, **after}:
        if name not in before or name not in after:
            yield f"{name} was {'added' if name in after else 'removed'}."
        elif before[name] != after[name]:
            yield from _fields(f"{name}'s", before[name], after[name])


def _fields(whose: str, before: Any, after: Any) -> Iterator[str]:
    for field in fields(before):
        was, now = getattr(before, field.name), getattr(after, field.name)
        if field.compare and field.name not in _PARTS and was != now:
            name = _NAMES.get(field.name, field.name.replace("_", " "))
            yield f"{whose} {name} changed from {_shown(was)} to {_shown(now)}."


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        value = ", ".join(value)
    if isinstance(value, Decimal):
        return f"{value:,f}"
    return "not given" if value is None else str(value) or "none"
