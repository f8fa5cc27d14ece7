"""`check --reader columns`, as a whole process: its start, and its speed on 10,000 packets."""

import tempfile
from pathlib import Path

from tests.benchmarks.measure import compile_as_installed, measure, pace
from tests.installed import BIN
from tests.packets import write_queue

MEMOS = 10_000


def best(queue, *options):
    command = [BIN / "creditqc", "check", queue, "--reader", "columns", *options]
    return min(measure(command).wall for _ in range(3))


if __name__ == "__main__":
    compile_as_installed()
    with tempfile.TemporaryDirectory() as scratch:
        one = write_queue(1, folder=Path(scratch, "one"))
        many = write_queue(MEMOS, folder=Path(scratch, "many"))
        print(f"one memo: {best(one):.2f} s (target: under 0.5)")
        for options in ((), ("--json",)):
            rate = MEMOS / best(many, *options)
            print(f"{MEMOS:,} memos {' '.join(options)}: {rate:,.0f} a second (target: 1,000)")
        print(pace())
