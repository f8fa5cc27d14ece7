"""The text of a first policy, from what the export shows, with each guess marked."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

from creditqc.domain.memo import Invoice, Memo
from creditqc.domain.money import Rounding, show, to_money
from creditqc.importers.pricing import billed_net, priced
from creditqc.onboarding.reason_forms import reason_forms
from creditqc.policy.terms import Terms
from creditqc.policy.words import count

_OPENING = """\
# Your credit policy, drafted by `creditqc init`. Go through it beside your company's own:
#   - correct each line that is marked `guess`;
#   - to use a line that starts with #, take the # off and put in your figure.
# `creditqc policy` prints the default, with every key explained.
id = "OUR-POLICY"

# Set this to true when you are through. Until then no memo is clear.
confirmed = false"""
_OUR_NAMES = "# Your company's names and brands, so that the reader takes none for a customer's."
_CENTS = """\
tolerance = 1  # guess: a cent is forgiven, as when tax is rounded on the whole document
# round_each_unit = true  # if you round the credit for one unit, and then multiply"""
_TIME_LIMIT = """\
# within_days = 90  # fill in, if a memo must be dated within so many days of its invoice
# within_service_period = true  # if it may also come at any time in the period that was billed"""
_GOODS = """\
# Goods have no service period. What a credit is for must happen within so many days of the invoice.
goods_days = 90  # guess"""
_EFFECTIVE = """\
# Is the 16th credited when a plan is "cancelled effective 16 October"? If not, put "last-day".
# effective_date = "first-unused-day"  # fill in, if you credit unused days"""
_CEILINGS_ON = (
    'ceilings_on = "memo"  # guess: approval limits are on a memo\'s total, not each "line"'
)


def draft_policy(
    memos: Sequence[Memo], default: Terms, unchecked: Collection[str] = (), us: str | None = None
) -> str:
    """`unchecked` are the rules that the export gives no way to check."""
    invoices = list({invoice.id: invoice for memo in memos for invoice in memo.invoices}.values())
    currencies = Counter(memo.currency for memo in memos if memo.currency)
    by_use = [code for code, _ in currencies.most_common()] or ["USD"]
    has_goods = any(line.period is None for invoice in invoices for line in invoice.lines)
    blocks = [
        _OPENING,
        _our_names(us),
        f"{_rounding(invoices)}\n{_CENTS}",
        _creditable(invoices, default),
        _TIME_LIMIT,
        _GOODS if has_goods else "",
        _EFFECTIVE,
        _unapproved(memos),
        _CEILINGS_ON,
        _out_of_scope(unchecked),
        *(_ceilings(currency, default) for currency in by_use),
        *_approvers(memos, by_use[0]),
        *reason_forms(memos, default, by_use[0]),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _our_names(us: str | None) -> str:
    if us is None:
        return f'{_OUR_NAMES}\n# our_names = ["Your Company Ltd", "Your Brand"]  # fill in'
    listed = json.dumps([us], ensure_ascii=False)
    return f"{_OUR_NAMES}\nour_names = {listed}  # guess from the attachments; add the others"


def _rounding(invoices: list[Invoice]) -> str:
    """The way that explains the most of the invoices' own rounded figures."""
    cases = [
        {way for way in Rounding if to_money(exact, invoice.currency, way) == stated}
        for invoice in invoices
        for exact, stated in _rounded_figures(invoice)
    ]
    telling = [ways for ways in cases if ways and len(ways) < len(Rounding)]
    preferred = (Rounding.HALF_UP, Rounding.HALF_EVEN, Rounding.FLOOR)
    best = max(preferred, key=lambda way: sum(way in ways for ways in telling))
    fitting = sum(best in ways for ways in telling)
    why = f"it fits {fitting} of the {len(telling)} figures on the invoices that show a rounding"
    return (
        f'rounding = "{best}"  # guess: {why if telling else "the usual way; no invoice shows it"}'
    )


def _rounded_figures(invoice: Invoice) -> Iterator[tuple[Decimal, Decimal]]:
    """Each figure that the invoice states, after what it was before rounding."""
    for line in invoice.lines:
        exact, net = priced(line), billed_net(line)
        if exact is not None and line.stated_net is not None:
            yield exact, line.stated_net
        if net is not None and line.tax_pct and line.stated_tax is not None:
            yield net * line.tax_pct / 100, line.stated_tax
    nets = [net for line in invoice.lines if (net := billed_net(line)) is not None]
    if invoice.tax_pct and invoice.stated_tax is not None:
        yield sum(nets, -invoice.discount) * invoice.tax_pct / 100, invoice.stated_tax


def _creditable(invoices: list[Invoice], default: Terms) -> str:
    statuses = {invoice.status for invoice in invoices}
    if "paid" in statuses:
        listed = ", ".join(f'"{status}"' for status in (*default.creditable, "paid"))
        return f"creditable = [{listed}]  # guess: some of the credits are on paid invoices"
    if statuses == {None}:
        return 'creditable = "any"  # guess: the export gives no status, and has no void invoices'
    if None in statuses:
        return '# The export has invoices with no status. To credit any:\n# creditable = "any"'
    return ""


def _unapproved(memos: Sequence[Memo]) -> str:
    if 2 * sum(not (memo.approval.by or memo.approval.tier) for memo in memos) > len(memos):
        return 'unapproved = "route"  # guess: a memo with no approver awaits one, and is not held'
    return 'unapproved = "hold"  # or "route", if a memo with no approver is only awaiting one'


def _out_of_scope(unchecked: Collection[str]) -> str:
    if not unchecked:
        return ""
    listed = ", ".join(f'"{rule}"' for rule in unchecked)
    return (
        "# The export alone gives no way to check these. List only those checked elsewhere.\n"
        f"# out_of_scope = [{listed}]"
    )


def _ceilings(currency: str, default: Terms) -> str:
    tiers = (f'{tier} = "{most:.0f}"  # guess' for tier, most in default.ceilings["USD"].items())
    about = (
        "# The most that each tier may approve, with tax. The tier after the last has no limit.\n"
        "# For more tiers, add tier-3 and so on."
    )
    return "\n".join([about, f"[ceilings.{currency}]", *tiers])


def _approvers(memos: Sequence[Memo], currency: str) -> Iterator[str]:
    """All start in the lowest tier: what someone has approved is no proof of what they may."""
    approved = defaultdict(list)
    for memo in memos:
        if memo.approval.by and not memo.approval.tier:
            approved[memo.approval.by].append(memo)
    if approved:
        yield (
            "# Who approved your memos. Give each their tier, and delete any who may not approve.\n"
            "# One person who is written in two ways needs both. Add any who are missing.\n"
            f'# Or give them their own limit = {{ {currency} = "1000" }}, or limit = "any".'
        )
    elif not any(memo.approval.tier for memo in memos):
        yield (
            "# Who may approve: a block for each. The mapping or extras must give approved_by.\n"
            '# [[approvers]]\n# name = "Their Name"  # fill in, as the export writes it\n'
            f'# limit = {{ {currency} = "1000" }}  # with tax, in each currency; or "any"'
        )
    for name, theirs in sorted(approved.items(), key=lambda pair: -len(pair[1])):
        largest = max(theirs, key=lambda memo: memo.gross)
        seen = f"{count(len(theirs), 'memo')}, the largest {show(largest.gross, largest.currency)}"
        quoted = json.dumps(name, ensure_ascii=False)
        yield f'[[approvers]]\nname = {quoted}  # {seen}\ntier = "tier-1"  # guess'
