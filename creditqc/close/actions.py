"""What people record on the way to a close, for the command and the board. Each action is one
transaction, and records nothing the second time that it is sent."""

import re
import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection, Engine

from creditqc.app.permissions import require, why_not_record
from creditqc.app.refusals import NotAllowedError, NotFoundError
from creditqc.close.ledger import NO_CURRENCY, currencies_of, parse_totals
from creditqc.close.permissions import require_controller, why_not_answer, why_not_explain
from creditqc.close.questions import Question
from creditqc.close.state import MonthState, load_month
from creditqc.domain.actor import Actor
from creditqc.domain.month import Month
from creditqc.domain.records import Signature
from creditqc.domain.sample import Answer, draw
from creditqc.errors import SetupError
from creditqc.policy.result import Status
from creditqc.store.arrivals import lock_intake
from creditqc.store.close_records import (
    CloseRecord,
    CloseRecordKind,
    NewCloseRecord,
    add_close_records,
)
from creditqc.store.database import lock
from creditqc.store.samples import Sample, load_sample, population_of

_SEED = re.compile(r"[\w.:-]{1,100}", re.ASCII)


@contextmanager
def _on_month(db: Engine, book: str, month: Month) -> Iterator[Connection]:
    with db.begin() as connection:
        lock_intake(connection, shared=True)
        lock(connection, f"month {book} {month}")
        yield connection


def give_ledger_totals(
    db: Engine, book: str, month: Month, texts: Sequence[str], actor: Actor
) -> None:
    """A total stays until another is given, so leaving it out next time hides no difference."""
    with _on_month(db, book, month) as connection:
        require_controller(connection, actor)
        state = load_month(connection, book, month)
        totals = parse_totals(texts, currencies_of(state.totals))
        if state.is_empty and any(totals.values()):
            raise no_memos(state)
        given = {tie.currency or NO_CURRENCY: tie.ledger for tie in state.ties}
        new = [
            NewCloseRecord(CloseRecordKind.LEDGER_TOTAL, currency, str(amount))
            for currency, amount in totals.items()
            if given.get(currency) != amount
        ]
        add_close_records(connection, book, month, new, actor, "")


def no_memos(state: MonthState) -> NotFoundError:
    return NotFoundError(
        f"The book {state.book} has no memo of {state.month.name}. Run the month's export first. "
        'If it had none, give a ledger total of zero, such as "0 EUR".'
    )


def explain(
    db: Engine, book: str, month: Month, names: Collection[str], signed: Signature
) -> list[Question]:
    """Each name is a question's id, or a kind, which stands for all its unexplained questions. A
    later explanation takes the place of an earlier one, and both are kept."""
    require(why_not_record(signed.actor))
    with _on_month(db, book, month) as connection:
        state = load_month(connection, book, month)
        known = {name for question in state.questions for name in (question.id, question.kind)}
        if unknown := next((name for name in names if name not in known), None):
            raise NotFoundError(
                f"{month.name} has no question {unknown}, so nothing was recorded. If it had, its "
                "facts have changed since: look at the month again."
            )
        chosen = [
            question
            for question in state.questions
            if question.id in names or (question.kind in names and not question.explanation)
        ]
        for question in chosen:
            require(why_not_explain(signed.actor, question))
        new = [
            NewCloseRecord(CloseRecordKind.EXPLANATION, one.id, one.kind, {"question": one.text})
            for one in chosen
            if not _says_the_same(one.explanation, signed)
        ]
        add_close_records(connection, book, month, new, signed.actor, signed.why)
        return chosen


def _says_the_same(record: CloseRecord | None, signed: Signature) -> bool:
    return record is not None and (record.by, record.why) == (signed.by, signed.why)


def draw_sample(
    db: Engine, book: str, month: Month, size: int, seed: str | None, actor: Actor
) -> None:
    """A month has one sample, which can only grow: nobody can draw again until they like it."""
    if size < 1:
        raise SetupError("A sample needs at least one memo.")
    if seed is not None and not _SEED.fullmatch(seed):
        raise SetupError("A seed is up to 100 letters from A to Z, digits and `.:-_`.")
    with _on_month(db, book, month) as connection:
        require_controller(connection, actor)
        state = load_month(connection, book, month)
        if earlier := state.sample:
            if seed not in (None, earlier.seed) or size < len(earlier.memos):
                raise NotAllowedError(
                    f"{month.name} has a sample of {len(earlier.memos):,} already, with the seed "
                    f"{earlier.seed}. It can be made larger, but not drawn again."
                )
            seed, population = earlier.seed, population_of(connection, earlier)
        else:
            seed = seed or secrets.token_hex(4)
            population = [(m.entry_id, m.name) for m in state.memos if m.status is Status.CLEAR]
        if not population:
            raise NotAllowedError(f"{month.name} has no clear memo to draw a sample from.")
        drawn = draw(seed, population, size)
        if not earlier or len(drawn) > len(earlier.memos):
            details = {"population": [entry_id for entry_id, _ in population], "drawn": drawn}
            new = NewCloseRecord(CloseRecordKind.SAMPLE, seed, str(len(drawn)), details)
            add_close_records(connection, book, month, [new], actor, "")


def answer(
    db: Engine, book: str, month: Month, entry_id: int, given: Answer, signed: Signature
) -> Sample:
    """It is about the memo as it was drawn. Returns the sample, with this answer in it."""
    with _on_month(db, book, month) as connection:
        sample = load_sample(connection, book, month)
        memo = next((m for m in sample.memos if m.entry_id == entry_id), None) if sample else None
        if memo is None:
            raise NotFoundError(f"That memo is not in the sample of {month.name}.")
        require(why_not_answer(signed.actor, memo))
        if not (memo.answer and memo.answer.value == given and _says_the_same(memo.answer, signed)):
            new = NewCloseRecord(CloseRecordKind.ANSWER, memo.memo, given, {"entry_id": entry_id})
            add_close_records(connection, book, month, [new], signed.actor, signed.why)
        answered = load_sample(connection, book, month)
        assert answered is not None
        return answered
