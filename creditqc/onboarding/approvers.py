"""Guess the column of approvers where no header tells, as when it is a spare analysis code."""

import re
from collections.abc import Sequence

from creditqc.onboarding.columns import Columns
from creditqc.onboarding.vocabulary import likeness, plain_words

_MOST_PEOPLE = 12
_NAME = re.compile(r"(?:[^\W\d_]+(?:['\u2019-][^\W\d_]+)*(?:\. ?|,? |$)){2,4}")
_NO_PERSON = re.compile(
    r"\b(?:ltd|limited|inc|llc|plc|gmbh|co|group|north|south|east|west|office|sales|services?"
    r"|support|team|item|goods|credit|standard|approved|approval|pending|not)\b"
)
_TELLS = re.compile(
    r"\b(?:by|contact|customer|buyer|attention|sales\w*|rep|owner|driver|engineer|technician"
    r"|carrier|warehouse|location|site|branch|city|country|region|department|type|status|terms)\b"
)


def guess_approver(tables: Sequence[Columns]) -> None:
    """The one column of the credits that holds a few people's names. People who are on the
    invoices too are more likely to have sold the goods than to have approved the credit."""
    if any("approved_by" in columns.guesses for columns in tables):
        return
    credited, billed = tables[:2]
    sheet = credited.sheet

    def holds_approvers(header: str) -> bool:
        names = sheet.values[header]
        return (
            not _TELLS.search(plain_words(header))
            and likeness(header, "salesperson", "credits") is None
            and len(names) <= min(_MOST_PEOPLE, len(sheet.rows) // 2)
            and sheet.mostly(header, _is_a_name)
            and credited.is_of_heading(header) is not False
            and not set(names).intersection(billed.sheet.values.get(header, ()))
        )

    if len(found := list(filter(holds_approvers, credited.free))) == 1:
        credited.take("approved_by", found)


def _is_a_name(text: str) -> bool:
    is_capitalised = text[0].isupper() and text.split()[-1][0].isupper()
    return is_capitalised and bool(_NAME.fullmatch(text)) and not _NO_PERSON.search(text.casefold())
