"""The library: the words and pictures of media, kept so that they can be searched. Nothing here loads a model."""

from seehear.search.db.library import media_with_key
from seehear.search.db.rows import EvidenceLine, EvidenceTrack, Medium
from seehear.search.library.catalogue import known_media, set_title, states_of, stored_lines
from seehear.search.library.forgetting import Forgotten, forget, uploads_root
from seehear.search.library.selection import Selection

__all__ = [
    "EvidenceLine",
    "EvidenceTrack",
    "Forgotten",
    "Medium",
    "Selection",
    "forget",
    "known_media",
    "media_with_key",
    "set_title",
    "states_of",
    "stored_lines",
    "uploads_root",
]
