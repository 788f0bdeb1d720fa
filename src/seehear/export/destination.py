"""Where an export goes. It is built in the cache and arrives whole, or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from seehear.errors import ErrorCode, SeehearError
from seehear.files import replacing
from seehear.store.cache_folders import media_folder


@dataclass(frozen=True)
class Destination:
    path: Path
    overwrite: bool

    def check(self, source: Path | None = None) -> None:
        """Raise now what would stop the file from being saved once the work is done."""
        if os.path.isdir(self.path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
            raise SeehearError(ErrorCode.NOT_A_FILE, f"{self.path} is a folder. Name a file.")
        if source and self.path.exists() and self.path.samefile(source):
            raise SeehearError(ErrorCode.FILE_EXISTS, f"{self.path} is the source itself. Name another file.")
        if self.path.exists() and not self.path.is_file():
            raise SeehearError(ErrorCode.NOT_A_FILE, f"{self.path} is a pipe or a device. Name a regular file.")
        if os.path.lexists(self.path) and not self.overwrite:
            raise SeehearError(ErrorCode.FILE_EXISTS, f"{self.path} exists. Name another file, or ask to overwrite it.")
        folder = next((parent for parent in self.path.parents if parent.exists()), None)
        if folder is None or not folder.is_dir():
            raise SeehearError(
                ErrorCode.NOT_FOUND, f"Cannot save {self.path}: {folder or self.path.anchor} is not a folder."
            )
        if not os.access(folder, os.W_OK):
            raise SeehearError(ErrorCode.PERMISSION_DENIED, f"No permission to write in {folder}. Name another folder.")

    def deliver(self, built: Path) -> None:
        """Copy a finished file into place. On Windows, a moved one would keep the cache's permissions."""
        with replacing(self.path) as draft:
            shutil.copyfile(built, draft)
            self.check()


@contextmanager
def scratch_folder(key: str) -> Iterator[Path]:
    """Yield an empty folder in a source's cache, so that a killed export leaves nothing among the user's files."""
    parent = media_folder(key)
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="export-", dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)
