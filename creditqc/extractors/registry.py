"""The kinds of file that can be read, and the choice among them."""

from pathlib import PurePath

from creditqc.extractors import (
    eml,
    excel,
    html,
    limits,
    msg,
    old_office,
    pdf,
    picture,
    plain,
    rtf,
    word,
)
from creditqc.extractors.extraction import Extraction, UnreadableError
from creditqc.extractors.extractor import Extractor, ReadContext

EXTRACTORS = (
    pdf.EXTRACTOR,
    picture.EXTRACTOR,
    word.EXTRACTOR,
    excel.EXTRACTOR,
    msg.EXTRACTOR,
    old_office.EXTRACTOR,
    rtf.EXTRACTOR,
    eml.EXTRACTOR,
    html.EXTRACTOR,
    plain.EXTRACTOR,
)


def extractor_for(data: bytes, name: str) -> Extractor | None:
    """The content decides, and then the name. So "a.pdf" that holds only text is a damaged PDF."""
    suffix = PurePath(name.strip()).suffix.lower()
    by_content = (extractor for extractor in EXTRACTORS if extractor.recognises(data, suffix))
    by_name = (extractor for extractor in EXTRACTORS if suffix in extractor.suffixes)
    found = next(by_content, None) or next(by_name, None)
    return found or (plain.EXTRACTOR if plain.is_prose(data) else None)


def is_quick(data: bytes, name: str) -> bool:
    extractor = extractor_for(data, name)
    return extractor is None or extractor.is_quick(data)


def extract_here(data: bytes, name: str, ocr: bool) -> Extraction:
    """In this process, with no bound on time or memory."""
    if not data:
        return Extraction(problem="it has no text")
    context = ReadContext(extractor_for, ocr)
    try:
        transcript = context.read(data, name)
    except UnreadableError as error:
        return Extraction(problem=str(error))
    except MemoryError:
        return Extraction(problem="the machine had too little memory to open it", transient=True)
    except ImportError as error:
        return Extraction(problem=f"creditqc is not fully installed ({error})", transient=True)
    if context.needs_ocr:
        return Extraction(problem="it has pictures that have not been read yet", needs_ocr=True)
    if len(transcript.text) > limits.CHARACTERS:
        return Extraction(problem=f"it is over the limit of {limits.CHARACTERS:,} characters")
    if not transcript.text and not context.pictures:
        return Extraction(problem="it has no text")
    return Extraction(text=transcript.text, ocr=transcript.ocr)
