"""Keep what stored memos mean for one another up to date, as memos come and go."""

from collections.abc import Collection, Mapping
from functools import cache, partial

from sqlalchemy import Connection

from creditqc.app.results import judge_again
from creditqc.domain.memo import Entry
from creditqc.policy.cross_memo import compare_memos, id_reused
from creditqc.policy.terms import Policy
from creditqc.store import arrivals
from creditqc.store.credits import ON_THE_ID, entries_on, replace_findings, save_earlier
from creditqc.store.entries import load_entries
from creditqc.store.runs import load_run


def refresh_invoices(
    connection: Connection,
    book: str,
    keys: Collection[str],
    new: Mapping[int, tuple[Entry, Policy]] | None = None,
) -> None:
    """Compare the memos on these invoices again, and no others. `new` need not be loaded."""
    new, run_named = new or {}, cache(partial(load_run, connection))
    ids = entries_on(connection, book, keys)
    stored = {one.id: one for one in load_entries(connection, [n for n in ids if n not in new])}
    entries = [new.get(n) or (stored[n].entry, run_named(stored[n].run_id).policy) for n in ids]
    found, changed = [], {}
    for entry_id, on_invoices in zip(ids, compare_memos(entries), strict=True):
        before = stored[entry_id].earlier if entry_id in stored else {}
        earlier = {key: taken for key, taken in before.items() if key not in keys}
        for key, others in on_invoices.items():
            if key in keys:  # of any other invoice, only some of the credits were compared
                found += [(entry_id, key, finding) for finding in others.findings]
                earlier |= {key: others.earlier} if others.earlier else {}
        if earlier != before:
            changed[entry_id] = earlier
    replace_findings(connection, ids, keys, found)
    save_earlier(connection, changed)
    for entry_id in changed.keys() & stored.keys():
        judge_again(connection, entry_id)


def refresh_ids(connection: Connection, book: str, memo_ids: Collection[str]) -> None:
    """Keep every different memo that bears one of these ids in view, and flag all but the first."""
    in_view, found = [], []
    for known in arrivals.under_ids(connection, book, memo_ids).values():
        readable = list(arrivals.readable(known))
        # An unreadable copy stands in the place of the newest, which it is most likely to be.
        shown = readable[1:] if len(readable) < len(known) else readable
        in_view += [entry.entry_id for entry in shown]
        if len(readable) > 1:
            readable.sort(key=lambda entry: entry.occurrence or 0)
            first, *later = load_entries(connection, [entry.entry_id for entry in readable])
            found += [
                (other.id, ON_THE_ID, id_reused(book, other.entry.memo, first.entry.memo))
                for other in later
                if other.entry.memo and first.entry.memo
            ]
    arrivals.bring_into_view(connection, in_view)
    replace_findings(connection, in_view, [ON_THE_ID], found)
