"""Recording a close, together with its pack: both, or neither."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection, Engine

from creditqc.app.manifest import seal_close
from creditqc.close.actions import no_memos
from creditqc.close.band import sample_band
from creditqc.close.pack.archive import Draft, draft_of
from creditqc.close.permissions import require_controller
from creditqc.close.state import MonthState, load_month
from creditqc.domain.actor import Actor
from creditqc.domain.month import Month
from creditqc.errors import SetupError
from creditqc.store.chain import lock_chain
from creditqc.store.closes import add_close, close_name, closes_of


class MonthChangedError(SetupError):
    """The month is not as the person saw it."""


@dataclass(frozen=True, slots=True)
class Outcome:
    state: MonthState
    recorded: bool = False  # otherwise something is left, or it was closed already
    head: str | None = None  # of the hash chain, if this gave it a new one


@dataclass(frozen=True, slots=True, kw_only=True)
class CloseRequest:
    book: str
    month: Month
    actor: Actor
    seen: str | None = None  # the token of the page that the person had before them
    sign: bool = True  # otherwise only the pack of a closed month is wanted
    pack: Path | None = None
    bands: Path | None = None


# Given how many memos there are to pack, it yields a function that takes how many are done.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]


def close_month(
    db: Engine, request: CloseRequest, progress: Progress = lambda _: nullcontext(lambda _: None)
) -> Outcome:
    """Nothing is recorded while anything is left."""
    with draft_of(request.pack) if request.pack else nullcontext() as draft:
        # One snapshot, so nobody waits for the pack. What they record meanwhile is a later change.
        with db.execution_options(isolation_level="REPEATABLE READ").begin() as connection:
            lock_chain(connection)
            outcome = _record(connection, request)
            state = outcome.state
            if not (state.is_closed and (outcome.recorded or draft)):
                return outcome
            name = close_name(state.book, state.month, len(state.closes))
            if draft:
                head = _pack(connection, state, name, draft, request.bands, progress)
            else:
                head = seal_close(connection, name)
            state = replace(state, closes=closes_of(connection, state.book, state.month))
        if draft:
            draft.publish()
    return replace(outcome, state=state, head=head)


def _record(connection: Connection, request: CloseRequest) -> Outcome:
    book, month = request.book, request.month
    require_controller(connection, request.actor)
    state = load_month(connection, book, month)
    if state.is_empty:
        raise no_memos(state)
    if state.is_closed:
        return Outcome(state)
    if not request.sign:
        raise MonthChangedError(
            f"{month.name} is not closed as it now stands, so it has no pack. Close it first."
        )
    if request.seen not in (None, state.token):
        raise MonthChangedError(
            f"{month.name} has changed since you saw it, so it was not closed. Look at it again."
        )
    if state.left:
        return Outcome(state)
    entry_ids = [memo.entry_id for memo in state.memos]
    add_close(connection, book, month, request.actor, state.statement(), entry_ids)
    closed = replace(state, closes=closes_of(connection, book, month), changes=())
    return Outcome(closed, recorded=True)


def _pack(
    connection: Connection,
    state: MonthState,
    name: str,
    draft: Draft,
    bands: Path | None,
    progress: Progress,
) -> str:
    from creditqc.close.pack.contents import write_contents  # with Jinja and XlsxWriter

    about = {"book": state.book, "month": str(state.month), "close_id": state.closes[-1].id}
    with draft.writing(about) as archive, progress(len(state.memos)) as packed:
        write_contents(connection, state, sample_band(state.sample, bands), archive, packed)
        return seal_close(connection, name, archive.zip, archive.manifest)
