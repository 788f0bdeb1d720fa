"""Frames as files."""

import io
import os
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.files import write_atomically
from seehear.media.frames import render
from seehear.media.video import Target, VideoReader
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.timecode import Span, merge_spans, precise_clock

Box = tuple[int, int, int, int]

STAGE = "Taking frames"
_MAX_PLACES_NAMED = 5
_WRITERS = min(os.cpu_count() or 1, 4)


@dataclass(frozen=True)
class SavedFrame:
    """`width` and `height` are the file's. `box` is what changed: x, y, width, height in the video's own pixels."""

    time: float
    path: Path
    width: int
    height: int
    box: Box | None = None


@dataclass(frozen=True)
class Stills:
    """`frames` has an entry for each time that was asked for: None where nothing decodes."""

    frames: list[SavedFrame | None]
    damaged: list[Span]


def save_frames(source: Source, times: Sequence[float], width: int = 0, crop: Box | None = None) -> Stills:
    """The exact frame at each time, saved no wider than `width` (0: full size), or its part inside `crop`."""
    require_video(source)
    entry = CacheEntry(source.key, Stills, "stills", [float(time) for time in times], width, crop)
    if stills := entry.load():
        return stills
    with open_video(source, STAGE) as reader:
        targets = [reader.locate(time) for time in times]
        saved = save_targets(reader, targets, entry.folder, width, crop)
    stills = Stills([saved.get(target) for target in targets], damage_in(reader))
    return entry.save(stills, {frame.path for frame in saved.values()})


def require_video(source: Source) -> tuple[int, int]:
    """The size of the picture on screen."""
    if source.info.video is None:
        raise SeehearError("no_video", f"{source.location} has sound but no picture.")
    return source.info.video.width, source.info.video.height


def open_video(source: Source, stage: str) -> VideoReader:
    """A reader that shows the call to be alive, however far apart the keyframes are."""
    call = current_call()
    return VideoReader(source.path, heartbeat=lambda: call.progress(stage))


def damage_in(reader: VideoReader) -> list[Span]:
    return [Span(round(span.start, 3), round(span.end, 3)) for span in merge_spans(reader.damaged, max_gap=2)]


def damage_reason(damaged: Sequence[Span]) -> str:
    places = [
        "-".join(dict.fromkeys(precise_clock(edge, 1) for edge in (span.start, span.end)))
        for span in damaged[:_MAX_PLACES_NAMED]
    ]
    more = f" and {len(damaged) - len(places)} more places" if len(damaged) > len(places) else ""
    return f"The picture is damaged at {', '.join(places)}{more}. Frames there are left out or may look broken."


def save_targets(
    reader: VideoReader, targets: Sequence[Target], folder: Path, width: int, crop: Box | None = None
) -> dict[Target, SavedFrame]:
    """Write each frame on another thread while the next is decoded."""
    call, saved = current_call(), dict[Target, SavedFrame]()
    writing: deque[Future[None]] = deque()
    with ThreadPoolExecutor(_WRITERS) as writers:
        for target, frame in render(reader, targets, width):
            image = _cropped(frame.image, crop) if crop else frame.image
            file = SavedFrame(frame.time, folder / _file_name(frame.time, image.width, crop), *image.size)
            if file not in saved.values():
                writing.append(writers.submit(_write, image, file.path))
            saved[target] = file
            call.progress(STAGE, len(saved), len(targets))
            if len(writing) > _WRITERS:
                writing.popleft().result()
        for job in writing:
            job.result()
    return saved


def _cropped(image: Image.Image, crop: Box) -> Image.Image:
    # A stream may shrink midway, so that a crop which fits the video lies outside this frame.
    x, y = min(crop[0], image.width - 1), min(crop[1], image.height - 1)
    return image.crop((x, y, min(x + crop[2], image.width), min(y + crop[3], image.height)))


def _file_name(time: float, width: int, crop: Box | None) -> str:
    moment = precise_clock(time).replace(":", "-")
    return f"{moment}_crop_{'_'.join(map(str, crop))}.png" if crop else f"{moment}_w{width}.jpg"


def _write(image: Image.Image, path: Path) -> None:
    buffer = io.BytesIO()
    if path.suffix == ".png":
        image.save(buffer, "PNG", compress_level=2)
    else:
        # Full colour resolution keeps small coloured text sharp.
        image.save(buffer, "JPEG", quality=92, subsampling=0)
    write_atomically(path, buffer.getvalue())
