"""A host's configuration file and the server's entry in it. It is read exactly, and changed only after a backup."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, Protocol

from seehear.errors import ErrorCode, SeehearError
from seehear.files import replacing

SERVER_NAME = "seehear"
HOME_VARIABLE = "SEEHEAR_HOME"

# What says which seehear starts, and how. All else in an entry is the user's to change.
_OWN_KEYS = ("command", "args", "type", "transport", "name", "serverName", HOME_VARIABLE)

Entry = dict[str, Any]


class MalformedError(ValueError):
    """What is wrong with a file's text, in words that follow its name."""


@contextmanager
def config_errors(path: Path) -> Iterator[None]:
    """Turn a fault in the file's text into an error that names the file."""
    try:
        yield
    except (MalformedError, RecursionError) as error:
        problem = "is nested too deeply" if isinstance(error, RecursionError) else " ".join(str(error).split())
        raise SeehearError(ErrorCode.BAD_HOST_CONFIG, f"{path} {problem.rstrip('.')}. It was left as it is.") from None


def read_config(path: Path) -> str:
    """Return the text with plain line ends, or nothing when there is no file."""
    if not path.exists():
        return ""
    if not path.is_file():
        raise MalformedError("is not a regular file")
    raw = path.read_bytes()
    try:
        # A guessed code page would be written back as the user's own words, so only Unicode is read.
        return raw.decode(json.detect_encoding(raw)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise MalformedError("is not UTF-8 text, which its agent expects. Save it again as UTF-8") from None


def write_config(path: Path, text: str) -> Path | None:
    """Write UTF-8, keeping the file's line ends, permissions and links. Return the backup, if there was a file."""
    backup = _back_up(path) if path.exists() else None
    newline = "\r\n" if backup and b"\r\n" in backup.read_bytes().replace(b"\0", b"") else "\n"
    with replacing(path.resolve()) as draft:
        # Other servers' keys may be in it.
        draft.touch(mode=0o600)
        draft.write_text(text, encoding="utf-8", newline=newline)
        if backup:
            shutil.copymode(backup, draft)
    return backup


def _back_up(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.seehear-{number}.bak") for number in count(1))
    backup = next(name for name in names if not name.exists())
    backup.touch(mode=0o600)
    shutil.copy2(path, backup)
    return backup


class Syntax(Protocol):
    """One kind of configuration file. Each edit leaves the rest of the text as it is."""

    def entry_in(self, text: str) -> Entry | None: ...

    def with_entry(self, text: str, entry: Entry) -> str: ...

    def without_entry(self, text: str) -> str: ...


def merge_entries(old: Any, new: Entry) -> Entry:
    """Return the new entry, with whatever the user has added to the old one or changed in it."""
    entry = dict(old) if isinstance(old, Mapping) else {}
    for key, value in new.items():
        if isinstance(value, dict):
            entry[key] = merge_entries(entry.get(key), value)
        elif key == "env_vars" and isinstance(names := entry.get(key), list):
            entry[key] = names + [name for name in value if name not in names]
        elif key in _OWN_KEYS or key not in entry:
            entry[key] = value
    return entry
