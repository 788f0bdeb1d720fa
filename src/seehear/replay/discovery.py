"""Finding each agent's logs by their file names, each conversation once."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from seehear.replay.timeline import Host

_DSH_LOG = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd?)?")
_CODEX_LOG = re.compile(r"rollout-(?:\d{4}-\d\d-\d\dT[\d-]{8}-)?(.+)\.jsonl(?:\.zst)?")


@dataclass(frozen=True)
class LogFile:
    """`name` is the id that the path suggests."""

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
    return _first_of_each(LogFile(path.parent.name, "dsh", path) for _, path in sorted(logs, reverse=True))


def claude_logs(home: Path) -> Iterator[LogFile]:
    projects = home / "projects"
    paths = [*projects.glob("*/*.jsonl"), *projects.glob("*/*/subagents/**/agent-*.jsonl")]
    return _first_of_each(LogFile(path.stem, "claude", path) for path in paths)


def codex_logs(home: Path) -> Iterator[LogFile]:
    paths = [path for folder in ("sessions", "archived_sessions") for path in (home / folder).rglob("rollout-*")]
    # While a log is being compressed or resumed, the plain file is the whole one.
    paths.sort(key=lambda path: path.suffix == ".zst")
    return _first_of_each(
        LogFile(named[1], "codex", path) for path in paths if (named := _CODEX_LOG.fullmatch(path.name))
    )


def packs_in(*folders: Path) -> Iterator[LogFile]:
    paths = [path for folder in folders for path in folder.glob("*.json")]
    return _first_of_each(LogFile(path.stem.removesuffix(".replay"), "pack", path) for path in paths)


def _first_of_each(logs: Iterable[LogFile]) -> Iterator[LogFile]:
    names = set()
    for log in logs:
        if log.name not in names and log.path.is_file():
            names.add(log.name)
            yield log
