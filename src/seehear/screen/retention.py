"""Deleting old captures and watches, with all that was made from them."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from seehear.context import current_settings
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.notices import pending_notices, take_notices
from seehear.screen.folders import captures_root, watches_root
from seehear.store.cache_folders import delete_media_folder
from seehear.store.identity import forget_files

_DAY_SECONDS = 24 * 3600
# A quick run of screenshots must not push out a capture that is still being taken or read.
_SPARED_SECONDS = 120


def prune_screen_data() -> None:
    """Delete what `screen_keep` and `screen_keep_days` no longer allow. It is cheap, and never raises."""
    with tolerate(SeehearError, OSError):
        for folder, _ in _find_surplus(captures_root(), "cap-*"):
            _forget_derived(folder)
            shutil.rmtree(folder, ignore_errors=True)
        for folder, is_expired in _find_surplus(watches_root(), "watch-*"):
            _delete_watch(folder, is_expired=is_expired)


def _find_surplus(root: Path, pattern: str) -> Iterator[tuple[Path, bool]]:
    """Yield the folders that are too many or too old by their last use, each with whether it is too old."""
    ages = []
    for folder in root.glob(pattern):
        # Another process may be pruning too.
        with tolerate(FileNotFoundError):
            ages.append((time.time() - folder.stat().st_mtime, folder))
    if not ages:
        return
    settings = current_settings()
    for place, (age, folder) in enumerate(sorted(ages)):
        is_expired = age > settings.screen_keep_days * _DAY_SECONDS
        if is_expired or (place >= settings.screen_keep and age > _SPARED_SECONDS):
            yield folder, is_expired


def _delete_watch(folder: Path, *, is_expired: bool) -> None:
    from seehear.jobs.journal import Job

    job = Job(folder)
    is_awaited = not is_expired and any(notice.payload.get("kind") == "change" for notice in pending_notices(job.id))
    if job.ending() and not is_awaited:
        take_notices(job.id)
        _forget_derived(folder)
        job.delete()


def _forget_derived(folder: Path) -> None:
    # Its text is cached under its name. Other tools cache what they make of a frame or the manifest under that file.
    delete_media_folder(folder.name)
    for key in forget_files(lambda location, _: Path(location).parent == folder):
        delete_media_folder(key)
