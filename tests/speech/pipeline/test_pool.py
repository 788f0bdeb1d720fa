import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing

import pytest

from seehear.speech.pipeline.pool import RankedPool
from tests.support.interfaces import wait_for


@pytest.fixture
def busy():
    """A pool whose one thread is held until the event is set, and threads from which to call it."""
    pool, started, go_on = RankedPool(1), threading.Event(), threading.Event()
    with ThreadPoolExecutor(4) as callers, closing(pool):
        callers.submit(pool.map, 0, lambda _: (started.set(), go_on.wait()), [None])
        started.wait()
        yield pool, callers, go_on
        go_on.set()


def test_the_earliest_chunk_is_served_first(busy):
    pool, callers, go_on = busy
    order = []
    late = callers.submit(pool.map, 2, order.append, ["c", "d"])
    wait_for(lambda: pool._waiting.qsize() == 2)
    early = callers.submit(pool.map, 1, order.append, ["a", "b"])
    wait_for(lambda: pool._waiting.qsize() == 4)
    go_on.set()
    late.result(), early.result()
    assert order == ["a", "b", "c", "d"]


def test_closing_leaves_no_caller_waiting(busy):
    pool, callers, go_on = busy
    waiting = callers.submit(pool.map, 5, str, [1])
    wait_for(lambda: pool._waiting.qsize() == 1)
    closed = callers.submit(pool.close)
    wait_for(lambda: pool._threads._shutdown)
    with pytest.raises(RuntimeError):
        pool.map(1, str, [2])
    go_on.set()
    closed.result()
    with pytest.raises(CancelledError):
        waiting.result()


def test_results_keep_their_order_and_an_error_reaches_the_caller():
    with closing(RankedPool(2)) as pool:
        assert pool.map(0, int, "3142") == [3, 1, 4, 2]
        with pytest.raises(ValueError, match="'x'"):
            pool.map(0, int, "1x")
