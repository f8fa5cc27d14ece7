"""`creditqc close`, `explain` and `answer`, from a month's first try to its pack."""

import re
from pathlib import Path

from tests.months import july, numbered
from tests.runs import run

BY = ("--by", "Carl Ode")
SIGNED = (*BY, "--why", "Asked billing.")


def test_a_controller_works_down_what_is_left_and_closes(db, creditqc):
    run(db, [*july(101, 102, 103, 111), numbered(112, held=True)], book="uk")
    first = ("--ledger-total", "600.00 USD", "--sample", "1", "--seed", "7", "--pack", "july.zip")
    printed = creditqc("close", "2026-07", *BY, *first, exits=1).stdout
    assert printed.endswith(
        "Not closed: 1 memo waits for a decision; 2 questions need an explanation; "
        "1 sampled memo needs an answer.\n"
    )
    assert not Path("july.zip").exists()
    gap = re.search(r"creditqc explain 2026-07 (gap-\w+) --book uk", printed)[1]
    creditqc("explain", "2026-07", gap, "ledger", *SIGNED)
    creditqc("answer", re.search(r"To check: (\S+)\.", printed)[1], "--as", "right", *SIGNED)
    creditqc("decide", "CM-112", "--as", "accepted", *SIGNED)
    assert "can be closed" in creditqc("close", "2026-07", "--dry-run").stdout
    tried = creditqc("close", "2026-07", "--dry-run", "--ledger-total", "1.00", exits=1).stdout
    assert "$571.00 less" in " ".join(tried.split())

    [closed] = creditqc.json("close", "2026-07", *BY, *first)
    assert (closed["closed"], closed["recorded"], closed["pack"]) == (True, True, "july.zip")
    assert closed["totals"][0]["difference"] == "28.00" and Path("july.zip").exists()
    assert closed["head"] in creditqc("close", "2026-07", *BY).stdout

    run(db, july(113), book="uk")
    later = creditqc("close", "2026-07", "--dry-run", exits=1).stdout
    assert "Changed since it was closed by Carl Ode" in later and "CM-113 has been added" in later
    assert creditqc.sql("select memo, change from changed_since_close") == [
        {"memo": "CM-113", "change": "added"}
    ]


def test_wrong_usage_says_what_to_do(creditqc):
    for arguments, words in (
        (("July", *BY), "Write it as 2026-11"),
        (("2026-07",), "--by NAME"),
        (("2026-07", *BY, "--pack", "july.tar"), "ends in .zip"),
        (("2026-07", *BY), "no memo of July 2026"),
    ):
        assert words in creditqc("close", *arguments, exits=2).stderr
