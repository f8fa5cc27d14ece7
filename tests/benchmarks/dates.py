"""Measures the resolver on public data in ../shared: python -m tests.benchmarks.dates"""

import json
from collections import Counter
from dataclasses import replace
from datetime import date

from creditqc.domain.claims import Unsure
from creditqc.domain.memo import Period
from creditqc.readers.closing import closing_date
from creditqc.readers.dates import flatten, is_range, mentions
from creditqc.readers.question import Question
from tests.shared_data import shared


def rows(name):
    return [json.loads(line) for line in shared(name).read_text("utf-8").splitlines()]


def around(day, text):
    """A service period of one day is the hardest: nearly every other date is outside it."""
    day = date.fromisoformat(day)
    return Question(text=text, invoice="", issued=day, period=Period(day, day))


def resolve(quote, question):
    """The one day that a short quote names. For a range, its end."""
    found = [dated for dated in mentions(replace(question, text=quote)) if not dated.vague]
    if len(found) == 2 and is_range(flatten(quote), *found):
        return found[1].day
    days = {dated.day for dated in found}
    return days.pop() if len(days) == 1 else None


def spellings():
    tally = Counter()
    for row in rows("data/dates/dates.jsonl"):
        day = resolve(row["text"], around(row["reference_date"], ""))
        tally["unsure" if day is None else "right" if str(day) in row["dates"] else "wrong"] += 1
    return tally


def outages(multi_day):
    """Every report has an end, so "it names no closing date" counts as wrong."""
    tally = Counter()
    for row in rows("data/outage-reports/reports.jsonl"):
        if (row["started_on"] != row["ended_on"]) == multi_day:
            closing = closing_date(around(row["started_on"], row["text"]))
            if isinstance(closing, Unsure):
                tally["unsure"] += 1
            else:
                tally["right" if str(closing.day) == row["ended_on"] else "wrong"] += 1
    return tally


def main():
    one_day, multi_day = outages(multi_day=False), outages(multi_day=True)
    for name, tally, target in (
        ("spellings", spellings(), "at least 80 right, none wrong"),
        ("outage reports", one_day + multi_day, "at least half right, at most 3% wrong"),
        ("  multi-day", multi_day, "none"),
    ):
        counts = ", ".join(f"{tally[end]} {end}" for end in ("right", "unsure", "wrong"))
        print(f"{name:15} {counts} of {tally.total()}; target: {target}")


if __name__ == "__main__":
    main()
