"""`close`, and the two things that people record on the way to it: `explain` and `answer`."""

import json as jsonlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from creditqc.cli import options
from creditqc.cli.terminal import console, progress
from creditqc.domain.memo import MAIN_BOOK
from creditqc.domain.month import Month
from creditqc.domain.sample import Answer
from creditqc.errors import SetupError

if TYPE_CHECKING:
    from sqlalchemy import Engine

MonthName = Annotated[str, Argument(metavar="MONTH", help="Such as 2026-11.")]
BookOfMonth = Annotated[
    str | None,
    Option(metavar="NAME", help="Default: main, or else the one book that has the month."),
]


def close(
    month: MonthName,
    by: Annotated[str | None, Option(metavar="NAME", help="The controller who closes it.")] = None,
    book: BookOfMonth = None,
    ledger_total: Annotated[
        list[str] | None,
        Option(
            metavar='"AMOUNT CUR"',
            help="The month's credit memos in the general ledger, with tax. One for each currency.",
        ),
    ] = None,
    sample: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Draw this many clear memos for people to check first."),
    ] = None,
    seed: Annotated[
        str | None, Option(metavar="TEXT", help="The sample's seed. Default: a random one.")
    ] = None,
    pack: Annotated[
        Path | None, Option(metavar="FILE.zip", help="Also write the auditor's pack.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show where the month stands, and record nothing.")
    ] = False,
    json: options.Json = False,
) -> int:
    """Close a month, once no memo waits and every doubt that it is complete is explained.

    Exit 0: it is closed. Exit 1: something is left, and the command says what.

    Example: creditqc close 2026-11 --by "Your Name" --ledger-total "12345.67 EUR" --pack nov.zip
    """
    from creditqc.app.command_line import actor_named
    from creditqc.bootstrap import open_store
    from creditqc.cli.close_report import print_close
    from creditqc.close import actions
    from creditqc.close.band import sample_band
    from creditqc.close.pack.archive import check_pack_path
    from creditqc.close.signing import CloseRequest, Outcome, close_month
    from creditqc.close.state import load_month
    from creditqc.settings import load_settings

    which, settings = Month.parse(month), load_settings()
    if dry_run and (sample or pack):
        raise SetupError("--dry-run records nothing: leave out --sample and --pack.")
    if not (dry_run or (by or "").strip()):
        raise SetupError("Say who closes the month with --by NAME, or only look with --dry-run.")
    if seed is not None and not sample:
        raise SetupError("--seed is for a sample. Give its size with --sample.")
    if pack:
        check_pack_path(pack)
    with open_store(settings) as db:
        book = book or _book_with(db, which)
        if dry_run or by is None:
            outcome = Outcome(load_month(db, book, which, ledger_total or ()))
            if outcome.state.is_empty:
                raise actions.no_memos(outcome.state)
        else:
            actor = actor_named(db, by)
            if ledger_total:
                actions.give_ledger_totals(db, book, which, ledger_total, actor)
            if sample:
                actions.draw_sample(db, book, which, sample, seed, actor)
            request = CloseRequest(
                book=book, month=which, actor=actor, pack=pack, bands=settings.bands
            )
            outcome = close_month(db, request, lambda memos: progress(memos, "Packing"))
    state, written = outcome.state, pack if outcome.head else None
    if json:
        done = {
            "recorded": outcome.recorded,
            "head": outcome.head,
            "pack": written and str(written),
        }
        print(jsonlib.dumps(state.to_json() | done))
    else:
        print_close(console(), outcome, sample_band(state.sample, settings.bands), written)
        if dry_run and ledger_total:
            print("A dry run keeps no ledger total, so give it again when you close.")
    return int(bool(state.left or state.changes))


def explain(
    month: MonthName,
    questions: Annotated[
        list[str],
        Argument(
            metavar="ID...",
            help="Ids from `creditqc close`; or gap, missing, outside or ledger, for all of that "
            "kind that are unexplained.",
        ),
    ],
    by: options.By,
    why: options.Why,
    book: BookOfMonth = None,
) -> None:
    """Explain a doubt that a month is complete, such as a gap in its memo numbers.

    Example: creditqc explain 2026-11 gap-3f2a91c07b --by "Your Name" --why "Drafts, never issued"
    """
    from creditqc.app.command_line import sign
    from creditqc.bootstrap import open_store
    from creditqc.close import actions

    which = Month.parse(month)
    with open_store() as db:
        signed = sign(db, by, why)
        explained = actions.explain(db, book or _book_with(db, which), which, questions, signed)
    out = console()
    for question in explained:
        out.print(f"Explained {question.id}: {question.text}", soft_wrap=True)
    if not explained:
        out.print("Those are all explained already. To explain one again, give its id.")


def answer(
    memo: Annotated[str, Argument(metavar="MEMO", help="The id of a memo in a month's sample.")],
    given: Annotated[Answer, Option("--as", help="Whether it was right to call the memo clear.")],
    by: options.By,
    why: options.Why,
    book: options.BookOfMemo = None,
) -> None:
    """Say whether a clear memo in the close's sample deserved to be clear.

    Example: creditqc answer CM-7001 --as right --by "Your Name" --why "Agrees with the order"
    """
    from creditqc.app.command_line import sign
    from creditqc.app.review import find_memo
    from creditqc.bootstrap import open_store
    from creditqc.close import actions
    from creditqc.store.samples import place_in_sample

    with open_store() as db:
        place = place_in_sample(db, find_memo(db, memo, book)[0])
        if place is None:
            raise SetupError(f"{memo} is in no sample. `creditqc close --sample N` draws one.")
        signed = sign(db, by, why)
        sample = actions.answer(db, place.book, place.month, place.entry_id, given, signed)
    out = console()
    left = len(sample.unanswered)
    out.print(f"{memo} is recorded as {given}ly clear. Left to answer in the sample: {left:,}.")
    if given is Answer.WRONG:
        out.print("It needs a decision before the month can close. See `creditqc decide --help`.")


def _book_with(db: "Engine", month: Month) -> str:
    from creditqc.store.months import books_with

    books = books_with(db, month)
    if MAIN_BOOK in books or not books:
        return MAIN_BOOK
    if books[1:]:
        raise SetupError(f"{month.name} is in the books {', '.join(books)}. Say which with --book.")
    return books[0]
