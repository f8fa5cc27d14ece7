"""Sound credit lines, and the one defect that each family plants among them."""

import calendar
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from creditqc.corpus.draft import Contract, Draft, DraftInvoice, Item, tier_for
from creditqc.corpus.key import Family
from creditqc.corpus.names import CODINGS, Reason, Tier
from creditqc.corpus.wording import Style, Writer
from creditqc.domain.memo import Period

GOODS = (
    Item("HW-AP6", "Wi-Fi 6 access point", "access points"),
    Item("HW-SCN", "Handheld scanner", "scanners"),
    Item("HW-DCK", "USB-C dock 90W", "docks"),
    Item("HW-SEN", "Cold-chain sensor", "sensors"),
    Item("HW-HDS", "Contact centre headset", "headsets"),
    Item("HW-RDR", "Badge reader Mk 2", "readers"),
)
SERVICES = (
    Item("SV-DSK", "Help Desk agent seat", "seats"),
    Item("SV-BKP", "Managed backup 500 GB", "backup plans"),
    Item("SV-VPN", "Site-to-site VPN link", "links"),
    Item("SV-PAY", "Payroll Online licence", "licences"),
    Item("SV-DBN", "Hosted database node", "nodes"),
    Item("SV-SIP", "SIP trunk 24x7", "trunks"),
)


@dataclass(frozen=True, slots=True)
class Scale:
    """Ranges of unit price and quantity credited. Five lines of a scale fit one tier together."""

    price: tuple[int, int]
    credited: tuple[int, int]


SMALL = Scale((1_200, 4_500), (2, 4))
MEDIUM = Scale((4_000, 40_000), (2, 11))
OVER_TIER_ONE = Scale((30_000, 40_000), (6, 11))
OVER_TIER_TWO = Scale((180_000, 260_000), (18, 24))

# What the analyst coded, and what the attachment establishes. Some over-credit, some under-credit.
MISCODINGS = (
    (Reason.BILLING_ERROR, Reason.SERVICE_CREDIT),
    (Reason.RETURN, Reason.BILLING_ERROR),
    (Reason.SERVICE_CREDIT, Reason.GOODWILL),
    (Reason.BILLING_ERROR, Reason.RETURN),
    (Reason.BILLING_ERROR, Reason.TAX_ADJUSTMENT),
    (Reason.GOODWILL, Reason.SERVICE_CREDIT),
    (Reason.BILLING_ERROR, Reason.GOODWILL),
    (Reason.SERVICE_CREDIT, Reason.BILLING_ERROR),
)
MISTAXED = (Reason.GOODWILL, Reason.TAX_ADJUSTMENT, Reason.RETURN, Reason.BILLING_ERROR)
PRICED = (Reason.RETURN, Reason.SERVICE_CREDIT, Reason.BILLING_ERROR)


class Planter:
    """Draws memos' lines from one stream of chance. With `plain`, all wording is outright."""

    def __init__(self, random: Random, plain: bool) -> None:
        self.random = random
        self.writer = Writer(random)
        self._plain = plain
        self._turns: Counter[Family] = Counter()  # so that a family's variants all come up

    def lines(self, family: Family, count: int, stem: str) -> tuple[list[Draft], Draft, Tier]:
        """A memo's lines, the planted one, and the approver's tier. `stem` starts invoice ids."""
        random, turn = self.random, self._turns[family]
        self._turns[family] += 1
        self._other_invoice = f"{stem}0"
        self._family = family
        self._terms = Contract(
            tax_rate=random.choice((500, 625, 700, 725, 825, 888, 950)),
            service_credit_rate=random.choice((1_000, 1_500, 2_000, 2_500, 3_000)),
            restocking_rate=random.choice((500, 1_000, 1_250, 1_500, 2_000)),
            goodwill_cap=random.choice((50_000, 100_000, 150_000, 250_000)),
        )
        month = random.randint(1, 8)
        bills = [self._bill(f"{stem}{n + 1}", month + n) for n in range(2)]
        random.shuffle(bills)
        scale = random.choice((SMALL, MEDIUM, MEDIUM))
        # One goodwill line takes its whole memo to tier-3, so half the memos go without.
        goodwill = self._plain or random.random() < 0.5
        if family is Family.APPROVAL_SHORT:
            scale, goodwill = (SMALL, MEDIUM, MEDIUM)[turn % 3], False
        codings = [coded for coded in CODINGS if goodwill or coded is not Reason.GOODWILL]
        reasons = random.sample(codings, len(codings)) + random.sample(codings, 1)

        planted = self._plant(family, turn, bills[0], reasons[0], scale)
        if family in (Family.INVOICE_CLOSED, Family.APPROVAL_SHORT):
            del bills[0]  # or the defect would spread to the invoice's other lines
        lines = [self._sound(random.choice(bills), reason, scale) for reason in reasons[1:count]]
        approved = lines if family is Family.APPROVAL_SHORT else [*lines, planted]
        # The tier covers the lines together, so that no memo looks split to fit under a ceiling.
        together = sum(line.gross for line in approved)
        tier = max(tier_for(together, line.coded) for line in approved)
        lines.insert(random.randrange(count), planted)
        return lines, planted, tier

    def _bill(self, invoice: str, month: int) -> DraftInvoice:
        start = date(2026, month, 1)
        end = start.replace(day=calendar.monthrange(2026, month)[1])
        issued = start - timedelta(self.random.choice((0, 1, 1, 4)))
        status = self.random.choice(("open", "open", "part-paid"))
        return DraftInvoice(invoice, issued, Period(start, end), status)

    def _line(self, bill: DraftInvoice, coded: Reason, established: Reason, scale: Scale) -> Draft:
        """A line whose amounts are right for its coded reason. Its attachment names no date."""
        random = self.random
        items = {Reason.RETURN: GOODS, Reason.SERVICE_CREDIT: SERVICES}
        credited = random.randint(*scale.credited)
        line = Draft(
            bill=bill,
            terms=self._terms,
            item=random.choice(items.get(established, items.get(coded, GOODS + SERVICES))),
            price=random.randint(*scale.price) // 100 * 100 + random.choice((0, 0, 25, 50, 99)),
            billed=credited * random.randint(3, 8) + random.randint(0, 5),
            credited=credited,
            coded=coded,
            established=established,
            column_end=bill.period.end,
        )
        line.net = line.price * credited // 1_000 * 500  # a round sum, should it be goodwill
        line.net, line.tax = line.allowed(coded)
        style = Style.DISTRACTOR if self._family is Family.DISTRACTOR else self._style()
        line.text = self.writer.grounds(established, style, line.item.units, credited, line.billed)
        return line

    def _style(self) -> Style:
        return Style.PLAIN if self._plain or self.random.random() < 0.4 else Style.OBLIQUE

    def _sound(self, bill: DraftInvoice, reason: Reason, scale: Scale) -> Draft:
        line, chance = self._line(bill, reason, reason, scale), self.random.random()
        if self._family is Family.DISTRACTOR:
            outside = self.writer.day(self._after(bill), Style.PLAIN)
            aside = self.writer.deal("asides").format(other=self._other_invoice, outside=outside)
            line.text += f" {aside}"
        elif chance < (0.45 if reason in PRICED else 0.15):
            line.column_end -= timedelta(self.random.choice((0, self.random.randint(1, 25))))
            self._close(line, line.column_end)
        elif chance > 0.7:
            line.text = f"{self.writer.deal('openers')} {line.text}"
        return line

    def _after(self, bill: DraftInvoice) -> date:
        return bill.period.end + timedelta(self.random.randint(1, 16))

    def _close(self, line: Draft, day: date) -> None:
        line.closed = day
        line.text += " " + self.writer.closing(line.coded, day, line.bill.issued, self._style())

    def _plant(
        self, family: Family, turn: int, bill: DraftInvoice, reason: Reason, scale: Scale
    ) -> Draft:
        match family:
            case Family.INVOICE_CLOSED:
                bill.status = ("paid", "cancelled", "written-off", "draft")[turn % 4]
                line = self._sound(bill, reason, scale)
            case Family.EVIDENCE_DANGLING:
                line = self._line(bill, reason, reason, scale)
                line.established, line.in_log = Reason.UNEVIDENCED, False
            case Family.EVIDENCE_OTHER_INVOICE:
                line = self._line(bill, reason, reason, scale)
                line.established = Reason.UNEVIDENCED
                frame = self.writer.deal("elsewhere")
                line.text = frame.format(text=line.text, other=self._other_invoice)
            case Family.PERIOD_PRINTED_OUTSIDE:
                line = self._line(bill, reason, reason, scale)
                line.column_end = self._after(bill)
            case Family.PERIOD_DRIFT:
                line = self._line(bill, PRICED[turn % 3], PRICED[turn % 3], scale)
                early = bill.period.start - timedelta(self.random.randint(2, 9))
                self._close(line, early if turn % 6 == 4 else self._after(bill))
            case Family.REASON_MISCODED:
                line = self._line(bill, *MISCODINGS[turn % len(MISCODINGS)], scale)
            case Family.AMOUNT_ARITHMETIC:
                line = self._sound(bill, PRICED[turn % 3], scale)
                # The rate forgotten, one unit too few, or a slip of nine dollars.
                slips = (line.price * line.credited, line.net - line.net // line.credited)
                line.net = (*slips, line.net + 900)[turn % 3]
                line.tax = line.tax_on(line.net)
            case Family.TAX_WRONG:
                line = self._sound(bill, MISTAXED[turn % 4], scale)
                # Tax on goodwill, on the units credited only, before the deduction, or left off.
                listed = line.price * line.credited
                line.tax = line.tax_on((line.net, listed, listed, 0)[turn % 4])
            case Family.APPROVAL_SHORT:
                reason = (Reason.BILLING_ERROR, Reason.GOODWILL, Reason.RETURN)[turn % 3]
                line = self._sound(bill, reason, (OVER_TIER_ONE, scale, OVER_TIER_TWO)[turn % 3])
            case _:
                line = self._sound(bill, reason, scale)
        return line
