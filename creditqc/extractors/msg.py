"""Outlook's messages, which give the same text as they would in the internet's format."""

import io
import re
import struct
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from creditqc.domain.text import decode
from creditqc.extractors import picture
from creditqc.extractors.email_body import body_of_both
from creditqc.extractors.eml import subject_line
from creditqc.extractors.extraction import Transcript, UnreadableError, joined
from creditqc.extractors.extractor import Extractor, ReadContext
from creditqc.extractors.html import WebPage, parse_page
from creditqc.extractors.old_office import COMPOUND_FILE
from creditqc.extractors.rtf import parse_rich_text

if TYPE_CHECKING:
    from olefile import OleFileIO

_PROPERTIES = "__properties_version1.0"
# Windows' numbers for the encodings that Python does not know as "cp" and the number.
_ENCODINGS = {20127: "cp1252", 28591: "cp1252", 20866: "koi8-r", 51932: "euc-jp", 54936: "gb18030"}
_ENCODINGS |= {28590 + part: f"iso8859-{part}" for part in (2, 3, 4, 5, 6, 7, 8, 9, 13, 15)}
_ENCODINGS |= dict.fromkeys((50220, 50221, 50222), "iso2022-jp-ext")


class _Property(IntEnum):
    SUBJECT = 0x0037
    BODY = 0x1000
    RICH_TEXT = 0x1009
    HTML = 0x1013
    CONTENT = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    MEDIA_TYPE = 0x370E
    CONTENT_ID = 0x3712
    DISPLAY_NAME = 0x3001
    INTERNET_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD


@dataclass(frozen=True, slots=True)
class _Folder:
    """A message or an attachment: a folder of the file, with a stream for each long property."""

    file: "OleFileIO[str]"
    path: str = ""
    encoding: str = "cp1252"  # of a message that is not in Unicode

    def stream(self, name: str) -> bytes:
        exists = self.file.exists(self.path + name)
        return self.file.openstream(self.path + name).read() if exists else b""

    def binary(self, wanted: _Property) -> bytes:
        return self.stream(f"__substg1.0_{wanted:04X}0102")

    def text(self, wanted: _Property) -> str:
        wide, narrow = (self.stream(f"__substg1.0_{wanted:04X}{end}") for end in ("001F", "001E"))
        text = wide.decode("utf-16-le", "replace") or narrow.decode(self.encoding, "replace")
        return text.rstrip("\0")

    def number(self, wanted: _Property) -> int | None:
        entries = self.stream(_PROPERTIES)[24 if self.path else 32 :]  # after the header
        found = struct.iter_unpack("<2xH4xI4x", entries[: len(entries) // 16 * 16])
        return next((value for key, value in found if key == wanted), None)

    def attachments(self) -> list["_Folder"]:
        paths = ("/".join(path) for path in self.file.listdir(streams=False, storages=True))
        return [
            _Folder(self.file, f"{path}/", self.encoding)
            for path in paths
            if path.startswith(f"{self.path}__attach_") and "/" not in path[len(self.path) :]
        ]


def _recognises(data: bytes, suffix: str) -> bool:
    """An old Word file may have a message inside it, and is not one for that."""
    is_message = data.startswith(COMPOUND_FILE) and _PROPERTIES.encode("utf-16-le") in data
    return is_message and suffix not in (".doc", ".xls")


def _read(data: bytes, context: ReadContext) -> Transcript:
    import olefile

    # By default a file that is cut off gives what is left of it, with no error.
    with olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as file:
        return _message(file, "", context)


def _message(file: "OleFileIO[str]", path: str, context: ReadContext) -> Transcript:
    import compressed_rtf

    packed = _Folder(file, path).binary(_Property.RICH_TEXT)
    rich_text = compressed_rtf.decompress(packed) if packed else b""
    message = _Folder(file, path, _encoding(_Folder(file, path), rich_text))
    page = _formatted(message, rich_text)
    return joined(
        [
            subject_line(message.text(_Property.SUBJECT)),
            body_of_both(message.text(_Property.BODY), page),
            *page.picture_texts(context),
            *(_attachment(folder, context) for folder in message.attachments()),
        ]
    )


def _encoding(message: _Folder, rich_text: bytes) -> str:
    """Outlook often leaves the message's own code page out, but states it in the rich text."""
    stated = re.search(rb"\\ansicpg(\d+)", rich_text[:200])
    number = message.number(_Property.CODE_PAGE) or (int(stated[1]) if stated else 0) or 1252
    return _ENCODINGS.get(number, f"cp{number}")


def _formatted(message: _Folder, rich_text: bytes) -> WebPage:
    markup = message.binary(_Property.HTML).rstrip(b"\0")
    if markup:
        number = message.number(_Property.INTERNET_CODE_PAGE)
        encoding = _ENCODINGS.get(number or 0, f"cp{number}")
        return parse_page(markup.decode(encoding, "replace") if number else decode(markup))
    return parse_rich_text(rich_text) if rich_text else parse_page(message.text(_Property.HTML))


def _attachment(folder: _Folder, context: ReadContext) -> Transcript:
    names = (_Property.FILE_NAME, _Property.SHORT_FILE_NAME, _Property.DISPLAY_NAME)
    name = next(filter(None, map(folder.text, names)), "a file")
    inner = f"{folder.path}__substg1.0_{_Property.CONTENT:04X}000D/"
    if folder.file.exists(inner + _PROPERTIES):
        return context.enclosure(name, lambda: _message(folder.file, inner, context))
    content, media_type = folder.binary(_Property.CONTENT), folder.text(_Property.MEDIA_TYPE)
    if not content:
        raise UnreadableError(f"it names {name[:60]!r}, a link or an object that cannot be read")
    if media_type == "multipart/signed":  # a signed message keeps its whole body in here
        return context.enclosed_file(content, "signed.eml")
    if name.lower().endswith((".vcf", ".p7s")):
        return Transcript()
    is_picture = media_type.startswith("image/") or picture.EXTRACTOR.recognises(content, "")
    if is_picture and folder.text(_Property.CONTENT_ID):
        return picture.picture_in_text(content, name, context)
    return context.enclosed_file(content, name)


EXTRACTOR = Extractor(
    kind="an Outlook message", suffixes=(".msg",), recognises=_recognises, read=_read
)
