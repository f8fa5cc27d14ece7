-- Open findings, with the ids that `creditqc dismiss` takes.
select finding_id, memo, line, kind, message from open_findings order by memo, line, kind
