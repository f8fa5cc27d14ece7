"""Rebuilds all that the `local` reader has learnt: `python -m corpus.training.train`."""

import json
import random
from itertools import chain

import torch

from creditqc.readers.local.encoder import NETWORK, PIECES
from creditqc.readers.local.pieces import Pieces
from creditqc.readers.local.tally import TALLY

from ..realistic.cases import cases
from . import lessons, tally
from .export import export
from .fine_tune import Batch, batches, fine_tune
from .labelled import examples
from .marked import documents
from .network import pretrained, vocabulary
from .outages import outages
from .variety import Variety

PASSES = 3


def course(short: list[Batch], long: list[Batch], pieces: Pieces) -> list[Batch]:
    """Short texts come first, as they teach most for the time that they take."""
    chance = random.Random(0)
    vary = Variety([*chain(*short, *long)], pieces, chance)
    passes = [short, *([*long, *short] for _ in range(PASSES))]
    return [batch for texts in passes for batch in batches([*map(vary, texts)], chance)]


def long_texts(pieces: Pieces) -> list[Batch]:
    alone = chain(
        *(lessons.of_case(one, pieces) for one in cases("train") if one.language == "en"),
        *(lessons.of_outage(one, pieces) for one in outages("train")),
    )
    together = [
        [lesson for version in versions for lesson in lessons.of_version(version, pieces)]
        for versions in documents()
    ]
    return [*together, *([lesson] for lesson in alone)]


def train() -> None:
    torch.manual_seed(0)
    texts = [one.text for one in examples("train")] + [one[0].text for one in documents()]
    pieces, rows = vocabulary(word for text in texts for word in text.split())
    network = pretrained(rows)
    short = [[*lessons.of_short_text(one, pieces)] for one in examples("train")]
    long = long_texts(pieces)
    for progress in fine_tune(network, pieces, course(short, long, pieces)):
        print(progress, flush=True)
    PIECES.write_text(json.dumps(pieces.scores))
    export(network, NETWORK)
    tally.fit([*chain(*short, *long)], TALLY)


if __name__ == "__main__":
    train()
