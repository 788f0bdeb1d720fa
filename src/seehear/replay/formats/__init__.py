"""The table of agents' log formats. It imports no reader, so that listing the tools stays quick."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from seehear.replay.rows import Damage, Row
    from seehear.replay.timeline import Item, LogFindings

LOG_FORMATS = {"dsh": "dsh", "claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "opencode": "opencode"}
"""Each module of this package that has a `READER`, and the agent whose logs it reads."""

if TYPE_CHECKING:
    Host = str
else:
    Host = Literal[*LOG_FORMATS, "pack"]


@dataclass(frozen=True)
class OpenLog:
    """A log being read. `head` holds its rows up to the one that it was recognised by, and `rest` the others."""

    path: Path
    head: "list[Row]"
    rest: "Iterator[Row]"
    findings: "LogFindings"
    damage: "Damage"
    on_progress: Callable[[], object]


@dataclass(frozen=True)
class LogDatabase:
    """How logs that share one file are read. The path of each is that file's, followed by the conversation's id."""

    read_stamp: Callable[[Path], tuple[int, int]]
    read_rows: "Callable[[Path, Damage], Generator[Row, None, None]]"


@dataclass(frozen=True)
class LogReader:
    """How one agent's logs are found and read.

    Attributes:
        home: Returns the agent's folder, or its `database`.
        find_logs: Yields each log under that folder after the id that its path suggests. The first of an id counts.
        read_titles: Returns the titles that the folder holds apart from the logs, by id.
        find_current_file: Returns the file in which a log goes on.
        is_named_by_file: Whether the agent resumes a conversation by its file's name, whatever id the log holds.
    """

    home: Callable[[], Path]
    find_logs: Callable[[Path], Iterable[tuple[str, Path]]]
    recognises: "Callable[[Row], bool]"
    read: "Callable[[OpenLog], Iterator[Item]]"
    read_titles: Callable[[Path], Mapping[str, str]] = lambda home: {}
    find_current_file: Callable[[Path], Path] = lambda path: path
    is_named_by_file: bool = False
    database: LogDatabase | None = None


def load_readers() -> dict[str, LogReader]:
    return {name: import_module(f"{__name__}.{name}").READER for name in LOG_FORMATS}


def find_database(path: Path) -> LogDatabase | None:
    """Return how to read the log at `path`, if it is no file of its own."""
    readers = load_readers().values()
    return next((reader.database for reader in readers if reader.database and reader.home() == path.parent), None)


def read_stamp(path: Path) -> tuple[int, int]:
    """Return a log's size, and when it last changed in nanoseconds."""
    if database := find_database(path):
        return database.read_stamp(path)
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def list_agents() -> str:
    """Name the agents, for a sentence."""
    *others, last = LOG_FORMATS.values()
    return f"{', '.join(others)} or {last}"
