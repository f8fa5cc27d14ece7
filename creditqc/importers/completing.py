"""The steps that every importer's memos go through: extras, attachments, linking and periods."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from creditqc.domain.memo import Entry, Memo
from creditqc.errors import InputError
from creditqc.importers.attachments import AttachmentFolder, attach
from creditqc.importers.described_periods import DescribedPeriods
from creditqc.importers.extras import ExtrasTable, supplement
from creditqc.importers.file_sorter import Companion
from creditqc.importers.filing import Filing
from creditqc.importers.importer import Imported, some_of
from creditqc.importers.invoice_index import InvoicesByName
from creditqc.importers.linking import link
from creditqc.importers.numbering import Numbers
from creditqc.importers.tables.record import Record, parties_in

UNCONFIRMED = (
    "The mapping holds guesses that nobody has confirmed. "
    "Check the lines marked `guess` in it, then set confirmed = true."
)


class Completion:
    def __init__(
        self,
        batches: Sequence[Imported],
        extras: dict[Companion, ExtrasTable],
        folders: Sequence[Companion],
        confirmed: bool,
    ) -> None:
        self._batches, self._extras, self._confirmed = batches, extras, confirmed
        named = (entry.memo_id for batch in batches for entry in batch.entries if entry.memo_id)
        ids = Numbers(named if extras else ())
        filing = _filing(batches if folders else (), extras.values() if folders else ())
        self._folders = {folder: AttachmentFolder(folder.file.path, filing) for folder in folders}
        for table in extras.values():
            table.match_numbers(ids)
        self._supplemented: set[tuple[Companion, str]] = set()
        self._unread_memos: list[str] = []
        self._nowhere_to_look = False
        self._near = cache(self._companions_of)

    def entries(self) -> Iterator[Entry]:
        shared = InvoicesByName(billed for batch in self._batches for billed in batch.invoices)
        periods = DescribedPeriods()
        for batch in self._batches:
            index = batch.own_invoices or shared
            for entry in batch.entries:
                yield periods.fill(link(self._supplied(entry, batch), index))
        for companion, table in self._extras.items():
            yield from (Entry(companion.file.source, None, error=error) for error in table.errors)

    @property
    def originals(self) -> dict[str, Path | bytes]:
        holders: list[Imported | AttachmentFolder] = [*self._batches, *self._folders.values()]
        return {name: file for holder in holders for name, file in holder.originals.items()}

    def notices(self) -> Iterator[str]:
        """To be asked for once the entries have been."""
        for companion, table in self._extras.items():
            yield from table.notices
            if idle := [memo for memo in table.rows if (companion, memo) not in self._supplemented]:
                file = table.rows[idle[0]][0].row.file
                yield f"{file} names memos that are not in the input: {some_of(idle)}."
        for folder in self._folders.values():
            yield from folder.notices(self._unread_memos)
        if self._nowhere_to_look:
            yield "Credits name evidence, but there is no evidence table or attachments folder."

    def _companions_of(self, folder: Path) -> list[Companion]:
        """Those that serve a file in the folder, the nearest first."""
        serving = [c for c in [*self._extras, *self._folders] if c.serves(folder)]
        return sorted(serving, key=lambda companion: -companion.nearness(folder))

    def _supplied(self, entry: Entry, batch: Imported) -> Entry:
        near = self._near(Path(entry.source).parent) if self._extras or self._folders else []
        rows: list[Record] = []
        for companion in near:
            if companion in self._extras and entry.memo_id in self._extras[companion].rows:
                rows += self._extras[companion].rows[entry.memo_id]
                self._supplemented.add((companion, entry.memo_id))
        names = [*entry.invoices, *(row["invoice"] for row in rows if row["invoice"])]
        if entry.memo is None:
            self._unread_memos += filter(None, [entry.memo_id])
            return replace(
                entry, invoices=tuple(names), named=entry.named.or_else(parties_in(rows))
            )
        try:
            memo = supplement(entry.memo, rows, batch.lacks) if rows else entry.memo
            memo = self._with_attachments(memo, batch, near)
        except InputError as error:
            names += [line.invoice for line in entry.memo.lines if line.invoice]
            named = entry.parties.or_else(parties_in(rows))
            return replace(entry, memo=None, error=str(error), invoices=tuple(names), named=named)
        if not self._confirmed:
            memo = replace(memo, doubts=(*memo.doubts, UNCONFIRMED))
        return entry if memo is entry.memo else replace(entry, memo=memo)

    def _with_attachments(self, memo: Memo, batch: Imported, near: list[Companion]) -> Memo:
        folders = [self._folders[companion] for companion in near if companion in self._folders]
        if folders or batch.evidence:
            return attach(memo, batch.evidence, folders)
        if not (memo.attachments or memo.packet) and any(line.evidence for line in memo.lines):
            self._nowhere_to_look = True
        return memo


def _filing(batches: Sequence[Imported], extras: Iterable[ExtrasTable]) -> Filing:
    entries = [entry for batch in batches for entry in batch.entries]
    memos = [entry.memo for entry in entries if entry.memo]
    billed = [on_file.invoice for batch in batches for on_file in batch.invoices]
    billed += (invoice for memo in memos for invoice in memo.invoices)
    invoices = {name for invoice in billed for name in (invoice.id, invoice.number) if name}
    invoices.update(line.invoice for memo in memos for line in memo.lines)
    invoices.update(*(entry.invoices for entry in entries), *(table.invoices() for table in extras))
    years = {memo.memo_date.year for memo in memos if memo.memo_date}
    return Filing((entry.memo_id for entry in entries if entry.memo_id), invoices, years)
