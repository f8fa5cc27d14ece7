"""From what the user asked for to a run that is begun or resumed."""

import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Engine

from creditqc import corpus
from creditqc.app.inputs import read_every_copy, read_input
from creditqc.app.intake import RunInput, arrivals_of, store_input
from creditqc.app.old_exports import without_old_versions
from creditqc.domain.identity import is_version
from creditqc.domain.memo import MAIN_BOOK, SAMPLE_BOOK, Entry, Queue
from creditqc.errors import SetupError, UnusableInputError
from creditqc.importers.copies import one_of_each
from creditqc.policy.load import load_policy
from creditqc.policy.words import count
from creditqc.readers.model.setup import model_access, refuse_unless_ready
from creditqc.readers.registry import reader_named
from creditqc.settings import Settings
from creditqc.store.arrivals import Arrival
from creditqc.store.at_work import claim_run
from creditqc.store.entries import checked_versions, entry_ids, load_entries, still_current
from creditqc.store.exports import add_export
from creditqc.store.keys import Label, labels_of
from creditqc.store.runs import Run, cost_of, find_run, load_run

_NAME = re.compile(r"\w[\w.:-]{0,99}")


class NothingNewError(SetupError):
    def __init__(self, found: int, book: str, export: Sequence[Entry]) -> None:
        super().__init__(f"Nothing new: all {found:,} memos found are checked already.")
        self.book, self.export = book, export


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def deployed_run_id(flow_name: str | None, flow_run_id: object) -> str:
    """One that a Retry of the flow run will come back to."""
    return f"{flow_name}-{str(flow_run_id)[-12:]}"


@dataclass(frozen=True, slots=True, kw_only=True)
class RunRequest:
    """On a resumed run, None means as it was."""

    run_id: str = field(default_factory=new_run_id)
    paths: Sequence[str | Path] = ()
    stored: str | None = None  # check this earlier run's memos again, in place of files
    book: str | None = None
    reader: str | None = None
    policy: str | Path | None = None
    mapping: str | Path | None = None
    fresh: bool = False
    only_new: bool = False  # leave out memos that are stored as they stand, and were checked


@contextmanager
def sole_worker(db: Engine, run_id: str) -> Iterator[None]:
    with claim_run(db, run_id) as claimed:
        if not claimed:
            raise SetupError(f"Another command is at work on run {run_id}. Let it finish first.")
        yield


def begin_run(db: Engine, request: RunRequest, settings: Settings) -> Run:
    try:
        run, given = plan_run(db, request, settings)
    except NothingNewError as nothing:
        if nothing.export:  # a memo that was deleted at source is nothing new either
            add_export(db, nothing.book, None, nothing.export)
        raise
    return _begin(db, run, given, settings)


def begin_probe(db: Engine, run_id: str, reader: str | None, settings: Settings) -> Run:
    from creditqc.scoring import plant

    request = RunRequest(run_id=run_id, reader=reader, fresh=True)
    run = replace(describe_run(request, settings), kind="probe")
    entries = [Entry("probe", memo.id, memo) for memo in plant()]
    return _begin(db, run, RunInput(arrivals_of(entries, run.book)), settings)


def add_canaries(db: Engine, run: Run, how_many: int) -> None:
    """A run that has its canaries keeps them."""
    if not entry_ids(db, run.id, canary=True):
        keyed = corpus.canaries(how_many)
        entries = [Entry("canary", canary.memo.id, canary.memo) for canary in keyed]
        given = RunInput(arrivals_of(entries, run.book), labels=_labels(keyed))
        store_input(db, run, given, canary=True)


def check_names(request: RunRequest) -> None:
    if not _NAME.fullmatch(request.run_id) or request.run_id == "latest":
        raise SetupError("A run id is up to 100 letters, digits and `.:-_`, and is not `latest`.")
    if request.book is not None and not _NAME.fullmatch(request.book):
        raise SetupError("A book's name is up to 100 letters, digits and `.:-_`.")


def plan_run(db: Engine, request: RunRequest, settings: Settings) -> tuple[Run, RunInput]:
    """Everything but the writing, so that wrong usage leaves nothing behind."""
    check_names(request)
    if request.stored and request.paths:
        raise SetupError("Give paths or --stored, not both.")
    earlier = find_run(db, request.run_id)
    source = load_run(db, request.stored) if request.stored else None
    run = describe_run(request, settings, earlier or source)
    if earlier:
        run = _resumed(db, earlier, run)
    labels: Sequence[Label] = ()
    if source:
        queue, labels = _stored_queue(db, source), labels_of(db, source.id)
        taken = {entry.memo_id for entry in queue.entries}
        labels = [label for label in labels if label["memo"] in taken]
    elif request.paths:
        try:
            queue = read_every_copy(request.paths, request.mapping, run.policy)
        except SetupError as error:
            raise UnusableInputError(str(error)) from None
        queue = one_of_each(without_old_versions(db, run.book, queue))
    elif earlier:
        queue = Queue((), earlier.notices)
    else:
        run = replace(run, book=request.book or SAMPLE_BOOK)
        queue, labels = read_input([corpus.PACKETS], None, run.policy), _labels(corpus.generate())
    arrivals = arrivals_of(queue.entries, run.book)
    export = () if source else queue.entries
    if request.only_new:
        arrivals = _not_yet_checked(db, run.book, arrivals)
    if not arrivals and not earlier:
        raise NothingNewError(len(queue.entries), run.book, export)
    given = RunInput(arrivals, queue.originals, labels, list(map(Path, request.paths)), export)
    return replace(run, notices=queue.notices), given


def describe_run(request: RunRequest, settings: Settings, like: Run | None = None) -> Run:
    usual = like.reader.name if like else "model" if settings.model else "local"
    reader = reader_named(request.reader or usual)
    policy = like.policy if like and request.policy is None else load_policy(request.policy)
    book = request.book or (like.book if like else MAIN_BOOK)
    run = Run(id=request.run_id, book=book, reader=reader, policy=policy, fresh=request.fresh)
    if not reader.calls_a_model:
        return run
    access, prompt_hash = model_access(settings), reader.prompter(policy).prompt_hash
    return replace(run, endpoint=access.endpoint, price=access.price, prompt_hash=prompt_hash)


def refuse_unready(run: Run, settings: Settings) -> None:
    if settings.bands:  # a bad file is better refused now than after the calls
        from creditqc.scoring import load_bands

        load_bands(settings.bands)
    if run.endpoint:
        refuse_unless_ready(run.endpoint, run.price, settings)


def _begin(db: Engine, run: Run, given: RunInput, settings: Settings) -> Run:
    refuse_unready(run, settings)
    return store_input(db, run, given)


def _labels(memos: Iterable[corpus.KeyedMemo | corpus.WrittenCanary]) -> list[Label]:
    return [{"origin": "generated", **asdict(line)} for keyed in memos for line in keyed.key]


def _stored_queue(db: Engine, source: Run) -> Queue:
    """An old version must not take the place of a memo that has since been changed or voided."""
    ids = still_current(db, source.id)
    if not ids:
        raise SetupError(f"Every memo of run {source.id} has since come back changed.")
    gone = len(entry_ids(db, source.id)) - len(ids)
    said = [f"Left out, since a later run has them changed: {count(gone, 'memo')}."] if gone else []
    entries = (stored.entry for stored in load_entries(db, ids, as_imported=True))
    return Queue(tuple(entries), (*source.notices, *said))


def _resumed(db: Engine, earlier: Run, asked: Run) -> Run:
    """A run has one book, reader, policy and model. A model that never answered can be put right.

    An upgrade can change the default policy and the prompt. The run keeps its policy, and each
    receipt names the prompt that it came from.
    """
    cost = cost_of(db, earlier.id)
    has_answered = cost.unpriced or cost.input_tokens
    before, now = earlier.endpoint, asked.endpoint
    moved = before and now and replace(before, server=now.server)
    same_file = asked.policy.text == earlier.policy.text
    for name, differs in (
        (f"the book {earlier.book}", asked.book != earlier.book),
        (f"the reader {earlier.reader.name}", asked.reader != earlier.reader),
        ("another policy", not same_file and asked.policy.digest != earlier.policy.digest),
        ("another model or other parameters", has_answered and moved != now),
        ("no --fresh", asked.fresh and not earlier.fresh),
    ):
        if differs:
            raise SetupError(
                f"Run {earlier.id} was begun with {name}. Resume it as it was, or check its memos "
                f"in a new run with --stored {earlier.id}."
            )
    return replace(earlier, endpoint=now, price=asked.price)


def _not_yet_checked(db: Engine, book: str, arrivals: Sequence[Arrival]) -> list[Arrival]:
    checked = checked_versions(db, book, [arrival.entry.memo_id or "" for arrival in arrivals])

    def is_checked(arrival: Arrival) -> bool:
        entry, versions = arrival.entry, checked.get(arrival.entry.memo_id or "", ())
        same = (is_version(stored, entry.memo, arrival.version) for stored in versions)
        return not entry.error and any(same)

    return [arrival for arrival in arrivals if not is_checked(arrival)]
