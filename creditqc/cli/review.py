"""`dismiss`, `read`, `mark` and `withdraw`. None of them changes a memo."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from creditqc.cli import options
from creditqc.cli.terminal import console, remark
from creditqc.domain.claims import Claim, Field
from creditqc.domain.memo import MAIN_BOOK
from creditqc.domain.records import Mark, Record, RecordKind
from creditqc.errors import SetupError
from creditqc.policy.result import NOT_CHECKED, Kind
from creditqc.policy.words import count, status_of

if TYPE_CHECKING:
    from sqlalchemy import Engine

MemoId = Annotated[str, Argument(help="The memo's id.")]

NONE = "none"  # how a person says that the attachment names no such thing


def dismiss(
    by: options.By,
    why: options.Why,
    finding: Annotated[str | None, Argument(help="An id from `creditqc sql findings`.")] = None,
    run: Annotated[
        str | None, Option("--run-id", "--run", metavar="ID", help="With --kind: a whole run's.")
    ] = None,
    kind: Annotated[Kind | None, Option(metavar="KIND", help="Such as cut-off.")] = None,
) -> None:
    """Dismiss a finding, for as long as its facts stay the same.

    A verdict cannot be dismissed. To dismiss `unread` or `missing-fact` checks nothing, and the
    auditor is told so: read the attachments in `creditqc board` instead, at one key each.

    Example: creditqc dismiss F-1a2b3c4d5e6f7a8b --by "Your Name" --why "Two separate shipments"
    """
    from creditqc.app.command_line import sign
    from creditqc.app.review import dismiss_finding, dismiss_kind
    from creditqc.bootstrap import open_store

    with open_store() as db:
        signed = sign(db, by, why)
        if run and kind and not finding:
            made, found = dismiss_kind(db, run, kind, signed)
        elif finding and not (run or kind):
            made, found = dismiss_finding(db, finding, signed), 1
        else:
            raise SetupError("Give a finding's id, or else both --run-id and --kind.")
    already = f" Dismissed already: {found - len(made):,}." if len(made) < found else ""
    print(f"Dismissed {count(len(made), 'finding')}.{already}")
    if memos := {record.memo for record in made if record.value in NOT_CHECKED}:
        remark(
            f"That leaves {count(len(memos), 'memo')} not fully checked, and a wrong credit could "
            "be among them. The board, the close and the auditor's pack will say so. To check "
            "them, start `creditqc board` and record what each attachment shows."
        )


def read(
    memo: MemoId,
    line: Annotated[int, Argument(help="The credit line's number.")],
    reason: Annotated[
        str, Option(metavar="KIND", help="What the attachment establishes, or unevidenced.")
    ],
    by: options.By,
    why: options.Why,
    period_end: Annotated[
        str | None, Option(metavar="YYYY-MM-DD|none", help="The closing date that it names.")
    ] = None,
    quantity: Annotated[str | None, Option(metavar="N|none", help="The units affected.")] = None,
    amount: Annotated[str | None, Option(metavar="N|none", help="The sum agreed.")] = None,
    agreed_price: Annotated[
        str | None, Option(metavar="N|none", help="The unit price agreed.")
    ] = None,
    availability: Annotated[
        str | None, Option(metavar="N|none", help="The availability measured, in percent.")
    ] = None,
    share: Annotated[
        str | None, Option(metavar="N|none", help="The percentage of the fee granted.")
    ] = None,
    days_down: Annotated[
        str | None, Option(metavar="N|none", help="The days without service.")
    ] = None,
    book: options.BookOfMemo = None,
) -> None:
    """Record your own reading of a line. It beats any reader's.

    A date or figure that you leave out stays as it was read. To erase one, give `none`.

    Example: creditqc read CM-7001 3 --reason billing-error --by "Your Name" --why "See the order"
    """
    from creditqc.app.command_line import sign
    from creditqc.app.review import find_memo, record_reading
    from creditqc.bootstrap import open_store
    from creditqc.store.seen import SeenVersion

    figures = {
        Field.PERIOD_END: period_end,
        Field.QUANTITY: quantity,
        Field.AMOUNT: amount,
        Field.AGREED_PRICE: agreed_price,
        Field.AVAILABILITY: availability,
        Field.SHARE: share,
        Field.DAYS_DOWN: days_down,
    }
    claims = (Claim(Field.REASON, reason), *_claims(figures))
    with open_store() as db:
        signed = sign(db, by, why)
        seen = SeenVersion(find_memo(db, memo, book)[0])
        print_outcome(db, record_reading(db, seen, line, claims, signed))


def mark(
    memo: MemoId,
    attachment: Annotated[str, Argument(help="The attachment's id.")],
    state: Annotated[Mark, Option("--as", help="A wrong or outdated one is not in the log.")],
    by: options.By,
    why: options.Why,
    book: options.BookOfMemo = None,
) -> None:
    """Keep an attachment from every later reader.

    Example: creditqc mark CM-7001 EV-02 --as private --by "Your Name" --why "Medical details"
    """
    from creditqc.app.command_line import sign
    from creditqc.app.review import find_memo, record_mark
    from creditqc.bootstrap import open_store
    from creditqc.store.seen import SeenVersion

    with open_store() as db:
        signed = sign(db, by, why)
        seen = SeenVersion(find_memo(db, memo, book)[0])
        print_outcome(db, record_mark(db, seen, attachment, state, signed))


def withdraw(
    name: Annotated[
        str, Argument(metavar="FILE_OR_MEMO", help="As `creditqc sql unchecked` gives it.")
    ],
    by: options.By,
    why: options.Why,
    book: Annotated[str, Option(metavar="NAME", help="The book that it is in.")] = MAIN_BOOK,
) -> None:
    """Take an unreadable input out of the queue, or the older of two memos with one id.

    Example: creditqc withdraw inbox/torn.txt --by "Your Name" --why "Sent again as CM-7002.txt"
    """
    from creditqc.app import withdrawal
    from creditqc.app.command_line import sign
    from creditqc.bootstrap import open_store

    with open_store() as db:
        signed = sign(db, by, why)
        withdrawn = withdrawal.withdraw(db, book, name, signed)
    print(f"Withdrew {count(len(withdrawn), 'item')} from the queue.")


def _claims(given: dict[Field, str | None]) -> Iterator[Claim]:
    for field, text in given.items():
        if text is not None:
            yield Claim(field, None if text.lower() == NONE else _value(field, text))


def _value(field: Field, text: str) -> str:
    flag = f"--{field.replace('_', '-')}"
    if field is Field.PERIOD_END:
        try:
            return str(datetime.strptime(text, "%Y-%m-%d").date())
        except ValueError:
            raise SetupError(f"{flag} takes a date such as 2026-06-30, or {NONE}.") from None
    if not re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,12})?", text):
        raise SetupError(f"{flag} takes a plain number such as 1234.50, or {NONE}.")
    return text


def print_outcome(db: "Engine", record: Record) -> None:
    from creditqc.cli.dossier import headline
    from creditqc.store.results import load_results

    print(f"Record {record.id}: {record.what}.")
    for result in load_results(db, [record.entry_id] if record.entry_id else []):
        if record.kind is RecordKind.DECISION:
            status = f"A decision never changes its status, which is {status_of(result)}."
            print(f"{record.memo} no longer waits. {status}")
        else:
            console().print("The memo is now", headline(result))
