"""The embedded Prefect server's own process, which server.py starts on a listening socket."""

import asyncio
import socket
import sys
from datetime import datetime
from typing import Any

from creditqc.collector import loading_for_good

UNFINISHED = "Being set up for the first time"
STATE = """
    select shobj_description(oid, 'pg_database'),
           not exists (select from pg_tables where schemaname = 'public')
    from pg_database where datname = 'prefect'
"""


async def serve(listener: socket.socket) -> None:
    with loading_for_good():
        import uvicorn
        from prefect.server.api.server import create_app
        from sqlalchemy import Engine, event

        app = create_app()
        await _set_up_database_once()
    event.listen(Engine, "before_cursor_execute", _with_plain_times, named=True, retval=True)
    config = uvicorn.Config(
        app,
        log_config=None,  # Prefect has set logging up
        access_log=False,
        timeout_graceful_shutdown=5,  # an open UI or worker must not hold up a stop
        ws_per_message_deflate=False,  # every task-run event comes over a websocket, on loopback
    )
    await uvicorn.Server(config).serve([listener])


async def _set_up_database_once() -> None:
    """Migrate and register block types, unless the database's comment says this version has."""
    import prefect
    from prefect.server.database import provide_database_interface
    from prefect.server.models.block_registration import run_block_auto_registration
    from sqlalchemy import text

    database, done = provide_database_interface(), f"Set up by Prefect {prefect.__version__}"
    async with database.session_context(begin_transaction=True) as session:
        comment, is_new = (await session.execute(text(STATE))).one()
        if comment == done:
            return
        # Not every migration is atomic, so a first set-up that was cut short begins again.
        if is_new or comment == UNFINISHED:
            await session.execute(text("drop schema public cascade"))
            await session.execute(text("create schema public"))
            await session.execute(text(f"comment on database prefect is '{UNFINISHED}'"))
    await database.create_db()
    async with database.session_context() as session:
        await run_block_auto_registration(session)
        await session.execute(text(f"comment on database prefect is '{done}'"))
        await session.commit()


def _with_plain_times(statement: str, parameters: Any, **_: object) -> tuple[str, Any]:
    """asyncpg's arithmetic on Pendulum's times would take a fifth of the server's CPU in a run."""
    if isinstance(parameters, list):
        return statement, [tuple(map(_plain, row)) for row in parameters]
    return statement, tuple(map(_plain, parameters))


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return datetime.combine(datetime.date(value), datetime.timetz(value))
    return value


if __name__ == "__main__":
    asyncio.run(serve(socket.socket(fileno=int(sys.argv[1]))))
