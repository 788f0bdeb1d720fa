"""Synthetic sounds whose level, pitch, tempo and key are known."""

import av
import numpy as np

import seehear

RATE = 22050


def write_floats(path, samples, rate=RATE):
    """A WAV file of 32-bit floats, from mono or `(channels, n)` samples."""
    channels = np.atleast_2d(np.asarray(samples, np.float32))
    layout = f"{len(channels)} channels"
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels.T).reshape(1, -1), "flt", layout)
    frame.rate = rate
    with av.open(str(path), "w", "wav") as file:
        stream = file.add_stream("pcm_f32le", rate, layout=layout)
        file.mux([*stream.encode(frame), *stream.encode()])
    return path


def evidence_of(path, feature, **arguments):
    block = seehear.listen(path, [feature], **arguments).data["evidence"][feature]
    assert block["status"] == "ready", block
    return block


def sine(hertz, seconds, rate=RATE, amplitude=0.5):
    return amplitude * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def voiced(hertz, seconds, rate=RATE, partials=(1, 0.5, 0.3, 0.2, 0.1)):
    """A note with overtones."""
    return sum(sine(hertz * n, seconds, rate, 0.2 * gain) for n, gain in enumerate(partials, 1) if hertz * n < rate / 2)


def noise(seconds, rate=RATE, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, round(seconds * rate))


def clicks(times, seconds, rate=RATE):
    samples, click = np.zeros(round((seconds + 1) * rate)), noise(0.03, rate)
    click *= 2 * np.exp(-np.linspace(0, 6, len(click)))
    for time in times:
        samples[round(time * rate) :][: len(click)] += click
    return samples[: round(seconds * rate)]


def cadence(tonic, mode, detune_cents=0.0, rate=RATE):
    """I-IV-V-I over a bass, on a MIDI note. The dominant is major in both modes."""
    third = 4 if mode == "major" else 3
    chords = [(-12, 0, third, 7), (-7, 0, 5, 5 + third), (-5, -1, 2, 7), (-12, 0, third, 7)]
    pitches = 440 * 2 ** ((tonic + np.array(chords) - 69 + detune_cents / 100) / 12)
    return np.concatenate([sum(voiced(hertz, 0.6, rate) for hertz in chord) / 2 for chord in pitches])
