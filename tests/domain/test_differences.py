"""What is told of a memo that a later export gives with less beside it."""

from dataclasses import replace

import pytest

from creditqc.domain.differences import differences
from tests.memos import line, memo

VOIDED = "The memo was voided."


@pytest.mark.parametrize("evidence", [(), None])
def test_what_is_not_repeated_for_a_void_memo_is_no_change(evidence):
    void = memo(line(evidence=evidence), attachments=(), invoices=(), void=True)
    assert list(differences(memo(), void)) == [VOIDED]


def test_what_a_void_memo_states_differently_is_still_told():
    told = list(differences(memo(), memo(line("120.00"), text="Other words.", void=True)))
    assert {VOIDED, "Attachment EV-1 changed."} < set(told)
    assert "Line 1's net changed from 100.00 to 120.00." in told


def test_nobody_is_said_to_have_removed_the_attachment_of_a_memo_that_stands():
    bare = replace(memo(), attachments=())
    assert [*differences(memo(), bare)] == ["Attachment EV-1 did not come with the later export."]
    assert [*differences(bare, memo())] == ["Attachment EV-1 was added."]
