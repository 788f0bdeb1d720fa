"""Subtitles as plain timed text, from files and from the tracks inside media."""

from seehear.media.subtitles.cues import MAX_SUBTITLE_BYTES, Cue, CueSheet
from seehear.media.subtitles.files import parse_cue_sheet, read_subtitle_file

__all__ = ["MAX_SUBTITLE_BYTES", "Cue", "CueSheet", "parse_cue_sheet", "read_subtitle_file"]
