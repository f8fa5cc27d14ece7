"""Grades every arm against the key, as Polars expressions over whole tables.

A grader gives each row true, false, or null where the key does not say. A metric is then the
count of true, out of the count of not null.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl
from polars import col

from creditqc.policy.rules import TIES
from creditqc.scoring.citation import ADMISSIBLE, POLICY_THRESHOLDS, Cited, Thresholds
from creditqc.scoring.paired import pair_off
from creditqc.scoring.tables import ARM

FIELDS = ("reason", "period_end", "verdict", "term", "amount_at_issue")
ALL = "all"
NEEDS_READING = "needs-reading"


@dataclass(frozen=True, slots=True)
class Scores:
    metrics: pl.DataFrame  # arm, slice, metric, count, out_of; a slice is all lines, or a family
    confusion: pl.DataFrame  # arm, key_verdict, verdict, count
    pairs: pl.DataFrame  # arm, other, wins, losses, p


def grade(
    key: pl.DataFrame,
    answers: pl.DataFrame,
    arms: Sequence[str],
    thresholds: Thresholds = POLICY_THRESHOLDS,
) -> Scores:
    graded = graded_lines(key, answers, arms, thresholds).collect(engine="streaming")
    graders = line_graders(thresholds)
    tally = (
        graded.lazy()
        .group_by("arm", "family", "needs_reading", "key_verdict", "given_verdict")
        .agg(*_counts(graders), lines=pl.len())
        .collect(engine="streaming")
    )
    names = list(graders)
    metrics = pl.concat(
        [
            _metrics(tally.with_columns(slice=pl.lit(ALL)), names),
            _metrics(
                tally.filter("needs_reading").with_columns(slice=pl.lit(NEEDS_READING)), names
            ),
            _metrics(tally.drop_nulls("family").with_columns(slice=col("family")), names),
            _metrics(_tally_memos(graded).with_columns(slice=pl.lit(ALL)), list(_MEMO_GRADERS)),
        ]
    )
    confusion = (
        tally.drop_nulls("key_verdict")
        .group_by("arm", "key_verdict", verdict="given_verdict")
        .agg(count=col("lines").sum())
    )
    return Scores(
        metrics.sort("arm", "slice", "metric"),
        confusion.sort("arm", "key_verdict", "verdict", nulls_last=True),
        pair_off(graded.select("arm", "place", right="verdict"), arms),
    )


def graded_lines(
    key: pl.DataFrame, answers: pl.DataFrame, arms: Sequence[str], thresholds: Thresholds
) -> pl.LazyFrame:
    """One row for each arm and line of the key, answered or not, with a column for each grader."""
    labels = _with_memo_labels(key.lazy()).rename({name: f"key_{name}" for name in FIELDS})
    labels = labels.sort(_number("memo"), "line").with_row_index("place")
    every_arm = pl.LazyFrame({"arm": arms}, schema={"arm": ARM}).sort("arm")
    # Both sides of the cross join are in order, so its slots are too.
    wanted = every_arm.join(labels, how="cross", maintain_order="left_right").with_columns(
        slot=_SLOT
    )
    given = answers.with_columns(slot=_SLOT).drop("arm", "memo", "line").sort("slot")
    return (
        wanted.set_sorted("slot")
        .join(given.lazy(), on="slot", how="left")
        .select(
            "arm",
            "memo",
            "line",
            "place",
            "family",
            "needs_reading",
            "key_verdict",
            given_verdict="verdict",
            **line_graders(thresholds),
            **_MEMO_GRADERS,
        )
    )


def line_graders(thresholds: Thresholds) -> dict[str, pl.Expr]:
    keyed, given = col("key_verdict"), col("verdict")
    held, ties = keyed != TIES, keyed == TIES
    defective, sound = held | col("finding").is_not_null(), ties & col("finding").is_null()
    passed = _holds((given == TIES) & ~col("flagged"))
    admissible = pl.any_horizontal(
        col("cited") == Cited.CREDIT_LINE,
        *((col("cited") == row) & keyed.is_in(verdicts) for row, verdicts in ADMISSIBLE.items()),
    )
    enough = (col("coverage") >= thresholds.coverage) & (col("focus") >= thresholds.focus)
    cites_rightly = (ties & (col("cited") == Cited.NOTHING)) | (held & admissible & enough)
    six = {name.replace("_", "-"): _same(name) for name in FIELDS}
    six["citation"] = _among(keyed.is_not_null(), _holds(cites_rightly))
    quoted = col("cited") != Cited.NOTHING
    return {
        **six,
        "all-six": _among(_FULLY_LABELLED, pl.all_horizontal(six.values())),
        "quotes-not-found": _among(quoted, col("cited") == Cited.NOT_FOUND),
        "unanswered": col("cited").is_null(),
        "silent-passes": _among(defective, passed),
        "false-holds": _among(sound, _holds(given != TIES)),
        "lines-straight-through": _among(sound, passed),
    }


def _among(rows: pl.Expr, outcome: pl.Expr) -> pl.Expr:
    return pl.when(rows).then(outcome)


def _holds(claim: pl.Expr) -> pl.Expr:
    """What was not answered does not hold."""
    return claim.fill_null(False)


def _same(field: str) -> pl.Expr:
    label = col(f"key_{field}")
    return _among(label.is_not_null(), col(field).eq_missing(label))


def _with_memo_labels(key: pl.LazyFrame) -> pl.LazyFrame:
    """A memo has a label only where every one of its lines has."""

    def whole(*fields: str) -> pl.Expr:
        return pl.all_horizontal(col(name).count() == col("memo_lines").first() for name in fields)

    memos = key.group_by("memo").agg(
        key_hold=_among(whole("verdict"), (col("verdict") != TIES).any()),
        key_total=_among(whole("amount_at_issue"), col("amount_at_issue").sum()),
        key_whole=whole(*FIELDS),
        key_flagged=col("finding").is_not_null().any(),
    )
    return key.join(memos, on="memo", how="left")


def _number(name: str) -> pl.Expr:
    return col(name).to_physical().cast(pl.UInt64)


# Arm, memo and line as one integer. Sorted by it, the tables merge in half a hash join's time.
_SLOT = (_number("arm") * 2**28 + _number("memo")) * 2**32 + _number("line")
_FULLY_LABELLED = pl.all_horizontal(col(f"key_{name}").is_not_null() for name in FIELDS)
_LISTED_RIGHTLY = _holds(col("listed") == (col("key_verdict") != TIES))

# Graded on each line too: a memo is right where all its lines are.
_MEMO_GRADERS = {
    "recommendation": _same("hold"),
    "held-lines": _among(col("key_hold").is_not_null(), _LISTED_RIGHTLY),
    "total": _same("total"),
    "memo-all-fields": _among(col("key_whole"), _same("hold") & _LISTED_RIGHTLY & _same("total")),
    "memos-straight-through": _among(~col("key_hold") & ~col("key_flagged"), _holds(col("clear"))),
}


MEMO_METRICS = tuple(_MEMO_GRADERS)
METRICS = (*line_graders(POLICY_THRESHOLDS), *MEMO_METRICS)
# The metrics that count what went wrong. The others count what went right.
FAULTS = ("quotes-not-found", "unanswered", "silent-passes", "false-holds")


def _tally_memos(graded: pl.DataFrame) -> pl.DataFrame:
    every_field = _among(
        col("memo-all-fields").is_not_null(), col("memo-all-fields") & col("all-six")
    )
    return (
        graded.lazy()
        .with_columns(every_field.alias("memo-all-fields"))
        .group_by("arm", "memo")
        .agg(col(*_MEMO_GRADERS).min())
        .group_by("arm")
        .agg(_counts(_MEMO_GRADERS))
        .collect(engine="streaming")
    )


def _counts(graders: dict[str, pl.Expr]) -> list[pl.Expr]:
    return [col(*graders).sum(), col(*graders).count().name.suffix(" out of")]


def _metrics(tally: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """One row a metric. One that no line or memo bears on is left out: it is not zero."""
    pairs = {
        name: pl.struct(count=col(name).sum(), out_of=col(f"{name} out of").sum()) for name in names
    }
    return (
        tally.group_by("arm", col("slice").cast(pl.String))
        .agg(**pairs)
        .unpivot(index=["arm", "slice"], variable_name="metric")
        .unnest("value")
        .filter(col("out_of") > 0)
    )
