"""`schedule`: month-end runs that start by themselves."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from creditqc.cli import options
from creditqc.cli.terminal import remark
from creditqc.errors import SetupError

if TYPE_CHECKING:
    from creditqc.settings import Settings
    from creditqc.store.schedules import Schedule

MONTH_END = "0 22 L * *"


def schedule(
    folder: Annotated[
        Path | None, Argument(help="Where the exports go. With none, lists the schedules.")
    ] = None,
    book: options.Book = None,
    cron: Annotated[
        str | None,
        Option(metavar="TIMES", help=f"Default: '{MONTH_END}', 22:00 on the month's last day."),
    ] = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="Such as Europe/Berlin. Default: UTC.")
    ] = None,
    reader: options.Reader = None,
    policy: options.PolicyFile = None,
    mapping: options.Mapping = None,
    remove: Annotated[bool, Option("--remove", help="Remove the book's schedule.")] = False,
    systemd: Annotated[
        bool, Option("--systemd", help="Print a unit that keeps it all up, across reboots.")
    ] = False,
) -> None:
    """Check what is new in a folder at each month end, while `up` is in force.

    Each book has one schedule.

    Example: creditqc schedule inbox/ --timezone Europe/Berlin
    """
    from creditqc.app.run_request import RunRequest
    from creditqc.app.scheduling import plan_schedule
    from creditqc.cli.systemd import unit
    from creditqc.domain.memo import MAIN_BOOK
    from creditqc.settings import load_settings

    if sum(map(bool, (folder, remove, systemd))) > 1:
        raise SetupError("Give a folder, --remove or --systemd, and only one of them.")
    if not folder and any((cron, timezone, reader, policy, mapping)):
        raise SetupError("Give the folder too. A schedule is set up, and changed, as a whole.")
    settings = load_settings()
    if folder:
        request = RunRequest(
            paths=[folder], book=book, reader=reader, policy=policy, mapping=mapping
        )
        _set(plan_schedule(request, cron or MONTH_END, timezone or "UTC", settings), settings)
    elif remove:
        _remove(book or MAIN_BOOK, settings)
    elif systemd:
        print(unit(settings.home), end="")
        _warn_of_settings_in_the_shell()
    else:
        _list(book, settings)


def next_run(schedule: "Schedule") -> str:
    from creditqc.app.scheduling import due_after

    return f"{due_after(schedule, datetime.now(UTC)):%Y-%m-%d %H:%M} {schedule.timezone}"


def _set(schedule: "Schedule", settings: "Settings") -> None:
    from creditqc.bootstrap import open_store
    from creditqc.embedded.sharing import is_held
    from creditqc.flows.worker import keep_worker
    from creditqc.store.schedules import save_schedule

    with open_store(settings) as db:
        save_schedule(db, schedule)
        if is_held(settings.home):
            keep_worker(settings)
    _print(schedule)
    _warn_of_settings_in_the_shell()
    if not settings.notify:
        remark("Nobody will be told how a run ends. To be told, set CREDITQC_NOTIFY in .env.")
    _say_if_down(settings)


def _remove(book: str, settings: "Settings") -> None:
    from creditqc.bootstrap import open_store
    from creditqc.store.schedules import remove_schedule

    with open_store(settings) as db:
        if not remove_schedule(db, book):
            raise SetupError(f"The book {book} has no schedule. `creditqc schedule` lists them.")
    print(f"Removed the schedule of the book {book}.")


def _list(book: str | None, settings: "Settings") -> None:
    from creditqc.bootstrap import open_store
    from creditqc.store.schedules import load_schedules

    with open_store(settings) as db:
        schedules = [found for found in load_schedules(db) if book in (None, found.book)]
    for schedule in schedules:
        _print(schedule)
    if schedules:
        _say_if_down(settings)
    else:
        print("There is no schedule. Set one up with `creditqc schedule FOLDER`.")


def _print(schedule: "Schedule") -> None:
    settings = Path(schedule.directory, ".env")
    rows = {
        "Folder": schedule.folder,
        "Times": f"{schedule.cron} ({schedule.timezone})",
        "Next run": next_run(schedule),
        "Reader": schedule.reader,
        "Policy": schedule.policy,
        "Mapping": schedule.mapping,
        "Settings": settings if settings.exists() else f"{settings}, if you make that file",
    }
    print(f"The schedule of the book {schedule.book}")
    for name, value in rows.items():
        if value:
            print(f"  {name:10}{value}")


def _say_if_down(settings: "Settings") -> None:
    from creditqc.embedded.sharing import Server

    if not Server(settings.home, "Worker").running():
        remark(
            "No worker is running here, so nothing will start yet. `creditqc up` starts one, and "
            "`creditqc schedule --systemd` prints a unit that outlasts a reboot."
        )


def _warn_of_settings_in_the_shell() -> None:
    from dotenv import dotenv_values

    kept = {*dotenv_values(".env"), "CREDITQC_HOME"}  # the unit names the home
    ours = ("CREDITQC_", "OPENAI_", "PREFECT_API_")
    if lost := sorted(name for name in os.environ if name.startswith(ours) and name not in kept):
        remark(
            f"Set in this shell alone, and so gone after a reboot: {', '.join(lost)}. "
            f"Put each in {Path('.env').absolute()}."
        )
