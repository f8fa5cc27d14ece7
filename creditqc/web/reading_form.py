"""The form in which a person confirms or corrects a reading: what it offers, and what it says."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from creditqc.domain.claims import Claim, Field, claims_on
from creditqc.domain.records import Record
from creditqc.errors import SetupError
from creditqc.policy.checks import State
from creditqc.policy.result import LineResult
from creditqc.policy.terms import Terms

LABELS = {
    Field.PERIOD_END: "Closing date",
    Field.QUANTITY: "Units affected",
    Field.AMOUNT: "Sum agreed",
    Field.AGREED_PRICE: "Unit price agreed",
}

# What a rule says that it lacks, where a reading can give it.
_LACKED = {
    "the period end": Field.PERIOD_END,
    "the agreed price": Field.AGREED_PRICE,
    "the amount that the evidence states": Field.AMOUNT,
}

# A lone comma before three digits could be either kind of separator, so it is refused.
_FIGURE = re.compile(r"[0-9]{1,15}(\.[0-9]{1,12}|,[0-9]{1,2})?")
_GROUPED = re.compile(r"[0-9]{1,3}([,. ])[0-9]{3}(\1[0-9]{3})*(?!\1)[.,][0-9]{2}")


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadingForm:
    choices: dict[str, str]  # each kind of evidence, with its name in the company's words
    as_coded: tuple[str, ...]  # the kinds that would bear out the line's reason
    filled: dict[Field, str]
    needed: frozenset[Field]  # a rule cannot be checked without these


def reading_form(
    terms: Terms, coded: str | None, judged: LineResult, earlier: Record | None
) -> ReadingForm:
    """`earlier` is a person's reading of these same attachments, which lapsed when the line
    changed. What they found written there is still written there."""
    kinds = terms.supported_by.get(coded or "", ())
    choices = {kind: _named(kind, coded, terms) for kind in (*kinds, *terms.kinds_of_evidence)}
    lacked = (check.detail for check in judged.checks if check.state is State.UNKNOWN)
    remembered = earlier.figures if earlier and not judged.reading else {}
    return ReadingForm(
        choices=choices,
        as_coded=(coded,) if coded and coded in kinds else kinds,
        filled=_prefilled(judged) | {Field(name): value for name, value in remembered.items()},
        needed=frozenset(_LACKED[detail] for detail in lacked if detail in _LACKED),
    )


def _named(kind: str, coded: str | None, terms: Terms) -> str:
    """Reasons that rest on one kind are one choice: to show one of them is to show them all."""
    own = [name for name, kinds in terms.supported_by.items() if kind in kinds and name != kind]
    own.sort(key=lambda name: name != coded)
    if own and coded != kind:
        return f"{' or '.join(own)} ({kind})".replace("-", " ").capitalize()
    return " or ".join([kind, *own]).replace("-", " ").capitalize()


def _prefilled(judged: LineResult) -> dict[Field, str]:
    """Only what was read in the attachments. The line's own columns are what is being checked: to
    offer those would let one key clear a credit that nobody has compared with its evidence."""
    if reading := judged.reading:
        read = {field: getattr(reading, field) for field in (Field.REASON, *LABELS)}
        return {field: _text(value) for field, value in read.items() if value is not None}
    filled = {}
    for field in LABELS:
        if values := {claim.value for claim in claims_on(field, judged.claims) if claim.value}:
            filled[field] = _most_cautious(field, values)
    return filled


def claims_of(reason: str, typed: Mapping[Field, str], filled: Collection[str]) -> Iterator[Claim]:
    """A box that came filled and was emptied says that the attachment names no such thing."""
    yield Claim(Field.REASON, reason)
    for field, text in typed.items():
        if text.strip():
            yield Claim(field, _value(field, text.strip()))
        elif field in filled:
            yield Claim(field, None)


def _text(value: object) -> str:
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def _most_cautious(field: Field, values: set[str]) -> str:
    """As a reader would choose among several."""
    if field is Field.PERIOD_END:
        return max(values)
    return (max if field is Field.AGREED_PRICE else min)(values, key=Decimal)


def _value(field: Field, text: str) -> str:
    if field is Field.PERIOD_END:
        try:
            return str(date.fromisoformat(text))
        except ValueError:
            raise SetupError(f"{LABELS[field]} takes a date such as 2026-06-30.") from None
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _FIGURE.fullmatch(text):
        raise SetupError(
            f"{LABELS[field]} takes a plain number such as 1234.50, with no sign or currency."
        )
    return text.replace(",", ".")
