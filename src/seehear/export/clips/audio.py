"""A clip's audio: the chosen tracks as one, in mono or stereo."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from seehear.media.audio import Samples, read_audio
from seehear.media.probe import StreamFacts
from seehear.timecode import Span


def choose_layout(tracks: Sequence[StreamFacts]) -> str:
    return "mono" if all(track.channels == 1 for track in tracks) else "stereo"


def read_clip_audio(
    path: Path, span: Span, tracks: Sequence[StreamFacts], rate: int, on_gap: Callable[[Span], None]
) -> Iterator[av.AudioFrame]:
    """Yield the audio of `span`, timed from its start. Silence fills what is left after the tracks end."""
    layout = choose_layout(tracks)
    channels = av.AudioLayout(layout).nb_channels
    readers = [read_audio(path, span, rate=rate, stream_index=track.index, on_gap=on_gap) for track in tracks]
    buffers = [np.zeros((channels, 0), np.float32) for _ in tracks]
    total = max(round(span.end * rate) - round(span.start * rate), 1)
    # Short frames keep the encoder of the pictures busy between them.
    step = rate // 4
    for position in range(0, total, step):
        mixed = np.zeros((channels, min(step, total - position)), np.float32)
        for number, reader in enumerate(readers):
            while buffers[number].shape[1] < step and (block := next(reader, None)) is not None:
                buffers[number] = np.hstack([buffers[number], _remix(block, channels)])
            taken, buffers[number] = np.hsplit(buffers[number], [mixed.shape[1]])
            mixed[:, : taken.shape[1]] += taken
        frame = av.AudioFrame.from_ndarray(mixed.clip(-1, 1), "fltp", layout)
        frame.sample_rate = rate
        frame.time_base = Fraction(1, rate)
        frame.pts = position
        yield frame


def _remix(block: Samples, channels: int) -> Samples:
    if len(block) <= 2:
        return np.broadcast_to(block, (channels, block.shape[1]))
    # FFmpeg scales a downmix to keep it from clipping only when the output is of integers.
    frame = av.AudioFrame.from_ndarray(block.T.reshape(1, -1).copy(), "flt", f"{len(block)}c")
    frame.sample_rate = 48000
    (stereo,) = av.AudioResampler("s32p", "stereo").resample(frame)
    return (stereo.to_ndarray() / 2**31).astype(np.float32)
