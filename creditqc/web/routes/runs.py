"""The runs."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from creditqc.store.attempts import retries_in
from creditqc.store.run_figures import load_run_figures
from creditqc.store.run_states import run_states
from creditqc.web.addresses import PageNumber, Text
from creditqc.web.pages import render
from creditqc.web.visit import Db

RUNS_LISTED = 15

router = APIRouter()


@router.get("/runs")
def runs(
    db: Db, run_id: Annotated[Text | None, Query(alias="id")] = None, page: PageNumber | None = None
) -> Response:
    every = run_states(db)
    if run_id and run_id not in every:
        raise HTTPException(404, f"There is no run {run_id}.")
    if not every:
        return render("empty.html", tab="runs")
    listed = list(every.values())
    pages = -(-len(listed) // RUNS_LISTED)
    number = list(every).index(run_id) // RUNS_LISTED + 1 if run_id else min(page or 1, pages)
    listed = listed[(number - 1) * RUNS_LISTED :][:RUNS_LISTED]
    run = every[run_id] if run_id else listed[0]
    figures = load_run_figures(db, run.run_id)
    return render(
        "runs.html",
        listed=listed,
        number=number,
        pages=pages,
        run=run,
        figures=figures,
        retries=retries_in(db, run.run_id),
    )
