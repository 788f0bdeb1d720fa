"""Summaries of logs, remembered until a file changes, so that listing reads each only once."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.hosts.folders import dsh_home
from seehear.replay.conversation import Conversation, Summary
from seehear.replay.timeline import SessionMetadata
from seehear.settings import cache_dir

_FILE_NAME = "conversations-1.json"
"""Its number rises whenever a reader changes what it makes of a log."""
_SAVE_SECONDS = 5


def open_conversation(path: Path) -> Conversation:
    call, size = current_call(), path.stat().st_size
    return Conversation(path, [dsh_home()], lambda done: call.progress("Reading the log", done, size))


class Summaries:
    """Losing this cache, to another process's write or to damage, costs only time."""

    def __init__(self) -> None:
        self._path = cache_dir() / _FILE_NAME
        self._stored: dict[str, Any] = {}
        self._unsaved_since: float | None = None
        with tolerate(OSError, ValueError, TypeError):
            self._stored = dict(json.loads(self._path.read_bytes()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._unsaved_since is not None:
            self._save()

    def of(self, path: Path) -> Summary:
        stat = path.stat()
        stamp = [stat.st_size, stat.st_mtime_ns]
        with tolerate(KeyError, TypeError, ValueError):
            stored_stamp, fields = self._stored[str(path)]
            if stored_stamp == stamp:
                return Summary(**fields | {"path": path, "facts": SessionMetadata(**fields["facts"])})
        self._unsaved_since = self._unsaved_since or time.monotonic()
        summary = open_conversation(path).summary()
        self._stored[str(path)] = [stamp, asdict(summary) | {"path": None}]
        if time.monotonic() - self._unsaved_since > _SAVE_SECONDS:
            self._save()
        return summary

    def _save(self) -> None:
        self._unsaved_since = None
        with tolerate(OSError):
            kept = {path: entry for path, entry in self._stored.items() if Path(path).exists()}
            write_atomically(self._path, json.dumps(kept), private=True)
