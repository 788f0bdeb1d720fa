"""Claude Code, which records tool results, its own notes and the person's words all in the user's role."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from seehear.hosts.folders import claude_home
from seehear.replay.formats import LogReader, OpenLog
from seehear.replay.formats.claude_queue import PromptQueue, QueuedPrompt
from seehear.replay.formats.claude_tree import RecordTree
from seehear.replay.rows import Row
from seehear.replay.timeline import FROM_PARENT, UNSENT, Image, Item, LogFindings, number_turns
from seehear.replay.values import (
    as_json_text,
    as_row,
    as_text,
    as_time,
    attachment_line,
    attachments_of,
    blocks_of,
    inline_image,
    texts_of,
)

_MESSAGES = ("user", "assistant", "attachment")
_WORDLESS = frozenset(
    """
    agent-color agent-name agent-setting api-request api-request-blob api-request-resumed api-request-shape
    artifact-autoreact-ledger artifact-comment-monitor atis-latch attribution-snapshot bridge-session
    content-replacement continued-in cost-state data-flow-incomplete data-flow-records derived-from dev-mods
    ended-by-model file-history-delta file-history-snapshot fork-context-ref frame-link history-suppression
    isolation-latch last-prompt memory-mode mode observer-ref permission-mode pr-link progress relocated repl-mode
    resume-head-vouch saved_hook_context session-owner system tag tools-used worktree-state
    """.split()  # noqa: SIM905
)
_BLOCK_ENDINGS = ("text", "thinking", "image", "document", "tool_use", "tool_result")
_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
"""Each kind of record and its field, weakest first."""
_TAGS = (
    r"system-reminder|local-command-\w+|command-(?:name|message|args)|bash-(?:input|stdout|stderr)|ide_\w+"
    r"|task-notification|teammate-message|cross-session-message|channel|user-memory-input|user-prompt-submit-hook"
)
_INJECTED = re.compile(rf"\s*<({_TAGS})(?: [^>]*+)?>(?:.*?</\1>|.*)\s*", re.DOTALL)
_NOTICES = ("[Request interrupted by user", "This session is being continued from a previous conversation")
_REMINDER = "<system-reminder>"


def _recognises(row: Row) -> bool:
    kind = as_text(row.get("type"))
    is_message = kind in ("user", "assistant") and "message" in row
    return is_message or {"type", "sessionId"} <= row.keys() or kind in ("summary", "file-history-snapshot")


def _find_logs(home: Path) -> list[tuple[str, Path]]:
    patterns = ("*/*.jsonl", "*/*/subagents/**/agent-*.jsonl")
    return [(path.stem, path) for pattern in patterns for path in (home / "projects").glob(pattern)]


def _read(log: OpenLog) -> Iterator[Item]:
    """Yield the timeline in the file's order. Rewound records are known only at its end, in the findings."""
    return number_turns(_ClaudeReader(log.findings).read(chain(log.head, log.rest)))


READER = LogReader(claude_home, _find_logs, _recognises, _read, is_named_by_file=True)


@dataclass
class _ClaudeReader:
    findings: LogFindings
    tree: RecordTree = field(default_factory=RecordTree)
    queue: PromptQueue = field(default_factory=PromptQueue)
    titles: dict[str, str] = field(default_factory=dict)
    is_subagent: bool | None = None

    def read(self, rows: Iterable[Row]) -> Iterator[Item]:
        number = 0
        for number, row in enumerate(rows, 1):
            kind = as_text(row.get("type"))
            if kind in _MESSAGES and self.is_subagent is None:
                self._read_header(row)
            # Early versions mixed subagents' records into their parent's log, and a compaction repeats records.
            if (row.get("isSidechain") and not self.is_subagent) or as_text(row.get("uuid")) in self.tree:
                continue
            if kind in _MESSAGES:
                yield from self._read_message(number, kind, row)
            else:
                self._read_bookkeeping(number, kind, row)
        self.tree.add(number + 1, {})
        yield from self._read_queued(number + 1, self.queue.take_absorbed())
        for item in self._read_queued(number + 1, self.queue.list_unsent()):
            yield replace(item, source=UNSENT, withdrawn=True) if item.kind == "user" else item
        self.findings.withdrawn_records = self.tree.find_withdrawn()

    def _read_header(self, row: Row) -> None:
        metadata = self.findings.metadata
        self.is_subagent = bool(row.get("isSidechain"))
        metadata.cwd = as_text(row.get("cwd"))
        metadata.created_at = as_time(row.get("timestamp"))
        if self.is_subagent:
            metadata.parent = as_text(row.get("sessionId"))
        else:
            metadata.id = as_text(row.get("sessionId"))

    def _read_bookkeeping(self, number: int, kind: str, row: Row) -> None:
        if kind in _TITLES:
            self.titles[kind] = as_text(row.get(_TITLES[kind]))
            titles = (self.titles.get(name) for name in reversed(_TITLES))
            self.findings.metadata.title = next(filter(None, titles), "")
        elif kind == "queue-operation":
            self.queue.apply(row)
        elif kind == "last-prompt" and (row.get("explicit") or row.get("rewound")):
            self.tree.move_leaf(as_text(row.get("leafUuid")))
        elif kind not in _WORDLESS:
            self.findings.count_unknown(kind)
        if row.get("uuid"):
            self.tree.add(number, row)

    def _read_message(self, number: int, kind: str, row: Row) -> Iterator[Item]:
        content = as_row(row.get("message")).get("content")
        for block in blocks_of(content):
            if not as_text(block.get("type")).endswith(_BLOCK_ENDINGS):
                self.findings.count_unknown(block.get("type"))
        if kind == "assistant":
            yield from self._read_queued(number, self.queue.take_absorbed())
            items = list(_read_reply(content, failed=bool(row.get("isApiErrorMessage"))))
        elif kind == "user":
            items = [*_read_results(content), *_read_prompt(content, row)]
            self.queue.match_record("\n".join(texts_of(content)).strip())
        else:
            items = list(self._read_attachment(as_row(row.get("attachment"))))
        is_prompt = kind == "user" and any(item.kind == "user" for item in items)
        only_results = kind == "user" and all(item.kind == "result" for item in items)
        self.tree.add(number, row, is_prompt=is_prompt, is_message=kind != "attachment" and not only_results)
        for item in items:
            if item.source in ("compaction", "notice") or (item.source == "command" and item.text == "/clear"):
                self.tree.join_latest_root()
            yield self._place(item, number, row)

    def _read_attachment(self, attachment: Row) -> Iterator[Item]:
        if attachment.get("type") == "queued_command":
            if not self.queue.match_record("\n".join(texts_of(attachment.get("prompt"))).strip()):
                yield from _read_prompt(attachment.get("prompt"), attachment)
        elif attachment.get("type") in ("file", "pdf_reference") and (name := as_text(attachment.get("filename"))):
            # The prompt itself names the file, after an "@".
            yield Item("context", attachment_line(name), source="attachment")

    def _read_queued(self, number: int, prompts: list[QueuedPrompt]) -> Iterator[Item]:
        for prompt in prompts:
            if _SLASH_COMMAND.match(prompt.text):
                yield self._place(Item("context", prompt.text, source="command"), number, prompt.row)
            else:
                for item in _read_prompt(prompt.row.get("content"), {}):
                    yield self._place(item, number, prompt.row)

    def _place(self, item: Item, number: int, row: Row) -> Item:
        source = FROM_PARENT if self.is_subagent and item.kind == "user" else item.source
        return replace(item, time=as_time(row.get("timestamp")), source=source, record=number)


def _read_results(content: Any) -> Iterator[Item]:
    for block in blocks_of(content):
        if as_text(block.get("type")).endswith("tool_result"):
            output = block.get("content")
            images = _read_images(output)
            text = "\n".join(texts_of(output) + attachments_of(output))
            if output and not (text or images):
                text = as_json_text(output)
            call_id = as_text(block.get("tool_use_id"))
            yield Item("result", text, call_id=call_id, ok=not block.get("is_error"), images=images)


def _read_reply(content: Any, *, failed: bool) -> Iterator[Item]:
    for block in blocks_of(content):
        kind = as_text(block.get("type"))
        text = as_text(block.get("text"))
        if kind == "thinking" and (thought := as_text(block.get("thinking"))):
            yield Item("assistant", reasoning=thought)
        elif kind == "text" and text.strip():
            yield Item("assistant", error=text) if failed else Item("assistant", text)
        elif kind.endswith("tool_use"):
            arguments = as_json_text(block.get("input"))
            yield Item("tool", arguments, name=as_text(block.get("name")), call_id=as_text(block.get("id")))
        else:
            # A tool that runs on the vendor's side answers within the reply.
            yield from _read_results(block)


def _read_prompt(content: Any, record: Row) -> Iterator[Item]:
    texts = texts_of(content)
    if source := _find_other_author(record):
        yield from (Item("context", text, source=source) for text in texts)
        return
    typed = []
    for text in texts:
        words, context = _split_off_context(text)
        typed += [words] if words else []
        yield from context
    typed += attachments_of(content)
    if (images := _read_images(content)) or typed:
        yield Item("user", "\n".join(typed), id=as_text(record.get("uuid")), images=images)


def _find_other_author(record: Row) -> str:
    """Return who wrote a record in the user's role, or nothing if the person did."""
    if record.get("isCompactSummary"):
        return "compaction"
    if record.get("isMeta"):
        return "meta"
    origin = as_text(as_row(record.get("origin")).get("kind") or record.get("commandMode"))
    return "" if origin in ("human", "prompt") else origin


def _split_off_context(text: str) -> tuple[str, list[Item]]:
    """Return the words that the person typed, and the context that Claude Code put around them."""
    if text.startswith(_NOTICES):
        return "", [Item("context", text, source="notice")]
    if text.startswith(("<command-message>", "<command-name>")):
        command = f"{_read_tag('command-name', text)} {_read_tag('command-args', text)}".strip()
        # A command that prompts the model leads with its message. One that the program handles leads with its name.
        prompts_model = text.startswith("<command-message>")
        return (command, []) if prompts_model else ("", [Item("context", command, source="command")])
    context = []
    start = 0
    while found := _INJECTED.match(text, start):
        context.append(Item("context", found[0].strip(), source=found[1]))
        start = found.end()
    text = text[start:]
    if _REMINDER in text and text.rstrip().endswith("</system-reminder>"):
        text, _, reminders = text.partition(_REMINDER)
        return text.rstrip(), [*context, Item("context", _REMINDER + reminders, source="system-reminder")]
    return text, context


def _read_tag(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _read_images(content: Any) -> tuple[Image, ...]:
    sources = [as_row(block.get("source")) for block in blocks_of(content) if block.get("type") == "image"]
    return tuple(inline_image(source.get("media_type"), source.get("data")) for source in sources)
