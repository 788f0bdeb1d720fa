"""Folders for pictures of the screen: private, and not kept for long."""

import secrets
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from seehear.context import current_settings
from seehear.diagnostics import tolerate

_DAY_SECONDS = 24 * 3600
# A quick run of screenshots must not push out a capture that is still being taken or read.
_SPARED_SECONDS = 120


def private_folder(root: Path, prefix: str) -> Path:
    """A new folder that only the user can read, named so that it sorts by age."""
    root.mkdir(parents=True, exist_ok=True, mode=0o700)
    while True:
        folder = root / f"{prefix}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        with tolerate(FileExistsError):
            folder.mkdir(mode=0o700)
            return folder


def prune(folders: Iterable[Path]) -> None:
    """Delete those that are too old or too many, by their last use."""
    settings, ages = current_settings(), []
    for folder in folders:
        # Another process may be pruning too.
        with tolerate(FileNotFoundError):
            ages.append((time.time() - folder.stat().st_mtime, folder))
    for place, (age, folder) in enumerate(sorted(ages)):
        is_surplus = place >= settings.screen_keep and age > _SPARED_SECONDS
        if is_surplus or age > settings.screen_keep_days * _DAY_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
