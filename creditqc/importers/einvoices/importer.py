"""E-invoices are known by their XML namespace, whatever the file is called."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from creditqc.errors import InputError
from creditqc.importers.documents import fields
from creditqc.importers.documents.batch import assemble
from creditqc.importers.documents.model import Found, LeftOut, LeftOutReason, Unreadable
from creditqc.importers.einvoices import cii, kinds, ubl
from creditqc.importers.einvoices.elements import Element, XmlFile
from creditqc.importers.einvoices.pdf import DamagedPdfError, embedded_xml
from creditqc.importers.importer import HEAD_BYTES, Imported, Importer, ImportSettings, InputFile

MAX_FILE_BYTES = 30_000_000

_NAMESPACE = re.compile(b"urn:oasis:names:specification:ubl:|CrossIndustry(?:Invoice|Document)")
_PDF_MARK = re.compile(rb"factur-x|zugferd|xrechnung|/EmbeddedFile", re.IGNORECASE)
_ENVELOPE = "AttachedDocument"  # Colombia's, with the document as text inside it


def identify(file: InputFile, settings: ImportSettings) -> bool:
    if file.head.startswith(b"%PDF"):
        return _is_hybrid_pdf(file)
    is_xml = file.path.suffix.lower() == ".xml"
    return _is_e_invoice(file.head) or (is_xml and (file.named or _is_broken(file)))


def extract(files: Sequence[InputFile], settings: ImportSettings) -> Iterator[Imported]:
    batch = assemble([found for file in files for found in _read_file(file)], settings)
    yield replace(batch, lacks=frozenset({"void"}))


def _is_e_invoice(data: bytes) -> bool:
    markup = fields.ascii_of(data[:HEAD_BYTES])
    return markup.startswith(b"<") and bool(_NAMESPACE.search(markup))


def _is_broken(file: InputFile) -> bool:
    """A file can be cut short before it has said what it is."""
    if len(file.head) < HEAD_BYTES:
        try:
            XmlFile(file.head, file.source, "")
        except InputError:
            return True
    return False


def _is_hybrid_pdf(file: InputFile) -> bool:
    try:
        if file.path.stat().st_size <= MAX_FILE_BYTES:
            return any(_is_e_invoice(data) for _, data in embedded_xml(file.path))
    except DamagedPdfError:
        pass
    with file.path.open("rb") as opened:
        return bool(_PDF_MARK.search(opened.read(MAX_FILE_BYTES)))


def _read_file(file: InputFile) -> Iterator[Found]:
    try:
        found = [thing for inner, data in _contents(file) for thing in _read_xml(data, file, inner)]
    except InputError as error:
        yield Unreadable(file.source, str(error))
    else:
        yield from found or [LeftOut(file.source, LeftOutReason.NO_DOCUMENT)]


def _contents(file: InputFile) -> Iterator[tuple[str, bytes]]:
    """The XML in the file, each with the words that say where in the file it is."""
    try:
        _check_size(file.path.stat().st_size, file)
        data = file.path.read_bytes()
        if not data.startswith(b"%PDF"):
            yield "", data
            return
        for name, xml in embedded_xml(file.path):
            if _is_e_invoice(xml):
                _check_size(len(xml), file)
                yield f" ({fields.one_line(name)})", xml
    except DamagedPdfError:
        raise InputError(file.source, 1, "the PDF is cut short, damaged or locked") from None
    except OSError as error:
        raise InputError(file.source, 1, f"cannot be read: {error.strerror}") from None


def _check_size(size: int, file: InputFile) -> None:
    if size > MAX_FILE_BYTES:
        limit = f"{MAX_FILE_BYTES // 10**6} MB an e-invoice"
        raise InputError(file.source, 1, f"it is over the limit of {limit}")


def _read_xml(
    data: bytes, file: InputFile, inner: str, encoding: str | None = None
) -> Iterator[Found]:
    xml = XmlFile(data, file.source + inner, fields.one_line(file.path.name) + inner, encoding)
    for root in xml.outermost(*ubl.ROOTS, *cii.ROOTS, _ENVELOPE):
        if root.name != _ENVELOPE:
            yield from _read_document(root, file.source)
        elif not inner and (enclosed := root.first("Attachment/ExternalReference/Description")):
            yield from _read_xml(enclosed.content.encode(), file, " (attached document)", "utf-8")


def _read_document(root: Element, source: str) -> Iterator[Found]:
    syntax = cii if root.name in cii.ROOTS else ubl
    try:
        e_invoice = syntax.read(root)
        if kinds.is_credit(e_invoice):
            yield kinds.as_credit_note(e_invoice, syntax.credit_details(root), source)
        else:
            yield from kinds.as_invoice(e_invoice, source)
    except InputError as error:
        fault = Unreadable(source, str(error))
        with suppress(InputError):
            number, cited = syntax.number(root), tuple(r.number for r in syntax.cited(root))
            if syntax.type_code(root) in kinds.CREDIT_TYPES:
                fault = replace(fault, credit_note=number, corrects=cited)
            else:
                fault = replace(fault, invoice=number)
        yield fault


E_INVOICES = Importer("e-invoices", identify, extract)
