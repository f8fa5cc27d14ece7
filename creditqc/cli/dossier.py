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
from creditqc.policy.checks import State
from creditqc.policy.matrix import Matrix
from creditqc.policy.result import LineResult, Result, Status
from creditqc.policy.rules import RULES
from creditqc.readers.receipt import Excerpt, Excluded, Exclusion, Receipt
from creditqc.store.dossier import Dossier

ROW_CHARACTERS = 300  # an e-invoice's row is a whole element; the JSON has all of it
KEPT_BACK = {
    Excluded.POLICY: "so as not to sway it",
    Excluded.LOW_RELEVANCE: "no line names it",
}
STATES = {
    State.OK: "means that it is met",
    State.REPORTED: "means that it is met on the issuer's word alone",
    State.UNKNOWN: "means that it could not be checked",
    State.ABSENT: "means that it needs something that is not there",
    State.DISPUTED: "means that it is broken",
    State.CONFLICT: "means that its sources disagree",
}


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
    said = [result.error or words.why_status(result)]
    if result.hold_lines:
        said.append(f"{amount(result.amount_at_issue_total, result.currency)} at issue")
    if dismissed := len(result.findings) - len(result.open_findings):
        said.append(f"{words.count(dismissed, 'finding')} dismissed")
    if result.awaits_tier:
        said.append(f"awaits approval by {result.awaits_tier}")
    if result.out_of_scope:
        said.append(f"{', '.join(result.out_of_scope)} out of scope")
    colour = COLOURS[Status.REVIEW if words.not_fully_checked(result) else result.status]
    status = words.status_of(result).upper(), f"bold {colour}"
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
        rows = table(*figures, "Approval", "Verdict", right=figures, whole=("Approval",))
        outcomes = words.line_outcomes(result)
        for line in result.lines:
            amounts = (
                amount(figure, result.currency) for figure in (line.gross, line.amount_at_issue)
            )
            verdict = _verdict(line, outcomes[line.line].label)
            rows.add_row(str(line.line), *amounts, line.tier_needed or "unknown", verdict)
        section(out, "Lines", rows)
    if result.findings:
        rows = table("Id", "Line", "Finding", right=("Line",), whole=("Id",))
        for finding in result.findings:
            gone = finding.dismissal
            note = f"\nDismissed by {gone.by} on {gone.at:%Y-%m-%d}: {gone.why}" if gone else ""
            title = f"{words.FINDINGS[finding.kind]} ({finding.kind}). ", "bold"
            told = Text.assemble(title, words.message_of(finding) + note)
            rows.add_row(finding.id, str(finding.line or ""), told)
        section(out, "Findings", rows)
    if dossier.recorded:
        rows = table("Id", "State", "Record", right=("Id",), whole=("State",))
        for record in dossier.recorded:
            said = f"{record.what}: {record.by}, {record.at:%Y-%m-%d}. {record.why}"
            rows.add_row(str(record.id), record.state, said)
        section(out, "Recorded by people", rows)
    if dossier.matrix:
        out.print("\nThe rest is the detail of the check, for an auditor.\n", style="dim")
        out.print(dossier.matrix.to_markdown(), soft_wrap=True)
        out.print(_key_to(dossier.matrix), style="dim")
    if dossier.receipt:
        rows = table("", "")
        rows.columns[0].style, rows.columns[0].no_wrap = "dim", True
        for name, lines in _receipt(dossier.receipt).items():
            if lines:
                rows.add_row(name, "\n".join(lines))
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
        by = reading.by or words.CHANNELS[reading.channel]
        text.append(f"\nRead as {reading.reason} by {by}. {quotes}", "dim")
    return text


def _key_to(matrix: Matrix) -> str:
    rules = ", ".join(f"{rule.id} {rule.title.lower()}" for rule in RULES.values())
    used = {cell.state for cell in matrix.cells}
    states = "; ".join(f'"{state}" {means}' for state, means in STATES.items() if state in used)
    return (
        f"The rules are {rules}. For each, {states}. A figure is "
        '"cited" if the line names an attachment, and "unsourced" if none was found to bear it out.'
    )


def _receipt(receipt: Receipt) -> dict[str, list[str]]:
    basis, tokens = receipt.policy, to_jsonable_python(receipt.tokens) or {}
    model = f", model {basis.model}" if basis.model else ""
    prompt = f", prompt {basis.prompt_hash[:12]}" if basis.prompt_hash else ""
    return {
        "Passages read": [
            f"line {seen.line}: {_place(seen.passage)}"
            + ("" if seen.confidence is None else f", confidence {seen.confidence:.2f}")
            for seen in receipt.evidence
        ],
        "Found in them": [
            f"line {line}: {claim.field.replace('_', ' ')} {claim.value or 'none'}, in "
            f"{claim.attachment}, characters {claim.start} to {claim.end}"
            for line, claim in receipt.claims
        ],
        "Kept from the reader": list(map(_kept_back, receipt.exclusions)),
        "A model's tokens": [
            f"{name.replace('_', ' ')}: {'unknown' if n is None else n}"
            for name, n in tokens.items()
        ],
        "Judged on": [
            f"{words.CHANNELS[name]}: {words.count(n.used, 'line')}"
            for name, n in receipt.channels.items()
            if n.used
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


def _kept_back(left_out: Exclusion) -> str:
    why = KEPT_BACK.get(left_out.reason) or left_out.reason.lower().replace("_", " ")
    return f"{left_out.what} ({why})"


def _place(passage: Excerpt) -> str:
    row = f"row {passage.row}" if passage.row else ""
    where = ", ".join(part for part in (passage.attachment, passage.file, row) if part)
    return f"{where}, characters {passage.start} to {passage.end}, hash {passage.hash[:12]}"
