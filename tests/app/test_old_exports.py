"""An export that stays in the folder while later ones join it."""

import shutil
from pathlib import Path

import pytest

from creditqc.app.run_request import NothingNewError
from creditqc.store.database import query
from tests.runs import run_files


def export(name, *credits):
    """Each credit is its memo, day and net."""
    (folder := Path("inbox", name)).mkdir(parents=True, exist_ok=True)
    rows = "".join(f"{memo},2026-{day},{net},INV-{memo}\n" for memo, day, net in credits)
    (folder / "credits.csv").write_text(f"memo,memo_date,net,invoice\n{rows}")
    billed = "".join(f"INV-{memo},1,90.00\n" for memo, *_ in credits)
    (folder / "invoices.csv").write_text(f"invoice,quantity,unit_price\n{billed}")
    return folder


def scheduled(db):
    run_files(db, Path("inbox").absolute(), only_new=True, reader="columns")


def standing(db, memo="A"):
    statement = "select gross, error is null from entries where latest and memo = :memo order by 1"
    return [tuple(row) for row in query(db, statement, memo=memo)]


@pytest.mark.parametrize("first", ["10.00", "ten"])
def test_the_later_export_wins_whatever_its_name_and_goes_on_winning(db, first):
    run_files(db, export("october", ("A", "10-05", first), ("B", "10-30", "5.00")))
    export("november", ("A", "10-05", "8.00"), ("C", "11-20", "5.00"))
    scheduled(db)
    assert standing(db) == [(8, True)]
    [(notices,)] = query(db, "select notices from runs order by started_at desc limit 1")
    assert any("Left out" in said and "october" in said for said in notices)
    with pytest.raises(NothingNewError):
        scheduled(db)

    export("december", ("A", "10-05", "10.00"), ("D", "12-20", "5.00"))
    scheduled(db)
    assert standing(db) == [(10, True)]


@pytest.mark.parametrize(
    "others",
    [
        {"earlier": [("A", "10-05", "8.00")]},
        {
            "one": [("A", "10-05", "8.00"), ("C", "11-20", "5.00")],
            "other": [("A", "10-05", "7.00"), ("C", "11-20", "5.00")],
        },
    ],
)
def test_where_which_is_later_is_in_doubt_all_stay_unchecked(db, others):
    export("october", ("A", "10-05", "10.00"), ("B", "10-30", "5.00"))
    scheduled(db)
    for name, credits in others.items():
        export(name, *credits)
    for _ in "12":
        scheduled(db)
        assert [is_read for _, is_read in standing(db)] == [False] * (1 + len(others))

    shutil.rmtree("inbox/october")
    shutil.rmtree("inbox/other", ignore_errors=True)
    scheduled(db)
    assert standing(db) == [(8, True)]
