"""The net that the policy allows on one credit line."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from creditqc.domain.claims import Field, claims_on
from creditqc.domain.money import Exact
from creditqc.policy.amounts.allowance import Allowed, Lacking
from creditqc.policy.amounts.billed import tax_rate
from creditqc.policy.amounts.choosing import choose, if_it_runs_out, ties, what_is_left
from creditqc.policy.amounts.exact import ZERO, product, ratio, with_tax
from creditqc.policy.amounts.formulas import FORMULAS, FULL, cap_of, days_down, share_of
from creditqc.policy.amounts.taken import pieces_billed, pieces_credited
from creditqc.policy.case import Case
from creditqc.policy.reasons import NetFormula, ReasonTerms, TaxFormula

Split = tuple[Decimal, Decimal]  # a net and a tax that make up a figure which contains its tax

EARLIER_QUANTITY = Lacking("the quantity of an earlier credit on the invoice line")


def allowed_net(case: Case, reason: ReasonTerms) -> tuple[Allowed, Sequence[Split]]:
    """With the ways in which a figure that contains its tax can be split, for the tax rule."""
    if reason.net is NetFormula.NONE:
        return case.round.zero, ()
    share, cap = share_of(reason, case), cap_of(reason, case)
    if isinstance(share, Lacking):
        return share, ()
    if isinstance(cap, Lacking):
        return cap, ()
    in_full = reason.net is NetFormula.UNITS and share == FULL
    nets, issued = FORMULAS[reason.net](case), case.line.net
    if isinstance(nets, Lacking):
        reverses = in_full and (cap is None or issued <= cap) and _reverses_by_amount(case)
        return issued if reverses else nets, ()
    if share != FULL:
        nets = [product(net, share.scaleb(-2)) for net in nets]
    days = _days_of_a_daily_share(case, nets[0]) if reason.share_each_day else 1
    if isinstance(days, Lacking):
        if _is_for_several_days(case, nets[0], share, cap):
            return days, ()
    elif days != 1 and share:
        for_a_day, times = _rounded_for_each_unit(case, nets), min(days, ratio(FULL, share))
        nets = [product(net, times) for net in (*nets, *map(case.round, nets), *for_a_day)]
    usual = case.round(nets[0])
    with_tax_inside = reason.net is NetFormula.STATED or (
        case.billed and case.billed.source.tax_included
    )
    splits = list(_splits(case, reason, nets, share)) if with_tax_inside else []
    if issued == usual and cap is None:
        return usual, splits
    others = _other_nets(case, reason, nets, splits, in_full)
    if cap is not None:
        usual, others = min(usual, cap), (net for net in others if net <= cap)
    return choose(issued, usual, others, case), splits


def _days_of_a_daily_share(case: Case, one_day: Exact) -> Allowed:
    """One day's share needs no count, though a person's count stands."""
    is_a_persons = any(not claim.attachment for claim in claims_on(Field.DAYS_DOWN, case.figures))
    nets = [case.round(one_day), *_rounded_for_each_unit(case, [one_day])]
    if not is_a_persons and any(ties(case.line.net, net, case) for net in nets):
        return Decimal(1)
    return days_down(case)


def _is_for_several_days(case: Case, one_day: Exact, share: Decimal, cap: Decimal | None) -> bool:
    """Where nothing counts the days, a whole number of days' shares is neither right nor wrong."""
    issued, usual = case.line.net, case.round(one_day)
    if not usual or (cap is not None and issued > cap):
        return False
    days = round(issued / usual)
    for_them = product(one_day, days)
    figures = [case.round(for_them), *_rounded_for_each_unit(case, [for_them])]
    figures += [days * net for net in (usual, *_rounded_for_each_unit(case, [one_day]))]
    return days > 1 and days * share <= FULL and any(ties(issued, net, case) for net in figures)


def _rounded_for_each_unit(case: Case, nets: list[Exact]) -> list[Decimal]:
    units = case.line.quantity
    if not (case.terms.round_each_unit and units):
        return []
    return [case.round(product(case.round(ratio(net, units)), units)) for net in nets]


def _other_nets(
    case: Case, reason: ReasonTerms, nets: list[Exact], splits: list[Split], in_full: bool
) -> Iterator[Decimal]:
    usual, *others = map(case.round, nets)
    yield from others
    yield from (net for net, _ in splits)
    billed, account, issued = case.billed, case.account, case.line.net
    if not (billed and billed.net and account and reason.net.by_quantity):
        return
    yield from _rounded_for_each_unit(case, nets)
    left = what_is_left(issued, billed.net, case.taken.net)
    if case.taken.credits:
        yield from if_it_runs_out(usual, left, billed.net)
    if not in_full:
        return
    if billed.source.stated_net is not None:
        yield case.round.to_nearest(nets[0])
    # What is left may be more than the usual figure by rounding alone: a restocking deduction
    # that an earlier credit kept back is not there for the last one to take.
    most = max(map(abs, (usual, *others)))
    if _takes_the_last_units(case) and abs(left) <= most + case.round.minor(case.taken.slack):
        yield left
    if account.is_settled:
        # The memo may reverse the header's discount in a line of its own.
        if billed.net.high and billed.net_before_header_discount:
            undiscounted = ratio(billed.net_before_header_discount, billed.net.high)
            most = max(most, case.round(product(most, undiscounted)))
        if abs(issued) <= most + case.round.minor(account.taken.slack + 2 * len(account.lines)):
            yield issued


def _takes_the_last_units(case: Case) -> bool:
    if case.billed is None:
        return False
    pieces = pieces_credited(case.line, case.billed.source)
    return pieces is not None and case.taken.pieces + pieces == pieces_billed(case.billed.source)


def _reverses_by_amount(case: Case) -> bool:
    """With no quantity to price, or no line to price it by, only the whole can be known to be
    right: all that is left of the line, or of the invoice."""
    line, billed, account = case.line, case.billed, case.account
    if account is None or (billed and line.quantity is not None):
        return False
    sources = [billed.source] if billed else account.bill.invoice.lines
    units = sum((abs(source.quantity or ZERO) for source in sources if not source.is_charge), ZERO)
    reading = case.usable_reading
    if reading and reading.quantity is not None and reading.quantity < units:
        return False
    if billed and billed.net and case.taken.net + line.net in billed.net:
        return True
    credited = sum((abs(other.quantity or ZERO) for other in account.lines), ZERO)
    return (line.quantity in (None, 1, -1) or credited == units) and account.is_settled


def _splits(case: Case, reason: ReasonTerms, nets: list[Exact], share: Decimal) -> Iterator[Split]:
    """Where prices contain their tax, so does the credit. Evidence may state a sum either way."""
    line, source = case.line, case.billed.source if case.billed else None
    included = source is not None and source.tax_included
    if reason.tax is not TaxFormula.RATE:
        return
    sources = [source] if source else case.invoice.lines if case.invoice else ()
    rates = {rate for rate in map(tax_rate, sources) if rate is not None}
    both = line.net + (line.tax or 0)
    if reason.net is NetFormula.STATED and not rates and both == case.round(nets[0]):
        yield line.net, ZERO  # the sum is borne out, and there is no rate to split it by
    for rate in rates:
        grosses = [with_tax(net, rate) for net in nets] if included else []
        if reason.net is NetFormula.STATED:
            grosses += nets
        elif reason.net is NetFormula.ISSUED and share == FULL and line.net >= 0:
            grosses.insert(0, both)
        for gross in grosses:
            yield from ((net, case.round(gross) - net) for net in case.round.nets_in(gross, rate))


def fact_that_bounds_the_net(case: Case) -> Lacking | None:
    """A net can be right for its line and still be more than was billed. This is the fact that
    would tell, if the input lacks one."""
    billed, account, line = case.billed, case.account, case.line
    if account is None:
        return None
    if billed is None:
        whole = account.bill.whole
        return None if whole.net or whole.total else Lacking("the invoice's total")
    if billed.net is None:
        return Lacking("the invoice line's quantity and price")
    if line.quantity is not None and billed.source.quantity is None:
        return Lacking("the quantity billed")
    if account.bill.has_unpriced_line:
        return Lacking("the quantity and price of the invoice's other lines")
    takes_units = case.reason_terms is not None and case.reason_terms.takes_units
    if takes_units and case.taken.pieces_unknown and line.quantity is not None:
        return EARLIER_QUANTITY
    return None
