"""Keep the garbage collector out of a process's start."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_for_good() -> Iterator[None]:
    """What modules build as they load lasts for good, so the collector need never look at it."""
    gc.disable()
    yield
    gc.freeze()
    gc.set_threshold(50_000, 20, 50)  # a queue is millions of small objects with no cycles
    gc.enable()
