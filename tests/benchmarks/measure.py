"""Time a whole process, as its user would."""

import os
import subprocess
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Measured:
    started: float  # seconds since the epoch
    wall: float
    cpu: float
    megabytes: float  # the most that it held


def measure(command, environment=None):
    started = time.time()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"{command} exited {process.returncode}"
    return Measured(
        started, time.time() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
    )
