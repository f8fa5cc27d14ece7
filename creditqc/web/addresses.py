"""What a page's address can ask for. Every view is an address, so every view can be linked to."""

import re
from decimal import Decimal
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Path
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from creditqc.policy.result import Kind, Status
from creditqc.policy.rules import TERMS
from creditqc.store.queue_filter import Place, QueueFilter, Show, Sort

ALL_RUNS = "*"  # no run id can hold this

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]  # Postgres has no text with a NUL
RowId = Annotated[int, Field(ge=1, lt=2**63)]
EntryId = Annotated[int, Path(ge=1, lt=2**63)]
PageNumber = Annotated[int, Field(ge=1, le=10**9)]
Month = Annotated[str, Field(pattern=r"^[1-9][0-9]{3}-(0[1-9]|1[0-2])$")]

_PLACE = re.compile(r"([0-9]{1,18})_([a-z]+)_(-?[0-9]{1,30}(?:\.[0-9]{1,30})?)")
_NARROWING = ("month", "verdict", "finding", "currency", "assignee", "customer", "q")
_PAGING = {"page", "after", "before"}


def _verdict(name: str) -> str:
    if name not in (*TERMS, "none"):  # none: a line that has no verdict
        raise ValueError("no such verdict")
    return name


def _place(text: object) -> object:
    if not isinstance(text, str):
        return text
    if not (parts := _PLACE.fullmatch(text)):
        raise ValueError("no such place")
    return Place(int(parts[1]), Status(parts[2]), Decimal(parts[3]))


PlaceInList = Annotated[Place, BeforeValidator(_place)]


class QueueView(BaseModel):
    """A list of memos. A memo's address carries it too, which is how the next one is known."""

    model_config = ConfigDict(frozen=True)

    run: Text | None = None  # None, like ALL_RUNS: each memo's latest result
    book: Text | None = None  # None: the book that was last run
    show: Show | None = None
    month: Month | None = None
    status: Status | None = None
    verdict: Annotated[str, AfterValidator(_verdict)] | None = None
    finding: Kind | None = None
    currency: Text | None = None
    assignee: Text | None = None
    customer: Text | None = None
    q: Text | None = None
    sort: Sort | None = None
    reverse: bool | None = None
    page: PageNumber | None = None
    after: PlaceInList | None = None
    before: PlaceInList | None = None
    at: PlaceInList | None = None  # where the memo in hand stood when it was opened

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too."""
        return {name: value for name, value in given.items() if str(value).strip()}

    @property
    def showing(self) -> Show:
        """What waits, unless the address names a run, or a status that never waits."""
        show = self.show or (Show.ALL if self.run else Show.WAITING)
        never_waits = self.status in (Status.CLEAR, Status.VOID)
        return Show.ALL if never_waits and show is Show.WAITING else show

    @property
    def one_run(self) -> str | None:
        return None if self.run == ALL_RUNS else self.run

    @property
    def narrowed(self) -> bool:
        """Whether the totals cover less than the whole list."""
        return any(getattr(self, name) for name in _NARROWING)

    def only_the_list(self) -> "QueueView":
        """Without what a subclass adds, which is for one page alone."""
        return QueueView(**{name: getattr(self, name) for name in QueueView.model_fields})

    def as_filter(self, book: str) -> QueueFilter:
        return QueueFilter(
            book=book,
            run=self.one_run,
            show=self.showing,
            status=self.status,
            search=self.q,
            sort=self.sort or Sort.URGENCY,
            reverse=bool(self.reverse),
            **{name: getattr(self, name) for name in _NARROWING if name != "q"},
        )

    def link(self, path: str = "/", **changes: object) -> str:
        """This list with some filters changed, from its top. None lifts a filter."""
        kept = {name: value for name, value in self if name not in (*_PAGING, "at")}
        return address(path, **(kept | changes))

    def unfiltered(self, **changes: object) -> str:
        return self.link("/", **(dict.fromkeys((*_NARROWING, "status")) | changes))

    def carried_to(self, path: str, **more: object) -> str:
        """Another address that keeps this list, and the page and place in it."""
        return address(path, **(dict(self) | more))


class AfterAction(QueueView):
    done: RowId | None = None  # the record that has just been made


def address(path: str, **values: object) -> str:
    given = {name: _text(value) for name, value in values.items() if value is not None}
    return f"{path}?{urlencode(given, safe=ALL_RUNS)}" if given else path


def _text(value: object) -> str:
    if isinstance(value, Place):
        return f"{value.entry_id}_{value.status}_{value.stake:f}"
    return str(int(value) if isinstance(value, bool) else value)


def queue_link(**filters: object) -> str:
    return address("/", **filters)


def memo_link(memo: str, book: str | None = None) -> str:
    """The id goes in the query: in a path, a browser would act on its slashes and dots."""
    return address("/memo", id=memo, book=book)


def run_link(run_id: str) -> str:
    return address("/runs", id=run_id)
