"""What must hold for any invoice, tried on random ones through ledger files."""

import os
from collections import defaultdict
from itertools import chain
from random import Random

import pytest

import creditqc
from tests.importers.ledger.ledgers import CREDIT, INVOICE, save_csv, tables
from tests.policy.sales import ROUNDINGS, Amounts, Sale

SALES = int(os.environ.get("CREDITQC_TEST_SALES", "100"))  # raise it for a longer search

# The cells whose being empty says something, as docs/ledgers.md lists them.
MEANS_NONE = {"invoices": set(), "credits": {"invoice", "invoice_line", "quantity", "memo_date"}}


@pytest.fixture(params=ROUNDINGS)
def rounding(request):
    return request.param


@pytest.fixture
def check(tmp_path, rounding):
    def check(invoices, credits):
        """The results, by the sale that each memo is named for."""
        policy, mapping, ledger = (tmp_path / name for name in ("policy.toml", "map.toml", "books"))
        policy.write_text(f'rounding = "{rounding}"\nout_of_scope = ["C-3", "C-5"]')
        mapping.write_text('decimal = "."\n[invoices.columns]\ndiscount = "discount"')
        ledger.mkdir(exist_ok=True)
        save_csv(ledger, tables(credits, invoices))
        by_sale = defaultdict(list)
        for result in creditqc.check(ledger, "columns", policy, mapping):
            by_sale[(result.memo or "").partition("/")[0]].append(result)
        return by_sale

    return check


def sales(rounding, count=SALES):
    return [Sale(f"S{seed}", Random(f"{rounding} {seed}"), rounding) for seed in range(count)]


def faults(results):
    """Equal parts of one line are duplicates to look at, which is no fault of their arithmetic."""
    return [
        *(result.error for result in results if result.error),
        *((r.memo, line.line, line.because) for r in results for line in r.lines if line.held),
        *((r.memo, f.message) for r in results for f in r.findings if f.kind != "duplicate"),
    ]


def checked(check, credited):
    invoices = [row for sale, _ in credited for row in sale.invoice_rows()]
    results = check(invoices, [row for sale, memos in credited for row in sale.credit_rows(memos)])
    assert len(results) == len(credited)
    return results


def test_crediting_a_whole_invoice_back_in_honest_parts_is_never_faulted(check, rounding):
    results = checked(check, [(sale, sale.credited_back()) for sale in sales(rounding)])
    assert [fault for of_sale in results.values() for fault in faults(of_sale)] == []


def test_one_more_minor_unit_is_never_clear(check, rounding):
    credited = [(sale, sale.credited_back()) for sale in sales(rounding)]
    for sale, memos in credited:
        part = sale.random.choice(sale.random.choice(memos))
        part.amounts += sale.random.choice([Amounts(net=1), Amounts(tax=1)])
    assert [name for name, of_sale in checked(check, credited).items() if not faults(of_sale)] == []


def test_the_same_note_twice_is_an_over_credit(check, rounding):
    credited = [(sale, [list(chain(*sale.credited_back()))] * 2) for sale in sales(rounding, 50)]
    for first, second in checked(check, credited).values():
        assert faults([first]) == []
        assert "over-credit" in {finding.kind for finding in second.findings}


def spoilt(sale):
    """Memos that give back too much, in one of the ways that people do."""
    random, memos = sale.random, sale.credited_back()
    part = random.choice(random.choice(memos))
    if sale.lines[-1].price < 0:
        del memos[0][0]  # the discount is forgotten
    elif (way := random.randrange(4)) == 0:
        memos.append([part])
    elif way == 1:
        part.quantity += 1
    else:
        part.amounts += Amounts(**{random.choice(["net", "tax"]): random.choice([1, 500])})
    return memos


@pytest.mark.parametrize("rounding", ["floor"])
def test_blanking_a_cell_never_makes_a_memo_clear(check, rounding):
    credited = [(sale, spoilt(sale)) for sale in sales(rounding, SALES // 10)]
    before = checked(check, credited)
    assert all(map(faults, before.values()))
    for table, base in (("invoices", INVOICE), ("credits", CREDIT)):
        for column in sorted(base.keys() - MEANS_NONE[table]):
            books = {"invoices": [], "credits": []}
            for sale, memos in credited:
                rows = {"invoices": sale.invoice_rows(), "credits": sale.credit_rows(memos)}
                sale.random.choice(rows[table])[column] = ""
                books = {name: books[name] + rows[name] for name in books}
            assert clear(check(**books)) - clear(before) == set(), f"{table}.{column}"


def clear(by_sale):
    return {r.memo for results in by_sale.values() for r in results if r.status == "clear"}
