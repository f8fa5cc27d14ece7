"""Whether a price or an exemption was in force when the invoice was issued."""

import re
from collections.abc import Mapping
from datetime import date, timedelta

from creditqc.readers.dates import Mention
from creditqc.readers.question import Question

ORDER_TO_INVOICE = timedelta(14)  # an offer's last day is for the order
_UNTIL = re.compile(
    r"(?i)\b(?:until|till|through|valid to|(?:placed|received|order(?:s|ed)?) by"
    r"|(?:expir|laps)\w+(?: on| date)?|ends(?: on)?):?\s\Z"
)
_FROM = re.compile(r"(?i)\b(?:from|effective|start(?:s|ing)(?: on| with)?):?\s\Z")
_VALID_FOR = re.compile(r"(?i)\bvalid (?:for )?(\d{1,3}) days")


def out_of_force(question: Question, days: Mapping[Mention, set[date]]) -> str | None:
    """Why it may have ended before the invoice, or begun after it. `days`: what each date means."""
    text, period = question.text, question.period
    first, last = (period.start, period.end) if period else (question.issued, question.issued)
    exact = {dated: meant for dated, meant in days.items() if meant and not dated.vague}
    if not (first and last and exact):
        return None

    def after(words: re.Pattern[str]) -> list[Mention]:
        return [one for one in exact if words.search(text, max(0, one.start - 40), one.start)]

    ends = {max(exact[dated]): text[dated.start : dated.end] for dated in after(_UNTIL)}
    if valid := _VALID_FOR.search(text):
        quoted = min(exact, key=lambda dated: abs(dated.start - valid.start()))
        ends[max(exact[quoted]) + timedelta(int(valid[1]))] = valid[0]
    if ends and max(ends) < first - ORDER_TO_INVOICE:
        return f'"{ends[max(ends)]}" may mean that it had lapsed before the invoice'
    starts = {min(exact[dated]): text[dated.start : dated.end] for dated in after(_FROM)}
    if starts and min(starts) > last:
        return f'it may apply only from "{starts[min(starts)]}"'
    return None
