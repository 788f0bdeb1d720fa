"""Gemini CLI, which writes a message again each time it changes, and its whole history each time it trims that."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from seehear.diagnostics import tolerate
from seehear.hosts.folders import gemini_home
from seehear.replay.formats import LogReader, OpenLog
from seehear.replay.rows import Row
from seehear.replay.timeline import FROM_PARENT, Image, Item, LogFindings, number_turns
from seehear.replay.values import as_json_text, as_row, as_text, as_time, attachment_line, blocks_of, inline_image

_INJECTED = re.compile(r"\s*<((?:session|hook|loaded)_context|state_snapshot)>(?:.*?</\1>|.*)\s*", re.DOTALL)


def _find_logs(home: Path) -> list[tuple[str, Path]]:
    return [(path.stem, path) for name in ("*.jsonl", "*/*.jsonl") for path in home.glob(f"tmp/*/chats/{name}")]


def _read(log: OpenLog) -> Iterator[Item]:
    """Yield the timeline in the file's order. Rewound records are known only at its end, in the findings."""
    header = log.head[-1]
    metadata = log.findings.metadata
    metadata.id = as_text(header.get("sessionId"))
    metadata.created_at = as_time(header.get("startTime"))
    # A subagent's log lies in a folder that is named after its parent.
    if header.get("kind") == "subagent":
        metadata.parent = log.path.parent.name
    # The log holds only a hash of the project's folder.
    with tolerate(OSError, ValueError, IndexError):
        metadata.cwd = (log.path.parents[2 if metadata.parent else 1] / ".project_root").read_text("utf-8").strip()
    return number_turns(_GeminiReader(log.findings).read(chain(log.head, log.rest)))


READER = LogReader(gemini_home, _find_logs, lambda row: "projectHash" in row, _read)


@dataclass
class _GeminiReader:
    findings: LogFindings
    records: dict[str, int] = field(default_factory=dict)
    """Each message's number, by its id."""
    calls: set[str] = field(default_factory=set)
    prompts: set[int] = field(default_factory=set)
    """The hashes of the prompts so far."""
    repeated: list[Item] = field(default_factory=list)
    """Prompts that came before, until it is clear whether they were typed again or are being copied."""

    def read(self, rows: Iterable[Row]) -> Iterator[Item]:
        for row in rows:
            if "$rewindTo" in row:
                first = self.records.get(as_text(row["$rewindTo"]), 1)
                self.findings.withdrawn_records.update(range(first, len(self.records) + 1))
            # Resuming writes the header again.
            elif "$set" in row or "projectHash" in row:
                yield from self._read_update(as_row(row.get("$set", row)))
            else:
                yield from self._hold_repeats(self._read_message(row))
        yield from self.repeated

    def _read_update(self, update: Row) -> Iterator[Item]:
        self.findings.metadata.title = as_text(update.get("summary")) or self.findings.metadata.title
        if "messages" in update:
            self.repeated.clear()
            items = (item for message in blocks_of(update["messages"]) for item in self._read_message(message))
            # After the first prompt, all that is new in it is the summary that replaces older turns.
            is_copy = bool(self.prompts)
            yield from (item for item in items if not is_copy or item.source == "state_snapshot")

    def _hold_repeats(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if item.kind in ("user", "context") and (
                hash(item.text) in self.prompts or item.source == "session_context"
            ):
                self.repeated.append(item)
                continue
            if item.kind == "user":
                self.prompts.add(hash(item.text))
            yield from (*self.repeated, item)
            self.repeated.clear()

    def _read_message(self, message: Row) -> Iterator[Item]:
        id_ = as_text(message.get("id"))
        kind = message.get("type")
        items: list[Item] = []
        if kind not in ("user", "gemini", "error", "info", "warning"):
            self.findings.count_unknown(kind)
        elif id_ not in self.records:
            items += self._read_prompt(message) if kind == "user" else _read_reply(message)
        record = self.records.setdefault(id_, len(self.records) + 1)
        for call in blocks_of(message.get("toolCalls")):
            if (call_id := as_text(call.get("id"))) not in self.calls:
                self.calls.add(call_id)
                items += _read_call(call_id, call)
        return (replace(item, time=item.time or as_time(message.get("timestamp")), record=record) for item in items)

    def _read_prompt(self, message: Row) -> Iterator[Item]:
        parts = list(blocks_of(message.get("content")))
        # Tools' results are in the calls too.
        if any("functionResponse" in part for part in parts):
            return
        typed = []
        # What is displayed is what was typed, without the files that it names after an "@".
        for text in _list_texts(message.get("displayContent") or parts):
            if tag := _INJECTED.match(text):
                yield Item("context", tag[0].strip(), source=tag[1])
            if words := text[tag.end() :] if tag else text:
                typed.append(words)
        types = [as_text(as_row(part["inlineData"]).get("mimeType")) for part in parts if "inlineData" in part]
        typed += [attachment_line(name) for name in types if not name.startswith("image/")]
        if (images := _read_images(parts)) or typed:
            source = FROM_PARENT if self.findings.metadata.parent else ""
            yield Item("user", "\n".join(typed), id=as_text(message.get("id")), source=source, images=images)


def _read_reply(message: Row) -> Iterator[Item]:
    text = "".join(_list_texts(message.get("content")))
    if message["type"] == "error":
        yield Item("assistant", error=text)
    # A reply that names no model was copied or made up by the program.
    elif message["type"] == "gemini" and message.get("model"):
        thoughts = (
            thought.get(key) for thought in blocks_of(message.get("thoughts")) for key in ("subject", "description")
        )
        if (reasoning := "\n".join(filter(None, map(as_text, thoughts)))) or text:
            yield Item("assistant", text, reasoning=reasoning)


def _read_call(call_id: str, call: Row) -> Iterator[Item]:
    yield Item("tool", as_json_text(call.get("args")), name=as_text(call.get("name")), call_id=call_id)
    parts = list(blocks_of(call.get("result")))
    answer = next((as_row(part["functionResponse"]) for part in parts if "functionResponse" in part), {})
    response = as_row(answer.get("response"))
    text = as_text(response.get("output") or response.get("error")) or "\n".join(_list_texts(parts))
    images = _read_images([*parts, *blocks_of(answer.get("parts"))])
    ok = call.get("status") == "success"
    yield Item("result", text, as_time(call.get("timestamp")), call_id=call_id, ok=ok, images=images)


def _list_texts(content: Any) -> list[str]:
    return [text for part in blocks_of(content) if (text := as_text(part.get("text"))) and not part.get("thought")]


def _read_images(parts: list[Row]) -> tuple[Image, ...]:
    files = [as_row(part.get("inlineData")) for part in parts]
    images = [file for file in files if as_text(file.get("mimeType")).startswith("image/")]
    return tuple(inline_image(image["mimeType"], image.get("data")) for image in images)
