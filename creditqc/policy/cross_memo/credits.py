"""A credit line as other memos see it, and which credits are on one invoice."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from creditqc.domain.memo import CreditLine, Entry, Invoice, InvoiceLine, Memo
from creditqc.policy.reasons import ReasonTerms
from creditqc.policy.result import Finding, Kind, credited, finding_id
from creditqc.policy.rules.rule import Rule
from creditqc.policy.terms import Terms


@dataclass(slots=True, kw_only=True)
class Credit:
    """A credit line, with its own record of the invoice and the terms of its own day."""

    position: int  # of its entry, among those that are compared
    book: str
    memo: Memo
    line: CreditLine
    terms: Terms
    key: str  # its invoice's or, if it needs none, its customer's
    invoice: Invoice | None

    def __str__(self) -> str:
        dated = f" ({self.memo.memo_date})" if self.memo.memo_date else ""
        return f"{self.memo.id} line {self.line.number}{dated}"

    @property
    def order(self) -> tuple[date, str, int, int]:
        return self.memo.memo_date or date.max, self.memo.id, self.position, self.line.number

    @property
    def reason(self) -> ReasonTerms | None:
        return self.terms.reasons.get(self.line.reason or "")

    @property
    def customer(self) -> str | None:
        """The invoice's, where it names one."""
        return (self.invoice and self.invoice.customer) or self.memo.customer

    @property
    def billed(self) -> InvoiceLine | None:
        stated = self.memo.billed(self.line)
        return stated[0] if len(stated) == 1 else None

    @property
    def invoice_name(self) -> str:
        return f"invoice {self.invoice.name if self.invoice else self.line.invoice}"

    @property
    def place(self) -> str:
        line = self.line
        if not line.invoice:
            return self.memo.customer or "a customer"
        return self.invoice_name + (
            "" if line.invoice_line is None else f" line {line.invoice_line}"
        )

    @property
    def facts(self) -> list[object]:
        """For the ids of findings that involve it."""
        memo = self.memo
        return [memo.id, self.line.number, memo.customer, memo.currency, *credited(self.line)]


CreditFinding = tuple[Credit, Finding]


def finding_on(
    kind: Kind,
    credit: Credit,
    message: str,
    rules: tuple[Rule, ...],
    other: Credit | None,
    facts: Sequence[object],
    *,
    conflict: bool = False,
) -> CreditFinding:
    behind = credit.facts, other.facts if other else None, *facts
    return credit, Finding(
        id=finding_id(kind, credit.book, credit.memo.id, credit.line.number, *behind),
        kind=kind,
        line=credit.line.number,
        message=message,
        rules=tuple([rule.id for rule in rules]),
        conflict=conflict,
        other_memo=other.memo.id if other and other.memo.id != credit.memo.id else None,
    )


def grouped(credits: Iterable[Credit], key: Callable[[Credit], Hashable]) -> Iterable[list[Credit]]:
    groups: dict[Hashable, list[Credit]] = {}
    for credit in credits:
        groups.setdefault(key(credit), []).append(credit)
    return groups.values()


@lru_cache(maxsize=4096)
def invoice_key(invoice: str) -> str:
    """The same for ids that could be one invoice's, as exports and spreadsheets vary them."""
    parts = re.findall(r"\d+|[^\W\d_]+", invoice.casefold().removesuffix(".0"))
    return "-".join([part.lstrip("0") or "0" for part in parts]) or invoice


def key_of(memo: Memo, line: CreditLine) -> str:
    """A rebate may name no invoice, and can still be given to one customer twice."""
    if line.invoice:
        return invoice_key(line.invoice)
    return f"customer:{invoice_key(memo.customer or '')}"


def differ_by_case(one: str, other: str) -> bool:
    """In an id such as in_1Ab, the case of each letter is part of the code."""
    return one != other and all(re.search(r"[a-z].*[A-Z]", name) for name in (one, other))


def same_invoice(one: Credit, other: Credit) -> bool:
    """For credits with one key: ids spelled apart are one invoice's, unless shown not to be."""
    if one.line.invoice == other.line.invoice:
        return True
    if differ_by_case(one.line.invoice, other.line.invoice):
        return False
    days = {credit.invoice.issued for credit in (one, other) if credit.invoice} - {None}
    customers = {credit.customer.casefold() for credit in (one, other) if credit.customer}
    return len(days) < 2 and len(customers) < 2


def credits_of(position: int, entry: Entry, memo: Memo, terms: Terms) -> Iterator[Credit]:
    """The memo's credits that name an invoice, or whose reason needs none."""
    for line in memo.lines:
        reason = terms.reasons.get(line.reason or "")
        if line.invoice or (reason and reason.invoice == "optional"):
            yield Credit(
                position=position,
                book=entry.book,
                memo=memo,
                line=line,
                terms=terms,
                key=key_of(memo, line),
                invoice=memo.invoice_of(line),
            )
