"""The threads that run models, which serve the earliest chunk first."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import count
from queue import PriorityQueue
from typing import Any


class RankedPool:
    """A thread pool that always takes the waiting job of the lowest rank.

    In order of arrival, chunks would go through each stage together, and all wait at once for a model to load.
    """

    def __init__(self, workers: int) -> None:
        self._threads = ThreadPoolExecutor(workers, "seehear-model")
        self._waiting: PriorityQueue[tuple[int, int, Callable[[], Any], Future[Any]]] = PriorityQueue()
        self._numbers = count()
        self._is_closed = False

    def map(self, rank: int, job: Callable[[Any], Any], inputs: Iterable[Any]) -> list[Any]:
        """Return the result of `job` for each input. Raises the first error, and fails once the pool is closed."""
        outcomes: list[Future[Any]] = []
        for one in inputs:
            outcomes.append(Future())
            # A closed pool refuses here, before there is a job that nothing would take.
            self._threads.submit(self._run_next)
            self._waiting.put((rank, next(self._numbers), partial(job, one), outcomes[-1]))
        return [outcome.result() for outcome in outcomes]

    def close(self) -> None:
        """Cancel the waiting jobs, and wait for the running ones."""
        self._is_closed = True
        self._threads.shutdown()

    def _run_next(self) -> None:
        *_, job, outcome = self._waiting.get()
        if self._is_closed:
            outcome.cancel()
            return
        try:
            outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)
