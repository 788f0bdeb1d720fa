"""The pool of workers, and the calls that outlast their reply."""

import json
import math
import os
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from seehear.context import Call, Caller, calling
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.locations import resolve_path
from seehear.result import Result
from seehear.settings import Settings, load_usable_settings
from seehear.workers.tool_call import ToolCall
from seehear.workers.wire import WorkerRequest
from seehear.workers.worker import Worker

_MAX_WORKERS = 16
# Only the worker that was used last stays idle for long, since each may hold models that take no slot.
_SPARE_IDLE_SECONDS = 10
_MAX_BACKGROUND_JOBS = 4
_KEEP_RESULT_SECONDS = 30 * 60

_Identity = tuple[str, Caller, str]


@dataclass(frozen=True)
class _Inputs:
    """What a call's answer depends on besides its arguments."""

    settings: Settings
    files: list[tuple[int, int]]


class Supervisor:
    """A pool that gives each call a worker to itself, so that none waits behind another and a crash costs one call.

    Only model work takes turns, through `store.slots`. Nothing is started before the first call. Every method returns
    at once, from any thread.
    """

    def __init__(self, on_background_end: Callable[[ToolCall], None] | None = None) -> None:
        self._on_background_end = on_background_end
        self._lock = threading.RLock()
        self._workers: list[Worker] = []
        self._inputs: dict[ToolCall, _Inputs] = {}
        self._background: list[ToolCall] = []
        self._displaced: set[_Identity] = set()
        self._idle_seconds = math.inf
        self._closed = threading.Event()
        self._monitor_thread: threading.Thread | None = None

    def submit(self, tool: str, arguments: Mapping[str, Any], caller: Caller, reply_by: float = math.inf) -> ToolCall:
        """Start a call, or reattach to the identical one that was left in the background."""
        # A bad line is reported by the operations that need the settings. Stopping a recording must still work.
        settings, _ = load_usable_settings()
        request = WorkerRequest(tool, dict(arguments), caller, settings.stall_seconds, reply_by)
        inputs = _Inputs(settings, _file_stamps(request))
        with self._lock:
            self._idle_seconds = settings.worker_idle_seconds
            if job := self._reattach(request, inputs):
                return job
            worker = self._free_worker()
            job = ToolCall(request, was_displaced=_identify(request) in self._displaced)
            self._displaced.discard(_identify(request))
            self._inputs[job] = inputs
            worker.begin(job)
            return job

    def detach(self, job: ToolCall) -> bool:
        """Let a job go on unattended until an identical call reattaches. False if it has already ended."""
        with self._lock:
            if job.outcome is not None:
                return False
            self._background.append(job)
            for oldest in [job for job in self._background if job.outcome is None][:-_MAX_BACKGROUND_JOBS]:
                self._displaced.add(_identify(oldest.request))
                self.cancel(oldest)
                if self._on_background_end:
                    self._on_background_end(oldest)
            return True

    def cancel(self, job: ToolCall) -> None:
        with self._lock:
            if job in self._background:
                self._forget(job)
            self._stop(job, SeehearError(ErrorCode.CANCELLED, "The call was cancelled. Finished work is kept."))

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            workers = list(self._workers)
            for worker in workers:
                if worker.job:
                    self.cancel(worker.job)
                worker.kill()
        for worker in workers:
            worker.join()

    def _reattach(self, request: WorkerRequest, inputs: _Inputs) -> ToolCall | None:
        for job in [job for job in self._background if _identify(job.request) == _identify(request)]:
            before = self._inputs[job]
            if before.settings == inputs.settings and _same_or_growing(before.files, inputs.files, job):
                self._background.remove(job)
                if job.outcome is not None:
                    del self._inputs[job]
                return job
            self.cancel(job)
        return None

    def _free_worker(self) -> Worker:
        # The one used last is the most likely to hold the models and caches that are needed.
        if free := [worker for worker in self._workers if worker.is_free()]:
            return max(free, key=lambda worker: worker.idle_since)
        if sum(worker.alive for worker in self._workers) >= _MAX_WORKERS:
            raise SeehearError(ErrorCode.BUSY, f"{_MAX_WORKERS} calls are running. Call again when one has finished.")
        if self._monitor_thread is None:
            self._monitor_thread = threading.Thread(target=self._monitor, name="seehear-monitor", daemon=True)
            self._monitor_thread.start()
        self._workers.append(Worker(self._on_worker_end))
        return self._workers[-1]

    def _stop(self, job: ToolCall, error: SeehearError) -> None:
        for worker in self._workers:
            if worker.job is job:
                worker.kill()
                self._finish(worker, error)

    def _on_worker_end(self, worker: Worker, outcome: Result | SeehearError) -> None:
        with self._lock:
            self._finish(worker, outcome)
            if not worker.alive and worker in self._workers:
                self._workers.remove(worker)

    def _finish(self, worker: Worker, outcome: Result | SeehearError) -> None:
        job = worker.job
        worker.job = None
        worker.idle_since = time.monotonic()
        if job is None:
            return
        job.end(outcome)
        if job not in self._background:
            self._inputs.pop(job, None)
        elif self._on_background_end:
            self._on_background_end(job)

    def _forget(self, job: ToolCall) -> None:
        self._background.remove(job)
        self._inputs.pop(job, None)

    def _monitor(self) -> None:
        while not self._closed.wait(0.5):
            with self._lock:
                now = time.monotonic()
                for job in [worker.job for worker in self._workers if worker.job]:
                    if now - job.last_heard > job.request.stall_seconds:
                        self._stop(job, _stall_error(job))
                free = sorted(filter(Worker.is_free, self._workers), key=lambda worker: -worker.idle_since)
                for rank, worker in enumerate(free):
                    if now - worker.idle_since > min(self._idle_seconds, _SPARE_IDLE_SECONDS if rank else math.inf):
                        worker.kill()
                for job in list(self._background):
                    if job.outcome is not None and now - job.last_heard > _KEEP_RESULT_SECONDS:
                        self._forget(job)


def _identify(request: WorkerRequest) -> _Identity:
    given = {name: value for name, value in request.arguments.items() if value is not None}
    return request.tool, request.caller, json.dumps(given, sort_keys=True, default=str)


def _file_stamps(request: WorkerRequest) -> list[tuple[int, int]]:
    """Return the size and modification time of each argument that names a file."""
    values = [item for value in request.arguments.values() for item in (value if isinstance(value, list) else [value])]
    stamps = []
    with calling(Call(request.caller)):
        for value in values:
            with tolerate(OSError, SeehearError, ValueError):
                if isinstance(value, str | os.PathLike) and (path := resolve_path(value)).is_file():
                    stamps.append((path.stat().st_size, path.stat().st_mtime_ns))
    return sorted(stamps)


def _same_or_growing(before: list[tuple[int, int]], now: list[tuple[int, int]], job: ToolCall) -> bool:
    # Starting again whenever a live recording grows would never finish.
    growing = len(before) == len(now) and all(
        new == old or new[0] > old[0] for old, new in zip(before, now, strict=True)
    )
    return before == now or (growing and job.outcome is None)


def _stall_error(job: ToolCall) -> SeehearError:
    return SeehearError(
        ErrorCode.STALLED,
        f"{job.request.tool} made no progress for {job.request.stall_seconds:g} s (setting stall_seconds) and was "
        "stopped. The file may be damaged. Finished work is kept.",
    )
