"""`verify`: has anything been altered, in the database or in a pack?"""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from creditqc.cli import options
from creditqc.domain.memo import MAIN_BOOK
from creditqc.domain.text import tidy
from creditqc.errors import SetupError
from creditqc.policy.words import count

if TYPE_CHECKING:
    from creditqc.app.alterations import Problem

NAMED = 10  # memos on one line; --json has them all

Outcome = tuple[Sequence["Problem"], list[str], dict[str, object]]  # with lines, and JSON's fields


def verify(
    pack: Annotated[
        Path | None,
        Argument(metavar="[FILE.zip]", help="A pack, or its folder. Default: the database."),
    ] = None,
    head: Annotated[
        list[str] | None,
        Option(metavar="HASH", help="A head that was kept elsewhere. It can be given again."),
    ] = None,
    seal: Annotated[
        bool, Option("--seal", help="Seal first, so that the head covers all that is stored.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Check the database, or a pack, against its hashes.

    It exits 1, naming the memo, if anything was altered, removed or added.

    Example: creditqc verify november.zip
    """
    from creditqc.app.alterations import parse_head

    heads = [parse_head(text) for text in head or ()]
    if pack and seal:
        raise SetupError("--seal is for the database. A pack is sealed when it is written.")
    problems, lines, fields = _pack(pack, heads) if pack else _database(heads, seal)
    if as_json:
        listed = [problem.to_json() for problem in problems]
        print(json.dumps({"intact": not problems, **fields, "problems": listed}))
    else:
        if problems:
            what = "pack" if pack else "database"
            lines = [*map(_line, problems), "", f"The {what} is NOT intact: {_summary(problems)}."]
        for line in lines:
            print(tidy(line).replace("\n", " "))
    raise Exit(1 if problems else 0)


def _database(heads: list[str], seal_first: bool) -> Outcome:
    from creditqc.app.verify import seal_now, verify_database
    from creditqc.bootstrap import open_store

    with open_store() as db:
        if seal_first:
            seal_now(db)
        report = verify_database(db, heads)
    state = report.state
    if state is None:
        return report.problems, [], {"head": None}
    lines = [
        f"The database is intact. It has {count(state.memos, 'memo')}, and a chain of "
        f"{count(state.links, 'link')} that began at {_time(state.began_at)}.",
        f"Head: {state.head}",
    ]
    if state.unsealed:
        lines.append(
            f"Not under that head yet: {count(state.unsealed, 'link')} made since "
            f"{_time(state.unsealed_since)}. `creditqc verify --seal` seals them."
        )
    for found in report.heads:
        close = f" ({found.name})" if found.name else ""
        lines.append(
            f"The chain leads through {found.hash}{close}, of {_time(found.made_at)}. "
            f"It has gained {count(state.links - found.position, 'link')} since."
        )
    if not heads:
        lines.append("Only a head that was kept elsewhere can show a rewritten chain: give --head.")
    fields = {"head": state.head, "links": state.links, "unsealed": state.unsealed}
    return report.problems, lines, {**fields, "memos": state.memos}


def _pack(path: Path, heads: list[str]) -> Outcome:
    from creditqc.app.verify_pack import verify_pack

    report = verify_pack(path, heads)
    lines = [
        f"The pack is intact. It has {count(report.files, 'file')}, for {report.name}.",
        f"Head: {report.head}",
        "That is the head that was kept."
        if heads
        else "Only the head that was kept elsewhere can show a rewritten pack: give --head.",
    ]
    return report.problems, lines, {"head": report.head, "name": report.name, "files": report.files}


def _line(problem: "Problem") -> str:
    names = [
        memo if book in (None, MAIN_BOOK) else f"{memo} in {book}" for book, memo in problem.memos
    ]
    whose = ", ".join(names[:NAMED])
    if len(names) > NAMED:
        whose += f" and {len(names) - NAMED:,} more"
    said = f"{whose}: {problem.sentence}" if whose else problem.sentence
    return f"{said} ({problem.place})."


def _summary(problems: Sequence["Problem"]) -> str:
    memos = {memo for problem in problems for memo in problem.memos}
    on = f", on {count(len(memos), 'memo')}" if memos else ""
    return count(len(problems), "problem") + on


def _time(moment: datetime | None) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if moment else "no known time"
