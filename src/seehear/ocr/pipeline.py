"""The text in pictures and on a video's screen, in reading order. No picture is read twice."""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from PIL import Image

from seehear.context import current_call
from seehear.geometry import Rect
from seehear.heap import release_freed_memory
from seehear.media.frames import picture_at, render
from seehear.media.video import VideoReader
from seehear.ocr import OCR_VERSION
from seehear.ocr.doubts import PictureText, without_marks
from seehear.ocr.engine import TextLine, unload_models
from seehear.ocr.order import as_text, in_reading_order
from seehear.ocr.photos import MAX_PIXELS, read_photo
from seehear.ocr.reader import ScreenReader
from seehear.ocr.timeline import TimedText, build_timeline, thin_footage
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.store.slots import model_slot
from seehear.timecode import Span

STAGE = "Reading on-screen text"

_CHUNK_SECONDS = 30

OnTexts = Callable[[list[PictureText]], object]
_Readings = list[tuple[float, list[str]]]


def read_picture(path: Path, box: Rect | None = None, *, owner: str | None) -> PictureText:
    """Return a picture's text or, with `box`, the lines that the box touches.

    The text is cached under `owner`, the key of the medium or capture, and goes when that does. None stores nothing.
    """
    if box is None:
        return read_pictures([path], owner=owner)[0]
    image = _load_picture(path)
    lines = _read_once(owner, (_digest(image), box), lambda: ScreenReader().read_within(image, box))
    return join_rows(in_reading_order(lines))


def read_pictures(paths: Sequence[Path], on_partial: OnTexts | None = None, *, owner: str | None) -> list[PictureText]:
    """Return the text of each picture. `on_partial` gets the texts so far after each."""
    return _collect((join_rows(rows) for _, rows in read_rows(paths, owner=owner)), on_partial)


def read_rows(paths: Sequence[Path], *, owner: str | None) -> Iterator[tuple[Image.Image, list[TextLine]]]:
    """Yield each picture with its rows of text and their places."""
    for path, reader in zip(paths, _report_progress(len(paths)), strict=True):
        image = _load_picture(path)
        yield image, in_reading_order(_read_once(owner, _digest(image), partial(reader.read, image)))


def read_frames(
    source: Source, times: Sequence[float], on_partial: OnTexts | None = None, *, ignore: Sequence[Rect] = ()
) -> list[PictureText]:
    """Return a video's text at each time, without the lines inside the boxes of `ignore`.

    Frames are read at full size, where small print is still whole.
    """

    def read(time: float, reader: ScreenReader) -> PictureText:
        if source.info.is_still:
            return read_still(source, ignore=ignore)
        lines = _read_once(source.key, float(time), lambda: reader.read(picture_at(source.path, time)))
        return join_rows(
            in_reading_order([line for line in lines if all(line.area.share_in(box) <= 0.5 for box in ignore)])
        )

    return _collect(map(read, times, _report_progress(len(times))), on_partial)


def read_still(source: Source, crop: Rect | None = None, ignore: Sequence[Rect] = ()) -> PictureText:
    """Return the text of a photo or screenshot, or of its part inside `crop`, however it is turned."""
    assert source.info.video is not None
    size = source.info.video.width, source.info.video.height
    part = crop or Rect(0, 0, *size)

    def read() -> list[TextLine]:
        width = round(size[0] * min(math.sqrt(MAX_PIXELS / part.pixels), 1))
        image = picture_at(source.path, 0, width)
        for box in (box.scaled(size, image.size) for box in ignore):
            image.paste("gray", (box.x, box.y, box.right, box.bottom))
        if crop:
            box = crop.scaled(size, image.size)
            image = image.crop((box.x, box.y, box.right, box.bottom))
        release_freed_memory()
        return read_photo(image, next(_report_progress(1)))

    return join_rows(in_reading_order(_read_once(source.key, (part, tuple(ignore)), read)))


def join_rows(rows: Sequence[TextLine]) -> PictureText:
    doubts = dict.fromkeys(doubt for row in rows for doubt in row.doubts)
    return PictureText("\n".join(row.text for row in rows), tuple(doubts))


def read_screen_text(source: Source, span: Span) -> list[TimedText]:
    """Return what a video shows, and when. Text that stays for two seconds is seen. A stopped call resumes."""
    if source.info.video is None:
        return []
    if source.info.is_still:
        return build_timeline([(span.start, without_marks(read_still(source).text).splitlines())], span.end)
    reader = ScreenReader()
    readings: _Readings = []
    first = int(span.start // _CHUNK_SECONDS)
    for chunk in range(first, max(math.ceil(span.end / _CHUNK_SECONDS), first + 1)):
        entry = CacheEntry(source.key, _Readings, "screen text", chunk, version=OCR_VERSION)
        stored = entry.load()
        readings += entry.save(list(_read_chunk(source, chunk, reader, span))) if stored is None else stored
    return [
        TimedText(max(shown.start, span.start), min(shown.end, span.end), shown.text)
        for shown in build_timeline(readings, span.end)
        if shown.start <= span.start <= shown.end or span.start < shown.start < span.end
    ]


def _report_progress(count: int) -> Iterator[ScreenReader]:
    """Yield the same reader for each of `count` pictures, and report progress at each picture and line."""
    call = current_call()
    done = 0
    reader = ScreenReader(on_line=lambda: call.progress(STAGE, done, count))
    for done in range(count):
        call.progress(STAGE, done, count)
        yield reader


def _collect(texts: Iterable[PictureText], on_partial: OnTexts | None) -> list[PictureText]:
    collected: list[PictureText] = []
    for text in texts:
        collected.append(text)
        if on_partial:
            on_partial(list(collected))
    return collected


def _load_picture(path: Path) -> Image.Image:
    with Image.open(path) as image:
        return image.convert("RGB")


def _digest(image: Image.Image) -> tuple[tuple[int, int], str]:
    return image.size, hashlib.sha256(image.tobytes()).hexdigest()


def _read_once(owner: str | None, picture: object, read: Callable[[], list[TextLine]]) -> list[TextLine]:
    """Return the lines that are cached for `picture`, or read and cache them."""
    if owner is None:
        return read()
    entry = CacheEntry(owner, list[TextLine], "text lines", picture, version=OCR_VERSION)
    stored = entry.load()
    return entry.save(read()) if stored is None else stored


def _read_chunk(source: Source, chunk: int, reader: ScreenReader, span: Span) -> Iterator[tuple[float, list[str]]]:
    call = current_call()
    start = chunk * _CHUNK_SECONDS
    times = [float(time) for time in range(start, start + _CHUNK_SECONDS) if time == 0 or time < source.info.duration]
    with model_slot("ocr", unload_models), VideoReader(source.path) as video:
        # Labelled by the time asked for: on a still screen, the frame that shows then may be much older.
        frames = render(video, [video.locate(time) for time in times], width=0)
        for time, image in thin_footage((round(target.asked, 3), frame.image) for target, frame in frames):
            call.progress(STAGE, max(time - span.start, 0), span.seconds)
            yield time, without_marks(as_text(reader.read(image))).splitlines()
