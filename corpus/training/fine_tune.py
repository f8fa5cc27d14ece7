"""Fine-tunes the encoder to say what a passage shows, and which of its tokens bear what."""

import random
import time
from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from creditqc.readers.local.labels import COLUMN, SHOWN, Tag
from creditqc.readers.local.pieces import LAST, Pieces
from creditqc.readers.local.tokens import heading

from .lessons import NO, ONE_OF, UNKNOWN, YES, Lesson
from .network import Network

Batch = list[Lesson]

FROZEN_LAYERS = 3
BATCH_TOKENS = 1_100
RATE = 6e-5
SLOWER_BELOW = 0.93  # each layer's rate, against that of the one above
SMOOTHING = 0.01  # for labels that are wrong
# A tag's loss is summed over its tokens, so one that covers a phrase weighs less for each.
_WEIGHTS = {Tag.DECIDES: 0.04, Tag.INSTRUCTS: 0.06, Tag.CUSTOMER: 0.08, Tag.CLOSING_DAY: 0.5}
_WEIGHTS |= {Tag.QUANTITY: 0.5, Tag.INVOICE: 0.3}
_TAG_WEIGHTS = torch.tensor([_WEIGHTS.get(tag, 0.2) for tag in Tag])


def batches(documents: Sequence[Batch], chance: random.Random) -> list[Batch]:
    """Texts of like length go together, since padding costs as much as words.

    A document's versions stay together, so that what they share cancels out of a step.
    """

    def longest(lessons: Batch) -> int:
        return max(len(lesson.ids) for lesson in lessons) + 8

    made: list[Batch] = [[]]
    for lessons in sorted(documents, key=lambda one: longest(one) * chance.uniform(1, 1.08)):
        if made[-1] and (len(made[-1]) + len(lessons) / 2) * longest(lessons) > BATCH_TOKENS:
            made.append([])
        made[-1] += lessons
    chance.shuffle(made)
    return made


def fine_tune(network: Network, pieces: Pieces, course: Sequence[Batch]) -> Iterator[str]:
    """Trains the network in place, and tells of its progress every hundred steps."""
    for part in (network.words, network.words_norm, network.layers[:FROZEN_LAYERS]):
        part.requires_grad_(False)
    heads = [*network.heed.parameters(), *network.shows.parameters(), *network.tags.parameters()]
    groups = [{"params": heads, "lr": 10 * RATE}] + [
        {
            "params": [weights for weights in layer.parameters() if weights.requires_grad],
            "lr": RATE * SLOWER_BELOW**depth,
        }
        for depth, layer in enumerate(reversed(network.layers[FROZEN_LAYERS:]))
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, _rising_then_falling(len(course)))
    network.train()
    began, totals = time.monotonic(), torch.zeros(3)
    for step, batch in enumerate(course, 1):
        losses = _losses(network, pieces, batch)
        losses.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        totals += losses.detach()
        if step % 100 == 0:
            means = ", ".join(f"{total / 100:.3f}" for total in totals.tolist())
            minutes = (time.monotonic() - began) / 60
            yield f"{step} of {len(course)}, {minutes:.0f} min: losses {means}"
            totals.zero_()
    network.eval()


def _rising_then_falling(steps: int) -> Callable[[int], float]:
    return lambda step: min((step + 1) / (0.04 * steps), 1.0, 1.5 * (1 - step / steps))


def _losses(network: Network, pieces: Pieces, batch: Batch) -> Tensor:
    """That of what each passage shows, that of its deciding phrase, and that of the tags."""
    headings = [heading(lesson.item, pieces) for lesson in batch]
    rows = [[*head, *one.ids, LAST] for head, one in zip(headings, batch, strict=True)]
    ids = nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
    wanted = torch.full((*ids.shape, len(Tag)), UNKNOWN)
    for row, (head, lesson) in enumerate(zip(headings, batch, strict=True)):
        wanted[row, len(head) : len(head) + len(lesson.ids)] = torch.from_numpy(lesson.tags)
    heed, shows, tags = network.by_token(ids)
    allowed = torch.tensor([[name in lesson.shows for name in SHOWN] for lesson in batch])

    def wrong(heeded: Tensor) -> Tensor:
        logs = (heeded.softmax(1)[..., None] * shows).sum(1).log_softmax(1)
        right = logs.masked_fill(~allowed, -1e4).logsumexp(1)
        return -(1 - SMOOTHING) * right - SMOOTHING * logs.mean(1)

    # The deciding phrase should be heeded, and should give the answer by itself.
    decides = wanted[..., COLUMN[Tag.DECIDES]] == YES
    only_those = -1e4 * ~decides
    unheeded = -(heed.log_softmax(1) + only_those).logsumexp(1)
    phrase = ((0.5 * wrong(only_those) + 0.15 * unheeded) * decides.any(1)).mean()

    by_token = binary_cross_entropy_with_logits(tags, (wanted == YES).float(), reduction="none")
    known = (by_token * ((wanted == YES) | (wanted == NO))).sum(1)
    best = tags.masked_fill(wanted != ONE_OF, -1e4).amax(1)
    one_of = softplus(-best) * (wanted == ONE_OF).any(1)
    return torch.stack(
        [wrong(heed).mean(), phrase, ((known + one_of) * _TAG_WEIGHTS).sum(1).mean()]
    )
