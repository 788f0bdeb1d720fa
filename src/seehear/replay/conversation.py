"""Opening a log or a pack, whatever it is named, and summing it up."""

import json
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from seehear.errors import ErrorCode, SeehearError
from seehear.replay.formats import Host, OpenLog, find_database, list_agents, load_readers
from seehear.replay.packs import FORMAT, read_pack
from seehear.replay.rows import Damage, Row, read_rows
from seehear.replay.timeline import Item, LogFindings, SessionMetadata
from seehear.replay.values import strip_terminal_codes
from seehear.text.quoting import one_line

_ROWS_TO_RECOGNISE = 50
_TITLE_CHARS = 80
_PROMPT_CHARS = 400
_PACK_KEY = re.compile(r'\s*\{\s*"(?:format|version|meta|items)"')


@dataclass(frozen=True)
class Summary:
    """A log's metadata and counts, from reading all of it."""

    path: Path
    host: Host
    metadata: SessionMetadata
    first_prompt: str = ""
    """The start of the first prompt, which the title may have been cut from."""
    messages: int = 0
    """Prompts and replies that still stand."""
    items: int = 0
    """The whole timeline, without injected context."""
    context_items: int = 0
    last_time: int = 0
    withdrawn_records: frozenset[int] = frozenset()
    withdrawn_prompts: int = 0
    unknown_kinds: dict[str, int] = field(default_factory=dict)
    problem: str = ""

    def list_damage(self) -> list[str]:
        return [f"Part of the log was skipped: {one_line(self.problem)}."] if self.problem else []


@dataclass
class Conversation:
    """A file that is read afresh each time, so that no more than one row of a log is in memory."""

    path: Path
    on_progress: Callable[[int], object] = lambda _: None
    host: Host = field(default="pack", init=False)
    findings: LogFindings = field(default_factory=LogFindings, init=False)
    damage: Damage = field(default_factory=Damage, init=False)

    def scan(self) -> Generator[Item, None, None]:
        """Yield the items as they are met. Only `summarise` can tell which of them a later record withdraws."""
        self.findings = LogFindings()
        self.damage = Damage()
        if database := find_database(self.path):
            rows = database.read_rows(self.path, self.damage)
        else:
            rows = read_rows(self.path, self.damage, self.on_progress)
        with closing(rows):
            for item in self._read_pack() if not database and looks_like_pack(self.path) else self._read_log(rows):
                has_codes = any("\x1b" in text or "\x9b" in text for text in (item.text, item.reasoning, item.error))
                yield item.map_texts(strip_terminal_codes) if has_codes else item

    def summarise(self) -> Summary:
        """Read the whole file and count what it holds."""
        kinds: Counter[str] = Counter()
        # Of each message, its record, whether it is known to be withdrawn, and its start if it is a prompt.
        messages: list[tuple[int, bool, str | None]] = []
        first_time = last_time = 0
        command = ""
        for item in self.scan():
            kinds[item.kind] += 1
            first_time = first_time or item.time
            last_time = max(last_time, item.time)
            if item.kind in ("user", "assistant") and (item.text or item.images):
                messages.append(
                    (item.record, item.withdrawn, _shorten_prompt(item.text) if item.kind == "user" else None)
                )
            elif item.source == "command":
                command = command or _shorten_prompt(item.text)
        withdrawn_records = frozenset(self.findings.withdrawn_records)
        live = [start for record, withdrawn, start in messages if not (withdrawn or record in withdrawn_records)]
        first_prompt = next(filter(None, live), command)
        metadata = self.findings.metadata
        metadata.title = strip_terminal_codes(metadata.title) or shorten_title(first_prompt)
        metadata.created_at = metadata.created_at or (0 if self.host == "pack" else first_time)
        return Summary(
            self.path,
            self.host,
            metadata,
            first_prompt=first_prompt,
            messages=len(live),
            items=kinds.total() - kinds["context"],
            context_items=kinds["context"],
            last_time=last_time,
            withdrawn_records=withdrawn_records,
            withdrawn_prompts=sum(start is not None for *_, start in messages) - (len(live) - live.count(None)),
            unknown_kinds=dict(self.findings.unknown_kinds),
            problem=str(self.damage),
        )

    def _read_pack(self) -> Iterator[Item]:
        pack = read_pack(self.path)
        self.host = "pack"
        self.findings = pack.findings
        self.damage = Damage()
        return iter(pack.items)

    def _read_log(self, rest: Iterator[Row]) -> Iterator[Item]:
        head: list[Row] = []
        readers = load_readers()
        for row in islice(rest, _ROWS_TO_RECOGNISE):
            head.append(row)
            if row.get("format") == FORMAT:
                return self._read_pack()
            for host, reader in readers.items():
                if reader.recognises(row):
                    self.host = host
                    log = OpenLog(self.path, head, rest, self.findings, self.damage, lambda: self.on_progress(0))
                    return reader.read(log)
        if self.path.suffix.lower() != ".json":
            raise self._build_refusal()
        return self._read_pack()

    def _build_refusal(self) -> SeehearError:
        cause = f": {self.damage}" if self.damage.count else ""
        if _read_head(self.path).lstrip().startswith("["):
            cause = ": it is one JSON array, and a log has one record a line"
        return SeehearError(ErrorCode.UNKNOWN_LOG, f"{self.path} is not a log of {list_agents()}, nor a pack{cause}.")


def looks_like_pack(path: Path) -> bool:
    """Tell from its start whether a file is a pack. One that gives no sign there is found out as its rows are read."""
    text = _read_head(path)
    first_line = text.lstrip().partition("\n")[0].strip()
    # A log's first line is a whole record. A pack's is a lone brace, or all of the pack.
    compact = first_line.replace(" ", "")
    if first_line == "{" or compact.startswith(f'{{"format":"{FORMAT}"') or path.name.lower().endswith(".replay.json"):
        return True
    return path.suffix.lower() == ".json" and _PACK_KEY.match(text) is not None


def shorten_title(text: str) -> str:
    words = " ".join(text[: _TITLE_CHARS * 10].split())
    return words if len(words) <= _TITLE_CHARS else words[: _TITLE_CHARS - 1].rstrip() + "…"


def _read_head(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(4096)
    return head.decode(json.detect_encoding(head), errors="ignore")


def _shorten_prompt(text: str) -> str:
    """Return the start of a prompt, ending between words, since part of a key is too short to be known for one."""
    text = text.strip()
    if len(text) <= _PROMPT_CHARS:
        return text
    start = text[:_PROMPT_CHARS]
    whole_words = start.rstrip("".join(map(chr, range(33, 127))))
    return whole_words if len(whole_words) > _TITLE_CHARS else start
