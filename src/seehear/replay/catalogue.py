"""Every conversation on this machine, and finding one by its id or path."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.hosts.folders import claude_home, codex_home, dsh_home
from seehear.locations import Location, existing_file, resolve_path, unquoted
from seehear.replay.conversation import Summary
from seehear.replay.discovery import LogFile, claude_logs, codex_logs, dsh_logs, packs_in
from seehear.replay.summaries import Summaries
from seehear.replay.timeline import Host, SessionMetadata, as_datetime
from seehear.settings import data_dir

_SHORTEST_PREFIX = 4
_PARTIAL_SECONDS = 2


@dataclass(frozen=True)
class ConversationInfo:
    id: str
    summary: Summary
    updated_at: int
    deletable: bool = False
    depth: int = 0

    def as_data(self) -> dict[str, Any]:
        summary, facts = self.summary, self.summary.facts
        return {
            "id": self.id,
            "title": facts.title,
            "host": summary.host,
            "cwd": facts.cwd or None,
            "created_at": _iso(facts.created_at),
            "updated_at": _iso(self.updated_at),
            "messages": summary.messages,
            "parent": facts.parent or None,
            "path": str(summary.path),
            "deletable": self.deletable,
        } | ({"problem": summary.problem} if summary.problem else {})


def packs_dir() -> Path:
    return data_dir() / "packs"


def searched_folders() -> list[Path]:
    return [dsh_home(), claude_home(), codex_home(), packs_dir()]


def list_sessions(
    host: Host | None = None, on_partial: Callable[[list[ConversationInfo]], None] | None = None
) -> list[ConversationInfo]:
    """Newest first, with each subagent right after its parent."""
    call, sessions = current_call(), dict[str, ConversationInfo]()
    logs = sorted(((_modified(log.path), log) for log in _found(host)), key=lambda pair: -pair[0])
    reported = time.monotonic()
    with Summaries() as summaries:
        for done, (modified, log) in enumerate(logs):
            if time.monotonic() - reported > _PARTIAL_SECONDS:
                reported = time.monotonic()
                call.progress("Reading new logs", done, len(logs))
                if on_partial:
                    on_partial(_as_tree(sessions))
            session = _session(log, _summary_or_problem(log, summaries), modified)
            if session.summary.items or session.summary.problem or log.host == "pack":
                # A copied log keeps the id in its header, so its file name must tell it apart.
                unused = next(name for name in (session.id, log.name, str(log.path)) if name not in sessions)
                sessions[unused] = replace(session, id=unused)
    return _as_tree(sessions)


def find_session(reference: Location) -> ConversationInfo:
    """By id, by the start of an id, or by the path of a log or a pack."""
    text, logs = unquoted(reference), _found()
    named = [log for log in logs if log.name == text]
    if not named and (isinstance(reference, os.PathLike) or _is_path(text)):
        path = _log_in(resolve_path(reference), logs) or existing_file(reference)
        named = [log for log in logs if log.path == path] or [LogFile("", "pack", path)]
    if named:
        with Summaries() as summaries:
            return _session(named[0], summaries.of(named[0].path), _modified(named[0].path))
    sessions = list_sessions()
    matches = [session for session in sessions if session.id == text] or [
        session
        for session in sessions
        if len(text) >= _SHORTEST_PREFIX and any(name.startswith(text) for name in _spellings(session.id))
    ]
    if len(matches) > 1:
        names = ", ".join(session.id for session in matches[:4])
        raise SeehearError("ambiguous_session", f"{len(matches)} ids start with {text!r}, such as {names}. Give more.")
    if not matches:
        raise SeehearError("unknown_session", f"No conversation has the id {text!r}. The action `list` shows the ids.")
    return matches[0]


def stored_packs() -> list[LogFile]:
    """Those imported here, and those that the dsh-record-replay plugin keeps."""
    return list(packs_in(packs_dir(), dsh_home() / "replay-packs"))


def _found(host: Host | None = None) -> list[LogFile]:
    finders: dict[Host, Callable[[], Iterator[LogFile] | list[LogFile]]] = {
        "dsh": lambda: dsh_logs(dsh_home()),
        "claude": lambda: claude_logs(claude_home()),
        "codex": lambda: codex_logs(codex_home()),
        "pack": stored_packs,
    }
    return [log for name, find in finders.items() if host in (None, name) for log in find()]


def _session(log: LogFile, summary: Summary, modified: int) -> ConversationInfo:
    is_stored_pack = log.host == "pack" and bool(log.name)
    # Claude Code resumes by file name, and a pack's header names the conversation that it was made from.
    named_by_file = is_stored_pack or log.host == "claude"
    id_ = log.name if named_by_file else summary.facts.id or log.name or log.path.stem
    updated_at = modified if is_stored_pack else summary.last_time or modified
    return ConversationInfo(id_, summary, updated_at, deletable=is_stored_pack)


def _summary_or_problem(log: LogFile, summaries: Summaries) -> Summary:
    """One unreadable file must not hide the others."""
    try:
        if log.path.stat().st_size:
            return summaries.of(log.path)
        problem = ""
    except FileNotFoundError:
        problem = ""
    except (SeehearError, OSError) as error:
        problem = str(error)
    return Summary(log.path, log.host, SessionMetadata(), problem=problem)


def _as_tree(sessions: dict[str, ConversationInfo]) -> list[ConversationInfo]:
    children = defaultdict(list)
    for session in sorted(sessions.values(), key=lambda session: session.summary.facts.created_at, reverse=True):
        children[session.summary.facts.parent].append(session)
    # Taken from the end: the newest conversation with no parent first, and logs whose parents form a ring last.
    waiting = sorted(sessions.values(), key=lambda each: (each.summary.facts.parent not in sessions, each.updated_at))
    listed: dict[str, ConversationInfo] = {}
    while waiting:
        if (session := waiting.pop()).id not in listed:
            listed[session.id] = session
            waiting += [replace(child, depth=session.depth + 1) for child in children[session.id]]
    return list(listed.values())


def _is_path(text: str) -> bool:
    return any(sign in text for sign in "/\\.") or resolve_path(text).is_file()


def _log_in(folder: Path, logs: list[LogFile]) -> Path | None:
    """dsh keeps a conversation in a folder of its own, which stands for it."""
    return next((log.path for log in logs if log.host == "dsh" and log.path.parent == folder), None)


def _spellings(id_: str) -> tuple[str, str]:
    return id_, id_.removeprefix("session-")


def _modified(path: Path) -> int:
    with tolerate(OSError):
        return max(path.stat().st_mtime_ns // 1_000_000, 0)
    return 0


def _iso(milliseconds: int) -> str | None:
    moment = as_datetime(milliseconds)
    return moment.isoformat(timespec="seconds") if moment else None
