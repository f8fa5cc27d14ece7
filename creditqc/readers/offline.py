"""A reader made of a function that answers questions about attachments on this machine."""

import asyncio
from dataclasses import dataclass, replace

from creditqc.domain.claims import REFUSAL, Channel, Grounds, Reading, Unsure
from creditqc.domain.memo import CreditLine
from creditqc.policy.terms import Policy, Terms
from creditqc.readers.brief import brief
from creditqc.readers.question import Offline
from creditqc.readers.reader import Assignment
from creditqc.readers.receipt import ReaderOutput


@dataclass(frozen=True, slots=True)
class OfflineReader:
    answer: Offline
    channel: Channel = Channel.KEYWORDS
    policy: Policy | None = None
    model: None = None
    prompt_hash: None = None

    async def read(self, assignment: Assignment) -> ReaderOutput:
        return await asyncio.to_thread(self._read, assignment)

    async def close(self) -> None:
        """It holds nothing open."""

    def _read(self, assignment: Assignment) -> ReaderOutput:
        memo = assignment.memo
        terms = self.policy.on(memo.memo_date) if self.policy else None
        shown = brief(memo, assignment.records, our_names=terms.our_names if terms else ())
        output = shown.read(self.answer(shown.questions), self.channel)
        if terms is None:
            return output
        readings = dict(output.readings)
        for line in memo.lines:
            reading = readings.get(line.number)
            if isinstance(reading, Reading) and self._cannot_dispute(line, reading, terms):
                why = f"the {self.channel} reader does not know what evidence {line.reason} needs"
                readings[line.number] = Unsure(why, reading.claims)
        return replace(output, readings=readings)

    def _cannot_dispute(self, line: CreditLine, reading: Reading, terms: Terms) -> bool:
        """A reader that has never met a company's own kind takes it for the nearest that it
        knows, and that must not hold the line. A refusal is a refusal whatever the kind."""
        supporting = terms.supported_by.get(line.reason or "", ())
        known = any(kind in tuple(Grounds) for kind in supporting)
        refused = any(claim.value == REFUSAL for claim in reading.claims)
        own = reading.channel is self.channel
        return own and bool(supporting) and not (known or refused or reading.reason in supporting)
