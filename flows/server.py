"""The Prefect server: the user's own, or one on loopback with its data in the embedded Postgres.

Prefect reads its settings when it is imported, so this module must not import it.
"""

import http.client
import os
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from creditqc.embedded import postgres, sharing
from creditqc.errors import SetupError
from creditqc.settings import Settings

HOST = "127.0.0.1"
USUAL_PORT = 4200
QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",
}
SERVER_SETTINGS = {
    # One at a time, the recorder falls behind a run, and the UI misses task runs.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "200",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",  # it spins on a fraction
    # The event feed and automations would each handle every task's three events again, on cores
    # that the run needs.
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    # server_process.py does these once for each version of Prefect, not at every start.
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    # In memory, a restart would forget a dead run's lease, and its slot would never come back.
    "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": "prefect.server.concurrency.lease_storage.filesystem",  # noqa: E501
    "PREFECT_SERVER_UI_API_URL": "/api",  # so that the UI also works through an SSH tunnel
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "",  # by default, any web page may call the API
}
# The server gets these and no more of the environment, which holds keys.
INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "PYTHONPATH", "LD_LIBRARY_PATH")


@dataclass(frozen=True)
class Addresses:
    database: str  # as psql takes it, with any password hidden
    prefect_api: str
    prefect_ui: str
    prefect_login: Path | None  # the file with the embedded server's name:password


@contextmanager
def prefect_api(settings: Settings) -> Iterator[str]:
    """The API's URL. A Prefect that is first imported inside this block uses that server."""
    home = settings.home
    if url := settings.prefect_api_url:
        _check_answers(url)
        own_home = os.environ.get("PREFECT_HOME") or str(_prefect_home(home))
        client = {"PREFECT_API_URL": url, "PREFECT_HOME": own_home}
        if _is_embedded(url, home):  # as in a shell that is set up for `prefect` commands
            client["PREFECT_API_AUTH_STRING"] = _login(home)
        with _environment(QUIET | client):
            yield url
        return
    server = sharing.Server(home, "Prefect")
    with postgres.embedded(home), server.share(partial(_start, server), partial(_ready, home)):
        url = f"http://{HOST}:{_port(home)}/api"
        client = {"PREFECT_API_URL": url, "PREFECT_HOME": str(_prefect_home(home))}
        client["PREFECT_API_AUTH_STRING"] = _login(home)
        with _environment(QUIET | client | _past_any_proxy()):
            yield url


def is_up(settings: Settings) -> bool:
    """Whether `prefect_api` has nothing to start."""
    running = (server.name for server in sharing.running(settings.home))
    return bool(settings.prefect_api_url) or "Prefect" in running


def up(settings: Settings) -> Addresses:
    """Start the embedded services, and keep them running until `down`."""
    with postgres.database(settings) as database, prefect_api(settings) as api:
        sharing.hold(settings.home)
    ui = api.rstrip("/").removesuffix("/api")
    login = _login_file(settings.home) if _is_embedded(api, settings.home) else None
    return Addresses(postgres.for_psql(database), api, ui, login)


def down(settings: Settings) -> str:
    """Undo `up`, and say what became of the services."""
    before = [server.name for server in sharing.running(settings.home)]
    sharing.release(settings.home)
    busy = [server.name for server in sharing.running(settings.home)]
    said = []
    if stopped := [name for name in before if name not in busy]:
        names = ", ".join(stopped).replace("Worker", "the worker")
        said.append(f"Stopped {' and '.join(names.rsplit(', ', 1))}.")
    if busy:
        said.append(f"{' and '.join(busy)} will stop when the commands still running have ended.")
    return " ".join(said) or "Nothing was running."


def _check_answers(url: str) -> None:
    import httpx2

    try:
        reply = httpx2.get(f"{url.rstrip('/')}/health", timeout=10, follow_redirects=True)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        reason = str(error).rstrip(".") or type(error).__name__
    else:
        if reply.text.strip() == "true" or reply.status_code in (401, 403):  # Prefect will sign in
            return
        reason = "not a Prefect API; the address usually ends in /api"
    raise SetupError(
        f"No answer from PREFECT_API_URL ({reason}). Unset it to use the embedded server."
    )


def _prefect_home(home: Path) -> Path:
    return sharing.private_folder(home / "prefect")


def _login_file(home: Path) -> Path:
    return home / "prefect" / "login"


def _login(home: Path) -> str:
    """Made once. Any user of the machine can reach the port, but not this file."""
    file = _login_file(home)
    with sharing.lock(_prefect_home(home) / file.name):
        if not (login := file.read_text().strip()):
            file.write_text(login := f"creditqc:{secrets.token_urlsafe(24)}")
    return login


def _is_embedded(url: str, home: Path) -> bool:
    ours = (f"http://{host}:{_port(home)}/api" for host in (HOST, "localhost"))
    return url.rstrip("/") in ours and sharing.Server(home, "Prefect").running()


def _port_file(home: Path) -> Path:
    return home / "run" / "prefect.port"


def _port(home: Path) -> int:
    with suppress(FileNotFoundError, ValueError):
        return int(_port_file(home).read_text())
    return USUAL_PORT


def _listen(home: Path) -> socket.socket:
    """Last time's port if it is free, since workers and bookmarks point there."""
    for port in (_port(home), USUAL_PORT):
        with suppress(OSError):
            return socket.create_server((HOST, port))
    return socket.create_server((HOST, 0))


def _start(server: sharing.Server) -> None:
    home = server.home
    env = {name: os.environ[name] for name in INHERITED if name in os.environ}
    env |= QUIET | SERVER_SETTINGS
    env["PREFECT_HOME"] = str(_prefect_home(home))
    env["PREFECT_SERVER_API_AUTH_STRING"] = _login(home)
    env["PREFECT_SERVER_UI_STATIC_DIRECTORY"] = str(_prefect_home(home) / "ui")
    env["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = postgres.embedded_url(
        home, "asyncpg", "prefect"
    )
    # The server inherits the socket, so nothing can take the port while it starts.
    with _listen(home) as listener:
        _port_file(home).write_text(str(listener.getsockname()[1]))
        command = [sys.executable, "-P", "-m", "creditqc.flows.server_process"]
        server.spawn([*command, str(listener.fileno())], env, pass_fds=[listener.fileno()])


def _ready(home: Path) -> bool:
    connection = http.client.HTTPConnection(HOST, _port(home), timeout=10)
    with suppress(OSError, http.client.HTTPException), closing(connection):
        connection.request("GET", "/api/health")
        return connection.getresponse().status == http.client.OK
    return False


def _past_any_proxy() -> dict[str, str]:
    if not any(name.lower().endswith("_proxy") for name in os.environ):
        return {}
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    return {} if direct == "*" else {"no_proxy": f"{direct},{HOST}" if direct else HOST}


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    """Undone afterwards, or later settings would take a stopped server for the user's own."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)
