"""Gathering what notes hold: the outline, each slide with its text, and the words said over it."""

from collections.abc import Sequence
from pathlib import Path

from seehear.burnt_in.cues import drop_subtitle_rows
from seehear.burnt_in.pipeline import locate_subtitles
from seehear.errors import ErrorCode, SeehearError
from seehear.export.notes.sections import Notes, Slide, arrange_sections
from seehear.export.request import Export
from seehear.export.texts import shows_speakers
from seehear.export.translation import read_languages
from seehear.frames.regions import clip_ignored
from seehear.frames.shots import Shot, find_shots
from seehear.frames.stills import describe_damage, require_video, save_frames
from seehear.locations import is_url
from seehear.ocr.pipeline import read_frames
from seehear.ocr.vocabulary import pick_terms
from seehear.result import MissingPart
from seehear.speech.edits.outlines import chapters_of, load_outline
from seehear.speech.transcript import Line
from seehear.timecode import Span

_PICTURE_WIDTH = 1280


def gather_notes(export: Export) -> Notes:
    """Return notes with whatever can be had: without on-screen text or words they are partial."""
    source = export.source
    request = export.request
    report = export.report
    span = report.span
    shots = _find_shots(export) if source.info.video and request.slides else []
    pictures = _save_pictures(export, shots)
    texts = _read_screens(export, shots) if shots else []
    lines = _read_speech(export, texts, required=not shots)
    slides = [Slide(picture, text, shot.spans) for shot, picture, text in zip(shots, pictures, texts, strict=True)]
    named = shows_speakers(lines, request.labels)
    speakers = ", ".join(dict.fromkeys(line.speaker for line in lines if named))
    name = source.location if is_url(source.location) else Path(source.location).name
    report.slides = len(shots)
    return Notes(
        title=source.info.title or source.title,
        location=source.location,
        facts=" · ".join(filter(None, (name, "" if source.info.is_still else str(span), speakers))),
        # The summary tells of parts that an excerpt was meant to leave out.
        summary=load_outline(source.key).summary if span == Span(0, source.info.duration) else "",
        sections=arrange_sections(lines, slides, chapters_of(source), span),
        shows_speakers=named,
    )


def _find_shots(export: Export) -> list[Shot]:
    source = export.source
    ignore = export.request.ignore
    if source.info.is_still:
        return [Shot(0.0, (export.report.span,))]
    ignored = filter(None, (ignore and clip_ignored(ignore, require_video(source)), locate_subtitles(source)))
    found = find_shots(source, export.report.span, ignore=list(ignored))
    if found.damaged:
        export.report.missing.append(MissingPart("frames", describe_damage(found.damaged)))
    return found.shots


def _save_pictures(export: Export, shots: Sequence[Shot]) -> list[Path | None]:
    if not shots:
        return []
    stills = save_frames(export.source, [shot.time for shot in shots], export.request.width or _PICTURE_WIDTH)
    return [frame.path if frame else None for frame in stills.frames]


def _read_screens(export: Export, shots: Sequence[Shot]) -> list[str]:
    ignored = [export.request.ignore] if export.request.ignore else []
    try:
        texts = read_frames(export.source, [shot.time for shot in shots], ignore=ignored)
        cues = export.word_sources.read_burnt_in(export.report.span)
        return [drop_subtitle_rows(read.text, shot.time, cues) for shot, read in zip(shots, texts, strict=True)]
    except SeehearError as error:
        export.report.missing.append(MissingPart("text", error.message))
        return [""] * len(shots)


def _read_speech(export: Export, screen_texts: Sequence[str], *, required: bool) -> Sequence[Line]:
    """Return the words. If they have yet to be transcribed, the slides teach the engine their jargon."""
    sources = export.word_sources
    span = export.report.span
    if not required and not sources.allows_speech and not sources.load_subtitles():
        return []
    try:
        spoken = read_languages(sources, span, vocabulary=pick_terms(screen_texts)).within(span)
    except SeehearError as error:
        if required:
            raise
        export.report.missing.append(MissingPart("transcript", error.message))
        return []
    if required and not spoken.lines:
        raise SeehearError(ErrorCode.NO_SPEECH, f"No words were found in {export.source.location} in {span}.")
    export.report.origin = spoken.origin if spoken.lines else None
    export.report.missing += spoken.missing
    return spoken.lines
