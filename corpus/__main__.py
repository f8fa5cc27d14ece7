"""Write keyed memos: `python -m creditqc.corpus --size 2000 --out month`."""

import argparse
from pathlib import Path

from creditqc.corpus import KEY, PACKETS
from creditqc.corpus.generator import SEED, SIZE, generate
from creditqc.corpus.key import write_key


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m creditqc.corpus", description=__doc__)
    parser.add_argument("--size", type=int, default=SIZE, help="how many memos")
    parser.add_argument("--out", type=Path, required=True, help="gets packets/ and key.csv")
    parser.add_argument("--seed", type=int, default=SEED)
    asked = parser.parse_args()
    if asked.size < 1:
        parser.error("--size must be at least 1")

    packets, key = asked.out / PACKETS.name, asked.out / KEY.name
    memos = generate(asked.size, asked.seed)
    files = {packets / f"{keyed.memo.id}.txt": keyed.memo.packet for keyed in memos}
    if strays := sorted(set(packets.glob("*")) - set(files)):
        parser.error(f"{strays[0]} would be left beside a key that does not cover it")
    try:
        packets.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_text(text.rstrip("\n") + "\n", encoding="utf-8", newline="\n")
        write_key(memos, key)
    except OSError as error:
        parser.error(f"cannot write {error.filename}: {error.strerror}")
    print(f"Wrote {len(memos):,} packets to {packets} and their key to {key}.")


if __name__ == "__main__":
    main()
