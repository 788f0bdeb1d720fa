"""Codex, which logs most things twice: as an event for its screen, and as an item for the model."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from seehear.replay.rows import Row
from seehear.replay.timeline import FROM_PARENT, Image, Item, SessionMetadata, in_turns
from seehear.replay.values import as_json_text, as_row, as_text, as_time, blocks_of, image_at, texts_of

_INJECTED = re.compile(r"\s*(?:</?[a-zA-Z][\w -]*[ >]|# AGENTS\.md instructions|Another language model started)")
_REQUEST_AFTER_EDITOR_CONTEXT = "## My request for Codex:"
_EXIT_CODE = re.compile(r'(?:^Exit code: |^Process exited with code |"exit_?code": ?)(-?\d+)', re.I | re.M)


def recognises(row: Row) -> bool:
    return isinstance(row.get("payload"), dict) or "record_type" in row or {"id", "instructions"} <= row.keys()


def read(rows: Iterable[Row], facts: SessionMetadata) -> Iterator[Item]:
    return in_turns(_CodexReader(facts).items(rows))


@dataclass
class _CodexReader:
    facts: SessionMetadata
    time: int = 0
    held: list[Item] = field(default_factory=list)
    """What went to the model in the user's role, until it is clear whether the person typed it."""
    last: Item | None = None
    has_prompt_events: bool = False
    failed_calls: set[str] = field(default_factory=set)

    def items(self, rows: Iterable[Row]) -> Iterator[Item]:
        for row in rows:
            # The first releases wrote the model's items bare.
            kind, payload = row.get("type"), as_row(row.get("payload")) or row
            self.time = as_time(row.get("timestamp"))
            if kind == "session_meta" or (kind is None and "instructions" in row):
                self._header(payload)
            elif kind == "event_msg":
                yield from self._event(as_row(payload.get("item")) or payload)
            elif kind == "compacted" and (summary := as_text(payload.get("message"))):
                yield Item("context", summary, self.time, source="compaction")
            elif kind == "response_item" or payload is row:
                yield from self._model_item(payload)
        yield from self._released()

    def _header(self, meta: Row) -> None:
        facts = self.facts
        # A fork repeats the headers of the conversations that it came from.
        if not facts.id:
            facts.id, facts.cwd = as_text(meta.get("id")), as_text(meta.get("cwd"))
            facts.created_at = as_time(meta.get("timestamp")) or self.time
            spawn = as_row(as_row(as_row(meta.get("source")).get("subagent")).get("thread_spawn"))
            facts.parent = as_text(meta.get("parent_thread_id") or spawn.get("parent_thread_id"))

    def _event(self, event: Row) -> Iterator[Item]:
        kind = event.get("type")
        text = as_text(event.get("message")) or "\n".join(texts_of(event.get("content")))
        if kind in ("user_message", "UserMessage"):
            if event.get("kind") not in ("environment_context", "user_instructions"):
                yield from self._prompt(text, _images(event.get("content")) or _images_at(event.get("images")))
        elif kind in ("agent_message", "AgentMessage"):
            yield from self._reply(Item("assistant", text))
        elif kind == "error":
            yield from self._reply(Item("assistant", error=text))
        elif kind == "task_complete":
            yield from self._reply(Item("assistant", error=as_text(as_row(event.get("error")).get("message"))))
        elif kind == "thread_name_updated":
            self.facts.title = as_text(event.get("thread_name"))
        elif _reports_failure(event):
            self.failed_calls.add(as_text(event.get("call_id") or event.get("id")))

    def _model_item(self, entry: Row) -> Iterator[Item]:
        kind, content = as_text(entry.get("type")), entry.get("content")
        call_id = as_text(entry.get("call_id") or entry.get("id"))
        if kind == "message" and entry.get("role") == "assistant":
            yield from self._reply(Item("assistant", "\n".join(texts_of(content))))
        elif kind == "message" and entry.get("role") == "user":
            self._hold(content)
        elif kind in ("message", "agent_message"):
            yield Item("context", "\n".join(texts_of(content)), self.time, source=as_text(entry.get("role")) or "agent")
        elif kind == "reasoning":
            thoughts = texts_of(content) or texts_of(entry.get("summary"))
            yield from self._reply(Item("assistant", reasoning="\n".join(thoughts)))
        elif kind.endswith("_call"):
            name = as_text((as_row(entry.get("function")) or entry).get("name")) or kind.removesuffix("_call")
            arguments = entry.get("arguments") or entry.get("input") or entry.get("action")
            yield from self._emit(Item("tool", as_json_text(arguments), name=name, call_id=call_id))
        elif kind.endswith(("_output", "_result")):
            yield from self._emit(self._result(call_id, entry.get("output", entry.get("result"))))

    def _result(self, call_id: str, output: Any) -> Item:
        images = _images(output)
        text = "\n".join(texts_of(output)) or ("" if images or not output else as_json_text(output))
        # The code is in a heading above the command's own output, or in the last field of a JSON wrapper.
        code = _EXIT_CODE.search(text[-120:] if text.startswith("{") else text[:300].partition("\nOutput:")[0])
        failed = call_id in self.failed_calls or bool(code and code[1] != "0")
        return Item("result", text, call_id=call_id, ok=not failed, images=images)

    def _hold(self, content: Any) -> None:
        texts, images = texts_of(content), _images(content)
        if (typed := [text for text in texts if not _INJECTED.match(text)]) or images:
            self.held.append(Item("user", "\n".join(typed), self.time, images=images))
        else:
            self.held.append(Item("context", "\n".join(texts), self.time))

    def _prompt(self, text: str, images: tuple[Image, ...]) -> Iterator[Item]:
        held, self.held, self.has_prompt_events = self.held, [], True
        for item in held:
            if item.text == text:
                # The event names attached files, and the model's item holds them.
                images = images or item.images
            elif not self._repeats_prompt(item):
                yield _as_context(item)
        self.last = Item("user", text, self.time, images=images)
        yield self._as_typed(self.last)

    def _reply(self, reply: Item) -> Iterator[Item]:
        is_twin = reply == self.last and not self.held
        if (reply.text or reply.error or reply.reasoning) and not is_twin:
            yield from self._emit(reply)

    def _emit(self, item: Item) -> Iterator[Item]:
        yield from self._released()
        self.last = item
        yield replace(item, time=self.time)

    def _released(self) -> Iterator[Item]:
        """Words that no event vouches for are the person's only where the agent was waiting for some."""
        held, self.held = self.held, []
        agent_waits = not self.has_prompt_events or (self.last and self.last.kind == "assistant" and self.last.text)
        for item in held:
            if not self._repeats_prompt(item):
                yield self._as_typed(item) if item.kind == "user" and agent_waits else _as_context(item)

    def _repeats_prompt(self, item: Item) -> bool:
        return self.last is not None and self.last.kind == "user" and self.last.text == item.text

    def _as_typed(self, prompt: Item) -> Item:
        text = prompt.text
        if text.lstrip().startswith("# ") and _REQUEST_AFTER_EDITOR_CONTEXT in text:
            text = text.partition(_REQUEST_AFTER_EDITOR_CONTEXT)[2].strip()
        return replace(prompt, text=text, source=FROM_PARENT if self.facts.parent else "")


def _as_context(item: Item) -> Item:
    return Item("context", item.text, item.time, source="injected")


def _reports_failure(event: Row) -> bool:
    result = as_row(event.get("result"))
    mcp_failed = "Err" in result or (as_row(result.get("Ok")) or result).get("isError")
    return bool(event.get("exit_code") or event.get("success") is False or mcp_failed)


def _images(content: Any) -> tuple[Image, ...]:
    return _images_at([block.get("image_url") for block in blocks_of(content)])


def _images_at(urls: Any) -> tuple[Image, ...]:
    return tuple(image_at(url) for url in urls if url) if isinstance(urls, list) else ()
