"""The lists of memos, and the ways from a list or a search to one memo."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse
from sqlalchemy import Engine

from creditqc.app.refusals import InSeveralBooksError, NotFoundError
from creditqc.app.review import find_memo
from creditqc.store.accounts import assignable
from creditqc.store.queue import (
    count_in,
    count_to_read,
    load_queue,
    next_in,
    search_ids,
    waiting_by_book,
)
from creditqc.store.queue_filter import QueueFilter, Show
from creditqc.store.run_states import run_states, still_shown
from creditqc.store.samples import passed_wrongly
from creditqc.web.addresses import AfterAction, QueueView, Text, memo_link, queue_link
from creditqc.web.books import books_of, chosen_book, own_book, remember_book
from creditqc.web.done import load_done
from creditqc.web.pages import render
from creditqc.web.visit import Db

router = APIRouter()


class Step(QueueView):
    back: bool = False


class Lookup(QueueView):
    id: Text


@router.get("/")
def queue(request: Request, db: Db, asked: Annotated[AfterAction, Query()]) -> Response:
    runs = {name: run for name, run in run_states(db).items() if run.kind == "queue"}
    view, books = asked.only_the_list(), books_of(runs.values())
    if not runs and view.one_run in (None, "latest"):
        return render("empty.html", tab="waiting")
    if view.run == "latest":
        view = view.model_copy(update={"run": next(iter(runs))})
    if view.one_run is None:
        book = view.book or own_book(request, books)
        if book not in books:
            raise HTTPException(404, f"There is no book {book}.")
        troubled = [run for run in runs.values() if run.troubled and run.book == book]
        covered = still_shown(db, troubled)
    elif view.one_run in runs:
        covered, book = [runs[view.one_run]], runs[view.one_run].book
    else:
        raise HTTPException(404, f"There is no run {view.run} with a queue.")
    # Links name the book, so that a run in another one cannot change the list under a reviewer.
    view = view.model_copy(update={"book": book})
    listed = view.as_filter(book)
    offers_reading = listed.show is Show.WAITING and not (view.narrowed or view.status)
    page = render(
        "queue.html",
        view=view,
        queue=load_queue(db, listed, after=view.after, before=view.before, number=view.page or 1),
        to_read=count_to_read(db, listed) if offers_reading else 0,
        dismissed_unread=count_in(db, QueueFilter(book=book, show=Show.UNREAD)),
        runs=runs,
        covered=covered,
        book=book,
        books=books,
        waiting_by_book=waiting_by_book(db) if books[1:] else {},
        people=assignable(db),
        passed_wrongly=passed_wrongly(db, book),
        done=load_done(db, asked.done),
    )
    if asked.book == book and books[1:]:
        remember_book(request, page, book)
    return page


@router.get("/next")
def next_memo(db: Db, asked: Annotated[Step, Query()]) -> Response:
    """Worked out on the way, since other people are working the same list."""
    return RedirectResponse(onward(db, asked.only_the_list(), backwards=asked.back), 303)


def onward(db: Engine, view: QueueView, *, backwards: bool = False, done: int | None = None) -> str:
    """The address of the list's next memo, or of the list if there is none."""
    listed = view.as_filter(chosen_book(db, view.book))
    place = next_in(db, listed, view.at, backwards=backwards)
    return view.carried_to(f"/entry/{place.entry_id}" if place else "/", at=place, done=done)


@router.get("/memo")
def latest_result(db: Db, asked: Annotated[Lookup, Query()]) -> Response:
    """The memo with that id, or else whatever a search for it finds."""
    memo, book = asked.id, asked.book
    for spelling in dict.fromkeys((memo, memo.strip())):
        try:
            return RedirectResponse(
                asked.only_the_list().carried_to(f"/entry/{find_memo(db, spelling, book)[0]}")
            )
        except InSeveralBooksError as error:
            return render("books.html", memo=spelling, books=error.books)
        except NotFoundError:
            continue
    return _search(db, memo, [book] if book else books_of(run_states(db).values()))


@router.get("/search")
def search(db: Db, q: Text = "", book: Text | None = None) -> Response:
    """In the book that is in view first, and then in the others."""
    books = books_of(run_states(db).values())
    return _search(db, q, sorted(books, key=lambda name: name != book))


def _search(db: Engine, text: str, books: list[str]) -> Response:
    for book in books if text.strip() else ():
        if len(ids := search_ids(db, text, book)) == 1:
            return RedirectResponse(memo_link(ids[0], book))
        if QueueFilter(book=book, search=text).places(db, 1):
            return RedirectResponse(queue_link(book=book, show=Show.ALL, q=text))
    raise HTTPException(404, f"No memo's id, customer, invoice or amount matches “{text}”.")
