"""What an extractor is, and what it may ask for while it reads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from creditqc.domain.text import tidy
from creditqc.extractors import limits
from creditqc.extractors.extraction import Transcript, UnreadableError, is_garbled

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, slots=True, kw_only=True)
class Extractor:
    """One kind of file. Its module imports its libraries only when it reads."""

    kind: str  # as a message names it: "a PDF"
    suffixes: tuple[str, ...]  # consulted when no extractor recognises the content
    recognises: Callable[[bytes, str], bool]  # given the content and the name's suffix
    read: Callable[[bytes, "ReadContext"], Transcript]
    # Whether this file is sure to cost so little that it needs no worker process to bound it.
    is_quick: Callable[[bytes], bool] = lambda data: False


@dataclass(slots=True)
class ReadContext:
    """One attachment being opened. It counts what the file and its enclosures have used."""

    extractor_for: Callable[[bytes, str], Extractor | None]
    ocr: bool
    depth: int = 0
    enclosures: int = 0
    pictures: int = 0
    needs_ocr: bool = False

    def read(self, data: bytes, name: str) -> Transcript:
        extractor = self.extractor_for(data, name)
        if extractor is None:
            raise UnreadableError("it is not a kind of file that can be read; save it as a PDF")
        try:
            transcript = extractor.read(data, self)
        except (UnreadableError, ImportError, MemoryError):
            raise
        except Exception as error:  # a damaged file can make a parser fail in any way
            raise UnreadableError(f"it cannot be opened as {extractor.kind}") from error
        if is_garbled(transcript.text):
            raise UnreadableError("its text is garbled")
        return transcript

    def enclosed_file(self, data: bytes, name: str) -> Transcript:
        return self.enclosure(name, lambda: self.read(data, name))

    def enclosure(self, name: str, read: Callable[[], Transcript]) -> Transcript:
        """Reads something that lies inside the file, and names it in any problem."""
        self.enclosures += 1
        if self.enclosures > limits.ENCLOSURES:
            raise UnreadableError(f"it is over the limit of {limits.ENCLOSURES} enclosed files")
        if self.depth == limits.NESTING:
            raise UnreadableError(f"it is over the limit of {limits.NESTING} levels of nesting")
        self.depth += 1
        try:
            return read()
        except UnreadableError as error:
            if self.depth > 2:  # the outer two are enough to find it by
                raise
            raise UnreadableError(f"it encloses {tidy(name)[:60]!r}, and {error}") from error
        finally:
            self.depth -= 1

    def recognise(self, draw: Callable[[], "Image"], *, is_page: bool) -> Transcript:
        """The writing in a picture. Without OCR this only notes the need, so that the rest of
        the file is still opened and any fault in it is known at once."""
        self.pictures += 1
        if self.pictures > limits.PICTURES:
            raise UnreadableError(
                f"it is over the limit of {limits.PICTURES} scanned pages and pictures"
            )
        if not self.ocr:
            self.needs_ocr = True
            return Transcript()
        from creditqc.extractors.ocr import writing_in

        return writing_in(draw(), is_page=is_page)
