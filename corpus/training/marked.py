"""The marked-up texts in documents/: model-written, model-labelled. README.md has the format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from creditqc.readers.local.labels import SHOWN, Tag

FOLDER = Path(__file__).with_name("documents")
_MARKUP = re.compile(r"\[\[(?P<tag>[a-z])\||\{\{|\]\](?!\])|\}\}")


@dataclass(frozen=True, slots=True)
class TaggedSpan:
    tag: Tag
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Version:
    """One way of filling a document's slots."""

    item: str
    text: str
    shows: str
    marks: tuple[TaggedSpan, ...]

    def words(self, tag: Tag) -> list[str]:
        return [self.text[mark.start : mark.end] for mark in self.marks if mark.tag is tag]


def documents(folder: Path = FOLDER) -> list[list[Version]]:
    return [
        list(_versions(written, path))
        for path in sorted(folder.glob("*.txt"))
        for written in re.split(r"(?m)^=== (?!=)", path.read_text("utf-8"))[1:]
    ]


def _versions(written: str, path: Path) -> Iterator[Version]:
    item, _, rest = written.partition("\n")
    frame, *filled = re.split(rf"(?m)^--- ({'|'.join(SHOWN)}) *$", rest)
    for shows, lines in zip(filled[::2], filled[1::2], strict=True):
        text = frame
        for slot, fill in re.findall(r"(?m)^(\d): ?(.*)$", lines):
            text = text.replace(f"§{slot}", fill.replace("\\n", "\n"))
        try:
            plain, marks = _unmarked(text.strip())
        except (IndexError, ValueError) as error:
            raise ValueError(f"{path.name}, {item}: its marks do not pair up") from error
        yield Version(item.strip(), plain, shows, marks)


def _unmarked(text: str) -> tuple[str, tuple[TaggedSpan, ...]]:
    plain, at = "", 0
    opened: list[tuple[Tag, int]] = []
    marks = []
    for markup in _MARKUP.finditer(text):
        plain, at = plain + text[at : markup.start()], markup.end()
        if markup[0][0] in "[{":
            opened.append((Tag(markup["tag"] or Tag.DECIDES), len(plain)))
        else:
            marks.append(TaggedSpan(*opened.pop(), len(plain)))
    if opened:
        raise ValueError
    return plain + text[at:], tuple(marks)
