"""One Prefect task a memo, and the fan-out that keeps a fixed number of them open."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol

from prefect import State, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed

from creditqc.app.checking import TaskOutcome

STOPPED = "Stopped"  # the name of a Failed state that ends the whole run
RETRIED = "Retried"  # the name of a Completed state that took more than one call


class Checks(Protocol):
    async def check(self, entry_id: int, on_retry: Callable[[str], None]) -> TaskOutcome: ...


# Retries and reuse are the checker's: it alone knows what was paid for.
@task(name="check-memo", task_run_name="{memo}", cache_policy=NO_CACHE, persist_result=False)
async def check_memo(memo: str, entry_id: int, checker: Checks) -> State[Any] | None:
    """It takes ids, so that no customer's text reaches Prefect's database or logs."""
    retries: list[str] = []

    def on_retry(retry: str) -> None:
        retries.append(retry)
        get_run_logger().warning(retry)

    outcome = await checker.check(entry_id, on_retry)
    if outcome.unchecked is None:
        return Completed(name=RETRIED, message=" ".join(retries)) if retries else None
    if outcome.stopped:
        return Failed(name=STOPPED, message=outcome.stopped)
    return Failed(message=f"Unchecked: {outcome.unchecked}.")


class FanOut:
    """A pool of coroutines, each awaiting one task at a time. Opening every task at once would
    cost memory for each memo and gain nothing, since they would only queue for a call slot."""

    def __init__(self, start: Callable[[str, int], Awaitable[State[Any]]], width: int) -> None:
        self._start, self._width = start, width
        self.started = 0
        self.stopped: str | None = None
        self.troubled: list[tuple[str, State[Any]]] = []  # the tasks that were retried, or failed

    async def over(self, entries: Sequence[tuple[int, str | None]]) -> None:
        waiting = iter(entries)

        async def work() -> None:
            while not self.stopped and (entry := next(waiting, None)):
                entry_id, memo = entry
                self.started += 1
                name = memo or f"unreadable input {entry_id}"
                state = await self._start(name, entry_id)
                if state.name == RETRIED or not state.is_completed():
                    self.troubled.append((name, state))
                if state.name == STOPPED:
                    self.stopped = self.stopped or state.message

        async with asyncio.TaskGroup() as pool:
            for _ in range(min(self._width, len(entries))):
                pool.create_task(work())
                await asyncio.sleep(0)
