"""An attachment's file as it came, for a person to look at."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import PureWindowsPath

from sqlalchemy import Engine

from creditqc.app.refusals import NotFoundError
from creditqc.extractors import drawing
from creditqc.store.dossier import place_of
from creditqc.store.entries import load_entry
from creditqc.store.originals import load_original, not_yet_stored


@dataclass(frozen=True, slots=True)
class Original:
    name: str
    digest: str


def find_original(db: Engine, entry_id: int, attachment_id: str) -> Original:
    """Whatever its marks: `private` keeps it from readers, which leaves a person to read it."""
    if place_of(db, entry_id) is None:
        raise NotFoundError("No memo is stored at this address.")
    memo = load_entry(db, entry_id).entry.memo
    attachments = memo.attachments if memo else ()
    attachment = next((paper for paper in attachments if paper.id == attachment_id), None)
    if attachment is None:
        raise NotFoundError(f"This memo has no attachment {attachment_id}.")
    if not_yet_stored(db, [attachment.file_digest]):
        raise NotFoundError(f"No file was kept for {attachment.id}.")
    # A Windows path knows both kinds of slash.
    return Original(PureWindowsPath(attachment.file or attachment.id).name, attachment.file_digest)


def body_of(db: Engine, original: Original) -> bytes:
    body = load_original(db, original.digest)
    assert body is not None  # originals are never removed
    return body


# The page is loaded again after each action, and drawing is its slowest part.
@lru_cache(maxsize=256)
def count_pages(db: Engine, original: Original) -> int:
    return drawing.count_pages(body_of(db, original))


@lru_cache(maxsize=32)
def draw_page(db: Engine, original: Original, number: int) -> bytes:
    return drawing.draw_page(body_of(db, original), number)
