"""One memo, and the whole text of one of its attachments."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from creditqc.close.memo_notes import notes_on
from creditqc.store.accounts import all_accounts
from creditqc.store.dossier import load_dossier, place_of
from creditqc.store.queue import count_in, place_of_entry
from creditqc.web.addresses import AfterAction, EntryId, PageNumber, Text
from creditqc.web.attachments import AttachmentViews
from creditqc.web.done import load_done
from creditqc.web.memo import load_memo
from creditqc.web.pages import render
from creditqc.web.visit import Db

router = APIRouter()


class MemoAddress(AfterAction):
    part: PageNumber = 1  # of a long memo's lines


@router.get("/entry/{entry_id}")
def entry(db: Db, entry_id: EntryId, asked: Annotated[MemoAddress, Query()]) -> Response:
    page = load_memo(db, entry_id, asked.part)
    if page is None:
        raise HTTPException(404, "No memo is stored at this address.")
    result = page.dossier.result
    book = result.book
    view = asked.only_the_list().model_copy(
        update={"book": asked.book or book, "at": asked.at or place_of_entry(db, entry_id)}
    )
    return render(
        "memo.html",
        page=page,
        book=book,
        view=view,
        in_list=count_in(db, view.as_filter(view.book or book)),
        people=[account.actor for account in all_accounts(db) if not account.disabled],
        closing=notes_on(db, entry_id, result),
        done=load_done(db, asked.done),
    )


@router.get("/entry/{entry_id}/text")
def whole_text(db: Db, entry_id: EntryId, attachment: Text, line: int | None = None) -> Response:
    dossier = load_dossier(db, entry_id, with_matrix=False) if place_of(db, entry_id) else None
    papers = dossier.memo.attachments if dossier and dossier.memo else ()
    paper = next((paper for paper in papers if paper.id == attachment), None)
    if dossier is None or paper is None:
        raise HTTPException(404, "No attachment is stored at this address.")
    judged = next((judged for judged in dossier.result.lines if judged.line == line), None)
    shown = AttachmentViews(db, [paper], dossier).show(paper, judged, whole=True)
    result = dossier.result
    return render("text.html", entry_id=entry_id, result=result, book=result.book, shown=shown)
