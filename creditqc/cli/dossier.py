"""One memo on the terminal, or as JSON: its result, its matrix and its receipt."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_jsonable_python
from rich.console import Console
from rich.text import Text

from creditqc.app.decisions import people_json
from creditqc.cli.summary import COLOURS, amount
from creditqc.cli.terminal import section, table
from creditqc.policy import words
from creditqc.policy.result import LineResult, Result
from creditqc.readers.receipt import Excerpt, Receipt
from creditqc.store.dossier import Dossier

ROW_CHARACTERS = 300  # an e-invoice's row is a whole element; the JSON has all of it


def dossier_json(dossier: Dossier, changes: Sequence[str]) -> dict[str, Any]:
    """`changes` are why its decision has lapsed, if it has."""
    return {
        **dossier.result.to_json(),
        "run_id": dossier.run_id,
        "matrix": dossier.matrix and dossier.matrix.to_json(),
        "receipt": to_jsonable_python(dossier.receipt),
        **people_json(dossier.recorded, changes),
    }


def headline(result: Result) -> Text:
    said = [result.error or words.STATUSES[result.status]]
    if result.hold_lines:
        said.append(f"{amount(result.amount_at_issue_total, result.currency)} at issue")
    if dismissed := len(result.findings) - len(result.open_findings):
        said.append(f"{words.count(dismissed, 'finding')} dismissed")
    if result.awaits_tier:
        said.append(f"awaits approval by {result.awaits_tier}")
    if result.out_of_scope:
        said.append(f"{', '.join(result.out_of_scope)} out of scope")
    status = result.status.upper(), f"bold {COLOURS[result.status]}"
    return Text.assemble(status, f"  {result.memo}: {'; '.join(said)}.")


def print_dossier(out: Console, dossier: Dossier, changes: Sequence[str]) -> None:
    result = dossier.result
    out.print(headline(result))
    about = (
        result.customer,
        result.memo_date,
        result.source,
        f"book {result.book}",
        f"run {dossier.run_id}",
    )
    out.print(", ".join(str(fact) for fact in about if fact), style="dim")
    if decision := dossier.decision:
        said = f"{decision.what} by {decision.by} on {decision.at:%Y-%m-%d}: {decision.why}"
        out.print(Text(said if decision.stands else f"Lapsed: {said}\n{' '.join(changes)}"))
    if result.lines:
        figures = "Line", "Gross", "At issue"
        rows = table(*figures, "Needs", "Verdict", right=figures, whole=("Needs",))
        outcomes = words.line_outcomes(result)
        for line in result.lines:
            amounts = (
                amount(figure, result.currency) for figure in (line.gross, line.amount_at_issue)
            )
            verdict = _verdict(line, outcomes[line.line].label)
            rows.add_row(str(line.line), *amounts, line.tier_needed or "unknown", verdict)
        section(out, "Lines", rows)
    if result.findings:
        rows = table("Id", "Line", "Kind", "Finding", right=("Line",), whole=("Id", "Kind"))
        for finding in result.findings:
            gone = finding.dismissal
            note = f"\nDismissed by {gone.by} on {gone.at:%Y-%m-%d}: {gone.why}" if gone else ""
            rows.add_row(finding.id, str(finding.line or ""), finding.kind, finding.message + note)
        section(out, "Findings", rows)
    if dossier.recorded:
        rows = table("Id", "State", "Record", right=("Id",), whole=("State",))
        for record in dossier.recorded:
            said = f"{record.what}: {record.by}, {record.at:%Y-%m-%d}. {record.why}"
            rows.add_row(str(record.id), record.state, said)
        section(out, "Recorded by people", rows)
    if dossier.matrix:
        out.print()
        out.print(dossier.matrix.to_markdown(), end="", soft_wrap=True)
    if dossier.receipt:
        rows = table("", "")
        rows.columns[0].style, rows.columns[0].no_wrap = "dim", True
        for name, lines in _receipt(dossier.receipt).items():
            rows.add_row(name, "\n".join(lines) or "none")
        section(out, f"Receipt {dossier.receipt.receipt_id}", rows)


def _verdict(line: LineResult, label: str) -> Text:
    text = Text.assemble((f"{label}. ", "bold"), line.because or "")
    for factor in line.working.factors if line.working else ():
        text.append(f"\n  {factor.name}: {factor.value}")
        text.append(f" ({factor.source})", "dim")
    if line.citation:
        text.append(f"\nCited: {line.citation}", "dim")
    for row in line.working.rows if line.working else ():
        if row != line.cited:
            text.append(f"\nUsed: {' '.join(row.text.split())[:ROW_CHARACTERS]}", "dim")
    if reading := line.reading:
        quotes = " ".join(
            f'"{quote}"' for quote in (reading.reason_quote, reading.date_quote) if quote
        )
        text.append(f"\nRead as {reading.reason} ({reading.by or reading.channel}) {quotes}", "dim")
    return text


def _receipt(receipt: Receipt) -> dict[str, list[str]]:
    basis, tokens = receipt.policy, to_jsonable_python(receipt.tokens) or {}
    model = f", model {basis.model}" if basis.model else ""
    prompt = f", prompt {basis.prompt_hash[:12]}" if basis.prompt_hash else ""
    return {
        "Evidence": [
            f"line {seen.line}: {_place(seen.passage)}"
            + ("" if seen.confidence is None else f", confidence {seen.confidence:.2f}")
            for seen in receipt.evidence
        ],
        "Claims": [
            f"line {line}: {claim.field.replace('_', ' ')} {claim.value or 'none'}, in "
            f"{claim.attachment}, characters {claim.start} to {claim.end}"
            for line, claim in receipt.claims
        ],
        "Exclusions": [f"{left_out.reason}: {left_out.what}" for left_out in receipt.exclusions],
        "Tokens": [
            f"{name.replace('_', ' ')}: {'unknown' if n is None else n}"
            for name, n in tokens.items()
        ],
        "Channels": [
            f"{name}: {n.offered} offered, {n.used} used"
            for name, n in receipt.channels.items()
            if n.offered
        ],
        "Conflicts": [
            f"line {clash.line}, {clash.about}: {clash.one}; {clash.other}"
            for clash in receipt.conflicts
        ],
        "Assumptions": list(receipt.assumptions),
        "Policy": [
            f"{basis.id} ({basis.hash[:12]})",
            f"reader {basis.reader}{model}{prompt}, creditqc {basis.product_version}",
        ],
    }


def _place(passage: Excerpt) -> str:
    row = f"row {passage.row}" if passage.row else ""
    where = ", ".join(part for part in (passage.attachment, passage.file, row) if part)
    return f"{where}, characters {passage.start} to {passage.end}, hash {passage.hash[:12]}"
