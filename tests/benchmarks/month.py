"""A whole month against its key: how many sound memos need no look, and whether a bad one is clear.

python -m tests.benchmarks.month [FOLDER]

The folder is laid out as corpus/month is: october/, mapping.toml, policy.toml and key.csv.
"""

import csv
import sys
from collections import Counter
from pathlib import Path

import creditqc

DEMO = Path(__file__).parents[2] / "corpus" / "month"


def checked_against_key(folder):
    """Each memo's row of the key, with its result."""
    mapping = folder / "mapping.toml"
    results = creditqc.check(
        folder / "october",
        policy=folder / "policy.toml",
        mapping=mapping if mapping.exists() else None,
    )
    by_id = {result.memo: result for result in results}
    with (folder / "key.csv").open(encoding="utf-8-sig") as key:
        rows = [row for row in csv.DictReader(key) if row["month"] == "october"]
    return [(row, by_id[row["memo"]]) for row in rows if row["label"] != "void"]


def main(folder):
    memos = checked_against_key(folder)
    sound = [(row, result) for row, result in memos if row["label"] == "sound"]
    groups = {
        "sound": sound,
        "sound, in English": [(row, result) for row, result in sound if row["language"] == "en"],
        "defective": [(row, result) for row, result in memos if row["label"] == "defective"],
    }
    for name, group in groups.items():
        statuses = Counter(str(result.status) for _, result in group)
        print(f"{name}: {len(group)}, {statuses['clear'] / len(group):.1%} clear", dict(statuses))
    for row, result in groups["defective"]:
        if result.status == "clear":
            print(f"defective and clear: {row['memo']}, {row['fault']}")
    kinds = Counter(kind for _, result in sound for kind in {f.kind for f in result.findings})
    print("findings on sound memos:", dict(kinds.most_common()))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DEMO)
