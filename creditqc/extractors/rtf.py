"""Rich text, in which Outlook keeps a message's formatted body, often with HTML wrapped inside.

The libraries for it either lose what is struck through or hidden, or are under the GPL.
"""

import codecs
import re
from dataclasses import dataclass, field, replace
from html import escape

from creditqc.extractors.extraction import UnreadableError
from creditqc.extractors.extractor import Extractor
from creditqc.extractors.html import WebPage, parse_page

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d+)? ?|(?P<hex>(?:\\'[0-9a-fA-F]{2}[\r\n]*)+)"
    rb"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_NOT_TEXT = frozenset(
    {"fonttbl", "colortbl", "stylesheet", "info", "listtable", "nonshppict", "fldinst", "sp"}
)
_OPTIONAL_TEXT = frozenset({"htmltag", "annotation", "shppict", "shpinst", "footnote"})
_CHARACTERS = {
    **dict.fromkeys(("par", "line", "row", "sect", "page", "\n", "\r"), "\n"),
    **dict.fromkeys(("tab", "cell", "nestcell", "emspace", "enspace", "~"), " "),
    **{"emdash": "—", "endash": "–", "bullet": "•", "_": "-", "{": "{", "}": "}", "\\": "\\"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
}
_CONCEALING = frozenset({"strike", "striked", "v", "deleted"})


@dataclass(frozen=True, slots=True)
class _Group:
    """The settings in force, which a closing brace restores."""

    destination: str = "text"  # or "htmltag", "pict" or "ignored"
    concealed_by: frozenset[str] = frozenset()
    rtf_only: bool = False  # what stands in for wrapped HTML, for programs that cannot unwrap it
    fallback_length: int = 1  # how many characters follow a Unicode one, for older programs


@dataclass(slots=True)
class _Converter:
    """Turns rich text into HTML, which then is read as any other."""

    wraps_html: bool
    encoding: str = "cp1252"
    groups: list[_Group] = field(default_factory=lambda: [_Group()])
    markup: list[str] = field(default_factory=list)
    picture: list[str] = field(default_factory=list)
    to_skip: int = 0
    next_is_optional: bool = False

    def take(self, token: re.Match[bytes]) -> None:
        if token["brace"] == b"{":
            self.groups.append(self.groups[-1])
        elif token["brace"]:
            self._close_group()
        elif token["word"]:
            self._obey(token["word"].decode(), int(token["number"] or 1))
        elif token["symbol"] == b"*":
            self.next_is_optional = True
        elif token["symbol"]:
            self._write(_CHARACTERS.get(token["symbol"].decode("latin-1"), ""))
        else:
            data = token["text"] or bytes.fromhex(token["hex"].replace(b"\\'", b"").decode())
            data, self.to_skip = data[self.to_skip :], max(0, self.to_skip - len(data))
            self._write(data.decode(self.encoding, errors="replace"))

    def _close_group(self) -> None:
        closed = self.groups.pop()
        self.to_skip = 0
        if closed.destination == "pict" and self.groups[-1].destination != "pict":
            content = codecs.encode(bytes.fromhex("".join(self.picture)), "base64").decode()
            self.markup.append(f'<img src="data:image/any;base64,{content}">')
            self.picture.clear()

    def _obey(self, word: str, number: int) -> None:
        is_optional, self.next_is_optional = self.next_is_optional, False
        group = self.groups[-1]
        if group.destination == "ignored":
            return
        if word in _NOT_TEXT or (is_optional and word not in _OPTIONAL_TEXT):
            group = replace(group, destination="ignored")
        elif word in ("htmltag", "pict"):
            group = replace(group, destination=word)
        elif word in _CONCEALING:
            others = group.concealed_by - {word}
            group = replace(group, concealed_by=others | {word} if number else others)
        elif word == "plain":
            group = replace(group, concealed_by=frozenset())
        elif word == "htmlrtf":
            group = replace(group, rtf_only=bool(number))
        elif word == "uc":
            group = replace(group, fallback_length=number)
        elif word == "ansicpg":
            self.encoding = f"cp{number or 1252}"
        elif word == "u":
            self._write(chr(number % 0x10000))
            self.to_skip = group.fallback_length
        elif word in ("annotation", "footnote"):
            self._write(" [Comment] " if word == "annotation" else " [Footnote] ")
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        self.groups[-1] = group

    def _write(self, text: str) -> None:
        group = self.groups[-1]
        if group.destination == "pict":
            self.picture.append(text)
        elif group.destination == "htmltag":
            self.markup.append(text)
        elif group.destination == "text" and not group.rtf_only:
            markup = escape(text) if self.wraps_html else escape(text).replace("\n", "<br>")
            self.markup.append(f"<s>{markup}</s>" if group.concealed_by else markup)


def parse_rich_text(data: bytes) -> WebPage:
    converter = _Converter(wraps_html=b"\\fromhtml" in data[:200])
    for token in _TOKEN.finditer(data.rstrip(b"\0")):
        converter.take(token)
    if len(converter.groups) != 1:
        raise UnreadableError("it is cut off or damaged")
    # A character beyond the first 65,536 is written as two halves.
    halves = "".join(converter.markup).replace("</s><s>", "").encode("utf-16", "surrogatepass")
    return parse_page(halves.decode("utf-16", errors="replace"))


EXTRACTOR = Extractor(
    kind="rich text",
    suffixes=(".rtf",),
    recognises=lambda data, suffix: data.startswith(b"{\\rtf"),
    read=lambda data, opening: parse_rich_text(data).transcript(opening),
)
