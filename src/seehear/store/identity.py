"""Knowing a medium by its content, wherever its file goes and however it grows.

A medium has a lasting id, to which the user's edits belong. Each content that it has had has a key, to which results
belong. The first key is the id itself, and a later one is the id with a suffix.
"""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from heapq import nlargest
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.files import sampled_hash
from seehear.media.bilibili import sound_half
from seehear.store.database import connect, transaction

QUICK_BYTES = 64_000_000
"""A file up to this size is read whole at first sight. A larger one is sampled, until `record_checksum` reads it."""
# Recorders rewrite the sizes and the duration in a header as the file grows.
_HEADER_BYTES = 4096
_BLOCK_BYTES = 4_000_000
_MARKS = 16
_MARK_BYTES = 512
_HEAD_OFFSET = 32_768
# Silence and padding look alike in every file.
_MIN_DISTINCT_BYTES = 8
_MAX_CANDIDATES = 20
_SOUND_BYTES = 4_000_000


@dataclass(frozen=True)
class FileState:
    """A row of the table `files`, which describes it."""

    location: bytes
    signature: str
    size: int
    modified: int
    sample: str
    head: int = 0
    marks: str = ""
    checksum: int | None = None
    key: str = ""
    sound: str = ""

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(self.location))

    @property
    def first_key(self) -> str:
        """The key that it gets if it is a new medium."""
        return _hash(f"{self.modified}:{self.sample}")


def lasting_id(key: str) -> str:
    return key.partition(".")[0]


def file_signature(path: Path) -> str:
    """Return a value that changes whenever the file may have, without recording the file."""
    return observe(path).signature


def media_key(path: Path) -> str:
    """Return the key of a file's present content. Its times only say when to look at it again."""
    state = observe(path)
    key = state.first_key
    # Frames need no database, so one that is damaged or full costs only the memory of this file.
    with tolerate(SeehearError):
        with connect() as database:
            if known := _select(database, "location = ? AND signature = ?", state.location, state.signature):
                return known[0].key
            twins = _select(database, "sample = ? AND checksum IS NOT NULL", state.sample)
        is_renamed = any(twin.modified == state.modified and not twin.path.exists() for twin in twins)
        state = inspect(state, whole=state.size <= QUICK_BYTES or (bool(twins) and not is_renamed))
        with transaction() as database:
            key = _recognize(database, state)
            record(database, replace(state, key=key))
    return key


def observe(path: Path) -> FileState:
    status = path.stat()
    sample = "".join(map(sampled_hash, dict.fromkeys((path, sound_half(path)))))
    # A tool can set the modification time back, but not the time of the last change. Windows does not give that one.
    signature = _hash(f"{status.st_mtime_ns}:{status.st_ctime_ns}:{sample}")
    return FileState(os.fsencode(path.absolute()), signature, status.st_size, status.st_mtime_ns, sample)


def inspect(state: FileState, *, whole: bool) -> FileState:
    """Add what it takes to know the file again after a change, and if `whole` its checksum."""
    return replace(
        state,
        head=_read_marks(state.path, [_HEAD_OFFSET])[0],
        marks=" ".join(map(str, _read_marks(state.path, _place_marks(state.size)))),
        checksum=_compute_checksums(state.path, [state.size])[0] if whole else None,
    )


def record(database: sqlite3.Connection, state: FileState) -> None:
    database.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(state))
    _save_checksum(database, state.key, state.checksum)


def record_checksum(path: Path, key: str) -> None:
    """Read a large file whole, once, so that the costly work on it is known to hold for a copy or after a `touch`."""
    if (state := _find_state(key)) and state.checksum is None:
        checksum = _compute_checksums(path, [state.size])[0]
        with connect() as database:
            _save_checksum(database, key, checksum)


def record_sound(path: Path, key: str) -> None:
    """Remember a file by its sound too, so that its edits outlast new tags or a new container under the same name."""
    with connect() as database:
        database.execute("UPDATE files SET sound = ? WHERE key = ?", (_hash_sound(path), key))


def has_only_grown(path: Path, key: str, earlier_key: str) -> bool:
    """Tell whether the file, whose key is `key`, still begins with all that it held under `earlier_key`."""
    if lasting_id(key) != lasting_id(earlier_key) or sound_half(path) != path:
        return False
    state, earlier = _find_state(key), _find_state(earlier_key)
    if not (state and earlier) or earlier.checksum is None or earlier.size >= state.size:
        return False
    beginning, whole = _compute_checksums(path, [earlier.size, state.size])
    with connect() as database:
        _save_checksum(database, key, whole)
    return beginning == earlier.checksum


def has_same_samples(key: str, other_key: str) -> bool:
    """Tell whether two keys differ only because a large file's times changed before it was ever read whole."""
    state, other = _find_state(key), _find_state(other_key)
    return bool(state and other and state.sample == other.sample and None in (state.checksum, other.checksum))


def carry_id(key: str, path: Path) -> None:
    """Record that a file which seehear has rewritten is still the medium that had `key`."""
    state = inspect(observe(path), whole=False)
    with tolerate(SeehearError), connect() as database:
        record(database, replace(state, key=_next_key(key, state)))


def list_places(key: str | None = None) -> dict[str, set[str]]:
    """Return each path that a medium, or any medium, ever had, with the keys of what it held."""
    places: dict[str, set[str]] = {}
    with connect() as database:
        first, last = (lasting_id(key), f"{lasting_id(key)}/") if key else ("", "~")
        for location, held in database.execute(
            "SELECT location, key FROM files WHERE key BETWEEN ? AND ?", (first, last)
        ):
            places.setdefault(os.fsdecode(location), set()).add(held)
    return places


def find_oldest_time(key: str) -> float:
    """Return the earliest modification time that a medium was ever seen with, or 0. Copying a file makes a new one."""
    with connect() as database:
        query = "SELECT min(modified) FROM files WHERE key BETWEEN ?1 AND ?1 || '/'"
        return float(database.execute(query, (lasting_id(key),)).fetchone()[0] or 0) / 1e9


def forget_files(is_forgotten: Callable[[str, str], bool]) -> set[str]:
    """Delete each record whose path and key `is_forgotten`, and return those keys."""
    doomed = [(place, key) for place, keys in list_places().items() for key in keys if is_forgotten(place, key)]
    with transaction() as database:
        rows = ((os.fsencode(place), key) for place, key in doomed)
        database.executemany("DELETE FROM files WHERE location = ? AND key = ?", rows)
    return {key for _, key in doomed}


def _recognize(database: sqlite3.Connection, state: FileState) -> str:
    """Return the key of the same content, or else a new key of the medium that this file comes from."""
    twins = _select(database, "sample = ?", state.sample)
    # Copies that an earlier version knew apart may each have edits of their own.
    twins.sort(key=lambda twin: (twin.location != state.location, twin.modified != state.modified))
    for twin in twins:
        is_comparable = None not in (twin.checksum, state.checksum)
        if twin.checksum == state.checksum if is_comparable else twin.modified == state.modified:
            return twin.key
    if forebear := next(_find_forebears(database, state, twins), None):
        return _next_key(forebear.key, state)
    return _hash(state.signature) if _select(database, "key = ?", state.first_key) else state.first_key


def _find_forebears(database: sqlite3.Connection, state: FileState, twins: list[FileState]) -> Iterator[FileState]:
    """Yield the states that a file with new content may have come from, the likeliest first."""
    yield from (one for one in twins if one.checksum is None or one.location == state.location or _has_left(one))
    here = _select(database, "location = ?", state.location)
    yield from (earlier for earlier in here if _share_marks(earlier, state.path) > 0.5)
    for earlier in _select(database, "head = ? AND head != 0 AND size < ?", state.head, state.size):
        # A file that goes on otherwise than its medium did, or beside it, only has the same beginning.
        went_on = _select(database, "key BETWEEN ?1 AND ?1 || '/' AND size > ?2", lasting_id(earlier.key), earlier.size)
        if not went_on and _has_left(earlier) and _share_marks(earlier, state.path) == 1:
            yield earlier
    if edited := _select(database, "location = ? AND sound != ''", state.location):
        hashes = set(_hash_sound(state.path).split(","))
        yield from (earlier for earlier in edited if hashes.intersection(earlier.sound.split(",")))


def _next_key(key: str, state: FileState) -> str:
    return f"{lasting_id(key)}.{state.signature[:10]}"


def _has_left(state: FileState) -> bool:
    """Tell whether the state's path holds something else by now, or nothing."""
    with tolerate(OSError):
        return observe(state.path).sample != state.sample
    return True


def _hash_sound(path: Path) -> str:
    """Hash a file's length in seconds and the start of its encoded audio, or return nothing if it has none.

    A subtitle file has a hash for each of its longest cues, of which a revision keeps some.
    """
    from seehear.media.container import open_media
    from seehear.media.packets import main_audio, read_packets
    from seehear.media.probe import probe
    from seehear.media.subtitles import read_subtitle_file
    from seehear.media.suffixes import is_subtitle_file

    if is_subtitle_file(path):
        with tolerate(SeehearError, OSError):
            return ",".join(map(_hash, nlargest(_MARKS, (cue.text for cue in read_subtitle_file(path).cues), len)))
    with tolerate(SeehearError, OSError), open_media(path) as container:
        encoded = bytearray()
        for packet in read_packets(container, [stream]) if (stream := main_audio(container)) else ():
            encoded += packet
            if len(encoded) >= _SOUND_BYTES:
                break
        return f"{probe(path).duration:.0f} {zlib.crc32(encoded[:_SOUND_BYTES])}" if encoded else ""
    return ""


def _share_marks(earlier: FileState, path: Path) -> float:
    """Return the share of an earlier state's telling blocks that the file still has in their places."""
    pairs = zip(map(int, earlier.marks.split()), _read_marks(path, _place_marks(earlier.size)), strict=True)
    kept = [mark == present for mark, present in pairs if mark]
    return sum(kept) / max(len(kept), 1)


def _place_marks(size: int) -> list[int]:
    room = size - _HEADER_BYTES - _MARK_BYTES
    return [_HEADER_BYTES + room * number // (_MARKS - 1) for number in range(_MARKS if room > 0 else 0)]


def _read_marks(path: Path, offsets: Iterable[int]) -> list[int]:
    """Return a checksum of the block at each offset, or 0 for a block that tells nothing."""
    marks = []
    with path.open("rb") as file:
        for offset in offsets:
            file.seek(offset)
            block = file.read(_MARK_BYTES)
            marks.append(zlib.crc32(block) if len(set(block)) >= _MIN_DISTINCT_BYTES else 0)
    return marks


def _compute_checksums(path: Path, sizes: list[int]) -> list[int]:
    """Return the checksum of the file as if it ended at each of `sizes`, which ascend. The sample covers its header."""
    checksums = []
    checksum = 0
    with path.open("rb") as file:
        file.seek(_HEADER_BYTES)
        for size in sizes:
            while block := file.read(max(min(size - file.tell(), _BLOCK_BYTES), 0)):
                checksum = zlib.crc32(block, checksum)
                if sizes[-1] > QUICK_BYTES:
                    current_call().progress("Checking the file", file.tell(), sizes[-1])
            checksums.append(checksum)
    return checksums


def _save_checksum(database: sqlite3.Connection, key: str, checksum: int | None) -> None:
    """Give every state of a content its checksum, if that is known by now."""
    database.execute(
        """UPDATE files SET checksum = coalesce(?1, (SELECT max(checksum) FROM files WHERE key = ?2))
        WHERE key = ?2 AND checksum IS NULL""",
        (checksum, key),
    )


def _find_state(key: str) -> FileState | None:
    with connect() as database:
        return next(iter(_select(database, "key = ?", key)), None)


def _select(database: sqlite3.Connection, condition: str, *values: object) -> list[FileState]:
    """Return the newest few states that meet `condition`."""
    query = f"SELECT * FROM files WHERE {condition} ORDER BY rowid DESC LIMIT {_MAX_CANDIDATES}"
    return [FileState(*row) for row in database.execute(query, values)]


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
