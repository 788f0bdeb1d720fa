"""The titles of seehear's own recordings. Each lies beside its video, where the library finds it too."""

import re
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.text.quoting import one_line

MAX_TITLE_CHARACTERS = 200

_TITLE_FILE = "title"
_RECORDING_ID = re.compile(r"rec-(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)\d\d-[0-9a-f]{4}")


def name_recording(path: Path) -> str:
    """Return a recording's title, or else when it was made. Any other file has no such name."""
    made = _match_recording(path)
    return read_recording_title(path) or made.expand(r"Recording \1-\2-\3 \4:\5") if made else ""


def read_recording_title(path: Path) -> str:
    with tolerate(OSError):
        return path.with_name(_TITLE_FILE).read_bytes().decode(errors="replace")
    return ""


def save_recording_title(path: Path, title: str) -> None:
    """Store the title, if the file is a recording."""
    if _match_recording(path) and path.exists():
        write_atomically(path.with_name(_TITLE_FILE), one_line(title), private=True)


def _match_recording(path: Path) -> re.Match[str] | None:
    return _RECORDING_ID.fullmatch(path.stem) if path.stem == path.parent.name else None
