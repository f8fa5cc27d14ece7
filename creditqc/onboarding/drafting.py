"""Look at an export, draft what it needs, and try the drafts on it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from creditqc.app.check import check_queue
from creditqc.domain.memo import Memo, Queue
from creditqc.errors import SetupError
from creditqc.importers.attachments import UNFILED
from creditqc.importers.copies import one_of_each
from creditqc.importers.discover import read_files
from creditqc.importers.file_sorter import SortedFiles, sort_files
from creditqc.importers.importer import ImportSettings
from creditqc.importers.ledger.finding import sources_in
from creditqc.importers.ledger.importer import LEDGERS
from creditqc.importers.mapping import Mapping, load_mapping
from creditqc.importers.mapping.load import parse_mapping
from creditqc.importers.tables.cells import AmbiguousColumnError
from creditqc.importers.tables.files import first_rows, is_table_file
from creditqc.importers.tables.grid import UnreadableTableError
from creditqc.importers.unrecognised import shipped_mapping_for
from creditqc.importers.values.words import slug
from creditqc.onboarding import translations
from creditqc.onboarding.approvers import guess_approver
from creditqc.onboarding.currency import home_currency
from creditqc.onboarding.formats import likelier
from creditqc.onboarding.links import guess_columns
from creditqc.onboarding.logs import find_log
from creditqc.onboarding.mapping_draft import MappingDraft
from creditqc.onboarding.papers import our_name
from creditqc.onboarding.policy_draft import draft_policy
from creditqc.onboarding.readiness import RuleReadiness, gaps_in, readiness
from creditqc.onboarding.reason_forms import ADDED_REASONS
from creditqc.onboarding.survey import OUR_TABLES, Sheet, survey
from creditqc.onboarding.tables import find_tables
from creditqc.policy.load import load_policy, parse_policy
from creditqc.readers.registry import reader_named

_CODE = re.compile(r"\w+(?:-\w+){0,3}")  # anything longer is a remark


class NoMemoReadError(SetupError):
    def __init__(self, folder: Path, first_error: str, mapping: MappingDraft) -> None:
        super().__init__(f"No memo in {folder} can be read. {first_error}")
        self.mapping = mapping  # as far as it could be guessed


@dataclass(frozen=True, slots=True, kw_only=True)
class Drafts:
    mapping: MappingDraft | None  # None: the export needs none, or has one already
    ready_mapping: str | None  # the user's, or a shipped one
    policy: str
    memos: int
    void: int  # of those
    gaps: list[str]  # what those lack, and what to do about it
    errors: list[str]  # of what could not be read
    rules: list[RuleReadiness]


@dataclass(frozen=True, slots=True)
class _RecordingSettings(ImportSettings):
    """Notes the reason codes that a billing system's importer asks about."""

    codes: dict[str, str | None] = field(default_factory=dict)

    def reason(self, code: str, usual: str | None = None) -> str | None:
        found = ImportSettings.reason(self, code, usual)
        if _CODE.fullmatch(slug(code)):
            self.codes[slug(code)] = found or self.codes.get(slug(code))
        return found


def draft(folder: Path, own_mapping: str | None = None) -> Drafts:
    """Raises SetupError if no memo can be found there."""
    default = load_policy()
    reasons = [*default.reasons, *ADDED_REASONS]
    found = sort_files([folder], ImportSettings(Mapping()))
    ready = own_mapping or _shipped_with_joins(_spreadsheets(found))
    mapping = MappingDraft()
    if ready:
        queue = one_of_each(read_files([folder], ImportSettings(load_mapping(ready), reasons)))
    else:
        queue = _draft_mapping(mapping, folder, found, reasons)

    memos, terms = _memos(queue), default.on(None)
    errors = [entry.error for entry in queue.entries if entry.error]
    passed_over = _passed_over(found, load_mapping(ready) if ready else parse_mapping(mapping.text))
    if not memos:
        raise NoMemoReadError(folder, "\n".join([errors[0], *passed_over]), mapping)
    tried = check_queue(queue, reader_named("columns"), parse_policy(draft_policy(memos, terms)))
    rules = readiness(tried.results)
    unfiled = [notice for notice in queue.notices if notice.startswith(UNFILED)]
    return Drafts(
        mapping=mapping if mapping.is_needed else None,
        ready_mapping=ready,
        policy=draft_policy(
            memos, terms, [rule.id for rule in rules if rule.never], our_name(queue)
        ),
        memos=len(memos),
        void=sum(memo.void for memo in memos),
        gaps=[*passed_over, *unfiled, *gaps_in(memos), *mapping.gaps],
        errors=errors,
        rules=rules,
    )


def _draft_mapping(
    mapping: MappingDraft, folder: Path, found: SortedFiles, reasons: Collection[str]
) -> Queue:
    """Fills the mapping in, reading the export again as it learns more. Gives the last reading."""
    surveyed = (sheet for path in _spreadsheets(found) for sheet in survey(path))
    sheets = [sheet for sheet in surveyed if slug(Path(sheet.names[0]).stem) not in OUR_TABLES]
    has_other_input = bool(found.claimed.keys() - {LEDGERS})
    if (LEDGERS in found.claimed or not has_other_input) and (tables := find_tables(sheets)):
        mapping.tables = guess_columns(*tables)
        mapping.words["currency"] = dict(translations.odd_currencies(mapping))
    elif sheets and not has_other_input:
        raise SetupError(
            f"{folder}: the credits cannot be told from the invoices. Export both, in files "
            "with those words in their names, or write a mapping as docs/mappings.md shows."
        )
    queue, codes = _read(folder, mapping, sheets, reasons)
    taken = {name for columns in mapping.tables for name in columns.sheet.all_names}
    if log := find_log([sheet for sheet in sheets if sheet.names[0] not in taken], _memos(queue)):
        mapping.tables += (log,)
        queue, codes = _read(folder, mapping, sheets, reasons)
    memos = _memos(queue)
    if mapping.tables and not any(memo.approval.by or memo.approval.tier for memo in memos):
        guess_approver(mapping.tables)
    mapping.currency = home_currency(queue, sheets)
    mapping.words["status"] = dict(translations.statuses(memos))
    mapping.words["reason"] = dict(translations.reasons(memos, codes, reasons))
    return _read(folder, mapping, sheets, reasons)[0]


def _spreadsheets(found: SortedFiles) -> list[Path]:
    """Those that may need a mapping: not the ones that a billing system's importer knows."""
    known = {
        f for importer, claimed in found.claimed.items() if importer is not LEDGERS for f in claimed
    }
    return [file.path for file in found.files if file not in known and is_table_file(file.path)]


def _passed_over(found: SortedFiles, mapping: Mapping) -> list[str]:
    """A sentence on the files and sheets that the mapping does not read, if there are any."""
    names: list[str] = []
    for path in _spreadsheets(found):
        if sources := sources_in(path, mapping):
            names += (f"{path.name}[{sheet}]" for sheet in sources[0].unread_sheets)
        elif not mapping.extras.is_called(path.name, path.stem):
            held = [sheet.names[0] for sheet in survey(path)]
            names += [] if mapping.extras.is_called(*held) else [path.name]
    if not names:
        return []
    return [
        f"Tables not used: {', '.join(names)}. If one holds memos, invoices or their "
        "headers, name it in the mapping, as docs/mappings.md shows."
    ]


def _shipped_with_joins(files: list[Path]) -> str | None:
    """A shipped mapping that knows tables which must be joined is better than a guess."""
    for path in files:
        try:
            name = shipped_mapping_for(path.stem, list(first_rows(path, ()).values()))
        except UnreadableTableError:
            continue
        if name and any("." in spec.shape.name for spec in load_mapping(name).tables):
            return name
    return None


def _read(
    folder: Path, mapping: MappingDraft, sheets: list[Sheet], reasons: Collection[str]
) -> tuple[Queue, dict[str, str | None]]:
    """Where a column can be read in two ways, the likelier goes into the draft as a guess."""
    while True:
        settings = _RecordingSettings(parse_mapping(mapping.text), reasons)
        try:
            return one_of_each(read_files([folder], settings)), settings.codes
        except AmbiguousColumnError as error:
            if error.key in mapping.formats:  # in a table that no mapping describes
                raise
            mapping.formats[error.key] = likelier(error.key, sheets)


def _memos(queue: Queue) -> list[Memo]:
    return [entry.memo for entry in queue.entries if entry.memo]
