"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from creditqc.readers.registry import READERS

READER_NAMES = ", ".join(READERS)

Reader = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help=f"One of {READER_NAMES}. Default: model if CREDITQC_MODEL is set, else local.",
    ),
]
PolicyFile = Annotated[
    Path | None,
    Option("--policy", metavar="FILE", help="Your changes to the policy; see `creditqc policy`."),
]
Mapping = Annotated[
    str | None,
    Option(
        metavar="FILE|NAME",
        help="What your ledger calls its files and columns: a TOML file, or a shipped mapping such "
        "as netsuite, erpnext or odoo.",
    ),
]
RunId = Annotated[str | None, Option(metavar="ID", help="Default: the latest run.")]
Book = Annotated[
    str | None, Option(metavar="NAME", help="The entity whose ledger this is. Default: main.")
]
BookOfMemo = Annotated[
    str | None,
    Option(metavar="NAME", help="Default: main, or else the one book that has the memo."),
]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
By = Annotated[str, Option(metavar="NAME", help="Who is recording this.")]
Why = Annotated[str, Option(metavar="TEXT", help="Their reason, kept for the auditor.")]
