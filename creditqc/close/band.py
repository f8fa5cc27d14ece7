"""How a month's sample stands against its band."""

from dataclasses import dataclass
from pathlib import Path

from creditqc.store.samples import Sample


@dataclass(frozen=True, slots=True)
class SampleBand:
    breached: bool
    text: str


def sample_band(sample: Sample | None, bands: Path | None) -> SampleBand | None:
    """`bands` is the user's file, if there is one."""
    if sample is None or sample.rate is None:
        return None
    # Scoring loads Polars, which a month with no sample can do without.
    from creditqc.scoring.bands import SAMPLE_METRIC, BandCheck, load_bands
    from creditqc.scoring.sampled import measure_of

    if (measure := measure_of(sample)) is None:
        return None
    own = [band for band in load_bands(bands) if band.metric == SAMPLE_METRIC]
    if not own:
        return SampleBand(False, f"Your bands have none for {SAMPLE_METRIC}, so it fails nothing.")
    checks = [BandCheck(band, "", measure) for band in own]
    check = next((check for check in checks if check.failed), checks[0])
    band = f"the band of {check.side} {float(check.bound):.1%}"
    if check.failed:
        until = "until later months' samples have checked as many memos and are within it"
        return SampleBand(True, f"That breaches {band}, which fails every run {until}.")
    small = sample.rate.interval[1] > check.bound
    caution = ", though the sample is too small to show that the true rate is" if small else ""
    return None if sample.unanswered else SampleBand(False, f"That is within {band}{caution}.")
