"""`make demo`: an invented company's October, checked with no key, and the board on it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from tests.installed import BIN

ROOT = Path(__file__).parents[1]
MONTHS, HOME = ROOT / "corpus" / "month", ROOT / "build" / "demo"
ABOUT = f"""\
This is the October of an invented company: 165 credit memos, with their emails, forms and scans.
Reading those takes about a minute, the first time. Nothing is mixed with your own data: the demo
keeps its database in {HOME}, which you can delete to start again.
"""


def run_of(month):
    settings = ["--policy", "policy.toml", "--mapping", "mapping.toml"]
    return [str(BIN / "creditqc"), "run", month, *settings, "--run-id", month]


def main():
    # None of the user's own database, model or notices. There is no .env where it runs.
    own = ("CREDITQC_", "OPENAI_", "PREFECT_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    environment["CREDITQC_HOME"] = str(HOME)
    print(ABOUT, flush=True)
    if code := subprocess.call(run_of("october"), cwd=MONTHS, env=environment):
        return code
    print("\nTo bring in November, which corrects some of these memos, use another terminal:")
    print(f"  cd {shlex.quote(str(MONTHS))}")
    print(
        f"  CREDITQC_HOME={shlex.quote(str(HOME))} {shlex.join(run_of('november'))}\n", flush=True
    )
    os.chdir(MONTHS)
    os.execve(BIN / "creditqc", ["creditqc", "board", "--port", "0"], environment)


if __name__ == "__main__":
    sys.exit(main())
