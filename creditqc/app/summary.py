"""What a controller needs from a check or a run, gathered in one pass over its results."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby

from creditqc.domain.money import from_minor
from creditqc.policy.checks import State
from creditqc.policy.result import Finding, Kind, LineResult, Result, Status
from creditqc.policy.rules import EVIDENCE, INVOICE, NET, TAX, TIER
from creditqc.policy.totals import Totals, control_totals, tally_of
from creditqc.policy.words import not_fully_checked

# A cause with more than this share of the lines is more likely the set-up than the memos.
COMMON = 5  # one in

_GIVE_IN_POLICY = "Add the column to the export, or give the figure in your policy's [schedule]."
_NO_PERIOD_END = (
    "That is the closing day, when the matter ended. An attachment or a column gives it. For a "
    'reason whose evidence need give no day, set closing_day = "optional" in your policy. For one '
    'that may be credited at any time, set period = "any".'
)
_READ_THEM = "After a run, confirm each with one key in `creditqc board`, or try another --reader."
_REMEDIES = {
    "the restocking deduction": _GIVE_IN_POLICY,
    "the service-credit rate": _GIVE_IN_POLICY,
    "the goodwill cap": _GIVE_IN_POLICY,
    "the period end": _NO_PERIOD_END,
}


@dataclass(frozen=True, slots=True)
class HeldLine:
    memo: str | None
    customer: str | None
    currency: str | None
    line: LineResult


@dataclass(slots=True)
class Summary:
    totals: Totals = field(default_factory=lambda: control_totals([]))
    lines: int = 0
    held: list[HeldLine] = field(default_factory=list)  # the largest amount first, by currency
    findings: list[tuple[str | None, Finding]] = field(default_factory=list)  # open ones
    dismissed: int = 0
    not_fully_checked: int = 0  # memos, among the clear
    awaiting: Counter[str] = field(default_factory=Counter)  # memos, by the tier that must approve
    unchecked: list[Result] = field(default_factory=list)
    out_of_scope: set[str] = field(default_factory=set)
    causes: Counter[tuple[str, str]] = field(default_factory=Counter)  # (cause, remedy)

    def largest(self, most: int) -> list[HeldLine]:
        """The largest held lines, with an even share for each currency if all cannot be shown."""
        if len(self.held) <= most:
            return self.held
        by_currency = [list(lines) for _, lines in groupby(self.held, lambda held: held.currency)]
        return [held for lines in by_currency for held in lines[: max(1, most // len(by_currency))]]

    @property
    def common_causes(self) -> list[str]:
        """Each cause that holds or flags over a fifth of the lines, with its remedy."""
        by_remedy: dict[tuple[int, str], list[str]] = {}
        for (cause, remedy), lines in self.causes.most_common():
            if lines * COMMON > self.lines:
                by_remedy.setdefault((lines, remedy), []).append(cause)
        return [
            f"{lines:,} of {self.lines:,} lines: {_joined(causes)}. {remedy}"
            for (lines, remedy), causes in by_remedy.items()
        ]


def summarize(results: Iterable[Result]) -> Summary:
    summary = Summary()
    summary.totals = control_totals(tally_of(_note(result, summary)) for result in results)
    summary.held.sort(
        key=lambda held: (held.currency or "", -abs(held.line.amount_at_issue or Decimal(0)))
    )
    return summary


def _note(result: Result, summary: Summary) -> Result:
    summary.lines += len(result.lines)
    summary.awaiting.update([result.awaits_tier] if result.awaits_tier else [])
    summary.out_of_scope.update(result.out_of_scope)
    if result.status is Status.UNCHECKED:
        summary.unchecked.append(result)
    still_open = result.open_findings
    summary.findings += [(result.memo, finding) for finding in still_open]
    summary.dismissed += len(result.findings) - len(still_open)
    summary.not_fully_checked += not_fully_checked(result)
    lacks_facts = any(finding.kind is Kind.MISSING_FACT for finding in still_open)
    for line in result.lines:
        if line.held:
            summary.held.append(HeldLine(result.memo, result.customer, result.currency, line))
            summary.causes.update(_why_held(line, result.currency))
        if lacks_facts:
            summary.causes.update(set(_what_is_lacking(line)))
    if result.error is None and (
        unread := sum(finding.kind is Kind.UNREAD for finding in still_open)
    ):
        summary.causes["the attachment was not read", _READ_THEM] += unread
    return result


def _why_held(line: LineResult, currency: str | None) -> Iterator[tuple[str, str]]:
    breaches = [check for check in line.checks if check.breached]
    first, unit = breaches[0], from_minor(1, currency)
    if first.rule == INVOICE.id and first.state is State.DISPUTED and not first.found:
        yield "held because the invoice is too old", "The limit is `within_days` in your policy."
    elif first.rule == INVOICE.id and first.state is State.DISPUTED:
        remedy = f'If you credit such invoices, add "{first.found}" to `creditable` in your policy.'
        yield f"held because the invoice is {first.found}", remedy
    elif first.rule == INVOICE.id and line.invoice:
        remedy = "Export the invoices from further back, so that every one credited is there."
        yield "held because the invoice is not in the file", remedy
    elif first.rule == INVOICE.id:
        remedy = "Have the export fill in the invoice and invoice line that each one credits."
        yield "held because they name no invoice", remedy
    elif first.rule == EVIDENCE.id and first.state is State.ABSENT:
        remedy = "Supply the attachments or, if they are checked elsewhere, put C-3 and C-5 "
        yield (
            "held because the attachment is not there",
            remedy + "in your policy's `out_of_scope`.",
        )
    elif first.rule == TIER.id and first.state is State.ABSENT:
        remedy = 'If you check before anyone signs, set unapproved = "route" in your policy.'
        yield "held because they name no approver", remedy
    elif all(
        breach.rule in (NET.id, TAX.id) and abs(Decimal(breach.found or 0)) == unit
        for breach in breaches
    ):
        remedy = 'If your system rounds to nearest, set rounding = "half-up" or tolerance = 1'
        yield "held for a single minor unit", remedy + " in your policy."


def _what_is_lacking(line: LineResult) -> Iterator[tuple[str, str]]:
    usual = (
        "Add the column to the export, or name it in --mapping; or put a rule that is checked "
        "elsewhere in your policy's `out_of_scope`."
    )
    for check in line.checks:
        if check.state is State.UNKNOWN:
            ceilings = "Give that currency's [ceilings] in your policy."
            remedy = ceilings if check.detail.startswith("tier ceilings") else usual
            yield f"{_LACKS}{check.detail}", _REMEDIES.get(check.detail, remedy)


_LACKS = "the input lacks "


def _joined(causes: list[str]) -> str:
    return ", ".join([causes[0], *(cause.removeprefix(_LACKS) for cause in causes[1:])])
