"""The pack's pages. They hold no script, load nothing from elsewhere, and escape all they print."""

from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from creditqc.close.pack import paths
from creditqc.close.questions import TITLES
from creditqc.domain import money
from creditqc.policy import words
from creditqc.policy.checks import Check
from creditqc.policy.result import Status
from creditqc.policy.rules import RULES
from creditqc.version import VERSION


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def stylesheet() -> bytes:
    return (files("creditqc.close.pack") / "templates" / "pack.css").read_bytes()


def _moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def _checks(checks: Iterable[Check]) -> str:
    return "; ".join(
        [f"{RULES[check.rule].title} ({check.rule}): {check.state}" for check in checks]
    )


_TEMPLATES = Environment(
    loader=PackageLoader("creditqc.close.pack"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "money": lambda amount, currency: "" if amount is None else money.show(amount, currency),
    "plain": money.plain,
    "count": words.count,
    "number": "{:,}".format,
    "moment": _moment,
    "checks": _checks,
    "decoded": lambda body: body.decode(errors="replace"),
}
_TEMPLATES.globals |= {
    "VERSION": VERSION,
    "Status": Status,
    "STATUSES": words.STATUSES,
    "NOT_FULLY_CHECKED": words.NOT_FULLY_CHECKED,
    "not_fully_checked": words.not_fully_checked,
    "status_of": words.status_of,
    "VERDICTS": words.VERDICTS,
    "message_of": words.message_of,
    "line_outcomes": words.line_outcomes,
    "FINDINGS": words.FINDINGS,
    "TITLES": TITLES,
    "memo_path": paths.memo_path,
    "reply_path": paths.reply_path,
    "policy_path": paths.policy_path,
}
