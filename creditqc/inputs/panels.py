"""Cut a text file into packets, and a packet into its panels of rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from creditqc.errors import InputError

TITLE = "CREDIT MEMO QC PACKET"
END = "END OF MEMO"
MAX_PACKET_BYTES = 5_000_000


class Panel(StrEnum):
    HEADER = "MEMO HEADER"
    APPROVAL = "APPROVAL BLOCK"
    INVOICES = "INVOICE RECORD"
    INVOICE_LINES = "INVOICE LINES"
    SCHEDULE = "CREDIT SCHEDULE"
    CREDITS = "CREDIT MEMO LINES"
    EVIDENCE = "EVIDENCE LOG"
    NOTES = "MEMO NOTES"
    SIGN_OFF = "SIGN-OFF"


FREE_TEXT = (Panel.NOTES, Panel.SIGN_OFF)

_HEADING = re.compile(rf"({'|'.join(Panel)})\s*(?:[(\[].*)?", re.I | re.ASCII)
_CREDIT_ROW = re.compile(r"\s*\d+(?:(?: {2,}|\t)\s*\S+(?: \S+)*){8,}\s*")

Line = tuple[int, str]  # its number in the file, and its text


@dataclass(slots=True)
class Body:
    """The rows under one heading."""

    heading: int
    lines: list[Line] = field(default_factory=list)


@dataclass(slots=True)
class Packet:
    source: str
    start: int
    text: str = ""
    panels: dict[Panel, Body] = field(default_factory=dict)
    fault: InputError | None = None  # the first; the panels before it may still name the memo

    def refuse(self, line: int, problem: str) -> None:
        self.fault = self.fault or InputError(self.source, line, problem)


def split_packets(text: str, source: str) -> Iterator[Packet]:
    """Each packet in the file. Parts of a memo that stand outside any packet are a faulty one."""
    lines = text.split("\n")
    starts = [n for n, line in enumerate(lines) if line[: len(TITLE)].upper() == TITLE]
    if not starts:
        missing = Packet(source, 1)
        missing.refuse(1, f"not a packet: no line starts with {TITLE}")
        yield missing
        return
    yield from _strays(lines, 0, starts[0], source)
    for start, limit in zip(starts, [*starts[1:], len(lines)], strict=True):
        packet, stop = _read(lines, start, limit, source)
        yield packet
        yield from _strays(lines, stop, limit, source)


def _read(lines: list[str], start: int, limit: int, source: str) -> tuple[Packet, int]:
    packet = Packet(source, start + 1)
    panel, stop = None, limit
    for number, line in enumerate(lines[start + 1 : limit], start + 2):
        line = line.rstrip()
        if not line:
            continue
        if not line[0].isspace():
            if line.upper() == END:
                stop = number
                break
            if heading := _HEADING.fullmatch(line):
                panel = Panel(heading[1].upper())
                if panel in packet.panels:
                    packet.refuse(number, f"a second {panel} panel")
                packet.panels.setdefault(panel, Body(number))
                continue
            if panel is not None and panel not in FREE_TEXT:
                packet.refuse(number, f"{line[:40]!r} is not a heading, and is not indented")
        if panel in (None, *FREE_TEXT) and _is_credit_row(line):
            packet.refuse(number, f"a credit line outside {Panel.CREDITS}")
        if panel is not None:
            packet.panels[panel].lines.append((number, line))
    else:
        last = max(n for n in range(start, limit) if lines[n].strip())
        packet.refuse(last + 1, f"{END} is missing; the packet may be cut short")
    packet.text = "\n".join(lines[start:stop])
    if len(packet.text.encode()) > MAX_PACKET_BYTES:
        packet.fault = InputError(source, packet.start, "over the limit of 5 MB a packet")
    for wanted in Panel:
        if wanted not in packet.panels and wanted not in FREE_TEXT:
            packet.refuse(packet.start, f"the {wanted} panel is missing")
    return packet, stop


def _is_credit_row(line: str) -> bool:
    return len(line) < 400 and bool(_CREDIT_ROW.fullmatch(line))


def _strays(lines: list[str], start: int, stop: int, source: str) -> Iterator[Packet]:
    """Covering text is harmless, but a packet that has lost its title must not pass for it."""
    for number, line in enumerate(lines[start:stop], start + 1):
        bare = line.strip()
        if bare.upper() == END or _HEADING.fullmatch(bare) or _is_credit_row(line):
            stray = Packet(source, number)
            stray.refuse(number, f"{bare[:40]!r} stands outside any packet; is a title missing?")
            yield stray
            return
