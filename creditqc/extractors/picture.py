"""Scans, photographs and screenshots."""

import io
import math
import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from creditqc.extractors import limits
from creditqc.extractors.extraction import Transcript, UnreadableError, joined
from creditqc.extractors.extractor import Extractor, ReadContext

if TYPE_CHECKING:
    from PIL.Image import Image

# Pillow knows many more, and hands some of them to outside programs.
_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP", "AVIF")
_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|BM.{4}\0{4}|RIFF.{4}WEBP|.{4}ftypavif",
    re.DOTALL,
)
_LOGO_BYTES = 20_000
_OCR_PIXELS = 9_000_000  # a page at 300 dots an inch; more adds nothing
_PAGE_PIXELS = 400_000  # a smaller picture inside another file may be a banner or a signature


def picture_in_text(data: bytes, name: str, context: ReadContext) -> Transcript:
    """A picture that is set in a message or a document: a logo, or else a pasted screenshot."""
    try:
        if is_logo(*_opened(data).size):
            return Transcript()
    except (UnreadableError, OSError, ValueError, SyntaxError):
        if len(data) <= _LOGO_BYTES:
            return Transcript()
    return context.enclosed_file(data, name)


def is_logo(width: float, height: float) -> bool:
    """Too small, in a screen's pixels, for a sentence. A low strip may be one line of text."""
    return min(width, height) < 12 or (width * height <= 30_000 and width <= 5 * height)


def _opened(data: bytes) -> "Image":
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # our own limit is checked for every page, before it is decoded
    return Image.open(io.BytesIO(data), formats=_FORMATS)


def pages_of(data: bytes) -> Iterator["Image"]:
    """Each is not yet decoded, and lasts only until the next is asked for."""
    from PIL import ImageSequence

    image = _opened(data)
    # A fax has a frame for each page. Other formats' later frames are previews or animation.
    for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
        if frame.width * frame.height > limits.PIXELS:
            raise UnreadableError(
                f"it is over the limit of {limits.PIXELS // 10**6} megapixels a picture"
            )
        yield frame


def _read(data: bytes, context: ReadContext) -> Transcript:
    pages = []
    for frame in pages_of(data):
        is_large = frame.width * frame.height > _PAGE_PIXELS
        is_page = is_large or (context.depth == 0 and not is_logo(*frame.size))
        pages.append(context.recognise(partial(as_shown, frame), is_page=is_page))
    return joined(pages)


def as_shown(frame: "Image") -> "Image":
    """Upright as the camera was held, in colour, and on white where it is transparent."""
    from PIL import Image, ImageOps

    image = frame
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 257).convert("L")
    elif image.mode not in ("L", "RGB", "RGBA") or "transparency" in image.info:
        image = image.convert("RGBA")
    scale = min(1, math.sqrt(_OCR_PIXELS / (image.width * image.height)))
    size = math.ceil(image.width * scale), math.ceil(image.height * scale * _stretch(frame))
    image = ImageOps.exif_transpose(image.resize(size)).convert("RGBA")
    page = Image.new("RGB", image.size, "white")
    page.paste(image, mask=image)
    return page


def _stretch(frame: "Image") -> int:
    """A fax has half as many dots down the page as across it."""
    across, down = map(float, frame.info.get("dpi", (1, 1)))
    return 2 if down and 1.8 < across / down < 2.2 else 1


EXTRACTOR = Extractor(
    kind="a picture",
    suffixes=(".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp", ".webp", ".avif"),
    recognises=lambda data, suffix: bool(_SIGNATURE.match(data)),
    read=_read,
)
