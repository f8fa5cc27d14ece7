"""An e-invoice's net, tax and total, from figures that countries use in different ways."""

from dataclasses import dataclass, replace
from decimal import Decimal

from creditqc.importers.documents.amounts import add_up
from creditqc.importers.documents.model import ZERO, Discount, Line
from creditqc.importers.einvoices.model import Adjustments, EInvoice


@dataclass(frozen=True, slots=True, kw_only=True)
class InvoiceTotals:
    net: Decimal
    tax: Decimal
    total: Decimal  # with tax, and before any prepayment, withholding or cash rounding
    rounding: Decimal  # that is within the total all the same
    withheld: Decimal
    adjustments: Adjustments  # those that the total has in it


def work_out_totals(e_invoice: EInvoice) -> InvoiceTotals:
    stated, header = e_invoice.totals, _itemised_or_summed(e_invoice)
    lines = add_up(line.net for line in e_invoice.lines)
    adjusted = lines - header.off + header.on
    total = stated.total
    tax = stated.tax if stated.tax is not None else _unstated_tax(e_invoice, total)

    # Before EN 16931, the total with tax had the cash rounding in it.
    holds_rounding = total - tax - stated.rounding in (stated.net, adjusted)
    rounding = stated.rounding if holds_rounding else ZERO
    if lines != adjusted and total - tax == lines:
        if stated.due == adjusted + tax:  # Colombia and Peru can adjust after tax
            total = adjusted + tax
            header = replace(header, charges=[replace(c, tax_pct=ZERO) for c in header.charges])
        else:  # the header only repeats what the lines already have
            header = Adjustments()
    net = total - tax - rounding
    # Denmark's OIOUBL puts the tax in the place of the net, and Colombia only what is taxed.
    is_other_figure = stated.net == tax or (net == adjusted and _is_taxed_part(e_invoice))
    return InvoiceTotals(
        net=net if stated.net is None or is_other_figure else stated.net,
        tax=tax,
        total=total,
        rounding=rounding,
        withheld=stated.withheld if stated.due == total - stated.withheld else ZERO,
        adjustments=header,
    )


def _itemised_or_summed(e_invoice: EInvoice) -> Adjustments:
    stated, header = e_invoice.totals, e_invoice.adjustments
    if stated.allowances and not header.discounts:
        header = replace(header, discounts=[Discount(stated.allowances)])
    if stated.charges and not header.charges:
        header = replace(header, charges=[Line.charge("charge 1", "", stated.charges, stated.row)])
    return header


def _unstated_tax(e_invoice: EInvoice, total: Decimal) -> Decimal:
    if e_invoice.tax_subtotals or not e_invoice.totals.net:
        return add_up(subtotal.amount for subtotal in e_invoice.tax_subtotals)
    return total - e_invoice.totals.net


def _is_taxed_part(e_invoice: EInvoice) -> bool:
    taxed = add_up(line.net for line in e_invoice.lines if line.tax_pct)
    in_a_tax_scheme = add_up(line.net for line in e_invoice.lines if line.tax is not None)
    return e_invoice.totals.net in (taxed, in_a_tax_scheme)
