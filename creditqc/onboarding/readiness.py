"""Which rules an export lets creditqc check, and what would unlock the others."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from creditqc.domain.memo import Memo
from creditqc.policy.checks import State
from creditqc.policy.result import Result
from creditqc.policy.rules import INVOICE, RULES

_NAME_THE_CURRENCY = 'Export the currency, or put currency = "USD" or the like in the mapping.'
# By words in the name of the fact that is lacking. The first that fits is given.
_REMEDIES = {
    "goods_days": "For goods, set goods_days in the policy. Otherwise export the service period.",
    "a known currency": _NAME_THE_CURRENCY,
    "invoice's status": 'Export the invoices\' status, or set creditable = "any" in the policy.',
    "attachment": "Put the evidence in attachments/, with its memo's number in its name.",
    "restocking": "Set restocking_pct under [schedule] in the policy.",
    "service-credit": "Set service_credit_pct under [schedule] in the policy.",
    "goodwill cap": "Set goodwill_cap under [schedule] in the policy.",
    "reason's cap": "Give the reason a cap in that currency in the policy.",
    "ceilings": "Give that currency its [ceilings] in the policy.",
    "approver's tier": (
        "Name the approver's column as approved_by in the mapping, or give it in extras.csv. "
        "Then list the [[approvers]] in the policy."
    ),
    "reason": "Give reason in extras.csv, or translate the export's own in the mapping.",
    "period end|agreed price|evidence states": "`creditqc check` looks for it in the attachments.",
    "one invoice line": "Give invoice_line or sku in extras.csv.",
    "an invoice": "Export the invoices that the credits name, in the same currency.",
}
_NAME_THE_ISSUER = (
    "Nobody can be caught approving their own, and sent-back memos are listed under no name. "
    "Export who raised each memo, or give it in extras.csv, as issued_by."
)
_OTHERWISE = "Add it to the export, or name its column in the mapping."


@dataclass(frozen=True, slots=True)
class RuleReadiness:
    id: str
    title: str
    checked: int  # lines
    lines: int
    lacks: str  # on most of the others
    remedy: str

    @property
    def never(self) -> bool:
        return self.checked == 0


def gaps_in(memos: Sequence[Memo]) -> Iterator[str]:
    """What memos lack that the table of rules does not show."""
    live = [memo for memo in memos if not memo.void]
    for fact, lacking, remedy in (
        ("currency", sum(not memo.currency for memo in live), _NAME_THE_CURRENCY),
        ("attachment", sum(not memo.attachments for memo in live), _REMEDIES["attachment"]),
        ("issuer", sum(not memo.issued_by for memo in live), _NAME_THE_ISSUER),
    ):
        if lacking:
            yield f"With no {fact}: {lacking:,}. {remedy}"


def readiness(results: Sequence[Result]) -> list[RuleReadiness]:
    """A line whose invoice cannot be credited is held for that, whatever else is known of it."""
    lines = [line for result in results for line in result.lines]
    going_on = [line for line in lines if line.verdict != INVOICE.verdict] or lines
    found = []
    for rule in RULES.values():
        relevant = lines if rule is INVOICE else going_on
        checks = [check for line in relevant for check in line.checks if check.rule == rule.id]
        unknown = Counter(check.detail for check in checks if check.state is State.UNKNOWN)
        lacks = unknown.most_common(1)[0][0] if unknown else ""
        remedy = _remedy(lacks) if unknown else ""
        checked = len(checks) - unknown.total()
        found.append(RuleReadiness(rule.id, rule.title, checked, len(checks), lacks, remedy))
    return found


def _remedy(lacks: str) -> str:
    fitting = (remedy for words, remedy in _REMEDIES.items() if re.search(words, lacks))
    return next(fitting, _OTHERWISE)
