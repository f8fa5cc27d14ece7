"""Extractors: an attachment's bytes in, its text out.

All of it or none, since a part that was left out could say otherwise.
"""

from functools import partial

from creditqc.extractors import limits
from creditqc.extractors.extraction import Extraction
from creditqc.extractors.limits import DOUBTFUL, MAX_BYTES

__all__ = ["DOUBTFUL", "MAX_BYTES", "VERSION", "Extraction", "extract"]

VERSION = 3  # rises when the same bytes may give other text, so that stored text is not reused


def extract(data: bytes, name: str, *, ocr: bool = False) -> Extraction:
    """Never raises. Without `ocr`, a file that needs it gives no text, and says that it does."""
    from creditqc.extractors.registry import extract_here, is_quick

    if len(data) > MAX_BYTES:
        return Extraction(problem=f"it is over the limit of {MAX_BYTES // 10**6} MB an attachment")
    if is_quick(data, name):
        return extract_here(data, name, ocr)
    from creditqc.extractors.workers import in_worker

    seconds = limits.SECONDS_WITH_OCR if ocr else limits.SECONDS
    return in_worker(partial(extract_here, data, name, ocr), seconds)
