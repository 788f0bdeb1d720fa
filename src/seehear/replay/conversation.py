"""Opening a log or a pack, whatever it is named, and summing it up."""

import json
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from seehear.errors import SeehearError
from seehear.replay.formats import claude, codex, dsh
from seehear.replay.packs import FORMAT, read_pack
from seehear.replay.rows import Damage, Row, read_rows
from seehear.replay.timeline import Host, Item, SessionMetadata

_ROWS_TO_RECOGNISE = 50
_TITLE_CHARS = 80
_PACK_KEY = re.compile(r'\s*\{\s*"(?:format|version|meta|items)"')


@dataclass(frozen=True)
class Summary:
    path: Path
    host: Host
    facts: SessionMetadata
    messages: int = 0
    """Prompts and replies."""
    items: int = 0
    """The whole timeline, without injected context."""
    context_items: int = 0
    last_time: int = 0
    problem: str = ""


@dataclass
class Conversation:
    """A file that is read afresh each time, so that no more than one row of a log is in memory."""

    path: Path
    dsh_homes: Sequence[Path] = ()
    on_progress: Callable[[int], object] = lambda _: None
    host: Host = field(default="pack", init=False)
    facts: SessionMetadata = field(default_factory=SessionMetadata, init=False)
    damage: Damage = field(default_factory=Damage, init=False)

    def items(self) -> Generator[Item, None, None]:
        self.facts, self.damage = SessionMetadata(), Damage()
        if is_pack(self.path):
            pack = read_pack(self.path)
            self.host, self.facts = "pack", pack.facts
            yield from pack.items
            return
        with closing(read_rows(self.path, self.damage, self.on_progress)) as rest:
            head: list[Row] = []
            for row in islice(rest, _ROWS_TO_RECOGNISE):
                head.append(row)
                if host := _host_of(row):
                    break
            else:
                raise self._unrecognised()
            self.host, rows = host, chain(head, rest)
            if host == "dsh":
                # A log at <home>/sessions/<project>/<id>/<file> has its images in that home.
                yield from dsh.read(rows, self.facts, [*self.path.parents[3:4], *self.dsh_homes])
            else:
                yield from (codex if host == "codex" else claude).read(rows, self.facts)

    def summary(self) -> Summary:
        messages = items = context_items = first_time = last_time = 0
        prompt = command = ""
        for item in self.items():
            messages += item.kind in ("user", "assistant") and bool(item.text or item.images)
            items, context_items = items + (item.kind != "context"), context_items + (item.kind == "context")
            first_time, last_time = first_time or item.time, max(last_time, item.time)
            if item.kind == "user":
                prompt = prompt or short_title(item.text)
            elif item.source == "command":
                command = command or short_title(item.text)
        self.facts.title = self.facts.title or prompt or command
        self.facts.created_at = self.facts.created_at or (0 if self.host == "pack" else first_time)
        return Summary(self.path, self.host, self.facts, messages, items, context_items, last_time, str(self.damage))

    def _unrecognised(self) -> SeehearError:
        cause = f": {self.damage}" if self.damage.count else ""
        return SeehearError("unknown_log", f"{self.path} is not a log of dsh, Claude Code or Codex, nor a pack{cause}.")


def is_pack(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(4096)
    text = head.decode(json.detect_encoding(head), errors="ignore")
    first_line = text.lstrip().partition("\n")[0].strip()
    # A log's first line is a whole record. A pack's is a lone brace, or all of the pack.
    compact = first_line.replace(" ", "")
    if first_line == "{" or f'"format":"{FORMAT}"' in compact or path.name.lower().endswith(".replay.json"):
        return True
    # Another program may have put a pack's keys in another order.
    return path.suffix.lower() == ".json" and _PACK_KEY.match(text) is not None


def short_title(text: str) -> str:
    words = " ".join(text[: _TITLE_CHARS * 10].split())
    return words if len(words) <= _TITLE_CHARS else words[: _TITLE_CHARS - 1].rstrip() + "…"


def _host_of(row: Row) -> Host | None:
    if dsh.recognises(row):
        return "dsh"
    return "codex" if codex.recognises(row) else "claude" if claude.recognises(row) else None
