"""Spreading the work on files over a Ray cluster that sees them at the same paths."""

import os
import socket
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from seehear.context import Call, calling, current_call
from seehear.errors import SeehearError, UsageError
from seehear.search.db.rows import IndexEntry
from seehear.search.library.embedding_model import load_meaning
from seehear.search.library.entries import make_entry
from seehear.search.library.extraction import words_of_file
from seehear.settings import Settings
from seehear.text.quoting import one_line

_RETRIES = 3
_CLIENT_PORT = 10001
# Finished entries wait in the cluster's memory, so only so many files are handed out at once.
_MAX_IN_FLIGHT = 256


def entries_from_cluster(
    files: Sequence[str], address: str, *, ocr: bool
) -> Iterator[tuple[str, IndexEntry | Exception]]:
    """Each file's entry or its failure, as they come. A file whose worker dies goes to another."""
    call = current_call()
    # A task has one core, and Ray starts as many as a machine has cores.
    settings = call.settings.model_dump() | {"asr_threads": 1}
    # Ray reports a dead worker on stdout, where the result goes.
    with redirect_stdout(sys.stderr), _connected(address) as ray:
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(entry_for_file)
        waiting = list(reversed(files))
        running: dict[object, str] = {}
        while waiting or running:
            while waiting and len(running) < _MAX_IN_FLIGHT:
                location = waiting.pop()
                running[task.remote(location, ocr, settings)] = location
            call.progress("Indexing", len(files) - len(waiting) - len(running), len(files))
            for finished in ray.wait(list(running), timeout=1)[0]:
                try:
                    outcome = ray.get(finished)
                except ray.exceptions.RayError as error:
                    last_line = str(error).strip().splitlines()[-1]
                    outcome = SeehearError("cluster_failed", f"The cluster could not index it: {last_line}")
                yield running.pop(finished), outcome


def entry_for_file(location: str, ocr: bool, settings: dict[str, Any]) -> IndexEntry | Exception:
    """Runs on a worker, in a home that is thrown away: only the driver writes the real database."""
    call = Call()
    call.settings = Settings.model_construct(**settings)
    with tempfile.TemporaryDirectory(prefix="seehear-worker-", ignore_cleanup_errors=True) as home, calling(call):
        os.environ["SEEHEAR_HOME"] = home
        try:
            medium, lines = words_of_file(location, ocr=ocr)
            return make_entry(replace(medium, revision=""), lines, load_meaning())
        except (SeehearError, OSError) as error:
            return error


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    if address != "auto" and ":" not in address:
        raise UsageError("bad_argument", f"ray cannot be {address!r}. Give a running cluster's HOST:PORT, or auto.")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # Under `uv run`, Ray would upload the working folder to the cluster and start its workers through uv.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    try:
        import ray
    except ImportError:
        raise SeehearError("ray_missing", "Ray is not installed. Install seehear with its `cluster` extra.") from None
    if ray.is_initialized():
        yield ray
        return
    _require_listener(address)
    try:
        ray.init(address, log_to_driver=False, logging_level="ERROR")
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise _unreachable(address, error) from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _require_listener(address: str) -> None:
    """Ray itself tries a dead address for many minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        socket.create_connection((parts.hostname, parts.port or _CLIENT_PORT), timeout=10).close()
    except (OSError, ValueError) as error:
        raise _unreachable(address, error) from None


def _unreachable(address: str, error: Exception) -> SeehearError:
    return SeehearError("cluster_unreachable", f"Cannot join the Ray cluster at {address}: {one_line(str(error))}")
