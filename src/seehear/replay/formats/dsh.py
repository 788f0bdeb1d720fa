"""DeepSeek Harness: formats 0, 3 and 4."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seehear.replay.rows import Row
from seehear.replay.timeline import FROM_PARENT, Image, Item, SessionMetadata
from seehear.replay.values import (
    as_json_text,
    as_number,
    as_row,
    as_text,
    as_time,
    blocks_of,
    inline_image,
    texts_of,
)

_ATTACHMENT = re.compile(r"sha256:([0-9a-f]{64})")
_NOTE_TO_SUBAGENT = "Your parent agent id is "


def recognises(row: Row) -> bool:
    kind = as_text(row.get("type"))
    return (kind == "session" and "createdAt" in row) or ("/" in kind and "data" in row)


def read(rows: Iterable[Row], facts: SessionMetadata, homes: Sequence[Path] = ()) -> Iterator[Item]:
    """The timeline. Images are looked for in the dsh homes that are given."""
    reader = _DshReader(facts, homes)
    for row in rows:
        if item := reader.item(row):
            yield replace(item, turn=reader.turn, step=reader.step, time=as_time(row.get("time")))


@dataclass
class _DshReader:
    facts: SessionMetadata
    homes: Sequence[Path]
    turn: int = 1
    step: int = 1
    inheriting: bool = False
    seed_length: int = 0

    def item(self, row: Row) -> Item | None:
        kind, data = row.get("type"), as_row(row.get("data"))
        if kind == "session":
            self._header(row)
        elif self.inheriting:
            ends_seed = data.get("inherited") or 0 < self.seed_length <= as_number(row.get("seq"))
            self.inheriting = not (kind == "session/end-seed" and ends_seed)
        elif kind == "session/title":
            self.facts.title = as_text(data.get("title"))
        elif kind == "turn/start":
            self.turn, self.step = as_number(data.get("turn")) or self.turn + 1, 1
        elif kind == "step/start":
            self.step = as_number(data.get("step")) or self.step + 1
        elif row.get("surfaceOp", "append") == "append":
            return self._event(kind, data)
        elif kind == "user/message":
            # Other replacements only shorten what the log already holds.
            return Item("context", "\n".join(texts_of(data.get("content"))), source="compaction")
        return None

    def _header(self, row: Row) -> None:
        facts = self.facts
        facts.id, facts.cwd = as_text(row.get("id")), as_text(row.get("cwd"))
        facts.created_at, facts.agent_preset = as_time(row.get("createdAt")), as_text(row.get("agentPreset"))
        if row.get("origin") == "subagent":
            facts.parent = as_text(row.get("parentSession"))
            # A forked subagent starts with a copy of its parent's history.
            self.seed_length = as_number(row.get("seedLength"))
            self.inheriting = bool(row.get("isSeeded") or self.seed_length)

    def _event(self, kind: Any, data: Row) -> Item | None:
        if kind == "user/message":
            return self._prompt(data)
        if kind == "assistant/message":
            content = (as_row(data.get("message")) or data).get("content")
            thoughts = [as_text(block.get("text")) for block in blocks_of(content) if block.get("type") == "reasoning"]
            reply = Item("assistant", "\n".join(texts_of(content)), reasoning="\n".join(thoughts))
            return reply if reply.text or reply.reasoning else None
        if kind == "tool/call":
            name, call_id = as_text(data.get("name")), as_text(data.get("callId"))
            return Item("tool", as_json_text(data.get("arguments")), name=name, call_id=call_id)
        if kind == "tool/result":
            return self._result(as_row(data.get("message")) or data)
        if kind == "command/run":
            return Item("context", f"/{as_text(data.get('name'))}{as_text(data.get('args'))}", source="command")
        if kind == "turn/end" and (reason := as_row(data.get("reason"))).get("kind") == "error":
            error = as_text(as_row(reason.get("error")).get("message")) or as_json_text(reason.get("error"))
            return Item("assistant", error=error or "The model failed.")
        return None

    def _prompt(self, data: Row) -> Item:
        texts, source = texts_of(data.get("content")), as_text(as_row(data.get("source")).get("kind"))
        if source != "user":
            return Item("context", "\n".join(texts), source=source or "unknown")
        if self.facts.parent:
            texts = [text for text in texts if not text.startswith(_NOTE_TO_SUBAGENT)]
        return Item(
            "user",
            "\n".join(texts),
            id=as_text(data.get("id")),
            source=FROM_PARENT if self.facts.parent else "",
            images=self._images(data.get("content")),
        )

    def _result(self, message: Row) -> Item:
        # Before format 4, a block wraps the content and the error flag.
        wrappers = (block for block in blocks_of(message.get("content")) if block.get("type") == "tool-result")
        result = next(wrappers, message)
        return Item(
            "result",
            "\n".join(texts_of(result.get("content"))),
            call_id=as_text(as_row(message.get("source")).get("callId") or result.get("toolCallId")),
            ok=not result.get("isError"),
            images=self._images(result.get("content")),
        )

    def _images(self, content: Any) -> tuple[Image, ...]:
        attachments = [as_row(block.get("attachment")) for block in blocks_of(content) if block.get("type") == "image"]
        return tuple(
            replace(inline_image(attachment.get("mediaType"), ""), file=self._stored(attachment))
            for attachment in attachments
        )

    def _stored(self, attachment: Row) -> Path | None:
        if found := _ATTACHMENT.fullmatch(as_text(attachment.get("attachmentId"))):
            files = (home / "attachments" / "v1" / "objects" / found[1][:2] / found[1] for home in self.homes)
            return next((file for file in files if file.is_file()), None)
        return None
