"""Why a spreadsheet that no importer took is not a ledger table."""

import re

from creditqc.importers.importer import InputFile
from creditqc.importers.mapping import Mapping, load_mapping, shipped_mappings
from creditqc.importers.tables.files import DELIMITED, WORKBOOKS, first_rows, is_table_file
from creditqc.importers.tables.grid import GridRow, UnreadableTableError, quoted
from creditqc.importers.tables.header import find_header, has_header, lacking_columns

SPREADSHEETS = (*DELIMITED, *WORKBOOKS, ".xls", ".ods")


def is_meant_as_a_table(file: InputFile) -> bool:
    says_so = file.named or re.search("credit|memo", file.path.stem, re.IGNORECASE)
    return bool(says_so) and file.path.suffix.lower() in SPREADSHEETS


def why_no_table(file: InputFile, mapping: Mapping) -> str:
    if not is_table_file(file.path):
        return f"{file.path.suffix.lower()} files are not read: save it as .xlsx or as CSV"
    try:
        tops = list(filter(None, first_rows(file.path, mapping.known, mapping.encoding).values()))
    except UnreadableTableError as error:
        return str(error)
    if not tops:
        return "it is empty"
    if not mapping.describes_tables and (name := shipped_mapping_for(file.path.stem, tops)):
        return f"creditqc has a mapping for these headers: pass --mapping {name}"
    spec, rows = min(
        ((spec, rows) for spec in mapping.tables if spec.shape.needed for rows in tops),
        key=lambda pair: len(lacking_columns(find_header(pair[1], pair[0]), pair[0])),
    )
    table = spec.shape.name
    if lacking := lacking_columns(find_header(rows, spec), spec):
        return (
            f"its headers are not known: as the {table} table, it has no column "
            f"{', '.join(map(quoted, lacking))}. `creditqc init` drafts a mapping for --mapping"
        )
    return f"the mapping takes the {table} table from a file called {quoted(spec.files[0])}"


def shipped_mapping_for(stem: str, tops: list[list[GridRow]]) -> str | None:
    for name in shipped_mappings():
        of_credits = [t for t in load_mapping(name).tables if t.shape.name.startswith("credit")]
        named = [spec for spec in of_credits if not spec.files or spec.is_called(stem)]
        if any(has_header(rows, spec) for spec in named for rows in tops):
            return name
    return None
