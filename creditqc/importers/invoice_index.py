"""The invoices that an input holds, with what is wrong with them, for credits to be linked to."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from creditqc.domain.memo import Invoice


@dataclass(frozen=True, slots=True)
class Flaw:
    """Something wrong with an invoice, which matters only to the credits that rest on it."""

    text: str
    line: str | None = None  # None: the whole invoice. Empty: a line that has lost its id
    is_error: bool = False  # such a credit cannot be checked. Otherwise it has a doubt


@dataclass(frozen=True, slots=True)
class InvoiceOnFile:
    invoice: Invoice
    flaws: tuple[Flaw, ...] = ()


class InvoicesByName:
    """Invoices by their ids or, failing that, by their numbers."""

    def __init__(self, invoices: Iterable[InvoiceOnFile]) -> None:
        self._by_id: dict[str, list[InvoiceOnFile]] = defaultdict(list)
        self._by_number: dict[str, list[InvoiceOnFile]] = defaultdict(list)
        for billed in invoices:
            if billed not in self._by_id[billed.invoice.id]:
                self._by_id[billed.invoice.id].append(billed)
                if billed.invoice.number:
                    self._by_number[billed.invoice.number].append(billed)

    def called(self, name: str) -> list[InvoiceOnFile]:
        return self._by_id.get(name) or self._by_number.get(name) or []
