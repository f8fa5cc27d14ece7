"""The whole `run` command against a bare client, under `creditqc up`, with a 1 s stand-in server.

python -m tests.benchmarks.run --memos 2000 --in-flight 32 --reader model
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from creditqc.corpus import canaries
from creditqc.domain.records import NO_RECORDS
from creditqc.importers.discover import read_queue
from creditqc.policy.load import load_policy
from creditqc.readers.model.dialect import Dialect
from creditqc.readers.model.request import Endpoint
from creditqc.readers.registry import reader_named
from tests.benchmarks.measure import compile_as_installed, measure, pace
from tests.installed import BIN, Command

TARGETS = {32: 0.93, 128: 0.55}  # of the bare client's speed, by calls in flight
CALLS = """
    select count(*) as calls, extract(epoch from min(started_at)) as any,
        extract(epoch from min(started_at) filter (where not canary)) as first,
        extract(epoch from max(started_at + latency_ms * interval '1 ms')) as last
    from calls join replies using (call_id) join entries using (entry_id)
"""


def write_requests(queue, reader, url, file):
    memos = [entry.memo for entry in (*canaries(8), *read_queue([queue]).entries)]
    dialect = Dialect.first_try(Endpoint(url, "stand-in", 0.0, "none"))
    prompter = reader_named(reader).prompter(load_policy())
    plans = (prompter.plan(memo, NO_RECORDS) for memo in memos)
    bodies = [json.dumps(dialect.body(request)) for plan in plans for request in plan.requests]
    file.write_text("\n".join(bodies))
    return len(bodies)


def cpu_of_services(home):
    """Seconds of CPU so far, of each server that was started from this home."""
    used = {}
    for process in psutil.process_iter(["cmdline", "name"]):
        name = "Postgres" if process.info["name"] == "postgres" else "Prefect server"
        if name == "Postgres" or "creditqc.flows.server_process" in (process.info["cmdline"] or ()):
            try:
                ours = str(home) in process.cwd() + str(process.environ())
                used[name] = used.get(name, 0) + ours * sum(process.cpu_times()[:4])
            except psutil.Error:
                continue
    return used


def main(memos, in_flight, reader, with_bare, scratch):
    compile_as_installed()
    queue, requests, home = (
        scratch / "queue" / "packets",
        scratch / "requests.jsonl",
        scratch / "home",
    )
    generate = [sys.executable, "-m", "creditqc.corpus", f"--size={memos}", f"--out={queue.parent}"]
    subprocess.run(generate, check=True, stdout=subprocess.DEVNULL)
    serve = [sys.executable, "-m", "tests.standin", "--latency=1"]
    server = subprocess.Popen(serve, stdout=subprocess.PIPE, text=True)
    url = server.stdout.readline().strip()
    creditqc = Command(
        CREDITQC_HOME=home,
        CREDITQC_MODEL="stand-in",
        OPENAI_BASE_URL=url,
        CREDITQC_CONCURRENCY=in_flight,
    )
    try:
        creditqc("up")
        if with_bare:
            sent = write_requests(queue, reader, url, requests)
            bare = measure(
                [sys.executable, "-m", "tests.benchmarks.bare", url, requests, str(in_flight)]
            )
        before = cpu_of_services(home)
        run = measure([BIN / "creditqc", "run", queue, "--reader", reader], creditqc.environment)
        after = cpu_of_services(home)
        [calls] = creditqc.sql(CALLS)
    finally:
        server.kill()
        creditqc("down")

    print(f"{memos:,} memos, {reader}, {in_flight} in flight, {calls['calls']} calls; {pace()}")
    print(
        f"run: {run.wall:.1f} s, {1000 * run.wall / memos:.1f} ms a memo, "
        f"{run.megabytes:.0f} MB in its largest process, and {run.megabytes_in_all:.0f} MB in all "
        "(target: under 500)"
    )
    print(f"  {float(calls['any']) - run.started:.1f} s before the first call (target: 3)")
    first, last = float(calls["first"]) - run.started, float(calls["last"]) - run.started
    print(
        f"  {first:.1f} s before the first memo's call, "
        f"{last - first:.1f} s of calls, {run.wall - last:.1f} s after"
    )
    cpu = {"run": run.cpu, **{name: after[name] - before[name] for name in after}}
    print(
        "  CPU a memo:", ", ".join(f"{name} {1000 * s / memos:.1f} ms" for name, s in cpu.items())
    )
    if with_bare:
        assert sent == int(calls["calls"])
        print(f"bare client: {bare.wall:.1f} s, CPU a memo {1000 * bare.cpu / memos:.1f} ms")
        target = f" (target: {TARGETS[in_flight]})" if in_flight in TARGETS else ""
        print(f"speed against the bare client: {bare.wall / run.wall:.3f}{target}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memos", type=int, default=2000)
    parser.add_argument("--in-flight", type=int, default=32)
    parser.add_argument("--reader", choices=("model", "model-full"), default="model")
    parser.add_argument("--no-bare", action="store_true", help="time the run alone")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(options.memos, options.in_flight, options.reader, not options.no_bare, Path(folder))
