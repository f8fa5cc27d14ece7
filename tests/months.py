"""A month of small memos, and the steps of its close."""

from dataclasses import replace
from datetime import date

from creditqc.app.decisions import decide
from creditqc.close import actions
from creditqc.close.signing import CloseRequest, close_month
from creditqc.close.state import load_month
from creditqc.domain.actor import Role
from creditqc.domain.month import Month
from creditqc.domain.records import Decision, Signature
from creditqc.store.seen import SeenVersion
from tests.memos import OVERBILLED, invoice, line, memo

JULY = Month(2026, 7)
CARL = Signature("Carl Ode", "Agreed with billing.", Role.CONTROLLER)
RITA = Signature("Rita Vance", "Looked at it.", Role.REVIEWER)


def numbered(number, day="2026-07-10", held=False, **more):
    """A clear memo of $110.00 on an invoice of its own; or, if held, one of $132.00."""
    credit = replace(line("120.00", "12.00") if held else line(), invoice=f"INV-{number}")
    facts = {
        "id": f"CM-{number}",
        "on": invoice(f"INV-{number}"),
        "memo_date": day and date.fromisoformat(day),
        "customer": f"Customer {number}",
        "text": f"{OVERBILLED} Ticket {number}.",
    }
    return memo(credit, **facts | more)


def july(*numbers):
    return [numbered(number) for number in numbers or range(101, 105)]


def state_of(db, month=JULY, book="main"):
    return load_month(db, book, month)


def close(db, month=JULY, book="main", signed=CARL, **more):
    return close_month(db, CloseRequest(book=book, month=month, actor=signed.actor, **more))


def settle(db, month=JULY, book="main"):
    """Send back all that waits, and explain every question."""
    state = load_month(db, book, month)
    for waiting in state.waiting:
        decide(db, SeenVersion(waiting.entry_id), Decision.SENT_BACK, CARL)
    actions.explain(db, book, month, [question.id for question in state.unexplained], CARL)


def beside_the_ledger(warnings):
    """The warnings, less the one of every month that is given no ledger total."""
    return [warning for warning in warnings if not warning.startswith("No ledger total")]
