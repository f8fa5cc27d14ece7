"""Run the installed `creditqc` command as a user would."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from typer.testing import CliRunner

from creditqc.cli import app

BIN = Path(sys.executable).parent


class Command:
    def __init__(self, program=(BIN / "creditqc",), **settings):
        self._program = program
        self.settings = {name: str(value) for name, value in settings.items()}

    def given(self, **settings):
        return Command(self._program, **self.settings | settings)

    def after(self, code):
        """With some Python run first in its process, such as to shorten a wait."""
        script = f"{code}\nfrom creditqc.__main__ import main\nmain()"
        return Command((sys.executable, "-c", script), **self.settings)

    @property
    def environment(self):
        return os.environ | self.settings

    def start(self, *arguments):
        return subprocess.Popen(
            [*self._program, *map(str, arguments)],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *arguments, exits=0):
        return finish(self.start(*arguments), exits)

    def json(self, *arguments, exits=0):
        printed = self(*arguments, "--json", exits=exits).stdout
        return [json.loads(line) for line in printed.splitlines()]

    def prints(self, *arguments, exits=0):
        """In the test's own process, which saves a second or two. Not for a flow or a server."""
        given = {"env": self.settings, "catch_exceptions": False, "standalone_mode": False}
        done = CliRunner().invoke(app, list(map(str, arguments)), **given)
        assert (done.return_value or done.exit_code) == exits, done.output[-3000:]
        return done.stdout

    def sql(self, query):
        # A command that may start and stop the built-in Postgres gets a process of its own.
        is_named = "CREDITQC_DATABASE_URL" in self.settings
        printed = self.prints("sql", query) if is_named else self("sql", query).stdout
        return list(csv.DictReader(io.StringIO(printed)))


def finish(process, exits=0):
    try:
        out, err = process.communicate(timeout=240)
    finally:
        process.kill()
    assert process.returncode == exits, f"exit {process.returncode}\n{out[-3000:]}\n{err[-3000:]}"
    assert "Traceback" not in out + err, err
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def kill_tree(*pids):
    """These processes and all their descendants, with no time for any of them to notice."""
    roots = [psutil.Process(pid) for pid in pids]
    processes = [one for root in roots for one in (root, *root.children(recursive=True))]
    for blow in (signal.SIGSTOP, signal.SIGKILL):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(blow)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)
    return found
