"""Office files that cannot be read, told apart so that the problem can name the remedy."""

import io

from creditqc.extractors.extraction import Transcript, UnreadableError
from creditqc.extractors.extractor import Extractor, ReadContext

COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def _refuse(data: bytes, context: ReadContext) -> Transcript:
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as file:
        # Office keeps a locked .docx or .xlsx inside a file of its older format.
        if file.exists("EncryptedPackage"):
            raise UnreadableError("it is locked with a password")
    raise UnreadableError("it is in an old Office format; save it as .docx, .xlsx or PDF")


EXTRACTOR = Extractor(
    kind="an Office file",
    suffixes=(".doc", ".xls"),
    recognises=lambda data, suffix: data.startswith(COMPOUND_FILE) and suffix != ".msg",
    read=_refuse,
)
