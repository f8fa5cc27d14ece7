"""What an invoice billed, line by line and as a whole. What it states beats what is worked out."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from creditqc.domain.memo import Invoice, InvoiceLine
from creditqc.domain.money import UNROUNDED, Exact
from creditqc.policy.amounts.exact import (
    ZERO,
    Bounds,
    Rounder,
    difference,
    product,
    ratio,
    with_tax,
    without_tax,
)

NOTHING = Bounds(ZERO, ZERO)


@dataclass(slots=True, kw_only=True)
class BilledLine:
    """One invoice line, after every discount. None is unknown."""

    source: InvoiceLine
    prices: tuple[Exact, ...]  # the net of one unit; two where the stated net was rounded
    net: Bounds | None = None
    tax: Bounds | None = None
    net_and_tax: Bounds | None = None
    withholding: Bounds | None = None
    stated_tax: Decimal | None = None  # on the line, or all that the header leaves for it
    net_before_header_discount: Decimal | None = None


@dataclass(frozen=True, slots=True)
class BilledInvoice:
    net: Bounds | None
    tax: Bounds | None
    total: Bounds | None
    net_and_tax: Bounds | None = None  # where it is known more closely than the two apart


def tax_rate(line: InvoiceLine) -> Decimal | None:
    """Both taxes together, in percent."""
    if line.tax_pct is None or line.second_tax_pct is None:
        return None
    return line.tax_pct + line.second_tax_pct


def plain_amounts(line: InvoiceLine, rounder: Rounder) -> tuple[Decimal, Decimal, Decimal] | None:
    """The price, net and tax of a line that is just quantity times price at one rate. Most are,
    and a large month is much quicker for not working them out in full."""
    quantity, price = line.quantity, line.unit_price
    if not quantity or not price or quantity < 0 or line.tax_pct is None:
        return None
    adjusted = line.discount or line.discount_pct or line.tax_included is not False
    if (
        adjusted
        or line.stated_tax is not None
        or line.second_tax_pct != 0
        or line.withholding_pct != 0
    ):
        return None
    exact = UNROUNDED.multiply(quantity, price)
    net = rounder(exact)
    if line.stated_net is not None and not line.stated_net == exact == net:
        return None
    return price, net, rounder(net, line.tax_pct)


class Bill:
    """An invoice's amounts. Each is worked out when first asked for: invoices can be long."""

    def __init__(self, invoice: Invoice, rounder: Rounder) -> None:
        self.invoice, self.round = invoice, rounder
        self.has_totals = invoice.stated_tax is not None or invoice.stated_total is not None
        self._lines: dict[str, BilledLine | None] = {}

    def line(self, number: str | None) -> BilledLine | None:
        """None unless the invoice has just one line of this number."""
        if number is None:
            return None
        if number not in self._lines:
            found = self._numbered.get(number, [])
            self._lines[number] = self._billed(found[0]) if len(found) == 1 else None
        return self._lines[number]

    @cached_property
    def _numbered(self) -> dict[str | None, list[InvoiceLine]]:
        numbered: dict[str | None, list[InvoiceLine]] = {}
        for source in self.invoice.lines:
            numbered.setdefault(source.line, []).append(source)
        return numbered

    @cached_property
    def whole(self) -> BilledInvoice:
        invoice = self.invoice
        tax, total = _exactly(invoice.stated_tax), _exactly(invoice.stated_total)
        rounding = Bounds.of(invoice.rounding)
        if tax and total and all(line.withholding_pct == 0 for line in invoice.lines):
            return BilledInvoice(total - tax - rounding, tax, total)
        if not invoice.has_all_lines:
            return BilledInvoice(None, tax, total)
        lines = [self._billed(source) for source in invoice.lines]
        added = self._added_up(lines)
        if tax and added.net and not total and not any(line.tax_included for line in invoice.lines):
            total = self._total(added.net + tax, lines)
        both = None if self.has_totals else added.net_and_tax
        return BilledInvoice(added.net, tax or added.tax, total or added.total, both)

    @cached_property
    def has_unpriced_line(self) -> bool:
        """Such a line could be a discount, so the invoice could be less than its other lines."""
        invoice = self.invoice
        return (
            invoice.has_all_lines
            and invoice.stated_total is None
            and any(
                line.stated_net is None and (line.quantity is None or line.unit_price is None)
                for line in invoice.lines
            )
        )

    @cached_property
    def is_its_lines(self) -> bool:
        """Nothing comes off the lines' sum, so credits within their lines are within the whole."""
        invoice = self.invoice
        if self.has_totals or invoice.discount or invoice.rounding:
            return False
        if not invoice.has_all_lines:
            return True
        figures = (
            figure
            for line in invoice.lines
            for figure in (line.quantity, line.unit_price, line.stated_net, line.stated_tax)
        )
        return all(not figure or figure > 0 for figure in figures) and not any(
            line.withholding_pct or line.discount for line in invoice.lines
        )

    @cached_property
    def has_unrated_line(self) -> bool:
        """Then there is no tax or total for the credits on the invoice to be held to."""
        lines = self.invoice.lines if self.invoice.has_all_lines and not self.has_totals else ()
        return any(line.stated_tax is None and tax_rate(line) is None for line in lines)

    def _billed(self, source: InvoiceLine) -> BilledLine:
        if not (self.has_totals or self.invoice.discount) and (
            plain := plain_amounts(source, self.round)
        ):
            price, net, tax = plain
            return BilledLine(
                source=source,
                prices=(price,),
                net=Bounds(net, net),
                tax=Bounds(tax, tax),
                net_and_tax=Bounds(net + tax, net + tax),
                withholding=NOTHING,
                net_before_header_discount=net,
            )
        if not self.has_totals or self._adds_up:
            return self._work_out(source, source.stated_tax, either_way=False)
        return self._work_out(source, self._tax_left_for(source), self._adds_up is False)

    @cached_property
    def _adds_up(self) -> bool | None:
        """Whether the header shows that each line was rounded in the policy's way. If it does not,
        a line's odd fraction can have gone either way. None: the lines cannot be added up."""
        invoice = self.invoice
        if not invoice.has_all_lines:
            return None
        lines = [self._work_out(line, line.stated_tax, either_way=False) for line in invoice.lines]
        added = self._added_up(lines)
        pairs = (invoice.stated_tax, added.tax), (invoice.stated_total, added.total)
        stated = [(figure, summed) for figure, summed in pairs if figure is not None]
        if any(summed is None for _, summed in stated):
            return None
        # With a deduction, other roundings can cancel out and give the same sum.
        deducts = invoice.discount or any(line.net and line.net.low < 0 for line in lines)
        return not deducts and all(_exactly(figure) == summed for figure, summed in stated)

    def _tax_left_for(self, source: InvoiceLine) -> Decimal | None:
        """The header's tax tells a line's, if the line is alone, or alone in having no rate."""
        invoice = self.invoice
        if invoice.discount and self._is_taxed_before_the_discount(source):
            return None
        if source.stated_tax is not None or invoice.stated_tax is None or not invoice.has_all_lines:
            return source.stated_tax
        if len(invoice.lines) > 1 and tax_rate(source) is not None:
            return None
        left = invoice.stated_tax
        for other in invoice.lines if left else ():
            if other is not source:
                tax = self._work_out(other, other.stated_tax, either_way=False).tax
                if tax is None:
                    return None
                left -= tax.low
        return left

    def _is_taxed_before_the_discount(self, line: InvoiceLine) -> bool:
        net, rate = self._own_net(line), tax_rate(line)
        if line.stated_tax is None or net is None or not rate or line.is_charge:
            return False
        stated = _sum(_exactly(other.stated_tax) for other in self.invoice.lines)
        if stated and stated.low == self.invoice.stated_tax:
            return False
        return self._agrees(line.stated_tax, product(net, rate.scaleb(-2)))

    def _added_up(self, lines: list[BilledLine]) -> BilledInvoice:
        net, tax = _sum(line.net for line in lines), _sum(line.tax for line in lines)
        net_and_tax = _sum(line.net_and_tax for line in lines)
        # However a header discount's odd cents fell among the lines, together they are known.
        if self.invoice.discount and net:
            quoted = _sum(_exactly(self._quoted(line.source)) for line in lines)
            left = quoted and quoted - Bounds.of(self.invoice.discount)
            included = {bool(line.source.tax_included) for line in lines}
            if included == {True}:
                net_and_tax = left
            elif included == {False}:
                net, net_and_tax = left, left and tax and left + tax
        return BilledInvoice(net, tax, net_and_tax and self._total(net_and_tax, lines), net_and_tax)

    def _total(self, net_and_tax: Bounds, lines: Iterable[BilledLine]) -> Bounds | None:
        withheld = _sum(line.withholding for line in lines)
        return withheld and net_and_tax - withheld + Bounds.of(self.invoice.rounding)

    def _work_out(self, source: InvoiceLine, tax: Decimal | None, either_way: bool) -> BilledLine:
        own = self._own_net(source)
        kept = self._kept if self.invoice.discount and not source.is_charge else 1
        if kept is None:
            return BilledLine(source=source, prices=())
        prices = self._prices(source, own)
        line = BilledLine(
            source=source,
            prices=prices if kept == 1 else tuple([product(price, kept) for price in prices]),
            stated_tax=tax,
            tax=None if tax is None else self.round.either_way(tax),
        )
        if own is None:
            return line
        line.net_before_header_discount = rounded = self.round(own)
        if kept == 1:
            finer = source.stated_net is not None and own != rounded  # than the currency
            net = self._bounds(own, either_way or finer)
        else:
            net = self.round.either_way(product(rounded, kept))
        if source.tax_included and (gross := self._gross(source)) is not None:
            gross = gross if kept == 1 else product(self.round(gross), kept)
            line.net_and_tax = self._bounds(gross, either_way or kept != 1)
            if source.stated_net is None or kept != 1:
                net = self._net_in(line, line.net_and_tax, either_way) or net
            line.tax = line.tax or line.net_and_tax - net
        else:
            first = self._part(net, source.tax_pct, either_way)
            second = self._part(net, source.second_tax_pct, either_way)
            both = first if second is NOTHING else first and second and first + second
            line.tax = line.tax or both
            line.net_and_tax = line.tax and net + line.tax
        # A line that states its tax shows that the seller does its own rounding.
        withheld = self._part(net, source.withholding_pct, either_way or tax is not None)
        line.net, line.withholding = net, withheld
        return line

    def _net_in(self, line: BilledLine, gross: Bounds, either_way: bool) -> Bounds | None:
        if line.tax or (rate := tax_rate(line.source)) is None:
            return line.tax and gross - line.tax
        ends = gross.low, gross.high
        if not either_way:
            return Bounds.of(*(net for end in ends for net in self.round.nets_in(end, rate)))
        low, high = (self.round.either_way(without_tax(end, rate)) for end in ends)
        return Bounds(low.low, high.high)

    def _bounds(self, exact: Exact, either_way: bool) -> Bounds:
        if either_way:
            return self.round.either_way(exact)
        rounded = self.round(exact)
        return Bounds(rounded, rounded)

    def _part(self, net: Bounds, pct: Decimal | None, either_way: bool) -> Bounds | None:
        if not pct:
            return None if pct is None else NOTHING
        if either_way:
            low, high = (self.round.either_way(end, pct) for end in (net.low, net.high))
            return Bounds(low.low, high.high)
        low_end = self.round(net.low, pct)
        return Bounds(low_end, low_end if net.low == net.high else self.round(net.high, pct))

    @cached_property
    def _kept(self) -> Exact | None:
        """The fraction of each line that the header's discount leaves."""
        invoice = self.invoice
        quoted = _sum(_exactly(self._quoted(line)) for line in invoice.lines if not line.is_charge)
        if not invoice.has_all_lines or quoted is None or not quoted.low:
            return None
        return 1 - ratio(invoice.discount, quoted.low)

    def _quoted(self, line: InvoiceLine) -> Decimal | None:
        """The line's amount as a header discount meets it: with its tax, if its price has that."""
        amount = self._gross(line) if line.tax_included else self._own_net(line)
        return None if amount is None else self.round(amount)

    def _gross(self, line: InvoiceLine) -> Exact | None:
        """The net and tax of a line whose price contains its tax."""
        listed, stated, rate = self._listed(line), line.stated_net, tax_rate(line)
        if stated is None:
            return listed
        if line.stated_tax is not None and not self.invoice.discount:
            return stated + line.stated_tax
        if self._agrees(stated, self._priced_net(line), units=2):
            return listed
        return None if rate is None else with_tax(stated, rate)

    def _own_net(self, line: InvoiceLine) -> Exact | None:
        """Before any share of the header's discount."""
        if line.stated_net is not None:
            return line.stated_net
        if line.tax_included and line.stated_tax is not None and not self.invoice.discount:
            listed = self._listed(line)
            return None if listed is None else self.round(listed) - line.stated_tax
        return self._priced_net(line)

    def _priced_net(self, line: InvoiceLine) -> Exact | None:
        listed = self._listed(line)
        return None if listed is None else net_of(listed, line)

    def _listed(self, line: InvoiceLine) -> Exact | None:
        """Quantity times price, less the line's own discount."""
        if line.quantity is None or line.unit_price is None:
            return None
        listed = product(line.quantity, line.unit_price)
        if line.discount_pct:
            listed = product(listed, (100 - line.discount_pct).scaleb(-2))
        return difference(listed, line.discount) if line.discount else listed

    def _prices(self, line: InvoiceLine, own: Exact | None) -> tuple[Exact, ...]:
        price, quantity = line.unit_price, line.quantity
        if own is None or not quantity:
            plain = not (line.discount or line.discount_pct or own or line.tax_included)
            return (price,) if price is not None and plain else ()
        if price is not None and quantity > 0 and product(price, quantity) == own:
            return (price,)
        priced = self._priced_net(line)
        if priced is not None and priced != own and self._agrees(own, priced):
            return ratio(own, abs(quantity)), ratio(priced, abs(quantity))
        return (ratio(own, abs(quantity)),)

    def _agrees(self, stated: Exact, exact: Exact | None, units: int = 1) -> bool:
        """Whether the one is the other, rounded."""
        most = self.round.minor(units)
        return exact is not None and -most < difference(stated, exact) < most


def net_of(quoted: Exact, line: InvoiceLine) -> Exact | None:
    """The net in an amount that is quoted as the line's price is: with its tax, or without."""
    if line.tax_included is False or (rate := tax_rate(line)) == 0:
        return quoted
    return None if line.tax_included is None or rate is None else without_tax(quoted, rate)


def _exactly(figure: Decimal | None) -> Bounds | None:
    return None if figure is None else Bounds(figure, figure)


def _sum(parts: Iterable[Bounds | None]) -> Bounds | None:
    low = high = ZERO
    for part in parts:
        if part is None:
            return None
        low, high = low + part.low, high + part.high
    return Bounds(low, high)
