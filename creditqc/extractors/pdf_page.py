"""A PDF page's text as a person sees it, with any writing that is only drawn on it."""

from collections.abc import Iterator
from functools import partial

import pypdfium2.raw as pdfium
from PIL.Image import Image
from pypdf import PageObject
from pypdfium2 import PdfObject, PdfPage

from creditqc.domain.text import tidy
from creditqc.extractors.extraction import Transcript, is_garbled, joined
from creditqc.extractors.extractor import ReadContext
from creditqc.extractors.pdf_ink import Ink, annotations, characters_of
from creditqc.extractors.picture import is_logo

_OCR_DPI = 200
_OCR_PIXELS = 3000  # along the page's longer side
_LOGO_SCALE = 3  # pixels to a point, at which a logo is 2 cm square and a stamp is larger
_HEAD, _FOOT = 0.2, 0.12  # the shares of a page's height in which a letterhead lies
_OUTLINE_SEGMENTS = 1500  # about a line and a half of letters that are drawn as shapes
_BY_HAND = (pdfium.FPDF_ANNOT_STAMP, pdfium.FPDF_ANNOT_INK, pdfium.FPDF_ANNOT_WATERMARK)
_OVER_TEXT = (
    *_BY_HAND,
    pdfium.FPDF_ANNOT_STRIKEOUT,
    pdfium.FPDF_ANNOT_LINE,
    pdfium.FPDF_ANNOT_SQUARE,
    pdfium.FPDF_ANNOT_FREETEXT,
)


def page_text(page: PageObject, drawn: PdfPage, context: ReadContext) -> Transcript:
    """pypdf gives the words. PDFium draws the page, to tell which of them can be seen."""
    text = page.extract_text()
    drawn.set_rotation(0)  # OCR finds which way is up, and all else is in the page's own terms
    _show_annotations(drawn, _OVER_TEXT)
    objects = list(drawn.get_objects())
    characters = characters_of(drawn)
    if _is_gibberish(text, sum(character.is_unknown for character in characters)):
        _show_annotations(drawn, _BY_HAND)
        return context.recognise(partial(_for_ocr, drawn), is_page=True)

    ink = Ink(drawn, objects)  # the page is without its text from here on
    shown = ink.visible_text(characters)
    written = "".join(character.text for character in characters)
    if shown != written or _letters(text) < 0.9 * _letters(written):
        text = "\n".join(" ".join(line.split()) for line in shown.splitlines() if line.strip())
    _show_annotations(drawn, _BY_HAND)
    covered = _share_in_pictures(drawn, objects)
    is_page = covered > 0.5 or (ink.remains and not text.strip())
    is_drawn_over = shown != written and ink.is_drawn_over_hidden_text(characters)
    if is_page or covered or is_drawn_over or _has_marks(drawn) or _has_outlines(drawn, objects):
        return joined([text, context.recognise(partial(_for_ocr, drawn), is_page=is_page)], "\n")
    return joined([text])


def _is_gibberish(text: str, unknown: int) -> bool:
    """A font may not say which letters its shapes stand for."""
    return is_garbled(tidy(text)) or unknown * 5 > len(text) > 0


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _show_annotations(drawn: PdfPage, kinds: tuple[int, ...]) -> None:
    for kind, annotation in annotations(drawn):
        if kind not in kinds:
            pdfium.FPDFAnnot_SetFlags(annotation, pdfium.FPDF_ANNOT_FLAG_HIDDEN)


def _share_in_pictures(drawn: PdfPage, objects: list[PdfObject]) -> float:
    """How much of the page lies under pictures other than its letterhead and logos."""
    boxes = [box for _, box in _in_body(drawn, objects, pdfium.FPDF_PAGEOBJ_IMAGE)]
    area = sum(width * height for width, height in boxes)
    # A scanner may cut a page into many pieces, of which each alone is as small as a logo.
    if area < 20_000 and all(
        is_logo(width * _LOGO_SCALE, height * _LOGO_SCALE) for width, height in boxes
    ):
        return 0
    return float(area / (drawn.get_width() * drawn.get_height()))


def _has_marks(drawn: PdfPage) -> bool:
    """Whether a stamp or a pen has left something to look at."""
    return any(
        kind in _BY_HAND and pdfium.FPDFAnnot_HasKey(annotation, b"AP")
        for kind, annotation in annotations(drawn)
    )


def _has_outlines(drawn: PdfPage, objects: list[PdfObject]) -> bool:
    paths = (path for path, _ in _in_body(drawn, objects, pdfium.FPDF_PAGEOBJ_PATH))
    counts = (pdfium.FPDFPath_CountSegments(path) for path in paths)
    return sum(count for count in counts if count > 10) > _OUTLINE_SEGMENTS  # boxes have fewer


def _in_body(
    drawn: PdfPage, objects: list[PdfObject], kind: int
) -> Iterator[tuple[PdfObject, tuple[float, float]]]:
    """The objects of that kind that are not wholly in the letterhead, each with its size."""
    _, foot, _, head = drawn.get_bbox()
    height = head - foot
    for found in objects:
        if found.type != kind:
            continue
        box, container = found.get_bounds(), found.container
        while container is not None:
            box, container = container.get_matrix().on_rect(*box), container.container
        left, bottom, right, top = box
        if bottom < head - _HEAD * height and top > foot + _FOOT * height:
            yield found, (right - left, top - bottom)


def _for_ocr(drawn: PdfPage) -> Image:
    longer = max(drawn.get_size())
    scale = min(max(_OCR_DPI / 72, 1600 / longer), _OCR_PIXELS / longer)
    image: Image = drawn.render(scale=scale, may_draw_forms=False).to_pil().convert("RGB")
    return image
