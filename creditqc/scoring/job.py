"""The scoring job: gather answers, grade them, check the bands, commit. It never calls a model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl
from polars import col
from sqlalchemy import Engine

from creditqc.readers.arms import ARMS, RULES_ALONE
from creditqc.scoring.arms import Arms
from creditqc.scoring.bands import (
    Band,
    BandCheck,
    Measure,
    Measures,
    Occasion,
    Unmeasured,
    check_bands,
    load_bands,
    unmeasured,
)
from creditqc.scoring.citation import POLICY_THRESHOLDS, Thresholds
from creditqc.scoring.claims import claims_table, graded_claims
from creditqc.scoring.graders import ALL, FAULTS, MEMO_METRICS, Scores, grade, graded_lines
from creditqc.scoring.health import measure_health
from creditqc.scoring.history import against_history
from creditqc.scoring.keys import Origin, load_key, store_key
from creditqc.scoring.probe import score_probe
from creditqc.scoring.report import Report
from creditqc.scoring.sampled import measure_samples
from creditqc.scoring.scorings import Scoring, guards_of, scoring
from creditqc.settings import Settings
from creditqc.store.database import retry_on_disconnect
from creditqc.store.entries import entry_ids
from creditqc.store.runs import Run, load_run

_FITTED = "phrase is fitted to this corpus: its figures say nothing of real prose."
_CORRECTIONS = "People read the lines that went wrong, so these are no sample, and face no band."


@retry_on_disconnect
def check_canaries(db: Engine, run_id: str, bands: Sequence[Band]) -> Report:
    """Hold the canaries to their bands, before the run makes any other call."""
    run = load_run(db, run_id)
    canaries = _canaries(db, run)
    with scoring(db, run, "canaries", guards_of(db, run), bands) as record:
        checks = _check_canaries(record, canaries, bands)
        return record.finish(Report(run_id=run.id, arm=run.reader.arm, checks=tuple(checks)))


@retry_on_disconnect
def score_run(
    db: Engine,
    run_id: str | None,
    settings: Settings,
    key: Path | None = None,
    thresholds: Thresholds = POLICY_THRESHOLDS,
) -> Report:
    """Score every arm that can be scored, and hold the run's own to its bands."""
    run, bands = load_run(db, run_id), load_bands(settings.bands)
    if run.kind == "probe":
        return score_probe(db, run.id, bands)
    arm = run.reader.arm
    own_first = key is not None and store_key(db, run, key) is Origin.USER
    labels = load_key(db, run, canary=False, own_first=own_first)
    arms = Arms(db, run, labels) if labels else None
    if arms:
        arms.add_all()
    health = measure_health(db, run.id, {band.metric for band in bands if arm in band.arms})
    canaries = _canaries(db, run)

    guards = guards_of(db, run, labels.digest if labels else "", thresholds)
    own_calls = arms is None or arms.own_calls
    with scoring(db, run, "run", guards, bands, own_calls=own_calls) as record:
        checks = _check_canaries(record, canaries, bands)
        checks += check_bands(bands, Occasion.EVERY_RUN, arm, health)
        if sampled := measure_samples(record.connection, run.book):
            checks += check_bands(bands, Occasion.SAMPLE, arm, sampled)
        if arms is None:
            return record.finish(Report(run_id=run.id, arm=arm, checks=tuple(checks)))
        scores, measures = _grade(record, arms, thresholds)
        notes = [*arms.key.notes, *arms.notes]
        if arms.key.origin is Origin.PEOPLE:
            notes.append(_CORRECTIONS)
        else:
            checks += _check_keyed(record, arms.key.origin, scores, measures, bands)
        if arms.key.origin is Origin.GENERATED:
            notes.append(_FITTED)
        return record.finish(
            Report(run_id=run.id, arm=arm, checks=tuple(checks), scores=scores, notes=tuple(notes))
        )


def _canaries(db: Engine, run: Run) -> Arms | Measures:
    """The run's answers on its canaries; or, with none to grade, what that means for the bands."""
    if not (run.reader.calls_a_model and entry_ids(db, run.id, canary=True)):
        return unmeasured(Occasion.CANARIES, "the run has no canaries")
    key = load_key(db, run, canary=True)
    if key is None or key.lines.is_empty():
        return {}
    arms = Arms(db, run, key)
    arms.add_run(run)
    return arms


def _check_canaries(
    record: Scoring, canaries: Arms | Measures, bands: Sequence[Band]
) -> list[BandCheck]:
    if isinstance(canaries, Arms):
        _, measures = _grade(record, canaries, POLICY_THRESHOLDS)
        canaries = unmeasured(Occasion.CANARIES, "no canary bears on it") | {
            f"canary-{name}": measure for name, measure in measures.items()
        }
        if _answered_nothing(measures):
            canaries = unmeasured(Occasion.CANARIES, "no canary was answered", required=True)
    return list(check_bands(bands, Occasion.CANARIES, record.run.reader.arm, canaries))


def _answered_nothing(measures: dict[str, Measure]) -> bool:
    """No answer means no silent pass and no false hold, which must not pass for a good score."""
    return "unanswered" in measures and measures["unanswered"].value == 1


def _check_keyed(
    record: Scoring,
    origin: Origin,
    scores: Scores,
    own: dict[str, Measure],
    bands: Sequence[Band],
) -> list[BandCheck]:
    arm = record.run.reader.arm
    measures: dict[str, Measure | Unmeasured] = unmeasured(
        Occasion.KEYED, "the key does not label it"
    )
    measures |= own
    if "verdict" in own:
        floor = _counts(scores, RULES_ALONE)["verdict"][0]
        verdicts = own["verdict"]
        measures["verdicts-over-rules"] = Measure(verdicts.amount - floor, None, verdicts.at_fault)
    counts = {metric: int(measure.amount) for metric, measure in own.items()}
    changes = against_history(
        replace(record.scored, counts=counts), list(record.held_before().values())
    )
    if _answered_nothing(own):
        measures = unmeasured(Occasion.KEYED, "no keyed line was answered", required=True)
        changes = unmeasured(Occasion.HISTORY, "no keyed line was answered")
    bands = [band for band in bands if origin is Origin.GENERATED or not band.corpus_only]
    return [
        *check_bands(bands, Occasion.KEYED, arm, measures),
        *check_bands(bands, Occasion.HISTORY, arm, changes),
    ]


def _grade(
    record: Scoring, arms: Arms, thresholds: Thresholds
) -> tuple[Scores, dict[str, Measure]]:
    """Every arm's scores, and the run's own as measures that name the lines at fault."""
    given = (answer for of_arm in arms.answers.values() for answer in of_arm)
    key, answers = arms.key.lines, record.add_answers(given, canary=arms.key.canary)
    scores = grade(key, answers, [arm for arm in ARMS if arm in arms.answers], thresholds)

    arm = record.run.reader.arm
    lines = graded_lines(key, answers, [arm], thresholds).collect()
    measures = {}
    for metric, (count, out_of) in _counts(scores, arm).items():
        name = col("memo").cast(pl.String)
        if metric not in MEMO_METRICS:
            name = pl.format("{} line {}", name, "line")
        wrong = lines.filter(col(metric) == (metric in FAULTS)).select(name.unique().sort())
        measures[metric] = Measure(count, out_of, tuple(wrong.to_series()))
    if arms.key.claims.is_empty():
        return scores, measures
    claim_metrics, claim_measures = _grade_claims(arms, arm)
    metrics = pl.concat([scores.metrics, claim_metrics]).sort("arm", "slice", "metric")
    return replace(scores, metrics=metrics), measures | claim_measures


def _grade_claims(arms: Arms, own: str) -> tuple[pl.DataFrame, dict[str, Measure]]:
    by_arm = {
        arm: claims_table((said.memo, said.line, said.claimed or {}) for said in answers)
        for arm, answers in arms.answers.items()
    }
    tally = (
        graded_claims(arms.key.claims, by_arm)
        .group_by("arm", "metric")
        .agg(
            count=col("right").sum(),
            out_of=pl.len(),
            wrong=pl.format("{} line {}", "memo", "line").filter(~col("right")).sort(),
        )
    )
    measures = {
        metric: Measure(count, out_of, tuple(wrong))
        for _, metric, count, out_of, wrong in tally.filter(col("arm") == own).rows()
    }
    return tally.select("arm", pl.lit(ALL).alias("slice"), "metric", "count", "out_of"), measures


def _counts(scores: Scores, arm: str) -> dict[str, tuple[int, int]]:
    rows = scores.metrics.filter(col("arm") == arm, col("slice") == ALL)
    return {metric: (count, out_of) for *_, metric, count, out_of in rows.rows()}
