"""Which credits are on one invoice, what a later memo is told, and when a finding is a new one."""

from dataclasses import replace
from datetime import date
from decimal import Decimal as D

from pydantic import TypeAdapter

from creditqc.domain.memo import Approval, Entry
from creditqc.policy.assess import assess
from creditqc.policy.cross_memo import Earlier, compare_memos
from creditqc.policy.load import load_policy
from tests.memos import across, invoice, judged, line, memo, reading


def on_invoice(name, memo_id, month=7):
    return memo(line(invoice=name), id=memo_id, on=invoice(name), memo_date=date(2026, month, 10))


def entry_of(credited, **more):
    return Entry("test", credited.id, credited, **more)


def compared(*entries):
    return compare_memos([(entry, load_policy()) for entry in entries])


def test_ids_that_differ_in_the_case_of_a_code_are_two_invoices():
    assert across([on_invoice("in_1Ab", "A"), on_invoice("in_1aB", "B")]) == []


def test_an_id_that_lost_its_zeros_is_the_same_invoice():
    found = across([on_invoice("00123", "A"), on_invoice("123", "B", month=8)])
    assert {(name, f.kind) for name, f in found} == {("B", "duplicate"), ("B", "reused-attachment")}


def test_authority_is_a_new_finding_once_the_approver_changes():
    def finding(by):
        signed = Approval(by=by, role="billing analyst", tier="tier-2")
        [found] = judged(memo(approval=signed)).findings
        return found.kind, found.id

    assert finding("B. Manager")[0] == "authority"
    assert finding("B. Manager") == finding("B. Manager") != finding("C. Clerk")


def test_self_approval_is_a_new_finding_once_the_customer_changes():
    own = memo(approval=Approval(by="A. Analyst", tier="tier-2"))
    [ours], [theirs] = (judged(replace(own, customer=name)).findings for name in "AB")
    assert ours.kind == theirs.kind == "self-approval" and ours.id != theirs.id


def test_what_could_not_be_checked_casts_doubt_on_its_own_invoice_alone():
    sound, elsewhere = entry_of(memo(id="B")), entry_of(on_invoice("INV-2", "C"))
    for unchecked in (
        Entry("test", "A", error="a bad date", invoices=("INV-1",)),
        entry_of(memo(id="A"), error="its total is wrong"),
    ):
        own, beside, apart = compared(unchecked, sound, elsewhere)
        [doubt] = beside["inv-1"].findings
        assert (own, apart, doubt.kind) == ({}, {}, "in-doubt")
        assert doubt.message.startswith("A also credits invoice INV-1")


def test_what_was_taken_earlier_survives_being_stored():
    cut = memo(line("100.00", "10.00", 10, "price-correction", agreed_price=D(40)), id="A")
    later = entry_of(memo(line("80.00", "8.00"), id="B", text="Billed twice."))
    first, second = compared(entry_of(cut), later)
    stored = TypeAdapter(Earlier)
    earlier = stored.validate_json(stored.dump_json(second["inv-1"].earlier))
    assert (first, earlier) == ({}, second["inv-1"].earlier)
    assert assess(later, load_policy(), {1: reading()}, None, {"inv-1": earlier}).status == "clear"
    assert assess(later, load_policy(), {1: reading()}).status == "hold"


def test_an_earlier_credit_with_no_tax_or_quantity_leaves_a_later_one_unknown():
    later = entry_of(memo(id="B"))
    for vague, rule in ((line(tax=None), "C-7"), (line(quantity=None), "C-6")):
        earlier = compared(entry_of(memo(vague, id="A")), later)[1]["inv-1"].earlier
        [found] = assess(later, load_policy(), {1: reading()}, None, {"inv-1": earlier}).findings
        assert (found.kind, found.rules) == ("missing-fact", (rule,))
