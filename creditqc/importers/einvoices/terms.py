"""Values that UBL and CII write alike, once each has found them in its own place."""

import base64
import binascii
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import PurePosixPath

from creditqc.domain.money import is_currency
from creditqc.importers.documents import fields
from creditqc.importers.documents.amounts import add_up
from creditqc.importers.documents.model import (
    ZERO,
    EmbeddedFile,
    Party,
    Reference,
)
from creditqc.importers.einvoices.elements import Element

_PIECES = {"C62", "EA", "H87", "NAR", "NIU", "PCE", "XPP"}
_UNTAXED = {"AE", "E", "G", "K", "O", "Z"}  # categories of UNTDID 5305, which may give no rate
_TITLES = {"creditnote", "creditmemo", "invoice", "gutschrift", "rechnung", "avoir", "facture"}
_NO_REFERENCE = {"", "-", "0", "na", "n/a"}


def party(name: str, ids: Iterable[str]) -> Party:
    compact = [text.replace(" ", "").upper() for text in ids]
    return Party.known_as(name, *(text for text in compact if text.casefold() not in _NO_REFERENCE))


def document_number(header: Element) -> str:
    if found := header.value(fields.identifier, "ID"):
        return found
    raise header.lacks("ID")


def references(numbers: Iterable[Element]) -> tuple[Reference, ...]:
    named = dict.fromkeys(number.parsed(fields.identifier) for number in numbers)
    return tuple(Reference(number=name) for name in named if name.casefold() not in _NO_REFERENCE)


def unit(quantity: Element | None) -> str | None:
    code = quantity.attribute("unitCode").upper() if quantity else ""
    return "piece" if code in _PIECES else code or None


def unit_price(
    price: Element | None, amount: str, base: str, quantity: Decimal | None, net: Decimal | None
) -> Decimal | None:
    """A price is for its base quantity. Colombia's producers often repeat the quantity there."""
    stated, per = (price.number(amount), price.number(base)) if price else (None, None)
    if stated is None or not per or per == 1:
        return stated
    if per == quantity and net is not None and abs(net - stated * per) < abs(net - stated):
        return stated
    return stated / per


def is_charge(adjustment: Element) -> bool:
    indicator = adjustment.text("ChargeIndicator/Indicator", "ChargeIndicator").lower()
    if indicator not in ("true", "1", "false", "0"):
        raise adjustment.error(f"{adjustment.name} does not say whether it is a charge")
    return indicator in ("true", "1")


def added_by(adjustments: Iterable[Element], amount: str) -> Decimal:
    """What a line's allowances and charges add to it."""
    values = [(found, found.number(amount)) for found in adjustments]
    return add_up(value if is_charge(found) else -value for found, value in values if value)


def only_rate(rates: Sequence[Decimal | None], category: str) -> Decimal | None:
    """The one rate that applies, if there is one."""
    charged = [rate for rate in rates if rate != 0]
    if charged in ([], [None]) and category in _UNTAXED:
        return ZERO
    return charged[0] if len(charged) == 1 else ZERO if rates and not charged else None


def currency_of(amount: Element) -> str | None:
    code = amount.attribute("currencyID").upper()
    return code if is_currency(code) else None


def embedded_files(binaries: Iterable[Element], number: str) -> tuple[EmbeddedFile, ...]:
    """The supporting documents. A picture of the credit note is no evidence for itself."""
    files: dict[str, EmbeddedFile] = {}
    for binary in binaries:
        name = PurePosixPath(binary.attribute("filename").replace("\\", "/")).name
        if not name or not binary.content or _is_its_picture(name, number):
            continue
        try:
            data = base64.b64decode(binary.content.encode())
        except binascii.Error:
            raise binary.error(f"the attached file {name} is damaged") from None
        name = f"{len(files) + 1}-{name}" if name in files else name
        files[name] = EmbeddedFile(name, data)
    return tuple(files.values())


def _is_its_picture(name: str, number: str) -> bool:
    """A PDF that is named for the credit note, by its number or by its kind."""
    stem, _, suffix = name.casefold().rpartition(".")
    spelled = r"[\W_]*".join(re.findall(r"[^\W_]", number.casefold()))
    # Note 12 is not named in delivery-2012.pdf, though it is in 00012.pdf.
    has_number = bool(spelled and re.search(rf"(?<!\d)0*{spelled}(?!\d)", stem))
    return suffix == "pdf" and (has_number or re.sub(r"[\W_]", "", stem) in _TITLES)
