"""Fits the second opinion."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from creditqc.readers.local.labels import SHOWN
from creditqc.readers.local.tally import features

from .lessons import Lesson

LEAST_SEEN = 3
PENALTY = 1 / 60


def fit(lessons: Sequence[Lesson], path: Path) -> None:
    by_lesson = [features(lesson.ids) for lesson in lessons]
    known, seen = np.unique(np.concatenate(by_lesson), return_counts=True)
    known, rarity = known[seen >= LEAST_SEEN], 1 + np.log(len(by_lesson) / seen[seen >= LEAST_SEEN])
    number = {feature: n for n, feature in enumerate(known.tolist())}
    rows = [[number[one] for one in found.tolist() if one in number] for found in by_lesson]
    values = np.concatenate([rarity[row] / (np.linalg.norm(rarity[row]) or 1) for row in rows])
    lesson_of = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    places = torch.from_numpy(np.stack([lesson_of, np.concatenate(rows)]).astype(np.int64))
    given = torch.sparse_coo_tensor(
        places, values, dtype=torch.float32, check_invariants=True
    ).coalesce()
    allowed = torch.tensor([[name in lesson.shows for name in SHOWN] for lesson in lessons])
    weights = torch.zeros(len(known), len(SHOWN), requires_grad=True)
    bias = torch.zeros(len(SHOWN), requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [weights, bias], max_iter=60, history_size=8, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        logs = (torch.sparse.mm(given, weights) + bias).log_softmax(1)
        total = (
            PENALTY * weights.square().sum() - logs.masked_fill(~allowed, -1e4).logsumexp(1).sum()
        )
        total.backward()
        return total

    optimiser.step(loss)
    learnt = {"weights": weights.detach().half().numpy(), "bias": bias.detach().numpy()}
    np.savez_compressed(path, features=known, rarity=rarity.astype(np.float16), **learnt)
