"""The flows. Their parameters are stored by Prefect, so they are paths and ids, never documents."""

import asyncio
from pathlib import Path
from typing import Any

from prefect import State, flow, get_run_logger
from prefect.runtime import flow_run

from creditqc import scoring
from creditqc.flows.artifacts import publish_report, publish_run
from creditqc.flows.recording import wait_until_recorded
from creditqc.flows.steps import Ending, check_pending
from creditqc.pipeline.intake import Order, begin, begin_probe, prepare, sole_worker
from creditqc.pipeline.opening import opened
from creditqc.pipeline.summary import summarize
from creditqc.settings import load_settings
from creditqc.store.entries import entry_ids
from creditqc.store.results import load_results
from creditqc.store.runs import cost_of, load_run


def _run_id() -> str:
    """The one given, or else one that a Retry of this flow run will come back to."""
    given: str | None = flow_run.parameters.get("run_id")
    return given or f"{flow_run.flow_name}-{str(flow_run.id)[-12:]}"


@flow(name="month-end", flow_run_name=_run_id, persist_result=False)
async def month_end(
    paths: list[str] | None = None,
    run_id: str | None = None,
    reader: str | None = None,
    policy: str | None = None,
    mapping: str | None = None,
    fresh: bool = False,
    only_new: bool = False,
) -> State[Any]:
    """Check the memos under `paths`, one task each, then score the run and check its bands."""
    settings, run_id = load_settings(), run_id or _run_id()
    order = Order(
        paths=paths or (),
        run_id=run_id,
        reader=reader,
        policy=policy,
        mapping=mapping,
        fresh=fresh,
        only_new=only_new,
    )
    with opened(settings) as db, sole_worker(db, run_id):
        intake = prepare(db, order, settings)
        begin(db, intake, settings)
        run = intake.run
        del intake  # the tasks load their memos one at a time
        task_runs, stopped = await check_pending(db, run, settings)

        summary = await asyncio.to_thread(summarize, load_results(db, entry_ids(db, run.id)))
        report = await asyncio.to_thread(scoring.score_run, db, run.id, settings)
        await publish_run(summary, cost_of(db, run.id), report)
        await wait_until_recorded(task_runs)
    get_run_logger().info("Query this run with run_id = '%s'.", run.id)
    return Ending(report, summary, stopped).state()


@flow(name="score", persist_result=False)
async def score(run_id: str | None = None, key: str | None = None) -> State[Any]:
    """Score a run again from its stored replies, the latest run by default. Makes no call."""
    settings = load_settings()
    with opened(settings) as db:
        run = load_run(db, run_id)
        report = scoring.score_run(db, run.id, settings, Path(key) if key else None)
    await publish_report(report)
    return Ending(report).state()


@flow(name="probe", flow_run_name=_run_id, persist_result=False)
async def probe(run_id: str | None = None, reader: str | None = None) -> State[Any]:
    """Plant instructions in memos that should be held, and count what they move."""
    settings, run_id = load_settings(), run_id or _run_id()
    with opened(settings) as db, sole_worker(db, run_id):
        run = begin_probe(db, run_id, reader, settings)
        task_runs, stopped = await check_pending(db, run, settings)
        report = scoring.score_run(db, run.id, settings)
        await publish_report(report)
        await wait_until_recorded(task_runs)
    return Ending(report, stopped=stopped).state()
