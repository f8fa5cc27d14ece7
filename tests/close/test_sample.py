"""The seeded sample, people's answers, the rate with its interval, and its band."""

import subprocess
from fractions import Fraction
from math import comb

import pytest

from creditqc.app.decisions import decide
from creditqc.app.refusals import NotAllowedError
from creditqc.close import actions
from creditqc.close.band import sample_band
from creditqc.domain.month import Month
from creditqc.domain.records import Decision, Signature
from creditqc.domain.sample import Answer, Rate, draw
from creditqc.scoring import score_run
from creditqc.settings import Settings
from creditqc.store.database import query
from tests.months import (
    CARL,
    JULY,
    RITA,
    beside_the_ledger,
    close,
    july,
    numbered,
    settle,
    state_of,
)
from tests.runs import run, seen

RIGHT, WRONG = Answer


def at_most(count, out_of, rate):
    """The binomial's lower tail, in exact fractions."""
    rate = Fraction(rate)
    return sum(comb(out_of, n) * rate**n * (1 - rate) ** (out_of - n) for n in range(count + 1))


@pytest.mark.parametrize(
    ("wrong", "out_of"), [(0, 1), (1, 1), (0, 25), (1, 25), (3, 60), (59, 60), (60, 60), (7, 400)]
)
def test_each_end_of_the_interval_leaves_a_tail_of_one_in_forty(wrong, out_of):
    low, high = Rate(wrong, out_of).interval
    tail = pytest.approx(0.025, abs=1e-9)
    assert high == 1 if wrong == out_of else float(at_most(wrong, out_of, high)) == tail
    assert low == 0 if wrong == 0 else float(1 - at_most(wrong - 1, out_of, low)) == tail


@pytest.mark.parametrize("out_of", [25, 299, 20_000])
def test_with_none_wrong_the_interval_has_its_closed_form(out_of):
    assert Rate(0, out_of).interval == pytest.approx((0, 1 - 0.025 ** (1 / out_of)))


def test_a_draw_is_the_one_that_sha256sum_gives_in_any_order():
    memos = list(enumerate(["CM-1", "CM-2", "Gutschrift ä 3", "CM-4", "CM-5", "CM-6"]))
    hashes = {
        subprocess.check_output(["sha256sum"], input=f"s1 {memo}".encode()): n for n, memo in memos
    }
    expected = [hashes[digest] for digest in sorted(hashes)]
    assert draw("s1", memos, 3) == draw("s1", memos[::-1], 3) == expected[:3]
    assert draw("s1", memos, 99) == expected != draw("s2", memos, 99)


def drawn(db, size, seed=None, month=JULY, book="main"):
    actions.draw_sample(db, book, month, size, seed, CARL.actor)
    return state_of(db, month, book).sample


def answer_all(db, sample, wrong=0):
    for at, memo in enumerate(sample.memos):
        actions.answer(
            db, "main", sample.month, memo.entry_id, WRONG if at < wrong else RIGHT, RITA
        )


def names(sample):
    return [memo.memo for memo in sample.memos]


def test_a_sample_is_of_clear_memos_is_the_same_for_a_seed_and_can_only_grow(db):
    memos = [*july(*range(101, 109)), numbered(109, held=True), numbered(110, void=True)]
    run(db, memos)
    run(db, memos[::-1], book="other")
    first = drawn(db, 3, "audit-1")
    assert first.population == 8 and names(first) == names(drawn(db, 3, "audit-1", book="other"))
    assert drawn(db, 3) == first
    for size, seed in ((3, "another"), (2, None)):
        with pytest.raises(NotAllowedError, match="not drawn again"):
            drawn(db, size, seed)
    run(db, july(111))
    whole = names(drawn(db, 99))
    assert whole[:3] == names(first) and sorted(whole) == [memo.id for memo in memos[:8]]


def test_the_close_waits_for_the_answers_and_for_a_decision_on_what_was_wrong(db):
    run(db, july())
    sample = drawn(db, 3)
    assert close(db).state.left == ["3 sampled memos need an answer"]
    answer_all(db, sample, wrong=1)
    assert close(db).state.left == ["1 wrongly clear memo needs a decision"]
    decide(db, seen(db, sample.memos[0].memo), Decision.SENT_BACK, RITA)
    signed = close(db).state.last_close.statement["sample"]
    assert (signed["silent_passes"], signed["answered"], signed["rate"]) == (1, 3, 1 / 3)
    assert signed["interval"] == pytest.approx([0.0084, 0.9057], abs=5e-5)


def test_a_sample_that_was_drawn_early_says_how_many_memos_it_could_not_hold(db):
    run(db, july(101, 102))
    drawn(db, 2)
    run(db, july(101, 102))
    assert beside_the_ledger(state_of(db).warnings) == []
    run(db, [*july(101, 102, 103, 104), numbered(105, held=True)])
    [warning] = beside_the_ledger(state_of(db).warnings)
    assert "says nothing of 2 memos" in warning


def test_an_answer_is_not_the_issuers_to_give_or_another_reviewers_to_change(db):
    run(db, july())
    entry_id = drawn(db, 1).memos[0].entry_id

    def answer(given, signed):
        return actions.answer(db, "main", JULY, entry_id, given, signed).rate

    with pytest.raises(NotAllowedError, match="issued"):
        answer(RIGHT, Signature("A. Analyst", "Fine."))
    assert answer(WRONG, RITA) == answer(WRONG, RITA) == Rate(1, 1)
    with pytest.raises(NotAllowedError, match="Only Rita Vance or a controller"):
        answer(RIGHT, Signature("Sam Roe", "Fine.", RITA.role))
    assert answer(RIGHT, CARL) == Rate(0, 1)
    assert [record.value for record in state_of(db).records[1:]] == [WRONG, RIGHT]


def test_a_breach_fails_the_books_scorings_until_later_samples_as_large_hold(db, tmp_path):
    def breaches(run_id, **settings):
        return score_run(db, run_id, Settings(**settings)).breaches

    run(db, july(), run_id="july")
    run(db, july(), run_id="elsewhere", book="other")
    sample = drawn(db, 4)
    assert breaches("july") == []
    answer_all(db, sample, wrong=1)
    [breach] = breaches("july")
    assert "sample-silent-passes is 1/4" in breach and "0.6% to 80.6%" in breach
    assert sample.memos[0].memo in breach and sample_band(state_of(db).sample, None).breached
    stored = "select value, state from band_checks where metric = 'sample-silent-passes'"
    assert query(db, stored) == [(0.25, "breached")] and breaches("elsewhere") == []

    (lax := tmp_path / "bands.toml").write_text(
        '[[band]]\nmetric = "sample-silent-passes"\nat_most = 0.25\nwhy = "Ours."'
    )
    assert breaches("july", bands=lax) == [] and not sample_band(state_of(db).sample, lax).breached
    settle(db)

    run(db, [numbered(n, "2026-08-03") for n in range(105, 109)], run_id="august")
    later = drawn(db, 2, month=Month(2026, 8))
    actions.answer(db, "main", later.month, later.memos[0].entry_id, RIGHT, RITA)
    assert breaches("august")
    answer_all(db, later)
    assert "July 2026" in breaches("august")[0]
    answer_all(db, drawn(db, 4, month=later.month))
    assert breaches("august") == []
