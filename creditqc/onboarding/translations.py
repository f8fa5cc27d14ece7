"""The export's own words for currencies, statuses and reasons, each with a guess at ours."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from creditqc.domain.memo import Memo
from creditqc.domain.money import SIGNS
from creditqc.importers.values.words import read_currency, slug
from creditqc.onboarding.mapping_draft import MappingDraft, Translation
from creditqc.onboarding.vocabulary import translation
from creditqc.policy.words import count

_OUR_STATUSES = ("open", "part-paid", "paid", "cancelled")
_TWO_CODES = re.compile(r"\w+(-?[/+&,]-?\w+)+")  # and not a name such as "Damaged in transit / DOA"
_CURRENCIES = {"usa": "USD", **SIGNS}


def odd_currencies(mapping: MappingDraft) -> Iterator[tuple[str, Translation]]:
    for columns in mapping.tables:
        for word in columns.sheet.values.get(columns.header("currency") or "", ()):
            try:
                read_currency(word)
            except ValueError:
                code = _CURRENCIES.get(slug(word), "")
                yield word, Translation(code, "guess" if code else "fill it in", applies=bool(code))


def statuses(memos: list[Memo]) -> Iterator[tuple[str, Translation]]:
    invoices = {invoice.id: invoice.status for memo in memos for invoice in memo.invoices}
    for status, number in Counter(filter(None, invoices.values())).most_common():
        if status in _OUR_STATUSES:
            yield status, Translation(status, f"on {count(number, 'invoice')}", applies=False)
        elif ours := translation("status", status):
            yield status, Translation(ours, f"guess; on {count(number, 'invoice')}")
        else:
            yield status, Translation(status, f"on {count(number, 'invoice')}; translate it")


def reasons(
    memos: list[Memo], codes: dict[str, str | None], known: Collection[str]
) -> Iterator[tuple[str, Translation]]:
    coded = Counter(line.reason for memo in memos for line in memo.lines if line.reason)
    as_read = {reason: reason if reason in known else None for reason in coded}
    for code, ours in (as_read | codes).items():
        seen = f"on {count(coded[code], 'line')}" if code in coded else "in the export"
        if ours:
            yield code, Translation(ours, seen, applies=False)
        elif _TWO_CODES.fullmatch(code):
            yield code, Translation("", f"{seen}; if it is two reasons, give each line its own")
        elif guess := translation("reason", code):
            yield code, Translation(guess, f"guess; {seen}")
        elif guess := by_descriptions(code, memos):
            yield code, Translation(guess, f"guess from its lines' descriptions; {seen}")
        else:
            yield code, Translation("", f"{seen}; translate it")


def by_descriptions(code: str, memos: Sequence[Memo]) -> str | None:
    """The reason that most of the code's lines speak of."""
    votes = Counter(
        translation("reason", slug(f"{line.item} {memo.notes}"))
        for memo in memos
        for line in memo.lines
        if line.reason == code
    )
    return next((reason for reason, n in votes.items() if reason and 2 * n > votes.total()), None)
