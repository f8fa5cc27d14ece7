"""What release 0.1.0 stored, given the identity that later releases rely on.

It runs once, in the transaction of the migrations. It adds hashes and changes no result.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache, partial
from pathlib import Path

from sqlalchemy import Connection

from creditqc.domain.claims import Claim, Field, Reading
from creditqc.domain.identity import released_version
from creditqc.domain.records import credit_read
from creditqc.policy.assess import assess
from creditqc.policy.cross_memo import compare_memos, invoice_key
from creditqc.policy.load import dump_terms, parse_policy
from creditqc.policy.result import Finding, Kind, Result
from creditqc.store.credits import add_credits, remove_credits
from creditqc.store.database import insert, query
from creditqc.store.entries import BATCH, MEMO_JSON, load_entries, load_entry
from creditqc.store.results import load_results
from creditqc.store.runs import load_run, save_text

RELEASED_POLICY = Path(__file__).with_name("released_policy.toml")


def upgrade_released_data(connection: Connection) -> None:
    _resolve_policies(connection)
    _name_versions(connection)
    _tie_readings_to_credits(connection)
    _key_invoices(connection)
    _alias_own_findings(connection)
    _alias_spanning_findings(connection)


def _resolve_policies(connection: Connection) -> None:
    files = "select distinct digest, body from runs join texts on digest = policy_text"
    for digest, text in query(connection, files):
        terms = save_text(connection, dump_terms(parse_policy(text, RELEASED_POLICY).editions))
        statement = "update runs set policy_terms = :terms where policy_text = :digest"
        query(connection, statement, terms=terms, digest=digest)


def _name_versions(connection: Connection) -> None:
    batch = f"select digest, body::text from memos where digest > :last order by 1 limit {BATCH}"
    statement = """
        update entries set version = named.version
        from unnest(cast(:digests as text[]), cast(:versions as text[])) named (digest, version)
        where memo_digest = named.digest
    """
    last = ""
    while rows := query(connection, batch, last=last):
        versions = [released_version(MEMO_JSON.validate_json(row.body)) for row in rows]
        query(connection, statement, digests=[row.digest for row in rows], versions=versions)
        last = rows[-1].digest


def _tie_readings_to_credits(connection: Connection) -> None:
    """Each reading is tied to the line as it stood when the person read it."""
    readings = "select record_id, cast(subject as integer), entry_id from records"
    readings += " where kind = 'reading'"
    statement = """
        update records set details = details || jsonb_build_object('credit', cast(:credit as text))
        where record_id = :id
    """
    query(connection, "alter table records disable trigger append_only")
    for record_id, number, entry_id in query(connection, readings):
        memo = load_entry(connection, entry_id).entry.memo if entry_id else None
        for line in memo.lines if memo else ():
            if memo and line.number == number:
                query(connection, statement, credit=credit_read(memo, line), id=record_id)
    query(connection, "alter table records enable trigger append_only")


def _key_invoices(connection: Connection) -> None:
    counted = [found for (found,) in query(connection, "select distinct entry_id from credits")]
    for start in range(0, len(counted), BATCH):
        ids = counted[start : start + BATCH]
        remove_credits(connection, ids)
        add_credits(
            connection, {stored.id: stored.entry for stored in load_entries(connection, ids)}
        )
    spanning = "select distinct invoice_key from findings where invoice_key is not null"
    old = [key for (key,) in query(connection, spanning)]
    statement = """
        update findings set invoice_key = keyed.new
        from unnest(cast(:old as text[]), cast(:new as text[])) keyed (old, new)
        where invoice_key = keyed.old
    """
    query(connection, statement, old=old, new=list(map(invoice_key, old)))


# For each finding, the entry on which it was dismissed, or else the last that has it. The released
# ids left facts out, so one of them can be on entries that differ in those.
_WHERE_SEEN = """
    select entry_id, array_agg(finding_id) as ids from (
        select distinct on (finding_id) finding_id, entry_id
        from findings join entries using (entry_id) join runs using (run_id)
        left join dismissals d using (finding_id)
        where invoice_key is null and entries.book is not null
        order by finding_id, started_at > d.recorded_at, entry_id desc
    ) seen group by entry_id
"""


def _alias_own_findings(connection: Connection) -> None:
    seen = {row.entry_id: row.ids for row in query(connection, _WHERE_SEEN)}
    run_named = cache(partial(load_run, connection))
    entries, results = load_entries(connection, list(seen)), load_results(connection, list(seen))
    for stored, result in zip(entries, results, strict=True):
        entry = stored.entry
        entry = replace(entry, memo=entry.memo and stored.records.log(entry.memo))
        today = assess(entry, run_named(stored.run_id).policy, released_readings(result)).findings
        _alias(connection, today, [old for old in result.findings if old.id in seen[stored.id]])


def released_readings(result: Result) -> dict[int, Reading]:
    """A count of units was then no part of a reading, and survives only in its finding."""
    readings = {line.line: line.reading for line in result.lines if line.reading}
    for finding in result.findings:
        if finding.kind is Kind.QUANTITY_DIFFERS and finding.line in readings:
            units = Claim(Field.QUANTITY, re.findall(r"\d+", finding.message)[0])
            readings[finding.line] = replace(readings[finding.line], claims=(units,))
    return readings


def _alias_spanning_findings(connection: Connection) -> None:
    statement = """
        select invoice_key, array_agg(distinct entry_id) from credits
        where invoice_key in (select invoice_key from findings) group by book, invoice_key
    """
    run_named = cache(partial(load_run, connection))
    for key, ids in query(connection, statement):
        entries = list(load_entries(connection, ids))
        compared = compare_memos([(one.entry, run_named(one.run_id).policy) for one in entries])
        for result, on_invoices in zip(load_results(connection, ids), compared, strict=True):
            if key in on_invoices:
                _alias(connection, on_invoices[key].findings, result.findings)


def _alias(connection: Connection, today: Iterable[Finding], released: Sequence[Finding]) -> None:
    """Pair findings that are about the same thing. Where several are, the wording tells which."""

    def subject(finding: Finding) -> tuple[object, ...]:
        return finding.kind, finding.line, finding.conflict, finding.other_memo, finding.rules[:1]

    pairs = [(new, old) for new in today for old in released if subject(new) == subject(old)]
    pairs.sort(key=lambda pair: -SequenceMatcher(None, pair[0].message, pair[1].message).ratio())
    aliases: dict[str, str] = {}
    for new, old in pairs:
        if new.id not in aliases and old.id not in aliases.values():
            aliases[new.id] = old.id
    rows = ({"finding_id": new, "released_id": old} for new, old in aliases.items())
    insert(connection, "finding_aliases", rows)
