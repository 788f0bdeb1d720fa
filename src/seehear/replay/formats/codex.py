"""Codex, which logs most things twice: as an event for its screen, and as an item for the model."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from seehear.diagnostics import tolerate
from seehear.hosts.folders import codex_home
from seehear.replay.formats import LogReader, OpenLog
from seehear.replay.formats import codex_threads as threads
from seehear.replay.rows import Row, parse_json
from seehear.replay.timeline import FROM_PARENT, Image, Item, LogFindings, number_turns
from seehear.replay.values import (
    as_json_text,
    as_number,
    as_row,
    as_text,
    as_time,
    attachment_line,
    attachments_of,
    blocks_of,
    image_at,
    texts_of,
)

_INJECTED = re.compile(r"\s*(?:</?[a-zA-Z][\w -]{0,100}[ >]|# AGENTS\.md instructions|Another language model started)")
_REQUEST_AFTER_EDITOR_CONTEXT = "## My request for Codex:"
_EXIT_CODE = re.compile(r'(?:^Exit code: |^Process exited with code |"exit_?code": ?)(-?\d+)', re.I | re.M)
_IN_SCRIPT = "exec-"
"""How the id of a call starts that a script made. The model's own items show only the script."""
# What Codex writes that adds nothing to a timeline: bookkeeping, and twins of the items that are read.
_WORDLESS_RECORDS = frozenset(
    """
    compacted dynamic_tools_updated inter_agent_communication inter_agent_communication_metadata realtime_item
    retained_context security_risk_score token_usage_record turn_context world_state
    """.split()  # noqa: SIM905
)
_WORDLESS_EVENTS = frozenset(
    """
    agent_reasoning agent_reasoning_raw_content context_compacted dynamic_tool_call_request
    dynamic_tool_call_response entered_review_mode exited_review_mode guardian_assessment plan_update
    session_configured stream_error sub_agent_activity task_started thread_goal_updated thread_settings_applied
    token_count turn_aborted turn_diff turn_started undo_completed view_image_tool_call warning CollabAgentToolCall
    CommandExecution ContextCompaction DynamicToolCall EnteredReviewMode ExitedReviewMode Extension FileChange
    HookPrompt ImageGeneration ImageView McpToolCall Plan Reasoning SubAgentActivity WebSearch
    """.split()  # noqa: SIM905
)
_WORDLESS_ITEMS = frozenset(
    """
    additional_tools compaction compaction_summary compaction_trigger context_compaction ghost_snapshot
    """.split()  # noqa: SIM905
)


def _recognises(row: Row) -> bool:
    return isinstance(row.get("payload"), dict) or "record_type" in row or {"id", "instructions"} <= row.keys()


def _read(log: OpenLog) -> Iterator[Item]:
    """Yield the timeline in the file's order. Rolled-back records are known only at its end, in the findings."""
    inherited = threads.read_inherited_rows(log.path, log.head[-1], log.damage, log.on_progress)
    return number_turns(_CodexReader(log.findings).read(chain(log.head, inherited, log.rest)))


READER = LogReader(
    codex_home, threads.find_threads, _recognises, _read, threads.read_thread_names, threads.find_current_file
)


@dataclass
class _CodexReader:
    findings: LogFindings
    time: int = 0
    record: int = 0
    live_turns: list[list[int]] = field(default_factory=list)
    """The records of each turn that still stands."""
    held: list[Item] = field(default_factory=list)
    """What went to the model in the user's role, until it is clear whether the person typed it."""
    last: Item | None = None
    has_prompt_events: bool = False
    failed_calls: set[str] = field(default_factory=set)

    def read(self, rows: Iterable[Row]) -> Iterator[Item]:
        # One row may give items of two turns, so here each item counts as a record.
        for item in self._read_rows(rows):
            self.record += 1
            if item.kind == "user":
                self.live_turns.append([])
            if self.live_turns:
                self.live_turns[-1].append(self.record)
            yield replace(item, record=self.record)

    def _read_rows(self, rows: Iterable[Row]) -> Iterator[Item]:
        for row in rows:
            kind = as_text(row.get("type"))
            # The first releases wrote the model's items bare.
            payload = as_row(row.get("payload")) or row
            self.time = as_time(row.get("timestamp"))
            if kind == "session_meta" or (not kind and "instructions" in row):
                self._read_header(payload)
            elif kind == "event_msg":
                yield from self._read_event(payload)
            elif kind == "compacted" and (summary := as_text(payload.get("message"))):
                yield Item("context", summary, self.time, source="compaction")
            elif kind == "realtime_item" and (spoken := as_text(payload.get("text"))):
                yield Item("context", spoken, self.time, source=f"spoken by {as_text(payload.get('role'))}")
            elif kind in _WORDLESS_RECORDS or "record_type" in row:
                continue
            elif kind == "response_item" or payload is row:
                yield from self._read_model_item(payload)
            else:
                self.findings.count_unknown(kind)
        yield from self._release_held()

    def _read_header(self, header: Row) -> None:
        metadata = self.findings.metadata
        created_at = as_time(header.get("timestamp")) or self.time
        # A fork repeats the headers of the threads that it came from, and each file of a thread has one.
        if not metadata.id:
            metadata.id = as_text(header.get("id"))
            metadata.cwd = as_text(header.get("cwd"))
            metadata.parent = threads.parent_thread(header)
            metadata.created_at = created_at
        elif header.get("id") == metadata.id and 0 < created_at < metadata.created_at:
            metadata.created_at = created_at

    def _read_event(self, payload: Row) -> Iterator[Item]:
        if payload.get("type") == "item_started":
            return
        event = as_row(payload.get("item")) or payload
        kind = as_text(event.get("type"))
        text = as_text(event.get("message")) or "\n".join(texts_of(event.get("content")))
        if kind in ("user_message", "UserMessage"):
            if event.get("kind") not in ("environment_context", "user_instructions"):
                yield from self._read_prompt(text, event)
        elif kind in ("agent_message", "AgentMessage"):
            yield from self._emit_reply(Item("assistant", text))
        elif kind == "error":
            yield from self._emit_reply(Item("assistant", error=text))
        elif kind in ("task_complete", "turn_complete"):
            yield from self._emit_reply(Item("assistant", error=as_text(as_row(event.get("error")).get("message"))))
        elif kind == "thread_name_updated":
            self.findings.metadata.title = as_text(event.get("thread_name"))
        elif kind == "thread_rolled_back":
            yield from self._release_held()
            self._roll_back(as_number(event.get("num_turns")))
        else:
            yield from self._read_call_event(kind, event)

    def _read_call_event(self, kind: str, event: Row) -> Iterator[Item]:
        call_id = as_text(event.get("call_id") or event.get("id"))
        if call_id.startswith(_IN_SCRIPT) and not kind.endswith(("_begin", "_delta")):
            for item in _read_call_in_script(kind, call_id, event):
                yield from self._emit(item)
        elif _reports_failure(event):
            self.failed_calls.add(call_id)
        elif kind not in _WORDLESS_EVENTS and not kind.endswith(("_begin", "_end", "_delta")):
            self.findings.count_unknown(kind)

    def _roll_back(self, turns: int) -> None:
        for _ in range(min(turns, len(self.live_turns))):
            self.findings.withdrawn_records.update(self.live_turns.pop())
        # The agent waits again, even for the very words that were taken back.
        self.last = None

    def _read_model_item(self, entry: Row) -> Iterator[Item]:
        kind = as_text(entry.get("type"))
        content = entry.get("content")
        call_id = as_text(entry.get("call_id") or entry.get("id"))
        if kind == "message" and entry.get("role") == "assistant":
            yield from self._emit_reply(Item("assistant", "\n".join(texts_of(content))))
        elif kind == "message" and entry.get("role") == "user":
            self._hold(content)
        elif kind in ("message", "agent_message"):
            yield Item("context", "\n".join(texts_of(content)), self.time, source=as_text(entry.get("role")) or "agent")
        elif kind == "reasoning":
            thoughts = texts_of(content) or texts_of(entry.get("summary"))
            yield from self._emit_reply(Item("assistant", reasoning="\n".join(thoughts)))
        elif kind.endswith("_call"):
            name = as_text((as_row(entry.get("function")) or entry).get("name")) or kind.removesuffix("_call")
            arguments = entry.get("arguments") or entry.get("input") or entry.get("action")
            yield from self._emit(Item("tool", as_json_text(arguments), name=name, call_id=call_id))
        elif kind.endswith(("_output", "_result")):
            yield from self._emit(self._read_result(call_id, entry.get("output", entry.get("result"))))
        elif kind not in _WORDLESS_ITEMS:
            self.findings.count_unknown(kind)

    def _read_result(self, call_id: str, output: Any) -> Item:
        images = _read_images(output)
        text = "\n".join(texts_of(output)) or ("" if images or not output else as_json_text(output))
        # The code is in a heading above the command's own output, or in the last field of a JSON wrapper.
        code = _EXIT_CODE.search(text[-120:] if text.startswith("{") else text[:300].partition("\nOutput:")[0])
        failed = call_id in self.failed_calls or bool(code and code[1] != "0") or text.startswith("Script failed")
        return Item("result", _unwrap_output(text), call_id=call_id, ok=not failed, images=images)

    def _hold(self, content: Any) -> None:
        texts = texts_of(content)
        images = _read_images(content)
        typed = [text for text in texts if not _INJECTED.match(text)] + attachments_of(content)
        if typed or images:
            self.held.append(Item("user", "\n".join(typed), self.time, images=images))
        else:
            self.held.append(Item("context", "\n".join(texts), self.time))

    def _read_prompt(self, text: str, event: Row) -> Iterator[Item]:
        images = _read_images(event.get("content")) or _read_image_urls(event.get("images"))
        self.has_prompt_events = True
        for item in self._take_held():
            if item.text == text:
                # The event names attached files, and the model's item holds them.
                images = images or item.images
            elif not self._repeats_prompt(item):
                yield _as_context(item)
        self.last = Item("user", text, self.time, images=images)
        files = attachments_of(event.get("content")) + ([] if images else _name_local_images(event))
        yield self._as_typed(replace(self.last, text="\n".join(filter(None, [text, *files]))))

    def _emit_reply(self, reply: Item) -> Iterator[Item]:
        is_twin = reply == self.last and not self.held
        if (reply.text or reply.error or reply.reasoning) and not is_twin:
            yield from self._emit(reply)

    def _emit(self, item: Item) -> Iterator[Item]:
        yield from self._release_held()
        self.last = item
        yield replace(item, time=self.time)

    def _release_held(self) -> Iterator[Item]:
        """Yield the held words. No event vouches for them, so they are the person's only if the agent was waiting."""
        agent_waits = not self.has_prompt_events or (self.last and self.last.kind == "assistant" and self.last.text)
        for item in self._take_held():
            if not self._repeats_prompt(item):
                yield self._as_typed(item) if item.kind == "user" and agent_waits else _as_context(item)

    def _take_held(self) -> list[Item]:
        held = self.held
        self.held = []
        return held

    def _repeats_prompt(self, item: Item) -> bool:
        return self.last is not None and self.last.kind == "user" and self.last.text == item.text

    def _as_typed(self, prompt: Item) -> Item:
        text = prompt.text
        if text.lstrip().startswith("# ") and _REQUEST_AFTER_EDITOR_CONTEXT in text:
            text = text.partition(_REQUEST_AFTER_EDITOR_CONTEXT)[2].strip()
        return replace(prompt, text=text, source=FROM_PARENT if self.findings.metadata.parent else "")


def _read_call_in_script(kind: str, call_id: str, event: Row) -> Iterator[Item]:
    call = as_row(event.get("invocation")) or event
    name = f"mcp__{call.get('server')}__{call['tool']}" if call.get("tool") else kind
    arguments = call.get("arguments") or {key: call[key] for key in ("command", "changes", "path") if key in call}
    yield Item("tool", as_json_text(arguments), name=name, call_id=call_id)
    result = as_row(event.get("result"))
    output = "\n".join(texts_of((as_row(result.get("Ok")) or result).get("content")))
    text = output or as_json_text(event.get("aggregated_output") or event.get("stdout") or event.get("error"))
    yield Item("result", text, call_id=call_id, ok=not _reports_failure(event))


def _as_context(item: Item) -> Item:
    return Item("context", item.text, item.time, source="injected")


def _unwrap_output(text: str) -> str:
    """Take a command's output out of the JSON that older releases wrap it in, where it is escaped."""
    if text.startswith("{") and '"metadata"' in text:
        with tolerate(ValueError):
            wrapper = as_row(parse_json(text))
            if wrapper.keys() == {"output", "metadata"} and isinstance(wrapper["output"], str):
                code = as_row(wrapper["metadata"]).get("exit_code")
                return f"Exit code: {code}\n{wrapper['output']}" if code else wrapper["output"]
    return text


def _name_local_images(event: Row) -> list[str]:
    paths = [block.get("path") for block in blocks_of(event.get("content")) if block.get("type") == "local_image"]
    return [attachment_line(path) for path in [*map(as_text, paths), *texts_of(event.get("local_images"))] if path]


def _reports_failure(event: Row) -> bool:
    result = as_row(event.get("result"))
    mcp_failed = "Err" in result or (as_row(result.get("Ok")) or result).get("isError")
    return bool(
        event.get("exit_code") or event.get("success") is False or event.get("status") == "failed" or mcp_failed
    )


def _read_images(content: Any) -> tuple[Image, ...]:
    return _read_image_urls([block.get("image_url") for block in blocks_of(content)])


def _read_image_urls(urls: Any) -> tuple[Image, ...]:
    return tuple(image_at(url) for url in urls if url) if isinstance(urls, list) else ()
