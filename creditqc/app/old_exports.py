"""An export that was left in the folder after its run gives way to a later one."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from creditqc.domain.identity import is_version, version_of
from creditqc.domain.memo import Entry, Queue
from creditqc.importers.copies import repeated_in
from creditqc.importers.importer import some_of
from creditqc.store.arrivals import versions_taken
from creditqc.store.database import Database
from creditqc.store.exports import files_taken


def without_old_versions(db: Database, book: str, queue: Queue) -> Queue:
    """Files' names and times prove nothing, so it goes by what earlier runs have taken in."""
    repeated = repeated_in(queue)
    if not repeated:
        return queue
    taken, files = versions_taken(db, book, repeated), files_taken(db, book)
    known = {s for s in {entry.source for entry in queue.entries} if Path(s).resolve() in files}
    last_days: dict[str, date] = defaultdict(lambda: date.min)
    for entry in queue.entries:
        if entry.memo and entry.memo.memo_date:
            last_days[entry.source] = max(last_days[entry.source], entry.memo.memo_date)
    old = {
        id(entry): f"{memo} in {entry.source}"
        for memo, copies in repeated.items()
        for entry in _old_among(copies, taken[memo], known, last_days)
    }
    if not old:
        return queue
    return replace(
        queue,
        entries=tuple(entry for entry in queue.entries if id(entry) not in old),
        notices=(
            *queue.notices,
            f"Left out, since a later export has them changed: {some_of(list(old.values()))}.",
        ),
    )


def _old_among(
    copies: list[Entry],
    taken: Sequence[str | None],
    known_files: Collection[str],
    last_days: Mapping[str, date],
) -> list[Entry]:
    """None, unless one version is surely the latest: the only one that is new to the book, or with
    none new, the one that the book took last. An earlier month's export can be new to the book too,
    so the file of a new version must reach at least as late a day as the others."""
    versioned = [(entry, version_of(entry.memo) if entry.memo else None) for entry in copies]
    new = [
        (entry, version)
        for entry, version in versioned
        if entry.source not in known_files
        or not any(is_version(stored, entry.memo, version) for stored in taken)
    ]
    latest = new or [(e, v) for e, v in versioned if is_version(taken[-1], e.memo, v)]
    versions = {version for _, version in latest}
    if len(versions) != 1:
        return []
    old = [entry for entry, version in versioned if version not in versions]
    sources = {entry.source for entry, _ in latest}
    reach = max(last_days[source] for source in sources)
    in_doubt = (e.source in sources or (new and last_days[e.source] > reach) for e in old)
    return [] if any(in_doubt) else old
