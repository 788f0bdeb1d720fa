"""A conversation, whichever agent held it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

Kind = Literal["user", "assistant", "tool", "result", "context"]
Host = Literal["dsh", "claude", "codex", "pack"]

FROM_PARENT = "parent"
"""The `source` of a subagent's prompt, which its parent agent wrote."""


@dataclass(frozen=True)
class Image:
    """A picture that the log holds, or one in a file that it points to. With neither, the picture is gone."""

    media_type: str
    base64: str = ""
    file: Path | None = None


@dataclass(frozen=True)
class Item:
    """One entry of the timeline. `context` is what reached the model in the user's role though nobody typed it."""

    kind: Kind
    text: str = ""
    """For a tool call, its arguments."""
    time: int = 0
    """Milliseconds since 1970, or 0 when the log does not say."""
    turn: int = 0
    step: int = 0
    reasoning: str = ""
    error: str = ""
    """Why the model gave no reply."""
    name: str = ""
    call_id: str = ""
    ok: bool | None = None
    id: str = ""
    source: str = ""
    images: tuple[Image, ...] = ()

    @property
    def failed(self) -> bool:
        return bool(self.error) or self.ok is False

    @property
    def label(self) -> str:
        """Who speaks, for readers."""
        if self.kind == "tool":
            return f"tool {self.name}"
        if self.kind == "context":
            return f"context ({self.source})"
        if self.source == FROM_PARENT:
            return "parent agent"
        return f"{self.kind} (error)" if self.failed else self.kind


@dataclass
class SessionMetadata:
    """What a log says of itself. Its reader fills this in as it goes, since a title may come last."""

    id: str = ""
    title: str = ""
    cwd: str = ""
    created_at: int = 0
    parent: str = ""
    agent_preset: str = ""
    exported_at: int = 0
    notes: str = ""


def as_datetime(milliseconds: int) -> datetime | None:
    return datetime.fromtimestamp(milliseconds / 1000, UTC) if milliseconds else None


def in_turns(items: Iterable[Item]) -> Iterator[Item]:
    """Number the turns and steps of a log that has no such numbers, and join each reasoning to its reply."""
    turn = step = 0
    model_is_next = True
    for item in _with_reasoning_joined(items):
        if item.kind == "user":
            turn, step = turn + 1, 0
        elif item.kind in ("assistant", "tool") and model_is_next:
            step += 1
        if item.kind != "context":
            model_is_next = item.kind in ("user", "result")
        yield replace(item, turn=max(turn, 1), step=max(step, 1))


def _with_reasoning_joined(items: Iterable[Item]) -> Iterator[Item]:
    thought = None
    for item in items:
        if thought and item.kind == "assistant" and not item.reasoning:
            item = replace(item, reasoning=thought.reasoning)
        elif thought:
            yield thought
        thought = item if item.kind == "assistant" and not (item.text or item.error) else None
        if not thought:
            yield item
    if thought:
        yield thought
