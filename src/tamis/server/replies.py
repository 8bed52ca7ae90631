"""Results and failures as HTTP responses."""

import logging
import math
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from tamis.contract.errors import Internal, InvalidRequest, NotFound, TamisError

log = logging.getLogger(__name__)
_FAULTS_SHOWN = 5


def json_reply(model: BaseModel, headers: Mapping[str, str] | None = None) -> Response:
    return Response(model.model_dump_json(), headers=headers, media_type="application/json")


def error_reply(error: TamisError, status: int | None = None) -> Response:
    headers = {}
    if "retryAfter" in error.details:
        headers["Retry-After"] = str(math.ceil(error.details["retryAfter"]))
    if error.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return JSONResponse({"error": error.to_json()}, status or error.status, headers)


def as_error(failure: BaseException) -> TamisError:
    if isinstance(failure, TamisError):
        return failure
    log.error("unexpected failure", exc_info=failure)
    return Internal("Tamis failed unexpectedly. The server's log has the cause, by X-Request-Id.")


async def handle_failure(request: Request, failure: Exception) -> Response:
    if isinstance(failure, RequestValidationError):
        if isinstance(failure.body, bytes):
            return error_reply(InvalidRequest("Send JSON, with Content-Type: application/json."))
        return error_reply(invalid_request(failure.errors()))
    if isinstance(failure, HTTPException):
        if isinstance(failure.__cause__, TamisError):
            return error_reply(failure.__cause__)
        kind = NotFound if failure.status_code == 404 else InvalidRequest
        said = f"{request.method} {request.url.path[:200]}: {failure.detail}. See /openapi.json."
        response = error_reply(kind(said), failure.status_code)
        response.headers.update(failure.headers or {})
        return response
    return error_reply(as_error(failure))


def invalid_request(faults: Sequence[Any]) -> InvalidRequest:
    """Pydantic's faults, without the values: those may be secrets."""
    said = {}
    for fault in faults[:_FAULTS_SHOWN]:
        # A union adds the name of each member that it tried to the path.
        steps = [str(step) for step in fault["loc"] if "[" not in str(step)]
        where = ".".join(steps[1:] if steps[:1] in (["body"], ["query"], ["header"]) else steps)
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "json_invalid":
            where, message = "", f"the body is not JSON, from character {where}"
        elif fault["type"] == "literal_error" and isinstance(fault.get("input"), str):
            choices = fault["ctx"]["expected"].split("'")[1::2]
            for nearest in get_close_matches(fault["input"][:80], choices, n=1, cutoff=0.5):
                message += f"; the nearest is {nearest!r}"
        said[f"{where}: {message}" if where else message] = where
    text = ("; ".join(said) + ".").encode(errors="replace").decode()
    return InvalidRequest(text, {"fields": [where for where in said.values() if where]})
