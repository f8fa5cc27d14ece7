"""The label gate: a second opinion on the key, from the packets' columns alone.

It has its own parser and arithmetic and imports nothing from the product, so that a fault there
cannot hide here. Run it alone: `python corpus/gate.py [FOLDER]`, where FOLDER holds packets/ and
key.csv. It exits 1 if it disagrees with the key.
"""

import csv
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from math import floor
from pathlib import Path

Label = tuple[str, str, str, str, int]  # reason, period end, verdict, term, cents at issue

RULES = (
    ("INVOICE-NOT-CREDITABLE", "invoice-status"),
    ("EVIDENCE-MISSING", "evidence-log"),
    ("PERIOD-OUTSIDE-INVOICE", "service-period"),
    ("AMOUNT-NOT-RECOMPUTED", "credit-arithmetic"),
    ("TAX-TREATMENT-WRONG", "tax-rule"),
    ("APPROVAL-TIER-INSUFFICIENT", "approval-tier"),
)
SHOWN_BY_READING = ("EVIDENCE-MISSING", "PERIOD-OUTSIDE-INVOICE", "REASON-NOT-SUPPORTED")


@dataclass
class Outcome:
    agreed: int = 0
    beyond: int = 0  # the columns tie, and the key says that only the attachment shows the defect
    disagreements: list[str] = field(default_factory=list)


def cents(text: str) -> int:
    return int(Fraction(re.sub(r"[$,]", "", text)) * 100)


def rate(text: str) -> Fraction:
    return Fraction(text.split()[0]) / 100


def panels(packet: str) -> dict[str, list[list[str]]]:
    """Each panel's rows, as cells."""
    found: dict[str, list[list[str]]] = {}
    rows: list[list[str]] = []
    for row in filter(str.strip, packet.splitlines()):
        if row.startswith(" "):
            rows.append(re.split(r" {2,}", row.strip()))
        else:
            rows = found[row.split(" (")[0]] = []
    return found


def derive(packet: str) -> Iterator[tuple[tuple[str, str], Label]]:
    """Each line's memo and number, and its label if the analyst's word is taken."""
    panel = panels(packet)
    named = panel["MEMO HEADER"] + panel["APPROVAL BLOCK"] + panel["CREDIT SCHEDULE"]
    facts = {row[0]: row[-1] for row in named}
    invoices = {row[0]: row for row in panel["INVOICE RECORD"]}
    billed = {(row[0], row[1]): row for row in panel["INVOICE LINES"]}
    logged = {row[0] for row in panel["EVIDENCE LOG"]}
    shares = {
        "billing-error": Fraction(1),
        "return": 1 - rate(facts["Restocking deduction"]),
        "service-credit": rate(facts["Service-credit rate"]),
    }
    for row in (row for row in panel["CREDIT MEMO LINES"] if row[0].isdigit()):
        number, invoice, invoice_line, reason, quantity, *amounts, end, evidence = row
        net, tax, gross = map(cents, amounts)
        period, status, tax_rate = invoices[invoice][2:5]
        first, last = period.split(" to ")
        sold, price = billed[invoice, invoice_line][4:6]

        net_due = floor(cents(price) * int(quantity) * shares.get(reason, 0))
        taxed = cents(price) * int(sold) if reason == "tax-adjustment" else net_due
        tax_due = floor(taxed * rate(tax_rate))
        tier = 1 + (gross > 1_000_00) + (gross > 25_000_00)
        if reason == "goodwill":
            net_due, tier = min(net, cents(facts["Goodwill cap per line"])), 3

        closed, missing = status not in ("open", "part-paid"), evidence not in logged
        outside, short = not first <= end <= last, int(facts["Approver tier"][-1]) < tier
        miscounted = net != net_due or gross != net + tax
        breaches = (closed, missing, outside, miscounted, tax != tax_due, short)
        verdict, term = RULES[breaches.index(True)] if any(breaches) else ("TIES", "none")
        due = 0 if closed or missing or outside or short else net_due + tax_due
        label = ("unevidenced" if missing else reason, end, verdict, term, gross - due)
        yield (facts["Memo"], number), label


def check(packets: Path, key: Path) -> Outcome:
    derived: dict[tuple[str, str], Label] = {}
    for path in sorted(packets.glob("*.txt")):
        derived.update(derive(path.read_text(encoding="utf-8")))
    outcome = Outcome()
    for row in csv.DictReader(key.read_text(encoding="utf-8").splitlines()):
        ours = derived.pop((row["memo"], row["line"]), None)
        amount = cents(row["amount_at_issue"])
        theirs = (row["reason"], row["period_end"], row["verdict"], row["term"], amount)
        hidden = row["needs_reading"] == "true"
        if not hidden and ours == theirs:
            outcome.agreed += 1
        elif hidden and ours and ours[2] == "TIES" and row["verdict"] in SHOWN_BY_READING:
            outcome.beyond += 1
        else:
            where = f"{row['memo']} line {row['line']}"
            outcome.disagreements.append(f"{where}: the key has {theirs}, the packet {ours}")
    outcome.disagreements += [f"{memo} line {line}: not in the key" for memo, line in derived]
    return outcome


def main() -> int:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    if not (folder / "key.csv").is_file():
        print(f"{folder} has no key.csv.", file=sys.stderr)
        return 2
    outcome = check(folder / "packets", folder / "key.csv")
    for disagreement in outcome.disagreements:
        print(disagreement)
    print(
        f"{outcome.agreed} lines agree, {len(outcome.disagreements)} disagree, "
        f"and {outcome.beyond} need reading and are beyond the gate."
    )
    return 1 if outcome.disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
