"""How much is stored, and clearing it."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass

from seehear.context import current_settings
from seehear.search.db import library as store
from seehear.search.db.rows import Medium
from seehear.search.library.catalogue import keep_visible, known_media
from seehear.search.library.forgetting import erase, uploads_root
from seehear.search.library.intake import SITE_KEY_PREFIX
from seehear.settings import cache_dir
from seehear.sources.readers import prune_readers
from seehear.speech.db import list_keys
from seehear.speech.edits import count_edits, forget_edits
from seehear.store.cache_folders import folder_bytes
from seehear.store.database import database_path
from seehear.store.identity import forget_files, lasting_id

_DAY_SECONDS = 24 * 3600


@dataclass(frozen=True)
class StorageStats:
    library: list[Medium]
    from_sites: list[Medium]
    database_bytes: int
    cache_bytes: int

    @property
    def total_bytes(self) -> int:
        return self.database_bytes + self.cache_bytes


def measure_storage() -> StorageStats:
    expire_site_media()
    return StorageStats(known_media(), keep_visible(_list_site_media()), _measure_database(), folder_bytes(cache_dir()))


def measure_bytes() -> int:
    """Return the space that clearing could free. It works on a full disk, and where the database is damaged."""
    return _measure_database() + folder_bytes(cache_dir()) + folder_bytes(uploads_root())


def expire_site_media() -> None:
    oldest = time.time() - current_settings().search_cache_days * _DAY_SECONDS
    expired = [medium for medium in _list_site_media() if medium.stored_at < oldest]
    erase(expired, {medium.key for medium in expired})


def clear_site_words() -> None:
    """Delete the words of the videos that site searches found, and the paths of files of which nothing is stored."""
    keys = list_keys()
    in_use = {*map(lasting_id, keys), *(lasting_id(medium.key) for medium in store.list_media()), *count_edits()}
    forget_files(lambda _, key: lasting_id(key) not in in_use)
    _erase_and_compact(_list_site_media(), {key for key in keys if key.startswith(SITE_KEY_PREFIX)})


def clear_library() -> None:
    """Forget every medium: its words, pictures, transcripts, names, corrections and uploaded copy."""
    shutil.rmtree(uploads_root(), ignore_errors=True)
    forget_edits(None)
    forget_files(lambda *_: True)
    media = store.list_media()
    _erase_and_compact(media, {medium.key for medium in media} | list_keys())


def _erase_and_compact(media: Sequence[Medium], keys: set[str]) -> None:
    erase(media, keys)
    prune_readers()
    store.compact()


def _list_site_media() -> list[Medium]:
    return [medium for medium in store.list_media() if medium.added_by == "site"]


def _measure_database() -> int:
    path = database_path()
    return sum(file.stat().st_size for file in (path, path.with_name(f"{path.name}-wal")) if file.exists())
