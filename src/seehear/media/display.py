"""A decoded frame as a player shows it: upright, with square pixels, whole and in ordinary colours."""

import struct
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import av
import av.filter
from av.video.reformatter import VideoReformatter
from PIL import Image

# Beyond this, the shape of a pixel is a damaged header and not anamorphic video.
_MAX_PIXEL_STRETCH = 8
# FFmpeg's numbers for the two transfer functions.
_HDR_TRANSFERS = {16: "PQ", 18: "HLG"}


@dataclass(frozen=True)
class Geometry:
    """The size on screen, and the steps that turn the stored picture that way, in order."""

    width: int
    height: int
    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame, stream: av.VideoStream) -> Self:
        stretch = float(stream.sample_aspect_ratio or 1)
        if not 1 / _MAX_PIXEL_STRETCH <= stretch <= _MAX_PIXEL_STRETCH:
            stretch = 1
        width = max(round(frame.width * stretch), 1)
        height = frame.height
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
        if abs(b) > abs(a):
            return cls(height, width, True, c < 0, b < 0)
        return cls(width, height, False, a < 0, d < 0)

    @property
    def mirrored(self) -> bool:
        return self.transposed ^ self.flip_x ^ self.flip_y

    @property
    def rotation(self) -> int:
        """Degrees clockwise, after any mirroring from left to right."""
        return (90 if self.flip_x else 270) if self.transposed else (180 if self.flip_y else 0)

    def fit(self, width: int) -> tuple[int, int]:
        """Return the size on screen at no more than `width`. 0 is the full size."""
        scale = min(width / self.width, 1) if width else 1
        return max(round(self.width * scale), 1), max(round(self.height * scale), 1)

    def to_stored_size(self, size: tuple[int, int]) -> tuple[int, int]:
        """Return the size to scale a stored picture to, so that it has `size` once it is upright."""
        return (size[1], size[0]) if self.transposed else size

    def upright(self, image: Image.Image) -> Image.Image:
        steps = (Image.Transpose.TRANSPOSE, Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM)
        for step, needed in zip(steps, (self.transposed, self.flip_x, self.flip_y), strict=True):
            image = image.transpose(step) if needed else image
        return image


def hdr_kind(frame: av.VideoFrame) -> str | None:
    """Return `PQ`, `HLG` or None."""
    return _HDR_TRANSFERS.get(frame.color_trc)


def display_frame(frame: av.VideoFrame, geometry: Geometry, width: int, scaler: VideoReformatter) -> Image.Image:
    """Return a frame as an RGB image no wider than `width`. A `scaler` that is kept saves setting one up each time."""
    size = geometry.to_stored_size(geometry.fit(width))
    transfer = hdr_kind(frame)
    has_alpha = frame.format.has_palette or any(part.is_alpha for part in frame.format.components)
    scaled = scaler.reformat(
        _deinterlace(frame) if frame.interlaced_frame else frame,
        *size,
        format="rgb48le" if transfer else "rgba" if has_alpha else "rgb24",
        src_color_range=frame.color_range,
        interpolation="AREA" if 2 * size[0] <= frame.width else "BICUBIC",
        threads=1,
    )
    if transfer:
        from seehear.media.tonemap import tone_map

        return geometry.upright(Image.fromarray(tone_map(scaled.to_ndarray().astype("uint16"), transfer)))
    mode = "RGBA" if has_alpha else "RGB"
    plane = scaled.planes[0]
    image = Image.frombytes(
        mode, size, memoryview(plane), "raw", mode, abs(plane.line_size), -1 if plane.line_size < 0 else 1
    )
    if has_alpha:
        # Dark text on a clear ground would vanish on black.
        image = Image.alpha_composite(Image.new("RGBA", size, "white"), image).convert("RGB")
    return geometry.upright(image)


def _deinterlace(frame: av.VideoFrame) -> av.VideoFrame:
    # Given one frame, yadif smooths what looks combed and keeps the detail of what stands still.
    graph = av.filter.Graph()
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1, 1000))
    graph.link_nodes(source, graph.add("yadif"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    graph.vpush(None)
    return graph.vpull()
