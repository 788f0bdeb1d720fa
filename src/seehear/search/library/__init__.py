"""The library: the words of media, kept so that they can be searched."""

from seehear.search.db.rows import EvidenceLine, Medium
from seehear.search.library.catalogue import forget, known_media, stored_lines

__all__ = ["EvidenceLine", "Medium", "forget", "known_media", "stored_lines"]
