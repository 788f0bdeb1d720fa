"""Subtitles that can be published as they are."""

from seehear.export.subtitles.cues import cues_from_speech, cues_from_subtitles
from seehear.export.subtitles.formats import format_srt, format_vtt
from seehear.speech.transcript import Transcript

__all__ = ["cues_from_speech", "cues_from_subtitles", "format_srt", "format_vtt", "transcript_srt"]


def transcript_srt(transcript: Transcript) -> str:
    """Return a transcript as an SRT file on the medium's own timeline."""
    end = max([transcript.span.end, *(line.end for line in transcript.lines)])
    return format_srt(cues_from_speech(transcript.lines, end))
