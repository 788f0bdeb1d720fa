"""Which of a file's audio tracks to read."""

from collections.abc import Mapping, Sequence

import numpy as np

from seehear.errors import ErrorCode, SeehearError
from seehear.media.probe import StreamFacts
from seehear.speech.audio import RATE, Floats
from seehear.text.languages import find_language

_FRAME = RATE // 4
_MAX_DELAY = RATE // 5
_ACTIVE_SHARE_OF_PEAK = 0.003
# A track is a mix if the others explain most of the energy of nearly all of its frames. Lossy codecs leave a tenth.
_UNEXPLAINED_ENERGY = 0.5
_MAX_UNEXPLAINED_SHARE = 0.03
# A track is part of another if most of its loud frames are in that at this gain. A loudspeaker's sound is fainter.
_MIN_GAIN_IN_MIX = 0.25
_MIN_CONTAINED_SHARE = 0.8
_RETELLINGS = {"dub", "visual_impaired"}


def choose_tracks(streams: Sequence[StreamFacts], wanted: int | None) -> dict[int, StreamFacts]:
    """Return the `wanted` track, or all that are not marked as dubs, by their numbers from 1."""
    numbered = dict(enumerate(streams, 1))
    if wanted is not None:
        if wanted not in numbered:
            raise SeehearError(
                ErrorCode.NO_AUDIO_TRACK, f"There is no audio track {wanted}. Choose from 1 to {len(streams)}."
            )
        return {wanted: numbered[wanted]}
    main = next((stream for stream in streams if stream.main), streams[0])
    return {number: stream for number, stream in numbered.items() if stream is main or not _is_dub(stream, main)}


def _is_dub(stream: StreamFacts, main: StreamFacts) -> bool:
    languages = [find_language(one.language or "") or one.language for one in (stream, main)]
    is_foreign = not {None, "", "und", "unk", "mul"} & set(languages) and languages[0] != languages[1]
    return is_foreign or bool(_RETELLINGS & set(stream.disposition))


def drop_repeated_tracks(tracks: Mapping[int, Floats]) -> list[int]:
    """Return the tracks that hold everything once: a mix gives way to its parts, unless some part has no track."""
    kept = list(tracks)
    for is_repeated in (_is_mix_of, _is_part_of):
        for number in list(kept):
            others = [_align(tracks[other], tracks[number]) for other in kept if other != number]
            if others and is_repeated(tracks[number], others):
                kept.remove(number)
    return kept


def _is_mix_of(audio: Floats, others: list[Floats]) -> bool:
    parts = np.array(others)
    gains = np.linalg.lstsq(parts @ parts.T, parts @ audio, rcond=1e-5)[0].clip(0)
    energy = _multiply_frames(audio, audio)
    rest = audio - gains.astype(np.float32) @ parts
    active = energy > _ACTIVE_SHARE_OF_PEAK * energy.max(initial=0)
    unexplained = active & (_multiply_frames(rest, rest) > _UNEXPLAINED_ENERGY * energy)
    return bool(unexplained.sum() < _MAX_UNEXPLAINED_SHARE * active.sum())


def _is_part_of(audio: Floats, others: list[Floats]) -> bool:
    energy = _multiply_frames(audio, audio)
    active = energy > 10 * _ACTIVE_SHARE_OF_PEAK * energy.max(initial=0)
    return bool(active.any()) and any(
        np.mean(_multiply_frames(audio, other)[active] > _MIN_GAIN_IN_MIX * energy[active]) >= _MIN_CONTAINED_SHARE
        for other in others
    )


def _multiply_frames(first: Floats, second: Floats) -> Floats:
    """Return the dot product within each frame."""
    return np.asarray((first * second)[: len(first) // _FRAME * _FRAME].reshape(-1, _FRAME).sum(axis=1))


def _align(audio: Floats, reference: Floats) -> Floats:
    """Shift `audio` to match `reference`, since encoders delay their tracks by different amounts."""
    size = 1 << (len(audio) + 2 * _MAX_DELAY).bit_length()
    correlation = np.fft.irfft(np.fft.rfft(reference, size) * np.fft.rfft(audio, size).conj())
    delay = int(np.roll(correlation, _MAX_DELAY)[: 2 * _MAX_DELAY].argmax()) - _MAX_DELAY
    return np.roll(audio, delay)
