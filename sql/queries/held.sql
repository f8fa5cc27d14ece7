-- Held lines, the largest amount at issue first.
select memo, line, customer, verdict, currency, amount_at_issue, because
from held_lines
order by currency, abs(amount_at_issue) desc nulls first, memo, line
