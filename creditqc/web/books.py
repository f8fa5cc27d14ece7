"""Which book a page is about, when its address does not say."""

from collections.abc import Iterable
from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import Depends, HTTPException, Request, Response
from sqlalchemy import Engine

from creditqc.domain.memo import MAIN_BOOK, SAMPLE_BOOK
from creditqc.store.run_states import RunState, run_states
from creditqc.web.cookies import BOOK
from creditqc.web.visit import Db


def books_of(runs: Iterable[RunState]) -> list[str]:
    """The one that was run last comes first, and the sample, which is nobody's work, last."""
    books = {run.book: None for run in runs if run.kind == "queue"}
    return sorted(books, key=SAMPLE_BOOK.__eq__)


def chosen_book(db: Engine, book: str | None) -> str:
    return book or next(iter(books_of(run_states(db).values())), MAIN_BOOK)


def own_book(request: Request, books: list[str]) -> str:
    """The one last worked in from this browser, so that another team's run does not change it."""
    last = unquote(BOOK.read(request))
    return last if last in books else books[0]


def remember_book(request: Request, response: Response, book: str) -> None:
    if book != SAMPLE_BOOK:
        BOOK.write(request, response, quote(book, safe=""))


def _books(db: Db) -> list[str]:
    return books_of(run_states(db).values())


Books = Annotated[list[str], Depends(_books)]


def known_book(books: list[str], book: str | None) -> str:
    books = books or [MAIN_BOOK]  # which every page links to before the first run
    if book and book not in books:
        raise HTTPException(404, f"There is no book {book}.")
    return book or books[0]
