"""Run a flow from the command line, where its logs belong in the Prefect UI and not on screen."""

import asyncio
import logging
import signal
from collections.abc import Coroutine
from typing import Any

from prefect import Flow, State, flow
from prefect.events.worker import EventsWorker
from prefect.exceptions import TerminationSignal
from prefect.logging.handlers import APILogWorker

from creditqc.app.run_request import sole_worker
from creditqc.bootstrap import open_store
from creditqc.flows.run import FlowOutcome, check_and_score
from creditqc.settings import Settings
from creditqc.store.runs import Run, load_run


def launch_begun_run(name: str, run: Run, settings: Settings) -> FlowOutcome:
    """The flow of a run whose input the command has stored. The command sends the notice."""

    # It has no parameters, since Prefect would import FastAPI to store them.
    @flow(name=name, flow_run_name=run.id, persist_result=False)
    async def check_begun_run() -> State[Any]:
        # Prefect has put in a handler that raises wherever the event loop happens to be.
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
        with open_store(settings) as db, sole_worker(db, run.id):
            return await check_and_score(db, load_run(db, run.id), settings)

    return _launch(check_begun_run)


def _launch(flow: Flow[[], Coroutine[Any, Any, State[Any]]]) -> FlowOutcome:
    """Raises what the flow raised, if it did not come to an outcome of its own."""
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    for handler in (found for logger in loggers for found in getattr(logger, "handlers", ())):
        if isinstance(handler, logging.StreamHandler):
            handler.setLevel(logging.CRITICAL + 1)
    logging.raiseExceptions = False  # or Prefect prints each batch of logs that it cannot send

    async def run() -> object:
        state: State[Any] = await flow(return_state=True)
        return await state.aresult(raise_on_failure=False)

    try:
        outcome = asyncio.run(run())
    except TerminationSignal:  # before the flow had begun, or as it ended
        raise KeyboardInterrupt from None
    finally:
        # Left until the process exits, they would be sent to a server that may have stopped.
        APILogWorker.drain_all(timeout=30)
        EventsWorker.drain_all(timeout=30)
    if isinstance(outcome, BaseException):
        raise outcome
    assert isinstance(outcome, FlowOutcome)
    return outcome
