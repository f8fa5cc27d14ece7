"""The tax, and the withholding, that go with a credit line's net."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import chain

from creditqc.domain.memo import InvoiceLine
from creditqc.policy.amounts.allowance import Allowed, Lacking
from creditqc.policy.amounts.allowed_net import Split
from creditqc.policy.amounts.billed import BilledLine, tax_rate
from creditqc.policy.amounts.choosing import choose, if_it_runs_out, what_is_left
from creditqc.policy.amounts.exact import ZERO, Bounds, product, ratio
from creditqc.policy.amounts.formulas import NO_LINE
from creditqc.policy.amounts.taken import pieces_billed, pieces_credited
from creditqc.policy.case import Case, InvoiceAccount
from creditqc.policy.reasons import ReasonTerms, TaxFormula

NO_RATE = Lacking("the invoice's tax rate")


def allowed_tax(case: Case, reason: ReasonTerms, net: Allowed, splits: Sequence[Split]) -> Allowed:
    issued, billed, account = case.line.tax or ZERO, case.billed, case.account
    if reason.tax is TaxFormula.NONE or (billed and _is_untaxed(billed)):
        return case.round.zero
    if account is None:
        return choose(issued, Lacking("an invoice, to give the tax rate"), [ZERO], case)
    if reason.tax is TaxFormula.WHOLE_LINE:
        return _all_the_tax(case, account, issued)
    if isinstance(net, Lacking):
        return NO_RATE if billed and billed.tax is None and billed.net else net
    own = [tax for part, tax in splits if part == net]
    if billed is None:
        usual, others = _on_the_whole_invoice(case, account, net)
        return choose(issued, usual, [*own, *others, *_if_settled(case, account)], case)
    usual = _usual_tax(case, billed, net, own)
    if issued == usual:
        return usual
    alternatives = chain(
        _worked_out_otherwise(case, account, billed, net, own),
        _tax_left(case, account, billed, net, usual),
        _if_settled(case, account),
        _if_rounded_on_the_memo(case, account, billed),
    )
    return choose(issued, usual, alternatives, case)


def _is_untaxed(billed: BilledLine) -> bool:
    return tax_rate(billed.source) == 0 if billed.stated_tax is None else billed.stated_tax == 0


def _all_the_tax(case: Case, account: InvoiceAccount, issued: Decimal) -> Allowed:
    billed = case.billed
    if billed is None:
        whole = account.bill.whole.tax
        left = [what_is_left(issued, whole, account.taken.tax)] if whole else []
        return choose(issued, NO_LINE, left, case)
    if billed.tax is None:
        return NO_RATE if billed.net else Lacking("the invoice line's quantity and price")
    by_rate = _by_rate(case, billed.source, billed.net.nearest(ZERO)) if billed.net else None
    usual = billed.tax.nearest(by_rate or ZERO)
    others = billed.tax.nearest(issued), what_is_left(issued, billed.tax, case.taken.tax)
    return choose(issued, usual, others, case)


def _usual_tax(case: Case, billed: BilledLine, net: Decimal, own: list[Decimal]) -> Allowed:
    if billed.stated_tax is not None and billed.net and billed.net.high:
        return case.round(product(billed.stated_tax, ratio(net, billed.net.high)))
    by_rate = own[0] if own else _by_rate(case, billed.source, net)
    return NO_RATE if by_rate is None else by_rate


def _worked_out_otherwise(
    case: Case, account: InvoiceAccount, billed: BilledLine, net: Decimal, own: list[Decimal]
) -> Iterator[Decimal]:
    """Billing systems take a share of the tax by units or apply the rate again, and can differ by
    a minor unit."""
    if billed.stated_tax is None or _rate_bears_out_the_stated_tax(case, billed):
        yield from own
        by_rate = _by_rate(case, billed.source, net)
        if by_rate is not None and not (own and billed.source.tax_included):
            yield by_rate
            if billed.stated_tax is not None or account.bill.has_totals:
                rates = billed.source.tax_pct, billed.source.second_tax_pct
                yield sum((case.round.to_nearest(net, rate) for rate in rates if rate), ZERO)
    if billed.stated_tax is not None and (share := _share_of_the_units(case, billed, net)):
        exact = product(billed.stated_tax, share)
        yield from (case.round(exact), case.round.to_nearest(exact))


def _tax_left(
    case: Case, account: InvoiceAccount, billed: BilledLine, net: Decimal, usual: Allowed
) -> Iterator[Decimal]:
    if not (billed.net and billed.tax and billed.net_and_tax):
        return
    taken, tax = case.taken, billed.tax
    uses_it_up = taken.net + net in billed.net
    by_rate_alone = billed.stated_tax is None and not billed.source.tax_included
    if uses_it_up and by_rate_alone and not account.bill.has_totals:
        # The credits show how a header discount's odd cent fell, and the tax follows from that.
        tax = Bounds.of(_by_rate(case, billed.source, taken.net + net) or ZERO)
    left = what_is_left(case.line.tax or ZERO, tax, taken.tax)
    if uses_it_up and taken.net_and_tax + net + left in billed.net_and_tax:
        yield left
    if taken.credits and isinstance(usual, Decimal):
        yield from if_it_runs_out(usual, left, tax)


def _share_of_the_units(case: Case, billed: BilledLine, net: Decimal) -> Fraction | None:
    """The fraction of the line's units that is credited, if the net is that fraction too."""
    pieces, of = pieces_credited(case.line, billed.source), pieces_billed(billed.source)
    if not (pieces and of and billed.net):
        return None
    share = ratio(pieces, of)
    low, high = (
        case.round.either_way(product(end, share)) for end in (billed.net.low, billed.net.high)
    )
    return share if low.low <= net <= high.high else None


def _rate_bears_out_the_stated_tax(case: Case, billed: BilledLine) -> bool:
    by_rate = _by_rate(case, billed.source, billed.net.high) if billed.net else None
    return by_rate is not None and abs(by_rate - (billed.stated_tax or 0)) <= case.round.minor(2)


def _if_settled(case: Case, account: InvoiceAccount) -> Iterator[Decimal]:
    """A memo that takes exactly what is left of an invoice has the right tax, however it is
    spread among the lines."""
    whole = account.bill.whole
    known = whole.tax or (whole.net and whole.total)
    exact = account.bill.has_totals or (whole.tax and whole.tax.low == whole.tax.high)
    if known and exact and account.is_settled:
        yield case.line.tax or ZERO


def _if_rounded_on_the_memo(
    case: Case, account: InvoiceAccount, billed: BilledLine
) -> Iterator[Decimal]:
    """A seller who rounds tax once for each rate does so on credit notes too, and its odd cents
    fall to one line or another."""
    source, bill = billed.source, account.bill
    rate = tax_rate(source)
    if rate is None or not bill.has_totals or source.stated_tax is not None or source.tax_included:
        return
    alike = [
        line
        for line in account.lines
        if (other := bill.line(line.invoice_line)) and tax_rate(other.source) == rate
    ]
    taxes = [line.tax or ZERO for line in alike]
    if sum(taxes) == case.round(sum(line.net for line in alike), rate) and all(
        tax in case.round.either_way(line.net, rate) for line, tax in zip(alike, taxes, strict=True)
    ):
        yield case.line.tax or ZERO


def _on_the_whole_invoice(
    case: Case, account: InvoiceAccount, net: Decimal
) -> tuple[Allowed, list[Decimal]]:
    """With no line to go by: the invoice's one rate. Of several, only their blend is sure."""
    whole, invoice = account.bill.whole, account.bill.invoice
    blend = []
    if whole.net and whole.net.high and whole.tax:
        blend = [case.round(product(whole.tax.high, ratio(net, whole.net.high)))]
    taxes = {_by_rate(case, source, net) for source in invoice.lines}
    if not invoice.has_all_lines:
        taxes.add(None if invoice.tax_pct is None else case.round(net, invoice.tax_pct))
    usual = taxes.pop() if len(taxes) == 1 else None
    return NO_RATE if usual is None else usual, blend


def _by_rate(case: Case, source: InvoiceLine, net: Decimal) -> Decimal | None:
    if source.tax_pct is None or source.second_tax_pct is None:
        return None
    tax = case.round(net, source.tax_pct)
    return tax + case.round(net, source.second_tax_pct) if source.second_tax_pct else tax


def fact_that_bounds_the_tax(case: Case) -> Lacking | None:
    """What would tell whether a tax that is right for its line passes the invoice's, if lacking."""
    account = case.account
    if account is None:
        return None
    if account.taken.tax_unknown:
        return Lacking("the tax of an earlier credit on the invoice")
    if account.bill.has_unrated_line and (account.taken.credits or not account.bill.is_its_lines):
        return Lacking("the tax rate of the invoice's other lines")
    return None


def allowed_withholding(case: Case, reason: ReasonTerms, net: Allowed) -> Allowed:
    billed, account, issued = case.billed, case.account, case.line.withholding or ZERO
    if billed and billed.source.withholding_pct == 0:
        return ZERO
    if account is None:
        return choose(issued, Lacking("an invoice, to give the withholding rate"), [ZERO], case)
    sources = [billed.source] if billed else account.bill.invoice.lines
    rates = {source.withholding_pct for source in sources}
    if rates == {0} or not (rates or issued):
        return ZERO
    rate = rates.pop() if len(rates) == 1 else None
    if isinstance(net, Lacking):
        return net
    usual: Allowed = Lacking("the withholding rate") if rate is None else case.round(net, rate)
    others = [issued] if account.bill.whole.total and account.is_settled else []
    if reason.tax is TaxFormula.NONE:  # it may stand outside the taxable sale altogether
        others.append(ZERO)
    if billed and billed.net and billed.withholding and isinstance(usual, Decimal):
        others += _withholding_left(case, billed.net, billed.withholding, net, usual)
    return choose(issued, usual, others, case)


def _withholding_left(
    case: Case, billed: Bounds, withheld: Bounds, net: Decimal, usual: Decimal
) -> Iterator[Decimal]:
    left = what_is_left(case.line.withholding or ZERO, withheld, case.taken.withholding)
    if case.taken.net + net in billed:
        yield left
    yield from if_it_runs_out(usual, left, withheld)
