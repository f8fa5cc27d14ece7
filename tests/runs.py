"""A run's steps without Prefect, for tests of what is stored."""

import asyncio
from dataclasses import asdict

from creditqc.app import review
from creditqc.app.checker import judge_unreached
from creditqc.app.intake import RunInput, arrivals_of, store_input
from creditqc.app.run_request import RunRequest, begin_run, describe_run, new_run_id
from creditqc.bootstrap import open_checker
from creditqc.domain.claims import Claim, Field
from creditqc.domain.memo import Entry
from creditqc.domain.records import Signature
from creditqc.settings import Settings
from creditqc.store.entries import entry_ids, pending
from creditqc.store.keys import add_labels
from creditqc.store.results import load_results
from creditqc.store.runs import end_run
from creditqc.store.seen import SeenVersion, see

SIGNED = Signature("A Controller", "Looked at the order")


def model_settings(server, **more):
    return Settings(**{"model": "stand-in", "OPENAI_BASE_URL": server.url, **more})


def store(db, run, memos, canary=False):
    """Store these memos or entries, and leave them unchecked."""
    entries = [m if isinstance(m, Entry) else Entry(f"{m.id}.txt", m.id, m) for m in memos]
    given = RunInput(arrivals_of(entries, run.book), export=entries)
    return store_input(db, run, given, canary=canary)


def run(db, memos, reader="keywords", run_id=None, settings=None, notify=lambda _: None, **more):
    """Store and check these memos or entries. Returns the run's results."""
    settings = settings or Settings()
    request = RunRequest(run_id=run_id or new_run_id(), reader=reader, **more)
    return finish(db, store(db, describe_run(request, settings), memos), settings, notify)


def run_files(db, *paths, reader="keywords", **more):
    """The same, from files."""
    request = RunRequest(paths=paths, reader=reader, **more)
    return finish(db, begin_run(db, request, Settings()), Settings())


def finish(db, begun, settings, notify=lambda _: None):
    async def check_all():
        checker = open_checker(db, begun, settings)
        try:
            waiting = pending(db, begun.id)
            return await asyncio.gather(*(checker.check(entry, notify) for entry, _ in waiting))
        finally:
            await checker.close()

    stopped = next((done.stopped for done in asyncio.run(check_all()) if done.stopped), None)
    if stopped:
        judge_unreached(db, begun, stopped)
    end_run(db, begun.id, stopped)
    return list(load_results(db, entry_ids(db, begun.id)))


def give_key(db, run_id, keyed):
    labels = [{"origin": "generated", **asdict(line)} for memo in keyed for line in memo.key]
    with db.begin() as connection:
        add_labels(connection, run_id, labels)


def seen(db, memo, book=None):
    return SeenVersion(review.find_memo(db, memo, book)[0])


def looking_at(db, memo="CM-1", book=None):
    """What a page that is drawn now would send back."""
    return SeenVersion.parse(see(db, seen(db, memo, book).entry_id).token)


def read_line(db, memo, line, reason, book=None, **said):
    """`said` has the person's other claims, by field. None says that there is none."""
    claims = [Claim(Field(name), value and str(value)) for name, value in said.items()]
    claims = (Claim(Field.REASON, str(reason)), *claims)
    return result_after(db, review.record_reading(db, seen(db, memo, book), line, claims, SIGNED))


def mark_attachment(db, memo, attachment, state, book=None):
    return result_after(db, review.record_mark(db, seen(db, memo, book), attachment, state, SIGNED))


def result_after(db, record):
    return next(load_results(db, [record.entry_id]))
