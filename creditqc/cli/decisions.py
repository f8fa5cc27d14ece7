"""`decide`, `comment`, `assign` and `undo`. None of them changes a memo."""

from typing import Annotated

from typer import Argument, Option

from creditqc.cli import options
from creditqc.cli.review import NONE, print_outcome
from creditqc.domain.records import Decision
from creditqc.domain.text import tidy
from creditqc.errors import SetupError

MemoOrFile = Annotated[
    str, Argument(metavar="MEMO", help="The memo's id, or a file that could not be read.")
]


def decide(
    memos: Annotated[
        list[str], Argument(metavar="MEMO...", help="Memos' ids, or files that could not be read.")
    ],
    decision: Annotated[Decision, Option("--as", help="What you decided.")],
    by: options.By,
    why: options.Why,
    book: options.BookOfMemo = None,
) -> None:
    """Accept memos or send them back. Each stops waiting, until its facts change.

    Its verdicts and status stay as they are. They are decided in turn, and a refusal ends that.

    Example: creditqc decide CM-7001 --as sent-back --by "Your Name" --why "Line 2 is 40.00 over"
    """
    from creditqc.app import decisions
    from creditqc.app.command_line import current_version, sign
    from creditqc.bootstrap import open_store

    with open_store() as db:
        versions = [current_version(db, memo, book) for memo in dict.fromkeys(memos)]
        signed = sign(db, by, why)
        for seen in versions:
            print_outcome(db, decisions.decide(db, seen, decision, signed))


def comment(
    memo: MemoOrFile,
    text: Annotated[str, Argument(help="What you have to say.")],
    by: options.By,
    book: options.BookOfMemo = None,
) -> None:
    """Add a comment to a memo's history.

    Example: creditqc comment CM-7001 "Asked for the signed order" --by "Your Name"
    """
    from creditqc.app import decisions
    from creditqc.app.command_line import current_version, sign
    from creditqc.bootstrap import open_store

    if not text.strip():
        raise SetupError("A comment cannot be blank.")
    with open_store() as db:
        seen = current_version(db, memo, book)
        print_outcome(db, decisions.comment(db, seen, sign(db, by, text)))


def assign(
    memo: MemoOrFile,
    to: Annotated[str, Option(metavar="NAME|none", help="Who is to review it.")],
    by: options.By,
    why: Annotated[str, Option(metavar="TEXT", help="A note for them.")] = "",
    book: options.BookOfMemo = None,
) -> None:
    """Give a memo to a reviewer, or to nobody.

    Example: creditqc assign CM-7001 --to "Their Name" --by "Your Name"
    """
    from creditqc.app import decisions
    from creditqc.app.command_line import actor_named, assignee_named, current_version
    from creditqc.bootstrap import open_store

    with open_store() as db:
        seen, actor = current_version(db, memo, book), actor_named(db, by)
        assignee = None if to.lower() == NONE else assignee_named(db, to)
        print_outcome(db, decisions.assign(db, seen, assignee, actor, tidy(why).strip()))


def undo(
    record: Annotated[
        str,
        Argument(metavar="ID", help="A record's, from `creditqc show`; or a dismissed finding's."),
    ],
    by: Annotated[
        str | None, Option(metavar="NAME", help="Who is undoing it. Default: your login name.")
    ] = None,
    why: options.Why = "No reason was given.",
) -> None:
    """Take back any record. It stays in the history, beside a new one that undoes it.

    Example: creditqc undo 41 --by "Your Name" --why "Meant for another memo"
    """
    from creditqc.app import undo as undoing
    from creditqc.app.accounts import system_user
    from creditqc.app.command_line import record_named, sign
    from creditqc.bootstrap import open_store

    with open_store() as db:
        signed = sign(db, system_user() if by is None else by, why)
        print_outcome(db, undoing.undo(db, record_named(db, record), signed))
