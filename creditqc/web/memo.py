"""What the memo page shows: the lines that most need a look, each beside its attachments."""

from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain

from sqlalchemy import Engine

from creditqc.app.changes import changes_since
from creditqc.domain.claims import UNEVIDENCED
from creditqc.domain.memo import CreditLine, InvoiceLine, Memo, Period
from creditqc.domain.records import Record, RecordKind, RecordState, basis
from creditqc.extractors.drawing import can_be_drawn
from creditqc.policy.checks import Check
from creditqc.policy.matrix import Matrix, matrix
from creditqc.policy.result import Finding, Kind, LineResult, Result, Status
from creditqc.policy.rules import net, reason, tax
from creditqc.policy.terms import Terms
from creditqc.policy.words import LineOutcome, line_outcomes
from creditqc.store.credits import siblings
from creditqc.store.dossier import Dossier, OtherResult, load_dossier, place_of
from creditqc.store.entries import latest_entries
from creditqc.store.run_states import RunState, state_of_run
from creditqc.store.runs import load_run
from creditqc.web import send_back
from creditqc.web.attachments import AttachmentViews, ShownAttachment
from creditqc.web.reading_form import ReadingForm, reading_form
from creditqc.web.source import SourceView

LINES_A_PAGE = 25
LAPSES_EXPLAINED = 5
APPROVERS_NAMED = 3
SHORT = 400  # characters of attachments, under which the working has room beneath them

_FOLLOW_FROM_NO_GROUNDS = (reason.REASON.id, net.NET.id, tax.TAX.id)

Pair = tuple[CreditLine, LineResult]


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownLine:
    line: CreditLine
    judged: LineResult
    outcome: LineOutcome
    billed: tuple[InvoiceLine, ...]
    invoice_discount: Decimal
    period: Period | None
    findings: list[Finding]
    attachments: list[ShownAttachment]
    readable: bool  # it has an attachment that still counts
    form: ReadingForm

    @property
    def unread(self) -> bool:
        return any(found.kind is Kind.UNREAD for found in self.findings)

    @property
    def flagged(self) -> bool:
        return self.unread or any(not found.dismissal for found in self.findings)

    @property
    def breaches(self) -> list[Check]:
        """Less those that would only say again that the line has no grounds."""
        breached = [check for check in self.judged.checks if check.breached]
        implied = _FOLLOW_FROM_NO_GROUNDS if self.judged.reason == UNEVIDENCED else ()
        return breached[:1] + [check for check in breached[1:] if check.rule not in implied]

    @property
    def short_attachments(self) -> bool:
        papers = [shown.attachment for shown in self.attachments]
        drawn = any(can_be_drawn(paper.file or paper.id) for paper in papers)
        return not drawn and sum(len(paper.text) for paper in papers) < SHORT


@dataclass(frozen=True, slots=True, kw_only=True)
class MemoPage:
    entry_id: int
    dossier: Dossier
    run: RunState
    latest: bool
    withdrawable: bool
    others: list[OtherResult]
    changes: dict[int, list[str]]  # why a record lapsed, by its id
    findings: list[Finding]  # those that are on no judged line
    # The rest is empty if the input could not be read.
    lines: tuple[ShownLine, ...] = ()  # the held first, then those with a finding
    part: int = 1
    parts: int = 1
    unnamed: tuple[ShownAttachment, ...] = ()  # attachments that no line rests on
    source: SourceView | None = None
    matrix: Matrix | None = None  # of the lines that are shown
    may_approve: str = ""  # who, where the policy names its approvers

    @property
    def waits(self) -> bool:
        decision, status = self.dossier.decision, self.dossier.result.status
        decided = decision is not None and decision.stands
        return self.latest and not decided and status not in (Status.CLEAR, Status.VOID)

    @property
    def grounds(self) -> str:
        return send_back.draft(self.dossier.result, self.may_approve)


def load_memo(db: Engine, entry_id: int, part: int = 1) -> MemoPage | None:
    """None for a canary or a probe's memo too: those are nobody's credits."""
    place = place_of(db, entry_id)
    if place is None:
        return None
    dossier = load_dossier(db, entry_id, with_matrix=False)
    result, memo = dossier.result, dossier.memo
    lapsed = [record for record in dossier.recorded if record.state is RecordState.LAPSED]
    judged = {line.line for line in result.lines}
    page = MemoPage(
        entry_id=entry_id,
        dossier=dossier,
        run=state_of_run(db, dossier.run_id),
        latest=place.latest,
        withdrawable=bool(dossier.stored.entry.error) or _has_newer_twin(db, entry_id, result),
        others=place.others,
        changes={
            record.id: changes_since(db, record, entry_id) for record in lapsed[-LAPSES_EXPLAINED:]
        },
        findings=[finding for finding in result.findings if finding.line not in judged],
    )
    return _with_lines(db, page, memo, part) if memo else page


def _has_newer_twin(db: Engine, entry_id: int, result: Result) -> bool:
    in_view = latest_entries(db, result.memo).get(result.book, []) if result.memo else []
    return entry_id in in_view[1:]


def _with_lines(db: Engine, page: MemoPage, memo: Memo, part: int) -> MemoPage:
    result, records = page.dossier.result, page.dossier.stored.records
    ordered = _by_urgency(memo, result)
    parts = max(1, -(-len(ordered) // LINES_A_PAGE))
    part = min(part, parts)
    shown = ordered[(part - 1) * LINES_A_PAGE :][:LINES_A_PAGE]
    named = {name for line in memo.lines for name in line.evidence or ()}
    unnamed = [paper for paper in memo.attachments if paper.id not in named] if part == 1 else []
    terms = load_run(db, page.dossier.run_id).policy.on(memo.memo_date)
    may_approve = _who_may_approve(terms, memo)
    if parts > 1:
        memo, result = _only(memo, result, shown)

    findings = defaultdict(list)
    for finding in result.findings:
        findings[finding.line].append(finding)
    papers = {line.number: memo.attachments_of(line) for line, _ in shown}
    views = AttachmentViews(db, chain(unnamed, *papers.values()), page.dossier)
    outcomes, logged = line_outcomes(result), records.log(memo)
    lines = (
        ShownLine(
            line=line,
            judged=judged,
            outcome=outcomes[line.number],
            billed=memo.billed(line),
            invoice_discount=invoice.discount if (invoice := memo.invoice_of(line)) else Decimal(0),
            period=memo.period_of(line),
            findings=findings[line.number],
            attachments=[views.show(paper, judged) for paper in papers[line.number]],
            readable=not all(records.struck(paper.id) for paper in papers[line.number]),
            form=reading_form(terms, logged, line, judged, _lapsed_reading(page, logged, line)),
        )
        for line, judged in shown
    )
    others = siblings(db, result.book, memo)
    return replace(
        page,
        lines=tuple(lines),
        part=part,
        parts=parts,
        unnamed=tuple(views.show(paper, None) for paper in unnamed),
        source=SourceView(memo, result),
        matrix=matrix(logged, result, others) if result.lines else None,
        may_approve=may_approve,
    )


def _lapsed_reading(page: MemoPage, memo: Memo, line: CreditLine) -> Record | None:
    """The line's last reading, if it has lapsed although the attachments are the same."""
    readings = (r for r in reversed(page.dossier.recorded) if r.kind is RecordKind.READING)
    last = next((r for r in readings if r.line == line.number and not r.undone_by), None)
    same = last and last.details.get("basis") == basis(memo, line)
    return last if last and same and last.state is RecordState.LAPSED else None


def _who_may_approve(terms: Terms, memo: Memo) -> str:
    issuer = terms.names_of(memo.issued_by or "")
    names = [name for name in terms.who_may_approve(memo) if not terms.names_of(name) & issuer]
    others = ["another approver"] if names[APPROVERS_NAMED:] else []
    return " or ".join(names[:APPROVERS_NAMED] + others)


def _by_urgency(memo: Memo, result: Result) -> list[Pair]:
    flagged = {f.line for f in result.findings if not f.dismissal or f.kind is Kind.UNREAD}
    lines = zip(memo.lines, result.lines, strict=False)  # a void memo has none that is judged
    return sorted(lines, key=lambda pair: (not pair[1].held, pair[1].line not in flagged))


def _only(memo: Memo, result: Result, shown: list[Pair]) -> tuple[Memo, Result]:
    lines, judged = zip(*sorted(shown, key=lambda pair: pair[0].number), strict=True)
    return replace(memo, lines=lines), replace(result, lines=judged)
