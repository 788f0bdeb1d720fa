"""The user's names, corrections, translations and remembered voices, which lie over transcripts and subtitles."""

from seehear.speech.edits.db import count_edits, forget_edits
from seehear.speech.edits.overlay import apply_edits, correct_cues, edit_track, list_translations

__all__ = [
    "apply_edits",
    "correct_cues",
    "count_edits",
    "edit_track",
    "forget_edits",
    "list_translations",
]
