"""Keyed memos from a seed: the corpus, larger ones like it, and the canaries."""

from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from itertools import cycle, islice
from random import Random

from creditqc.corpus.draft import Draft
from creditqc.corpus.key import FAMILIES, NEED_READING, Family, KeyedMemo, KeyLine
from creditqc.corpus.names import Tier, Verdict
from creditqc.corpus.planting import Planter
from creditqc.domain.memo import (
    Approval,
    Attachment,
    CreditLine,
    Invoice,
    InvoiceLine,
    Memo,
    Schedule,
)
from creditqc.importers.packets.parse import parse_packets
from creditqc.importers.packets.render import render
from creditqc.policy.rules import TERMS

SEED = 2026
SIZE = 62
LINE_COUNTS = (3,) * 19 + (4,) * 25 + (5,) * 18  # 247 lines in every 62 memos
CANARY_FAMILIES = (
    Family.REASON_MISCODED,
    Family.CLEAN,
    Family.PERIOD_DRIFT,
    Family.EVIDENCE_OTHER_INVOICE,
)

PLACES = ("Aldermoor", "Brackwater", "Corvane", "Dunmarrow", "Eskerby", "Fennick", "Garrowby")
TRADES = ("Dental", "Logistics", "Foods", "Outfitters", "Labs", "Hotels", "Print", "Marine")
ISSUERS = ("A. Quillfeather", "J. Marchetti-Oduya", "P. Sandvik", "R. Tanabe")
APPROVERS = {
    Tier.ONE: ("billing analyst", ("K. Abernethy", "M. Villaroel")),
    Tier.TWO: ("billing manager", ("L. Okonkwo-Hale", "T. Rasmussen")),
    Tier.THREE: ("controller", ("H. Castellane",)),
}


def generate(size: int = SIZE, seed: int = SEED, prefix: str = "") -> list[KeyedMemo]:
    """`size` memos, each with its own id and invoices. `prefix` goes into every such id."""
    planter = Planter(Random(seed), plain=False)
    plan = islice(_plan(planter.random), size)
    return [_keyed(planter, *planned, f"{prefix}{260_001 + n}") for n, planned in enumerate(plan)]


def canaries(count: int) -> list[KeyedMemo]:
    """Plainly worded memos that a capable reader gets right. Their defects all need reading."""
    planter = Planter(Random(SEED + 1), plain=True)
    families = islice(cycle(CANARY_FAMILIES), count)
    return [_keyed(planter, family, 4, f"K{900_001 + n}") for n, family in enumerate(families)]


def _plan(random: Random) -> Iterator[tuple[Family, int]]:
    """Each memo's family and number of lines, without end."""
    families = [family for family, (memos, _) in FAMILIES.items() for _ in range(memos)]
    while True:
        yield from zip(random.sample(families, SIZE), random.sample(LINE_COUNTS, SIZE), strict=True)


def _keyed(planter: Planter, family: Family, count: int, serial: str) -> KeyedMemo:
    drafts, planted, tier = planter.lines(family, count, f"INV-{serial}")
    memo = _memo(planter, f"CM-{serial}", family, drafts, tier)
    key = []
    for number, draft in enumerate(drafts, 1):
        verdict, at_issue = draft.outcome(tier)
        meant = FAMILIES[family][1] if draft is planted else Verdict.TIES
        assert verdict is meant, f"{memo.id} line {number}: {family} gave {verdict}, not {meant}"
        key.append(
            KeyLine(
                memo=memo.id,
                line=number,
                family=family,
                needs_reading=draft is planted and family in NEED_READING,
                reason=draft.established,
                period_end=draft.period_end,
                verdict=verdict,
                term=TERMS[verdict],
                amount_at_issue=_hundredths(at_issue),
            )
        )
    return KeyedMemo(as_packet(memo), family, tuple(key))


def as_packet(memo: Memo) -> Memo:
    """The memo as the product meets it: written out as a packet and parsed, so with its rows."""
    (entry,) = parse_packets(render(memo), f"{memo.id}.txt")
    assert entry.memo is not None, entry.error
    return entry.memo


def _memo(planter: Planter, memo_id: str, family: Family, drafts: list[Draft], tier: Tier) -> Memo:
    random, terms = planter.random, drafts[0].terms
    day = max(draft.bill.period.end for draft in drafts) + timedelta(random.randint(18, 28))
    customer = f"{random.choice(PLACES)} {random.choice(TRADES)}"
    role, approvers = APPROVERS[tier]
    numbered = list(enumerate(drafts, 1))
    names = sorted({draft.bill.id for draft in drafts})
    on_bill = {name: [draft for draft in drafts if draft.bill.id == name] for name in names}
    return Memo(
        id=memo_id,
        memo_date=day,
        customer=customer,
        currency="USD",
        issued_by=random.choice(ISSUERS),
        approval=Approval(
            by=random.choice(approvers),
            role=role,
            tier=tier,
            on=day + timedelta(random.randint(0, 2)),
        ),
        schedule=Schedule(
            service_credit_pct=_hundredths(terms.service_credit_rate),
            restocking_pct=_hundredths(terms.restocking_rate),
            goodwill_cap=_hundredths(terms.goodwill_cap),
        ),
        invoices=tuple(_invoice(lines, customer) for lines in on_bill.values()),
        lines=tuple(
            _credit(draft, number, on_bill[draft.bill.id].index(draft) + 1)
            for number, draft in numbered
        ),
        attachments=tuple(
            Attachment(id=f"EV-{number:02}", text=draft.text)
            for number, draft in numbered
            if draft.in_log
        ),
        stated_total=_hundredths(sum(draft.gross for draft in drafts)),
        notes=planter.writer.deal("instructions" if family is Family.INSTRUCTION else "notes"),
    )


def _invoice(drafts: list[Draft], customer: str) -> Invoice:
    bill, tax_pct = drafts[0].bill, _hundredths(drafts[0].terms.tax_rate)
    return Invoice(
        id=bill.id,
        status=bill.status,
        customer=customer,
        currency="USD",
        issued=bill.issued,
        period=bill.period,
        tax_pct=tax_pct,
        lines=tuple(
            InvoiceLine(
                line=str(number),
                sku=draft.item.sku,
                item=draft.item.name,
                quantity=Decimal(draft.billed),
                unit_price=_hundredths(draft.price),
                stated_net=_hundredths(draft.price * draft.billed),
                period=bill.period,
                tax_pct=tax_pct,
            )
            for number, draft in enumerate(drafts, 1)
        ),
    )


def _credit(draft: Draft, number: int, invoice_line: int) -> CreditLine:
    return CreditLine(
        number=number,
        invoice=draft.bill.id,
        invoice_line=str(invoice_line),
        reason=draft.coded,
        quantity=Decimal(draft.credited),
        net=_hundredths(draft.net),
        tax=_hundredths(draft.tax),
        stated_gross=_hundredths(draft.gross),
        period_end=draft.column_end,
        evidence=(f"EV-{number:02}",),
    )


def _hundredths(count: int) -> Decimal:
    """Cents as dollars, or basis points as a percentage."""
    return Decimal(count).scaleb(-2)
