"""What people record about a memo, and what of it bears on the memo's result."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from creditqc.domain.actor import Actor, Role
from creditqc.domain.claims import Reading
from creditqc.domain.identity import fingerprint
from creditqc.domain.memo import CreditLine, Memo, digest
from creditqc.domain.text import tidy
from creditqc.errors import SetupError


class RecordKind(StrEnum):
    DISMISSAL = "dismissal"
    READING = "reading"
    MARK = "mark"
    WITHDRAWAL = "withdrawal"
    DECISION = "decision"
    COMMENT = "comment"
    ASSIGNMENT = "assignment"
    UNDO = "undo"


class RecordState(StrEnum):
    STANDING = "standing"
    LAPSED = "lapsed"  # the facts that the person saw have changed
    REPLACED = "replaced"  # by a later record
    UNDONE = "undone"


class Decision(StrEnum):
    ACCEPTED = "accepted"
    SENT_BACK = "sent-back"


class Mark(StrEnum):
    WRONG = "wrong"
    OUTDATED = "outdated"
    PRIVATE = "private"


def basis(memo: Memo, line: CreditLine) -> str:
    """What a reading of the line rests on. When any of it changes, the reading lapses."""
    texts = sorted(attachment.digest for attachment in memo.attachments_of(line))
    return digest(line.invoice, line.invoice_line, memo.period_of(line), *texts)


def credit_read(memo: Memo, line: CreditLine) -> str:
    """What a person had before them as they read the line. If it changes, it needs a look again."""
    figures = line.quantity, line.net, line.gross
    return fingerprint(memo.customer, memo.currency, line.reason, line.period_end, *figures)


@dataclass(frozen=True, slots=True)
class Signature:
    """Who records something, and why."""

    by: str
    why: str
    role: Role | None = None  # None: at the command line
    known_as: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("by", "why"):
            object.__setattr__(self, name, tidy(getattr(self, name)).strip())
        if self.by and self.why:
            return
        if self.role:
            raise SetupError("Say why: the reason cannot be blank.")
        raise SetupError("--by needs a name and --why a reason; neither can be blank.")

    @classmethod
    def of(cls, actor: Actor, why: str) -> Self:
        return cls(actor.name, why, actor.role, actor.known_as)

    @property
    def actor(self) -> Actor:
        return Actor(self.by, self.role, self.known_as)


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """One thing that a person recorded. sql/schema.sql says what each kind's fields hold."""

    id: int
    kind: RecordKind
    book: str | None
    memo: str | None  # for an input that names no memo, its source
    entry_id: int | None  # what the person had before them
    receipt_id: str | None
    subject: str | None
    value: str | None
    details: Mapping[str, Any]
    by: str
    role: Role | None
    why: str
    at: datetime
    undoes: int | None
    undone_by: int | None
    state: RecordState = RecordState.STANDING  # for the entry with which it was loaded

    @property
    def stands(self) -> bool:
        return self.state is RecordState.STANDING

    @property
    def line(self) -> int | None:
        if self.kind is RecordKind.READING and self.subject:
            return int(self.subject)
        return self.details.get("line")

    @property
    def unread_lines(self) -> list[int]:
        """Of a decision: the lines whose attachments nobody had read when it was made."""
        return list(self.details.get("unread", ()))

    @property
    def figures(self) -> dict[str, str]:
        """Of a reading: the closing date and the figures that the attachment was found to name."""
        said = {claim["field"]: claim["value"] for claim in self.details.get("claims", ())}
        return {name: said[name] for name in _FIGURES if said.get(name)}

    @property
    def what(self) -> str:
        match self.kind:
            case RecordKind.DISMISSAL:
                finding = f"{self.value} finding" if self.value else f"finding {self.subject}"
                return f"Dismissed the {finding}" + (f" on line {self.line}" if self.line else "")
            case RecordKind.READING:
                figures = (f"{_FIGURES[name]} {value}" for name, value in self.figures.items())
                return ", ".join([f"Read line {self.subject} as {self.value}", *figures])
            case RecordKind.MARK:
                return f"Marked {self.subject} as {self.value}"
            case RecordKind.WITHDRAWAL:
                return f"Withdrew what run {self.details['run_id']} took from {self.subject}"
            case RecordKind.DECISION if self.value == Decision.SENT_BACK:
                return "Sent back"
            case RecordKind.DECISION if unread := self.unread_lines:
                lines = f"line{'s' * (len(unread) > 1)} {', '.join(map(str, unread))}"
                return f"Accepted, with {lines} unread"
            case RecordKind.DECISION:
                return "Accepted"
            case RecordKind.COMMENT:
                return "Commented"
            case RecordKind.ASSIGNMENT:
                return f"Assigned to {self.value or 'nobody'}"
            case RecordKind.UNDO:
                return f"Undid record {self.undoes} ({self.details['what']})"

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "kind": self.kind,
            "what": self.what,
            "subject": self.subject,
            "value": self.value,
            "line": self.line,
            "figures": self.figures,
            "by": self.by,
            "role": self.role,
            "why": self.why,
            "at": self.at.isoformat().replace("+00:00", "Z"),
            "state": self.state,
            "undoes": self.undoes,
            "undone_by": self.undone_by,
        }


_FIGURES = {
    "period_end": "closing on",
    "quantity": "quantity",
    "amount": "amount",
    "agreed_price": "agreed price",
    "availability": "availability",
    "share": "percentage granted",
    "days_down": "days down",
}


@dataclass(frozen=True, slots=True)
class Review:
    """A dismissal, reading or mark, as far as it matters who made it."""

    record_id: int
    names: tuple[str, ...]  # the one recorded, then any others of that person's


@dataclass(frozen=True, slots=True)
class Records:
    """What people's records mean for the check of one memo."""

    marks: dict[str, frozenset[Mark]] = field(default_factory=dict)  # by attachment id
    kept: dict[str, Reading] = field(default_factory=dict)  # made before a mark, by basis
    readings: dict[int, Reading] = field(default_factory=dict)  # people's own, by line
    applying: frozenset[int] = frozenset()  # the marks and readings whose facts are still these
    reviews: tuple[Review, ...] = ()

    def struck(self, attachment: str) -> bool:
        return bool(self.marks.get(attachment, frozenset()) - {Mark.PRIVATE})

    def log(self, memo: Memo) -> Memo:
        """The memo without its wrong and outdated attachments. A line with others keeps those."""
        if not any(map(self.struck, self.marks)):
            return memo

        def without(line: CreditLine) -> CreditLine:
            left = tuple(name for name in line.evidence or () if not self.struck(name))
            return replace(line, evidence=left or line.evidence)

        attachments = tuple(paper for paper in memo.attachments if not self.struck(paper.id))
        return replace(memo, attachments=attachments, lines=tuple(map(without, memo.lines)))


NO_RECORDS = Records()
