"""DeepSeek Harness: formats 0, 3 and 4."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from seehear.hosts.folders import dsh_home
from seehear.replay.formats import LogReader, OpenLog
from seehear.replay.rows import Row
from seehear.replay.timeline import FROM_PARENT, UNSENT, Image, Item, LogFindings
from seehear.replay.values import (
    as_json_text,
    as_number,
    as_row,
    as_text,
    as_time,
    attachments_of,
    blocks_of,
    inline_image,
    texts_of,
)

_ATTACHMENT = re.compile(r"sha256:([0-9a-f]{64})")
_NOTE_TO_SUBAGENT = "Your parent agent id is "
_FILE_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd?)?")
# dsh sets no error flag for a command that fails, and only ends its output with one of these lines.
_FAILED_COMMAND = re.compile(r"\[(?:exit code: -?[1-9]\d*|killed by signal: \w+|timed out after \d+ms)\]")
# The events that dsh writes, in any release up to 0.2.1. Others come from plugins or later releases.
_KNOWN_EVENTS = frozenset(
    """
    session reasoning-chunks text-chunks tool-call-chunks agent-preset/selected agent/inbox/spliced approval/asked
    approval/decided approval/policy assistant/attempt assistant/chunk assistant/message command/done command/run
    compaction/end compaction/prune compaction/start compaction/summary deliverables/presented developer/message
    feedback/message-delete feedback/message-put feedback/record goal/change hook/invoked hook/result image/offload
    job/registered job/settled llm/retry llm/retry-started model/selection permission/preset plan/mode
    request/context request/header sandbox/mode schedule/change session-log-deepseek/delivery-accepted
    session/end-seed session/title session/title-llm-request step/end step/start subagent/catalog
    subagent/descriptor subagent/model-selection-policy system/message team/member team/message/delivered
    team/message/queued team/task todo/write tool-workflow/agent-end tool-workflow/agent-start tool-workflow/run-end
    tool-workflow/run-start tool/call tool/code-dispatch tool/code-dispatch-start tool/ptc-dispatch
    tool/ptc-dispatch-start tool/result turn/end turn/start user/message web/deepseek-search-llm-request
    working-directory/change workspace/changes
    """.split()  # noqa: SIM905
)


def _recognises(row: Row) -> bool:
    kind = as_text(row.get("type"))
    return (kind == "session" and "createdAt" in row) or ("/" in kind and "data" in row)


def _find_logs(home: Path) -> list[tuple[str, Path]]:
    # A migration leaves the older format beside the newer.
    paths = (home / "sessions").glob("*/*/session*")
    logs = [(int(named[1] or 0), path) for path in paths if (named := _FILE_NAME.fullmatch(path.name))]
    return [(path.parent.name, path) for _, path in sorted(logs, reverse=True)]


def _read(log: OpenLog) -> Iterator[Item]:
    # A log at <home>/sessions/<project>/<id>/<file> has its images in that home.
    return read_events(chain(log.head, log.rest), log.findings, [*log.path.parents[3:4], dsh_home()])


def read_events(rows: Iterable[Row], findings: LogFindings, homes: Sequence[Path] = ()) -> Iterator[Item]:
    """Yield the timeline. Images are looked for in the dsh homes that are given."""
    return _DshReader(findings, homes).read(rows)


READER = LogReader(dsh_home, _find_logs, _recognises, _read)


@dataclass
class _DshReader:
    findings: LogFindings
    homes: Sequence[Path]
    turn: int = 1
    step: int = 1
    inheriting: bool = False
    seed_length: int = 0
    compacting: bool = False
    live: list[tuple[int, int, bool]] = field(default_factory=list)
    """The `seq` and record of each item that still stands, and whether it is a prompt."""
    inboxes: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))

    def read(self, rows: Iterable[Row]) -> Iterator[Item]:
        for number, row in enumerate(rows, 1):
            if item := self._read_row(row):
                # Events count from 0, after the header.
                self.live.append((as_number(row.get("seq", number - 2)), number, item.kind == "user"))
                yield replace(item, turn=self.turn, step=self.step, time=as_time(row.get("time")), record=number)
        for inbox in self.inboxes.values():
            for item in map(self._read_prompt, inbox):
                if item.kind == "user":
                    yield replace(item, turn=self.turn + 1, step=1, source=UNSENT, withdrawn=True)

    def _read_row(self, row: Row) -> Item | None:
        kind = as_text(row.get("type"))
        data = as_row(row.get("data"))
        if kind not in _KNOWN_EVENTS:
            self.findings.count_unknown(kind)
        elif kind == "session":
            self._read_header(row)
        elif self.inheriting:
            ends_seed = data.get("inherited") or 0 < self.seed_length <= as_number(row.get("seq"))
            self.inheriting = not (kind == "session/end-seed" and ends_seed)
        elif row.get("surfaceOp", "append") != "append":
            return self._read_replacement(kind, data, as_row(row["surfaceOp"]))
        else:
            self._track_state(kind, data)
            return self._read_event(kind, data)
        return None

    def _read_header(self, row: Row) -> None:
        metadata = self.findings.metadata
        metadata.id = as_text(row.get("id"))
        metadata.cwd = as_text(row.get("cwd"))
        metadata.created_at = as_time(row.get("createdAt"))
        metadata.agent_preset = as_text(row.get("agentPreset"))
        if row.get("origin") == "subagent":
            metadata.parent = as_text(row.get("parentSession"))
            # A forked subagent starts with a copy of its parent's history.
            self.seed_length = as_number(row.get("seedLength"))
            self.inheriting = bool(row.get("isSeeded") or self.seed_length)

    def _track_state(self, kind: str, data: Row) -> None:
        if kind == "session/title":
            self.findings.metadata.title = as_text(data.get("title"))
        elif kind == "turn/start":
            self.turn = as_number(data.get("turn")) or self.turn + 1
            self.step = 1
            self.compacting = False
        elif kind == "step/start":
            self.step = as_number(data.get("step")) or self.step + 1
        elif kind in ("compaction/start", "compaction/end"):
            self.compacting = kind == "compaction/start"
        elif kind == "agent/inbox/spliced":
            start = as_number(data.get("start"))
            end = start + as_number(data.get("removedCount"))
            self.inboxes[as_text(data.get("target"))][start:end] = blocks_of(data.get("inserted"))
        elif kind == "user/message":
            for inbox in self.inboxes.values():
                inbox[:] = [message for message in inbox if message.get("id") != data.get("id")]

    def _read_replacement(self, kind: str, data: Row, span: Row) -> Item | None:
        """Read a message that takes the place of earlier ones.

        Compaction shortens what still stands. dsh has no rewind of its own: plugins make one by replacing prompts.
        """
        source = as_row(data.get("source"))
        is_compaction = self.compacting or "compact" in as_text(source.get("plugin")) + as_text(source.get("kind"))
        if kind == "user/message" and is_compaction:
            return Item("context", "\n".join(texts_of(data.get("content"))), source="compaction")
        if is_compaction or kind == "tool/result":
            return None
        first = bisect_left(self.live, (as_number(span.get("startSeq", span.get("start"))),))
        last = bisect_right(self.live, (as_number(span.get("endSeq", span.get("end"))) + 1,))
        if not any(is_prompt for _, _, is_prompt in self.live[first:last]):
            return None
        self.findings.withdrawn_records.update(record for _, record, _ in self.live[first:last])
        del self.live[first:last]
        return self._read_prompt(data) if kind == "user/message" else None

    def _read_event(self, kind: str, data: Row) -> Item | None:
        if kind == "user/message":
            return self._read_prompt(data)
        if kind == "assistant/message":
            content = (as_row(data.get("message")) or data).get("content")
            thoughts = [as_text(block.get("text")) for block in blocks_of(content) if block.get("type") == "reasoning"]
            reply = Item("assistant", "\n".join(texts_of(content)), reasoning="\n".join(thoughts))
            return reply if reply.text or reply.reasoning else None
        if kind == "tool/call":
            arguments = as_json_text(data.get("arguments"))
            return Item("tool", arguments, name=as_text(data.get("name")), call_id=as_text(data.get("callId")))
        if kind == "tool/result":
            return self._read_result(as_row(data.get("message")) or data)
        if kind == "command/run":
            return Item("context", f"/{as_text(data.get('name'))}{as_text(data.get('args'))}", source="command")
        if kind == "turn/end" and (reason := as_row(data.get("reason"))).get("kind") == "error":
            error = as_text(as_row(reason.get("error")).get("message")) or as_json_text(reason.get("error"))
            return Item("assistant", error=error or "The model failed.")
        return None

    def _read_prompt(self, data: Row) -> Item:
        texts = texts_of(data.get("content")) + attachments_of(data.get("content"))
        source = as_text(as_row(data.get("source")).get("kind"))
        if source != "user":
            return Item("context", "\n".join(texts), source=source or "unknown")
        if self.findings.metadata.parent:
            texts = [text for text in texts if not text.startswith(_NOTE_TO_SUBAGENT)]
        return Item(
            "user",
            "\n".join(texts),
            id=as_text(data.get("id")),
            source=FROM_PARENT if self.findings.metadata.parent else "",
            images=self._read_images(data.get("content")),
        )

    def _read_result(self, message: Row) -> Item:
        # Before format 4, a block wraps the content and the error flag.
        wrappers = (block for block in blocks_of(message.get("content")) if block.get("type") == "tool-result")
        result = next(wrappers, message)
        text = "\n".join(texts_of(result.get("content")) + attachments_of(result.get("content")))
        return Item(
            "result",
            text,
            call_id=as_text(as_row(message.get("source")).get("callId") or result.get("toolCallId")),
            ok=not (result.get("isError") or _FAILED_COMMAND.fullmatch(text.rstrip().rpartition("\n")[2])),
            images=self._read_images(result.get("content")),
        )

    def _read_images(self, content: Any) -> tuple[Image, ...]:
        attachments = [as_row(block.get("attachment")) for block in blocks_of(content) if block.get("type") == "image"]
        return tuple(
            replace(inline_image(attachment.get("mediaType"), ""), file=self._find_stored(attachment))
            for attachment in attachments
        )

    def _find_stored(self, attachment: Row) -> Path | None:
        if found := _ATTACHMENT.fullmatch(as_text(attachment.get("attachmentId"))):
            files = (home / "attachments" / "v1" / "objects" / found[1][:2] / found[1] for home in self.homes)
            return next((file for file in files if file.is_file()), None)
        return None
