"""`init`: a first mapping and policy for an export."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from creditqc.cli import options
from creditqc.cli.terminal import console, table
from creditqc.errors import SetupError

if TYPE_CHECKING:
    from creditqc.onboarding.drafting import Drafts

MAPPING, POLICY = Path("mapping.toml"), Path("policy.toml")


def init(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Your export.")],
    mapping: options.Mapping = None,
) -> None:
    """Look at an export, and draft mapping.toml and policy.toml here.

    With --mapping, it drafts only the policy. It never writes over a file.

    Example: creditqc init exports/july
    """
    from creditqc.onboarding.drafting import NoMemoReadError, draft

    try:
        drafts = draft(folder, mapping)
    except NoMemoReadError as error:
        if not error.mapping.tables:
            raise
        _write({MAPPING: error.mapping.text})
        again = shlex.join(["creditqc", "init", str(folder), "--mapping", str(MAPPING)])
        raise SetupError(
            f"{error}\nWrote {MAPPING}, as far as it could. Correct it, and then:\n  {again}"
        ) from None
    texts = {MAPPING: drafts.mapping.text} if drafts.mapping else {}
    texts[POLICY] = drafts.policy
    _write(texts)
    _report(drafts, texts)
    command = ["creditqc", "check", str(folder), "--policy", str(POLICY)]
    if mapping := str(MAPPING) if drafts.mapping else drafts.ready_mapping:
        command += ["--mapping", mapping]
    print(f"\nNext:\n  {shlex.join(command)}")


def _write(texts: dict[Path, str]) -> None:
    if taken := [str(path) for path in texts if path.exists() or path.is_symlink()]:
        raise SetupError(
            f"This folder already has {' and '.join(taken)}, so nothing was written. "
            "Move what is there, or run init from another folder."
        )
    for path, text in texts.items():
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise SetupError(f"{path} cannot be written: {error.strerror}.") from None


def _report(drafts: "Drafts", texts: dict[Path, str]) -> None:
    out = console()
    void = f" Void, and not counted below: {drafts.void:,}." if drafts.void else ""
    out.print(f"Memos read: {drafts.memos:,}.{void}")
    for gap in drafts.gaps:
        out.print(gap)
    if drafts.errors:
        out.print(f"Not read: {len(drafts.errors):,}. The first: {drafts.errors[0]}")
    for path, text in texts.items():
        guesses, blanks = text.count("  # guess"), text.count("  # fill in")
        out.print(f"Wrote {path}. Guesses in it: {guesses}. Lines marked `fill in`: {blanks}.")
    out.print("No memo is clear until you have checked the guesses and set confirmed = true.\n")
    rules = table("Rule", "Can be checked on", "The rest lack", "To unlock", whole=["Rule"])
    for rule in drafts.rules:
        lines = f"{rule.checked:,} of {rule.lines:,} lines"
        rules.add_row(f"{rule.id} {rule.title}", lines, rule.lacks, rule.remedy)
    out.print(rules)
    out.print("Duplicates and over-credits are sought in any case.")
