"""Subtitles that can be published as they are, as SRT and WebVTT."""

import html
from collections.abc import Iterable

from seehear.export.subtitles.cues import cues_from_speech, cues_from_subtitles
from seehear.media.subtitles import Cue
from seehear.speech.transcript import Transcript

__all__ = ["cues_from_speech", "cues_from_subtitles", "format_srt", "format_vtt", "transcript_srt"]


def transcript_srt(transcript: Transcript) -> str:
    """Return a transcript as an SRT file on the source's own timeline."""
    end = max([transcript.span.end, *(line.end for line in transcript.lines)])
    return format_srt(cues_from_speech(transcript.lines, end))


def format_srt(cues: Iterable[Cue]) -> str:
    # SRT has no escapes, and readers take a line with an arrow for the next timing.
    return "".join(
        f"{number}\n{_format_timing(cue, ',')}\n{cue.text.replace('-->', '–>')}\n\n"
        for number, cue in enumerate(cues, 1)
    )


def format_vtt(cues: Iterable[Cue]) -> str:
    return "WEBVTT\n\n" + "".join(f"{_format_timing(cue, '.')}\n{html.escape(cue.text, False)}\n\n" for cue in cues)


def _format_timing(cue: Cue, decimal_mark: str) -> str:
    return " --> ".join(_format_time(seconds, decimal_mark) for seconds in (cue.start, cue.end))


def _format_time(seconds: float, decimal_mark: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{milliseconds:03}"
