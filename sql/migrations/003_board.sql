-- What lets the board total, filter and sort 200,000 memos without joining each to its result.
-- A result never changes, so these copies of it cannot go stale. Findings and dismissals do
-- change, so whether an `unheld` memo is in review or clear is still worked out when asked.
alter table entries
    add outcome text check (outcome in ('hold', 'unheld', 'void')),  -- null: unchecked
    add verdicts text[],  -- those of its lines that do not tie; `none` for a line that has none
    add issue_over numeric,
    add issue_under numeric,
    add at_stake numeric;  -- both of those, unsigned, on a hold with a known amount; else the gross

create function copy_result(receipt text) returns void language plpgsql as $$
begin
    update entries e set
        outcome = case
            when r.error is not null then null
            when e.void then 'void'
            when r.recommendation = 'HOLD' then 'hold'
            else 'unheld'
        end,
        verdicts = array(
            select distinct coalesce(verdict, 'none') from line_results l
            where l.receipt_id = receipt and verdict is distinct from 'TIES'
        ),
        issue_over = r.over_credited,
        issue_under = r.under_credited,
        at_stake = case
            when r.error is null and r.recommendation = 'HOLD' and r.amount_at_issue_total is not null
                then r.over_credited - r.under_credited
            else e.gross
        end
    from results r
    where r.receipt_id = receipt and e.entry_id = r.entry_id and e.receipt_id = receipt;
end $$;

create function copy_new_result() returns trigger language plpgsql as $$
begin
    perform copy_result(new.receipt_id);
    return null;
end $$;

-- Deferred, so that the result's lines are in.
create constraint trigger copy_result after insert on results
    initially deferred for each row execute function copy_new_result();
select copy_result(receipt_id) from entries where receipt_id is not null;

create index on entries (outcome, currency, at_stake desc, entry_id)
    include (gross, issue_over, issue_under) where latest;
create index on entries (run_id, memo_date);
create index on line_results (receipt_id) where verdict <> 'TIES' and amount_at_issue is null;
