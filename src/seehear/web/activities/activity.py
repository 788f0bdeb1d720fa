"""One call that the page has started, and what the page is told of it."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import anyio

from seehear.errors import SeehearError
from seehear.web import uploads
from seehear.web.bodies import describe_error, describe_progress
from seehear.workers.tool_call import ToolCall

ActivityKind = Literal["add", "download", "convert", "export", "rerun", "install", "call"]
"""A `call` is short. It is in no list, and is followed only by the view that made it."""
ActivityState = Literal["waiting", "running", "finished", "failed", "cancelled", "interrupted"]


@dataclass(frozen=True)
class ActivityPlan:
    """The call that an activity makes, and how the page names it."""

    kind: ActivityKind
    title: str
    tool: str
    arguments: dict[str, Any]
    subject: str = ""
    """What it works on, for the view that shows that: a medium's location, a conversation's id or a model's role."""
    replaces: str = ""
    """The location of a damaged item, which goes once this addition has brought a good copy."""


@dataclass(eq=False)
class Activity:
    """A plan that is being carried out, or has been."""

    plan: ActivityPlan
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    state: ActivityState = "waiting"
    call: ToolCall | None = None
    error: SeehearError | None = None
    folder: Path | None = None
    """Where an export is written."""
    download: Path | None = None
    download_bytes: int = 0
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    ended: anyio.Event = field(default_factory=anyio.Event)

    @property
    def is_active(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def data(self) -> Mapping[str, Any] | None:
        """The call's result, or else the last part of it that was published."""
        if self.call is None:
            return None
        outcome = self.call.outcome
        result = self.call.partial if outcome is None or isinstance(outcome, SeehearError) else outcome
        return result.data if result else None

    @property
    def uploads(self) -> list[str]:
        """The copies that were handed to the page for this activity."""
        return list(filter(uploads.is_upload, self.plan.arguments["paths"])) if self.plan.kind == "add" else []

    @property
    def can_retry(self) -> bool:
        """Whether it can be started again as it is. A rerun is shown first, and unread copies are deleted."""
        if self.state == "interrupted":
            return True
        is_repeatable = self.plan.kind in ("add", "download", "convert", "install") and not self.uploads
        return is_repeatable and self.state in ("failed", "cancelled")

    def describe(self) -> dict[str, Any]:
        """Return what the activity list shows. A comparison is too large for it, and has a route of its own."""
        data = None if self.is_active or self.plan.kind == "call" else self.data
        return {
            "id": self.id,
            "kind": self.plan.kind,
            "title": self.plan.title,
            "subject": self.plan.subject,
            "state": self.state,
            "progress": describe_progress(self.call.progress if self.call else None),
            "data": data and {name: _hide_upload_folders(value) for name, value in data.items() if name != "turns"},
            "error": self.error and _hide_upload_folders(describe_error(self.error)),
            "download": self.download and self.download.name,
            "download_bytes": self.download_bytes,
            "is_redacted": self.plan.arguments.get("redact", False),
            "can_retry": self.can_retry,
        }


def _hide_upload_folders(value: Any) -> Any:
    """Name seehear's copies by their names alone, since their folders mean nothing to whoever chose the files."""
    if isinstance(value, dict):
        return {name: _hide_upload_folders(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_hide_upload_folders, value))
    return uploads.strip_upload_folders(value) if isinstance(value, str) else value
