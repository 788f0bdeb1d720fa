"""A worker: runs one call after another until its supervisor closes the pipe or dies."""

import faulthandler
import logging
import os
import pickle
import queue
import signal
import threading
import time
from typing import BinaryIO

from seehear.context import Call, Progress, calling
from seehear.diagnostics import start_logging, tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.heap import share_one_heap
from seehear.operations import find_tool
from seehear.result import Result
from seehear.workers.wire import Finished, WorkerRequest, claim_standard_streams

_PROGRESS_INTERVAL = 0.2


class _Replies:
    """The channel to the supervisor for one call, from any of its threads."""

    def __init__(self, pipe: BinaryIO, stall_seconds: float) -> None:
        self._pipe = pipe
        self._stall_seconds = stall_seconds
        self._lock = threading.Lock()
        self._open = True
        self._last_stage = ""
        self._last_sent = 0.0
        self._arm_watchdog()

    def progress(self, progress: Progress) -> None:
        now = time.monotonic()
        if progress.text != self._last_stage or now - self._last_sent >= _PROGRESS_INTERVAL:
            self._last_stage = progress.text
            self._last_sent = now
            self.send(progress)

    def send(self, message: Progress | Result | Finished) -> None:
        with self._lock:
            # A thread that outlives its call must not speak into the next one.
            if not self._open:
                return
            self._pipe.write(pickle.dumps(message))
            self._pipe.flush()
            if isinstance(message, Finished):
                self._open = False
                faulthandler.cancel_dump_traceback_later()
            else:
                self._arm_watchdog()

    def _arm_watchdog(self) -> None:
        # The supervisor ends a stall first. This ends an orphan stuck in native code, where no Python thread runs.
        faulthandler.dump_traceback_later(self._stall_seconds * 2 + 60, exit=True)


def _answer(request: WorkerRequest, pipe: BinaryIO) -> None:
    replies = _Replies(pipe, request.stall_seconds)
    outcome: Result | SeehearError
    try:
        with calling(Call(request.caller, request.reply_by, replies.progress, replies.send)):
            outcome = find_tool(request.tool).run(request.arguments)
    except SeehearError as error:
        outcome = error
    except Exception as error:
        logging.exception("%s failed", request.tool)
        outcome = SeehearError(ErrorCode.INTERNAL_ERROR, f"{request.tool} met a bug in seehear: {error!r:.300}")
    replies.send(Finished(outcome))


def _receive(pipe: BinaryIO, requests: queue.SimpleQueue[WorkerRequest]) -> None:
    with tolerate(EOFError, OSError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(pipe))
    # Work is stored in chunks, so stopping in the middle loses nothing that was finished.
    os._exit(0)


def main() -> None:
    share_one_heap()
    incoming, outgoing = claim_standard_streams()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    start_logging()
    requests: queue.SimpleQueue[WorkerRequest] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(incoming, requests), daemon=True).start()
    while True:
        _answer(requests.get(), outgoing)


if __name__ == "__main__":
    main()
