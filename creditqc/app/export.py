"""The workpaper: a run written out for the close file, as a workbook, CSV or JSON lines."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC
from itertools import chain
from pathlib import Path

from sqlalchemy import Engine

from creditqc.app.changes import record_sentence
from creditqc.app.reviewed import Reviewed, load_reviewed
from creditqc.domain.records import Record, RecordKind
from creditqc.errors import SetupError
from creditqc.policy.words import line_outcomes
from creditqc.store.entries import entry_ids
from creditqc.store.runs import Run

_OF_A_LINE = (
    *("line", "invoice", "gross", "verdict", "term", "amount_at_issue", "because", "citation"),
    "tier_needed",
)
CSV_COLUMNS = (
    *("run_id", "memo", "status", "recommendation", "memo_date", "customer", "currency"),
    *_OF_A_LINE,
    *("open_findings", "dismissed_findings", "error", "out_of_scope", "source"),
    *("receipt_id", "book", "awaits_tier"),
    *("decision", "decided_by", "decided_at", "decided_why", "read_by", "read_at", "read_why"),
    *("records", "outcome"),
)


def as_text(cell: str) -> str:
    """A spreadsheet that opens a CSV file would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def _writer_for(path: Path) -> Callable[[Engine, Run, Path], None]:
    from creditqc.app.workbook import write_workbook

    writers = {".xlsx": write_workbook, ".csv": _write_csv, ".jsonl": _write_jsonl}
    if path.suffix.lower() not in writers:
        raise SetupError(f"{path}: the file's name must end in {', '.join(writers)}.")
    return writers[path.suffix.lower()]


def export_run(db: Engine, run: Run, path: Path) -> None:
    """The file is whole or is not touched."""
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.touch()
        _writer_for(path)(db, run, draft)
        draft.replace(path)
    except OSError as error:
        raise SetupError(f"{path}: cannot be written: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()


def _write_jsonl(db: Engine, run: Run, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for reviewed in load_reviewed(db, entry_ids(db, run.id)):
            print(json.dumps(reviewed.to_json()), file=file)


def _write_csv(db: Engine, run: Run, path: Path) -> None:
    # Excel takes a file with no byte order mark for the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, CSV_COLUMNS)
        writer.writeheader()
        for reviewed in load_reviewed(db, entry_ids(db, run.id)):
            for row in _rows(run, reviewed):
                writer.writerow(
                    {
                        name: as_text(cell) if isinstance(cell, str) else cell
                        for name, cell in row.items()
                    }
                )


def _rows(run: Run, reviewed: Reviewed) -> Iterator[dict[str, object]]:
    """One for each line, or one for a memo that has none, so that no memo is left out."""
    result, decision = reviewed.result, reviewed.decision
    of_memo = ("memo", "status", "recommendation", "memo_date", "customer", "currency", "error")
    memo = {
        name: getattr(result, name)
        for name in (*of_memo, "source", "receipt_id", "book", "awaits_tier")
    }
    memo |= {"run_id": run.id, "out_of_scope": " ".join(result.out_of_scope)}
    memo |= {"decision": decision and decision.value, **_signed("decided", decision)}
    by_line: dict[int | None, list[Record]] = {}
    for record in reviewed.records:
        by_line.setdefault(record.line, []).append(record)
    if not result.lines:
        yield memo | {"records": _told(reviewed.records)}
    outcomes = line_outcomes(result)
    for line in result.lines:
        own = by_line.pop(line.line, [])
        read = next((r for r in own if r.kind is RecordKind.READING and r.stands), None)
        findings = [found for found in result.findings if found.line in (None, line.line)]
        yield {
            **memo,
            **{name: getattr(line, name) for name in _OF_A_LINE},
            "open_findings": " ".join(found.kind for found in findings if not found.dismissal),
            "dismissed_findings": " ".join(found.kind for found in findings if found.dismissal),
            **_signed("read", read),
            "outcome": outcomes[line.line].label,
            # The last line's row takes those on the whole memo, and on lines that it once had.
            "records": _told(chain(own, *by_line.values()) if line is result.lines[-1] else own),
        }


def _signed(verb: str, record: Record | None) -> dict[str, object]:
    if record is None:
        return {}
    return {f"{verb}_by": record.by, f"{verb}_at": _utc(record), f"{verb}_why": record.why}


def _told(records: Iterable[Record]) -> str:
    return "\n".join(
        f"{_utc(record)} {record_sentence(record)}"
        + ("" if record.stands else f" [{record.state}]")
        for record in sorted(records, key=lambda record: record.id)
    )


def _utc(record: Record) -> str:
    return f"{record.at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
