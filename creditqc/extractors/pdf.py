"""PDFs: each page's text, comments, form fields and pictures, and the files enclosed."""

import io
import logging
import re
from contextlib import closing
from typing import TYPE_CHECKING

from creditqc.extractors import limits
from creditqc.extractors.extraction import Transcript, UnreadableError, joined
from creditqc.extractors.extractor import Extractor, ReadContext

if TYPE_CHECKING:
    from pypdf import PdfReader

_SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,1000}%PDF-")
# The same invoice again for machines, and the settings that the PDF was made with.
_NOT_EVIDENCE = ("factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml", ".joboptions")


def _read(data: bytes, context: ReadContext) -> Transcript:
    import pypdfium2

    from creditqc.extractors.pdf_damage import is_damaged
    from creditqc.extractors.pdf_notes import enclosed_files, fields_on_no_page, notes_on
    from creditqc.extractors.pdf_page import page_text

    reader = _opened(data)
    texts: list[Transcript | str] = []
    checked: set[int] = set()
    with closing(pypdfium2.PdfDocument(data)) as document:
        if len(document) != len(reader.pages):
            raise UnreadableError("it is cut off or damaged")
        for index, page in enumerate(reader.pages):
            if is_damaged(page, checked):
                raise UnreadableError(f"page {index + 1} is damaged")
            try:
                with closing(document[index]) as drawn:
                    texts.append(page_text(page, drawn, context))
            except UnreadableError as error:
                raise UnreadableError(f"at page {index + 1}, {error}") from error
            texts.append(joined(notes_on(page), "\n"))
    texts.append(joined(fields_on_no_page(reader), "\n"))
    for name, content in enclosed_files(reader):
        if not name.lower().endswith(_NOT_EVIDENCE):
            texts.append(context.enclosed_file(content, name))
    return joined(texts)


def _opened(data: bytes) -> "PdfReader":
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs every flaw that it repairs
    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise UnreadableError("it is locked with a password")
    if len(reader.pages) > limits.PDF_PAGES:
        raise UnreadableError(f"it is over the limit of {limits.PDF_PAGES} pages a PDF")
    if reader.root_object.get("/NeedsRendering") == True:  # noqa: E712 (pypdf's own true)
        raise UnreadableError("it is a form that only Adobe's programs show; print it to a PDF")
    return reader


EXTRACTOR = Extractor(
    kind="a PDF",
    suffixes=(".pdf",),
    recognises=lambda data, suffix: bool(_SIGNATURE.match(data)),
    read=_read,
)
