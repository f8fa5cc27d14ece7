"""What is expected of a table: its columns, and the user's names and formats for them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import cached_property

from creditqc.importers.values.words import heading


class Holds(Enum):
    ID = auto()
    LINE = auto()  # an id in which 1, 01 and 1.0 are the same
    TEXT = auto()
    DATE = auto()
    QUANTITY = auto()
    AMOUNT = auto()
    PERCENT = auto()
    DISCOUNT = auto()  # an amount, or a percentage if the cell or the header says so
    APPROVER = auto()
    # A mapping can translate these, each in the [words] section of its name.
    CURRENCY = auto()
    STATUS = auto()
    REASON = auto()
    TIER = auto()
    VOID = auto()
    TAX_INCLUDED = auto()


MONEY = frozenset({Holds.AMOUNT, Holds.DISCOUNT})
NUMBERS = MONEY | {Holds.QUANTITY, Holds.PERCENT}


@dataclass(frozen=True, slots=True)
class Shape:
    name: str
    required: dict[str, Holds]  # the first says whose row it is
    optional: dict[str, Holds]
    needed: bool = True
    per_line: frozenset[str] = frozenset()  # never part of a document's heading
    stand_ins: dict[str, str] = field(default_factory=dict)  # required: what will do without it
    aliases: dict[str, tuple[str, ...]] = field(default_factory=dict)  # headers as good as ours
    watched: re.Pattern[str] | None = None  # headers that matter even when they are not read
    fixed: bool = False  # a system's own export, whose columns the user did not choose
    subunits: dict[str, int] = field(default_factory=dict)  # where that system departs from ISO

    @property
    def columns(self) -> dict[str, Holds]:
        return self.required | self.optional

    @property
    def key(self) -> str:
        return next(iter(self.required))


@dataclass(frozen=True, slots=True)
class ColumnSpec:
    headers: tuple[str, ...]  # the first that the file has is read. With none, nothing is
    pattern: re.Pattern[str] | None = None  # takes the value out of the cell


RowTest = Mapping[str, tuple[str, ...]]  # by header: values, in which * stands for anything


@dataclass(frozen=True, kw_only=True, eq=False)
class TableSpec:
    shape: Shape
    files: tuple[str, ...] = ()  # patterns for the name of the file or sheet
    columns: Mapping[str, ColumnSpec] = field(default_factory=dict)  # those that the user names
    strict: bool = True  # a column that the user names must be there
    ignore: tuple[str, ...] = ()
    where: RowTest = field(default_factory=dict)
    unless: RowTest = field(default_factory=dict)
    shares_file: bool = False  # with another table, whose rows are told from its own
    fill_down: bool = False
    skip_if_empty: tuple[str, ...] = ()  # headers: a row with a figure under none is a comment
    minor_units: frozenset[str] = frozenset()
    subunits: Mapping[str, int] = field(default_factory=dict)
    decimal: str | None = None
    dates: str | None = None
    rates: str | None = None
    currency: str | None = None
    encoding: str | None = None
    words: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by kind: theirs, ours

    def is_called(self, *names: str | None) -> bool:
        """Whether a file or sheet with any of these names is said to hold this table."""
        patterns = [pattern.casefold() for pattern in self.files or [self.shape.name]]
        folded = [name.strip().casefold() for name in names if name]
        return any(name == p or fnmatchcase(name, p) for name in folded for p in patterns)

    @cached_property
    def headings(self) -> dict[str, tuple[str, ...]]:
        """For each of our columns, the `heading`s that it may have in the file, best first."""
        named = {name: tuple(map(heading, spec.headers)) for name, spec in self.columns.items()}
        taken = {title for titles in named.values() for title in titles}
        taken.update(map(heading, self.ignore))
        own = {}
        for name, holds in self.shape.columns.items():
            titles = [name, *self.shape.aliases.get(name, ())]
            titles += [f"{name}%"] if holds is Holds.PERCENT else []
            own[name] = tuple(title for title in map(heading, titles) if title not in taken)
        return own | named

    @cached_property
    def known(self) -> frozenset[str]:
        """Every `heading` that marks a row as this table's header."""
        titles = [title for titles in self.headings.values() for title in titles]
        return frozenset([*titles, *map(heading, self.where)])

    @property
    def required(self) -> list[str]:
        """Without those that the user says the export lacks."""
        lacking = {name for name, spec in self.columns.items() if not spec.headers}
        return [name for name in self.shape.required if name not in lacking - {self.shape.key}]
