"""Claude Code, which records tool results, its own notes and the person's words all in the user's role."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from seehear.replay.rows import Row
from seehear.replay.timeline import FROM_PARENT, Image, Item, SessionMetadata, in_turns
from seehear.replay.values import as_json_text, as_row, as_text, as_time, blocks_of, inline_image, texts_of

_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
"""Each kind of record and its field, weakest first."""
_TAGS = (
    r"system-reminder|local-command-\w+|command-(?:name|message|args)|bash-(?:input|stdout|stderr)|ide_\w+"
    r"|task-notification|teammate-message|cross-session-message|channel|user-memory-input|user-prompt-submit-hook"
)
_INJECTED = re.compile(rf"\s*<({_TAGS})(?: [^>]*)?>(?:.*?</\1>|.*)\s*", re.DOTALL)
_NOTICES = ("[Request interrupted by user", "This session is being continued from a previous conversation")
_REMINDER = "<system-reminder>"


def recognises(row: Row) -> bool:
    kind = as_text(row.get("type"))
    is_message = kind in ("user", "assistant") and "message" in row
    return is_message or "sessionId" in row or kind in ("summary", "file-history-snapshot")


def read(rows: Iterable[Row], facts: SessionMetadata) -> Iterator[Item]:
    return in_turns(_items(rows, facts))


def _items(rows: Iterable[Row], facts: SessionMetadata) -> Iterator[Item]:
    titles: dict[str, str] = {}
    seen: set[str] = set()
    is_subagent = None
    for row in rows:
        kind, uuid = as_text(row.get("type")), as_text(row.get("uuid"))
        if kind in _TITLES:
            titles[kind] = as_text(row.get(_TITLES[kind]))
            facts.title = next((titles[name] for name in reversed(_TITLES) if titles.get(name)), "")
        if kind not in ("user", "assistant", "attachment") or uuid in seen:
            continue
        seen |= {uuid} - {""}
        if is_subagent is None:
            is_subagent = bool(row.get("isSidechain"))
            facts.cwd, facts.created_at = as_text(row.get("cwd")), as_time(row.get("timestamp"))
            facts.parent = as_text(row.get("sessionId")) if is_subagent else ""
            facts.id = "" if is_subagent else as_text(row.get("sessionId"))
        # Early versions mixed subagents' records into their parent's log.
        if is_subagent or not row.get("isSidechain"):
            for item in _of_record(kind, row):
                source = FROM_PARENT if is_subagent and item.kind == "user" else item.source
                yield replace(item, time=as_time(row.get("timestamp")), source=source)


def _of_record(kind: str, row: Row) -> Iterator[Item]:
    content = as_row(row.get("message")).get("content")
    if kind == "assistant":
        yield from _replies(content, failed=bool(row.get("isApiErrorMessage")))
    elif kind == "user":
        for block in blocks_of(content):
            if block.get("type") == "tool_result":
                text, images = "\n".join(texts_of(block.get("content"))), _images(block.get("content"))
                call_id = as_text(block.get("tool_use_id"))
                yield Item("result", text, call_id=call_id, ok=not block.get("is_error"), images=images)
        yield from _prompts(content, row)
    elif (queued := as_row(row.get("attachment"))).get("type") == "queued_command":
        # What the person types while the agent is busy.
        yield from _prompts(queued.get("prompt"), queued)


def _replies(content: Any, *, failed: bool) -> Iterator[Item]:
    for block in blocks_of(content):
        kind, text = as_text(block.get("type")), as_text(block.get("text"))
        if kind == "thinking" and (thought := as_text(block.get("thinking"))):
            yield Item("assistant", reasoning=thought)
        elif kind == "text" and text.strip():
            yield Item("assistant", error=text) if failed else Item("assistant", text)
        elif kind.endswith("tool_use"):
            name, call_id = as_text(block.get("name")), as_text(block.get("id"))
            yield Item("tool", as_json_text(block.get("input")), name=name, call_id=call_id)


def _prompts(content: Any, record: Row) -> Iterator[Item]:
    texts = texts_of(content)
    if source := _author_other_than_person(record):
        yield from (Item("context", text, source=source) for text in texts)
        return
    typed = []
    for text in texts:
        words, context = _typed_and_context(text)
        typed += [words] if words else []
        yield from context
    if (images := _images(content)) or typed:
        yield Item("user", "\n".join(typed), id=as_text(record.get("uuid")), images=images)


def _author_other_than_person(record: Row) -> str:
    if record.get("isCompactSummary"):
        return "compaction"
    if record.get("isMeta"):
        return "meta"
    origin = as_text(as_row(record.get("origin")).get("kind") or record.get("commandMode"))
    return "" if origin in ("human", "prompt") else origin


def _typed_and_context(text: str) -> tuple[str, list[Item]]:
    if text.startswith(_NOTICES):
        return "", [Item("context", text, source="notice")]
    if text.startswith(("<command-message>", "<command-name>")):
        command = f"{_inside('command-name', text)} {_inside('command-args', text)}".strip()
        # A command that prompts the model leads with its message. One that the program handles leads with its name.
        prompts_model = text.startswith("<command-message>")
        return (command, []) if prompts_model else ("", [Item("context", command, source="command")])
    context, start = [], 0
    while found := _INJECTED.match(text, start):
        context.append(Item("context", found[0].strip(), source=found[1]))
        start = found.end()
    text = text[start:]
    if _REMINDER in text and text.rstrip().endswith("</system-reminder>"):
        text, _, reminders = text.partition(_REMINDER)
        return text.rstrip(), [*context, Item("context", _REMINDER + reminders, source="system-reminder")]
    return text, context


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _images(content: Any) -> tuple[Image, ...]:
    sources = [as_row(block.get("source")) for block in blocks_of(content) if block.get("type") == "image"]
    return tuple(inline_image(source.get("media_type"), source.get("data")) for source in sources)
