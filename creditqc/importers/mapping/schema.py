"""The keys of a mapping file."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, StrictBool

from creditqc.domain.money import is_currency
from creditqc.domain.toml import Section
from creditqc.importers.values.words import read_tier


def _listed(given: object) -> object:
    return given if isinstance(given, list) else [given]


def _as_column(given: object) -> object:
    return given if isinstance(given, dict) else {"header": given}


def _header(given: str) -> str:
    if not given.strip():
        raise ValueError("a header is empty. To leave a column out, write []")
    return given


def _currency(given: str) -> str:
    if not is_currency(given.upper()):
        raise ValueError(f"{given!r} must be a code such as USD")
    return given.upper()


def _encoding(given: str) -> str:
    try:
        b" ".decode(given, errors="replace")
    except LookupError:
        raise ValueError(f"{given!r} must be a name such as cp1250") from None
    return given


def _tier(given: str) -> str:
    try:
        return given and read_tier(given)
    except ValueError as error:
        raise ValueError(f"{given!r} {error}") from None


Texts = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Header = Annotated[str, AfterValidator(_header)]
Currency = Annotated[str, AfterValidator(_currency)]
YesOrNo = Literal["yes", "no"]


class ColumnEntry(Section):
    header: Annotated[tuple[Header, ...], BeforeValidator(_listed)]
    pattern: re.Pattern[str] | None = None


class Formats(Section):
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first", "year-first"] | None = None
    rates: Literal["percent", "fraction"] | None = None


class TableSection(Formats):
    file: Texts = ()
    columns: dict[str, Annotated[ColumnEntry, BeforeValidator(_as_column)]] = Field(default={})
    strict: StrictBool = True
    ignore: Texts = ()
    minor_units: Texts = ()
    where: dict[Header, Texts] = Field(default={})
    unless: dict[Header, Texts] = Field(default={})
    fill_down: StrictBool = False
    skip_if_empty: Texts = ()


class HeaderSection(TableSection):
    join: Header


class LinesSection(TableSection):
    join: Header | None = None
    header: HeaderSection | None = None


class CreditsSection(LinesSection):
    sign: Literal["positive", "negative"] | None = None


class InvoicesSection(LinesSection):
    tax_rate_from_totals: StrictBool = False


class WordsSection(Section):
    """The user's word, and ours. An empty one means unknown."""

    status: dict[str, str] = Field(default={})
    reason: dict[str, str] = Field(default={})
    tier: dict[str, Annotated[str, AfterValidator(_tier)]] = Field(default={})
    currency: dict[str, Currency] = Field(default={})
    void: dict[str, YesOrNo] = Field(default={})
    tax_included: dict[str, YesOrNo] = Field(default={})


class MappingFile(Formats):
    layout: Literal["lines", "lago"] = "lines"
    confirmed: StrictBool = True
    currency: Currency | None = None
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    subunits: dict[Currency, PositiveInt] = Field(default={})
    words: WordsSection = Field(default_factory=WordsSection)
    credits: CreditsSection = Field(default_factory=CreditsSection)
    invoices: InvoicesSection = Field(default_factory=InvoicesSection)
    evidence: TableSection = Field(default_factory=TableSection)
    extras: TableSection = Field(default_factory=TableSection)
    credit_notes: TableSection = Field(default_factory=TableSection)
    credit_note_items: TableSection = Field(default_factory=TableSection)
    invoice_fees: TableSection = Field(default_factory=TableSection)
