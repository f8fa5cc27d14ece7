"""The form in which a person confirms or corrects a reading: what it offers, and what it says."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from creditqc.app.review import FIGURES
from creditqc.domain.claims import Channel, Claim, Field, Reading, claims_on
from creditqc.domain.memo import CreditLine, Memo
from creditqc.domain.records import Record
from creditqc.errors import SetupError
from creditqc.policy import stated
from creditqc.policy.checks import State
from creditqc.policy.reasons import NetFormula
from creditqc.policy.result import LineResult
from creditqc.policy.stated.closing_day import closing_day
from creditqc.policy.terms import Terms

LABELS = {
    Field.PERIOD_END: "Closing date",
    Field.QUANTITY: "Units affected",
    Field.AMOUNT: "Sum agreed",
    Field.AGREED_PRICE: "Unit price agreed",
    Field.AVAILABILITY: "Availability, %",
    Field.SHARE: "Fee granted, %",
    Field.DAYS_DOWN: "Days without service",
}

# Words by which a rule says that it lacks what a reading can give.
_LACKED = {
    Field.PERIOD_END: "the period end",
    Field.AMOUNT: "the amount that the evidence states",
    Field.AGREED_PRICE: "the agreed price",
    Field.AVAILABILITY: "availability figure",
    Field.SHARE: "agreed percentage",
    Field.DAYS_DOWN: "outage's number of days",
}

# A lone comma before three digits could be either kind of separator, so it is refused.
_FIGURE = re.compile(r"[0-9]{1,15}(\.[0-9]{1,12}|,[0-9]{1,2})?")
_GROUPED = re.compile(r"[0-9]{1,3}([,. ])[0-9]{3}(\1[0-9]{3})*(?!\1)[.,][0-9]{2}")


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadingForm:
    choices: dict[str, str]  # each kind of evidence, with its name in the company's words
    as_coded: tuple[str, ...]  # the kinds that would bear out the line's reason
    labels: dict[Field, str]  # of the figures that it asks for
    filled: dict[Field, str]
    needed: frozenset[Field]  # a rule cannot be checked without these
    closing_date_is: str


def reading_form(
    terms: Terms, memo: Memo, line: CreditLine, judged: LineResult, earlier: Record | None
) -> ReadingForm:
    """`earlier` is a person's reading of these same attachments, which lapsed when the line
    changed. What they found written there is still written there."""
    coded = line.reason
    kinds = terms.supported_by.get(coded or "", ())
    reasons = [terms.reasons[name] for name in terms.reasons if name in (coded, judged.reason)]
    used = {field for reason in reasons for field in reason.figures_needed}
    labels = {field: label for field, label in LABELS.items() if field in (*FIGURES, *used)}
    filled = _prefilled(judged)
    if Field.QUANTITY in filled:  # which a ledger may write as 6.00000
        filled[Field.QUANTITY] = _text(Decimal(filled[Field.QUANTITY]).normalize())
    if Field.PERIOD_END in filled and not judged.reading:
        last_day = _last_day(terms, memo, line, judged, filled.pop(Field.PERIOD_END))
        filled |= {Field.PERIOD_END: str(last_day)} if last_day else {}
    remembered = earlier.figures if earlier and not judged.reading else {}
    lacked = " ".join(check.detail for check in judged.checks if check.state is State.UNKNOWN)
    return ReadingForm(
        choices={kind: _named(kind, terms) for kind in (*kinds, *terms.kinds_of_evidence)},
        as_coded=(coded,) if coded and coded in kinds else kinds,
        labels=labels,
        filled=filled | {f: remembered[f] for f in labels if f in remembered},
        needed=frozenset(field for field, words in _LACKED.items() if words in lacked),
        closing_date_is=_closing_date_is([reason.net for reason in reasons]),
    )


def _named(kind: str, terms: Terms) -> str:
    """Reasons that rest on one kind are one choice: to show one of them is to show them all."""
    own = [name for name, kinds in terms.supported_by.items() if kind in kinds and name != kind]
    codes = f" ({', '.join(sorted(own))})" if own else ""
    return f"{kind}{codes}".replace("-", " ").capitalize()


def _closing_date_is(formulas: Collection[NetFormula]) -> str:
    if any(formula.is_prorated for formula in formulas):
        return "the last day of service: the day before, if it gives the first unused day"
    if NetFormula.DIFFERENCE in formulas:
        return "a day on which the agreed price applied: in the period billed, if there is one"
    return "the day of the event, or the last day of the period that is credited"


def _prefilled(judged: LineResult) -> dict[Field, str]:
    """Only what was read in the attachments. The line's own columns are what is being checked: to
    offer those would let one key clear a credit that nobody has compared with its evidence."""
    found = {
        field: values
        for field in LABELS
        if (values := {claim.value for claim in claims_on(field, judged.claims) if claim.value})
    }
    # Where there are several of these, only a person can say which is meant.
    filled = {f: min(found[f]) for f in stated.FIELDS if len(found.get(f, ())) == 1}
    if reading := judged.as_judged:
        read = {field: getattr(reading, field) for field in (Field.REASON, *FIGURES)}
        return filled | {field: _text(value) for field, value in read.items() if value is not None}
    return filled | {f: _most_cautious(f, found[f]) for f in FIGURES if f in found}


def _last_day(
    terms: Terms, memo: Memo, line: CreditLine, judged: LineResult, found: str
) -> date | None:
    """A person's date is taken as the last day of service, so one that was found in an unread text
    is offered as the rules would take it: "from 16 October" is the 15th."""
    claim = next(one for one in claims_on(Field.PERIOD_END, judged.claims) if one.value == found)
    reading = Reading(
        reason=line.reason or "",
        period_end=date.fromisoformat(found),
        date_quote=claim.quote,
        channel=Channel.LOCAL,
        claims=(claim,),
    )
    reason, undated = terms.reasons.get(line.reason or ""), replace(line, period_end=None)
    return closing_day(undated, memo.attachments_of(line), terms, reason, reading)[0]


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
