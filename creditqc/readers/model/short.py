"""The `model` reader: a short call that asks for each attachment's claims, with their quotes.

The note, the coded reasons and the amounts are not sent, so they cannot steer the answer.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from creditqc.domain.claims import Channel
from creditqc.domain.memo import Memo, digest
from creditqc.domain.records import Records
from creditqc.policy.terms import Policy, Terms
from creditqc.readers.brief import Brief, brief
from creditqc.readers.model.entries import ASKED_FOR, NO_KIND, statement_in
from creditqc.readers.model.kinds import meanings
from creditqc.readers.model.replies import entries_by_line
from creditqc.readers.model.request import (
    INTEGER,
    TEXT,
    Json,
    Plan,
    Request,
    object_of,
    tokens_in,
    with_lines,
)
from creditqc.readers.model.setup import ModelAccess
from creditqc.readers.model.vetoes import vetoed
from creditqc.readers.question import Question
from creditqc.readers.reader import Reader
from creditqc.readers.receipt import ReaderOutput

CHARACTERS_A_PIECE = 12_000
TOKENS_A_CALL = 6_000
ATTACHMENTS_A_CALL = 20

INSTRUCTIONS = Path(__file__).with_name("short.txt").read_text(encoding="utf-8").strip()


class ShortPrompter:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        prompts = ((system_prompt(terms), _schema(terms)) for _, terms in policy.editions)
        self.prompt_hash = digest(*dict.fromkeys(map(str, prompts)))

    def plan(self, memo: Memo, records: Records) -> Plan:
        return self.plan_for(self.brief(memo, records))

    def brief(self, memo: Memo, records: Records) -> Brief:
        return brief(memo, records, CHARACTERS_A_PIECE, self._policy.on(memo.memo_date).our_names)

    def plan_for(self, shown: Brief) -> Plan:
        terms = self._policy.on(shown.memo.memo_date)
        batches = list(_batches(shown.questions))

        def read(replies: Sequence[Json]) -> ReaderOutput:
            answers = []
            for batch, reply in zip(batches, replies, strict=True):
                entries = entries_by_line(reply)
                for number, question in enumerate(batch, 1):
                    said = statement_in(entries.get(number, []), question, terms.kinds_of_evidence)
                    answers.append(vetoed(question, said))
            return shown.read(answers, Channel.CALL)

        requests = tuple(_request(batch, terms) for batch in batches)
        return Plan(requests, read, TOKENS_A_CALL * len(batches))


def prompter(policy: Policy) -> ShortPrompter:
    return ShortPrompter(policy)


def open_reader(policy: Policy, access: ModelAccess | None) -> Reader:
    from creditqc.readers.model.reader import ModelReader  # the client is slow to import

    return ModelReader(prompter(policy), access)


def system_prompt(terms: Terms) -> str:
    """The policy's own kinds come last, so that all before them is the same for everyone."""
    kinds = (f"{kind}: {meaning}" for kind, meaning in meanings(terms).items())
    return "\n".join([INSTRUCTIONS, *kinds])


def _schema(terms: Terms) -> Json:
    claim = object_of(field={"type": "string", "enum": list(ASKED_FOR)}, quote=TEXT, value=TEXT)
    entry = object_of(
        line=INTEGER,
        quote=TEXT,
        establishes={"type": "string", "enum": [*terms.kinds_of_evidence, *NO_KIND, "unsure"]},
        claims={"type": "array", "items": claim, "maxItems": len(ASKED_FOR)},
    )
    return object_of(lines={"type": "array", "items": entry})


def _batches(questions: Sequence[Question]) -> Iterator[list[Question]]:
    batch: list[Question] = []
    spent = 0
    for question in questions:
        cost = tokens_in(_row(0, question))
        if batch and (len(batch) == ATTACHMENTS_A_CALL or spent + cost > TOKENS_A_CALL):
            yield batch
            batch, spent = [], 0
        batch.append(question)
        spent += cost
    if batch:
        yield batch


def _request(batch: Sequence[Question], terms: Terms) -> Request:
    """Its rows are numbered from 1, so a credit line with two attachments takes two numbers."""
    rows = ",\n".join(_row(number, question) for number, question in enumerate(batch, 1))
    return Request(
        prefix=system_prompt(terms),
        memo_part=f"[{rows}]",
        schema=with_lines(_schema(terms), len(batch)),
        ceiling=160 + 200 * len(batch),
        lines=frozenset(range(1, len(batch) + 1)),
    )


def _row(number: int, question: Question) -> str:
    row = {
        "line": number,
        "customer": question.customer,
        "invoice": question.invoice or None,
        **({"invoice_number": question.invoice_number} if question.invoice_number else {}),
        "issued": question.issued,
        "service_period": question.period,
        "item": question.item[:120],
        "attachment": question.text.strip(),
    }
    return json.dumps(row, ensure_ascii=False, separators=(",", ":"), default=str)
