"""Running the activities, and listing them until they are dismissed."""

import logging
from collections.abc import AsyncIterator, Container
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import anyio
from anyio.abc import TaskGroup
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from seehear.context import Caller
from seehear.errors import ErrorCode, SeehearError
from seehear.result import Result
from seehear.web.activities import endings
from seehear.web.activities.activity import Activity, ActivityPlan, ActivityState
from seehear.web.bodies import convert_error
from seehear.workers.supervisor import Supervisor
from seehear.workers.tool_call import ToolCall

_MAX_ENDED = 100
_KEEP_CALL_SECONDS = 120
_POLL_SECONDS = 0.02
# Each is a process with a sentence model of its own. Their heavier models take turns through `store.slots`.
_MAX_ADDITIONS_AT_ONCE = 3

_log = logging.getLogger(__name__)


class ActivityBoard:
    """The server's activities, oldest first. It is used from the event loop only, and only while it is open."""

    _tasks: TaskGroup
    _exports: Path

    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._activities: dict[str, Activity] = {}
        self._adding = anyio.Semaphore(_MAX_ADDITIONS_AT_ONCE)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """List the additions that an earlier server left, and on leaving interrupt what still runs."""
        for activity_id, plan in endings.load_unfinished().items():
            self._activities[activity_id] = Activity(plan, activity_id, "interrupted")
        with TemporaryDirectory(prefix="seehear-", ignore_cleanup_errors=True) as exports:
            self._exports = Path(exports).resolve()
            async with anyio.create_task_group() as self._tasks:
                yield
                self._tasks.cancel_scope.cancel()

    def list_all(self) -> list[Activity]:
        return [activity for activity in self._activities.values() if activity.plan.kind != "call"]

    def find(self, activity_id: str) -> Activity:
        if activity_id not in self._activities:
            raise SeehearError(ErrorCode.NOT_FOUND, "That is no longer in the activity list.")
        return self._activities[activity_id]

    def find_active(self, kind: str, subject: str) -> Activity | None:
        active = (activity for activity in self._activities.values() if activity.is_active)
        return next((found for found in active if (found.plan.kind, found.plan.subject) == (kind, subject)), None)

    async def cancel_work_on(self, subjects: Container[str]) -> None:
        """Cancel the activities about some subjects, and wait until they have ended."""
        doomed = [activity for activity in self.list_all() if activity.is_active and activity.plan.subject in subjects]
        for activity in doomed:
            activity.scope.cancel()
        for activity in doomed:
            await activity.ended.wait()

    def make_export_folder(self) -> Path:
        """Make a private folder that lasts until its activity is dismissed or the server stops."""
        return Path(mkdtemp(dir=self._exports))

    def start(self, plan: ActivityPlan, folder: Path | None = None) -> Activity:
        activity = Activity(plan, folder=folder)
        if plan.kind == "add":
            endings.save_unfinished(activity.id, plan)
        self._activities[activity.id] = activity
        self._tasks.start_soon(self._run, activity)
        return activity

    async def call(self, tool: str, **arguments: Any) -> Result:
        """Make a short call for a route, and wait for its result."""
        call = self._supervisor.submit(tool, arguments, Caller("web"))
        await _wait_for_end(call)
        return call.result()

    def retry(self, activity: Activity) -> Activity:
        if not activity.can_retry:
            raise SeehearError(
                ErrorCode.NOT_FOUND, f"{activity.plan.title} cannot be started again from the activity list."
            )
        del self._activities[activity.id]
        endings.delete_unfinished(activity.id)
        return self.start(activity.plan)

    async def dismiss(self, activity: Activity) -> None:
        """Take an activity that has ended off the list, with whatever was kept for it."""
        if not activity.is_active and activity.id in self._activities:
            del self._activities[activity.id]
            await run_in_threadpool(endings.release, activity, self._list_uploads_in_use(activity))

    async def _run(self, activity: Activity) -> None:
        state: ActivityState = "interrupted"
        try:
            state = await self._make_call(activity)
        finally:
            if activity.call and activity.call.outcome is None:
                self._supervisor.cancel(activity.call)
            with anyio.CancelScope(shield=True):
                await self._end(activity, state)
        for oldest in [ended for ended in self.list_all() if not ended.is_active][:-_MAX_ENDED]:
            await self.dismiss(oldest)
        if activity.plan.kind == "call":
            await anyio.sleep(_KEEP_CALL_SECONDS)
            await self.dismiss(activity)

    async def _make_call(self, activity: Activity) -> ActivityState:
        plan = activity.plan
        with activity.scope:
            try:
                async with self._adding if plan.kind == "add" else nullcontext():
                    activity.call = self._supervisor.submit(plan.tool, plan.arguments, Caller("web"))
                    activity.state = "running"
                    await _wait_for_end(activity.call)
                return "failed" if activity.call.result().status == "failed" else "finished"
            except (SeehearError, OSError) as error:
                activity.error = convert_error(error)
                return "failed"
        return "cancelled"

    async def _end(self, activity: Activity, state: ActivityState) -> None:
        # The state changes last, so that a page which sees the end also finds its effects.
        try:
            await run_in_threadpool(endings.settle, activity, state, self._list_uploads_in_use(activity))
        except Exception as error:
            # One activity's failure must not end the others, which share a task group.
            _log.debug("%s could not be settled", activity.plan.title, exc_info=True)
            activity.error = convert_error(error)
            state = "failed"
        activity.state = state
        activity.ended.set()

    def _list_uploads_in_use(self, beside: Activity) -> set[str]:
        others = [other for other in self.list_all() if other is not beside]
        return {path for other in others if other.is_active or other.can_retry for path in other.uploads}


def activity_board_of(request: Request) -> ActivityBoard:
    board: ActivityBoard = request.app.state.activities
    return board


async def _wait_for_end(call: ToolCall) -> None:
    # A thread that waited on the call could not be interrupted when the server stops.
    while call.outcome is None:
        await anyio.sleep(_POLL_SECONDS)
