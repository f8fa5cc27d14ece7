-- Keys, each arm's answers, the metrics graded from them, and the checks of bands.
-- Scoring a run again adds a scoring; the earlier ones stay.

-- A null is a field that the key does not label.
create table keys (
    run_id text not null references runs,
    -- generated: planted by the corpus's generator, and so true under the default policy
    -- user: from a user's file, and taken as true under the run's policy
    origin text not null check (origin in ('generated', 'user')),
    memo text not null,
    line integer not null,
    reason text,
    period_end date,
    verdict text,
    term text,
    amount_at_issue numeric,
    family text,
    needs_reading boolean,
    primary key (run_id, origin, memo, line)
);

create table scorings (
    scoring_id bigint generated always as identity primary key,
    run_id text not null references runs,
    -- canaries: those alone, before any other call
    stage text not null check (stage in ('canaries', 'run', 'probe')),
    arm text not null,  -- the run's own
    guards jsonb,  -- what must match for two runs to be compared
    own_calls boolean,  -- its keyed memos reused no other run's reply
    scored_at timestamptz not null default clock_timestamp()
);
create index on scorings (run_id);

-- A null is a field that the arm did not answer.
create table answers (
    scoring_id bigint not null references scorings,
    canary boolean not null,
    arm text not null,
    memo text not null,
    line integer not null,
    reason text,
    period_end date,
    verdict text,
    term text,
    amount_at_issue numeric,
    cited text,  -- the kind of row that the quote falls on
    coverage real check (coverage between 0 and 1),
    focus real check (focus between 0 and 1),
    flagged boolean not null,  -- a finding is on the line
    listed boolean,  -- this and the rest are what the arm says of the whole memo
    hold boolean,
    total numeric,
    clear boolean not null,
    primary key (scoring_id, canary, arm, memo, line)
);

create table metrics (
    scoring_id bigint not null references scorings,
    arm text not null,
    slice text not null,  -- all, needs-reading, or a family
    metric text not null,
    count integer not null,
    out_of integer not null check (out_of > 0 and count between 0 and out_of),
    primary key (scoring_id, arm, slice, metric)
);

create table band_results (
    scoring_id bigint not null references scorings,
    position integer not null,
    arm text not null,
    metric text not null,
    value double precision,  -- a share, where `out_of` is given
    out_of integer,
    side text not null check (side in ('at most', 'at least')),
    bound double precision not null,
    state text not null check (state in ('held', 'breached', 'not-measured')),
    failed boolean not null,  -- breached, or not measured by a run that was meant to
    detail text,
    at_fault text[] not null,
    why text not null,
    primary key (scoring_id, position),
    check ((value is null) = (state = 'not-measured')),
    check (state = 'not-measured' or failed = (state = 'breached'))
);

create view latest_scorings as
select distinct on (run_id) * from scorings order by run_id, scoring_id desc;

create view band_checks as
select
    s.run_id, b.arm, b.metric, b.value, b.bound, b.state, b.side, b.out_of, b.failed, b.detail,
    b.at_fault, b.why, s.scored_at
from latest_scorings s
join band_results b using (scoring_id)
order by s.scoring_id, b.position;

create view arm_metrics as
select s.run_id, m.arm, m.slice, m.metric, m.count, m.out_of
from latest_scorings s
join metrics m using (scoring_id);
