"""The queue of things that an agent should hear about, on disk so that none is lost.

A notice is the file `notices/<nanoseconds>-<random>.json` in the data folder, holding `version`, `topic`, `session`,
`text` and `payload`. Whoever deletes the file has delivered it. The dsh bundle reads the same files.
"""

import json
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seehear.context import Caller
from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.settings import data_dir

FORMAT_VERSION = 1
_KEEP_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Notice:
    path: Path
    topic: str
    session: str | None
    text: str
    payload: dict[str, Any]


def notices_dir() -> Path:
    return data_dir() / "notices"


def post_notice(topic: str, text: str, payload: dict[str, Any], caller: Caller) -> None:
    """Queue `text` for the conversation that made a call."""
    notices_dir().mkdir(parents=True, exist_ok=True, mode=0o700)
    record = {"version": FORMAT_VERSION, "topic": topic, "session": caller.session, "text": text, "payload": payload}
    write_atomically(notices_dir() / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json", json.dumps(record))


def pending_notices(topic: str | None = None) -> list[Notice]:
    """What has not been delivered, oldest first."""
    notices = []
    for path in sorted(notices_dir().glob("*.json")):
        # Another reader may take it first, and one damaged file must not hide the rest.
        with tolerate(OSError, ValueError, KeyError, TypeError):
            if time.time() - path.stat().st_mtime > _KEEP_SECONDS:
                path.unlink()
            record = json.loads(path.read_bytes())
            if topic in (None, record["topic"]):
                notices.append(Notice(path, record["topic"], record["session"], record["text"], record["payload"]))
    return notices


def take_notice(notice: Notice) -> bool:
    """Mark one as delivered. False when someone else has."""
    try:
        notice.path.unlink()
    except (FileNotFoundError, PermissionError):
        return False
    return True


def take_notices(topic: str) -> list[Notice]:
    """Deliver all of one topic."""
    return [notice for notice in pending_notices(topic) if take_notice(notice)]
