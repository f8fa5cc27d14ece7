"""Put a run's input in the database: all of it, with the findings that span memos, or none."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import Connection, Engine

from creditqc.app.absences import absence_notices
from creditqc.app.cross_memo import refresh_ids, refresh_invoices
from creditqc.app.inputs import original_bytes
from creditqc.domain.identity import is_another_memo, is_version, version_of
from creditqc.domain.memo import Entry
from creditqc.domain.records import Signature
from creditqc.errors import SetupError
from creditqc.extractors import MAX_BYTES
from creditqc.importers.importer import some_of
from creditqc.store import arrivals as stored
from creditqc.store.arrivals import Arrival, Known
from creditqc.store.closes import closed_months_altered
from creditqc.store.credits import add_credits, remove_credits
from creditqc.store.database import retry_on_disconnect
from creditqc.store.entries import load_entries
from creditqc.store.exports import add_export
from creditqc.store.keys import Label, add_labels
from creditqc.store.originals import not_yet_stored, save_original
from creditqc.store.record_log import add_withdrawals
from creditqc.store.runs import Run, save_run


@dataclass(frozen=True, slots=True)
class RunInput:
    arrivals: Sequence[Arrival]
    originals: Mapping[str, Path | bytes] = field(default_factory=dict)
    labels: Sequence[Label] = ()
    searched: Sequence[Path] = ()  # the files and folders in which all of it was found
    export: Sequence[Entry] = ()  # all that those held, with what is left out as checked already


def arrivals_of(entries: Sequence[Entry], book: str) -> list[Arrival]:
    return [
        Arrival(position, replace(entry, book=book), version_of(entry.memo) if entry.memo else None)
        for position, entry in enumerate(entries)
    ]


@retry_on_disconnect
def store_input(db: Engine, run: Run, given: RunInput, *, canary: bool = False) -> Run:
    """On a resumed run, an entry that is unchanged keeps its result, and one whose input has
    changed takes the place of the old. Returns the run, with any notice that this adds."""
    with db.begin() as connection:
        stored.lock_intake(connection)
        arriving, left_over = _less_unchanged(connection, run, given.arrivals, canary)
        in_a_book = run.kind == "queue" and not canary
        gone = _errors_gone(connection, run, given, left_over) if in_a_book else []
        run = replace(run, notices=(*run.notices, *_gone_notices(gone, given)))
        save_run(connection, run)
        add_labels(connection, run.id, given.labels)
        _keep_originals(connection, given.originals)
        if in_a_book:
            _enter_in_book(connection, run, arriving, gone, left_over)
            notices = _closed_month_notices(connection, run)
            if given.export:
                add_export(connection, run.book, run.id, given.export)
                notices += absence_notices(connection, run.book, run.id)
            if notices:
                run = replace(run, notices=tuple(dict.fromkeys((*run.notices, *notices))))
                save_run(connection, run)
        else:
            stored.take_out_of_view(connection, [entry.entry_id for entry in left_over], run.id)
            stored.add_entries(connection, run.id, None, arriving, canary=canary)
    return run


def _less_unchanged(
    connection: Connection, run: Run, arrivals: Sequence[Arrival], canary: bool
) -> tuple[list[Arrival], list[Known]]:
    """The arrivals that the run does not have yet, and the entries that it has besides."""
    already: dict[tuple[str | None, str | None], list[Known]] = defaultdict(list)
    for entry in stored.in_run(connection, run.id, canary=canary):
        already[entry.memo, entry.error].append(entry)
    arriving, positions = [], {}
    for arrival in arrivals:
        alike = already.get((arrival.entry.memo_id, arrival.entry.error), [])
        if same := next((entry for entry in alike if _is_same(entry, arrival)), None):
            alike.remove(same)
            positions[same.entry_id] = arrival.position
        else:
            arriving.append(arrival)
    stored.move_entries(connection, positions)
    return arriving, [entry for entries in already.values() for entry in entries]


def _is_same(known: Known, arrival: Arrival) -> bool:
    return is_version(known.version, arrival.entry.memo, arrival.version)


def _errors_gone(
    connection: Connection, run: Run, given: RunInput, left_over: Sequence[Known]
) -> list[Known]:
    """The errors of files in the places that have just been searched: they are mended, deleted, or
    here again. A memo that an earlier run could not read stays until it comes back itself, since
    next month's export will not have it either."""
    places = [path.resolve() for path in given.searched]
    sources = {arrival.entry.source for arrival in given.arrivals}

    def searched(entry: Known, path: Path) -> bool:
        return entry.source in sources or any(map(path.resolve().is_relative_to, places))

    earlier = stored.nameless_errors(connection, run.book)
    gone = [entry for entry, path in earlier if entry.run_id != run.id and searched(entry, path)]
    unread = (entry for entry in left_over if entry.version is None)
    return gone + [entry for entry in unread if searched(entry, Path(entry.source))]


def _vanished(gone: Sequence[Known], arrivals: Sequence[Arrival]) -> list[Known]:
    sources = {arrival.entry.source for arrival in arrivals}
    return [entry for entry in gone if entry.source not in sources]


def _gone_notices(gone: Sequence[Known], given: RunInput) -> list[str]:
    names = ", ".join(dict.fromkeys(entry.source for entry in _vanished(gone, given.arrivals)))
    return [f"Unreadable before and not there now, so out of the queue: {names}."] if names else []


def _closed_month_notices(connection: Connection, run: Run) -> list[str]:
    return [
        f"{month.name} is closed, and this run adds to it or changes it: {some_of(memos)}. "
        f"See `creditqc close {month} --book {run.book} --dry-run`."
        for month, memos in closed_months_altered(connection, run.book, run.id).items()
    ]


def _enter_in_book(
    connection: Connection,
    run: Run,
    arriving: Sequence[Arrival],
    gone: Sequence[Known],
    left_over: Sequence[Known],
) -> None:
    names = {arrival.entry.memo_id for arrival in arriving if arrival.entry.memo_id}
    known = stored.under_ids(connection, run.book, names)
    out_of_view = [entry.entry_id for entry in gone]
    uncounted = list(out_of_view)
    renamed: dict[str, str] = {}
    for arrival in arriving:
        under_id = known.get(arrival.entry.memo_id or "", [])
        errors = [entry for entry in under_id if entry.error]
        readable = list(stored.readable(under_id))
        if arrival.entry.error:  # the last readable version's credits go on counting
            replaced = readable[:1]
            for entry in replaced:  # and whoever had a part in that one still has
                named = arrival.entry.named.or_else(entry.parties)
                arrival.entry = replace(arrival.entry, named=named)
        else:
            replaced = _earlier_version(connection, arrival, readable)
            uncounted += [entry.entry_id for entry in replaced]
            newest = max((entry.occurrence or 0 for entry in readable), default=0)
            arrival.occurrence = replaced[0].occurrence if replaced else newest + 1
        for entry in replaced:
            if entry.version and arrival.version and entry.version != arrival.version:
                renamed |= {entry.version: arrival.version} if _is_same(entry, arrival) else {}
        before = (entry for entry in (*errors, *replaced) if entry.run_id != run.id)
        arrival.earlier_receipt_id = next((entry.receipt_id for entry in before), None)
        out_of_view += [entry.entry_id for entry in (*errors, *replaced)]
        uncounted += [entry.entry_id for entry in errors]
    # A later run may have superseded this run's own copy, which must leave the run all the same.
    changed = {(arrival.entry.memo_id, arrival.occurrence) for arrival in arriving}
    out_of_view += [
        entry.entry_id
        for entry in left_over
        if entry.memo in names
        and (entry.error or changed & {(entry.memo, entry.occurrence), (entry.memo, None)})
    ]
    signed = Signature(f"run {run.id}", "Its file was no longer there.")
    add_withdrawals(connection, [entry.entry_id for entry in _vanished(gone, arriving)], signed)
    stored.rename_versions(connection, renamed)
    stored.take_out_of_view(connection, out_of_view, run.id)
    ids = stored.add_entries(connection, run.id, run.book, arriving, canary=False)
    new = {entry_id: arrival.entry for entry_id, arrival in zip(ids, arriving, strict=True)}
    keys = remove_credits(connection, uncounted) | add_credits(connection, new)
    refresh_invoices(
        connection, run.book, keys, {n: (entry, run.policy) for n, entry in new.items()}
    )
    refresh_ids(connection, run.book, {*known, *(entry.memo for entry in gone if entry.memo)})


def _earlier_version(connection: Connection, arrival: Arrival, known: list[Known]) -> list[Known]:
    """The stored memo that this one is, or corrects, if any of those with its id is."""
    if same := [entry for entry in known if _is_same(entry, arrival)]:
        return same[:1]
    memo = arrival.entry.memo
    others = load_entries(connection, [entry.entry_id for entry in known])
    for entry, other in zip(known, others, strict=True):
        if memo and other.entry.memo and not is_another_memo(memo, other.entry.memo):
            return [entry]
    return []


def _keep_originals(connection: Connection, originals: Mapping[str, Path | bytes]) -> None:
    for digest in not_yet_stored(connection, originals):
        try:
            body = original_bytes(originals[digest])
        except OSError:
            body = b""
        if len(body) > MAX_BYTES:
            continue  # it is not read either, and its line says so
        if hashlib.sha256(body).hexdigest() != digest:
            raise SetupError(f"{originals[digest]!s} changed while it was being read. Run again.")
        save_original(connection, digest, body)
