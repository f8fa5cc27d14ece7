"""The same tasks on a Dask cluster. Each worker takes an even share of the rate limits.

Prefect sends its own login with each task. No other secret goes to the cluster: a worker takes the
key, and the URL of a database that is not the embedded one, from its own environment.
"""

import asyncio
import sys
import threading
import uuid
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import Any

from distributed import WorkerPlugin
from prefect import State
from prefect.states import Crashed, Failed
from prefect_dask.task_runners import DaskTaskRunner
from sqlalchemy import Engine

from creditqc.app.checker import Checker
from creditqc.app.checking import TaskOutcome
from creditqc.bootstrap import open_checker
from creditqc.embedded.postgres import database
from creditqc.errors import SetupError
from creditqc.flows.tasks import STOPPED, FanOut, check_memo
from creditqc.settings import Settings, load_settings
from creditqc.store.migrations import open_database
from creditqc.store.runs import Run, load_run

LOOK_EVERY = 10  # seconds

_checkers: dict[str, tuple[asyncio.AbstractEventLoop, Checker, ExitStack]] = {}
_opening = threading.Lock()


class Remote:
    """Travels with each task, and finds the one Checker that the worker's threads share.

    Dask gives each task an event loop of its own, so the Checker lives on another, for good.
    """

    def __init__(
        self, run_id: str, share: Settings, embedded_url: str | None, workers: int
    ) -> None:
        self._id = uuid.uuid4().hex
        self._run_id, self._share, self._url, self._workers = run_id, share, embedded_url, workers

    async def check(self, entry_id: int, on_retry: Callable[[str], None]) -> TaskOutcome:
        try:
            loop, checker, _ = self._opened()
        except SetupError as error:
            return TaskOutcome(str(error), f"a Dask worker is not set up: {error}")
        return await asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(checker.check(entry_id, on_retry), loop)
        )

    def _opened(self) -> tuple[asyncio.AbstractEventLoop, Checker, ExitStack]:
        with _opening, ExitStack() as stack:
            if self._id not in _checkers:
                own = load_settings()
                if not (self._url or own.database_url):
                    raise SetupError("its environment has no CREDITQC_DATABASE_URL")
                db = open_database(self._url or stack.enter_context(database(own)))
                stack.callback(db.dispose)
                settings = self._share.model_copy(update={"api_key": own.api_key})
                checker = open_checker(db, load_run(db, self._run_id), settings, self._workers)
                loop = asyncio.new_event_loop()
                threading.Thread(target=loop.run_forever, daemon=True).start()
                _checkers[self._id] = loop, checker, stack.pop_all()
            return _checkers[self._id]

    def close(self) -> None:
        if opened := _checkers.pop(self._id, None):
            loop, checker, stack = opened
            with stack:
                asyncio.run_coroutine_threadsafe(checker.close(), loop).result()
                loop.call_soon_threadsafe(loop.stop)


def share_of(settings: Settings, workers: int) -> Settings:
    limits = {name: getattr(settings, name) for name in ("concurrency", "rpm", "tpm")}
    for name, limit in limits.items():
        if limit and limit < workers:
            raise SetupError(
                f"CREDITQC_{name.upper()} is too low to share among {workers} workers."
            )
    shares = {name: limit and limit // workers for name, limit in limits.items()}
    secrets = dict.fromkeys(("api_key", "database_url", "notify"))
    return settings.model_copy(update=shares | secrets)


@asynccontextmanager
async def on_cluster(db: Engine, run: Run, settings: Settings) -> AsyncIterator[FanOut]:
    width = 2 * settings.concurrency
    runner = DaskTaskRunner(address=settings.dask_address, client_kwargs={"timeout": 10})
    with ThreadPoolExecutor(width) as waiting, runner:
        try:
            client: Any = runner.client  # Dask's client is not typed
        except (OSError, ValueError):
            raise SetupError("No Dask scheduler answers at CREDITQC_DASK_ADDRESS.") from None
        workers = len(client.nthreads())
        if not workers:
            raise SetupError("The Dask cluster at CREDITQC_DASK_ADDRESS has no workers.")
        _stop_profilers(client)
        url = None if settings.database_url else db.url.render_as_string()
        remote = Remote(run.id, share_of(settings, workers), url, workers)

        async def start(memo: str, entry_id: int) -> State[Any]:
            parameters = {"memo": memo, "entry_id": entry_id, "checker": remote}
            future = runner.submit(check_memo, parameters).wrapped_future
            loop, state = asyncio.get_running_loop(), None
            while state is None:
                state = await loop.run_in_executor(waiting, _state_of, future, client)
            return state

        try:
            yield FanOut(start, width)
        finally:
            with suppress(OSError):
                client.run(remote.close, on_error="ignore", callback_timeout=LOOK_EVERY)


def _stop_profilers(client: Any) -> None:
    """Dask's profiler can freeze a whole worker on Python 3.11 (python/cpython#106883): it calls
    sys._current_frames, which may collect garbage while it holds a lock that a thread needs to
    start or end. Prefect starts threads for each task."""

    class WithoutProfiler(WorkerPlugin):  # defined here, so that it loads with no import of ours
        name, idempotent = "creditqc-without-profiler", True

        def setup(self, worker: Any) -> None:
            if sys.version_info < (3, 12) and "profile" in worker.periodic_callbacks:
                worker.periodic_callbacks.pop("profile").stop()

    client.register_plugin(WithoutProfiler())  # which also reaches the workers that join later


def _state_of(future: Any, client: Any) -> State[Any] | None:
    """None while it is worth waiting. Dask would wait for good on a cluster that has gone."""
    try:
        state: State[Any] = future.result(timeout=LOOK_EVERY)
    except TimeoutError:
        with suppress(OSError):
            client.wait_for_workers(1, timeout=LOOK_EVERY)
            return None
    except Exception as error:  # such as a task that has outlived several workers
        if client.status == "running":
            return Crashed(message=f"Dask could not run the task ({type(error).__name__}).")
    else:
        return state
    return Failed(name=STOPPED, message="the Dask cluster has no workers left")
