"""Looking back: a memo's history, the memo as it stood at a moment, and a model's raw reply."""

import json
from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import AwareDatetime
from sqlalchemy import Engine

from creditqc.app.history import TICK, load_history
from creditqc.app.snapshot import load_snapshot
from creditqc.store.attempts import load_exchange
from creditqc.store.history import find_judgment, intakes_of
from creditqc.web.addresses import EntryId, PageNumber, Text
from creditqc.web.downloads import download
from creditqc.web.pages import render
from creditqc.web.visit import Db

CHARACTERS_SHOWN = 100_000

router = APIRouter()


@router.get("/entry/{entry_id}/history")
def history(db: Db, entry_id: EntryId, upto: PageNumber | None = None) -> Response:
    found = load_history(db, entry_id, upto)
    if found is None:
        raise HTTPException(404, "No memo is stored at this address.")
    return render("history.html", history=found, book=found.newest.book, TICK=TICK)


@router.get("/entry/{entry_id}/then")
def as_it_stood(db: Db, entry_id: EntryId, at: Annotated[AwareDatetime, Query()]) -> Response:
    if not 2000 <= at.year < 3000:
        raise HTTPException(404, "No result was stored at that time.")
    return _snapshot(db, entry_id, at)


@router.get("/receipt/{receipt_id}")
def receipt(db: Db, receipt_id: Text) -> Response:
    """With its result, as that stood when it was stored."""
    judgment = find_judgment(db, receipt_id)
    if judgment is None:
        raise HTTPException(404, f"There is no receipt {receipt_id}.")
    return _snapshot(db, judgment.entry_id, judgment.at)


def _snapshot(db: Engine, entry_id: int, at: datetime) -> Response:
    snapshot = load_snapshot(db, entry_id, at)
    if snapshot is None:
        raise HTTPException(404, "No memo at this address had a result at that time.")
    return render("then.html", then=snapshot, book=snapshot.intake.book)


@router.get("/reply/{call_id}")
def reply(db: Db, call_id: UUID, raw: bool = False) -> Response:
    exchange = load_exchange(db, str(call_id))
    if exchange is None:
        raise HTTPException(404, "No call is stored at this address.")
    if raw:
        return download(f"reply-{call_id}.txt", exchange.body or b"")
    entry_id = exchange.attempt.entry_id
    intake = next((one for one in intakes_of(db, entry_id) if one.entry_id == entry_id), None)
    return render(
        "reply.html",
        exchange=exchange,
        intake=intake,
        book=intake and intake.book,
        body=_laid_out(exchange.body or b""),
        MOST=CHARACTERS_SHOWN,
    )


def _laid_out(body: bytes) -> str:
    """Indented if it is JSON. The file has the bytes as they came."""
    text = body.decode(errors="replace")
    try:
        text = json.dumps(json.loads(text[:CHARACTERS_SHOWN]), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        return text
    return text.encode(errors="replace").decode()  # JSON can spell half a character
