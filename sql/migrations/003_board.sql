-- What lets the board total and sort 200,000 memos without joining each to its result.
-- A result never changes, so these copies of it cannot go stale. Findings and dismissals do
-- change, so whether an `unheld` memo is in review or clear is still worked out when asked.
alter table entries
    add outcome text check (outcome in ('hold', 'unheld', 'void')),  -- null: unchecked
    add issue_over numeric,
    add issue_under numeric,
    add at_stake numeric;  -- both of those, unsigned, on a hold with a known amount; else the gross

create function copy_result() returns trigger language plpgsql as $$
begin
    select
        case
            when r.error is not null then null
            when new.void then 'void'
            when r.recommendation = 'HOLD' then 'hold'
            else 'unheld'
        end,
        r.over_credited,
        r.under_credited,
        case when r.error is null and r.recommendation = 'HOLD' and r.amount_at_issue_total is not null
            then r.over_credited - r.under_credited
            else new.gross
        end
    into new.outcome, new.issue_over, new.issue_under, new.at_stake
    from results r where r.receipt_id = new.receipt_id;
    return new;
end $$;

create trigger copy_result before update of receipt_id on entries
    for each row execute function copy_result();
update entries set receipt_id = receipt_id where receipt_id is not null;

create index on entries (outcome, currency, at_stake desc, entry_id)
    include (gross, issue_over, issue_under) where latest;
create index on entries (run_id, memo_date);
create index on line_results (verdict, receipt_id) where verdict is distinct from 'TIES';
create index on line_results (receipt_id) where verdict <> 'TIES' and amount_at_issue is null;
