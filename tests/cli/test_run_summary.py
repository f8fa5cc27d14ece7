from decimal import Decimal

import pytest

from creditqc.cli.run_summary import _print_moved
from creditqc.cli.terminal import console
from creditqc.store.results import MovedVerdict


@pytest.mark.parametrize(("moved", "shown"), [(5, 5), (6, 3)])
def test_a_list_is_not_cut_to_save_a_row_or_two(capsys, moved, shown):
    line = MovedVerdict("CM-1", 1, "USD", "EVIDENCE-MISSING", "TIES", Decimal(5), Decimal(0))
    _print_moved(console(), [line] * moved)
    printed = capsys.readouterr().out
    assert (printed.count("CM-1"), "has all" in printed) == (shown, shown < moved)
