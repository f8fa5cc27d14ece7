-- Verdicts that the last run changed.
select memo, line, currency, verdict_before, verdict, amount_before, amount_at_issue
from moved_verdicts
where run_id = (select run_id from runs where kind = 'queue' order by started_at desc limit 1)
order by memo, line
