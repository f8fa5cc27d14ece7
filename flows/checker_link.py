"""The flow's end of the process that calls the model, which checker_process.py is.

Prefect's task engine and the checker each fill about a core, so they get a process each. They
exchange lines of JSON that hold ids and outcomes, and no customer's text.
"""

import asyncio
import json
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from creditqc.app.checking import TaskOutcome
from creditqc.errors import SetupError

DIED = "the process that calls the model died"

_started: ContextVar[socket.socket] = ContextVar("checker_link")


@contextmanager
def checker_process() -> Iterator[socket.socket]:
    """Start it, and yield the link to it. It loads its libraries while it waits for a run, so a
    command starts it ahead: within that block, this gives the same process."""
    if link := _started.get(None):
        yield link
        return
    link, far_end = socket.socketpair()
    command = [sys.executable, "-P", "-m", "creditqc.flows.checker_process", str(far_end.fileno())]
    with far_end:  # in a group of its own, so that Ctrl-C reaches the flow alone
        process = subprocess.Popen(command, pass_fds=[far_end.fileno()], process_group=0)
    token = _started.set(link)
    try:
        yield link
    finally:
        _started.reset(token)
        process.kill()
        process.wait()
        link.close()


class CheckerProxy:
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer = writer
        self._inboxes: dict[int, asyncio.Queue[list[Any]]] = {}

    async def check(self, entry_id: int, on_retry: Callable[[str], None]) -> TaskOutcome:
        if self._writer.is_closing():
            return TaskOutcome(DIED, DIED)
        inbox = self._inboxes[entry_id] = asyncio.Queue()
        send(self._writer, entry_id)
        while True:
            match await inbox.get():
                case ["retry", cause]:
                    on_retry(cause)
                case ["raised", trace]:
                    raise RuntimeError(trace)
                case ["ended", unchecked, stopped]:
                    return TaskOutcome(unchecked, stopped)

    async def listen(self, reader: asyncio.StreamReader) -> None:
        async for entry_id, kind, *details in received(reader):
            inbox = self._inboxes[entry_id] if kind == "retry" else self._inboxes.pop(entry_id)
            inbox.put_nowait([kind, *details])
        self._writer.close()
        for inbox in self._inboxes.values():
            inbox.put_nowait(["ended", DIED, DIED])


@asynccontextmanager
async def proxy_for(run_id: str, link: socket.socket) -> AsyncIterator[CheckerProxy]:
    reader, writer = await asyncio.open_connection(sock=link)
    try:
        send(writer, run_id)
        if refusal := await anext(received(reader), [f"{DIED.capitalize()} as it started."]):
            raise SetupError(*refusal)
        proxy = CheckerProxy(writer)
        listening = asyncio.create_task(proxy.listen(reader))
        try:
            yield proxy
        finally:
            listening.cancel()
    finally:
        writer.close()


def send(writer: asyncio.StreamWriter, *message: object) -> None:
    writer.write(json.dumps(message).encode() + b"\n")


async def received(reader: asyncio.StreamReader) -> AsyncIterator[list[Any]]:
    """Until the other end has gone."""
    with suppress(ConnectionError):
        while (line := await reader.readline()).endswith(b"\n"):
            yield json.loads(line)
