"""The month's memos against the general ledger's total."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from creditqc.domain import money
from creditqc.errors import SetupError
from creditqc.importers.values.numbers import as_amount, read_figure
from creditqc.policy.totals import Sums, Totals
from creditqc.store.close_records import CloseRecord, CloseRecordKind

NO_CURRENCY = ""  # of memos that name none


@dataclass(frozen=True, slots=True)
class TieOut:
    """One currency."""

    currency: str | None
    memos: Decimal  # their gross
    over: Decimal
    under: Decimal
    unknown_amounts: int
    ledger: Decimal | None  # None: nobody has given the ledger's total
    given: CloseRecord | None  # who last gave it

    @property
    def difference(self) -> Decimal | None:
        """Positive where the ledger has more."""
        return None if self.ledger is None else self.ledger - self.memos


def tie_out(
    totals: Totals, records: Sequence[CloseRecord], tried: Mapping[str, Decimal]
) -> list[TieOut]:
    given = {r.subject: r for r in records if r.kind is CloseRecordKind.LEDGER_TOTAL}
    ledger = {code: Decimal(record.value) for code, record in given.items()} | dict(tried)
    by_code = {sums.currency or NO_CURRENCY: sums for sums in totals.sums}
    for code in ledger:
        zero = money.from_minor(0, code)
        by_code.setdefault(code, Sums(code or None, zero, zero, zero))
    return [
        TieOut(
            currency=sums.currency,
            memos=sums.credited,
            over=sums.over,
            under=sums.under,
            unknown_amounts=sums.unknown_amounts,
            ledger=ledger.get(code),
            given=given.get(code),
        )
        for code, sums in sorted(by_code.items())
    ]


def currencies_of(totals: Totals) -> set[str]:
    return {sums.currency or NO_CURRENCY for sums in totals.sums}


def parse_totals(texts: Iterable[str], currencies: Collection[str]) -> dict[str, Decimal]:
    """By currency, which can be left out where the memos have only one."""
    totals: dict[str, Decimal] = {}
    for text in texts:
        currency, amount = _parse(text, currencies)
        if totals.setdefault(currency, amount) != amount:
            raise SetupError(f"The ledger's total in {currency} is given twice. Give their sum.")
    return totals


def _parse(text: str, currencies: Collection[str]) -> tuple[str, Decimal]:
    said = f"The ledger's total {text.strip()[:60]!r}"
    example = 'Write it as "12345.67 EUR", with a decimal point.'
    try:
        figure = as_amount(read_figure(text.upper()))
    except ValueError:
        raise SetupError(f"{said} is not an amount. {example}") from None
    if money.is_currency(figure.unit):
        currency = figure.unit
    elif len(currencies) == 1:
        [currency] = currencies
    else:
        raise SetupError(f"{said} needs its currency's code. {example}")
    try:
        # A ledger may show credit memos as negative.
        return currency, abs(figure.money(currency or None))
    except ValueError as error:
        raise SetupError(f"{said} {error}.") from None
