"""The flows. Their parameters are stored by Prefect, so they are paths and ids, never documents."""

import asyncio
import sys
from pathlib import Path
from typing import Any, cast

from prefect import State, flow, get_run_logger
from prefect.runtime import flow_run
from prefect.states import Completed

from creditqc.app.run_request import (
    NothingNewError,
    RunRequest,
    begin_probe,
    begin_run,
    deployed_run_id,
    sole_worker,
)
from creditqc.bootstrap import open_store, open_store_for
from creditqc.flows.artifacts import publish_report
from creditqc.flows.recovery import end_dead_runs
from creditqc.flows.run import FlowOutcome, check_and_score, what_waits
from creditqc.flows.watchdog import watchdog
from creditqc.notices import Notifier
from creditqc.settings import load_settings
from creditqc.store.runs import load_run


def _run_id() -> str:
    given: str | None = flow_run.parameters.get("run_id")
    return given or deployed_run_id(flow_run.flow_name, flow_run.id)


@flow(name="month-end", flow_run_name=_run_id, persist_result=False)
async def month_end(
    paths: list[str] | None = None,
    run_id: str | None = None,
    reader: str | None = None,
    policy: str | None = None,
    mapping: str | None = None,
    fresh: bool = False,
    only_new: bool = False,
    book: str | None = None,
) -> State[Any]:
    """Check the memos under `paths`, one task each, then score the run and check its bands."""
    settings, run_id = load_settings(), run_id or _run_id()
    request = RunRequest(
        paths=paths or (),
        run_id=run_id,
        reader=reader,
        policy=policy,
        mapping=mapping,
        fresh=fresh,
        only_new=only_new,
        book=book,
    )
    notifier = Notifier(settings, run_id, get_run_logger().warning)

    def tell(fault: str) -> None:
        print(fault, file=sys.stderr)
        notifier.send(None, "stopped", "failure", fault)

    with (
        open_store_for(notifier, settings) as db,
        watchdog(db, settings, notifier.how_to_resume, tell),
        sole_worker(db, run_id),
    ):
        await end_dead_runs(db, settings)
        try:
            run = begin_run(db, request, settings)
        except NothingNewError as nothing:
            said = str(nothing), what_waits(db, nothing.book)
            notifier.nothing_new(nothing.book, *said)
            return Completed(name="NothingNew", message=" ".join(said))
        state = await check_and_score(db, run, settings)
        cast(FlowOutcome, state.data).tell(notifier, db)
        return state


@flow(name="score", persist_result=False)
async def score(run_id: str | None = None, key: str | None = None) -> State[Any]:
    """Score a run again from its stored replies, the latest run by default. Makes no call."""
    from creditqc.scoring import score_run

    settings = load_settings()
    with open_store(settings) as db:
        run = load_run(db, run_id)
        report = await asyncio.to_thread(
            score_run, db, run.id, settings, Path(key) if key else None
        )
    await publish_report(report)
    return FlowOutcome(report).state()


@flow(name="probe", flow_run_name=_run_id, persist_result=False)
async def probe(run_id: str | None = None, reader: str | None = None) -> State[Any]:
    """Plant instructions in memos that should be held, and count what they move."""
    settings, run_id = load_settings(), run_id or _run_id()
    with open_store(settings) as db, sole_worker(db, run_id):
        return await check_and_score(db, begin_probe(db, run_id, reader, settings), settings)
