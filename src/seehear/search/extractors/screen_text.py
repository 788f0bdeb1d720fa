"""The text on a video's screen, or in a screenshot."""

from collections.abc import Mapping

from seehear.search.db.rows import SCREEN, EvidenceLine
from seehear.search.extractors.interface import Evidence, IndexOptions
from seehear.sources.resolution import Source
from seehear.timecode import Span


class ScreenTextExtractor:
    kind = SCREEN
    version = 2
    is_default = False

    def applies_to(self, source: Source, found: Mapping[str, Evidence]) -> bool:
        return source.info.video is not None

    def extract(self, source: Source, options: IndexOptions, found: Mapping[str, Evidence]) -> Evidence:
        from seehear.burnt_in.cues import drop_subtitle_rows
        from seehear.ocr.pipeline import read_screen_text
        from seehear.speech.db import load_burnt_in

        shown = read_screen_text(source, Span(0, source.info.duration))
        cues = load_burnt_in(source.key)
        rest = ((each, drop_subtitle_rows(each.text, each.start, cues)) for each in shown)
        return Evidence([EvidenceLine(each.start, each.end, text, SCREEN) for each, text in rest if text])
