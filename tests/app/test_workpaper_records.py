"""Each person's record is in the workpaper, in all three of its forms."""

import csv
import json
from dataclasses import replace

import openpyxl
import pytest

from creditqc.app.decisions import comment, decide
from creditqc.app.export import export_run
from creditqc.app.undo import undo
from creditqc.app.withdrawal import withdraw
from creditqc.domain.records import Signature
from creditqc.store.database import query
from creditqc.store.runs import load_run
from tests.app.test_decisions import ACCEPTED, CARL, RITA, SENT_BACK, TORN, own
from tests.memos import line
from tests.runs import SIGNED, looking_at, read_line, run


@pytest.fixture
def exported(db, tmp_path):
    over = line("120.00", "12.00")
    overridden = own("READ", text="The customer returned two seats.")
    assert run(db, [overridden, own("OK", over), own("LAPSE", over), TORN], run_id="r")[
        0
    ].hold_lines
    assert read_line(db, "READ", 1, "billing-error", quantity=2).status == "clear"
    decide(db, looking_at(db, "OK"), ACCEPTED, replace(CARL, why="=1+1"))
    undo(db, comment(db, looking_at(db, "OK"), Signature.of(RITA.actor, "Wrong memo")).id, RITA)
    decide(db, looking_at(db, "LAPSE"), SENT_BACK, RITA)
    read_line(db, "LAPSE", 1, "unevidenced")
    withdraw(db, "main", "torn.txt", SIGNED)

    def write(name):
        export_run(db, load_run(db, "r"), tmp_path / name)
        return tmp_path / name

    return write


def table(sheet):
    heads, *rows = sheet.values
    return [dict(zip(heads, row, strict=True)) for row in rows]


def test_the_workbook_has_every_record_and_what_became_of_it(db, exported):
    book = openpyxl.load_workbook(exported("w.xlsx"))
    records = table(book["Records"])
    assert sorted(row["Record"] for row in records) == list(range(1, 8))
    assert [(row["Memo"], row["Kind"], row["By"], row["State"]) for row in records] == [
        ("READ", "reading", "A Controller", "standing"),
        ("OK", "decision", "Carl Ode", "standing"),
        ("OK", "comment", "Rita Vance", "undone"),
        ("OK", "undo", "Rita Vance", "standing"),
        ("LAPSE", "decision", "Rita Vance", "lapsed"),
        ("LAPSE", "reading", "A Controller", "standing"),
        ("torn.txt", "withdrawal", "A Controller", "standing"),
    ]
    assert "Line 1 went from" in records[4]["What changed since"]
    read, accepted, lapsed = table(book["Memos"])
    assert read["Readings and marks by people"] == (
        "A Controller read line 1 as billing-error, quantity 2: Looked at the order"
    )
    assert (accepted["Status"], accepted["Decision"], lapsed["Decision"]) == (
        "hold",
        "accepted",
        None,
    )
    assert [row["Decided by"] for row in table(book["Held lines"])] == ["Carl Ode", None]
    totals = {row[0]: row[1] for row in book["Control totals"].values}
    names = "Accepted", "Sent back", "Not clear, and not decided", "Clear, with a person's reading"
    assert [totals[name] for name in names] == [1, 0, 1, 1]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet.rows for cell in row)


def test_the_csv_the_json_and_the_views_say_the_same(db, exported):
    with exported("w.csv").open(encoding="utf-8-sig", newline="") as file:
        read, accepted, lapsed = csv.DictReader(file)
    assert (read["read_by"], read["read_why"]) == ("A Controller", "Looked at the order")
    assert (accepted["decision"], accepted["decided_why"]) == ("accepted", "'=1+1")
    assert "Rita Vance commented: Wrong memo [undone]" in accepted["records"]
    assert lapsed["decision"] == "" and "sent back: Looked. [lapsed]" in lapsed["records"]

    read, accepted, lapsed = map(json.loads, exported("w.jsonl").read_text().splitlines())
    assert read["lines"][0]["read_by"] == "A Controller"
    assert read["recorded"][0]["figures"] == {"quantity": "2"}
    assert (accepted["decision"]["as"], accepted["decision"]["by"]) == ("accepted", "Carl Ode")
    assert lapsed["decision"] is None and lapsed["lapsed_decision"]["changes"]

    assert query(db, "select figures from recorded where memo = 'READ'") == [({"quantity": "2"},)]
