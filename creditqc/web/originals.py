"""Original files. They come from customers, so a browser is told to save them, or given pictures
of their pages that were drawn here."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response

from creditqc.app.originals import Original, body_of, count_pages, draw_page, find_original
from creditqc.extractors.extraction import UnreadableError
from creditqc.web.addresses import EntryId, Text
from creditqc.web.downloads import download
from creditqc.web.pages import render
from creditqc.web.visit import Db

_IN_A_FRAME = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'self'"
)

router = APIRouter(prefix="/entry/{entry_id}/original")


def _asked_for(db: Db, entry_id: EntryId, attachment: Text) -> Original:
    return find_original(db, entry_id, attachment)


AskedFor = Annotated[Original, Depends(_asked_for)]


@router.get("")
def original_file(db: Db, original: AskedFor) -> Response:
    return download(original.name, body_of(db, original))


@router.get("/pages")
def original_pages(db: Db, original: AskedFor, entry_id: int, attachment: Text) -> Response:
    try:
        count, fault = count_pages(db, original), None
    except UnreadableError as error:
        count, fault = 0, str(error)
    where = {"entry_id": entry_id, "attachment": attachment, "name": original.name}
    response = render("original_pages.html", 200, count=count, fault=fault, **where)
    response.headers["Content-Security-Policy"] = _IN_A_FRAME
    return response


@router.get("/pages/{number}")
def original_page(db: Db, original: AskedFor, number: int) -> Response:
    try:
        if not 1 <= number <= count_pages(db, original):
            raise HTTPException(404, f"{original.name} has no page {number}.")
        return Response(draw_page(db, original, number), media_type="image/jpeg")
    except UnreadableError as error:
        raise HTTPException(422, f"{original.name} cannot be shown: {error}.") from None
