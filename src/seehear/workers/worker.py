"""A handle on one worker process."""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, cast

from seehear.context import Progress
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.result import Result
from seehear.workers.tool_call import ToolCall
from seehear.workers.wire import Finished

OnEnd = Callable[["Worker", Result | SeehearError], None]


class Worker:
    """A worker process, whose messages are relayed to its call. `on_end` runs after each call, and when it dies."""

    def __init__(self, on_end: OnEnd) -> None:
        self.job: ToolCall | None = None
        self.idle_since = time.monotonic()
        self.alive = True
        self._on_end = on_end
        # -P keeps a stray numpy.py in the user's folder from being imported.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "seehear.workers"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._requests = cast("IO[bytes]", self._process.stdin)
        self._relay = threading.Thread(target=self._relay_replies, name="seehear-worker", daemon=True)
        self._relay.start()

    def is_free(self) -> bool:
        return self.job is None and self.alive and self._process.poll() is None

    def begin(self, job: ToolCall) -> None:
        self.job = job
        # If it has just died, the relay reports that.
        with tolerate(OSError, ValueError):
            self._requests.write(pickle.dumps(job.request))
            self._requests.flush()

    def kill(self) -> None:
        self.alive = False
        self._process.kill()

    def join(self) -> None:
        self._relay.join(5)

    def _relay_replies(self) -> None:
        with cast("IO[bytes]", self._process.stdout) as replies, tolerate(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._deliver(pickle.load(replies))
        self.kill()
        code = self._process.wait()
        with tolerate(OSError):
            self._requests.close()
        message = (
            f"The worker process died (exit code {code}). Finished work is kept, so make the same call again. "
            "If it dies again, the file is probably damaged or memory is short."
        )
        self._on_end(self, SeehearError(ErrorCode.WORKER_DIED, message))

    def _deliver(self, message: Progress | Result | Finished) -> None:
        if isinstance(message, Finished):
            self._on_end(self, message.outcome)
        elif job := self.job:
            job.last_heard = time.monotonic()
            if isinstance(message, Progress):
                job.progress = message
            else:
                job.partial = message
