"""Knowing seehear's own exports again by their content, wherever they were copied.

Each leaves empty marker files whose names are hashes, so the record tells nothing to one who lacks the export.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.settings import data_dir

WHOLE_SUBTITLES = "whole subtitles"
"""The tag of an export that holds a source's subtitles from its start to its end."""


def record_export(path: Path, tags: Iterable[str] = ()) -> None:
    """Remember a file's content, with `tags` that can be asked for later, such as its source's id."""
    with tolerate(OSError):
        for marker in _locate_markers(path, ["", *tags]):
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()


def is_own_export(path: Path, *tags: str) -> bool:
    """Return whether seehear wrote exactly this content, and with one of `tags` if any are given."""
    with tolerate(OSError):
        return any(marker.exists() for marker in _locate_markers(path, tags or [""]))
    return False


def _locate_markers(path: Path, tags: Iterable[str]) -> list[Path]:
    with path.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    return [data_dir() / "export-hashes" / hashlib.sha256(f"{content}{tag}".encode()).hexdigest() for tag in tags]
