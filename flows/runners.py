"""Where a run's tasks are run: in this process, or on a Dask cluster."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any, cast

from prefect import State
from prefect.task_engine import run_task_async
from sqlalchemy import Engine

from creditqc.bootstrap import open_checker
from creditqc.errors import SetupError
from creditqc.flows.checker_link import checker_process, proxy_for
from creditqc.flows.tasks import Checks, FanOut, check_memo
from creditqc.readers.batch import OFFLINE_WIDTH
from creditqc.settings import Settings
from creditqc.store.runs import Run


def fan_out(db: Engine, run: Run, settings: Settings) -> AbstractAsyncContextManager[FanOut]:
    if settings.dask_address is None:
        return _beside(run, settings) if run.endpoint else _here(db, run, settings)
    try:
        from creditqc.flows.cluster import on_cluster
    except ModuleNotFoundError:
        raise SetupError("CREDITQC_DASK_ADDRESS needs creditqc's `dask` extra.") from None
    return on_cluster(db, run, settings)


@asynccontextmanager
async def _here(db: Engine, run: Run, settings: Settings) -> AsyncIterator[FanOut]:
    checker = open_checker(db, run, settings)
    try:
        yield FanOut(partial(_run_task, checker), OFFLINE_WIDTH)
    finally:
        await checker.close()


@asynccontextmanager
async def _beside(run: Run, settings: Settings) -> AsyncIterator[FanOut]:
    with checker_process() as link:
        async with proxy_for(run.id, link) as checker:
            # Twice the call slots, so that a task is always ready when one comes free.
            yield FanOut(partial(_run_task, checker), 2 * settings.concurrency)


async def _run_task(checker: Checks, memo: str, entry_id: int) -> State[Any]:
    # Given its run, a task sends no event for Pending, which it would leave at once.
    given = {"memo": memo, "entry_id": entry_id, "checker": checker}
    task_run = await check_memo.create_local_run(parameters=given)
    state = await run_task_async(
        check_memo, task_run=task_run, parameters=given, return_type="state"
    )
    return cast(State[Any], state)
