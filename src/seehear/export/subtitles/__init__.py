"""Subtitles that can be published as they are, as SRT, WebVTT and ASS."""

import html
import unicodedata
from collections.abc import Iterable, Sequence

from seehear.export.formats import SubtitleStyle
from seehear.export.subtitles.cues import cues_from_speech, cues_from_subtitles
from seehear.geometry import Size
from seehear.media.subtitles import Cue
from seehear.media.subtitles.escapes import escape_ass, escape_srt
from seehear.speech.transcript import Transcript

__all__ = ["cues_from_speech", "cues_from_subtitles", "format_ass", "format_srt", "format_vtt", "transcript_srt"]


def transcript_srt(transcript: Transcript) -> str:
    """Return a transcript as an SRT file on the source's own timeline."""
    end = max([transcript.span.end, *(line.end for line in transcript.lines)])
    return format_srt(cues_from_speech(transcript.lines, end))


def format_srt(cues: Iterable[Cue]) -> str:
    return "".join(
        f"{number}\n{_format_timing(cue, ',')}\n{escape_srt(cue.text)}\n\n" for number, cue in enumerate(cues, 1)
    )


def format_ass(cues: Sequence[Cue], size: Size, style: SubtitleStyle) -> str:
    """Write white text with a dark outline, for a picture of `size`."""
    import pysubs2

    file = pysubs2.SSAFile()
    file.info.update(PlayResX=str(size[0]), PlayResY=str(size[1]))
    font_size = style.choose_font_size(size)
    file.styles["Default"] = pysubs2.SSAStyle(
        fontsize=font_size,
        outline=round(font_size / 16, 1),
        shadow=0,
        alignment=pysubs2.Alignment[f"{style.position.upper()}_CENTER"],
        marginv=font_size * 2 // 3,
        # Only with this value does libass let a line run from right to left.
        encoding=-1 if {"R", "AL"} & {unicodedata.bidirectional(each) for cue in cues for each in cue.text} else 1,
    )
    file.events = [
        pysubs2.SSAEvent(round(cue.start * 1000), round(cue.end * 1000), escape_ass(cue.text).replace("\n", r"\N"))
        for cue in cues
    ]
    return file.to_string("ass", header_notice="")


def format_vtt(cues: Iterable[Cue]) -> str:
    return "WEBVTT\n\n" + "".join(f"{_format_timing(cue, '.')}\n{html.escape(cue.text, False)}\n\n" for cue in cues)


def _format_timing(cue: Cue, decimal_mark: str) -> str:
    return " --> ".join(_format_time(seconds, decimal_mark) for seconds in (cue.start, cue.end))


def _format_time(seconds: float, decimal_mark: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{milliseconds:03}"
