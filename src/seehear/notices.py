"""The queue of things that an agent should hear about, on disk so that none is lost.

A notice is the file `notices/<nanoseconds>-<random>.json` in the data folder, holding `version`, `topic`, `session`,
`text`, `payload` and perhaps `summons`. It never changes, and whoever deletes it has delivered it. The dsh bundle reads
the same files. Where one has a summons, the bundle sends only that, and marks it with an empty `.woken` file beside it.
"""

import json
import os
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seehear.context import Caller, current_settings
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.files import write_atomically
from seehear.settings import data_dir

FORMAT_VERSION = 1

_DAY_SECONDS = 24 * 3600
# No setting keeps a notice for less, so a poll that meets only younger ones need not read the settings.
_SHORTEST_LIFE_SECONDS = 600


@dataclass(frozen=True)
class Notice:
    """One queued message. `summons` is what wakes an agent in its place, where `text` holds outside words."""

    path: Path
    topic: str
    session: str | None
    text: str
    payload: dict[str, Any]
    summons: str = ""

    @property
    def wake_text(self) -> str:
        """What may reach an agent unasked. Hosts give it the user's role, so it holds only seehear's own words."""
        return self.summons or self.text


_parsed: dict[str, Notice | None] = {}
"""The files of the last poll by path, so that the next reads only new ones. None stands for a damaged one."""


def notices_dir() -> Path:
    return data_dir() / "notices"


def post_notice(topic: str, text: str, payload: dict[str, Any], caller: Caller, *, summons: str = "") -> None:
    """Queue `text` for the conversation that made a call.

    Where it holds words from the screen, give a `summons` that names the call which fetches it.
    """
    record = {"version": FORMAT_VERSION, "topic": topic, "session": caller.session, "text": text, "payload": payload}
    path = notices_dir() / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json"
    write_atomically(path, json.dumps(record | {"summons": summons}), private=True)


def pending_notices(topic: str | None = None) -> list[Notice]:
    """Return what has not been delivered, oldest first, and delete what is older than `screen_keep_days`."""
    global _parsed
    known = _parsed
    _parsed = current = {path: known.get(path) or _read_notice(Path(path)) for path in _list_live_files()}
    return [notice for notice in current.values() if notice and topic in (None, notice.topic)]


def take_notice(notice: Notice) -> bool:
    """Mark one as delivered. Return False when someone else has."""
    return _delete_notice(notice.path)


def take_notices(topic: str) -> list[Notice]:
    """Deliver all of one topic."""
    return [notice for notice in pending_notices(topic) if take_notice(notice)]


def _list_live_files() -> list[str]:
    ages = {}
    now = time.time()
    if (folder := notices_dir()).is_dir():
        for entry in os.scandir(folder):
            # Another reader may take it first.
            with tolerate(OSError):
                if entry.name.endswith(".json"):
                    ages[entry.path] = now - entry.stat().st_mtime
    if max(ages.values(), default=0) > _SHORTEST_LIFE_SECONDS:
        with tolerate(SeehearError):
            life = current_settings().screen_keep_days * _DAY_SECONDS
            for path in [path for path, age in ages.items() if age > life]:
                _delete_notice(Path(path))
                del ages[path]
    return sorted(ages)


def _read_notice(path: Path) -> Notice | None:
    # One damaged file must not hide the rest.
    with tolerate(OSError, ValueError, KeyError, TypeError, RecursionError):
        record = json.loads(path.read_bytes())
        fields = record["topic"], record["session"], record["text"], dict(record["payload"])
        return Notice(path, *fields, record.get("summons", ""))
    return None


def _delete_notice(path: Path) -> bool:
    with tolerate(FileNotFoundError, PermissionError):
        path.unlink()
        with tolerate(OSError):
            path.with_suffix(".woken").unlink(missing_ok=True)
        return True
    return False
