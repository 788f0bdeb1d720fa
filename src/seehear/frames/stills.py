"""Saving frames and their contact sheet as files."""

import io
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from seehear.context import current_call, current_settings
from seehear.errors import ErrorCode, SeehearError
from seehear.files import write_atomically
from seehear.geometry import Rect, Size
from seehear.media.frames import Frame, render_and_finish
from seehear.media.sheet import contact_sheet, tile_size
from seehear.media.video import Target, VideoReader
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.store.cache_folders import media_folder
from seehear.timecode import Span, merge_spans, precise_clock

STAGE = "Taking frames"
_MAX_PLACES_NAMED = 5
_ABOVE_BLACK = [0] * 4 + [255] * 252
_FLAT_COLOURS = 4
_FLAT_SHARE = 0.6


@dataclass(frozen=True)
class SavedFrame:
    """A frame's file. Boxes are in the video's own pixels.

    Attributes:
        width: That of the file, as is `height`.
        is_flat: Whether it is mostly a few flat colours with something on them, as a screen is.
        box: What changed, for the frame after a change.
        crop: The file that shows `box` and its surroundings at full size.
        spans: When its shot is up, for the frame of a shot.
    """

    time: float
    path: Path
    width: int
    height: int
    is_flat: bool = False
    box: Rect | None = None
    crop: Path | None = None
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Stills:
    """A frame for each time that was asked for: None where nothing decodes."""

    frames: list[SavedFrame | None]
    damaged: list[Span]


def save_frames(source: Source, times: Sequence[float], width: int = 0, crop: Rect | None = None) -> Stills:
    """Save the exact frame at each time, no wider than `width` (0: full size), or its part inside `crop`."""
    require_video(source)
    entry = CacheEntry(source.key, Stills, "stills", [float(time) for time in times], width, crop)
    if stills := entry.load():
        return stills
    with open_video(source, STAGE) as reader:
        targets = [reader.locate(time) for time in times]
        saved = _save_each(reader, targets, width, lambda _, frame: _save(entry.folder, frame.time, frame.image, crop))
    stills = Stills([saved.get(target) for target in targets], list_damage(reader))
    return entry.save(stills, {frame.path for frame in saved.values()})


def save_targets(
    source: Source,
    reader: VideoReader,
    targets: Sequence[Target],
    width: int,
    crops: Mapping[Target, Rect] | None = None,
) -> dict[Target, SavedFrame]:
    """Save each target that decodes, and its part inside `crops` at full size."""
    folder = media_folder(source.key)

    def save(target: Target, frame: Frame) -> SavedFrame:
        saved = _save(folder, frame.time, _narrow(frame.image, width))
        if crops and target in crops:
            return replace(saved, crop=_save(folder, frame.time, frame.image, crops[target]).path)
        return saved

    return _save_each(reader, targets, 0 if crops else width, save)


def save_sheet(source: Source, frames: Sequence[SavedFrame]) -> Path:
    """Save one picture of all `frames`, laid out by the settings, with the box of each change drawn in."""
    settings = current_settings()
    width, height = require_video(source)
    entry = CacheEntry(source.key, Path, "sheet", settings.columns, settings.tile_width, list(frames))
    if path := entry.load():
        return path
    with ThreadPoolExecutor(2) as pool:
        tiles = list(pool.map(lambda frame: (frame.time, _load_tile(frame, settings.tile_width)), frames))
    sheet = contact_sheet(
        tiles,
        columns=settings.columns,
        tile_width=settings.tile_width,
        outlines=[
            box and (box.x / width, box.y / height, box.right / width, box.bottom / height)
            for box in (frame.box for frame in frames)
        ],
    )
    buffer = io.BytesIO()
    sheet.save(buffer, "JPEG", quality=88)
    path = write_atomically(entry.folder / f"sheet_{entry.name}.jpg", buffer.getvalue())
    return entry.save(path, [path])


def _load_tile(frame: SavedFrame, tile_width: int) -> Image.Image:
    with Image.open(frame.path) as image:
        size = tile_size(image.size, tile_width)
        # JPEG decodes several times faster at a half or a quarter of its size.
        image.draft("RGB", size)
        return image.convert("RGB").resize(size, Image.Resampling.BICUBIC, reducing_gap=1.0)


def require_video(source: Source) -> Size:
    """Return the size of the picture on screen, or raise `no_video`."""
    if source.info.video is None:
        raise SeehearError(ErrorCode.NO_VIDEO, f"{source.location} has audio but no picture.")
    return source.info.video.width, source.info.video.height


def open_video(source: Source, stage: str) -> VideoReader:
    """Make a reader that shows the call to be alive, however far apart the keyframes are."""
    call = current_call()
    return VideoReader(source.path, heartbeat=lambda: call.progress(stage))


def list_damage(reader: VideoReader) -> list[Span]:
    return [Span(round(span.start, 3), round(span.end, 3)) for span in merge_spans(reader.damaged, max_gap=2)]


def describe_damage(damaged: Sequence[Span]) -> str:
    """Say where the picture is damaged, for a `MissingPart`."""
    places = [
        "-".join(dict.fromkeys(precise_clock(edge, 1) for edge in (span.start, span.end)))
        for span in damaged[:_MAX_PLACES_NAMED]
    ]
    more = f" and {len(damaged) - len(places)} more places" if len(damaged) > len(places) else ""
    return f"The picture is damaged at {', '.join(places)}{more}. Frames there are left out or may look broken."


def _save_each(
    reader: VideoReader, targets: Sequence[Target], width: int, save: Callable[[Target, Frame], SavedFrame]
) -> dict[Target, SavedFrame]:
    call = current_call()
    saved = {}
    for target, frame in render_and_finish(reader, targets, width, save):
        saved[target] = frame
        call.progress(STAGE, len(saved), len(targets))
    return saved


def _save(folder: Path, time: float, image: Image.Image, crop: Rect | None = None) -> SavedFrame:
    image = _crop(image, crop) if crop else image
    path = folder / _name_file(time, image.width, crop)
    _write(image, path)
    return SavedFrame(time, path, *image.size, is_flat=_is_flat(image))


def _is_flat(image: Image.Image) -> bool:
    """Return whether a picture is mostly a few flat colours. `Thumbnail.is_graphic` is finer, but must import NumPy."""
    grey = image.resize((192, 108), Image.Resampling.NEAREST).convert("L")
    # Black bars around a camera's picture are flat too.
    counts = sorted(grey.crop(grey.point(_ABOVE_BLACK).getbbox()).histogram(), reverse=True)
    return counts[0] < sum(counts) and sum(counts[:_FLAT_COLOURS]) >= _FLAT_SHARE * sum(counts)


def _narrow(image: Image.Image, width: int) -> Image.Image:
    if not 0 < width < image.width:
        return image
    return image.resize((width, max(round(image.height * width / image.width), 1)), Image.Resampling.BICUBIC)


def _crop(image: Image.Image, crop: Rect) -> Image.Image:
    # A stream may shrink midway, so that a crop which fits the video lies outside this frame.
    x = min(crop.x, image.width - 1)
    y = min(crop.y, image.height - 1)
    return image.crop((x, y, min(x + crop.width, image.width), min(y + crop.height, image.height)))


def _name_file(time: float, width: int, crop: Rect | None) -> str:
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
