"""The process that holds a run's Checker, and calls the model. checker_link.py starts it."""

import asyncio
import os
import socket
import sys
import traceback
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from creditqc.collector import loading_for_good

with loading_for_good():
    import creditqc.readers.model.reader  # now, and not when the run is waiting for it
    import creditqc.readers.model.short  # noqa: F401
    from creditqc.app.checker import Checker
    from creditqc.bootstrap import open_checker, open_store
    from creditqc.errors import SetupError
    from creditqc.flows.checker_link import received, send
    from creditqc.settings import load_settings
    from creditqc.store.runs import load_run

LONGEST_TRACE = 5_000  # characters, so that a message stays within a stream's limit


async def serve(link: socket.socket) -> None:
    reader, writer = await asyncio.open_connection(sock=link)
    messages = received(reader)
    if not (asked := await anext(messages, None)):
        return
    try:
        settings = load_settings()
        with open_store(settings) as db:
            checker = open_checker(db, load_run(db, *asked), settings)
            send(writer)
            await _check_each(checker, messages, writer)
    except SetupError as error:
        send(writer, str(error))


async def _check_each(
    checker: Checker, messages: AsyncIterator[list[Any]], writer: asyncio.StreamWriter
) -> None:
    async def check(entry_id: int) -> None:
        tell = partial(send, writer, entry_id)
        try:
            outcome = await checker.check(entry_id, partial(tell, "retry"))
        except Exception:
            tell("raised", traceback.format_exc()[-LONGEST_TRACE:])
        else:
            tell("ended", outcome.unchecked, outcome.stopped)

    async with asyncio.TaskGroup() as checks:
        async for (entry_id,) in messages:
            checks.create_task(check(entry_id))
        os._exit(0)  # the flow has ended or died, so nothing more may be spent


if __name__ == "__main__":
    asyncio.run(serve(socket.socket(fileno=int(sys.argv[1]))))
