"""The database: the user's own, or a private Postgres under CREDITQC_HOME."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from creditqc.embedded import binaries
from creditqc.embedded.account import OsUser, lend, server_account
from creditqc.embedded.sharing import Server, private_folder
from creditqc.errors import SetupError
from creditqc.settings import Settings

ROLE = "creditqc"
DATABASES = ("creditqc", "prefect")
# The port only names the socket, but PGPORT would change it for a client that does not state it.
PORT = 5432
ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C"}  # none of the user's PG* settings, and no keys


@contextmanager
def database(settings: Settings) -> Iterator[str]:
    """The SQLAlchemy URL of the results database, which is up for as long as the block lasts."""
    if settings.database_url:
        yield _users_own(settings.database_url.get_secret_value())
    else:
        with embedded(settings.home):
            yield embedded_url(settings.home, "psycopg", "creditqc")


@contextmanager
def embedded(home: Path) -> Iterator[None]:
    with Server(home, "Postgres").share(partial(_start, home), partial(_ready, home)):
        yield


def embedded_url(home: Path, driver: str, name: str) -> str:
    return f"postgresql+{driver}://{ROLE}@/{name}?host={_socket_folder(home)}&port={PORT}"


def for_psql(url: str) -> str:
    """A SQLAlchemy URL as psql takes it, with any password hidden."""
    import sqlalchemy

    plain = sqlalchemy.make_url(url).set(drivername="postgresql")
    return str(plain.difference_update_query(["password", "sslpassword"])).replace("%2F", "/")


def restart(settings: Settings) -> None:
    """Stop and start the embedded Postgres under the commands that use it. Its URL stays."""
    server = Server(settings.home, "Postgres")
    with server.turn():
        server.stop()
        server.ensure(partial(_start, settings.home), partial(_ready, settings.home))


def _users_own(text: str) -> str:
    import sqlalchemy

    try:
        url = sqlalchemy.make_url(text)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        url = None
    # After a bare @ in a password, the rest of it would be shown in errors as the host's name.
    if not url or url.get_backend_name() not in ("postgres", "postgresql") or "@" in f"{url.host}":
        raise SetupError(
            "CREDITQC_DATABASE_URL must look like postgresql://user:password@host:5432/database, "
            "with any @ in the password written as %40."
        )
    url = url.set(drivername="postgresql+psycopg")
    patience = {} if "connect_timeout" in url.query else {"connect_timeout": 10}
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=patience)
    try:
        engine.connect().close()
    except sqlalchemy.exc.DBAPIError as error:
        reason = " ".join(str(error.orig).partition("\n")[0].split())
        raise SetupError(f"Cannot connect to CREDITQC_DATABASE_URL: {reason}") from None
    return url.render_as_string(hide_password=False)


def _data_folder(home: Path) -> Path:
    return home / "postgres" / "data"


def _socket_folder(home: Path) -> Path:
    """Under the home, unless that is too long for a socket or would need quoting in a URL."""
    folder = home.resolve() / "postgres" / "socket"
    if re.fullmatch(r"[A-Za-z0-9_./-]{1,88}", str(folder)):
        return folder
    digest = hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    return Path(f"/tmp/creditqc-{os.geteuid()}-{digest}/socket")  # TMPDIR differs between shells


def _ready(home: Path) -> bool:
    with suppress(FileNotFoundError, IndexError):
        lines = (_data_folder(home) / "postmaster.pid").read_bytes().splitlines()
        return int(lines[0]) == Server(home, "Postgres").pid() and lines[-1].strip() == b"ready"
    return False


def _start(home: Path) -> None:
    data, socket = _data_folder(home), _socket_folder(home)
    private_folder(data.parent)
    private_folder(socket.parent)  # this is what keeps other users out: the socket has no password
    account = server_account(data)
    programs = binaries.find(home, _major_version(data), account, binaries.machine_folders())
    if not data.exists():
        _create(data, programs, account)
    _clear_stale_locks(data, socket)
    with lend(data, account) as (data_path, data_fd), lend(socket, account) as (path, socket_fd):
        command = [str(programs / "postgres"), "-D", data_path, "-k", path, f"--port={PORT}"]
        command.append("--listen_addresses=")
        Server(home, "Postgres").spawn(command, ENVIRONMENT, account, [data_fd, socket_fd])


def _major_version(data: Path) -> int | None:
    try:
        return int((data / "PG_VERSION").read_text()) if data.exists() else None
    except (OSError, ValueError):
        raise SetupError(f"{data} is not a Postgres data folder. Move it away.") from None


def _create(data: Path, programs: Path, account: OsUser) -> None:
    """Build the cluster under another name, so that `data` is either whole or absent."""
    for abandoned in data.parent.glob("unfinished-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    draft = Path(tempfile.mkdtemp(prefix="unfinished-", dir=data.parent))
    letters = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    initdb = ["initdb", f"--username={ROLE}", "--auth-local=trust", "--auth-host=reject"]
    initdb += ["--encoding=UTF8", "--locale=C", f"--lc-ctype={letters}", "--data-checksums"]
    statements = "".join(f"create database {name}\n" for name in DATABASES)
    with lend(draft, account) as (path, descriptor):
        for program, *options in (
            initdb,
            ["postgres", "--single", "--exit_on_error=on", "postgres"],
        ):
            done = subprocess.run(
                [programs / program, *options],
                input=statements,
                capture_output=True,
                text=True,
                errors="replace",
                cwd="/",
                env=ENVIRONMENT | {"PGDATA": path},
                pass_fds=[descriptor],
                check=False,
                **account,
            )
            if done.returncode:
                reason = done.stderr.strip().partition("\n")[0]
                raise SetupError(f"Could not create the database in {data}: {reason}")
    draft.rename(data)


def _clear_stale_locks(data: Path, socket: Path) -> None:
    """After a crash, Postgres will not start if any live process has its old process id."""
    if not _may_be_served(data):  # someone may have started it by hand: then Postgres decides
        (data / "postmaster.pid").unlink(missing_ok=True)
        (socket / f".s.PGSQL.{PORT}.lock").unlink(missing_ok=True)


def _may_be_served(data: Path) -> bool:
    import psutil

    try:
        process = psutil.Process(int((data / "postmaster.pid").read_bytes().split()[0]))
        return process.name() == "postgres" and data.samefile(process.cwd())
    except psutil.AccessDenied:
        return True
    except (FileNotFoundError, IndexError, ValueError, psutil.NoSuchProcess):
        return False
