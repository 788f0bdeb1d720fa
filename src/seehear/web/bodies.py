"""Bodies of requests, each within a limit, and of answers, failures included."""

import json
from collections.abc import AsyncIterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import anyio
from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ExceptionHandler

from seehear.context import Progress
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.files import replacing
from seehear.geometry import Rect
from seehear.regions import MonitorNumber, WindowName, parse_region

MAX_JSON_BYTES = 2_000_000

_STATUSES = {
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.NOT_INDEXED: 404,
    ErrorCode.UNKNOWN_RECORDING: 404,
    ErrorCode.TOO_LARGE: 413,
    ErrorCode.BUSY: 503,
    ErrorCode.DISK_FULL: 507,
}


class Body(BaseModel):
    """The fields of one kind of request."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


B = TypeVar("B", bound=Body)


class Json(JSONResponse):
    """An answer as JSON in ASCII."""

    def render(self, content: Any) -> bytes:
        # A file name or a log may hold half a surrogate pair, which only an escape can carry.
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


async def read_json(request: Request, shape: type[B], limit: int = MAX_JSON_BYTES) -> B:
    """Return the request's body, checked against `shape`."""
    try:
        return shape.model_validate_json(await read_bytes(request, limit))
    except ValidationError as error:
        raise _explain_refusal(error) from None


def read_query(request: Request, shape: type[B]) -> B:
    """Return the values in the request's address, checked against `shape`."""
    try:
        return shape.model_validate(dict(request.query_params))
    except ValidationError as error:
        raise _explain_refusal(error) from None


async def read_bytes(request: Request, limit: int) -> bytes:
    return b"".join([chunk async for chunk in _read_chunks(request, limit)])


async def save_body(request: Request, target: Path, limit: int) -> None:
    """Write the request's body to `target`, whole or not at all."""
    with replacing(target) as draft:
        async with await anyio.open_file(draft, "wb") as file:
            async for chunk in _read_chunks(request, limit):
                await file.write(chunk)


async def _read_chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    too_large = SeehearError(
        ErrorCode.TOO_LARGE, f"That is more than the {limit / 1e6:,.0f} MB that the page takes here."
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    # A chunked body declares no length.
    received = 0
    async for chunk in request.stream():
        received += len(chunk)
        if received > limit:
            raise too_large
        yield chunk


def _explain_refusal(error: ValidationError) -> UsageError:
    problem = error.errors()[0]
    where = ".".join(map(str, problem["loc"])) or "The body"
    return UsageError(ErrorCode.BAD_REQUEST, f"{where}: {problem['msg']}.")


def describe_progress(progress: Progress | None) -> dict[str, object] | None:
    return asdict(progress) | {"share": progress.share} if progress else None


def describe_region(text: str) -> dict[str, str]:
    """Return a region's `kind` and `name`, and for one very window the `identity` that ends its region."""
    try:
        region = parse_region(text)
    except SeehearError:
        return {"kind": "", "name": text}
    match region:
        case WindowName(name, _, identity):
            return {"kind": "window", "name": name, "identity": "[id {}.{}]".format(*identity) if identity else ""}
        case MonitorNumber(number):
            return {"kind": "monitor", "name": str(number)}
        case Rect() as area:
            return {"kind": "rectangle", "name": str(area)}
    return {"kind": "full", "name": ""}


def describe_error(error: SeehearError) -> dict[str, object]:
    return {"code": error.code, "message": error.message, "values": error.values}


def convert_error(error: Exception) -> SeehearError:
    """Return any error as one with a code."""
    if isinstance(error, SeehearError):
        return error
    return SeehearError(ErrorCode.IO_ERROR, f"{getattr(error, 'strerror', None) or error}.")


def _send_failure(_: Request, error: Exception) -> Response:
    failure = convert_error(error)
    return Json({"status": "failed", "error": describe_error(failure)}, _STATUSES.get(failure.code, 400))


def _send_nothing(_: Request, __: Exception) -> Response:
    return Response(status_code=400)


FAILURE_HANDLERS: dict[Any, ExceptionHandler] = {
    SeehearError: _send_failure,
    OSError: _send_failure,
    ClientDisconnect: _send_nothing,
}
