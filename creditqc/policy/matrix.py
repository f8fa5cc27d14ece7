"""The review matrix: a memo's lines against the rules, derived from its result. No I/O."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from creditqc.domain.memo import CreditLine, Memo
from creditqc.policy.checks import Check, State
from creditqc.policy.cross_memo import invoice_key
from creditqc.policy.result import NOT_CHECKED, Finding, LineResult, Result
from creditqc.policy.rules import RULES
from creditqc.policy.stances import EnteredValue, entered_values

MATRIX_VERSION = 1


class Bucket(StrEnum):
    OK = "ok"
    REPORTED = "reported"
    UNKNOWN = "unknown"
    ATTENTION = "attention"


@dataclass(frozen=True, slots=True, kw_only=True)
class Cell:
    line: int
    rule: str
    state: State
    detail: str
    attention: bool
    finding_refs: tuple[str, ...]
    bucket: Bucket


@dataclass(frozen=True, slots=True)
class Relation:
    line: int
    name: str
    cardinality: str  # how many targets there may be: `one` or `many`
    targets: tuple[str, ...]
    state: State


@dataclass(frozen=True, slots=True, kw_only=True)
class Matrix:
    memo: str
    out_of_scope: tuple[str, ...]
    cells: tuple[Cell, ...]  # line by line, each with every rule in order
    relations: tuple[Relation, ...]
    claims: tuple[EnteredValue, ...]

    @property
    def summary(self) -> dict[str, int]:
        counts = Counter(cell.bucket for cell in self.cells)
        return {**{bucket.value: counts[bucket] for bucket in Bucket}, "total": len(self.cells)}

    def to_json(self) -> dict[str, Any]:
        return {"schema_version": MATRIX_VERSION, "summary": self.summary, **asdict(self)}

    def to_markdown(self) -> str:
        by_line: dict[int, list[str]] = {}
        for cell in self.cells:
            by_line.setdefault(cell.line, []).append(cell.state + " (!)" * cell.attention)
        notes = ["(!) needs attention."] if any(cell.attention for cell in self.cells) else []
        notes += [f"Out of scope: {', '.join(self.out_of_scope)}."] if self.out_of_scope else []
        blocks = (
            f"## Review matrix for {_escape(self.memo)}",
            _table(["Line", *RULES], [[line, *states] for line, states in by_line.items()]),
            " ".join([", ".join(f"{n} {name}" for name, n in self.summary.items()) + ".", *notes]),
            _table(
                ["Line", "Link", "May have", "Has", "State"],
                [
                    [link.line, link.name, link.cardinality, ", ".join(link.targets), link.state]
                    for link in self.relations
                ],
            ),
            _table(
                ["Line", "Field", "Entered", "Evidence"],
                [
                    [claim.line, claim.field, claim.value or "", _stances(claim)]
                    for claim in self.claims
                ],
            ),
        )
        return "\n\n".join(blocks) + "\n"


# The credits on each invoice line, as "memo line", by (invoice key, line).
Siblings = Mapping[tuple[str, str | None], tuple[str, ...]]


def matrix(memo: Memo, result: Result, siblings: Siblings) -> Matrix:
    pairs = list(zip(memo.lines, result.lines, strict=True))
    return Matrix(
        memo=memo.id,
        out_of_scope=result.out_of_scope,
        cells=tuple(cell for line in result.lines for cell in _cells(line, result.findings)),
        relations=tuple(link for line in memo.lines for link in _relations(memo, line, siblings)),
        claims=tuple(
            value
            for line, judged in pairs
            for value in entered_values(memo, line, judged, result.findings)
        ),
    )


def _cells(line: LineResult, findings: tuple[Finding, ...]) -> Iterator[Cell]:
    checks = {check.rule: check for check in line.checks}
    its_own = [finding for finding in findings if finding.line in (None, line.line)]
    for rule in RULES:
        check = checks.get(rule, Check(rule, State.UNKNOWN, "out of scope"))
        refs = [finding for finding in its_own if rule in finding.rules]
        state = check.state
        if not check.breached and any(finding.conflict for finding in refs):
            state = State.CONFLICT
        # That something was not checked is shown by the cell's own state.
        flagged = any(ref.dismissal is None and ref.kind not in NOT_CHECKED for ref in refs)
        attention = check.breached or flagged
        settled = Bucket.REPORTED if state is State.CONFLICT else state
        yield Cell(
            line=line.line,
            rule=rule,
            state=state,
            detail=check.detail,
            attention=attention,
            finding_refs=tuple(finding.id for finding in refs),
            bucket=Bucket.ATTENTION if attention else Bucket(settled),
        )


def _relations(memo: Memo, line: CreditLine, siblings: Siblings) -> Iterator[Relation]:
    def relation(name: str, cardinality: str, targets: tuple[str, ...], known: bool) -> Relation:
        state = State.OK if targets else State.ABSENT if known else State.UNKNOWN
        if cardinality == "one" and len(targets) > 1:
            state = State.CONFLICT
        return Relation(line.number, name, cardinality, targets, state)

    billed = tuple(f"{line.invoice} line {stated.line}" for stated in memo.billed(line))
    yield relation("invoice line", "one", billed, line.invoice_line is not None or not line.invoice)
    attachments = tuple(attachment.id for attachment in memo.attachments_of(line))
    yield relation("attachments", "many", attachments, line.evidence is not None)
    credits = siblings.get((invoice_key(line.invoice), line.invoice_line), ())
    yield relation("credits on the invoice line", "many", credits, False)


def _stances(claim: EnteredValue) -> str:
    stances = list(dict.fromkeys(map(str, claim.evidence)))
    return ", ".join(stances + ["unsourced"] * claim.unsourced)


def _table(heads: list[str], rows: list[list[object]]) -> str:
    cells = [heads, ["---"] * len(heads), *([_escape(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&]", r"\\\g<0>", " ".join(text.split()))
