"""How much is stored, and clearing it."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from seehear.context import current_settings
from seehear.search.db import library as store
from seehear.search.db.rows import Medium
from seehear.search.library.catalogue import SITE_KEY_PREFIX, known_media
from seehear.settings import cache_dir
from seehear.speech.db import forget_transcript, transcribed_media
from seehear.store.cache_folders import clear_cache_folders, folder_bytes
from seehear.store.database import database_path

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


def storage_stats() -> StorageStats:
    expire_site_media()
    library, from_sites, path = known_media(), _site_media(), database_path()
    database_bytes = sum(file.stat().st_size for file in (path, path.with_name(f"{path.name}-wal")) if file.exists())
    return StorageStats(library, from_sites, database_bytes, folder_bytes(cache_dir()))


def expire_site_media() -> None:
    oldest = time.time() - current_settings().search_cache_days * _DAY_SECONDS
    _remove(medium for medium in _site_media() if medium.stored_at < oldest)


def clear_cache(*, library_too: bool) -> None:
    # Files go first, since the database cannot be written on a full disk.
    clear_cache_folders()
    _remove(store.all_media() if library_too else _site_media())
    for transcribed in transcribed_media():
        if library_too or transcribed.key.startswith(SITE_KEY_PREFIX):
            forget_transcript(transcribed.key)
    store.compact()


def _site_media() -> list[Medium]:
    return [medium for medium in store.all_media() if medium.shelf == "site"]


def _remove(media: Iterable[Medium]) -> None:
    for medium in media:
        forget_transcript(medium.key)
        store.delete_media([medium])
