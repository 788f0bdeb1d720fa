"""Failures as the page receives them."""

from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ExceptionHandler

from seehear.errors import ErrorCode, SeehearError
from seehear.web.bodies import Json

_STATUSES = {
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.NOT_INDEXED: 404,
    ErrorCode.UNKNOWN_RECORDING: 404,
    ErrorCode.TOO_LARGE: 413,
    ErrorCode.BUSY: 503,
    ErrorCode.DISK_FULL: 507,
}


def describe_error(error: SeehearError) -> dict[str, str]:
    return {"code": error.code, "message": error.message}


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
