"""The short calls that the page has started, kept by id while it follows them."""

import time
from collections.abc import Mapping
from typing import Any

import anyio
from starlette.requests import Request

from seehear.context import Caller
from seehear.errors import ErrorCode, SeehearError
from seehear.result import Result
from seehear.workers import Supervisor, ToolCall

_KEEP_ENDED_SECONDS = 120
_POLL_SECONDS = 0.02


class JobBoard:
    """The calls by id. It is used from the event loop only."""

    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._jobs: dict[str, ToolCall] = {}

    def start(self, tool: str, arguments: Mapping[str, Any]) -> ToolCall:
        now = time.monotonic()
        self._jobs = {
            job.id: job
            for job in self._jobs.values()
            if job.outcome is None or now - job.last_heard < _KEEP_ENDED_SECONDS
        }
        job = self._supervisor.submit(tool, arguments, Caller("web"))
        self._jobs[job.id] = job
        return job

    async def run(self, tool: str, **arguments: Any) -> Result:
        """Make a call for a route, and wait for its result."""
        job = self._supervisor.submit(tool, arguments, Caller("web"))
        await wait_for_end(job)
        return job.result()

    def find(self, job_id: str) -> ToolCall:
        if job_id not in self._jobs:
            raise SeehearError(ErrorCode.NOT_FOUND, "That call ended a while ago, and its result is no longer kept.")
        return self._jobs[job_id]

    def cancel(self, job: ToolCall) -> None:
        self._supervisor.cancel(job)


def job_board_of(request: Request) -> JobBoard:
    board: JobBoard = request.app.state.jobs
    return board


async def wait_for_end(job: ToolCall, seconds: float | None = None) -> None:
    """Wait until the call ends, or for `seconds` at most."""
    # A thread that waited on the call could not be interrupted when the server stops.
    with anyio.move_on_after(seconds):
        while job.outcome is None:
            await anyio.sleep(_POLL_SECONDS)


def describe_progress(job: ToolCall) -> dict[str, Any] | None:
    if (progress := job.progress) is None:
        return None
    return {"stage": progress.stage, "share": progress.share, "seconds_left": progress.seconds_left}
