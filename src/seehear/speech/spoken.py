"""What is said in a medium, by the cheapest way."""

from seehear.media.subtitles import Cue
from seehear.sources.resolution import Source
from seehear.sources.subtitles import subtitles_of
from seehear.speech.edits import correct_cues
from seehear.timecode import Span


def said_in(source: Source, span: Span) -> list[Cue]:
    """Return the cues of the fullest subtitles or, without any, the lines of the transcript."""
    if tracks := subtitles_of(source).speech_tracks:
        return [
            cue for cue in correct_cues(source.key, tracks[0].cues) if cue.start < span.end and cue.end > span.start
        ]
    if source.info.audio is None:
        return []
    from seehear.speech.pipeline import transcribe

    return [Cue(line.start, line.end, line.text) for line in transcribe(source, span).lines]
