"""Exporting a medium's words as subtitles or as a transcript."""

from dataclasses import replace

from seehear.errors import ErrorCode, SeehearError
from seehear.export.request import CUE_FORMATS, Export
from seehear.export.subtitles import cues_from_speech, cues_from_subtitles, format_srt, format_vtt
from seehear.export.transcripts import format_json, format_text
from seehear.export.words import SpokenText
from seehear.media.subtitles import Cue


def export_text(export: Export) -> None:
    request = export.request
    report = export.report
    if request.format in CUE_FORMATS:
        cues = make_cues(export, read_words(export))
        text = format_srt(cues) if request.format == "srt" else format_vtt(cues)
    elif request.format == "txt":
        spoken = read_words(export)
        text = format_text(spoken.lines, request.labels if spoken.transcript else False)
    else:
        text = format_json(read_words(export), export.source.title, report.span)
    export.deliver([text])


def read_words(export: Export, *, subtitles_first: bool = False) -> SpokenText:
    """Return the words of an export's range, or raise `no_speech`."""
    span = export.report.span
    spoken = export.word_sources.read(span, subtitles_first=subtitles_first).within(span)
    if not spoken.lines:
        raise SeehearError(
            ErrorCode.NO_SPEECH, f"No words were found in {spoken.origin} of {export.source.location} in {span}."
        )
    export.report.origin = spoken.origin
    export.report.missing += spoken.missing
    return spoken


def make_cues(export: Export, spoken: SpokenText) -> list[Cue]:
    """Cut words into cues that count from the start of the export's range, as a clip of that range does."""
    span = export.report.span
    if spoken.transcript:
        cues = cues_from_speech(spoken.lines, span.end, labels=export.request.labels)
    else:
        cues = cues_from_subtitles(spoken.lines, span.end)
    export.report.cues = len(cues)
    return [replace(cue, start=max(cue.start - span.start, 0), end=cue.end - span.start) for cue in cues]
