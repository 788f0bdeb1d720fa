"""Everything in a medium, gathered part by part. One part's failure never loses the others."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.frames.selection import FrameRequest, Mode, Selection, select_frames
from seehear.frames.sheets import sheet_of
from seehear.frames.stills import damage_reason
from seehear.result import MissingPart
from seehear.sources.resolution import Source
from seehear.sources.subtitles import Subtitles, subtitles_of
from seehear.speech.transcript import Transcript
from seehear.store.cache import CacheEntry
from seehear.timecode import Span, precise_clock

Part = Literal["subtitles", "frames", "text", "transcript"]

_BAD_INPUT = ("unknown_language", "unknown_model")


@dataclass(frozen=True)
class ReadOptions:
    """`to_end` is set when no end was given, so that subtitles which outlast the medium still count."""

    span: Span
    to_end: bool
    frames: int
    mode: Mode
    width: int
    ocr: bool
    subtitles: bool
    transcript: bool
    language: str
    speakers: int
    diarize: bool
    model: str


@dataclass
class MediaContents:
    """What is known so far. `pending` lists the parts that are still to come or still growing."""

    source: Source
    options: ReadOptions
    pending: list[Part]
    subtitles: Subtitles = field(default_factory=Subtitles)
    picked: Selection = field(default_factory=Selection)
    sheet: Path | None = None
    texts: list[str] = field(default_factory=list)
    transcript: Transcript | None = None
    srt: Path | None = None
    problems: list[MissingPart] = field(default_factory=list)

    @property
    def missing(self) -> list[MissingPart]:
        return list(dict.fromkeys([*self.problems, *(self.transcript.missing if self.transcript else ())]))


OnPartial = Callable[[MediaContents], object]


def read_medium(source: Source, options: ReadOptions, on_partial: OnPartial) -> MediaContents:
    """The quick parts first, so that a call that runs out of time has them."""
    info = source.info
    has_frames = info.video is not None and options.frames > 0
    steps: dict[Part, tuple[bool, Callable[[MediaContents, OnPartial], None]]] = {
        "subtitles": (options.subtitles, _add_subtitles),
        "frames": (has_frames or (info.video is not None and options.mode != "even"), _add_frames),
        "text": (has_frames and options.ocr, _add_texts),
        "transcript": (info.audio is not None and options.transcript, _add_transcript),
    }
    reading = MediaContents(source, options, [part for part, (wanted, _) in steps.items() if wanted])
    if info.claimed_duration:
        claimed, found = precise_clock(info.claimed_duration, 1), precise_clock(info.duration, 1)
        reason = f"The file is cut short: it should last {claimed} but ends at {found}. Copy or download it again."
        reading.problems.append(MissingPart("end", reason))
    while reading.pending:
        on_partial(reading)
        with _reporting_failure(reading, reading.pending[0]):
            steps[reading.pending[0]][1](reading, on_partial)
        del reading.pending[0]
    if reading.sheet and not reading.sheet.exists():
        # Other calls have cleared the cache, or pushed this medium out of it, during a long transcription.
        with _reporting_failure(reading, "frames"):
            _add_frames(reading, lambda _: None)
    if has_frames and not reading.picked.frames and info.audio is None and reading.picked.damaged:
        raise SeehearError("damaged_media", f"No frame of {source.location} can be decoded there. It is damaged.")
    return reading


@contextmanager
def _reporting_failure(reading: MediaContents, part: Part) -> Iterator[None]:
    try:
        yield
    except SeehearError as error:
        if error.code in _BAD_INPUT:
            raise
        reading.problems.append(MissingPart(part, error.message))
    except OSError:
        # A full or read-only disk stops every part alike, and is reported once for the call.
        raise
    except Exception as error:
        logging.getLogger(__name__).exception("Reading the %s of %s failed", part, reading.source.location)
        reading.problems.append(MissingPart(part, f"An unexpected {type(error).__name__} stopped it: {error}"))


def _add_subtitles(reading: MediaContents, _: OnPartial) -> None:
    found, span, to_end = subtitles_of(reading.source), reading.options.span, reading.options.to_end
    tracks = [
        replace(
            track,
            cues=[
                cue
                for cue in track.cues
                if (cue.end > span.start or cue.start >= span.start) and (to_end or cue.start < span.end)
            ],
        )
        for track in found.tracks
    ]
    reading.subtitles = Subtitles(tracks, [track for track in found.skipped if not track.faulty])
    reading.problems += [MissingPart("subtitles", track.reason) for track in found.skipped if track.faulty]


def _add_frames(reading: MediaContents, on_partial: OnPartial) -> None:
    source, options = reading.source, reading.options

    def show(picked: Selection) -> None:
        reading.picked = picked
        if picked.frames:
            reading.sheet = picked.frames[0].path if source.info.is_still else sheet_of(source, picked.frames)

    def show_scan(found: Selection) -> None:
        # Evenly spaced frames stand in until a long scan is done. Only a face with a budget would show them.
        if current_call().on_partial:
            if not reading.picked.frames:
                show(select_frames(source, FrameRequest(options.span, options.frames, "even", options.width)))
            reading.picked = replace(reading.picked, cuts=found.cuts, changes=found.changes)
            on_partial(reading)

    mode = "even" if source.info.is_still else options.mode
    show(select_frames(source, FrameRequest(options.span, options.frames, mode, options.width), show_scan))
    if reading.picked.damaged:
        reading.problems.append(MissingPart("frames", damage_reason(reading.picked.damaged)))


def _add_texts(reading: MediaContents, on_partial: OnPartial) -> None:
    from seehear.ocr.pipeline import read_frames

    def show(texts: list[str]) -> None:
        reading.texts = texts
        on_partial(reading)

    times = [frame.time for frame in reading.picked.frames]
    reading.texts = read_frames(reading.source, times, show)


def _add_transcript(reading: MediaContents, on_partial: OnPartial) -> None:
    from seehear.speech.pipeline import transcribe, write_srt

    def show(transcript: Transcript) -> None:
        reading.transcript = transcript
        on_partial(reading)

    source, options = reading.source, reading.options
    language, speakers, diarize, model = options.language, options.speakers, options.diarize, options.model
    try:
        reading.transcript = transcribe(
            source, options.span, language=language, speakers=speakers, diarize=diarize, model=model, on_partial=show
        )
    finally:
        if reading.transcript and not reading.transcript.covered:
            reading.transcript = None
    if reading.transcript:
        place = CacheEntry(source.key, Path, "srt", options.span, language, speakers, diarize, model)
        reading.srt = write_srt(reading.transcript, place.folder / f"transcript_{place.name}.srt")
