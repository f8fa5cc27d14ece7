"""A run over 2,000 new memos, with none stored before it and with 200,000."""

import tempfile
from pathlib import Path

from creditqc.pipeline.opening import opened
from creditqc.settings import Settings
from tests.benchmarks.measure import measure
from tests.installed import BIN, Command
from tests.packets import write_queue

MEMOS, COPIES = 2_000, 100

# The first run's rows, a hundred times over under other memo and invoice ids.
CLONE = f"""
    create temporary table copies as select '-' || n as tag, n * 10000 as shift from generate_series(1, {COPIES - 1}) n;
    insert into memos select digest || tag, memo || tag, attachments, body from memos, copies;
    insert into entries overriding system value
        select (jsonb_populate_record(e, jsonb_build_object(
            'entry_id', entry_id + shift, 'memo', memo || tag, 'memo_digest', memo_digest || tag, 'receipt_id', null
        ))).* from entries e, copies;
    insert into results
        select receipt_id || tag, entry_id + shift, created_at, error, recommendation,
            amount_at_issue_total, over_credited, under_credited from results, copies;
    update entries e set receipt_id = r.receipt_id from results r where r.entry_id = e.entry_id and e.receipt_id is null;
    insert into receipts select receipt_id || tag, receipt, result from receipts, copies;
    insert into line_results
        select l.* from line_results o, copies,
            jsonb_populate_record(o, jsonb_build_object('receipt_id', o.receipt_id || tag)) l;
    insert into findings
        select f.* from findings o, copies, jsonb_populate_record(o, jsonb_build_object(
            'entry_id', o.entry_id + shift, 'finding_id', o.finding_id || tag)) f;
    insert into credits
        select memo || tag, line, entry_id + shift, invoice_key || tag, invoice_line, credit from credits, copies;
    select setval(pg_get_serial_sequence('entries', 'entry_id'), max(entry_id)) from entries;
    analyze;
    checkpoint
"""


def main(scratch):
    creditqc = Command(CREDITQC_HOME=scratch / "home")

    def run(prefix):
        queue = write_queue(MEMOS, prefix, scratch / prefix)
        return measure(
            [BIN / "creditqc", "run", queue, "--reader=keywords"], creditqc.environment
        ).wall

    creditqc("up")
    try:
        empty = run("A")
        with opened(Settings(home=scratch / "home")) as db, db.begin() as connection:
            connection.exec_driver_sql(CLONE)
        [stored] = creditqc.sql("select count(*) from memo_status")
        full = run("B")
    finally:
        creditqc("down")
    print(f"against none: {empty:.1f} s; against {int(stored['count']):,}: {full:.1f} s")
    print(f"ratio: {full / empty:.2f} (target: at most 1.5)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
