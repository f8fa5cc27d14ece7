"""Time a whole process, as its user would."""

import compileall
import os
import subprocess
import threading
import time
import timeit
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Measured:
    started: float  # seconds since the epoch
    wall: float
    cpu: float
    megabytes: float  # the most that one of its processes held
    megabytes_in_all: float  # the most that they held together, looked at each second


def compile_as_installed():
    """pip compiles what it installs. Under PYTHONDONTWRITEBYTECODE, a checkout never would be."""
    for folder in ("creditqc", "corpus", "flows"):
        compileall.compile_dir(Path(__file__).parents[2] / folder, quiet=1)


def measure(command, environment=None):
    started = time.time()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    held, over = [0], threading.Event()

    def watch():
        while not over.wait(1):
            with suppress(psutil.Error):
                family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
                held.append(sum(member.memory_full_info().pss for member in family))

    threading.Thread(target=watch, daemon=True).start()
    _, status, used = os.wait4(process.pid, 0)
    over.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"{command} exited {process.returncode}"
    wall, cpu = time.time() - started, used.ru_utime + used.ru_stime
    return Measured(started, wall, cpu, used.ru_maxrss / 1024, max(held) / 2**20)


def pace():
    """A shared machine's speed wanders, so a time means little without this beside it."""
    seconds = timeit.timeit("sum(n * n for n in range(1_000_000))", number=10)
    return f"the machine's pace: {100 * seconds:.0f} ms to add a million squares"
