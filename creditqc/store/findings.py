"""Finding stored findings, and the memos that have them."""

from collections.abc import Sequence
from dataclasses import dataclass

from creditqc.store.database import Database, query


@dataclass(frozen=True, slots=True)
class FindingPlace:
    """An entry that has a finding, with the people who may not review it."""

    finding_id: str
    kind: str
    entry_id: int
    book: str | None
    memo: str
    issued_by: str | None
    approved_by: str | None


def stored_finding_id(db: Database, finding_id: str) -> str | None:
    """The id under which a finding is stored. `check` prints today's id for a released finding."""
    statement = """
        select finding_id from findings
        where finding_id = coalesce(
            (select released_id from finding_aliases where finding_id = :id), :id
        )
        limit 1
    """
    return next((found for (found,) in query(db, statement, id=finding_id)), None)


def findings_of_kind(db: Database, run_id: str, kind: str) -> list[str]:
    """Not those on unchecked memos, whose lines are unread only until a reader reaches them, nor
    on memos that were sent back, which a person has found to be wrong."""
    statement = """
        select finding_id from findings join entries using (entry_id)
        where run_id = :run_id and kind = :kind and not canary and not withdrawn
            and listed_as <> 'unchecked' and decision is distinct from 'sent-back'
    """
    return [found for (found,) in query(db, statement, run_id=run_id, kind=str(kind))]


def lock_findings(db: Database, finding_ids: Sequence[str]) -> list[FindingPlace]:
    """Where these are, in every run. Whoever else acts on those entries must wait."""
    statement = """
        select finding_id, kind, entry_id, book, memo, issued_by, approved_by
        from findings join entries e using (entry_id)
        where finding_id = any(:ids) order by entry_id for no key update of e
    """
    return [FindingPlace(*row) for row in query(db, statement, ids=list(finding_ids))]


def dismissal_of(db: Database, finding_id: str) -> int | None:
    """The id of the record that dismisses it."""
    statement = "select record_id from dismissals where finding_id = :id"
    return next((found for (found,) in query(db, statement, id=finding_id)), None)


def entries_with(db: Database, entry_ids: Sequence[int], kind: str) -> list[int]:
    statement = "select distinct entry_id from findings where entry_id = any(:ids) and kind = :kind"
    return [found for (found,) in query(db, statement, ids=list(entry_ids), kind=str(kind))]
