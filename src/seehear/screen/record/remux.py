"""Giving a streamed recording the duration, the seek index and the audio tracks that it lacks."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import OutputContainer

from seehear.devices import AUDIO_SOURCES, AudioChoice
from seehear.devices.messages import SAMPLE_RATE
from seehear.devices.tracks import AudioTracks
from seehear.diagnostics import tolerate
from seehear.files import replacing
from seehear.media.container import open_media

_WEBM_CODECS = ("vp8", "vp9", "av1", "opus", "vorbis")
_GAP_SECONDS = 0.03
_MAX_GAP_SECONDS = 24 * 3600
_PROGRESS_SECONDS = 10


def remux(streamed: Path, target: Path, audio: AudioChoice, on_progress: Callable[[float], object]) -> None:
    """Copy the packets of `streamed` into a finished file. On any error `target`, which may be the same, stays."""
    with replacing(target) as draft, open_media(streamed) as source:
        streams = [stream for stream in source.streams if stream.type in ("video", "audio") and stream.codec_context]
        two_sided = next((stream for stream in streams if stream.type == "audio"), None) if audio == "both" else None
        # Browsers also put H.264 in files that they call WebM, which only the Matroska muxer accepts.
        is_webm = all(stream.codec_context.codec.canonical_name in _WEBM_CODECS for stream in streams)
        container = "mp4" if target.suffix == ".mp4" else "webm" if is_webm else "matroska"
        draft.touch(mode=0o600)
        with av.open(f"file:{draft}", "w", format=container) as output:
            copies = {
                stream.index: output.add_stream_from_template(stream, opaque=True)
                for stream in streams
                if stream is not two_sided
            }
            splitter = _ChannelSplitter(output) if two_sided else None
            reported = 0.0
            for packet in source.demux(streams):
                seconds = float(packet.pts * packet.time_base) if packet.pts and packet.time_base else 0.0
                if seconds - reported >= _PROGRESS_SECONDS:
                    on_progress(reported := seconds)
                if splitter and packet.stream.index not in copies:
                    output.mux(list(splitter.split(packet)))
                elif packet.size:
                    packet.stream = copies[packet.stream.index]
                    output.mux(packet)
            if splitter:
                output.mux(list(splitter.tracks.flush()))


class _ChannelSplitter:
    """Turns a stereo track, with the microphone left and the system right, into a recording's separate tracks."""

    def __init__(self, output: OutputContainer) -> None:
        self.tracks = AudioTracks(output, AUDIO_SOURCES["both"])
        self._resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)

    def split(self, packet: "av.Packet[Any]") -> "Iterator[av.Packet[Any]]":
        frames = []
        # A tab that crashed leaves its last packet torn.
        with tolerate(av.InvalidDataError):
            frames = [converted for frame in packet.decode() for converted in self._resampler.resample(frame)]
        for frame in frames:
            while _GAP_SECONDS < (gap := (frame.time or 0) - self.tracks.seconds) < _MAX_GAP_SECONDS:
                yield from self.tracks.encode([np.zeros(round(min(gap, 1) * SAMPLE_RATE), np.float32)] * 2)
            yield from self.tracks.encode(list(frame.to_ndarray()))
