"""Start a flow from the command line, watch it, and print how it ended."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from sqlalchemy import Engine, exc

from creditqc.app.run_request import RunRequest, begin_probe, begin_run, new_run_id, sole_worker
from creditqc.bootstrap import open_store, open_store_for
from creditqc.cli.child_process import in_child_process
from creditqc.cli.run_summary import heading, print_run
from creditqc.cli.terminal import console, print_json, progress, remark
from creditqc.collector import loading_for_good
from creditqc.flows.server import is_up, prefect_api
from creditqc.notices import Notifier
from creditqc.settings import Settings, load_settings
from creditqc.store.entries import count_checked, entry_ids
from creditqc.store.results import load_results
from creditqc.store.runs import Run

if TYPE_CHECKING:
    from creditqc.flows.run import FlowOutcome


def run_month_end(request: RunRequest, settings: Settings, as_json: bool) -> int:
    def begin() -> Run:
        with open_store(settings) as own, sole_worker(own, request.run_id):
            return begin_run(own, request, settings)

    notifier = Notifier(settings, request.run_id, remark)
    with open_store_for(notifier, settings) as db, ExitStack() as stack:
        with in_child_process(begin) as begun:
            # A server that must be started can wait until the input is known to be usable.
            if is_up(settings):
                stack.enter_context(prefect_api(settings))
                with loading_for_good():
                    import_module("creditqc.flows.launch")
            run = begun()
        outcome = _launch(db, run, settings, "month-end", as_json, notifier)
        outcome.tell(notifier, db)
        if as_json:
            remark(*run.notices, *outcome.report.breaches)
            print_json(load_results(db, entry_ids(db, run.id)))
        else:
            print_run(console(), db, run, outcome)
    if outcome.stopped:
        remark(f"The run stopped: {outcome.stopped}.")
    if outcome.summary and outcome.summary.unchecked and outcome.stopped:
        remark(f"To go on from here: creditqc run --run-id {run.id}")
    return int(bool(outcome.faults))


def run_probe(reader: str | None, as_json: bool) -> "FlowOutcome":
    settings = load_settings()
    with open_store(settings) as db:
        run = begin_probe(db, f"probe-{new_run_id()}", reader, settings)
        return _launch(db, run, settings, "probe", as_json)


def _launch(
    db: Engine,
    run: Run,
    settings: Settings,
    name: str,
    as_json: bool,
    notifier: Notifier | None = None,
) -> "FlowOutcome":
    def tell(fault: str) -> None:
        console(stderr=True).show_cursor()  # which the progress bar hid
        remark(f"creditqc: {fault}")
        if notifier:
            notifier.send(None, "stopped", "failure", fault)

    total = len(entry_ids(db, run.id))
    print(heading(run, total), file=sys.stderr if as_json else sys.stdout, flush=True)
    with _watching(db, run, total), prefect_api(settings):
        from creditqc.flows.launch import launch_begun_run
        from creditqc.flows.watchdog import watchdog

        next_step = notifier.how_to_resume if notifier else "Then give the command again."
        with watchdog(db, settings, next_step, tell):
            return launch_begun_run(name, run, settings)


@contextmanager
def _watching(db: Engine, run: Run, total: int) -> Iterator[None]:
    """Progress is read from Postgres, wherever the tasks run."""
    over = threading.Event()
    try:
        with progress(total, "Checking") as done:

            def watch() -> None:
                while sys.stderr.isatty() and not over.wait(0.5):
                    with suppress(exc.DBAPIError):
                        done(count_checked(db, run.id))

            threading.Thread(target=watch, daemon=True).start()
            yield
    except KeyboardInterrupt:
        remark(f"Interrupted. To go on from here: creditqc run --run-id {run.id}")
        raise
    finally:
        over.set()
