"""The steps that the flows share, from a stored run to the state that its flow ends in."""

import asyncio
import importlib
import logging
from typing import TYPE_CHECKING, Any

from prefect import State, get_run_logger
from prefect.runtime import flow_run
from prefect.states import Completed, Failed
from sqlalchemy import Engine

from creditqc.app.checker import judge_unreached
from creditqc.app.estimate import needs_a_call
from creditqc.app.run_request import add_canaries
from creditqc.app.summary import Summary, summarize
from creditqc.flows import prefect_record
from creditqc.flows.artifacts import publish_report, publish_run, publish_troubled
from creditqc.flows.runners import fan_out
from creditqc.flows.tasks import FanOut
from creditqc.notices import Notifier, wording
from creditqc.policy.words import count
from creditqc.settings import Settings
from creditqc.store.entries import entry_ids, pending
from creditqc.store.results import load_results
from creditqc.store.run_standing import waiting_in
from creditqc.store.runs import Run, cost_of, end_run, link_flow_run

if TYPE_CHECKING:
    from creditqc.scoring import Report


class FlowOutcome:
    """A flow's result. It stays in the process: Prefect stores only the state's message.

    Were it a dataclass, Prefect would search every held line in it for futures.
    """

    def __init__(
        self, report: "Report", summary: Summary | None = None, stopped: str | None = None
    ) -> None:
        self.report, self.summary, self.stopped = report, summary, stopped

    @property
    def faults(self) -> list[str]:
        """Why the flow fails, if it does."""
        unchecked = len(self.summary.unchecked) if self.summary else 0
        faults = [f"Stopped: {self.stopped}."] if self.stopped else []
        faults += [f"Unchecked memos: {unchecked:,}."] if unchecked else []
        return faults + self.report.breaches

    def tell(self, notifier: Notifier, db: Engine) -> None:
        """Bands go by name alone: their details can name files."""
        unchecked = len(self.summary.unchecked) if self.summary else 0
        bands = dict.fromkeys(check.band.metric for check in self.report.checks if check.failed)
        faults = [f"{count(unchecked, 'memo')} could not be checked."] if unchecked else []
        faults += [f"Bands breached: {', '.join(bands)}."] if bands else []
        notifier.ended(db, self.stopped, faults)

    def state(self, *more: str) -> State[Any]:
        said = self.faults or ["Every memo was checked, and no band was breached."]
        ended = Failed if self.faults else Completed
        return ended(message=" ".join([*said, *more]), data=self)


async def check_and_score(db: Engine, run: Run, settings: Settings) -> State[Any]:
    task_runs, stopped = await _check_pending(db, run, settings)

    from creditqc.scoring import score_run

    scored = asyncio.create_task(asyncio.to_thread(score_run, db, run.id, settings))
    summary = None
    if run.kind == "queue":
        summary = await asyncio.to_thread(summarize, load_results(db, entry_ids(db, run.id)))
        await publish_run(summary, cost_of(db, run.id))
    await publish_report(report := await scored)
    await prefect_record.wait_until_recorded(task_runs)
    waits = [what_waits(db, run.book)] if run.kind == "queue" else []
    return FlowOutcome(report, summary, stopped).state(*waits)


def what_waits(db: Engine, book: str) -> str:
    return wording.waiting(book, waiting_in(db, book))


async def _check_pending(db: Engine, run: Run, settings: Settings) -> tuple[int, str | None]:
    """Check all that the run still lacks. Returns how many task runs Prefect should come to have,
    and why the run stopped early, if it did."""
    # A line for each task that ends well would bury the retries, and costs CPU.
    logging.getLogger("prefect.task_runs").setLevel(logging.WARNING)
    await prefect_record.close_abandoned(run.flow_run_url)
    link_flow_run(db, run.id, flow_run.ui_url)
    earlier = await prefect_record.task_runs_ended() if flow_run.run_count > 1 else 0
    async with fan_out(db, run, settings) as fan:
        if run.kind == "queue" and settings.canaries and needs_a_call(db, run):
            await _canaries_first(db, run, settings, fan)
        await fan.over(pending(db, run.id))
    if fan.stopped:
        get_run_logger().error("Stopped: %s.", fan.stopped)
        await asyncio.to_thread(judge_unreached, db, run, fan.stopped)
    end_run(db, run.id, fan.stopped)
    await publish_troubled(fan.troubled)
    return earlier + fan.started, fan.stopped


async def _canaries_first(db: Engine, run: Run, settings: Settings, fan: FanOut) -> None:
    """A model that has drifted stops the run here, before it can clear a memo."""
    add_canaries(db, run, settings.canaries)
    asking = asyncio.create_task(fan.over(pending(db, run.id, canary=True)))
    # Scoring is slow to import, and there is nothing else to do once the canaries are out.
    await asyncio.wait([asking], timeout=0.3)
    scoring = await asyncio.to_thread(importlib.import_module, "creditqc.scoring")
    await asking
    bands = scoring.load_bands(settings.bands)
    if not fan.stopped and scoring.check_canaries(db, run.id, bands).breaches:
        fan.stopped = "the model failed its canaries"
