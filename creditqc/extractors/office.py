"""What Word and Excel files share: a zip archive of XML parts, pictures and enclosed files."""

import io
import zipfile
from collections.abc import Iterable
from typing import TYPE_CHECKING

from creditqc.extractors import limits
from creditqc.extractors.extraction import Transcript, UnreadableError, joined
from creditqc.extractors.extractor import ReadContext
from creditqc.extractors.picture import picture_in_text

if TYPE_CHECKING:
    from docx.opc.package import OpcPackage
    from docx.opc.part import Part
    from lxml.etree import _Element as Element

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def holds_part(data: bytes, name: bytes) -> bool:
    """The archive's list of names is at its end. An enclosed file's own list comes earlier."""
    listed = data.rfind(name)
    return data.startswith(b"PK\x03\x04") and listed >= 0 and b"PK\x03\x04" not in data[listed:]


def open_package(data: bytes) -> "OpcPackage":
    from docx.opc.package import OpcPackage

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
            raise UnreadableError(
                f"it is over the limit of {limits.UNPACKED_BYTES // 10**6} MB when unpacked"
            )
    return OpcPackage.open(io.BytesIO(data))


def xml_of(part: "Part") -> "Element":
    from lxml import etree

    return etree.fromstring(part.blob, etree.XMLParser(resolve_entities=False))


def related(part: "Part", *kinds: str) -> list["Part"]:
    """The parts of those kinds that this one refers to. A link that leads outside is no part."""
    links = [link for link in part.rels.values() if not link.is_external]
    return list(
        dict.fromkeys(
            link.target_part
            for kind in kinds
            for link in links
            if link.reltype.rpartition("/")[2] == kind
        )
    )


def drawn_text(part: "Part") -> Transcript:
    """The words in the text boxes of a drawing, or the shapes of a diagram."""
    lines = (
        "".join(
            run.findtext(f"{_DRAWING}t", "")
            for run in paragraph.iter(f"{_DRAWING}r")
            if all(style.get("strike", "noStrike") == "noStrike" for style in run)
        )
        for paragraph in xml_of(part).iter(f"{_DRAWING}p")
    )
    return joined(lines, "\n")


def enclosed_texts(part: "Part", context: ReadContext) -> Iterable[Transcript]:
    """The pictures, diagrams and other files that are set in a document or a sheet."""
    files = related(part, "package", "oleObject", "aFChunk")
    for picture in related(part, "image"):
        if picture.partname.ext in ("emf", "wmf"):
            if not files:  # an enclosed file comes with such a drawing, of its icon or first page
                raise UnreadableError("it has a drawing that cannot be read; save it as a PDF")
        elif picture.partname.ext != "svg":  # which Office always saves as a PNG too
            yield picture_in_text(picture.blob, picture.partname.filename, context)
    yield from map(drawn_text, related(part, "diagramData"))
    for file in files:
        yield context.enclosed_file(file.blob, file.partname.filename)
