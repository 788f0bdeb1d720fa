"""Finding each agent's logs by their file names, each conversation once."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from seehear.replay.formats.codex_threads import list_rollouts, pick_current
from seehear.replay.timeline import Host

_DSH_LOG = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd?)?")


@dataclass(frozen=True)
class LogFile:
    """A log or pack on disk. `name` is the id that its path suggests."""

    name: str
    host: Host
    path: Path


def dsh_logs(home: Path) -> Iterator[LogFile]:
    # A migration leaves the older format beside the newer.
    logs = [
        (int(named[1] or 0), path)
        for path in (home / "sessions").glob("*/*/session*")
        if (named := _DSH_LOG.fullmatch(path.name))
    ]
    return _drop_repeats(LogFile(path.parent.name, "dsh", path) for _, path in sorted(logs, reverse=True))


def claude_logs(home: Path) -> Iterator[LogFile]:
    projects = home / "projects"
    paths = [*projects.glob("*/*.jsonl"), *projects.glob("*/*/subagents/**/agent-*.jsonl")]
    return _drop_repeats(LogFile(path.stem, "claude", path) for path in paths)


def codex_logs(home: Path) -> Iterator[LogFile]:
    return (LogFile(rollout.thread_id, "codex", rollout.path) for rollout in pick_current(list_rollouts(home)))


def packs_in(*folders: Path) -> Iterator[LogFile]:
    return _drop_repeats(pack_copies_in(*folders))


def pack_copies_in(*folders: Path) -> list[LogFile]:
    """Return every pack file, though several may hold the same pack."""
    paths = [path for folder in folders for path in folder.glob("*.json")]
    return [LogFile(path.stem.removesuffix(".replay"), "pack", path) for path in paths]


def _drop_repeats(logs: Iterable[LogFile]) -> Iterator[LogFile]:
    names = set()
    for log in logs:
        if log.name not in names and log.path.is_file():
            names.add(log.name)
            yield log
