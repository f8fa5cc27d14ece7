"""Plain text, CSV among it, which is read as it stands."""

from creditqc.domain.text import decode
from creditqc.extractors.extraction import Transcript
from creditqc.extractors.extractor import Extractor, ReadContext


def is_prose(data: bytes) -> bool:
    """Whether a file of no known name is text, and not the source of a drawing or a program."""
    start = decode(data[:4000])[:-1].lstrip()  # the last character may have been cut in two
    return "\ufffd" not in start and not start.startswith(("<", "%!"))


def _read(data: bytes, context: ReadContext) -> Transcript:
    return Transcript(decode(data).strip())


EXTRACTOR = Extractor(
    kind="text",
    suffixes=(".txt", ".text", ".csv", ".tsv", ".log", ".md", ".json", ".xml"),
    recognises=lambda data, suffix: False,  # text has no mark of its own
    read=_read,
    is_quick=lambda data: len(data) <= 1_000_000,
)
