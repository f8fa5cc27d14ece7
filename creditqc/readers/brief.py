"""What a reader is shown of a memo, and how its answers are tied back to the attachments."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from creditqc.domain.claims import Channel, Reading, Statement, Unsure
from creditqc.domain.memo import Attachment, CreditLine, Memo
from creditqc.domain.records import NO_RECORDS, Mark, Records, basis
from creditqc.policy.combine import combine, customer_of, names_the_seller
from creditqc.readers.legibility import smudged_figure
from creditqc.readers.question import Question, Span
from creditqc.readers.receipt import Excerpt, Excluded, Exclusion, ReaderOutput, Seen

MOST_CHARACTERS = 100_000  # about forty pages
_OVERLAP = 400  # characters, so that no sentence is known only as two halves

_MARKED = {
    Mark.WRONG: Excluded.MARKED_WRONG,
    Mark.OUTDATED: Excluded.OUTDATED,
    Mark.PRIVATE: Excluded.PRIVATE,
}


@dataclass(frozen=True, slots=True)
class Piece:
    """One attachment of one line, or a part of a long one, as it is put to the reader."""

    line: int
    attachment: Attachment
    span: Span
    question: Question

    def place(self, answer: Statement | Unsure) -> Statement | Unsure:
        """The answer, with each claim tied to its attachment and counted from the start of it."""
        name, offset = self.attachment.id, self.span[0]
        claims = tuple(
            replace(claim, attachment=name, start=claim.start + offset, end=claim.end + offset)
            for claim in answer.claims
            if not names_the_seller(claim, self.question.customer, self.question.our_names)
        )
        placed = replace(answer, claims=claims)
        if isinstance(placed, Statement) and (why := smudged_figure(self.attachment, placed)):
            return Unsure(why)
        return placed


@dataclass(frozen=True, slots=True)
class Brief:
    memo: Memo
    pieces: tuple[Piece, ...]
    settled: dict[int, Reading | Unsure]  # lines that are not put to the reader
    exclusions: tuple[Exclusion, ...]

    @property
    def questions(self) -> list[Question]:
        """Each once, though several lines may rest on one attachment."""
        return list(dict.fromkeys(piece.question for piece in self.pieces))

    def only(self, lines: Collection[int]) -> "Brief":
        return replace(self, pieces=tuple(piece for piece in self.pieces if piece.line in lines))

    def read(self, answers: Sequence[Statement | Unsure], channel: Channel) -> ReaderOutput:
        """Put together the reader's answers, one for each question."""
        answer_to = dict(zip(self.questions, answers, strict=True))
        return self.read_each([answer_to[piece.question] for piece in self.pieces], channel)

    def read_each(self, answers: Sequence[Statement | Unsure], channel: Channel) -> ReaderOutput:
        """The same, with one answer for each piece."""
        by_line: dict[int, list[Statement | Unsure]] = {}
        evidence = []
        for piece, given in zip(self.pieces, answers, strict=True):
            answer = piece.place(given)
            confidence = answer.confidence if isinstance(answer, Statement) else None
            evidence.append(Seen(piece.line, Excerpt.of(piece.attachment, *piece.span), confidence))
            by_line.setdefault(piece.line, []).append(answer)
        readings = {
            line.number: combine(self.memo, line, by_line[line.number], channel)
            for line in self.memo.lines
            if line.number in by_line
        }
        return ReaderOutput(
            readings=readings | self.settled, evidence=tuple(evidence), exclusions=self.exclusions
        )


def brief(
    memo: Memo,
    records: Records = NO_RECORDS,
    longest: int = MOST_CHARACTERS,
    our_names: tuple[str, ...] = (),
) -> Brief:
    """`longest` is the most characters that the reader takes at once. Nothing is left out: a longer
    attachment is put to it in pieces."""
    exclusions = [*_steering(memo), *marked(memo, records), *_unnamed(memo)]
    memo = records.log(memo)
    settled = withheld(memo, records)
    pieces = [
        Piece(line.number, attachment, span, question_for(memo, line, attachment, span, our_names))
        for line in memo.lines
        if line.number not in settled
        for attachment in memo.attachments_of(line)
        if attachment.text.strip()
        for span in _spans(attachment.text, longest)
    ]
    return Brief(memo, tuple(pieces), settled, tuple(dict.fromkeys(exclusions)))


def question_for(
    memo: Memo,
    line: CreditLine,
    attachment: Attachment,
    span: Span,
    our_names: tuple[str, ...] = (),
) -> Question:
    invoice, billed = memo.invoice_of(line), memo.billed(line)
    return Question(
        text=attachment.text[slice(*span)],
        invoice=line.invoice,
        invoice_number=invoice.number if invoice else None,
        issued=invoice.issued if invoice else None,
        period=memo.period_of(line),
        customer=customer_of(memo, line),
        item=billed[0].item if billed else line.item,
        is_from_a_picture=bool(attachment.ocr),
        other_invoices=tuple(other.id for other in memo.invoices if other is not invoice),
        our_names=our_names,
    )


def withheld(memo: Memo, records: Records) -> dict[int, Reading | Unsure]:
    """The lines with an attachment that no reader may or can be shown."""
    settled: dict[int, Reading | Unsure] = {}
    for line in memo.lines:
        attachments = memo.attachments_of(line)
        # A photograph with no writing says nothing, which matters only if it is all that there is.
        if attachments and not any(attachment.text.strip() for attachment in attachments):
            settled[line.number] = Unsure(f"{attachments[0].id} has no text")
        for attachment in attachments:
            if attachment.id in records.marks:
                kept = records.kept.get(basis(memo, line))
                reused = kept and replace(kept, channel=Channel.REUSED)
                settled[line.number] = reused or Unsure(f"{attachment.id} is marked private")
            elif why := _unreadable(attachment):
                settled[line.number] = Unsure(why)
    return settled


def marked(memo: Memo, records: Records) -> Iterator[Exclusion]:
    for attachment in memo.attachments:
        for mark in sorted(records.marks.get(attachment.id, ())):
            yield Exclusion(_MARKED[mark], f"attachment {attachment.id}", Excerpt.of(attachment))


def _unreadable(attachment: Attachment) -> str | None:
    if len(attachment.text) > MOST_CHARACTERS:
        return f"{attachment.id} is longer than {MOST_CHARACTERS:,} characters"
    return attachment.problem


def _steering(memo: Memo) -> Iterator[Exclusion]:
    yield Exclusion(Excluded.POLICY, "the coded reasons and the amounts")
    if memo.notes:
        yield Exclusion(Excluded.POLICY, "the memo's note")


def _unnamed(memo: Memo) -> Iterator[Exclusion]:
    named = {name for line in memo.lines for name in line.evidence or ()}
    for attachment in memo.attachments:
        if attachment.id not in named:
            what = f"attachment {attachment.id}"
            yield Exclusion(Excluded.LOW_RELEVANCE, what, Excerpt.of(attachment))


def _spans(text: str, longest: int) -> Iterator[Span]:
    start = 0
    while len(text) - start > longest:
        breaks = (text.rfind(mark, start + longest // 2, start + longest) for mark in "\n ")
        end = next((at for at in breaks if at > 0), start + longest)
        yield start, end
        start = max(text.find(" ", end - _OVERLAP, end), end - _OVERLAP)
    yield start, len(text)
