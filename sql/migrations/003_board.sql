-- What lets the board total, filter and sort 200,000 memos without joining each to its result and
-- findings: a copy on each entry of what `entry_status` says, made in the transaction that changes
-- it. Only the board's counts and order rest on it. Every status that is shown is worked out anew.
alter table entries
    add listed_as text,  -- its status; null until it has a result
    add verdicts text[],  -- those of its lines that do not tie; `none` for a line that has none
    add open_kinds text[],
    add issue_over numeric,
    add issue_under numeric,
    add at_stake numeric;  -- both of those, unsigned, on a hold with a known amount; else the gross

-- A session keeps the plan that it made while the tables were empty, so that must be an indexed one.
create function relist(entry bigint) returns void language plpgsql
set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off as $$
begin
    -- Wait first, so that the next statement sees whatever another transaction has just changed.
    perform from entries where entry_id = entry and receipt_id is not null for no key update;
    if not found then
        return;
    end if;
    update entries e
    set (listed_as, verdicts, open_kinds, issue_over, issue_under, at_stake) = (
        s.status, s.verdicts, s.kinds, s.over_credited, s.under_credited, s.stake
    )
    from (
        select status, over_credited, under_credited,
            array(
                select distinct coalesce(verdict, 'none') from line_results l
                where l.receipt_id = s.receipt_id and verdict is distinct from 'TIES' order by 1
            ) as verdicts,
            array(
                select distinct kind from findings f
                where f.entry_id = entry
                    and not exists (select from dismissals d where d.finding_id = f.finding_id)
                order by 1
            ) as kinds,
            case when status = 'hold' and amount_at_issue_total is not null
                then over_credited - under_credited else gross
            end as stake
        from entry_status s where entry_id = entry
        offset 0  -- keeps these from being worked out twice
    ) s
    where e.entry_id = entry
        and (e.listed_as, e.verdicts, e.open_kinds, e.issue_over, e.issue_under, e.at_stake)
        is distinct from (s.status, s.verdicts, s.kinds, s.over_credited, s.under_credited, s.stake);
end $$;

create function relist_changed() returns trigger language plpgsql as $$
begin
    case tg_table_name
    when 'results' then
        perform relist(new.entry_id);
    when 'findings' then
        perform relist(entry_id) from (select distinct entry_id from changed order by 1) touched;
    when 'dismissals' then
        perform relist(entry_id) from (
            select distinct entry_id from changed join findings using (finding_id) order by 1
        ) touched;
    end case;
    return null;
end $$;

create constraint trigger relist after insert on results
    initially deferred  -- until its lines are in
    for each row execute function relist_changed();
create trigger relist_added after insert on findings
    referencing new table as changed execute function relist_changed();
create trigger relist_removed after delete on findings
    referencing old table as changed execute function relist_changed();
create trigger relist after insert on dismissals
    referencing new table as changed execute function relist_changed();

create index on entries (listed_as, currency, at_stake desc, entry_id)
    include (gross, issue_over, issue_under) where latest;
create index on entries (run_id, memo_date);
create index on line_results (receipt_id) where verdict <> 'TIES' and amount_at_issue is null;
