"""The templates, and the words and formats that they use. All that they print is escaped."""

import calendar
from datetime import datetime

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from creditqc.app import permissions, review
from creditqc.close.permissions import why_not_answer, why_not_explain
from creditqc.domain import money
from creditqc.domain.records import Decision
from creditqc.extractors import drawing
from creditqc.policy import rules, words
from creditqc.readers.arms import ARMS
from creditqc.store.queue import ORDER, PAGE
from creditqc.store.queue_filter import NOBODY, Show
from creditqc.web import addresses, downloads, reading_form, visit

DECISIONS = {Decision.ACCEPTED: "Accepted", Decision.SENT_BACK: "Sent back"}
SHOWS = {
    Show.WAITING: "Waiting",
    Show.ALL: "All memos",
    **{Show(decision): label for decision, label in DECISIONS.items()},
    Show.UNREAD: "Dismissed unread",
}


def render(template: str, status: int = 200, **values: object) -> HTMLResponse:
    values = visit.template_values() | values
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), status)


def compile_templates() -> None:
    """So that the first page is as quick as the rest."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


def _moment(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M %Z}"


def _instant(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M:%S %Z}"


def _month(month: str) -> str:
    year, number = month.split("-")
    return f"{calendar.month_name[int(number)]} {year}"


def _sentence(clause: str) -> str:
    return clause[:1].upper() + clause[1:] + "." * (not clause.endswith("."))


def _day(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d}"


def _spaced(name: str) -> str:
    return name.replace("-", " ").capitalize()


_TEMPLATES = Environment(
    loader=PackageLoader("creditqc.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "money": money.show,
    "plain": money.plain,
    "count": words.count,
    "number": "{:,}".format,
    "moment": _moment,
    "instant": _instant,
    "day": _day,
    "month": _month,
    "spaced": _spaced,
    "sentence": _sentence,
}
_TEMPLATES.globals |= {
    "ALL_RUNS": addresses.ALL_RUNS,
    "ORDER": ORDER,
    "can_be_drawn": drawing.can_be_drawn,
    "PAGE": PAGE,
    "NOBODY": NOBODY,
    "SHOWS": SHOWS,
    "DECISIONS": DECISIONS,
    "Decision": Decision,
    "FIGURES": {field: reading_form.LABELS[field] for field in review.FIGURES},
    "original_link": downloads.original_link,
    "STATUSES": words.STATUSES,
    "RULES": {rule.id: rule.title for rule in rules.RULES.values()},
    "VERDICTS": words.VERDICTS,
    "not_fully_checked": words.not_fully_checked,
    "why_status": words.why_status,
    "message_of": words.message_of,
    "line_outcomes": words.line_outcomes,
    "FINDINGS": words.FINDINGS,
    "CHANNELS": words.CHANNELS,
    "ARMS": ARMS,
    "queue_link": addresses.queue_link,
    "memo_link": addresses.memo_link,
    "run_link": addresses.run_link,
    "address": addresses.address,
    "why_not_review": permissions.why_not_review,
    "why_not_dismiss": permissions.why_not_dismiss,
    "why_not_decide": permissions.why_not_decide,
    "why_not_undo": permissions.why_not_undo,
    "why_not_explain": why_not_explain,
    "why_not_answer": why_not_answer,
}
