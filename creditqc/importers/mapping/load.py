"""From a mapping file to what is expected of each table."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from creditqc.domain.toml import parse_toml, reading
from creditqc.errors import SetupError
from creditqc.importers.mapping.schema import HeaderSection, LinesSection, MappingFile, TableSection
from creditqc.importers.mapping.shapes import EXTRAS, JOIN, LAYOUTS, LINES, split_shape
from creditqc.importers.tables.spec import MONEY, ColumnSpec, Shape, TableSpec
from creditqc.importers.values.words import heading, slug

_SHIPPED = Path(__file__).parent
_TABLE_NAMES = {shape.name for shapes in LAYOUTS.values() for shape in shapes}


@dataclass(frozen=True, slots=True, kw_only=True)
class Mapping:
    layout: str = LINES
    tables: tuple[TableSpec, ...] = tuple(TableSpec(shape=shape) for shape in LAYOUTS[LINES])
    extras: TableSpec = field(default=TableSpec(shape=EXTRAS))
    describes_tables: bool = False  # rather than only words and formats
    confirmed: bool = True  # False while it holds guesses that nobody has looked at
    currency: str | None = None
    encoding: str | None = None
    words: dict[str, dict[str, str]] = field(default_factory=dict)  # by kind: their slug, our word
    sign: str | None = None  # of the credits
    tax_rate_from_totals: bool = False

    @property
    def known(self) -> frozenset[str]:
        return frozenset(title for table in self.tables for title in table.known)


def shipped_mappings() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def load_mapping(name: str | Path | None, reasons: Collection[str] = ()) -> Mapping:
    """The mapping in that file, or the shipped one of that name, or the default for None.

    A translation into a reason that is not among `reasons` is refused, if any are given.
    """
    if name is None:
        return Mapping()
    path = Path(name)
    if not path.is_file() and str(name).lower() in shipped_mappings():
        path, reasons = _SHIPPED / f"{str(name).lower()}.toml", ()
    elif not path.exists():
        raise SetupError(
            f"The mapping {name} cannot be read: there is no such file. "
            f"Give a TOML file, or one of {', '.join(shipped_mappings())}."
        )
    with reading(path, "the mapping") as text:
        return parse_mapping(text, reasons)


def parse_mapping(text: str, reasons: Collection[str] = ()) -> Mapping:
    """Raises ValueError."""
    given = MappingFile.model_validate(_on_its_base(parse_toml(text)))
    shapes = LAYOUTS[given.layout]
    described = given.model_fields_set & _TABLE_NAMES
    if foreign := described - {shape.name for shape in shapes}:
        raise ValueError(f"the layout {given.layout} has no table [{min(foreign)}]")
    for theirs, ours in given.words.reason.items():
        if ours and reasons and ours not in reasons:
            known = ", ".join(f'"{reason}"' for reason in reasons)
            raise ValueError(f"words.reason.{theirs} is {ours!r}; it must be one of {known}")
    tables = [spec for shape in shapes for spec in _specs(shape, given)]
    return Mapping(
        layout=given.layout,
        tables=tuple(_apart_from_the_others(spec, tables) for spec in tables),
        extras=_spec(EXTRAS, given.extras, given),
        describes_tables=bool(described),
        confirmed=given.confirmed,
        currency=given.currency,
        encoding=given.encoding,
        words=_words(given),
        sign=given.credits.sign,
        tax_rate_from_totals=given.invoices.tax_rate_from_totals,
    )


def _on_its_base(own: dict[str, Any]) -> dict[str, Any]:
    name = own.pop("based_on", None)
    if name is None:
        return own
    if name not in shipped_mappings():
        raise ValueError(f"based_on must be one of {', '.join(shipped_mappings())}")
    return _laid_over(parse_toml((_SHIPPED / f"{name}.toml").read_text(encoding="utf-8")), own)


def _laid_over(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    both = (key for key in own if isinstance(own[key], dict) and isinstance(base.get(key), dict))
    return base | own | {key: _laid_over(base[key], own[key]) for key in both}


def _words(given: MappingFile) -> dict[str, dict[str, str]]:
    return {kind: {slug(k): v for k, v in words.items()} for kind, words in given.words}


def _specs(shape: Shape, given: MappingFile) -> Iterator[TableSpec]:
    section = getattr(given, shape.name)
    if not isinstance(section, LinesSection) or not (section.header or section.join):
        yield _spec(shape, section, given)
    elif section.header and section.join:
        yield from _joined_specs(shape, section, section.join, section.header, given)
    else:
        raise ValueError(
            f"[{shape.name}] and [{shape.name}.header] each need `join`: the column that they share"
        )


def _joined_specs(
    shape: Shape, section: LinesSection, join: str, header: HeaderSection, given: MappingFile
) -> tuple[TableSpec, TableSpec]:
    """A table of lines, and the table of their documents' headings."""
    lines_shape, header_shape = split_shape(shape)
    lines, headings = _spec(lines_shape, section, given), _spec(header_shape, header, given)
    if shape.key not in lines.columns:  # the id that joins them is the document's, for want of one
        named = {shape.key: ColumnSpec((header.join,)), **headings.columns}
        headings = replace(headings, columns=named)

    def joined(spec: TableSpec, other: TableSpec, join: str) -> TableSpec:
        """A column that one table is said to give is not looked for in the other."""
        theirs = {name: ColumnSpec(()) for name in other.columns if name in spec.shape.optional}
        columns = {**theirs, **spec.columns, JOIN: ColumnSpec((join,))}
        return replace(spec, columns=columns, shares_file=spec.shares_file or other.shares_file)

    return joined(lines, headings, join), joined(headings, lines, header.join)


def _spec(shape: Shape, section: TableSection, given: MappingFile) -> TableSpec:
    names = [name for name in shape.columns if name != JOIN]
    for name in section.columns:
        if name not in names:
            raise ValueError(
                f"unknown key {name!r} in [{shape.name}.columns]. The keys are {', '.join(names)}"
            )
    amounts = [name for name, holds in shape.columns.items() if holds in MONEY]
    for name in section.minor_units:
        if name not in amounts:
            raise ValueError(
                f"{shape.name}.minor_units has {name!r}; it must be one of {', '.join(amounts)}"
            )
    return TableSpec(
        shape=shape,
        files=section.file,
        columns={name: ColumnSpec(c.header, c.pattern) for name, c in section.columns.items()},
        strict=section.strict and not shape.fixed,
        ignore=section.ignore,
        where=section.where,
        unless=section.unless,
        shares_file=bool(section.where or section.unless),
        fill_down=section.fill_down,
        skip_if_empty=section.skip_if_empty,
        minor_units=frozenset(section.minor_units),
        subunits={**shape.subunits, **given.subunits},
        decimal=section.decimal or given.decimal,
        dates=section.dates or given.dates,
        rates=section.rates or given.rates,
        currency=given.currency,
        encoding=given.encoding,
        words=_words(given),
    )


def _apart_from_the_others(spec: TableSpec, tables: list[TableSpec]) -> TableSpec:
    """An empty cell in a `where` column spoils its row, unless it marks another table's rows."""
    claimed = {heading(t) for other in tables for t, values in other.where.items() if "" in values}
    blanks = {
        title: ("", *spec.unless.get(title, ()))
        for title, values in spec.where.items()
        if heading(title) in claimed and "" not in values
    }
    return replace(spec, unless={**spec.unless, **blanks})
