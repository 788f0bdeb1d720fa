"""Reading apart the tracks and channels that hold different people, such as the two sides of a call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from seehear.media.audio import Samples, to_mono
from seehear.media.probe import StreamFacts
from seehear.speech.audio import LEVEL_SECONDS, RATE, Floats, is_silent, is_steady, measure_levels, measure_spectra
from seehear.speech.tracks import drop_repeated_tracks

USER = "You"
"""The name of the user's own channel, and of whoever speaks on it."""
SIDES = {1: "Mix", 2: USER, 3: "System"}
"""The titles of the tracks in which live listening records both sides of a call."""

# Their channels are directions, not people.
_SURROUND_CHANNELS = (6, 8)
# Levels are averaged over about a syllable.
_SMOOTHING_FRAMES = 9
# Sound this far below the loudest is background.
_ACTIVE_DECIBELS = 35.0
# A channel leads while it is this much louder than any other.
_LEAD_DECIBELS = 9.0
# Channels are read apart if one leads for this long, and they have at most this share of their sound in common.
_MIN_LEAD_SECONDS = 0.5
_MAX_CENTRED_SHARE = 0.25
# A channel is heard while it is this much louder than another's leakage into it, and for a moment around that.
_LEAK_MARGIN_DECIBELS = 6.0
_HANGOVER_FRAMES = 21
# A loudspeaker's sound reaches the microphone's track so many frames late, and its power falls by this in each.
_ECHO_DELAYS = range(-5, 26)
_ECHO_DECAY = 0.7
_ECHO_FRAMES = 20
# The delay and the volume may change, so they are found anew this often.
_ECHO_BLOCK_FRAMES = 250
# The user speaks where this share of the microphone's power is at pitches that are so many times louder than the echo.
_MIN_OWN_SHARE = 0.15
_OWN_RATIO = 32.0


@dataclass(frozen=True)
class Channels:
    audio: dict[str, Floats]
    """By the name of the channel, which is empty where there is only one and it may hold anyone."""
    tracks: tuple[int, ...]
    """The tracks that they come from."""


def has_sides(streams: Sequence[StreamFacts]) -> bool:
    return [stream.title for stream in streams] == list(SIDES.values())


def separate_channels(tracks: Mapping[int, Samples], *, has_sides: bool = False) -> Channels:
    """Return one signal for each track or channel that has something of its own. Ordinary stereo is one."""
    audible = {number: mono for number, track in tracks.items() if not is_silent(mono := to_mono(track))}
    if has_sides and len(tracks) > 1:
        return _separate_sides(audible)
    kept = drop_repeated_tracks(audible)
    channels: dict[str, Floats] = {}
    for number in kept:
        split = {f"{number}.{channel}": audio for channel, audio in _split_channels(tracks[number]).items()}
        channels |= split or {str(number) if len(kept) > 1 else "": audible[number]}
    return Channels(channels, tuple(kept))


def _separate_sides(audible: Mapping[int, Floats]) -> Channels:
    """Return the user's side of a call without the other's echo, and the other."""
    _, user, system = SIDES
    sides = {
        number: audible[number] for number in (user, system) if number in audible and not is_steady(audible[number])
    }
    if len(sides) == 2:
        sides[user] = _mute_echo(sides[user], sides[system])
    sides = {number: mono for number, mono in sides.items() if not is_silent(mono)}
    return Channels({SIDES[number]: mono for number, mono in sides.items()}, tuple(sides))


def _split_channels(track: Samples) -> dict[int, Floats]:
    """Return the channels that take turns at being far the loudest, each without the others' leakage."""
    if len(track) == 1 or len(track) in _SURROUND_CHANNELS or track.shape[1] < RATE:
        return {}
    power = 10 ** (np.array([measure_levels(channel) for channel in track]) / 10)
    levels = 10 * np.log10([_smooth(row, _SMOOTHING_FRAMES) for row in power])
    loudest, second = np.sort(levels, axis=0)[:-3:-1]
    active = loudest > np.percentile(loudest, 99) - _ACTIVE_DECIBELS
    leads = active & (levels == loudest) & (loudest - second > _LEAD_DECIBELS)
    main = leads.sum(axis=1) * LEVEL_SECONDS >= _MIN_LEAD_SECONDS
    # Music may be panned about a voice that both channels share.
    if not main.any() or _measure_centred(track[main], active & ~leads.any(axis=0)) > _MAX_CENTRED_SHARE * active.sum():
        return {}
    owners = np.flatnonzero(leads.any(axis=1)).tolist()
    channels = {}
    for owner in owners:
        own = np.ones(len(active), bool)
        for other in set(owners) - {owner}:
            leak = np.percentile((levels[owner] - levels[other])[leads[other]], 30)
            own &= levels[owner] > levels[other] + leak + _LEAK_MARGIN_DECIBELS
        channels[owner + 1] = _keep_frames(track[owner], own & active)
    return channels


def _mute_echo(microphone: Floats, played: Floats) -> Floats:
    """Silence a microphone wherever it holds no more than the loudspeakers' sound.

    They are compared pitch by pitch, where a second voice stands out even when it is no louder than the echo.
    """
    heard, source = measure_spectra(microphone), measure_spectra(played)
    loudness, source_loudness = (np.sqrt(spectra.sum(axis=1)) for spectra in (heard, source))
    ringing = np.max([np.roll(source, late, 0) * _ECHO_DECAY ** max(late, 0) for late in range(-1, _ECHO_FRAMES)], 0)
    background = np.percentile(heard, 30, axis=0)
    own = np.zeros(len(heard))
    for block in np.array_split(np.arange(len(heard)), 1 + len(heard) // _ECHO_BLOCK_FRAMES):
        delay = max(_ECHO_DELAYS, key=lambda late: loudness[block] @ source_loudness.take(block - late, mode="wrap"))
        echo = ringing.take(block - delay, axis=0, mode="wrap")
        gains = np.nanmedian(np.where(echo >= np.median(echo, axis=0), heard[block] / echo, np.nan), axis=0)
        own[block] = (heard[block] * (heard[block] > _OWN_RATIO * (gains * echo + background))).sum(axis=1)
    shares = _smooth(own, _SMOOTHING_FRAMES) / _smooth(heard.sum(axis=1), _SMOOTHING_FRAMES)
    return _keep_frames(microphone, shares > _MIN_OWN_SHARE)


def _keep_frames(audio: Floats, wanted: np.typing.NDArray[np.bool_]) -> Floats:
    """Fade out all but the `wanted` frames and a moment around them."""
    gate = _smooth(_smooth(wanted, _HANGOVER_FRAMES) > 0.25, _SMOOTHING_FRAMES)
    gains = np.interp(np.arange(len(audio)) / RATE, np.arange(len(gate)) * LEVEL_SECONDS, gate)
    return np.asarray(audio * gains, np.float32)


def _measure_centred(channels: Samples, frames: np.typing.NDArray[np.bool_]) -> int:
    """Return in how many of `frames` the first and last channel carry the same sound."""
    size = round(LEVEL_SECONDS * RATE)
    left, right = channels[[0, -1], : len(frames) * size].reshape(2, -1, size)
    shared, left_energy, right_energy = (
        _smooth(np.einsum("fs,fs->f", *pair), _SMOOTHING_FRAMES)
        for pair in ((left, right), (left, left), (right, right))
    )
    return int((frames & (shared**2 > 0.7 * left_energy * right_energy)).sum())


def _smooth(values: np.typing.ArrayLike, frames: int) -> np.typing.NDArray[np.float64]:
    return np.convolve(np.asarray(values, float), np.ones(frames) / frames, "same")
