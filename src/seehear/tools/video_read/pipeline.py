"""Everything in a medium, gathered part by part. One part's failure never loses the others."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.files import NO_ROOM, write_atomically
from seehear.frames.selection import FrameSelection, select_frames
from seehear.frames.stills import describe_damage, save_sheet
from seehear.geometry import Rect
from seehear.media.subtitles import Cue
from seehear.ocr.differences import LineChanges, diff_lines
from seehear.ocr.doubts import PictureText
from seehear.operations import call_text
from seehear.result import MissingPart
from seehear.sources.resolution import Source
from seehear.sources.subtitles import TRANSLATION, Subtitles, Track, subtitles_of
from seehear.speech.edits import edit_track, list_translations
from seehear.speech.edits.outlines import load_outline
from seehear.speech.edits.records import Outline
from seehear.speech.transcript import Transcript
from seehear.store.cache import CacheEntry
from seehear.store.exports import record_export
from seehear.store.identity import lasting_id
from seehear.timecode import Span
from seehear.tools.video_read.options import ReadOptions

Part = Literal["subtitles", "frames", "text", "pictured", "transcript"]

_BAD_INPUT = (ErrorCode.UNKNOWN_LANGUAGE, ErrorCode.UNKNOWN_MODEL, ErrorCode.NO_AUDIO_TRACK)


@dataclass
class MediaContents:
    """What is known so far.

    Attributes:
        pending: The parts that are still to come or still growing.
        subtitle_box: Where burnt-in subtitles stand, which the search for cuts or changes left aside.
        cues: Those of every track, shown or not.
        texts: The on-screen text of the first few frames, and in the end of all.
    """

    source: Source
    options: ReadOptions
    span: Span
    pending: list[Part]
    outline: Outline = field(default_factory=Outline)
    subtitles: Subtitles = field(default_factory=Subtitles)
    selection: FrameSelection = field(default_factory=FrameSelection)
    sheet: Path | None = None
    subtitle_box: Rect | None = None
    cues: list[Cue] = field(default_factory=list)
    texts: list[PictureText] = field(default_factory=list)
    transcript: Transcript | None = None
    srt: Path | None = None
    problems: list[MissingPart] = field(default_factory=list)

    @property
    def missing(self) -> list[MissingPart]:
        return list(dict.fromkeys([*self.problems, *(self.transcript.missing if self.transcript else ())]))

    @property
    def timeline_track(self) -> Track | None:
        """The subtitles that take the transcript's place in the timeline, where there is none."""
        if not self.options.timeline or self.transcript or "transcript" in self.pending:
            return None
        return next(iter(self.subtitles.speech_tracks), None)

    def diff_texts(self) -> list[LineChanges]:
        """Return how the text of each frame differs from that of the one before."""
        return [
            diff_lines(*pair) for pair in pairwise(read.text.splitlines() for read in [PictureText(""), *self.texts])
        ]


OnPartial = Callable[[MediaContents], object]


def read_medium(source: Source, options: ReadOptions, on_partial: OnPartial) -> MediaContents:
    """Gather each part that is asked for, the quick ones first, so that a call that runs out of time has them."""
    info = source.info
    span = options.request_frames(source).span
    options.check_audio_track(source)
    has_frames = info.video is not None and options.frames > 0
    has_speech = info.audio is not None and options.transcript
    wants_burnt_in = info.video is not None and options.burnt_in != "off" and (options.subtitles or has_speech)
    steps: dict[Part, tuple[bool, Callable[[MediaContents, OnPartial], None]]] = {
        "subtitles": (options.subtitles, _add_subtitles),
        "frames": (has_frames or (info.video is not None and options.mode != "even"), _add_frames),
        "text": (has_frames and options.ocr, _add_texts),
        # They take minutes for a film, so the frames go first.
        "pictured": (wants_burnt_in, _add_pictured_subtitles),
        "transcript": (has_speech, _add_transcript),
    }
    contents = MediaContents(
        source, options, span, [part for part, (wanted, _) in steps.items() if wanted], load_outline(source.key)
    )
    if info.damage:
        contents.problems.append(MissingPart("end", info.damage))
    while contents.pending:
        on_partial(contents)
        with _report_failure(contents, contents.pending[0]):
            steps[contents.pending[0]][1](contents, on_partial)
        del contents.pending[0]
    tracks = [_note_gaps(contents, track) for track in contents.subtitles.tracks]
    contents.subtitles = replace(contents.subtitles, tracks=tracks)
    if contents.sheet and not contents.sheet.exists():
        # The user has deleted the cache by hand during a long transcription.
        with _report_failure(contents, "frames"):
            _add_frames(contents, lambda _: None)
    if has_frames and not contents.selection.frames and info.audio is None and contents.selection.damaged:
        raise SeehearError(
            ErrorCode.DAMAGED_MEDIA, f"No frame of {source.location} can be decoded there. It is damaged."
        )
    return contents


@contextmanager
def _report_failure(contents: MediaContents, part: Part) -> Iterator[None]:
    name = "subtitles" if part == "pictured" else part
    try:
        yield
    except SeehearError as error:
        if error.code in _BAD_INPUT:
            raise
        contents.problems.append(MissingPart(name, error.message))
    except OSError as error:
        # A read-only disk stops every part alike, and is reported once for the call.
        if error.errno not in NO_ROOM:
            raise
        what = "srt" if part == "transcript" and contents.transcript else name
        contents.problems.append(MissingPart(what, "The disk is full. Free some space and call again."))
    except Exception as error:
        logging.getLogger(__name__).exception("Reading the %s of %s failed", part, contents.source.location)
        contents.problems.append(MissingPart(name, f"An unexpected {type(error).__name__} stopped it: {error}"))


def _add_subtitles(contents: MediaContents, _: OnPartial) -> None:
    found = subtitles_of(contents.source)
    _show_subtitles(contents, found)
    if found.bitmap_tracks and "pictured" not in contents.pending:
        contents.pending.insert(len(contents.pending) - ("transcript" in contents.pending), "pictured")


def _add_pictured_subtitles(contents: MediaContents, on_partial: OnPartial) -> None:
    """Read the subtitles that take OCR. The transcript needs the burnt-in ones even where they are not shown."""
    from seehear.burnt_in.pipeline import add_burnt_in
    from seehear.ocr.subtitles import read_all_subtitles

    def show(found: Subtitles) -> None:
        contents.cues = [cue for track in found.tracks for cue in track.cues]
        if contents.options.subtitles:
            _show_subtitles(contents, found)
            on_partial(contents)

    source = contents.source
    others = read_all_subtitles(source, contents.span) if contents.options.subtitles else subtitles_of(source)
    show(add_burnt_in(source, others, contents.span, contents.options.burnt_in, show))


def _show_subtitles(contents: MediaContents, found: Subtitles) -> None:
    tracks = [_correct_and_trim(contents, track) for track in (*found.tracks, *list_translations(contents.source.key))]
    contents.subtitles = Subtitles(tracks, [track for track in found.skipped if not track.faulty])
    contents.problems += [MissingPart("subtitles", fault) for fault in found.faults]


def _note_gaps(contents: MediaContents, track: Track) -> Track:
    if track.origin != TRANSLATION:
        return track
    from seehear.export.translation import describe_gaps

    gaps = describe_gaps(contents.source, track.language or "", contents.span)
    listing = call_text("transcript_edit", action="cues", path=contents.source.location, language=track.language)
    return replace(track, note=f"{gaps} To list them: {listing}") if gaps else track


def _correct_and_trim(contents: MediaContents, track: Track) -> Track:
    span = contents.span
    # Without an end, subtitles that outlast the medium still count.
    to_end = contents.options.end is None
    cues = edit_track(contents.source.key, track).cues
    begun = [cue for cue in cues if cue.end > span.start or cue.start >= span.start]
    return replace(track, cues=[cue for cue in begun if to_end or cue.start < span.end])


def _add_frames(contents: MediaContents, on_partial: OnPartial) -> None:
    source = contents.source
    request = contents.options.request_frames(source)
    if request.mode != "even":
        from seehear.burnt_in.pipeline import locate_subtitles

        contents.subtitle_box = locate_subtitles(source, contents.options.burnt_in)
        request = replace(request, ignore=(*request.ignore, *filter(None, [contents.subtitle_box])))

    def show(selection: FrameSelection) -> None:
        contents.selection = selection
        if selection.frames:
            contents.sheet = selection.frames[0].path if source.info.is_still else save_sheet(source, selection.frames)

    def show_scan(found: FrameSelection) -> None:
        # Evenly spaced frames stand in until a long scan is done.
        if not contents.selection.frames:
            show(select_frames(source, replace(request, mode="even", ignore=())))
        contents.selection = replace(contents.selection, cuts=found.cuts, changes=found.changes)
        on_partial(contents)

    show(select_frames(source, request, show_scan if current_call().on_partial else None))
    if contents.selection.damaged:
        contents.problems.append(MissingPart("frames", describe_damage(contents.selection.damaged)))


def _add_texts(contents: MediaContents, on_partial: OnPartial) -> None:
    from seehear.ocr.pipeline import read_frames

    def show(texts: list[PictureText]) -> None:
        contents.texts = texts
        on_partial(contents)

    ignore = contents.options.request_frames(contents.source).ignore
    times = [frame.time for frame in contents.selection.frames]
    contents.texts = read_frames(contents.source, times, show, ignore=ignore)


def _add_transcript(contents: MediaContents, on_partial: OnPartial) -> None:
    from seehear.burnt_in.cues import drop_subtitle_rows
    from seehear.ocr.vocabulary import pick_terms
    from seehear.speech.pipeline import transcribe

    def show(transcript: Transcript) -> None:
        contents.transcript = transcript
        on_partial(contents)

    source = contents.source
    options = contents.options
    screens = zip(contents.selection.frames, contents.texts, strict=False)
    try:
        contents.transcript = transcribe(
            source,
            contents.span,
            language=options.language,
            speakers=options.speakers,
            diarize=options.diarize,
            model=options.model,
            vocabulary=options.vocabulary or (),
            screen_terms=pick_terms(
                drop_subtitle_rows(read.text, frame.time, contents.cues) for frame, read in screens
            ),
            audio_track=options.audio_track,
            verbatim=options.verbatim,
            burnt_in=options.burnt_in != "off",
            on_partial=show,
        )
    finally:
        if contents.transcript and not contents.transcript.covered:
            contents.transcript = None
    if transcript := contents.transcript:
        place = CacheEntry(
            source.key,
            Path,
            "srt",
            contents.span,
            transcript.variant,
            options.speakers,
            options.diarize,
            options.verbatim,
            transcript.is_reworded,
        )
        contents.srt = _write_srt(source.key, place.folder / f"transcript_{place.name}.srt", transcript)
        record_export(contents.srt, [lasting_id(source.key)])


def _write_srt(key: str, path: Path, transcript: Transcript) -> Path:
    """Write the subtitles unless the file holds them already. An edit changes them, but a further page does not."""
    from seehear.export.subtitles import transcript_srt

    said = [
        (line.start, line.end, line.speaker, line.text, [(word.start, word.end) for word in line.words])
        for line in transcript.lines
    ]
    written = CacheEntry(key, Path, path.name, transcript.span, said)
    return written.load() or written.save(write_atomically(path, transcript_srt(transcript)), [path])
