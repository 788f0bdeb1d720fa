"""What an analysis has sent and learnt. Its notes are cached, so that a stopped call goes on where it was."""

import logging
from dataclasses import dataclass, field
from typing import Literal

from seehear.analysis.prompts import PartNote
from seehear.context import current_settings
from seehear.store.cache import CacheEntry
from seehear.timecode import Span


@dataclass
class VideoAnalysis:
    """The record of one question, which grows as the work goes on. `answer` is empty until the end."""

    span: Span
    address: str
    is_local: bool
    model: str
    route: Literal["frames", "video"] = "frames"
    answer: str = ""
    notes: list[PartNote] = field(default_factory=list)
    frame_times: set[float] = field(default_factory=set)
    matching_times: list[float] = field(default_factory=list)
    """The moments that look most like the question, the best first."""
    video_bytes: int = 0
    """The size of the video that was sent, even if it was then refused."""
    used_sheet: bool = False
    sent_speech: bool = False
    requests: int = 0
    fallbacks: list[str] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)

    def note_fallback(self, sentence: str) -> None:
        if sentence not in self.fallbacks:
            logging.getLogger(__name__).debug(sentence)
            self.fallbacks.append(sentence)


@dataclass(frozen=True)
class _StoredNotes:
    notes: list[PartNote]
    frame_times: list[float]
    used_sheet: bool
    sent_speech: bool


class NotesCache:
    """The stored notes on one question, part by part."""

    def __init__(self, media_key: str, question: str, analysis: VideoAnalysis) -> None:
        settings = current_settings()
        viewing = (settings.vision_route, settings.vision_frames, settings.vision_long_edge)
        self._subject = (analysis.address, analysis.model, question, *viewing, *sorted(analysis.matching_times))
        self._media_key = media_key
        self._analysis = analysis
        self._times_before: set[float] = set()

    def load(self, part: Span) -> bool:
        """Add what is stored of a part to the analysis. Return False if nothing is."""
        analysis = self._analysis
        self._times_before = set(analysis.frame_times)
        if (stored := self._find_entry(part).load()) is None:
            return False
        analysis.notes += stored.notes
        analysis.frame_times |= set(stored.frame_times)
        analysis.used_sheet |= stored.used_sheet
        analysis.sent_speech |= stored.sent_speech
        return True

    def add(self, part: Span, notes: list[PartNote]) -> None:
        """Add the notes on a part that was not stored, and store them."""
        analysis = self._analysis
        analysis.notes += notes
        # Notes made without the speech would hide that gap from a later call.
        if "transcript" not in analysis.missing:
            times = sorted(analysis.frame_times - self._times_before)
            self._find_entry(part).save(_StoredNotes(notes, times, analysis.used_sheet, analysis.sent_speech))

    def _find_entry(self, part: Span) -> CacheEntry[_StoredNotes]:
        return CacheEntry(self._media_key, _StoredNotes, "vision notes", *self._subject, part)
