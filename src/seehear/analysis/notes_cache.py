"""The notes on finished parts, kept so that a stopped call goes on where it was."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from seehear.analysis.prompts import PartNote
from seehear.analysis.record import VideoAnalysis
from seehear.context import current_settings
from seehear.files import write_atomically
from seehear.store.cache_folders import media_folder
from seehear.timecode import Span


@dataclass(frozen=True)
class _StoredNotes:
    notes: list[PartNote]
    frame_times: list[float]
    used_sheet: bool
    sent_speech: bool


_PAGE = TypeAdapter(_StoredNotes)


class NotesCache:
    def __init__(self, media_key: str, question: str, analysis: VideoAnalysis) -> None:
        settings = current_settings()
        viewing = (settings.vision_route, settings.vision_frames, settings.vision_long_edge)
        self._subject = (analysis.address, analysis.model, question, *viewing)
        self._media_key, self._analysis = media_key, analysis
        self._times_before: set[float] = set()

    def load(self, part: Span) -> bool:
        """Add what is stored of a part to the analysis. False if nothing is."""
        analysis = self._analysis
        self._times_before = set(analysis.frame_times)
        try:
            page = _PAGE.validate_json(self._path(part).read_bytes())
        except (OSError, ValidationError):
            return False
        analysis.notes += page.notes
        analysis.frame_times |= set(page.frame_times)
        analysis.used_sheet |= page.used_sheet
        analysis.sent_speech |= page.sent_speech
        return True

    def add(self, part: Span, notes: list[PartNote]) -> None:
        """Add the notes on a part that could not be recalled."""
        analysis = self._analysis
        analysis.notes += notes
        # Notes made without the speech would hide that gap from a later call.
        if "transcript" not in analysis.missing:
            times = sorted(analysis.frame_times - self._times_before)
            page = _StoredNotes(notes, times, analysis.used_sheet, analysis.sent_speech)
            write_atomically(self._path(part), _PAGE.dump_json(page))

    def _path(self, part: Span) -> Path:
        name = hashlib.sha256(ascii((*self._subject, part)).encode()).hexdigest()[:24]
        return media_folder(self._media_key) / "notes-v1" / f"{name}.json"
