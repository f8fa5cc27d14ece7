"""How each run ended: what someone must know before relying on its results."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Engine

from creditqc.store.database import Database, query


@dataclass(frozen=True, slots=True, kw_only=True)
class RunState:
    run_id: str
    kind: str
    book: str
    reader: str
    model: str | None
    policy_id: str
    notices: list[str]
    flow_run_url: str | None
    started_at: datetime
    ended_at: datetime | None
    stopped: str | None
    bands: int  # how many it was held to; none if it has not been scored
    failed_bands: list[str]  # their metrics

    @property
    def troubled(self) -> bool:
        return self.ended_at is None or self.stopped is not None or bool(self.failed_bands)


_STATES = """
    select run_id, kind, book, reader, model, policy_id, notices, flow_run_url, started_at,
        ended_at, stopped, bands, coalesce(failed_bands, '{}') as failed_bands
    from runs r cross join lateral (
        select count(*) as bands, array_agg(distinct metric) filter (where failed) as failed_bands
        from band_checks b where b.run_id = r.run_id
    ) checks
"""


def run_states(db: Engine) -> dict[str, RunState]:
    """Every run by its id, the latest first."""
    rows = query(db, f"{_STATES} order by started_at desc")
    return {row.run_id: RunState(**row._asdict()) for row in rows}


def state_of_run(db: Database, run_id: str) -> RunState:
    [row] = query(db, f"{_STATES} where run_id = :id", id=run_id)
    return RunState(**row._asdict())


def still_shown(db: Engine, runs: list[RunState]) -> list[RunState]:
    """Those of the runs that gave some memo its latest result."""
    statement = """
        select id from unnest(cast(:ids as text[])) id
        cross join lateral (select from entries where run_id = id and latest limit 1) one
    """
    found = {run_id for (run_id,) in query(db, statement, ids=[run.run_id for run in runs])}
    return [run for run in runs if run.run_id in found]
