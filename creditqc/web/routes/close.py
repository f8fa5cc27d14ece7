"""The months of a book, the close of one, and what people record on the way to it."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from creditqc.app.refusals import NotAllowedError
from creditqc.close import actions
from creditqc.close.band import sample_band
from creditqc.close.permissions import why_not_answer
from creditqc.close.questions import TITLES
from creditqc.close.signing import CloseRequest, close_month
from creditqc.close.state import list_months, load_month
from creditqc.domain.actor import Role
from creditqc.domain.month import Month
from creditqc.domain.sample import Answer
from creditqc.settings import load_settings
from creditqc.web import addresses
from creditqc.web.addresses import RowId, Text, address
from creditqc.web.books import Books, known_book
from creditqc.web.downloads import download_file
from creditqc.web.pages import render
from creditqc.web.redirects import after_form
from creditqc.web.routes.actions import Signed, Typed
from creditqc.web.visit import Controller, Db, Visitor, Writer

LISTED = 50  # of each kind of question, and of the changes

router = APIRouter(prefix="/close")


@router.get("")
def close(
    db: Db,
    user: Visitor,
    books: Books,
    book: Text | None = None,
    month: addresses.Month | None = None,
) -> Response:
    book = known_book(books, book)
    if month is None:
        return render("months.html", book=book, books=books, months=list_months(db, book))
    state = load_month(db, book, Month.parse(month))
    return render(
        "close.html",
        book=book,
        state=state,
        band=sample_band(state.sample, load_settings().bands),
        may_close=user is not None and user.role is Role.CONTROLLER,
        TITLES=TITLES,
        LISTED=LISTED,
    )


@dataclass(frozen=True)
class Closing:
    """The month that a form is about."""

    request: Request
    book: Annotated[Text, Query()]
    written: Annotated[addresses.Month, Query(alias="month")]

    @property
    def month(self) -> Month:
        return Month.parse(self.written)

    def then(self, page: str | None = None) -> Response:
        own = address("/close", book=self.book, month=self.written)
        return after_form(self.request, page or own)


At = Annotated[Closing, Depends()]


@router.post("/explanation")
def explain(db: Writer, at: At, signed: Signed, questions: Typed) -> Response:
    actions.explain(db, at.book, at.month, questions.split(), signed)
    return at.then()


@router.post("/ledger-total")
def give_total(actor: Controller, db: Writer, at: At, total: Typed = "") -> Response:
    actions.give_ledger_totals(db, at.book, at.month, [total], actor)
    return at.then()


@router.post("/sample")
def draw(
    actor: Controller, db: Writer, at: At, size: Annotated[int, Form()], seed: Typed = ""
) -> Response:
    actions.draw_sample(db, at.book, at.month, size, seed.strip() or None, actor)
    return at.then()


@router.post("/answer")
def answer(
    db: Writer,
    at: At,
    signed: Signed,
    entry: Annotated[RowId, Form()],
    given: Annotated[Answer, Form(alias="as")],
) -> Response:
    """Then on to the next memo of the sample, unless this one now needs a decision."""
    sample = actions.answer(db, at.book, at.month, entry, given, signed)
    if given is Answer.WRONG:
        onward = [memo for memo in sample.memos if memo.entry_id == entry]
    else:
        onward = [memo for memo in sample.unanswered if not why_not_answer(signed.actor, memo)]
    return at.then(f"/entry/{onward[0].shown_entry_id}" if onward else None)


@router.post("/sign")
def sign(actor: Controller, db: Writer, at: At, seen: Typed) -> Response:
    state = close_month(
        db, CloseRequest(book=at.book, month=at.month, actor=actor, seen=seen)
    ).state
    if state.left:
        raise NotAllowedError(f"{at.month.name} was not closed: {'; '.join(state.left)}.")
    return at.then()


@router.post("/pack")
def pack(actor: Controller, db: Writer, at: At) -> Response:
    """A POST, since each pack is sealed into the hash chain."""
    folder = TemporaryDirectory(prefix="creditqc-")  # it goes when the response has been sent
    path = Path(folder.name, "pack.zip")
    request = CloseRequest(
        book=at.book,
        month=at.month,
        actor=actor,
        sign=False,
        pack=path,
        bands=load_settings().bands,
    )
    try:
        close_month(db, request)
    except BaseException:
        folder.cleanup()
        raise
    return download_file(f"credit-memos-{at.book}-{at.month}.zip", path, then=folder.cleanup)
