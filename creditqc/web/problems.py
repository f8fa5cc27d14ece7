"""What a person sees when a request cannot be met."""

from http import HTTPStatus
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from sqlalchemy.exc import OperationalError, TimeoutError
from starlette.exceptions import HTTPException

from creditqc.app.refusals import NotAllowedError, NotFoundError, StaleError
from creditqc.close.signing import MonthChangedError
from creditqc.errors import SetupError
from creditqc.web.headers import secured
from creditqc.web.pages import render
from creditqc.web.redirects import local
from creditqc.web.visit import READS

EXPECTED = (HTTPException, RequestValidationError, SetupError, OperationalError, TimeoutError)

_USUAL = {404: "There is no such page.", 405: "This address does not take that kind of request."}
_AWAY = "The database is not answering. Try again in a moment."
_AWAY_FROM_A_FORM = (
    "The database is not answering, so this may not have been recorded. Reload this page in a "
    "moment to send it again. Nothing is recorded twice."
)
_STATUSES = {
    NotFoundError: 404,
    NotAllowedError: 403,
    StaleError: 409,
    MonthChangedError: 409,
}


def problem(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status = error.status_code
        if status == 401:
            return _ask_to_sign_in(request)
        plain = error.detail == HTTPStatus(status).phrase
        message = _USUAL.get(status, error.detail) if plain else error.detail
    elif isinstance(error, RequestValidationError):
        places = [wrong["loc"] for wrong in error.errors()]
        names = ", ".join(dict.fromkeys(str(place[:2][-1]) for place in places))
        whole = "form" if places[0][0] == "body" else "address"
        status, message = 400, f"The board cannot use this part of the {whole}: {names}."
    elif isinstance(error, SetupError):
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
        message = str(error)
    else:
        status, message = 503, _AWAY if request.method in READS else _AWAY_FROM_A_FORM
    return render("problem.html", status, title=HTTPStatus(status).phrase, message=message)


def fault(request: Request, _: Exception) -> Response:
    """For a fault in creditqc, which the server then logs. It is handled outside the guard."""
    message = "The board met a fault of its own. The terminal that it runs in has the details."
    page = render("problem.html", 500, title="Something went wrong", message=message)
    return secured(request, page)


def _ask_to_sign_in(request: Request) -> Response:
    """And then go on to the page that was asked for, or back to the one that had the form."""
    if request.method in READS:
        query = request.scope["query_string"].decode("latin-1")
        wanted = quote(request.scope["path"]) + f"?{query}" * bool(query)
        then = "" if wanted == "/" else f"?{urlencode({'next': wanted})}"
        return RedirectResponse(f"/sign-in{then}", 303)
    back = local(request.headers.get("referer", "").removeprefix(str(request.base_url)[:-1]))
    why = "You are not signed in, so nothing was recorded."
    return render("sign_in.html", 401, next=back, name="", fault=why)
