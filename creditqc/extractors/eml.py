"""Emails in the internet's format: the subject, every part of the body, and what is enclosed.

The other headers are left out. The day that a message was sent is no closing date.
"""

import base64
import codecs
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from creditqc.domain.text import decode
from creditqc.extractors.email_body import body_of_both
from creditqc.extractors.extraction import Transcript, UnreadableError, joined
from creditqc.extractors.extractor import Extractor, ReadContext
from creditqc.extractors.html import parse_page
from creditqc.extractors.picture import picture_in_text

if TYPE_CHECKING:
    from email.message import EmailMessage

_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*+)++")
_ENCODED = re.compile(
    rb"^content-(?:type:\s*(?:multipart/|text/html)|transfer-encoding:\s*(?:base64|quoted))",
    re.IGNORECASE | re.MULTILINE,
)
# Python's parser can take minutes over a long header, above all a long Content-Type.
_QUICK_BYTES = 16_000
_NOT_PLAIN = re.compile(
    rb"content-type:(?!\s*text/plain.{0,100}\n(?:[ \t].{0,100}\n)?(?![ \t]))"
    rb"|content-disposition|name\*?=|\0"
)
_BUSINESS_CARDS = ("text/vcard", "text/x-vcard", "text/directory", "application/pgp-keys")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def _recognises(data: bytes, suffix: str) -> bool:
    """A message that was pasted into a text file is text, unless its body has to be decoded."""
    found = _HEADERS.match(data[:50_000])
    headers = b"\n" + found[0].lower().removeprefix(codecs.BOM_UTF8) if found else b""
    is_message = b"\nfrom:" in headers and b"\nsubject:" in headers
    return bool(_ENCODED.search(headers)) or (is_message and suffix in ("", ".eml", ".msg"))


def _is_quick(data: bytes) -> bool:
    return len(data) <= _QUICK_BYTES and not _NOT_PLAIN.search(data.lower())


def _read(data: bytes, context: ReadContext) -> Transcript:
    from email import message_from_bytes, policy

    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = decode(data).encode()  # it was saved from an editor
    return _message(message_from_bytes(data, policy=policy.default), context)


def subject_line(subject: str | None) -> str:
    return f"Subject: {subject}" if subject else ""


def _message(message: "EmailMessage", context: ReadContext) -> Transcript:
    enclosed: list[EmailMessage] = []
    body = list(_body(message, enclosed, context))
    files = [_enclosure(part, context) for part in enclosed]
    return joined([subject_line(message["subject"]), *body, *files])


def _body(
    part: "EmailMessage", enclosed: list["EmailMessage"], context: ReadContext
) -> Iterator[Transcript | str]:
    """Gives the body's texts, and adds every other part to `enclosed`."""
    kind = part.get_content_type()
    if kind in _ENCRYPTED:
        raise UnreadableError("it is encrypted or sealed; save it as a PDF")
    if kind == "multipart/alternative":
        yield from _alternatives(part, enclosed, context)
    elif kind.startswith("multipart/"):
        for child in _children(part):
            yield from _body(child, enclosed, context)
    elif not _is_body(part):
        enclosed.append(part)
    elif kind == "text/html":
        yield parse_page(_text(part)).transcript(context)
    else:
        yield _text(part)


def _alternatives(
    part: "EmailMessage", enclosed: list["EmailMessage"], context: ReadContext
) -> Iterator[Transcript | str]:
    """Either version may itself be in several parts, around pictures and files."""
    plain, formatted = [], []
    for leaf in _leaves(part):
        if not _is_body(leaf):
            enclosed.append(leaf)
        elif leaf.get_content_type() == "text/html":
            formatted.append(_text(leaf))
        elif leaf.get_content_type() != "text/calendar":  # an invitation repeats the body
            plain.append(_text(leaf).strip())
    page = parse_page("<br>".join(formatted)) if formatted else None
    if page is None:
        yield from plain
    else:
        yield body_of_both("\n\n".join(plain), page)
        yield from page.picture_texts(context)


def _leaves(part: "EmailMessage") -> Iterator["EmailMessage"]:
    for child in _children(part):
        yield from _leaves(child) if child.get_content_maintype() == "multipart" else [child]


def _children(part: "EmailMessage") -> list["EmailMessage"]:
    from email.errors import CloseBoundaryNotFoundDefect

    is_cut_off = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in part.defects)
    if is_cut_off or not part.is_multipart():
        raise UnreadableError("it is cut off or damaged")
    return cast("list[EmailMessage]", part.get_payload())


def _is_body(part: "EmailMessage") -> bool:
    kind = part.get_content_type()
    is_text = kind.startswith("text/") and kind not in (*_BUSINESS_CARDS, "text/rtf")
    return is_text and not part.get_filename()


def _text(part: "EmailMessage") -> str:
    content = _content(part)
    charset = part.get_content_charset("us-ascii")
    # Mail programs write Windows text under these names, and some under no known name.
    if charset in ("us-ascii", "unknown-8bit", "x-unknown"):
        return decode(content)
    return content.decode("cp1252" if charset == "iso-8859-1" else charset, errors="replace")


def _content(part: "EmailMessage") -> bytes:
    from email.errors import InvalidBase64LengthDefect

    content = cast(bytes, part.get_payload(decode=True))
    if any(isinstance(defect, InvalidBase64LengthDefect) for defect in part.defects):
        raise UnreadableError("it is cut off or damaged")
    return content


def _enclosure(part: "EmailMessage", context: ReadContext) -> Transcript:
    kind = part.get_content_type()
    name = part.get_filename() or kind
    if kind in _BUSINESS_CARDS or "signature" in kind:
        return Transcript()
    if kind == "message/delivery-status":
        return joined(map(str, part.get_payload()))
    if kind.startswith("message/"):
        return context.enclosure(name, lambda: _enclosed_message(part, context))
    if kind.startswith("image/") and (part["content-id"] or not part.is_attachment()):
        return picture_in_text(_content(part), name, context)
    return context.enclosed_file(_content(part), name)


def _enclosed_message(part: "EmailMessage", context: ReadContext) -> Transcript:
    (message,) = cast("list[EmailMessage]", part.get_payload())
    if part.get("content-transfer-encoding", "").lower() == "base64":
        # The standard forbids this, so Python took the encoded message for a body.
        return _read(base64.b64decode(str(message.get_payload())), context)
    return _message(message, context)


EXTRACTOR = Extractor(
    kind="an email",
    suffixes=(".eml", ".mht", ".mhtml"),
    recognises=_recognises,
    read=_read,
    is_quick=_is_quick,
)
