import asyncio
import time

from creditqc.readers.model.pacing import Pacer


def admitted(pacer, sizes):
    async def one(tokens, stop):
        await pacer.admit(tokens, stop)
        return time.monotonic()

    async def every():
        stop = asyncio.Event()
        return await asyncio.gather(*(one(tokens, stop) for tokens in sizes))

    return asyncio.run(every())


def test_no_window_holds_more_requests_than_the_limit():
    times = admitted(Pacer(3, None, window=0.3), [1] * 8)
    assert all(later - earlier > 0.29 for earlier, later in zip(times, times[3:], strict=False))


def test_no_window_holds_more_tokens_than_the_limit():
    first, second, third = admitted(Pacer(None, 100, window=0.3), [60, 40, 1])
    assert third - first > 0.29 and first <= second < third


def test_calls_made_before_a_resume_count():
    started = time.monotonic()
    [at] = admitted(Pacer(1, None, recent=[(0.2, 5)], window=0.5), [1])
    assert at - started > 0.29
