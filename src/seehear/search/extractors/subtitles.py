"""Subtitles: every track inside a medium or in its picture, and every file beside it."""

from collections.abc import Mapping, Sequence

from seehear.media.subtitles import Cue
from seehear.search.db.rows import SUBTITLES, EvidenceLine
from seehear.search.extractors.interface import Evidence, IndexOptions
from seehear.sources.resolution import Source
from seehear.sources.subtitles import BURNT_IN


class SubtitleExtractor:
    kind = SUBTITLES
    version = 3
    is_default = True

    def applies_to(self, source: Source, found: Mapping[str, Evidence]) -> bool:
        return not source.info.is_still

    def extract(self, source: Source, options: IndexOptions, found: Mapping[str, Evidence]) -> Evidence:
        from seehear.burnt_in.pipeline import add_burnt_in
        from seehear.ocr.subtitles import read_all_subtitles

        subtitles = add_burnt_in(source, read_all_subtitles(source))
        tracks = subtitles.ranked_tracks
        return Evidence(
            make_subtitle_lines([track.cues for track in tracks]),
            labels=[BURNT_IN if track.origin == BURNT_IN else track.language or track.title or "" for track in tracks],
            stands_for_speech=bool(subtitles.speech_tracks),
            note=" ".join(subtitles.faults),
        )


def make_subtitle_lines(tracks: Sequence[Sequence[Cue]]) -> list[EvidenceLine]:
    return [
        EvidenceLine(cue.start, cue.end, cue.text, SUBTITLES, track=number)
        for number, cues in enumerate(tracks)
        for cue in cues
    ]
