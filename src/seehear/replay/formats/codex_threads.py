"""A Codex thread that is spread over several files.

Reverting or forking a thread starts a file that holds only the new turns. Its header's `history_base` names the file
that it builds on and the place where that one is cut. What lies beyond the cut is left out.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.replay.rows import Damage, Row, read_rows
from seehear.replay.values import as_number, as_row, as_text

_FOLDERS = ("sessions", "archived_sessions")
_FILE_NAME = re.compile(r"rollout-(?:\d{4}-\d\d-\d\dT[\d-]{8}-)?([^_]+?)(?:_(.+))?\.jsonl(?:\.zst)?")


@dataclass(frozen=True)
class Rollout:
    """One file of a thread. The first has the thread's id as its own."""

    thread_id: str
    id: str
    path: Path


def find_threads(home: Path) -> list[tuple[str, Path]]:
    """Return the id and the current file of each thread under a Codex home."""
    return [(rollout.thread_id, rollout.path) for rollout in _pick_current(_list_rollouts(home))]


def parent_thread(header: Row) -> str:
    """Return the id of the thread that started a subagent, or nothing for a thread that the person started."""
    spawn = as_row(as_row(as_row(header.get("source")).get("subagent")).get("thread_spawn"))
    return as_text(header.get("parent_thread_id") or spawn.get("parent_thread_id"))


def _list_rollouts(home: Path) -> list[Rollout]:
    """Return the files under a Codex home."""
    return _as_rollouts(path for folder in _FOLDERS for path in (home / folder).rglob("rollout-*"))


def _pick_current(rollouts: Iterable[Rollout]) -> Iterator[Rollout]:
    """Yield each thread's current file: the latest that no other file of the thread builds on."""
    threads = defaultdict(list)
    for rollout in rollouts:
        threads[rollout.thread_id].append(rollout)
    for files in threads.values():
        bases = {_base_id(_read_first_row(file.path)) for file in files} if len(files) > 1 else set()
        yield max(files, key=lambda file: (file.id not in bases, file.id != file.thread_id, file.path.name))


def find_current_file(path: Path) -> Path:
    """Return the current file of the thread that `path` belongs to, since an older one may end in reverted turns."""
    if not (named := _FILE_NAME.fullmatch(path.name)):
        return path
    files = [rollout for rollout in _list_rollouts_near(path) if rollout.thread_id == named[1]]
    return next(_pick_current(files)).path if len(files) > 1 else path


def read_inherited_rows(path: Path, first_row: Row, damage: Damage, on_progress: Callable[[], object]) -> Iterator[Row]:
    """Yield the rows that the file at `path` takes over from earlier files, oldest first."""
    if not _base_id(first_row):
        return
    header = as_row(first_row.get("payload"))
    rollouts = {rollout.id: rollout for rollout in _list_rollouts_near(path) if rollout.path != path}
    cuts: list[tuple[Path, float, int | None]] = []
    end_ordinal = math.inf
    while base_id := _base_id(first_row):
        if (base := rollouts.pop(base_id, None)) is None:
            damage.note(f"its first turns are in the rollout {base_id!r:.60}, which is not beside it")
            damage.lacks_file = True
            break
        if parent_thread(header) and base.thread_id != header.get("id"):
            # A forked subagent's history is its parent's conversation.
            break
        position = first_row["payload"]["history_base"]
        first_row = _read_first_row(base.path)
        # Ordinals outlast the rewriting of a file, which shifts its bytes.
        if "ordinal" in first_row and "end_ordinal_exclusive" in position:
            end_ordinal = min(end_ordinal, as_number(position["end_ordinal_exclusive"]))
            cuts.append((base.path, end_ordinal, None))
        else:
            cuts.append((base.path, math.inf, as_number(position.get("end_byte_offset"))))
    for base_path, ordinal, end_byte in reversed(cuts):
        with closing(read_rows(base_path, damage, lambda _: on_progress(), end_byte=end_byte)) as rows:
            for row in rows:
                if as_number(row.get("ordinal")) >= ordinal:
                    break
                yield row


def read_thread_names(home: Path) -> dict[str, str]:
    """Return the names that the person gave threads, by id. The index only grows, so the last entry counts."""
    with tolerate(OSError, SeehearError):
        if (index := home / "session_index.jsonl").is_file():
            return {as_text(row.get("id")): as_text(row.get("thread_name")) for row in read_rows(index, Damage())}
    return {}


def _list_rollouts_near(path: Path) -> list[Rollout]:
    """Return the files of the Codex home that holds `path`, or those of its folder if it was copied out of one."""
    folder = next((parent for parent in path.parents[:4] if parent.name in _FOLDERS), None)
    return _list_rollouts(folder.parent) if folder else _as_rollouts(path.parent.glob("rollout-*"))


def _as_rollouts(paths: Iterable[Path]) -> list[Rollout]:
    rollouts: dict[str, Rollout] = {}
    # While a log is being compressed or resumed, the plain file is the whole one.
    for path in sorted(paths, key=lambda path: path.suffix == ".zst"):
        if (named := _FILE_NAME.fullmatch(path.name)) and path.is_file():
            rollout = Rollout(named[1], named[2] or named[1], path)
            rollouts.setdefault(rollout.id, rollout)
    return list(rollouts.values())


def _read_first_row(path: Path) -> Row:
    with tolerate(OSError, SeehearError), closing(read_rows(path, Damage())) as rows:
        return next(rows, {})
    return {}


def _base_id(first_row: Row) -> str:
    # Despite its name, the field holds the id of a file.
    return as_text(as_row(as_row(first_row.get("payload")).get("history_base")).get("thread_id"))
