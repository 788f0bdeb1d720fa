"""Letting other threads use the thread that made the call, which alone knows its settings and reports its progress."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_CHECK_SECONDS = 0.2


class CallerThread:
    """A queue of jobs that the calling thread does while it waits."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._is_closed = False
        self._thread = threading.current_thread()

    def run(self, job: Callable[[], T]) -> T:
        """Wait until the calling thread has done `job`, and return its result."""
        if threading.current_thread() is self._thread:
            return job()
        outcome: Future[T] = Future()
        self._jobs.put((job, outcome))
        while not wait([outcome], _CHECK_SECONDS).done:
            self.check_open()
        return outcome.result()

    def serve(self) -> None:
        """Do the jobs that are waiting."""
        while not self._jobs.empty():
            job, outcome = self._jobs.get()
            try:
                outcome.set_result(job())
            except Exception as error:
                outcome.set_exception(error)

    def check_open(self) -> None:
        """Raise `CancelledError` if the call has ended."""
        if self._is_closed:
            raise CancelledError

    def close(self) -> None:
        self._is_closed = True
