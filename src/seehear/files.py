"""Files: written whole, locked between processes, recognised again, and read as people save them."""

import errno
import filecmp
import hashlib
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from seehear.diagnostics import tolerate

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_SAMPLES = 16
_SAMPLE_BYTES = 16 * 1024
_NO_ROOM_BYTES = 1_000_000
_REPLACE_PAUSES = (0.01, 0.05, 0.2, 0.8, 2, 4)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a draft path beside `target`, which becomes `target` if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}.draft")
    try:
        yield draft
        replace_file(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def replace_file(draft: Path, target: Path) -> None:
    """Move a file or folder into place, waiting out a virus scanner or reader that holds either open on Windows."""
    for pause in _REPLACE_PAUSES:
        # There a reader and a move shut each other out, so a frame that is taken again stays as it is.
        if sys.platform == "win32" and _has_same_bytes(draft, target):
            draft.unlink()
            return
        with tolerate(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


def _has_same_bytes(draft: Path, target: Path) -> bool:
    with tolerate(OSError):
        return target.is_file() and filecmp.cmp(draft, target, shallow=False)
    return False


def write_atomically(target: Path, content: bytes | str, *, private: bool = False) -> Path:
    """Write bytes, or text as UTF-8 with its line ends untouched. No other user can read a `private` file."""
    with replacing(target) as draft:
        if private:
            draft.touch(mode=0o600)
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    return target


@contextmanager
def locked(path: Path, while_waiting: Callable[[], object] | None = None) -> Iterator[None]:
    """Hold a lock that the system frees when its process dies. `while_waiting` runs about once a second."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            if while_waiting:
                while_waiting()
    try:
        yield
    finally:
        lock.release()


def is_disk_full(path: Path) -> bool:
    usage = shutil.disk_usage(path)
    # Some network file systems give 0 for every figure.
    return usage.total > 0 and usage.free < _NO_ROOM_BYTES


def sampled_hash(path: Path) -> str:
    """Hash a file's size and evenly spread samples of it, which costs the same for any size."""
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    last_offset = max(size - _SAMPLE_BYTES, 0)
    with path.open("rb") as file:
        for index in range(_SAMPLES):
            file.seek(last_offset * index // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()


def decode_text(raw: bytes) -> tuple[str, str]:
    """Return the text, without a byte order mark, and the name of the encoding that was chosen."""
    import chardet

    encoding = chardet.detect(raw, max_bytes=max(len(raw), 1), prefer_superset=True)["encoding"] or "utf-8"
    text = raw.decode(encoding, errors="replace")
    # Plain ASCII reads alike in most encodings, and chardet names an old one.
    return text.removeprefix("\ufeff"), "utf-8" if text.encode(errors="replace") == raw else encoding
