"""The `cascade` reader: `local` first, and `model` for the lines that it cannot pass."""

from collections.abc import Sequence
from dataclasses import replace

from creditqc.domain.claims import Reading
from creditqc.domain.memo import Memo, digest
from creditqc.domain.records import Records
from creditqc.policy.engine import judge
from creditqc.policy.terms import Policy
from creditqc.readers.local.reader import LocalReader
from creditqc.readers.model.request import Json, Plan
from creditqc.readers.model.setup import ModelAccess
from creditqc.readers.model.short import ShortPrompter
from creditqc.readers.reader import Reader
from creditqc.readers.receipt import ReaderOutput


class CascadePrompter:
    def __init__(self, policy: Policy) -> None:
        self._policy, self._local, self._short = policy, LocalReader(policy), ShortPrompter(policy)
        self.prompt_hash = digest(self._short.prompt_hash, self._local.model)

    def plan(self, memo: Memo, records: Records) -> Plan:
        first = self._local.read_now(memo, records)
        judged = judge(memo, self._policy.on(memo.memo_date), first.readings)
        hard = {
            line.line
            for line in judged
            if line.held or not isinstance(first.readings.get(line.line), Reading)
        }
        second = self._short.plan_for(self._short.brief(memo, records).only(hard))

        def read(replies: Sequence[Json]) -> ReaderOutput:
            asked = second.read(replies)
            kept = tuple(seen for seen in first.evidence if seen.line not in hard)
            lines = ", ".join(map(str, sorted({seen.line for seen in kept})))
            alone = f"No call was made for these lines, which {self._local.model} read: {lines}."
            return replace(
                asked,
                readings=first.readings | asked.readings,
                evidence=(*kept, *asked.evidence),
                assumptions=(alone,) if kept else (),
            )

        return replace(second, read=read)


def prompter(policy: Policy) -> CascadePrompter:
    return CascadePrompter(policy)


def open_reader(policy: Policy, access: ModelAccess | None) -> Reader:
    from creditqc.readers.model.reader import ModelReader  # the client is slow to import

    return ModelReader(prompter(policy), access, plans_slowly=True)
