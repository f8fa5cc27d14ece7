"""Hold calls back: at most so many requests and tokens in any minute, and none during a pause."""

import asyncio
import time
from collections import deque
from collections.abc import Iterable

# A second longer than the provider's minute, since requests do not arrive in quite the time
# that they were sent.
WINDOW = 61.0


class Pacer:
    """A sliding window. A token bucket would let twice the limit through in its first minute."""

    def __init__(
        self,
        rpm: int | None,
        tpm: int | None,
        recent: Iterable[tuple[float, int]] = (),
        window: float = WINDOW,
    ) -> None:
        """`recent` is the calls made just before, oldest first, as (seconds ago, tokens)."""
        self._rpm, self._tpm, self._window = rpm, tpm, window
        self._sent = deque((time.monotonic() - age, tokens) for age, tokens in recent)
        self._tokens = sum(tokens for _, tokens in self._sent)
        self._paused_until = 0.0
        self._turn = asyncio.Lock()  # first come, first served, so a large request is not starved

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    async def admit(self, tokens: int, stop: asyncio.Event) -> None:
        """Wait until a request of this size may go, and count it. Returns early on `stop`."""
        async with self._turn:
            while not stop.is_set() and (wait := self._wait(tokens)) > 0:
                await asyncio.sleep(min(wait, 0.25))
            self._sent.append((time.monotonic(), tokens))
            self._tokens += tokens

    def _wait(self, tokens: int) -> float:
        now = time.monotonic()
        while self._sent and self._sent[0][0] <= now - self._window:
            self._tokens -= self._sent.popleft()[1]
        too_many = self._rpm is not None and len(self._sent) >= self._rpm
        too_large = self._tpm is not None and self._tokens + tokens > self._tpm
        room_at = self._sent[0][0] + self._window if self._sent and (too_many or too_large) else now
        return max(room_at, self._paused_until) - now
