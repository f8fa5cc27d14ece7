import subprocess
import sys

import pytest

from creditqc.corpus import KEY, PACKETS, gate


def test_the_gate_agrees_on_226_lines_and_leaves_21_to_reading():
    assert gate.check(PACKETS, KEY) == gate.Outcome(agreed=226, beyond=21)


def test_the_gate_runs_where_the_product_cannot_be_imported():
    done = subprocess.run([sys.executable, "-IS", gate.__file__], capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stdout.startswith("226 lines agree, 0 disagree")


@pytest.mark.parametrize(
    ("sound", "corrupt"),
    [
        ("TIES,none,0.00", "TIES,none,0.01"),
        ("TAX-TREATMENT-WRONG,tax-rule", "AMOUNT-NOT-RECOMPUTED,credit-arithmetic"),
        ("false,return", "false,goodwill"),
        ("false,return", "true,return"),
        ("true,", "false,"),
    ],
)
def test_the_gate_catches_one_corrupted_label(tmp_path, sound, corrupt):
    key = tmp_path / "key.csv"
    key.write_text(KEY.read_text().replace(sound, corrupt, 1))
    assert len(gate.check(PACKETS, key).disagreements) == 1


def test_the_gate_catches_a_line_that_the_key_leaves_out(tmp_path):
    key = tmp_path / "key.csv"
    key.write_text("\n".join(KEY.read_text().splitlines()[:-1]))
    (disagreement,) = gate.check(PACKETS, key).disagreements
    assert disagreement.endswith("not in the key")
