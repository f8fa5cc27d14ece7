-- Inputs, calls, results and people's records are kept for good. Only four things change:
-- a run's progress, which result an entry shows, the findings, and the credits that count.
-- Money is `numeric`, in major units.

create function refuse_change() returns trigger language plpgsql as $$
begin
    raise exception '% is append-only', tg_table_name;
end $$;


-- Inputs -------------------------------------------------------------------------------------

-- Policies and the parts of prompts, each stored once.
create table texts (
    digest text primary key,
    body text not null
);

-- A memo id that returns with other content is another row here.
create table memos (
    digest text primary key,
    memo text not null,
    attachments text[] not null,  -- their content hashes, by which marks find them
    body json not null
);

create table runs (
    run_id text primary key,
    kind text not null check (kind in ('queue', 'probe')),
    reader text not null check (reader in ('columns', 'keywords', 'local', 'model', 'model-full')),
    model text,
    endpoint jsonb,  -- server, model and parameters, where the reader calls one
    price jsonb,  -- dollars a million tokens, as known when the run was last begun
    prompt_hash text,
    policy_id text not null,
    policy_hash text not null,
    policy_text text not null references texts,
    fresh boolean not null,  -- reuses no other run's replies
    notices jsonb not null default '[]',
    product_version text not null,
    flow_run_url text,
    started_at timestamptz not null default clock_timestamp(),
    ended_at timestamptz,  -- null while it runs, or if it was killed
    stopped text,  -- why it ended early
    committed_usd numeric not null default 0  -- spent, plus reserved by calls with no known cost
);

-- One item of a run's input: a memo, or what could not be read as one.
create table entries (
    entry_id bigint generated always as identity primary key,
    run_id text not null references runs,
    position integer not null,
    source text not null,
    memo text,
    memo_digest text references memos,
    error text,  -- what is wrong with the input
    memo_date date,
    customer text,
    currency text,
    gross numeric,
    void boolean not null default false,
    canary boolean not null default false,
    latest boolean not null,  -- no later run has taken this memo in: the views show these
    withdrawn boolean not null default false,  -- its input had changed when the run was resumed
    receipt_id text,  -- its result; null until the run reaches it
    earlier_receipt_id text,  -- the result that the memo had before this run
    check (memo_digest is not null or error is not null),
    check (not (latest and (canary or withdrawn)))
);
create index on entries (run_id, position);
create index on entries (memo);
create index on entries (memo_digest);
create index on entries (memo_date) where latest;
create index on entries (source) where latest and memo is null;


-- Calls --------------------------------------------------------------------------------------

create table requests (
    request text primary key,  -- the hash of server, model, parameters and prompt
    prefix text not null references texts,
    memo_part text not null references texts
);

-- One row for each attempt, committed before it is sent.
create table calls (
    call_id uuid primary key,
    run_id text not null references runs,
    entry_id bigint not null references entries,
    request text not null references requests,
    attempt integer not null check (attempt > 0),
    parameters jsonb not null,
    reserved_tokens integer not null,
    reserved_usd numeric,
    started_at timestamptz not null default clock_timestamp()
);
create index on calls (request);
create index on calls (run_id);
create index on calls using brin (started_at);

-- What came of an attempt, committed before it is decoded. A call with no row here was in flight
-- when its process died.
create table replies (
    call_id uuid primary key references calls,
    status integer,  -- null: no HTTP response came
    body bytea not null,
    fault text,  -- null: the server answered with success
    latency_ms integer not null,
    input_tokens integer,
    cached_tokens integer,
    output_tokens integer,
    reasoning_tokens integer,
    price jsonb,  -- dollars a million tokens, as used
    cost_usd numeric  -- null: unknown
);

create table unusable_replies (
    call_id uuid primary key references replies,
    why text not null
);

create table daily_calls (
    day date primary key,  -- in UTC
    calls integer not null
);


-- Results ------------------------------------------------------------------------------------

create table results (
    receipt_id text primary key,
    entry_id bigint not null references entries,
    created_at timestamptz not null default clock_timestamp(),
    error text,  -- why the memo is unchecked
    recommendation text check (recommendation in ('PASS', 'HOLD')),
    amount_at_issue_total numeric,
    over_credited numeric not null check (over_credited >= 0),
    under_credited numeric not null check (under_credited <= 0),
    check (error is null or recommendation is distinct from 'PASS')
);
create index on results (entry_id);
alter table entries add foreign key (receipt_id) references results;

-- Apart from `results`, so that listing thousands of those does not read these.
create table receipts (
    receipt_id text primary key references results,
    receipt jsonb not null,
    result json not null  -- whole, as the product loads it
);

create table line_results (
    receipt_id text not null references results,
    line integer not null,
    invoice text not null,
    gross numeric not null,
    reason text check (reason in (
        'billing-error', 'return', 'service-credit', 'goodwill', 'tax-adjustment', 'unevidenced'
    )),
    period_end date,
    channel text not null,  -- where the reading came from; `columns` if there is none
    verdict text check (verdict in (  -- null: nothing is breached, but not all could be checked
        'INVOICE-NOT-CREDITABLE', 'EVIDENCE-MISSING', 'PERIOD-OUTSIDE-INVOICE',
        'REASON-NOT-SUPPORTED', 'AMOUNT-NOT-RECOMPUTED', 'TAX-TREATMENT-WRONG',
        'APPROVAL-TIER-INSUFFICIENT', 'TIES'
    )),
    term text,
    amount_at_issue numeric,
    citation text,
    because text,
    tier_needed text check (tier_needed in ('tier-1', 'tier-2', 'tier-3')),
    primary key (receipt_id, line),
    check (case
        when verdict is null then amount_at_issue is null and citation is null
        when verdict = 'TIES' then amount_at_issue is not distinct from 0 and citation is null
        else citation is not null
    end)
);

create table findings (
    entry_id bigint not null references entries,
    finding_id text not null,
    kind text not null check (kind in (
        'unread', 'instruction', 'total-mismatch', 'over-credit', 'duplicate', 'price-above',
        'reused-attachment', 'quantity-differs', 'split', 'self-approval', 'authority', 'cut-off',
        'mismatch', 'missing-fact'
    )),
    line integer,
    message text not null,
    rules text[] not null,
    conflict boolean not null,
    other_memo text,
    invoice_key text,  -- set on a finding that spans memos, which other runs keep up to date
    primary key (entry_id, finding_id)
);
create index on findings (finding_id);

-- The credits that count towards running totals: those of each memo's latest readable version.
create table credits (
    memo text not null,
    line integer not null,
    entry_id bigint not null references entries,
    invoice_key text not null,  -- the invoice's id in lower case
    invoice_line text,
    credit json not null,
    primary key (memo, line)
);
create index on credits (invoice_key);


-- What people record -------------------------------------------------------------------------

create domain said as text not null check (btrim(value) <> '');

create table dismissals (
    finding_id text primary key,
    recorded_by said,
    why said,
    recorded_at timestamptz not null default clock_timestamp()
);

create table marks (
    memo text not null,
    attachment text not null,
    digest text not null,
    state text not null check (state in ('wrong', 'outdated', 'private')),
    kept jsonb not null,  -- the readings already made of a private attachment
    recorded_by said,
    why said,
    recorded_at timestamptz not null default clock_timestamp()
);
create index on marks (memo);
create index on marks (digest);

-- The newest for a line stands, for as long as its basis is the line's.
create table person_readings (
    memo text not null,
    line integer not null,
    basis text not null,  -- the hash of the invoice line and attachments that were read
    reason text not null check (reason in (
        'billing-error', 'return', 'service-credit', 'goodwill', 'tax-adjustment', 'unevidenced'
    )),
    period_end date,
    recorded_by said,
    why said,
    recorded_at timestamptz not null default clock_timestamp()
);
create index on person_readings (memo);

do $$
declare
    name text;
begin
    foreach name in array array[
        'texts', 'memos', 'requests', 'calls', 'replies', 'unusable_replies', 'results',
        'receipts', 'line_results', 'dismissals', 'marks', 'person_readings'
    ] loop
        execute format(
            'create trigger append_only before update or delete or truncate on %I'
            ' execute function refuse_change()', name);
    end loop;
end $$;

-- The default compression would take most of the time that storing a memo does.
do $$
begin
    alter table memos alter body set compression lz4;
    alter table receipts alter receipt set compression lz4, alter result set compression lz4;
exception when feature_not_supported then
    null;  -- a Postgres built without it
end $$;


-- Writes that a task makes ---------------------------------------------------------------------
-- Each is one round trip and one transaction, and does nothing the second time, so that it can be
-- sent again after a lost connection.

-- A task notes this when it loads a memo. If it has risen, the task loads the memo again, so that
-- a mark or a reading recorded meanwhile is not passed over.
create function records_made() returns bigint language sql stable
return (select count(*) from marks) + (select count(*) from person_readings);

-- Returns null, or the limit that the call would pass. The rows that hold the running totals are
-- locked first, so that calls made at the same moment cannot overshoot.
create function reserve_call(
    fields jsonb, prefix texts, memo_part texts, records bigint, daily_cap integer, budget numeric
) returns text language plpgsql as $$
declare
    call calls := jsonb_populate_record(null::calls, fields);
    today date := (clock_timestamp() at time zone 'UTC')::date;
    made integer;
    committed numeric;
begin
    insert into daily_calls values (today, 0) on conflict do nothing;
    select d.calls into made from daily_calls d where d.day = today for no key update;
    if exists (select from calls c where c.call_id = call.call_id) then
        return null;
    end if;
    select r.committed_usd into committed from runs r where r.run_id = call.run_id for no key update;
    if records <> records_made() then
        return 'outdated';
    elsif made >= daily_cap then
        return 'daily-cap';
    elsif committed + call.reserved_usd > budget then
        return 'budget';
    end if;

    update daily_calls d set calls = made + 1 where d.day = today;
    update runs r set committed_usd = committed + call.reserved_usd
        where r.run_id = call.run_id and call.reserved_usd > 0;
    insert into texts select prefix.* on conflict do nothing;
    insert into texts select memo_part.* on conflict do nothing;
    insert into requests values (call.request, prefix.digest, memo_part.digest) on conflict do nothing;
    call.started_at := clock_timestamp();
    insert into calls select call.*;
    return null;
end $$;

create function record_reply(fields jsonb, body bytea) returns void language plpgsql as $$
declare
    reply replies := jsonb_populate_record(null::replies, fields);
begin
    reply.body := body;
    insert into replies select reply.* on conflict do nothing;
    if found and reply.cost_usd is not null then
        update runs r set committed_usd = r.committed_usd + reply.cost_usd - c.reserved_usd
            from calls c
            where c.call_id = reply.call_id and r.run_id = c.run_id and c.reserved_usd > 0;
    end if;
end $$;

-- Returns false, and stores nothing, if the result is outdated.
create function record_result(fields jsonb, receipt jsonb, whole json, records bigint)
returns boolean language plpgsql as $$
declare
    result results := jsonb_populate_record(null::results, fields);
begin
    perform from entries where entry_id = result.entry_id for no key update;
    if exists (select from results where receipt_id = result.receipt_id) then
        return true;
    elsif records <> records_made() then
        return false;
    end if;
    result.created_at := clock_timestamp();
    insert into results select result.*;
    update entries set receipt_id = result.receipt_id where entry_id = result.entry_id;
    insert into receipts values (result.receipt_id, receipt, whole);
    insert into line_results
        select * from jsonb_populate_recordset(null::line_results, fields -> 'lines');
    delete from findings where entry_id = result.entry_id and invoice_key is null;
    insert into findings
        select * from jsonb_populate_recordset(null::findings, fields -> 'findings')
        on conflict do nothing;
    return true;
end $$;


-- Views --------------------------------------------------------------------------------------

-- Every entry of every run. Status is worked out here, since dismissals and other memos change it.
create view entry_status as
select
    e.entry_id, e.run_id, e.position, e.source, e.memo, e.memo_digest, e.memo_date, e.customer,
    e.currency, e.gross, e.canary, e.latest, e.receipt_id,
    case
        when r.receipt_id is null or r.error is not null then 'unchecked'
        when e.void then 'void'
        when r.recommendation = 'HOLD' then 'hold'
        when exists (
            select from findings f
            where f.entry_id = e.entry_id
                and not exists (select from dismissals d where d.finding_id = f.finding_id)
        ) then 'review'
        else 'clear'
    end as status,
    r.recommendation, r.amount_at_issue_total, r.over_credited, r.under_credited,
    case when r.receipt_id is null then coalesce(e.error, 'the run has not reached this memo')
        else r.error
    end as error
from entries e
left join results r using (receipt_id)
where not e.withdrawn;

create view memo_status as
select
    run_id, memo, memo_date, status, recommendation, currency, amount_at_issue_total,
    customer, gross, source, error, receipt_id
from entry_status
where latest and status <> 'void';

create view held_lines as
select
    e.run_id, e.memo, e.memo_date, e.customer, e.currency, l.line, l.invoice, l.verdict, l.term,
    l.amount_at_issue, l.citation, l.because, l.receipt_id
from entries e
join line_results l using (receipt_id)
where e.latest and l.verdict <> 'TIES';

create view open_findings as
select f.finding_id, e.memo, f.line, f.kind, f.message, e.run_id, f.other_memo
from entries e
join findings f using (entry_id)
where e.latest and not exists (select from dismissals d where d.finding_id = f.finding_id);

-- Lines whose verdict or amount is not what the memo's previous result gave.
create view moved_verdicts as
select
    e.run_id, e.memo, now.line, e.currency, was.verdict as verdict_before, now.verdict,
    was.amount_at_issue as amount_before, now.amount_at_issue
from entries e
join line_results now on now.receipt_id = e.receipt_id
join line_results was on was.receipt_id = e.earlier_receipt_id and was.line = now.line
where not e.withdrawn
    and (now.verdict, now.amount_at_issue) is distinct from (was.verdict, was.amount_at_issue);

-- `calls` counts every attempt, retries and canaries included. One answered call of unknown cost
-- makes `cost_usd` null; `known_cost_usd` is then the part that is known.
create view run_costs as
select
    r.run_id, r.model, c.calls, c.retries,
    case when c.answered = 0 then 0 else c.input_tokens end as input_tokens,
    case when c.answered = 0 then 0 else c.cached_tokens end as cached_tokens,
    case when c.answered = 0 then 0 else c.output_tokens end as output_tokens,
    case when c.unpriced = 0 then c.known_cost_usd end as cost_usd,
    case when c.answered = 0 then 0 else c.reasoning_tokens end as reasoning_tokens,
    c.known_cost_usd, c.unpriced, c.unanswered
from runs r
cross join lateral (
    select
        count(*) as calls,
        count(*) filter (where attempt > 1) as retries,
        count(*) filter (where status < 300) as answered,
        count(*) filter (where status < 300 and cost_usd is null) as unpriced,
        count(*) filter (where status is null) as unanswered,
        sum(input_tokens) as input_tokens,
        sum(cached_tokens) as cached_tokens,
        sum(output_tokens) as output_tokens,
        sum(reasoning_tokens) as reasoning_tokens,
        trim_scale(coalesce(sum(cost_usd), 0)) as known_cost_usd
    from calls
    left join replies using (call_id)
    where calls.run_id = r.run_id
) c;
