"""The sound of an edit: its tracks as one, its sources equally loud, and a short fade at each join."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import av
import numpy as np

from seehear.export.edit import Edit, Part
from seehear.media.audio import Samples, read_audio
from seehear.media.probe import StreamFacts
from seehear.sound.quiet import active_level
from seehear.sources.resolution import Source
from seehear.timecode import Span

_FADE_SECONDS = 0.008
# Short blocks keep the encoder of the pictures busy between them.
_BLOCKS_PER_SECOND = 4
# Anything softer is a room's noise, which nobody wants raised to the level of speech.
_MIN_MATCHED_DB = -60
_MAX_PEAK_DB = -1

OnGap = Callable[[Span], None] | None


def list_streams(source: Source, tracks: Sequence[int]) -> list[StreamFacts]:
    return [source.info.audio_streams[number - 1] for number in tracks]


def count_channels(edit: Edit) -> int:
    streams = [stream for part in edit.parts for stream in list_streams(part.source, part.tracks)]
    return 1 if all(stream.channels == 1 for stream in streams) else 2


def mix_tracks(
    source: Source, tracks: Sequence[int], span: Span, rate: int, channels: int = 2, on_gap: OnGap = None
) -> Iterator[Samples]:
    """Yield the sum of some tracks during `span`. Silence fills what is left after they end."""
    streams = list_streams(source, tracks)
    readers = [read_audio(source.path, span, rate=rate, stream_index=each.index, on_gap=on_gap) for each in streams]
    buffers = [np.zeros((channels, 0), np.float32) for _ in tracks]
    total = max(round(span.end * rate) - round(span.start * rate), 1)
    step = rate // _BLOCKS_PER_SECOND
    for position in range(0, total, step):
        mixed = np.zeros((channels, min(step, total - position)), np.float32)
        for number, reader in enumerate(readers):
            while buffers[number].shape[1] < step and (block := next(reader, None)) is not None:
                buffers[number] = np.hstack([buffers[number], _remix(block, channels)])
            taken, buffers[number] = np.hsplit(buffers[number], [mixed.shape[1]])
            mixed[:, : taken.shape[1]] += taken
        yield mixed


def read_edit_sound(
    edit: Edit, rate: int, on_gap: Callable[[Part, Span], None], heartbeat: Callable[[], object]
) -> Iterator[Samples]:
    """Yield the sound of an edit, from its start to its end."""
    channels = count_channels(edit)
    gains = _match_loudness(edit, rate, heartbeat)
    for part in edit.parts:
        for block in _read_part(edit, part, rate, channels, partial(on_gap, part)):
            yield (block * gains.get(part.source.key, 1.0)).clip(-1, 1)


def _read_part(edit: Edit, part: Part, rate: int, channels: int, on_gap: OnGap = None) -> Iterator[Samples]:
    """Yield what is kept of a part. Each length is rounded on the edit's timeline, so that no error adds up."""
    fade = _FADE_SECONDS * rate
    for run in part.runs:
        whole = Span(run[0].start, run[-1].end + 2 / rate)
        blocks = mix_tracks(part.source, part.tracks, whole, rate, channels, on_gap)
        block = next(blocks)
        position = round(whole.start * rate)
        for span in run:
            begins, ends = (round(part.place(time) * rate) for time in (span.start, span.end))
            first = round(span.start * rate)
            done, count = 0, max(ends - begins, 1)
            while done < count:
                while first + done >= position + block.shape[1]:
                    position += block.shape[1]
                    block = next(blocks)
                piece = block[:, first + done - position : first + count - position]
                places = np.arange(done, done + piece.shape[1], dtype=np.float32)
                if begins > 0 and done < fade:
                    piece = piece * np.minimum(places / fade, 1)
                if ends < round(edit.seconds * rate) and count - places[-1] < fade:
                    piece = piece * np.minimum((count - places) / fade, 1)
                done += piece.shape[1]
                yield piece


def _match_loudness(edit: Edit, rate: int, heartbeat: Callable[[], object]) -> dict[str, float]:
    """Return a gain for each source's key: all come as near the loudest as the highest peak allows."""
    if len({part.source.key for part in edit.parts if part.tracks}) < 2:
        return {}
    powers: dict[str, list[float]] = {}
    peaks: dict[str, float] = {}
    for part in edit.parts:
        for block in _read_part(edit, part, rate, count_channels(edit)):
            heartbeat()
            powers.setdefault(part.source.key, []).append(float(np.square(block).mean()))
            peaks[part.source.key] = max(peaks.get(part.source.key, 0), float(np.abs(block).max()))
    levels = {key: level for key in powers if (level := active_level(np.array(powers[key]))) > _MIN_MATCHED_DB}
    ceilings = [level + max(_MAX_PEAK_DB - 20 * np.log10(peaks[key]), 0) for key, level in levels.items()]
    target = min([max(levels.values(), default=0), *ceilings])
    return {key: float(10 ** ((target - level) / 20)) for key, level in levels.items()}


def _remix(block: Samples, channels: int) -> Samples:
    if len(block) <= 2:
        return np.broadcast_to(block, (channels, block.shape[1]))
    # FFmpeg scales a downmix to keep it from clipping only when the output is of integers.
    frame = av.AudioFrame.from_ndarray(block.T.reshape(1, -1).copy(), "flt", f"{len(block)}c")
    frame.sample_rate = 48000
    (stereo,) = av.AudioResampler("s32p", "stereo").resample(frame)
    return (stereo.to_ndarray() / 2**31).astype(np.float32)
