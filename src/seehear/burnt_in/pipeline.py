"""A video's burnt-in subtitles: whether it has any, and reading them in chunks that resume."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby, pairwise
from statistics import median
from typing import Literal

import numpy as np

from seehear.burnt_in.band import Band, Candidate, propose_bands
from seehear.burnt_in.cues import Reading, build_cues
from seehear.burnt_in.reader import SAMPLES_PER_SECOND, STEADY_SAMPLES, read_band
from seehear.context import current_call, current_settings
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.frames.cells import Grey, find_differing_cells
from seehear.frames.stills import require_video
from seehear.geometry import Rect, scaled_size
from seehear.media.frames import GreyScaler
from seehear.media.subtitles import Cue
from seehear.media.video import TOLERANCE, VideoReader
from seehear.ocr.engine import unload_models
from seehear.sources.resolution import Source
from seehear.sources.subtitles import BURNT_IN, SkippedTrack, Subtitles, Track
from seehear.speech.db import save_burnt_in
from seehear.store.cache import CacheEntry
from seehear.store.slots import model_slot
from seehear.text.writing import HAN, KANA
from seehear.timecode import Span

BurntInMode = Literal["auto", "on", "off"]

_STAGE = "Reading burnt-in subtitles"
_VERSION = 1
_CHUNK_SECONDS = 30
# A line is rarely up for longer. A slide's text is.
_USUAL_LINE_SECONDS = 8.0

_PROBE_FRAMES = 16
_PROBE_SPACING_SECONDS = 0.5
_PROBE_EDGE = 960
# What may be decoded on the way from keyframes to the probe's frames: eight seconds of 720p at 30 frames a second,
# at 4 Mbit/s.
_PROBE_PIXELS = 8 * 30 * 1280 * 720
_PROBE_BYTES = 4_000_000
_CANDIDATES_TRIED = 2
_CHUNKS_TRIED = 3
_CUES_TRIED = 6
_MANY_LINES = 5
_BUSY_SHARE = 0.45

# A new slide changes this share of the rest of the picture, and this many times what changes just after it.
_NEW_SLIDE_SHARE = 0.002
_NEW_SLIDE_CONTRAST = 3
_SLIDE_STEP_SECONDS = 0.3
_THUMBNAIL_WIDTH = 320


@dataclass(frozen=True)
class _FoundBand:
    """A band that holds subtitles. `box` covers the lines that were seen in it, in the video's pixels."""

    band: Band
    box: Rect


def add_burnt_in(
    source: Source,
    others: Subtitles,
    span: Span | None = None,
    mode: BurntInMode | None = None,
    on_partial: Callable[[Subtitles], object] = lambda _: None,
) -> Subtitles:
    """Return a medium's `others` with the track in its picture, as far as `span` goes. None stands for the setting.

    In `auto` mode it is looked for only where no other stands for the speech. Transcripts then take its wording.
    """
    span = span or Span(0, source.info.duration)
    mode = mode or current_settings().burnt_in
    found = others
    cues: list[Cue] = []
    try:
        if (mode == "on" or not others.speech_tracks) and (band := _find_band(source, mode)):
            for cues in _read_cues(source, band.band, span):
                found = replace(others, tracks=[*others.tracks, _build_track(source, cues)]) if cues else others
                on_partial(found)
            save_burnt_in(source.key, span, cues)
        elif mode == "on":
            return replace(found, skipped=[*found.skipped, SkippedTrack(BURNT_IN, "no lines of text were found")])
    except SeehearError as error:
        if error.code not in (ErrorCode.OCR_UNAVAILABLE, ErrorCode.RUNTIME_MISSING):
            raise
        fault = SkippedTrack(BURNT_IN, f"The picture seems to hold subtitles. {error.message}", faulty=True)
        return replace(found, skipped=[*found.skipped, fault])
    return found


def locate_subtitles(source: Source, mode: BurntInMode | None = None) -> Rect | None:
    """Return the box of a video's burnt-in subtitles, if it has any. A change there makes no new slide or scene."""
    with tolerate(SeehearError):
        if found := _find_band(source, mode or current_settings().burnt_in):
            return found.box
    return None


def _build_track(source: Source, cues: list[Cue]) -> Track:
    text = "".join(cue.text for cue in cues)
    han, kana = (len(script.findall(text)) for script in (HAN, KANA))
    return Track(
        language="ja" if 10 * kana > han else "zh" if 10 * han > len(text) else None,
        origin=BURNT_IN,
        cues=cues,
        # They may be a translation, and they name no speakers.
        stands_for_speech=source.info.audio is None,
    )


def _find_band(source: Source, mode: BurntInMode) -> _FoundBand | None:
    """Return the band of a video's subtitles, if it has one. Most videos that have none load no model.

    In `on` mode one line is proof enough, and lines need be neither centred nor low in the picture.
    """
    if mode == "off" or source.info.video is None or source.info.is_still:
        return None
    entry = CacheEntry(source.key, list[_FoundBand], "subtitle band", mode, version=_VERSION)
    if (found := entry.load()) is None:
        band = (mode == "on" and _find_band(source, "auto")) or _search(source, insist=mode == "on")
        found = entry.save([band] if band else [])
    return found[0] if found else None


def _search(source: Source, *, insist: bool) -> _FoundBand | None:
    count = min(math.ceil(source.info.duration / _PROBE_SPACING_SECONDS), _PROBE_FRAMES)
    needed = 1 if insist else 2
    if count < needed or not (frames := _take_probe_frames(source, count, insist=insist)):
        return None
    proposed = propose_bands(frames) + (propose_bands(frames, anywhere=True) if insist else [])
    candidates = sorted((each for each in proposed if len(each.times) >= needed), key=lambda each: -len(each.times))
    return next(filter(None, (_try_band(source, each, insist) for each in candidates[:_CANDIDATES_TRIED])), None)


def _take_probe_frames(source: Source, count: int, *, insist: bool) -> dict[float, Grey]:
    """Return frames from all over the video, each as near its place as a little decoding reaches, or `insist` on it."""
    size = require_video(source)
    rate = (source.info.video and source.info.video.frame_rate) or 30
    seconds = min(
        _PROBE_PIXELS / (math.prod(size) * rate), _PROBE_BYTES * source.info.duration / source.path.stat().st_size
    )
    with VideoReader(source.path, _report_progress, rough=True) as reader:
        places = [reader.locate(source.info.duration * (n + 0.5) / count) for n in range(count)]
        groups = [list(group) for _, group in groupby(places, lambda place: place.keyframe)]
        reach = math.inf if insist else seconds / len(groups)
        targets = []
        for group in groups:
            keyframe = max(group[0].keyframe, 0)
            shrink = min(reach / max(group[-1].asked - keyframe, TOLERANCE), 1)
            targets += [reader.locate(keyframe + shrink * (place.asked - keyframe)) for place in group]
        scaler = GreyScaler(reader, scaled_size(size, _PROBE_EDGE * size[0] // max(size)))
        return {decoded.time: np.asarray(scaler.scale(decoded)) for _, decoded in reader.decode(targets)}


def _try_band(source: Source, candidate: Candidate, insist: bool) -> _FoundBand | None:
    """Read the chunks in which the candidate showed lines, until they prove to be subtitles."""
    size = require_video(source)
    band = candidate.band.scaled(size)
    chunks = Counter(int(time // _CHUNK_SECONDS) for time in candidate.times).most_common(_CHUNKS_TRIED)
    for chunk, _ in chunks:
        readings = _read_chunk(source, band, chunk, _report_progress)
        seconds = min(source.info.duration - chunk * _CHUNK_SECONDS, _CHUNK_SECONDS)
        cues = build_cues(readings)
        if cues and (insist or (_keep_pace_with_speech(cues, seconds) and _change_alone(source, band, cues))):
            lines = Rect.around(line.area for reading in readings for line in reading.lines)
            return _FoundBand(band, Rect(0, lines.y, size[0], lines.height))
    return None


def _keep_pace_with_speech(cues: list[Cue], seconds: float) -> bool:
    """Return whether cues are brief words that are many or fill the time, unlike titles, a clock or an app's toasts."""
    wordings = len({"".join(filter(str.isalpha, cue.text)) for cue in cues})
    lengths = [cue.end - cue.start for cue in cues]
    is_busy = wordings >= _MANY_LINES or (wordings > 1 and sum(lengths) >= _BUSY_SHARE * seconds)
    return is_busy and median(lengths) <= _USUAL_LINE_SECONDS


def _change_alone(source: Source, band: Band, cues: list[Cue]) -> bool:
    """Return whether any of the first cues comes without a new slide."""
    size = scaled_size(band.size, _THUMBNAIL_WIDTH)
    with VideoReader(source.path, _report_progress) as reader:
        scaler = GreyScaler(reader, size)
        for cue in cues[1 : _CUES_TRIED + 1]:
            targets = [reader.locate(cue.start + steps * _SLIDE_STEP_SECONDS) for steps in (-0.5, 0.5, 1.5)]
            frames = [np.array(scaler.scale(decoded)) for _, decoded in reader.decode(targets)]
            for frame in frames:
                frame[band.scaled(size).area.slices] = 0
            shares = [find_differing_cells(*pair).mean() for pair in pairwise(frames)]
            if shares and shares[0] <= _NEW_SLIDE_SHARE + _NEW_SLIDE_CONTRAST * shares[-1]:
                return True
    return False


def _read_cues(source: Source, band: Band, span: Span) -> Iterator[list[Cue]]:
    """Yield the cues in `span` as far as they are read, before each chunk that takes time and at the end."""
    first = int(max(span.start - _USUAL_LINE_SECONDS, 0) // _CHUNK_SECONDS)
    last = math.ceil(min(span.end + _USUAL_LINE_SECONDS, source.info.duration) / _CHUNK_SECONDS)
    readings: list[Reading] = []

    def collect() -> list[Cue]:
        return [cue for cue in build_cues(readings) if cue.end > span.start and cue.start < span.end]

    for chunk in range(first, last):
        report = partial(_report_progress, chunk - first, last - first)
        report()
        if (found := _locate_chunk(source, band, chunk).load()) is None:
            yield collect()
            found = _read_chunk(source, band, chunk, report)
        readings += found
    yield collect()


def _locate_chunk(source: Source, band: Band, chunk: int) -> CacheEntry[list[Reading]]:
    return CacheEntry(source.key, list[Reading], "burnt-in lines", band, chunk, version=_VERSION)


def _read_chunk(source: Source, band: Band, chunk: int, heartbeat: Callable[[], object]) -> list[Reading]:
    """Return a chunk's readings as they came. They reach a little past its borders, so that no line is cut short."""
    entry = _locate_chunk(source, band, chunk)
    with entry.lock(while_waiting=heartbeat):
        if (readings := entry.load()) is not None:
            return readings
        margin = STEADY_SAMPLES / SAMPLES_PER_SECOND
        start, end = chunk * _CHUNK_SECONDS, (chunk + 1) * _CHUNK_SECONDS
        span = Span(max(start - margin, 0), min(end + margin, source.info.duration))
        with model_slot("ocr", unload_models), VideoReader(source.path, heartbeat) as reader:
            readings = read_band(_sample_band(reader, band.for_reading, span), band)
        return entry.save([reading for reading in readings if reading.end > start and reading.start < end])


def _sample_band(reader: VideoReader, band: Band, span: Span) -> Iterator[tuple[float, Grey]]:
    """Yield the band as it is at each tick of a clock. Where frames are rarer than ticks, they are repeated."""
    scaler = GreyScaler(reader, band.size)
    tick = round(span.start * SAMPLES_PER_SECOND)
    for showing, following in pairwise(chain(reader.play(span), [None])):
        until = math.ceil(((following.time if following else span.end) - TOLERANCE) * SAMPLES_PER_SECOND)
        if showing and tick < until:
            grey = np.asarray(scaler.scale(showing))[band.area.slices]
            yield from ((each / SAMPLES_PER_SECOND, grey) for each in range(tick, until))
            tick = until


def _report_progress(done: int = 0, total: int | None = None) -> None:
    current_call().progress(_STAGE, done, total)
