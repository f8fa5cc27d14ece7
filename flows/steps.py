"""The steps that the flows share, from a stored run to the state that its flow ends in."""

import asyncio
from dataclasses import dataclass
from typing import Any

from prefect import State, get_run_logger
from prefect.runtime import flow_run
from prefect.states import Completed, Failed
from sqlalchemy import Engine

from creditqc import scoring
from creditqc.corpus import canaries
from creditqc.flows import recording
from creditqc.flows.places import fan_out
from creditqc.flows.tasks import FanOut
from creditqc.memo import Entry
from creditqc.pipeline.checker import leave_unread
from creditqc.pipeline.estimate import needs_a_call
from creditqc.pipeline.summary import Summary
from creditqc.scoring.bands import load_bands
from creditqc.scoring.report import Report
from creditqc.settings import Settings
from creditqc.store.entries import entry_ids, pending, take_in
from creditqc.store.runs import Run, end_run, link_flow_run


@dataclass(frozen=True, slots=True)
class Ending:
    """A flow's result. It stays in the process: Prefect stores only the state's message."""

    report: Report
    summary: Summary | None = None
    stopped: str | None = None

    @property
    def failed(self) -> bool:
        return self.state().is_failed()

    def state(self) -> State[Any]:
        unchecked = len(self.summary.unchecked) if self.summary else 0
        faults = [f"Stopped: {self.stopped}."] if self.stopped else []
        faults += [f"Unchecked memos: {unchecked:,}."] if unchecked else []
        if faults := faults + self.report.breaches:
            return Failed(message=" ".join(faults), data=self)
        return Completed(message="Every memo was checked, and every band held.", data=self)


async def check_pending(db: Engine, run: Run, settings: Settings) -> tuple[int, str | None]:
    """Check all that the run still lacks. Returns how many task runs Prefect should come to have,
    and why the run stopped early, if it did."""
    await recording.close_abandoned(run.flow_run_url)
    link_flow_run(db, run.id, flow_run.ui_url)
    earlier = await recording.task_runs_ended() if flow_run.run_count > 1 else 0
    async with fan_out(db, run, settings) as fan:
        if run.kind == "queue" and settings.canaries and needs_a_call(db, run):
            await _canaries_first(db, run, settings, fan)
        await fan.over(pending(db, run.id))
    if fan.stopped:
        get_run_logger().error("Stopped: %s.", fan.stopped)
        await asyncio.to_thread(leave_unread, db, run, fan.stopped)
    end_run(db, run.id, fan.stopped)
    return earlier + fan.started, fan.stopped


async def _canaries_first(db: Engine, run: Run, settings: Settings, fan: FanOut) -> None:
    """A model that has drifted stops the run here, before it can clear a memo."""
    if not entry_ids(db, run.id, canary=True):
        keyed = canaries(settings.canaries)
        take_in(db, run, [Entry("canary", it.memo.id, it.memo) for it in keyed], canary=True)
        scoring.store_key(db, run.id, keyed)
    await fan.over(pending(db, run.id, canary=True))
    if not fan.stopped and scoring.check_canaries(db, run.id, load_bands(settings.bands)).breaches:
        fan.stopped = "the model failed its canaries"
