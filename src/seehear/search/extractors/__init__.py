"""The kinds of evidence that the library holds. A new kind is a module here, and a line in `EXTRACTORS`."""

from seehear.search.extractors.interface import Evidence, Extractor, IndexOptions
from seehear.search.extractors.screen_text import ScreenTextExtractor
from seehear.search.extractors.speech import SpeechExtractor
from seehear.search.extractors.subtitles import SubtitleExtractor
from seehear.search.extractors.visual import VisualExtractor

__all__ = ["EXTRACTORS", "Evidence", "Extractor", "IndexOptions"]

EXTRACTORS: list[Extractor] = [
    SubtitleExtractor(),
    ScreenTextExtractor(),
    SpeechExtractor(),
    VisualExtractor(),
]
"""In the order in which they run: subtitles may stand for the speech, and the screen teaches it names."""
