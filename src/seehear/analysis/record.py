"""What an analysis has sent, and what it has learnt."""

import logging
from dataclasses import dataclass, field
from typing import Literal

from seehear.analysis.prompts import PartNote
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
