"""The `local` reader: one memo's attachments through the encoder."""

import asyncio
from dataclasses import replace
from functools import cache, lru_cache
from itertools import groupby

from creditqc.domain.claims import Channel, Statement, Unsure
from creditqc.domain.memo import Memo
from creditqc.domain.records import Records
from creditqc.policy.terms import Policy
from creditqc.readers.brief import Piece, brief
from creditqc.readers.local.answers import Answer, answers
from creditqc.readers.local.encoder import Encoder, Opinion
from creditqc.readers.local.entered import Entered, Shared
from creditqc.readers.local.language import is_english
from creditqc.readers.local.paper import Paper
from creditqc.readers.question import Question
from creditqc.readers.reader import Assignment
from creditqc.readers.receipt import ReaderOutput

_NOT_ENGLISH = "it is not all in English, which is all that the local reader knows"


class LocalReader:
    """Call it from any thread. The same line always gets the same reading."""

    prompt_hash = None

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.model = f"local-{encoder().digest[:12]}"

    async def read(self, assignment: Assignment) -> ReaderOutput:
        return await asyncio.to_thread(self.read_now, assignment.memo, assignment.records)

    async def close(self) -> None:
        """The encoder is the process's, and stays loaded."""

    def read_now(self, memo: Memo, records: Records) -> ReaderOutput:
        terms = self._policy.on(memo.memo_date)
        shown = brief(memo, records, our_names=terms.our_names)
        entered = {line.number: Entered.on(memo, line, terms) for line in memo.lines}
        resting_on: dict[str, list[Entered]] = {}
        for piece in shown.pieces:
            resting_on.setdefault(piece.attachment.id, []).append(entered[piece.line])
        shared = {name: Shared.by(lines) for name, lines in resting_on.items()}
        given: list[Answer] = []
        for number, pieces in groupby(shown.pieces, lambda piece: piece.line):
            given += _read_line([*pieces], entered[number], shared)
        return shown.read_each(given, Channel.LOCAL)


def _read_line(pieces: list[Piece], entered: Entered, shared: dict[str, Shared]) -> list[Answer]:
    english = [is_english(piece.question.text, encoder().pieces) for piece in pieces]
    if not all(english):
        return [Statement() if known else Unsure(_NOT_ENGLISH) for known in english]
    papers = [
        Paper(
            piece.question,
            _opinion(piece.question),
            replace(entered, shared=shared[piece.attachment.id]),
        )
        for piece in pieces
    ]
    return answers(papers)


@lru_cache(maxsize=256)  # lines share attachments, and a cascade's are planned more than once
def _opinion(question: Question) -> Opinion:
    return encoder().opinion(question)


@cache
def encoder() -> Encoder:
    """The one whose weights ship in the wheel."""
    return Encoder()
