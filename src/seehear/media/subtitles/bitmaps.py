"""Subtitles that are stored as pictures (PGS, VobSub and DVB), redrawn as dark text on white for OCR."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard
from av.subtitles.subtitle import BitmapSubtitle, SubtitleSet
from numpy.typing import NDArray
from PIL import Image, ImageOps

from seehear.diagnostics import tolerate
from seehear.media.packets import read_packets
from seehear.media.subtitles.cues import BitmapCue
from seehear.timecode import Span

Pixels = NDArray[np.uint8]

# A cue that is on screen at the start of a range was sent before it.
_LOOK_BACK_SECONDS = 60
_MAX_OPEN_ENDED_SECONDS = 10
_MAX_CUE_MILLISECONDS = 600_000
_MARGIN = 16
_PGS_PALETTE_SEGMENT = 0x14
_PGS_BLACK = 16
_MIN_BRIGHTNESS = 0.2
# An outline touches the background along its whole length, and the letters inside it hardly anywhere.
_MAX_EXPOSED_SHARE = 0.1
_MIN_INK_SHARE = 0.1


def decode_bitmaps(container: InputContainer, index: int, span: Span, origin: float) -> Iterator[BitmapCue]:
    """Yield the pictures of one stream that show within `span`. `origin` is the timestamp that stands for 0:00."""
    if span.start > _LOOK_BACK_SECONDS and container.streams.video:
        with tolerate(av.FFmpegError):
            container.seek(round((origin + span.start - _LOOK_BACK_SECONDS) * av.time_base))
    shown: BitmapCue | None = None
    for start, end, image in _decode_displays(container, index, origin):
        # Discs send a picture again, so that a player can start anywhere.
        if shown and image == shown.image and start <= shown.end:
            shown = replace(shown, end=end)
            continue
        if shown and min(shown.end, start) > span.start:
            yield replace(shown, end=min(shown.end, start))
        if start >= span.end:
            return
        shown = BitmapCue(start, end, image) if image else None
    if shown and shown.end > span.start:
        yield replace(shown, end=min(shown.end, shown.start + _MAX_OPEN_ENDED_SECONDS))


def _decode_displays(
    container: InputContainer, index: int, origin: float
) -> Iterator[tuple[float, float, Image.Image | None]]:
    """Yield each change of the display, with its end if it has one. None clears the display."""
    for other in container.streams:
        other.discard = Discard.default if other.index == index else Discard.all
    stream: Any = container.streams[index]
    palette = np.zeros((256, 2), np.float32) if stream.codec_context.name == "pgssub" else None
    for packet in read_packets(container, [stream]):
        if palette is not None:
            _update_palette(palette, bytes(packet))
        display: SubtitleSet | None = None
        with tolerate(av.FFmpegError):
            display = stream.codec_context.decode2(packet)
        if display is None or packet.pts is None:
            continue
        sent = float(packet.pts * packet.time_base) - origin
        seconds = float((packet.duration or 0) * packet.time_base) or math.inf
        if 0 < display.end_display_time < _MAX_CUE_MILLISECONDS:
            seconds = display.end_display_time / 1000
        pictures = [rect for rect in display.rects if isinstance(rect, BitmapSubtitle) and rect.planes]
        yield max(sent + display.start_display_time / 1000, 0), sent + seconds, _draw(pictures, palette)


def _update_palette(palette: NDArray[np.float32], segments: bytes) -> None:
    """Note the brightness and opacity of each PGS colour, since PyAV gives only the colours' numbers."""
    offset = 0
    while offset + 3 <= len(segments):
        end = offset + 3 + int.from_bytes(segments[offset + 1 : offset + 3])
        if segments[offset] == _PGS_PALETTE_SEGMENT:
            for entry in range(offset + 5, min(end, len(segments)) - 4, 5):
                number, luma, _, _, alpha = segments[entry : entry + 5]
                palette[number] = max(luma - _PGS_BLACK, 0) / 255, alpha / 255
        offset = end


def _draw(pictures: list[BitmapSubtitle], palette: NDArray[np.float32] | None) -> Image.Image | None:
    """Stack a display's pictures from top to bottom, each cropped to its ink."""
    crops = []
    for picture in sorted(pictures, key=lambda picture: (picture.y, picture.x)):
        plane: Any = picture.planes[0]
        colours = np.frombuffer(plane, np.uint8).reshape(picture.height, picture.width)
        ink = Image.fromarray(_find_ink_by_shape(colours) if palette is None else _find_ink_by_colour(colours, palette))
        if box := ink.getbbox():
            crops.append(ImageOps.expand(ink.crop(box), _MARGIN))
    if not crops:
        return None
    canvas = Image.new("L", (max(crop.width for crop in crops), sum(crop.height for crop in crops)))
    top = 0
    for crop in crops:
        canvas.paste(crop, ((canvas.width - crop.width) // 2, top))
        top += crop.height
    return ImageOps.invert(canvas).convert("RGB")


def _find_ink_by_colour(colours: Pixels, palette: NDArray[np.float32]) -> Pixels:
    """Take what is bright and opaque for the letters, or, where all is dark, what is opaque."""
    used = np.bincount(colours.ravel(), minlength=256) > 0
    brightness, opacity = palette.T
    strength = brightness * opacity if (brightness * (opacity > 0))[used].max() > _MIN_BRIGHTNESS else opacity
    if not strength[used].max():
        # A fade starts from nothing, and only its palette changes after that.
        return _find_ink_by_shape(colours)
    levels: Pixels = (255 * np.minimum(strength / strength[used].max(), 1)).astype(np.uint8)
    return levels[colours]


def _find_ink_by_shape(colours: Pixels) -> Pixels:
    """Tell letters from their outline and background without knowing the colours."""
    rim = np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]])
    outside = np.pad(colours == np.bincount(rim).argmax(), 1, constant_values=True)
    drawn = ~outside[1:-1, 1:-1]
    exposed = drawn & (outside[:-2, 1:-1] | outside[2:, 1:-1] | outside[1:-1, :-2] | outside[1:-1, 2:])
    counts = np.bincount(colours[drawn], minlength=256)
    is_inner = np.bincount(colours[exposed], minlength=256) < _MAX_EXPOSED_SHARE * counts
    ink = is_inner[colours] if counts[is_inner].sum() > _MIN_INK_SHARE * counts.sum() else drawn
    return ink.astype(np.uint8) * np.uint8(255)
