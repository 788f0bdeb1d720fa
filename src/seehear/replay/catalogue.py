"""Every conversation that the caller may read, and finding one by its id or path."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.hosts.folders import claude_home, codex_home, dsh_home
from seehear.locations import Location, existing_file, resolve_path, strip_quotes
from seehear.replay.conversation import Summary
from seehear.replay.discovery import LogFile, claude_logs, codex_logs, dsh_logs, packs_in
from seehear.replay.export_filter import redact_metadata
from seehear.replay.formats.codex_threads import find_current_file, read_thread_names
from seehear.replay.pack_folder import list_importers, pack_folders, packs_dir
from seehear.replay.scope import WIDENING, current_scope
from seehear.replay.summaries import SummaryCache
from seehear.replay.timeline import Host, SessionMetadata

_SHORTEST_PREFIX = 4
_PARTIAL_SECONDS = 2


@dataclass(frozen=True)
class ConversationInfo:
    """A conversation as it is listed. `depth` counts the parents above a subagent."""

    id: str
    summary: Summary
    updated_at: int
    deletable: bool = False
    depth: int = 0


def searched_folders() -> list[Path]:
    return [dsh_home(), claude_home(), codex_home(), packs_dir()]


def list_sessions(
    host: Host | None = None, on_partial: Callable[[list[ConversationInfo]], None] | None = None
) -> list[ConversationInfo]:
    """Return the conversations newest first, with each subagent right after its parent."""
    call = current_call()
    view = _CallerView()
    sessions: dict[str, ConversationInfo] = {}
    logs = sorted(((_read_modified_time(log.path), log) for log in _find_logs(host)), key=lambda pair: -pair[0])
    reported = time.monotonic()
    with SummaryCache() as summaries:
        for done, (modified, log) in enumerate(logs):
            if time.monotonic() - reported > _PARTIAL_SECONDS:
                reported = time.monotonic()
                call.progress("Reading new logs", done, len(logs))
                if on_partial:
                    on_partial(_order_as_tree(sessions))
            summary = _summarise_leniently(log, summaries)
            if (summary.items or summary.problem or log.host == "pack") and view.allows(summary):
                session = view.describe(log, summary, modified)
                # A copied log keeps the id in its header, so its file name must tell it apart.
                unused = next(name for name in (session.id, log.name, str(log.path)) if name not in sessions)
                sessions[unused] = replace(session, id=unused)
    return _order_as_tree(sessions)


def find_session(reference: Location) -> ConversationInfo:
    """Find a conversation by its id, by the start of its id, or by the path of a log or a pack."""
    text = strip_quotes(reference)
    logs = _find_logs()
    log = next((log for log in logs if log.name == text), None)
    if not log and (isinstance(reference, os.PathLike) or _is_path(text)):
        log = _find_log_at(reference, logs)
    if not log:
        return _find_by_prefix(text)
    with SummaryCache() as summaries:
        summary = summaries.summarise(log.path)
    view = _CallerView()
    # A file that lies outside the agents' own folders was handed over on purpose.
    if not view.allows(summary) and (log.name or _is_in_agents_folders(log.path)):
        raise SeehearError(ErrorCode.OTHER_PROJECT, f"That conversation is not one of {view.scope.project}. {WIDENING}")
    return view.describe(log, summary, _read_modified_time(log.path))


class _CallerView:
    """Conversations as the current caller may know them."""

    def __init__(self) -> None:
        self.scope = current_scope()
        self._covers = cache(self.scope.covers)

    def allows(self, summary: Summary) -> bool:
        metadata = summary.metadata
        if self._covers(metadata.cwd):
            return True
        if summary.host == "pack":
            return str(self.scope.project) in list_importers(summary.path)
        return bool(self.scope.session) and self.scope.session in (metadata.id, metadata.parent)

    def describe(self, log: LogFile, summary: Summary, modified: int) -> ConversationInfo:
        if summary.host == "codex" and (name := self._thread_names.get(summary.metadata.id)):
            summary = replace(summary, metadata=replace(summary.metadata, title=name))
        if self.scope.redacts:
            summary = replace(summary, metadata=redact_metadata(summary))
        is_stored_pack = log.host == "pack" and bool(log.name)
        # Claude Code resumes by file name, and a pack's header names the conversation that it was made from.
        named_by_file = is_stored_pack or log.host == "claude"
        id_ = log.name if named_by_file else summary.metadata.id or log.name or log.path.stem
        updated_at = modified if is_stored_pack else summary.last_time or modified
        return ConversationInfo(id_, summary, updated_at, deletable=is_stored_pack)

    @cached_property
    def _thread_names(self) -> dict[str, str]:
        return read_thread_names(codex_home())


def _find_logs(host: Host | None = None) -> list[LogFile]:
    finders: dict[Host, Callable[[], Iterator[LogFile]]] = {
        "dsh": lambda: dsh_logs(dsh_home()),
        "claude": lambda: claude_logs(claude_home()),
        "codex": lambda: codex_logs(codex_home()),
        "pack": lambda: packs_in(*pack_folders()),
    }
    return [log for name, find in finders.items() if host in (None, name) for log in find()]


def _find_log_at(location: Location, logs: list[LogFile]) -> LogFile:
    # dsh keeps a conversation in a folder of its own, which stands for it.
    folder = resolve_path(location)
    if in_folder := next((log for log in logs if log.host == "dsh" and log.path.parent == folder), None):
        return in_folder
    path = find_current_file(existing_file(location))
    return next((log for log in logs if log.path == path), LogFile("", "pack", path))


def _find_by_prefix(text: str) -> ConversationInfo:
    sessions = list_sessions()
    matches = [session for session in sessions if session.id == text]
    if not matches and len(text) >= _SHORTEST_PREFIX:
        matches = [session for session in sessions if session.id.startswith((text, f"session-{text}"))]
    if len(matches) > 1:
        names = ", ".join(session.id for session in matches[:4])
        raise SeehearError(
            ErrorCode.AMBIGUOUS_SESSION, f"{len(matches)} ids start with {text!r}, such as {names}. Give more."
        )
    if not matches:
        raise SeehearError(
            ErrorCode.UNKNOWN_SESSION, f"No conversation has the id {text!r}. The action `list` shows the ids."
        )
    return matches[0]


def _summarise_leniently(log: LogFile, summaries: SummaryCache) -> Summary:
    """Summarise a log, or say why it cannot be read: one bad file must not hide the others."""
    problem = ""
    try:
        with tolerate(FileNotFoundError):
            if log.path.stat().st_size:
                return summaries.summarise(log.path)
    except (SeehearError, OSError) as error:
        problem = str(error)
    return Summary(log.path, log.host, SessionMetadata(), problem=problem)


def _order_as_tree(sessions: dict[str, ConversationInfo]) -> list[ConversationInfo]:
    children = defaultdict(list)
    for session in sorted(sessions.values(), key=lambda session: session.summary.metadata.created_at, reverse=True):
        children[session.summary.metadata.parent].append(session)
    # Taken from the end: the newest conversation with no parent first, and logs whose parents form a ring last.
    waiting = sorted(
        sessions.values(), key=lambda each: (each.summary.metadata.parent not in sessions, each.updated_at)
    )
    listed: dict[str, ConversationInfo] = {}
    while waiting:
        if (session := waiting.pop()).id not in listed:
            listed[session.id] = session
            waiting += [replace(child, depth=session.depth + 1) for child in children[session.id]]
    return list(listed.values())


def _is_path(text: str) -> bool:
    return any(sign in text for sign in "/\\.") or resolve_path(text).is_file()


def _is_in_agents_folders(path: Path) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in searched_folders())


def _read_modified_time(path: Path) -> int:
    with tolerate(OSError):
        return max(path.stat().st_mtime_ns // 1_000_000, 0)
    return 0
