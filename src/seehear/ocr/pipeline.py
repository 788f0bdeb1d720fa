"""The text in pictures and on a video's screen, in reading order. No picture is read twice."""

import hashlib
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from PIL import Image
from pydantic import TypeAdapter, ValidationError

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.media.frames import frames_at, render
from seehear.media.video import VideoReader
from seehear.ocr.engine import Area, TextLine
from seehear.ocr.order import as_text, in_reading_order
from seehear.ocr.reader import ScreenReader
from seehear.ocr.text_cache import store_reading, stored_reading
from seehear.ocr.timeline import TimedText, timeline, worth_reading
from seehear.sources.resolution import Source
from seehear.store.cache_folders import media_folder
from seehear.timecode import Span

__all__ = ["PIPELINE", "TimedText", "rows_of", "text_in", "texts_at", "texts_of", "timed_screen_text"]

# Raise it when the same picture would be read differently.
PIPELINE = 2
_STAGE = "Reading on-screen text"
_PIECE_SECONDS = 30
_ROWS = TypeAdapter(list[TextLine])

OnTexts = Callable[[list[str]], object]
_Readings = list[tuple[float, list[str]]]


def text_in(image_path: Path, box: Sequence[int] | None = None) -> str:
    """A picture's text. With `box` (x, y, width, height in its pixels), the lines that the box touches."""
    if box is None:
        return texts_of([image_path])[0]
    x, y, width, height = box
    image, area = _opened(image_path), Area(x, y, x + width, y + height)
    return _joined(_cached(_key(image, area), lambda: ScreenReader().read_within(image, area)))


def texts_of(paths: Sequence[Path], on_partial: OnTexts | None = None) -> list[str]:
    """The text of each saved frame. `on_partial` gets the texts so far after each."""
    return _texts(map(_opened, paths), len(paths), on_partial)


def texts_at(source: Source, times: Sequence[float], on_partial: OnTexts | None = None) -> list[str]:
    """The text of a video at each time, read at full size, where small print is still whole."""
    return _texts((frames_at(source.path, [time])[0].image for time in times), len(times), on_partial)


def rows_of(paths: Sequence[Path]) -> Iterator[tuple[Image.Image, list[TextLine]]]:
    """Each saved frame with its rows of text and their places."""
    return _rows(map(_opened, paths), len(paths))


def _texts(images: Iterable[Image.Image], count: int, on_partial: OnTexts | None) -> list[str]:
    texts: list[str] = []
    for _, rows in _rows(images, count):
        texts.append(_joined(rows))
        if on_partial:
            on_partial(list(texts))
    return texts


def _rows(images: Iterable[Image.Image], count: int) -> Iterator[tuple[Image.Image, list[TextLine]]]:
    call, done = current_call(), 0
    reader = ScreenReader(on_line=lambda: call.progress(_STAGE, done, count))
    for done, image in enumerate(images):
        call.progress(_STAGE, done, count)
        yield image, _cached(_key(image), partial(reader.read, image))


def _joined(rows: list[TextLine]) -> str:
    return "\n".join(row.text for row in rows)


def _opened(path: Path) -> Image.Image:
    with Image.open(path) as image:
        return image.convert("RGB")


def _key(image: Image.Image, area: Area | None = None) -> str:
    digest = hashlib.sha256(f"{PIPELINE} {image.size} {area}".encode())
    digest.update(image.tobytes())
    return digest.hexdigest()[:32]


def _cached(key: str, read: Callable[[], list[TextLine]]) -> list[TextLine]:
    with tolerate(ValidationError):
        return _ROWS.validate_json(stored_reading(key) or "")
    rows = in_reading_order(read())
    store_reading(key, _ROWS.dump_json(rows).decode())
    return rows


def timed_screen_text(source: Source, span: Span) -> list[TimedText]:
    """What a video shows, and when. Text that stays for two seconds is seen. A stopped call resumes."""
    if source.info.video is None:
        return []
    reader, readings = ScreenReader(), []
    first = int(span.start // _PIECE_SECONDS)
    for piece in range(first, max(math.ceil(span.end / _PIECE_SECONDS), first + 1)):
        stored = media_folder(source.key) / f"text-v{PIPELINE}" / f"{piece}.json"
        found = _stored_piece(stored)
        if found is None:
            found = list(_read_piece(source, piece, reader, span))
            write_atomically(stored, json.dumps(found))
        readings += found
    return [
        TimedText(max(shown.start, span.start), min(shown.end, span.end), shown.text)
        for shown in timeline(readings, span.end)
        if shown.start <= span.start <= shown.end or span.start < shown.start < span.end
    ]


def _stored_piece(path: Path) -> _Readings | None:
    with tolerate(OSError, ValueError, TypeError):
        return [(float(time), list(map(str, lines))) for time, lines in json.loads(path.read_bytes())]
    return None


def _read_piece(source: Source, piece: int, reader: ScreenReader, span: Span) -> Iterator[tuple[float, list[str]]]:
    call, start = current_call(), piece * _PIECE_SECONDS
    times = [float(time) for time in range(start, start + _PIECE_SECONDS) if time == 0 or time < source.info.duration]
    with VideoReader(source.path) as video:
        # Labelled by the time asked for: on a still screen, the frame that shows then may be much older.
        frames = render(video, [video.locate(time) for time in times], width=0)
        for time, image in worth_reading((round(target.asked, 3), frame.image) for target, frame in frames):
            call.progress(_STAGE, max(time - span.start, 0), span.seconds)
            yield time, as_text(reader.read(image)).splitlines()
