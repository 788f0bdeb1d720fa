"""Writing shots to an H.264 file that plays at every moment, while it grows and after a crash."""

import math
from fractions import Fraction
from pathlib import Path

import av
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from seehear.screen.capture.stills import as_video_frame
from seehear.screen.desktop import Shot
from seehear.screen.geometry import scaled_size

_MILLISECOND = Fraction(1, 1000)
_KEYFRAME_SECONDS = 10
_REPEAT_SECONDS = 0.5
# The encoder holds no frame back, and the muxer writes each one out when the next arrives.
_ENCODER_OPTIONS = {"crf": "30", "preset": "veryfast", "tune": "zerolatency", "x264-params": "keyint=infinite"}
_MUXER_OPTIONS = {"cluster_time_limit": "0", "flush_packets": "1"}
_BT601, _LIMITED_RANGE = 6, 1
_HEADER_BYTES, _BYTES_AROUND_A_FRAME = 2000, 40


class VideoWriter:
    """Each frame carries the time at which it was taken, so a slow encoder loses frames and never time."""

    def __init__(self, path: Path, first: Shot, *, width: int, fps: float, max_bytes: int) -> None:
        self.is_full = False
        self._size = _even(scaled_size(first.size, width))
        self._first_size = first.size
        # H.264 needs even sides. Dropping a last row keeps text sharp, where scaling by a hair would blur it.
        self._canvas_size = self._size if self._size == _even(first.size) else first.size
        self._frame_seconds = 1 / fps
        self._bytes_left = max_bytes - _HEADER_BYTES
        self._scaler = VideoReformatter()
        self._shot, self._frame = first, self._converted(first)
        self._written_at = self._keyframe_at = -math.inf
        self._container = av.open(f"file:{path}", "w", format="matroska", container_options=dict(_MUXER_OPTIONS))
        rate = Fraction(fps).limit_denominator(1000)
        self._stream = self._container.add_stream("libx264", rate, dict(_ENCODER_OPTIONS))
        assert isinstance(self._stream, av.VideoStream)
        encoder = self._stream.codec_context
        encoder.width, encoder.height = self._size
        encoder.pix_fmt, encoder.time_base, encoder.thread_count = "yuv420p", _MILLISECOND, 1
        encoder.colorspace, encoder.color_range = _BT601, _LIMITED_RANGE
        # The second frame pushes the first to the disk, so the file can be read from the start.
        self._encode(0)
        self._encode(0.001)

    def write(self, shot: Shot | None, time: float) -> None:
        """A still screen, or None for one that cannot be seen, costs only two repeated frames a second."""
        if shot and not shot.equals(self._shot):
            self._shot, self._frame = shot, self._converted(shot)
            self._encode(time)
        elif time - self._written_at >= _REPEAT_SECONDS:
            self._encode(time)

    def close(self, end: float) -> None:
        with self._container:
            if end - self._frame_seconds > self._written_at:
                self._encode(end - self._frame_seconds)

    def _encode(self, time: float) -> None:
        if self.is_full:
            return
        is_first = self._written_at < 0
        self._written_at = time = max(time, self._written_at + 0.001)
        if is_keyframe := time - self._keyframe_at >= _KEYFRAME_SECONDS:
            self._keyframe_at = time
        self._frame.pts, self._frame.time_base = round(time / _MILLISECOND), _MILLISECOND
        self._frame.pict_type = PictureType.I if is_keyframe else PictureType.NONE
        for packet in self._stream.encode(self._frame):
            self._bytes_left -= packet.size + _BYTES_AROUND_A_FRAME
            self.is_full = self._bytes_left < 0
            if is_first or not self.is_full:
                packet.duration = round(self._frame_seconds / _MILLISECOND)
                self._container.mux(packet)

    def _converted(self, shot: Shot) -> av.VideoFrame:
        source = as_video_frame(self._fitted(shot))
        return self._scaler.reformat(source, *self._size, "yuv420p", interpolation="AREA", threads=1)

    def _fitted(self, shot: Shot) -> Shot:
        """The shot in the video's shape. A window that was resized gets black bars and is never stretched."""
        zoom = max(shot.size[0] / self._first_size[0], shot.size[1] / self._first_size[1], 1)
        width, height = (round(length * zoom) for length in self._canvas_size)
        if (width, height) == shot.size:
            return shot
        canvas = Shot(shot.area, (width, height), bytearray(width * height * 4))
        part = shot.pixels[:height, :width]
        canvas.pixels[: part.shape[0], : part.shape[1]] = part
        return canvas


def _even(size: tuple[int, int]) -> tuple[int, int]:
    return max(size[0] // 2 * 2, 2), max(size[1] // 2 * 2, 2)
