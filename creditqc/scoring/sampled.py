"""A company's own rate of silent passes, from the clear memos that its people have checked."""

from creditqc.scoring.bands import SAMPLE_METRIC, Measure, Measures
from creditqc.store.database import Database
from creditqc.store.samples import Sample, load_sample, sampled_months


def measure_samples(db: Database, book: str) -> Measures:
    """By the worst sample that still counts. One counts until later samples, fully answered, have
    checked as many memos, so that a token sample cannot end a breach."""
    measures, checked_since = [], 0
    for month in sampled_months(db, book):
        if (sample := load_sample(db, book, month)) is None:
            continue
        if checked_since < len(sample.memos) and (measure := measure_of(sample)):
            measures.append(measure)
        if not sample.unanswered:
            checked_since += len(sample.memos)
    return {SAMPLE_METRIC: max(measures, key=lambda measure: measure.value)} if measures else {}


def measure_of(sample: Sample) -> Measure | None:
    """Until every memo is answered, it can show a breach, but not that the band holds."""
    if sample.unanswered and not sample.wrong:
        return None
    note = f"In the sample of {sample.month.name}, that is {sample.rate}."
    if sample.unanswered:
        note = f"The sample of {sample.month.name} has {len(sample.unanswered):,} yet to answer."
    if sample.wrong:
        note += " It counts until later months' samples have checked as many memos."
    wrong = tuple(memo.memo for memo in sample.wrong)
    return Measure(len(wrong), len(sample.memos), wrong, note)
