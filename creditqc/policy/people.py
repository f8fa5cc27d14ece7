"""Whether a reviewer issued or approved the memo that they review."""

from collections.abc import Iterable, Sequence

from creditqc.domain.memo import Memo, Parties
from creditqc.domain.records import Review
from creditqc.policy.names import same_person
from creditqc.policy.result import Finding, Kind, finding_id


def part_in(names: Iterable[str], parties: Parties) -> str | None:
    """`issued` or `approved`, if a person of these names did either."""
    return part_of(names, parties.issued_by, parties.approved_by)


def part_of(names: Iterable[str], issued_by: str | None, approved_by: str | None) -> str | None:
    own = tuple(names)
    for part, theirs in (("issued", issued_by), ("approved", approved_by)):
        if theirs and any(same_person(name, theirs) for name in own):
            return part
    return None


def self_reviews(book: str, memo: Memo, reviews: Sequence[Review]) -> list[Finding]:
    """One for each such person. A further record of theirs opens it again."""
    records: dict[tuple[str, str], list[int]] = {}
    for review in () if memo.void else reviews:
        if part := part_in(review.names, memo.parties):
            records.setdefault((review.names[0], part), []).append(review.record_id)
    return [
        Finding(
            id=finding_id(Kind.SELF_REVIEW, book, memo.id, None, part, tuple(ids)),
            kind=Kind.SELF_REVIEW,
            line=None,
            message=(
                f"{name} {part} this memo, and also reviewed it (record{'s' * (len(ids) > 1)} "
                f"{', '.join(map(str, ids))}). Someone else must check what they recorded."
            ),
            rules=(),
        )
        for (name, part), ids in records.items()
    ]
