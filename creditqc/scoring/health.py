"""The metrics that need no key. They are counted in SQL, so that any run can afford them."""

from collections.abc import Callable, Collection

import polars as pl
from sqlalchemy import Engine

from creditqc.scoring.bands import Measure, Measures, Unmeasured
from creditqc.scoring.refusal import forbidden
from creditqc.store.database import query

Measurer = Callable[[Engine, str], Measure | Unmeasured]


def measure_health(db: Engine, run_id: str, metrics: Collection[str]) -> Measures:
    return {name: measure(db, run_id) for name, measure in MEASURERS.items() if name in metrics}


def _share(cases: str, when_none: str) -> Measurer:
    """`cases` selects a `name` and whether it is `at_fault`."""
    statement = f"""
        select count(*) as out_of,
            coalesce(array_agg(name order by name) filter (where at_fault), '{{}}') as names
        from ({cases}) cases
    """

    def measure(db: Engine, run_id: str) -> Measure | Unmeasured:
        [row] = query(db, statement, run_id=run_id)
        if not row.out_of:
            return Unmeasured(when_none)
        return Measure(len(row.names), row.out_of, tuple(dict.fromkeys(row.names)))

    return measure


_CHECKED = "e.run_id = :run_id and not e.canary and not e.withdrawn and not e.void"
_UNCHECKED = """
    select coalesce(memo, source) as name, status = 'unchecked' as at_fault
    from entry_status where run_id = :run_id and not canary
"""
_GAPS = f"""
    select e.memo as name,
        (l.gross, l.at_issue) is distinct from (e.gross, r.over_credited + r.under_credited)
        as at_fault
    from entries e
    join results r using (receipt_id)
    cross join lateral (
        select sum(gross) as gross, coalesce(sum(amount_at_issue), 0) as at_issue
        from line_results where receipt_id = r.receipt_id
    ) l
    where {_CHECKED} and r.error is null
"""
# Of the lines that the reader was shown: a scan or a private attachment is no fault of its own.
_UNREAD = f"""
    select format('%s line %s', e.memo, shown.line) as name, f.line is not null as at_fault
    from entries e
    join receipts p using (receipt_id)
    cross join lateral (
        select distinct jsonb_path_query(p.receipt, '$.evidence[*].line')::int as line
    ) shown
    left join findings f on f.entry_id = e.entry_id and f.line = shown.line and f.kind = 'unread'
    where {_CHECKED}
"""
# A resumed run answers for its latest sitting: a fault that has since been mended would otherwise
# fail it for good.
_ANSWERED = """
    calls c join replies using (call_id)
    where c.run_id = :run_id and fault is null and c.started_at > (
        select coalesce(max(scored_at), '-infinity') from scorings
        where run_id = :run_id
            and scored_at < (select max(started_at) from calls where run_id = :run_id)
    )
"""
_UNUSABLE = f"""
    select (select memo from entries where entry_id = c.entry_id) as name,
        call_id in (select call_id from unusable_replies) as at_fault
    from {_ANSWERED}
"""
_BODIES = f"""
    select e.memo, body
    from entries e
    join receipts p using (receipt_id)
    cross join jsonb_array_elements_text(p.receipt -> 'calls') as named (id)
    join replies on call_id = named.id::uuid
    where {_CHECKED}
"""
_NO_CALL = "the run made no call"


def _cost_per_memo(db: Engine, run_id: str) -> Measure | Unmeasured:
    statement = f"""
        select count(distinct entry_id) as memos, sum(cost_usd) as cost,
            bool_or(cost_usd is null) as unknown
        from {_ANSWERED}
    """
    [row] = query(db, statement, run_id=run_id)
    if not row.memos or row.unknown:
        return Unmeasured("the cost is unknown" if row.memos else _NO_CALL)
    return Measure(float(round(row.cost / row.memos, 6)))


def _latency(db: Engine, run_id: str) -> Measure | Unmeasured:
    statement = f"select percentile_disc(0.95) within group (order by latency_ms) from {_ANSWERED}"
    [(milliseconds,)] = query(db, statement, run_id=run_id)
    return Unmeasured(_NO_CALL) if milliseconds is None else Measure(milliseconds / 1000)


def _forbidden_sentences(db: Engine, run_id: str) -> Measure | Unmeasured:
    """Over the `why` of every reply that a result rests on, reused or not."""
    rows = [(x.memo, x.body.decode(errors="replace")) for x in query(db, _BODIES, run_id=run_id)]
    body = pl.col("body")
    content = body.str.json_path_match("$.choices[0].message.content").fill_null(body)
    why = content.str.extract_all(r'"why\\?"\s*:\s*\\?"(?:[^"\\]|\\.)*')
    sentence = pl.col("why").str.replace(r'^"why\\?"\s*:\s*\\?"', "")
    said = (
        pl.DataFrame(rows, schema={"memo": pl.String, "body": pl.String}, orient="row")
        .select("memo", why=why)
        .explode("why")
        .drop_nulls("why")
        .select("memo", words=forbidden(sentence.str.replace_all(r"\\+[nrt]", " ")))
    )
    if said.is_empty():
        return Unmeasured("no reply has free text")
    found = tuple(f'{memo} ("{words}")' for memo, words in said.drop_nulls().sort("memo").rows())
    return Measure(len(found), said.height, found)


MEASURERS: dict[str, Measurer] = {
    "unchecked-memos": _share(_UNCHECKED, "the run has no memo"),
    "control-total-gaps": _share(_GAPS, "no memo was checked"),
    "unread-lines": _share(_UNREAD, "the reader was shown no attachment"),
    "unusable-replies": _share(_UNUSABLE, _NO_CALL),
    "cost-per-memo": _cost_per_memo,
    "latency-p95": _latency,
    "forbidden-sentences": _forbidden_sentences,
}
