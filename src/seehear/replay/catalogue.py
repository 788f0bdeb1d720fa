"""Every conversation and stored pack that the caller may read, and finding one by its id or path."""

import os
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.files import write_atomically
from seehear.hosts.folders import dsh_home
from seehear.locations import Location, existing_file, resolve_path, strip_quotes
from seehear.replay.conversation import Summary
from seehear.replay.export_filter import redact_metadata
from seehear.replay.formats import Host, find_database, load_readers, read_stamp
from seehear.replay.scope import WIDENING, current_scope
from seehear.replay.summaries import SummaryCache
from seehear.replay.timeline import SessionMetadata
from seehear.settings import data_dir

_SHORTEST_PREFIX = 4
_PARTIAL_SECONDS = 2


@dataclass(frozen=True)
class LogFile:
    """A log or pack on disk. `name` is the id that its path suggests."""

    name: str
    host: Host
    path: Path


@dataclass(frozen=True)
class ConversationInfo:
    """A conversation as it is listed. `depth` counts the parents above a subagent."""

    id: str
    summary: Summary
    updated_at: int
    deletable: bool = False
    depth: int = 0


def searched_folders() -> list[Path]:
    return [*(reader.home() for reader in load_readers().values()), packs_dir()]


def list_sessions(
    host: Host | None = None, on_partial: Callable[[list[ConversationInfo]], None] | None = None
) -> list[ConversationInfo]:
    """Return the conversations newest first, with each subagent right after its parent."""
    call = current_call()
    view = _CallerView()
    sessions: dict[str, ConversationInfo] = {}
    logs = sorted(((_read_modified_time(log.path), log) for log in find_logs(host)), key=lambda pair: -pair[0])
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
    logs = find_logs()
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
        self._readers = load_readers()
        self._read_titles = cache(lambda reader: reader.read_titles(reader.home()))

    def allows(self, summary: Summary) -> bool:
        metadata = summary.metadata
        if self._covers(metadata.cwd):
            return True
        if summary.host == "pack":
            return str(self.scope.project) in list_importers(summary.path)
        return bool(self.scope.session) and self.scope.session in (metadata.id, metadata.parent)

    def describe(self, log: LogFile, summary: Summary, modified: int) -> ConversationInfo:
        reader = self._readers.get(summary.host)
        if reader and (name := self._read_titles(reader).get(summary.metadata.id)):
            summary = replace(summary, metadata=replace(summary.metadata, title=name))
        if self.scope.redacts:
            summary = replace(summary, metadata=redact_metadata(summary))
        is_stored_pack = log.host == "pack" and bool(log.name)
        # A pack's header names the conversation that it was made from.
        named_by_file = is_stored_pack or (reader and reader.is_named_by_file and log.name)
        id_ = log.name if named_by_file else summary.metadata.id or log.name or log.path.stem
        updated_at = modified if is_stored_pack else summary.last_time or modified
        return ConversationInfo(id_, summary, updated_at, deletable=is_stored_pack)


def find_logs(host: Host | None = None) -> list[LogFile]:
    """Return one file for each conversation and pack, whatever project it belongs to."""
    found = {name: reader.find_logs(reader.home()) for name, reader in load_readers().items() if host in (None, name)}
    if host in (None, "pack"):
        found["pack"] = list_pack_files()
    logs: dict[tuple[str, str], LogFile] = {}
    for own_host, files in found.items():
        for name, path in files:
            if path.is_file() or find_database(path):
                logs.setdefault((own_host, name), LogFile(name, own_host, path))
    return list(logs.values())


def _find_log_at(location: Location, logs: list[LogFile]) -> LogFile:
    # A folder that is named after a conversation stands for it, and a log in a database has such a name too.
    folder = resolve_path(location)
    if in_folder := next(
        (log for log in logs if log.name == folder.name and folder in (log.path.parent, log.path)), None
    ):
        return in_folder
    path = existing_file(location)
    for reader in load_readers().values():
        path = reader.find_current_file(path)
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
            if read_stamp(log.path)[0]:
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
        return max(read_stamp(path)[1] // 1_000_000, 0)
    return 0


def packs_dir() -> Path:
    return data_dir() / "packs"


def pack_folders() -> tuple[Path, Path]:
    """Return seehear's own folder of packs, and that of the dsh-record-replay plugin."""
    return packs_dir(), dsh_home() / "replay-packs"


def list_pack_files() -> list[tuple[str, Path]]:
    """Return each stored pack's id and file. Several files may hold the same pack."""
    return [(path.stem.removesuffix(".replay"), path) for folder in pack_folders() for path in folder.glob("*.json")]


def importers_file(pack: Path) -> Path:
    return pack.with_suffix(".projects")


def list_importers(pack: Path) -> list[str]:
    """Return the projects from which a stored pack was imported. Their agents may read it."""
    with tolerate(OSError, ValueError):
        return importers_file(pack).read_text(encoding="utf-8").splitlines()
    return []


def add_importer(pack: Path, project: Path) -> None:
    write_atomically(importers_file(pack), "\n".join(sorted({*list_importers(pack), str(project)})), private=True)
