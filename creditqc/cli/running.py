"""`run`: the month-end flow."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from creditqc.cli import options
from creditqc.cli.costs import print_estimate
from creditqc.readers.registry import reader_named


def run(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH...]", help="Packets, ledgers or folders. Default: the corpus."),
    ] = None,
    run_id: Annotated[
        str | None, Option(metavar="ID", help="Name the run. The same id resumes it.")
    ] = None,
    book: options.Book = None,
    reader: options.Reader = None,
    policy: options.PolicyFile = None,
    mapping: options.Mapping = None,
    stored: Annotated[
        str | None, Option(metavar="RUN", help="Check an earlier run's memos again, not files.")
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Reuse no earlier run's replies.")] = False,
    estimate: Annotated[
        bool, Option("--estimate", help="Print calls, tokens and dollars, and spend nothing.")
    ] = False,
    json: options.Json = False,
) -> int:
    """Check memos through Prefect, and keep the results in Postgres.

    Example: creditqc run inbox/ --run-id 2026-08
    """
    from creditqc.flows.checker_link import checker_process
    from creditqc.settings import load_settings

    settings = load_settings()
    may_call = settings.model and (reader is None or reader_named(reader).calls_a_model)
    calls_here = may_call and not (settings.dask_address or estimate)
    # It starts first, while the other core has nothing to do.
    with checker_process() if calls_here else nullcontext():
        from creditqc.app.run_request import RunRequest, new_run_id

        request = RunRequest(
            paths=paths or (),
            stored=stored,
            run_id=run_id or new_run_id(),
            book=book,
            reader=reader,
            policy=policy,
            mapping=mapping,
            fresh=fresh,
        )
        if estimate:
            print_estimate(request, json)
            return 0
        from creditqc.cli.launching import run_month_end

        return run_month_end(request, settings, json)
