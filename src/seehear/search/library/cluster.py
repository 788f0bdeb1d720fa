"""Spreading the work on files over a Ray cluster that sees them at the same paths."""

import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from seehear.context import Call, calling, current_settings
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.search.library.tasks import FileTask, IndexedSource, TaskOutcome, run_task
from seehear.search.loaded_models import find_embedding_model
from seehear.settings import Settings
from seehear.speech.db import TranscriptRows, export_rows, import_rows
from seehear.text.quoting import one_line

_RETRIES = 3
_CLIENT_PORT = 10001
# Finished entries wait in the cluster's memory, so only so many files are handed out at once.
_MAX_IN_FLIGHT = 256


def run_on_cluster(tasks: Iterable[FileTask], address: str, heartbeat: Callable[[], object]) -> Iterator[TaskOutcome]:
    """Yield each file's outcome as it comes. A file whose worker dies goes to another."""
    # A task has one core, and Ray starts as many as a machine has cores.
    settings = current_settings().model_dump() | {"asr_threads": 1}
    # Ray reports a dead worker on stdout, where the result goes.
    with redirect_stdout(sys.stderr), _connect(address) as ray:
        remote = ray.remote(num_cpus=1, max_retries=_RETRIES)(index_on_worker)
        waiting = iter(tasks)
        running: dict[object, FileTask] = {}
        while True:
            running |= {
                remote.remote(task, settings, export_rows(task.key)): task
                for task in islice(waiting, _MAX_IN_FLIGHT - len(running))
            }
            if not running:
                return
            heartbeat()
            for finished in ray.wait(list(running), timeout=1)[0]:
                try:
                    outcome, rows = ray.get(finished)
                    import_rows(rows)
                except ray.exceptions.RayError as error:
                    last_line = str(error).strip().splitlines()[-1]
                    outcome = SeehearError(ErrorCode.CLUSTER_FAILED, f"The cluster could not index it: {last_line}")
                yield running.pop(finished), outcome


def index_on_worker(
    task: FileTask, settings: dict[str, Any], stored: TranscriptRows
) -> tuple[IndexedSource | Exception, TranscriptRows]:
    """Run a task in a home that is thrown away: only the driver writes the real database.

    What is `stored` of the file's speech comes along and goes back, with what was heard here.
    """
    call = Call()
    call.settings = Settings.model_construct(**settings)
    with tempfile.TemporaryDirectory(prefix="seehear-worker-", ignore_cleanup_errors=True) as home, calling(call):
        os.environ["SEEHEAR_HOME"] = home
        import_rows(stored)
        return run_task(task, find_embedding_model), export_rows(task.key)


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    if address != "auto" and ":" not in address:
        raise UsageError(
            ErrorCode.BAD_ARGUMENT, f"ray cannot be {address!r}. Give a running cluster's HOST:PORT, or auto."
        )
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # Under `uv run`, Ray would upload the working folder to the cluster and start its workers through uv.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    try:
        import ray
    except ImportError:
        raise SeehearError(
            ErrorCode.RAY_MISSING, "Ray is not installed. Install seehear with its `cluster` extra."
        ) from None
    if ray.is_initialized():
        yield ray
        return
    _require_listener(address)
    try:
        ray.init(address, log_to_driver=False, logging_level="ERROR")
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise _explain_unreachable(address, error) from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _require_listener(address: str) -> None:
    """Fail at once where nothing listens. Ray itself tries a dead address for many minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        socket.create_connection((parts.hostname, parts.port or _CLIENT_PORT), timeout=10).close()
    except (OSError, ValueError) as error:
        raise _explain_unreachable(address, error) from None


def _explain_unreachable(address: str, error: Exception) -> SeehearError:
    return SeehearError(
        ErrorCode.CLUSTER_UNREACHABLE, f"Cannot join the Ray cluster at {address}: {one_line(str(error))}"
    )
