"""A run's key: storing one, and choosing the labels that the run is graded against."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import polars as pl
from sqlalchemy import Engine

from creditqc import corpus
from creditqc.domain.memo import Memo, digest
from creditqc.policy.assess import assess
from creditqc.policy.load import load_policy
from creditqc.policy.terms import Policy
from creditqc.scoring.claims import claims_table
from creditqc.scoring.graders import FIELDS
from creditqc.scoring.keyfile import read_key
from creditqc.scoring.tables import KEY
from creditqc.store import keys as stored_keys
from creditqc.store.entries import StoredEntry, load_entries
from creditqc.store.keys import Label
from creditqc.store.runs import Run


class Origin(StrEnum):
    GENERATED = "generated"
    USER = "user"
    PEOPLE = "people"  # nothing but their readings, which are not kept as a key


@dataclass(frozen=True, slots=True)
class Keyed:
    """A labelled memo that the run could read."""

    stored: StoredEntry
    memo: Memo

    @property
    def version(self) -> str:
        return self.stored.version or ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Key:
    origin: Origin
    canary: bool
    policy: Policy  # under which the labels are true
    lines: pl.DataFrame
    claims: pl.DataFrame
    memos: tuple[Keyed, ...]
    notes: tuple[str, ...]

    @property
    def digest(self) -> str:
        labels = self.lines.sort(pl.col("memo").cast(pl.String), "line").write_csv()
        return digest(
            labels, self.claims.write_csv(), *sorted(keyed.version for keyed in self.memos)
        )


def store_key(db: Engine, run: Run, key: Path) -> Origin:
    """Give a run its key. A user's file replaces their last one."""
    labels = read_key(key, stored_keys.line_numbers(db, run.id), run.policy.reasons)
    origin = Origin.GENERATED if key.read_bytes() == corpus.KEY.read_bytes() else Origin.USER
    stored_keys.replace_users_key(db, run.id, ({"origin": origin, **label} for label in labels))
    return origin


def load_key(db: Engine, run: Run, *, canary: bool, own_first: bool = False) -> Key | None:
    """The generated key or else the user's, with people's readings for the lines that it lacks."""
    by_origin: dict[str, list[Label]] = {}
    for label in stored_keys.graded_labels(db, run.id, canary=canary):
        by_origin.setdefault(label["origin"], []).append(label)
    order = (Origin.USER, Origin.GENERATED) if own_first else (Origin.GENERATED, Origin.USER)
    origin = next((first for first in order if first in by_origin), Origin.PEOPLE)
    labels = _by_line(by_origin.get(origin, ()))
    names = list({memo for memo, _ in labels})
    entries = list(load_entries(db, stored_keys.labelled_entries(db, run.id, names, canary=canary)))
    policy = load_policy() if origin is Origin.GENERATED else run.policy
    read = _by_line(label for stored in entries for label in _read_by_people(stored, policy))
    added = len(read.keys() - labels.keys())
    labels = read | labels
    if not labels:
        return None
    # A mark changes what is in the log, and a private attachment is kept from every arm.
    marked = {stored.entry.memo_id for stored in entries if stored.records.marks}
    labelled = {memo for memo, _ in labels}
    memos = {
        memo.id: Keyed(stored, memo)
        for stored in entries
        if (memo := stored.entry.memo) and memo.id in labelled and memo.id not in marked
    }
    kept = [label for label in labels.values() if label["memo"] not in marked]
    absent = labelled - marked - memos.keys()
    notes = [
        f"{what}: {count:,}."
        for what, count in (
            ("Lines labelled from people's readings", added),
            ("Memos left out of the key because an attachment is marked", len(marked & labelled)),
            ("Keyed memos that the run lacks or could not read, counted as wrong", len(absent)),
        )
        if count
    ]
    if read:
        notes.append("Each arm is graded on its own readings, without people's.")
    if run.policy.text.strip():
        notes.append(_policy_note(origin, run.policy.id))
    lines = _table(kept, [keyed.memo for keyed in memos.values()])
    return Key(
        origin=origin,
        canary=canary,
        policy=policy,
        lines=lines,
        claims=claims_table(
            (label["memo"], label["line"], label.get("claims") or {}) for label in kept
        ),
        memos=tuple(memos.values()),
        notes=tuple(notes),
    )


def _policy_note(origin: Origin, name: str) -> str:
    if origin is not Origin.GENERATED:
        return f"The key is taken to be true under the run's policy, {name}."
    return (
        f"The key is true under the default policy, so the arms are graded under that, not {name}."
    )


def _by_line(labels: Iterable[Label]) -> dict[tuple[str, int], Label]:
    return {(label["memo"], label["line"]): label for label in labels}


def _read_by_people(stored: StoredEntry, policy: Policy) -> Iterator[Label]:
    """A person's reading labels its line with all that the engine makes of that reading."""
    memo, readings = stored.entry.memo, stored.records.readings
    if memo and readings:
        for judged in assess(stored.entry, policy, readings, earlier=stored.earlier).lines:
            if judged.line in readings:
                fields = {name: getattr(judged, name) for name in FIELDS}
                yield {"memo": memo.id, "line": judged.line, "family": "read-by-a-person", **fields}


def _table(labels: Sequence[Label], memos: Sequence[Memo]) -> pl.DataFrame:
    sizes = {memo.id: len(memo.lines) for memo in memos}
    rows = [{**label, "memo_lines": sizes.get(label["memo"])} for label in labels]
    # A memo that the run lacks is taken to have just the lines that the key gives it.
    size = pl.col("memo_lines").fill_null(pl.len().over("memo")).cast(KEY["memo_lines"])
    return pl.DataFrame(rows, schema=KEY).with_columns(size)
