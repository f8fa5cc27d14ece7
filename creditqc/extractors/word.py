"""Word documents: the body, tables, text boxes, headers, notes, comments and tracked changes.

python-docx opens the file. Its own text leaves out insertions, form fields and text boxes, and
keeps what is hidden, so the XML is walked here.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from creditqc.extractors.extraction import Transcript, comment, form_field, joined, labelled
from creditqc.extractors.extractor import Extractor, ReadContext
from creditqc.extractors.office import enclosed_texts, holds_part, open_package, related, xml_of

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_TICK_BOXES = {"F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0FC": "✓", "F0A8": "☐", "F06F": "☐"}
# A Fallback repeats a text box for older programs.
_LEFT_OUT = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"})
_CONCEALING = ("strike", "dstrike", "vanish")
_AMENDED = "[Tracked changes: the text above is given as amended]"


def _read(data: bytes, context: ReadContext) -> Transcript:
    main = open_package(data).main_document_part
    document = _Document([xml_of(part) for part in related(main, "styles")])

    def texts(*kinds: str) -> list[str]:
        found = (document.text(xml_of(part)) for part in related(main, *kinds))
        return list(dict.fromkeys(found))

    comments = [
        comment(_attribute(element, "author"), document.text(element))
        for part in related(main, "comments")
        for element in xml_of(part).iterfind("{*}comment")
    ]
    return joined(
        [
            *texts("header"),
            document.text(xml_of(main)),
            *(labelled("Footnotes", text) for text in texts("footnotes", "endnotes")),
            *texts("footer"),
            *comments,
            *enclosed_texts(main, context),
        ]
    )


class _Document:
    """Gives the text of any piece of a document, as its styles show it."""

    def __init__(self, style_sheets: list["Element"]) -> None:
        self._styles = {
            _attribute(style, "styleId"): style
            for sheet in style_sheets
            for style in sheet.iterfind("{*}style")
        }

    def text(self, element: "Element") -> str:
        lines = (line.strip() for line in self._inside(element).split("\n"))
        return "\n".join(filter(None, lines))

    def _inside(self, element: "Element") -> str:
        return "".join(map(self._piece, element.iterchildren("{*}*")))

    def _piece(self, element: "Element") -> str:
        match name := _name(element):
            case "t":
                return element.text or ""
            case "sym":
                return _TICK_BOXES.get(_attribute(element, "char").upper(), "")
            case "r" if self._is_concealed(element):
                return ""
            case "p":
                return self._paragraph(element)
            case "txbxContent":
                return f"\n{self._inside(element)}"
            case "tr":
                return self._row(element)
            case "sdt" if element.find("{*}sdtPr/{*}showingPlcHdr") is not None:
                return ""  # a field that still shows its prompt
            case "textpath":
                return f"\n{labelled('Watermark', element.get('string', ''))}\n"
            case "ffData":
                return _old_form_field(element)
            case _ if name in _LEFT_OUT:
                return ""
        return _CHARACTERS.get(name) or self._inside(element)

    def _paragraph(self, paragraph: "Element") -> str:
        changes = paragraph.iter("{*}ins", "{*}del", "{*}moveFrom", "{*}moveTo")
        is_amended = any(change.find(".//{*}r") is not None for change in changes)
        return f"{self._inside(paragraph)}\n{_AMENDED if is_amended else ''}\n"

    def _row(self, row: "Element") -> str:
        if row.find("{*}trPr/{*}del") is not None:
            return ""
        cells = [self.text(cell) for cell in row.iterchildren("{*}tc", "{*}sdt", "{*}customXml")]
        return " | ".join(cell.replace("\n", " ") for cell in cells) + "\n" if any(cells) else ""

    def _is_concealed(self, run: "Element") -> bool:
        formats = list(self._formats(run))

        def setting(name: str) -> str | None:
            found = (element for given in formats for element in given.iterfind(f"{{*}}{name}"))
            return next((_attribute(element, "val") or "1" for element in found), None)

        is_tiny = setting("sz") in ("1", "2")  # in half points
        is_white = (setting("color") or "").upper() == "FFFFFF"
        return (
            any(setting(name) in ("1", "true", "on") for name in _CONCEALING)
            or is_tiny
            or (is_white and not setting("highlight") and not self._may_be_shaded(run))
        )

    def _formats(self, run: "Element") -> Iterator["Element"]:
        """The run's own formatting, then its style's, then that of its paragraph's style."""
        yield from run.iterfind("{*}rPr")
        for style in self._styles_of(run):
            yield from style.iterfind("{*}rPr")

    def _styles_of(self, run: "Element") -> Iterator["Element"]:
        paragraph = next(run.iterancestors("{*}p"), run)
        for reference in (run.find("{*}rPr/{*}rStyle"), paragraph.find("{*}pPr/{*}pStyle")):
            seen = set()
            while reference is not None and (name := _attribute(reference, "val")) not in seen:
                seen.add(name)
                if name in self._styles:
                    yield self._styles[name]
                    reference = self._styles[name].find("{*}basedOn")

    def _may_be_shaded(self, run: "Element") -> bool:
        """White text is legible on a coloured cell, shape, paragraph or page."""
        if next(run.iterancestors("{*}tc", "{*}txbxContent"), None) is not None:
            return True
        if run.getroottree().getroot().find("{*}background") is not None:
            return True
        around = [*run.iterancestors("{*}p"), *self._styles_of(run)]
        fills = (_attribute(shade, "fill") for part in around for shade in part.iter("{*}shd"))
        return any(fill.upper() not in ("", "AUTO", "FFFFFF") for fill in fills)


def _old_form_field(field: "Element") -> str:
    """A tick box or a list of choices keeps its value apart from the text."""

    def values(path: str) -> list[str]:
        return [_attribute(found, "val") or "1" for found in field.iterfind(path)]

    if field.find("{*}checkBox") is not None:
        state = values("{*}checkBox/{*}checked") + values("{*}checkBox/{*}default")
        return f" {form_field(None, state[:1] in (['1'], ['true'], ['on']))} "
    if choices := values("{*}ddList/{*}listEntry"):
        chosen = [*values("{*}ddList/{*}result"), *values("{*}ddList/{*}default"), "0"]
        return f" {form_field(None, choices[int(chosen[0])])} "
    return ""


def _name(element: "Element") -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: "Element", name: str) -> str:
    """Word puts an attribute in its element's namespace."""
    return element.get(element.tag.removesuffix(_name(element)) + name, "")


EXTRACTOR = Extractor(
    kind="a Word document",
    suffixes=(".docx", ".docm", ".dotx"),
    recognises=lambda data, suffix: holds_part(data, b"word/document.xml"),
    read=_read,
)
