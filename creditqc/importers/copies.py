"""Memos that the input has more than once."""

from collections import Counter
from dataclasses import replace

from creditqc.domain.memo import Entry, Queue
from creditqc.importers.importer import some_of

_WHICH_IS_LATER = (
    "Where two files disagree about a memo, nothing shows which is later. "
    "Move the older export out of the folder."
)


def repeated_in(queue: Queue) -> dict[str, list[Entry]]:
    """The copies of each id that has several."""
    counts = Counter(entry.memo_id for entry in queue.entries)
    copies: dict[str, list[Entry]] = {}
    for entry in queue.entries:
        if entry.memo_id and counts[entry.memo_id] > 1:
            copies.setdefault(entry.memo_id, []).append(entry)
    return copies


def one_of_each(queue: Queue) -> Queue:
    """Drop identical copies. Different memos with one id are all unchecked: neither is the one."""
    versions: dict[str | None, list[Entry]] = {name: [] for name in repeated_in(queue)}
    kept, copies = [], []
    for entry in queue.entries:
        others = versions.get(entry.memo_id, [])
        if any((other.memo, other.error) == (entry.memo, entry.error) for other in others):
            copies.append(f"{entry.memo_id} in {entry.source}")
        else:
            others.append(entry)
            kept.append(entry)
    notices = [f"Identical copies, counted once: {some_of(copies)}."] if copies else []
    for index, entry in enumerate(kept):
        rival = next(
            (other for other in versions.get(entry.memo_id, []) if other is not entry), None
        )
        if rival and entry.memo:
            place = f"{entry.source}:{entry.memo.lines[0].row.number}"
            error = f"{place}: a different memo in {rival.source} also has the id {entry.memo_id}"
            kept[index] = replace(entry, error=error)
            notices.append(_WHICH_IS_LATER)
    return replace(queue, entries=tuple(kept), notices=(*queue.notices, *dict.fromkeys(notices)))
