"""Small synthetic conversations, spoken by espeak-ng."""

import io
import subprocess
import wave
from functools import cache

import numpy as np

from seehear.models import SEGMENTATION, VOICES, speech_model
from seehear.models.speech import IDENTIFIER
from tests.support.shared import need_models, need_programs

RATE = 22050
VOICE_NAMES = {"a": "en-us", "b": "en-us+Annie"}


def need_speech_models(name="auto"):
    """Fetch all that a read of English with speakers takes."""
    need_models(speech_model(name), IDENTIFIER, SEGMENTATION, VOICES)


@cache
def spoken(text, voice="a"):
    """16-bit samples at `RATE`, with no silence around them."""
    need_programs("espeak-ng")
    command = ["espeak-ng", "--stdout", "-s", "145", "-v", VOICE_NAMES.get(voice, voice), "--", text]
    with wave.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)) as sound:
        return np.trim_zeros(np.frombuffer(sound.readframes(sound.getnframes()), "<i2"))


def make_speech(path, script, *, pause=0.8):
    """Write a WAV file and return its turns as `(start, end, voice, text)`.

    `script` holds `(voice, text)` pairs, with `a` and `b` as voices, and numbers for seconds of silence.
    """
    parts, turns, time = [], [], 0.0
    for entry in script:
        silent = not isinstance(entry, tuple)
        seconds = entry if silent else pause
        parts.append(np.zeros(round(seconds * RATE), "<i2"))
        time += seconds
        if not silent:
            parts.append(spoken(entry[1], entry[0]))
            turns.append((time, time + len(parts[-1]) / RATE, *entry))
            time = turns[-1][1]
    write_wav(path, np.concatenate([*parts, np.zeros(round(pause * RATE), "<i2")]))
    return turns


def write_wav(path, samples, rate=RATE):
    """One channel, from 16-bit integers or from floats within ±1."""
    if samples.dtype.kind == "f":
        samples = np.clip(samples, -1, 1) * 32767
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
    return path
