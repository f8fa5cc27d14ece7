"""Sending a person on to another page."""

import re

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

# A browser reads "//host" and "/\host" as another site, and first drops tabs and newlines.
_LOCAL = re.compile(r"/(?![/\\])[^\x00-\x1f\x7f\ud800-\udfff]{0,4000}")


def local(address: str | None) -> str:
    """The address if it is on this board, and otherwise the front page."""
    return address if address and _LOCAL.fullmatch(address) else "/"


def after_form(request: Request, address: str) -> Response:
    """A form that desk.js has sent gets only the address, and the script goes there."""
    if request.headers.get("x-requested-with") == "desk":
        return Response(status_code=204, headers={"Location": address})
    return RedirectResponse(address, 303)
