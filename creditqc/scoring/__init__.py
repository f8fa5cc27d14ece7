"""How far each reader can be trusted, and whether a run is inside its guardrail bands."""

from creditqc.scoring.bands import load_bands
from creditqc.scoring.citation import Thresholds
from creditqc.scoring.job import check_canaries, score_run
from creditqc.scoring.keys import store_key
from creditqc.scoring.probe import plant, score_probe
from creditqc.scoring.report import Report

__all__ = [
    "Report",
    "Thresholds",
    "check_canaries",
    "load_bands",
    "plant",
    "score_probe",
    "score_run",
    "store_key",
]
