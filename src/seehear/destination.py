"""Saving a file among the user's: the one rule for what may be written where, and drafts that leave nothing behind.

An agent may be obeying words that it met in media. So it replaces only seehear's own exports, and writes nothing that
a host would read as settings or instructions.
"""

import os
import platform
import re
import shutil
import unicodedata
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_config_path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.files import replace_file
from seehear.hosts.folders import agents_homes
from seehear.locations import current_project
from seehear.settings.folders import cache_dir, data_dir, exports_dir, shared_models_dir
from seehear.store.exports import is_own_export, record_export

# What hosts read from any folder. The rest of what they and editors read is hidden, or in a host's own folder.
_RESERVED_NAME = re.compile(
    r"\..*|(agents?|claude|context|gemini|hermes|memory|qwen|skill|soul)(\.(local|override))?\.md"
    r"|.*[.-]instructions\.md|(mcp|opencode)\.jsonc?"
)


@dataclass(frozen=True)
class Destination:
    """Where a file goes. It arrives whole, or not at all. No other user can read a `private` one."""

    path: Path
    overwrite: bool = False
    private: bool = False

    def check(self, source: Path | None = None) -> None:
        """Raise now what would stop the file from being saved once the work is done."""
        path = self.path
        _require_ordinary(path)
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
            raise SeehearError(ErrorCode.NOT_A_FILE, f"{path} is a folder. Name a file.")
        if source and path.exists() and path.samefile(source):
            raise SeehearError(ErrorCode.FILE_EXISTS, f"{path} is the source itself. Name another file.")
        if path.exists() and not path.is_file():
            raise SeehearError(ErrorCode.NOT_A_FILE, f"{path} is a pipe or a device. Name a regular file.")
        if os.path.lexists(path):
            require_replaceable(path)
            if not self.overwrite:
                raise SeehearError(ErrorCode.FILE_EXISTS, f"{path} exists. Name another file, or ask to overwrite it.")
        if not (folder := self._nearest_folder).is_dir():
            raise SeehearError(ErrorCode.NOT_FOUND, f"Cannot save {path}: {folder} is not a folder.")
        if not os.access(folder, os.W_OK):
            raise SeehearError(ErrorCode.PERMISSION_DENIED, f"No permission to write in {folder}. Name another folder.")

    @contextmanager
    def drafting(self) -> Iterator[Path]:
        """Yield a path to build the file at, in an empty folder on its disk. Those of killed exports are deleted."""
        import psutil

        _require_ordinary(self.path)
        # Several machines may share the folder, and each knows only its own processes.
        prefix = f".seehear-{zlib.crc32(platform.node().encode()):08x}-"
        for other in self._nearest_folder.glob(f"{prefix}*.draft"):
            with tolerate(ValueError):
                if not psutil.pid_exists(int(other.name.split("-")[2])):
                    shutil.rmtree(other, ignore_errors=True)
        folder = self._nearest_folder / f"{prefix}{os.getpid()}-{uuid.uuid4().hex[:8]}.draft"
        # On Windows the file would keep a closed folder's permissions when it is moved.
        folder.mkdir(mode=0o700 if os.name == "posix" else 0o777)
        try:
            yield folder / f"export{self.path.suffix.lower()}"
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def deliver(self, draft: Path, tags: Iterable[str] = ()) -> None:
        """Move a finished draft into place, with the mode of the file that it replaces, and record it with `tags`."""
        record_export(draft, tags)
        self.check()
        # There may be no old file, and FAT has no modes.
        with tolerate(OSError):
            draft.chmod(0o600 if self.private else self.path.stat().st_mode & 0o777)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(draft, self.path)

    def save(self, content: bytes) -> None:
        self.check()
        with self.drafting() as draft:
            draft.write_bytes(content)
            self.deliver(draft)

    @property
    def _nearest_folder(self) -> Path:
        return next((parent for parent in self.path.parents if parent.exists()), Path(self.path.anchor))


def require_replaceable(path: Path) -> None:
    """Refuse an agent a file that seehear did not write, or that has been changed since."""
    if current_call().caller.is_agent and not is_own_export(path):
        raise SeehearError(
            ErrorCode.FILE_EXISTS,
            f"{path} exists, and an agent may replace only a file that is as seehear wrote it. Choose another name.",
        )


def has_reserved_name(path: Path) -> bool:
    # As Windows reads a name: without a stream's name, or dots and spaces at its end.
    return bool(_RESERVED_NAME.fullmatch(_fold(path.name).partition(":")[0].rstrip(". ")))


def _require_ordinary(path: Path) -> None:
    if current_call().caller.is_agent and _is_reserved(path):
        raise SeehearError(
            ErrorCode.PERMISSION_DENIED,
            f"An agent may not save {path}, since programs may read it as settings or instructions. Name an ordinary "
            "file: not one such as AGENTS.md, not hidden, and not in a hidden folder or a program's own.",
        )


def _is_reserved(path: Path) -> bool:
    """Tell whether a program would read the file as its own, under this name or through a link."""
    project = current_project()
    hosts = agents_homes()
    places = [*hosts, user_config_path(roaming=True), data_dir(), cache_dir(), shared_models_dir()]
    # A link from one of these makes its target theirs.
    entries = [*filter(has_reserved_name, project.glob("*")), *(entry for host in hosts for entry in host.glob("*"))]
    entries += [inner for entry in entries for inner in entry.glob("*")]
    places += filter(os.path.islink, entries)
    real = _resolve(path)
    # Hosts keep work trees in their own folders, so what lies above the caller's project does not count.
    root = next(filter(real.is_relative_to, map(_resolve, (exports_dir(), project))), Path(real.anchor))
    return (
        has_reserved_name(path)
        or any(has_reserved_name(Path(name)) for name in real.relative_to(root).parts)
        or any(real.is_relative_to(place) and place not in root.parents for place in map(_resolve, places))
    )


def _resolve(path: Path) -> Path:
    return Path(_fold(os.path.realpath(path)))


def _fold(name: str) -> str:
    """Return a name as the file systems of macOS and Windows compare it."""
    return unicodedata.normalize("NFC", name).casefold()
