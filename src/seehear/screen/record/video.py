"""Writing shots to an H.264 file that plays at every moment, while it grows and after a crash."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from seehear.devices import AudioSource
from seehear.devices.messages import Samples
from seehear.devices.tracks import AudioTracks
from seehear.geometry import scaled_size
from seehear.screen.capture.stills import as_video_frame
from seehear.screen.desktop import Screenshot

_MILLISECOND = Fraction(1, 1000)
_KEYFRAME_SECONDS = 10
_REPEAT_SECONDS = 0.5
# The encoder holds no frame back, and the muxer writes each one out when the next arrives.
_ENCODER_OPTIONS = {"crf": "30", "preset": "veryfast", "tune": "zerolatency", "x264-params": "keyint=infinite"}
_MUXER_OPTIONS = {"cluster_time_limit": "0", "flush_packets": "1"}
_BT601 = 6
_LIMITED_RANGE = 1
_HEADER_BYTES = 2000
_BYTES_AROUND_A_PACKET = 40


class VideoWriter:
    """A recording's file. Each frame carries the time of its shot, so a slow encoder loses frames and never time."""

    def __init__(
        self,
        path: Path,
        first: Screenshot,
        *,
        width: int,
        fps: float,
        max_bytes: int,
        audio: Sequence[AudioSource] = (),
    ) -> None:
        self.is_full = False
        self._size = _round_to_even(scaled_size(first.size, width))
        self._first_size = first.size
        # H.264 needs even sides. Dropping a last row keeps text sharp, where scaling by a hair would blur it.
        self._canvas_size = self._size if self._size == _round_to_even(first.size) else first.size
        self._frame_seconds = 1 / fps
        self._bytes_left = max_bytes - _HEADER_BYTES
        self._scaler = VideoReformatter()
        self._shot = first
        self._frame = self._convert(first)
        self._written_at = self._keyframe_at = -math.inf
        self._container = av.open(f"file:{path}", "w", format="matroska", container_options=dict(_MUXER_OPTIONS))
        rate = Fraction(fps).limit_denominator(1000)
        self._stream = self._container.add_stream("libx264", rate, dict(_ENCODER_OPTIONS))
        assert isinstance(self._stream, av.VideoStream)
        encoder = self._stream.codec_context
        encoder.width, encoder.height = self._size
        encoder.pix_fmt = "yuv420p"
        encoder.time_base = _MILLISECOND
        encoder.thread_count = 1
        encoder.colorspace = _BT601
        encoder.color_range = _LIMITED_RANGE
        self._audio = AudioTracks(self._container, audio)
        # The second frame pushes the first to the disk, so the file can be read from the start.
        self._encode(0)
        self._encode(0.001)

    def write(self, shot: Screenshot | None, time: float) -> None:
        """Add a shot. A still screen, or None for one that cannot be seen, costs two repeated frames a second."""
        if shot and not shot.equals(self._shot):
            self._shot = shot
            self._frame = self._convert(shot)
            self._encode(time)
        elif time - self._written_at >= _REPEAT_SECONDS:
            self._encode(time)

    def write_audio(self, sources: Sequence[Samples]) -> None:
        """Add the next samples of each source."""
        if not self.is_full:
            self._mux(self._audio.encode(sources))

    def extend_to(self, end: float) -> None:
        """Let the last picture last until `end`."""
        if end - self._frame_seconds > self._written_at:
            self._encode(end - self._frame_seconds)

    def close(self) -> None:
        with self._container:
            self._mux(self._audio.flush())

    def _encode(self, time: float) -> None:
        if self.is_full:
            return
        is_first = self._written_at < 0
        self._written_at = time = max(time, self._written_at + 0.001)
        if is_keyframe := time - self._keyframe_at >= _KEYFRAME_SECONDS:
            self._keyframe_at = time
        self._frame.pts = round(time / _MILLISECOND)
        self._frame.time_base = _MILLISECOND
        self._frame.pict_type = PictureType.I if is_keyframe else PictureType.NONE
        packets = self._stream.encode(self._frame)
        for packet in packets:
            packet.duration = round(self._frame_seconds / _MILLISECOND)
        self._mux(packets, despite_limit=is_first)

    def _mux(self, packets: "Iterable[av.Packet[Any]]", *, despite_limit: bool = False) -> None:
        for packet in packets:
            self._bytes_left -= packet.size + _BYTES_AROUND_A_PACKET
            self.is_full = self._bytes_left < 0
            if despite_limit or not self.is_full:
                self._container.mux(packet)

    def _convert(self, shot: Screenshot) -> av.VideoFrame:
        source = as_video_frame(self._fit(shot))
        return self._scaler.reformat(source, *self._size, "yuv420p", interpolation="AREA", threads=1)

    def _fit(self, shot: Screenshot) -> Screenshot:
        """Return the shot in the video's shape. A window that was resized gets black bars and is never stretched."""
        zoom = max(shot.size[0] / self._first_size[0], shot.size[1] / self._first_size[1], 1)
        width, height = (round(length * zoom) for length in self._canvas_size)
        if (width, height) == shot.size:
            return shot
        canvas = Screenshot(shot.area, (width, height), bytearray(width * height * 4))
        part = shot.pixels[:height, :width]
        canvas.pixels[: part.shape[0], : part.shape[1]] = part
        return canvas


def _round_to_even(size: tuple[int, int]) -> tuple[int, int]:
    return max(size[0] // 2 * 2, 2), max(size[1] // 2 * 2, 2)
