"""A book month by month, and one month in detail."""

from fastapi import APIRouter, HTTPException, Response

from creditqc.store import overview as stored
from creditqc.store.overview import MONTHS_LISTED, UNDATED
from creditqc.web.addresses import Text
from creditqc.web.books import Books, known_book
from creditqc.web.pages import render
from creditqc.web.visit import Db

router = APIRouter()


@router.get("/overview")
def overview(
    db: Db,
    books: Books,
    book: Text | None = None,
    month: Text | None = None,
    currency: Text | None = None,
) -> Response:
    book = known_book(books, book)
    months = stored.months_of(db, book)
    start = months.index(month) // MONTHS_LISTED * MONTHS_LISTED if month in months else 0
    listed = stored.month_figures(db, book, months[start : start + MONTHS_LISTED])
    if month and month not in listed:
        raise HTTPException(404, f"The book {book} has no memos in the month {month}.")
    if not listed:
        return render("empty.html", tab="overview")
    chosen = listed[month or next(iter(listed))]
    by_code = {code or "none": code for code in chosen.currencies}
    code = by_code.get(currency or "", next(iter(chosen.currencies), None))
    return render(
        "overview.html",
        book=book,
        books=books,
        listed=listed,
        chosen=chosen,
        currency=code,
        detail=stored.month_detail(db, book, chosen.month, code),
        newer=months[start - MONTHS_LISTED] if start else None,
        older=next(iter(months[start + MONTHS_LISTED :]), None),
        UNDATED=UNDATED,
        NO_LINE=stored.NO_LINE,
    )
