"""Web pages and the bodies of emails, as a reader of them sees them."""

import base64
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from creditqc.domain.text import decode
from creditqc.extractors.extraction import Transcript, form_field, joined
from creditqc.extractors.extractor import Extractor, ReadContext
from creditqc.extractors.picture import picture_in_text

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

    from creditqc.extractors.styles import Appearance

_START = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html|head|body)[\s>]", re.IGNORECASE
)
_BLOCKS = frozenset(
    {"p", "div", "br", "hr", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}
    | {"ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "tr", "form", "fieldset", "legend"}
    | {"section", "article", "header", "footer", "main", "aside", "nav", "address", "center"}
    | {"figure", "figcaption", "details", "summary"}
)
_CELLS = frozenset({"td", "th", "button", "label"})
_NEVER_SHOWN = frozenset({"head", "title", "script", "style", "template", "datalist"})


@dataclass(frozen=True, slots=True)
class WebPage:
    shown: str
    written: str  # with the concealed words too
    concealed: tuple[str, ...]  # each piece that is struck through or hidden
    pictures: tuple[bytes, ...]  # those held in the page itself; nothing is ever fetched

    def transcript(self, context: ReadContext) -> Transcript:
        return joined([self.shown, *self.picture_texts(context)])

    def picture_texts(self, context: ReadContext) -> list[Transcript]:
        return [picture_in_text(picture, "a picture", context) for picture in self.pictures]


def parse_page(markup: str) -> WebPage:
    import css_inline
    from selectolax.lexbor import LexborHTMLParser

    from creditqc.extractors.styles import Appearance

    has_outside_styles = "stylesheet" in markup.lower()
    if "<style" in markup.lower():
        markup = css_inline.inline(markup, load_remote_stylesheets=False)
    tree = LexborHTMLParser(markup)
    # A style sheet that is not in the file may put any colour behind the text.
    appearance = Appearance(background=None) if has_outside_styles else Appearance()
    walk = _Walk()
    walk.through(tree.root, appearance)
    return WebPage(
        _lines(walk.shown), _lines(walk.written), tuple(walk.concealed), tuple(walk.pictures)
    )


class _Walk:
    """Collects a page's words in order, with a line for each block."""

    def __init__(self) -> None:
        self.shown: list[str] = []
        self.written: list[str] = []
        self.concealed: list[str] = []
        self.pictures: list[bytes] = []

    def through(self, root: "LexborNode | None", appearance: "Appearance") -> None:
        """Without recursion: a long thread of replies nests thousands of unclosed tags."""
        waiting: list[tuple[LexborNode | str, Appearance]] = [(root or "", appearance)]
        while waiting:
            node, appearance = waiting.pop()
            if isinstance(node, str):
                self._add(node, appearance)
            elif node.is_text_node:
                text = node.text_content or ""
                self._add(text if appearance.keeps_lines else text.replace("\n", " "), appearance)
            elif node.is_element_node and node.tag not in _NEVER_SHOWN:
                appearance = appearance.within(node.tag or "", node.attributes)
                if node.tag == "img" and not appearance.gone:
                    self._add_picture(node.attributes.get("src") or "")
                waiting += [(piece, appearance) for piece in reversed(_content(node))]

    def _add(self, text: str, appearance: "Appearance") -> None:
        self.written.append(text)
        if text.strip() and appearance.conceals:
            self.concealed.append(text)
            self.shown.append(" ")
        else:
            self.shown.append(text)

    def _add_picture(self, source: str) -> None:
        kind, _, content = source.partition(";base64,")
        if kind.startswith("data:image/") and "svg" not in kind:
            self.pictures.append(base64.b64decode(content + "=="))


def _content(node: "LexborNode") -> list["LexborNode | str"]:
    if node.tag in ("input", "select", "textarea"):
        return [f" {form_field(node.attributes.get('name'), _field_value(node))} "]
    edge = "\n" if node.tag in _BLOCKS else " " if node.tag in _CELLS else ""
    return [edge, *node.iter(include_text=True), edge]


def _field_value(node: "LexborNode") -> str | bool:
    if node.tag == "textarea":
        return node.text()
    if node.tag == "select":
        return ", ".join(option.text() for option in node.css("option[selected]"))
    value = node.attributes.get("value") or ""
    match (node.attributes.get("type") or "text").lower():
        case "checkbox":
            return "checked" in node.attributes
        case "radio":
            return (value or True) if "checked" in node.attributes else ""
        case "hidden" | "password" | "submit" | "reset" | "button" | "image":
            return ""
    return value


def _lines(pieces: list[str]) -> str:
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return "\n".join(filter(None, lines))


EXTRACTOR = Extractor(
    kind="a web page",
    suffixes=(".html", ".htm", ".xhtml"),
    recognises=lambda data, suffix: bool(_START.match(decode(data[:1000]))),
    read=lambda data, context: parse_page(decode(data)).transcript(context),
)
