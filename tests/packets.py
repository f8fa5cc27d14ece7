from pathlib import Path

from creditqc.corpus import generate


def write_queue(size, prefix="", folder=None):
    """A folder of generated packets, with no key."""
    folder = Path(folder or f"queue{prefix}")
    folder.mkdir(parents=True, exist_ok=True)
    for keyed in generate(size, prefix=prefix):
        (folder / f"{keyed.memo.id}.txt").write_text(keyed.memo.packet, encoding="utf-8")
    return folder
