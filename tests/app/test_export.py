import csv
import json
from datetime import datetime

import openpyxl
import pytest

from creditqc.app.export import export_run
from creditqc.domain.memo import Entry
from creditqc.errors import SetupError
from creditqc.scoring import score_run
from creditqc.settings import Settings
from creditqc.store.runs import load_run
from tests.memos import line, memo
from tests.runs import run

FORMULA = '=HYPERLINK("x")'


@pytest.fixture
def exported(db, tmp_path):
    (tmp_path / "ours.toml").write_text('out_of_scope = ["C-8"]')
    bad = Entry("@bad.txt", None, error="@bad.txt:1: not a packet")
    run(
        db,
        [memo(line("95.00"), id="-CM", customer=FORMULA), bad],
        "columns",
        "r",
        policy="ours.toml",
    )
    score_run(db, "r", Settings())

    def write(name):
        export_run(db, load_run(db, "r"), tmp_path / name)
        return tmp_path / name

    return write


def test_the_workbook_has_numbers_dates_and_text_that_stays_text(exported):
    book = openpyxl.load_workbook(exported("close.xlsx"))
    assert book.sheetnames == [
        "Control totals",
        "Held lines",
        "Findings",
        "Unchecked",
        "Memos",
        "Bands",
        "Run",
        "Records",
    ]
    held = {head.value: cell for head, cell in zip(*book["Held lines"].rows, strict=True)}
    assert (held["Customer"].value, held["Customer"].data_type) == (FORMULA, "s")
    assert (held["Amount at issue"].value, held["Memo date"].value) == (-5, datetime(2026, 7, 10))
    totals = {row[0]: row[1:] for row in book["Control totals"].values}
    assert (totals["Memos in"][0], totals["USD"][:3]) == (2, (105, 0, -5))
    assert totals["Rules out of scope"][0] == "C-8"
    assert "breached" in [row[4] for row in book["Bands"].values]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet.rows for cell in row)


def test_the_csv_has_every_memo_and_no_formula(exported):
    held, bad = csv.DictReader(exported("close.csv").read_text("utf-8-sig").splitlines())
    assert (held["memo"], held["customer"], held["amount_at_issue"]) == (
        "'-CM",
        f"'{FORMULA}",
        "-5.00",
    )
    assert (bad["status"], bad["source"]) == ("unchecked", "'@bad.txt")


def test_the_csv_does_not_say_only_that_an_unread_line_ties(db, tmp_path):
    run(db, [memo(text="?")], run_id="r")
    export_run(db, load_run(db, "r"), path := tmp_path / "close.csv")
    [row] = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert (row["status"], row["outcome"]) == ("review", "Waits for a reading")


def test_json_lines_are_the_results(exported):
    lines = exported("close.jsonl").read_text().splitlines()
    assert [json.loads(it)["status"] for it in lines] == ["hold", "unchecked"]


@pytest.mark.parametrize(
    ("name", "complaint"), [("close.pdf", "must end in"), ("no/close.csv", "cannot be written")]
)
def test_a_file_that_cannot_be_written_is_wrong_usage(exported, tmp_path, name, complaint):
    with pytest.raises(SetupError, match=complaint):
        exported(name)
    assert not list(tmp_path.glob("*close*"))
