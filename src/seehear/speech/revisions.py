"""What has been transcribed and edited. Every listing asks, so nothing here is slow to load."""

import zlib
from dataclasses import dataclass

from seehear.store.database import connect


@dataclass(frozen=True)
class TranscribedMedium:
    """One content of a medium, and where it was last read."""

    key: str
    location: str
    title: str
    duration: float
    revision: int = 0
    """Changes whenever its words, its labels or the voices that fit them do."""
    latest: str = ""
    """The variant of its transcript that was read last."""
    indexed: str = ""
    """The variant that it was indexed with on purpose, if any."""


def transcribed_media(key: str | None = None) -> list[TranscribedMedium]:
    """Return the present contents that have any stored words, or the content with `key`."""
    return select_media("key = ?", key) if key else select_media("NOT is_superseded ORDER BY location")


def select_media(clause: str, *values: str) -> list[TranscribedMedium]:
    """Return the contents with stored words that meet an SQL `clause`."""
    with connect() as database:
        rows = database.execute(
            f"""SELECT key, location, title, duration, revision, latest, indexed FROM media
            WHERE EXISTS (SELECT 1 FROM speech_layout WHERE key = media.key) AND {clause}""",
            values,
        )
        return [TranscribedMedium(*row) for row in rows]


def edit_revisions() -> dict[str, str]:
    """Return for each medium with edits, by its lasting id, a value that changes whenever they do."""
    with connect() as database:
        rows = database.execute("SELECT medium, group_concat(id) FROM edits WHERE NOT undone GROUP BY medium")
        return {medium: str(zlib.crc32(ids.encode())) for medium, ids in rows}
