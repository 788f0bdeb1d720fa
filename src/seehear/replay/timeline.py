"""A conversation, whichever agent held it."""

from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from seehear.diagnostics import tolerate
from seehear.replay.rows import MB

Kind = Literal["user", "assistant", "tool", "result", "context"]

FROM_PARENT = "parent"
"""The `source` of a subagent's prompt, which its parent agent wrote."""
UNSENT = "queue"
"""The `source` of a prompt that was queued and never reached the model."""

MAX_IMAGE_BYTES = 32 * MB
_MAX_UNKNOWN_KINDS = 20
# What wakes an agent that has given its answer, though nobody typed anything.
_WAKING_SOURCES = ("task-notification", "teammate-message", "cross-session-message", "channel", "agent")


@dataclass(frozen=True)
class Image:
    """A picture that the log holds, or one in a file that it points to. With neither, the picture is gone."""

    media_type: str
    base64: str = ""
    file: Path | None = None

    def read_bytes(self) -> bytes:
        """Return the encoded image, or nothing when it is gone, damaged or too large."""
        with tolerate(OSError, ValueError):
            if self.file:
                return self.file.read_bytes() if self.file.stat().st_size <= MAX_IMAGE_BYTES else b""
            return b64decode(self.base64, validate=True)
        return b""

    def encode(self) -> str:
        """Return the image as fresh Base64, so that nothing else from a log can reach a page."""
        return b64encode(self.read_bytes()).decode()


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
    withdrawn: bool = False
    """Whether the person took it back: it was rewound, rolled back or never sent."""
    record: int = field(default=0, compare=False)
    """The number of the log's record that it comes from."""

    @property
    def failed(self) -> bool:
        return bool(self.error) or self.ok is False

    @property
    def chars(self) -> int:
        """About how much memory it takes."""
        return len(self.text) + sum(len(image.base64) for image in self.images)

    def map_texts(self, change: Callable[[str], str]) -> "Item":
        """Return the item with `change` applied to each of its texts."""
        return replace(self, text=change(self.text), reasoning=change(self.reasoning), error=change(self.error))

    @property
    def label(self) -> str:
        """Who speaks, and whether it still stands, for readers."""
        if self.source == UNSENT:
            return "user (queued, never sent)"
        return f"{self._speaker} (withdrawn)" if self.withdrawn else self._speaker

    @property
    def _speaker(self) -> str:
        if self.kind == "tool":
            return f"tool {self.name}"
        if self.kind == "context":
            return f"context ({self.source})"
        if self.source == FROM_PARENT:
            return "parent agent"
        return f"{self.kind} (error)" if self.failed else self.kind


@dataclass
class SessionMetadata:
    """What a log says of itself."""

    id: str = ""
    title: str = ""
    cwd: str = ""
    created_at: int = 0
    parent: str = ""
    agent_preset: str = ""
    exported_at: int = 0
    notes: str = ""


@dataclass
class LogFindings:
    """What a reader learns beside the items. It is whole only at the log's end, where a title or a rewind may come."""

    metadata: SessionMetadata = field(default_factory=SessionMetadata)
    withdrawn_records: set[int] = field(default_factory=set)
    unknown_kinds: Counter[str] = field(default_factory=Counter)

    def count_unknown(self, kind: object) -> None:
        """Count a record of a kind that the reader does not know."""
        name = kind[:60] if isinstance(kind, str) and kind else "(no type)"
        has_room = name in self.unknown_kinds or len(self.unknown_kinds) < _MAX_UNKNOWN_KINDS
        self.unknown_kinds[name if has_room else "(others)"] += 1


def as_datetime(milliseconds: int) -> datetime | None:
    return datetime.fromtimestamp(milliseconds / 1000, UTC) if milliseconds else None


def number_turns(items: Iterable[Item]) -> Iterator[Item]:
    """Number the turns and steps of a log that has no such numbers, and join each reasoning to its reply."""
    turn = step = 0
    model_is_next = True
    has_answered = False
    for item in _join_reasoning(items):
        if item.kind == "user" or (has_answered and item.source in _WAKING_SOURCES):
            turn += 1
            step = 0
            has_answered = False
        elif item.kind in ("assistant", "tool") and model_is_next:
            step += 1
        if item.kind != "context":
            model_is_next = item.kind in ("user", "result")
            has_answered = item.kind == "assistant"
        yield replace(item, turn=max(turn, 1), step=max(step, 1))


def _join_reasoning(items: Iterable[Item]) -> Iterator[Item]:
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
