"""Check a run's stored entries one by one. A process has one Checker, which its tasks share."""

from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import Engine, exc

from creditqc.app.checking import ReadAttempt, TaskOutcome, attempt_read
from creditqc.app.receipts import ReadBy
from creditqc.app.results import judge_and_save, judge_stored
from creditqc.app.scans import Scans
from creditqc.domain.memo import Attachment
from creditqc.extractors import Extraction, extract
from creditqc.policy.assess import memo_to_read, refusal
from creditqc.readers.faults import Outdated, RunStopped
from creditqc.readers.reader import Assignment, Reader
from creditqc.settings import Settings
from creditqc.store.calls import StoredLog
from creditqc.store.database import first_line
from creditqc.store.entries import load_entries, load_entry, load_for_task, pending
from creditqc.store.originals import recognise_once
from creditqc.store.results import save_from_task
from creditqc.store.runs import Run
from creditqc.store.task_database import TaskDatabase


class Checker:
    def __init__(self, db: Engine, run: Run, reader: Reader, settings: Settings) -> None:
        self._db = TaskDatabase(db)
        self._run, self._reader, self._settings = run, reader, settings
        self._scans = Scans(self._recognise)

    async def check(self, entry_id: int, on_retry: Callable[[str], None]) -> TaskOutcome:
        while True:
            try:
                return await self._check(entry_id, on_retry)
            except Outdated:
                continue  # with what was recorded meanwhile; replies already paid for are reused
            except exc.DBAPIError as error:
                why = f"the database failed: {first_line(error)}"
                return TaskOutcome(why, why if isinstance(error, exc.OperationalError) else None)

    async def _check(self, entry_id: int, on_retry: Callable[[str], None]) -> TaskOutcome:
        db, run, reader = self._db, self._run, self._reader
        stored, attempt = await load_for_task(db, entry_id), ReadAttempt()
        if memo := memo_to_read(stored.entry, run.policy):
            if run.reader.reads_attachments:
                memo = await self._scans.read(memo)
                stored = replace(stored, entry=replace(stored.entry, memo=memo))
            fresh = run.fresh or stored.canary
            log = StoredLog(db, run.id, stored.id, fresh, stored.revision, self._settings)
            attempt = await attempt_read(reader, Assignment(memo, stored.records, log, on_retry))
        read_by = ReadBy(reader.model, reader.prompt_hash)
        result, receipt = judge_stored(run, stored, attempt, read_by)
        if not await save_from_task(db, stored.id, result, receipt, stored.revision):
            raise Outdated
        if refusal(stored.entry, run.policy):
            return TaskOutcome("the input could not be read; `creditqc sql unchecked` says where")
        return TaskOutcome(attempt.error, attempt.stopped)

    def _recognise(self, scan: Attachment) -> Extraction:
        return recognise_once(
            self._db.engine, scan.file_digest, lambda body: extract(body, scan.file, ocr=True)
        )

    async def close(self) -> None:
        self._scans.close()
        await self._reader.close()
        await self._db.close()


def judge_unreached(db: Engine, run: Run, why: str) -> None:
    """Give each memo that a stopped run did not reach the result of its columns alone."""
    read_by = ReadBy(run.endpoint.model if run.endpoint else None, run.prompt_hash)
    for stored in load_entries(db, [entry_id for entry_id, _ in pending(db, run.id)]):
        error = RunStopped(why).error if memo_to_read(stored.entry, run.policy) else None
        while stored.receipt_id is None:
            if judge_and_save(db, run, stored, ReadAttempt(error=error), read_by):
                break
            stored = load_entry(db, stored.id)  # someone has just recorded something about it
