"""What casts doubt on whether a month is complete. Each needs a person's explanation."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any

from creditqc.app.absences import Absence
from creditqc.close.ledger import TieOut
from creditqc.close.numbering import Series
from creditqc.domain.identity import fingerprint
from creditqc.domain.money import show
from creditqc.domain.month import Month
from creditqc.domain.records import Decision
from creditqc.importers.importer import some_of
from creditqc.policy.result import Status
from creditqc.policy.words import count
from creditqc.store.close_records import CloseRecord
from creditqc.store.months import MonthMemo

NAMED = 5


class QuestionKind(StrEnum):
    GAP = "gap"
    MISSING = "missing"
    OUTSIDE = "outside"
    LEDGER = "ledger"


TITLES = {
    QuestionKind.GAP: "Gaps in memo numbers",
    QuestionKind.MISSING: "Memos that a later export no longer has",
    QuestionKind.OUTSIDE: "Dates outside the month",
    QuestionKind.LEDGER: "Differences from the general ledger",
}


@dataclass(frozen=True, slots=True)
class Question:
    kind: QuestionKind
    id: str  # from its facts, so that an explanation lapses when they change
    text: str
    memos: Sequence[MonthMemo] = ()
    explanation: CloseRecord | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "kind": self.kind,
            "text": self.text,
            "memos": [memo.name for memo in self.memos],
            "explanation": self.explanation and self.explanation.to_json(),
        }


def _question(
    kind: QuestionKind, facts: Sequence[object], text: str, memos: Sequence[MonthMemo] = ()
) -> Question:
    return Question(kind, f"{kind}-{fingerprint(kind, *facts)[:10]}", text, memos)


def gaps(series: Iterable[Series], own: Collection[str], month: Month) -> Iterator[Question]:
    """Those next to one of the month's `own` memos, unless whole months lie between its ends: then
    those months have not been run."""
    for gap in (gap for one in series for gap in one.gaps):
        ends = gap.below, gap.above
        others = [end for end in ends if end.memo not in own]
        far = any(end.day and abs(Month.of(end.day).months_from(month)) > 1 for end in others)
        if len(others) < len(ends) and not far:
            between = " and ".join(end.memo + (f" ({end.day})" if end.day else "") for end in ends)
            numbers = "the number" if gap.size == 1 else f"the {gap.size:,} numbers"
            text = f"No memo has {numbers} {gap}, between {between}."
            yield _question(QuestionKind.GAP, [str(gap)], text)


def missing(memos: Iterable[MonthMemo], absences: Mapping[str, Absence]) -> Iterator[Question]:
    for memo in memos:
        if (gone := absences.get(memo.name)) and memo.named and memo.status is not Status.VOID:
            run = f" by run {gone.run_id}" if gone.run_id else ""
            amount = None if memo.gross is None else show(memo.gross, memo.currency)
            facts = ", ".join(filter(None, (memo.status, memo.customer, amount)))
            text = (
                f"{memo.name} ({facts}) was in an earlier export, and is not in the one taken in "
                f"on {gone.taken_at:%Y-%m-%d}{run}."
            )
            yield _question(QuestionKind.MISSING, [memo.name, gone.last_in], text, [memo])


def outside(memos: Iterable[MonthMemo], month: Month) -> Iterator[Question]:
    """One for each other month, and one for the memos that have no date."""
    by_month: dict[Month | None, list[MonthMemo]] = defaultdict(list)
    for memo in memos:
        by_month[Month.of(memo.day) if memo.day else None].append(memo)
    for other, group in by_month.items():
        one = len(group) == 1
        names = some_of([memo.name for memo in group], NAMED)
        if other is None:
            subject = f"{names} has" if one else f"{count(len(group), 'memo')} ({names}) have"
            text = f"{subject} no date, and {'is' if one else 'are'} counted in {month.name}."
        elif one:
            text = f"{names} came with the memos of {month.name}, but is dated {group[0].day}."
        else:
            text = (
                f"{count(len(group), 'memo')} came with those of {month.name}, but are dated in "
                f"{other.name}: {names}."
            )
        facts = [str(month), frozenset(f"{memo.name} {memo.day}" for memo in group)]
        yield _question(QuestionKind.OUTSIDE, facts, text, group)


def differences(
    ties: Iterable[TieOut],
    month: Month,
    memos: Sequence[MonthMemo],
    others: Sequence[Question],
    at_first: Mapping[int, Decimal],
) -> Iterator[Question]:
    """`at_first` is each memo's gross when it was first run, by its entry."""
    for tie in ties:
        if tie.ledger is not None and (by := tie.difference):
            ledger, ours, amount = (show(n, tie.currency) for n in (tie.ledger, tie.memos, abs(by)))
            text = (
                f"The general ledger has {ledger} and the memos come to {ours}, so the ledger has "
                f"{amount} {'more' if by > 0 else 'less'}."
            )
            if cause := _likely_cause(by, tie.currency, memos, others):
                text += f" That is the gross of {cause}."
            elif names := _changed_by(by, tie.currency, memos, at_first):
                text += f" Later exports changed or voided {some_of(names, NAMED)} by that much."
            facts = [str(month), tie.currency, tie.memos, tie.ledger]
            yield _question(QuestionKind.LEDGER, facts, text)


def _changed_by(
    difference: Decimal,
    currency: str | None,
    memos: Sequence[MonthMemo],
    at_first: Mapping[int, Decimal],
) -> list[str]:
    """The memos that have changed, if the ledger's total was taken before they did."""
    falls = {}
    for memo in memos:
        now = 0 if memo.status is Status.VOID else memo.gross or 0
        if memo.currency == currency and (fall := at_first.get(memo.entry_id, now) - now):
            falls[memo.name] = fall
    return list(falls) if sum(falls.values()) == difference else []


def _likely_cause(
    difference: Decimal,
    currency: str | None,
    memos: Sequence[MonthMemo],
    questions: Sequence[Question],
) -> str | None:
    def asked_about(kind: QuestionKind) -> list[MonthMemo]:
        return [memo for one in questions if one.kind is kind for memo in one.memos]

    counted = [memo for memo in memos if memo.status is not Status.VOID]
    if difference > 0:
        groups = {
            "the memos dated outside the month": asked_about(QuestionKind.OUTSIDE),
            "the void memos": [memo for memo in memos if memo.status is Status.VOID],
        }
    else:
        groups = {
            "the memos that a later export no longer has": asked_about(QuestionKind.MISSING),
            "the memos sent back": [m for m in counted if m.decision == Decision.SENT_BACK],
            "the memos that hold that amount": [m for m in counted if m.gross == -difference],
        }
    for name, group in groups.items():
        own = [memo for memo in group if memo.currency == currency]
        if sum(memo.gross or 0 for memo in own) == abs(difference):
            return own[0].name if len(own) == 1 else name
    return None
