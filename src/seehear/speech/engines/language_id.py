"""Which language each clip is in, from a Whisper model's guess, the speaker's other turns and the rest of the file."""

from collections.abc import Sequence

import numpy as np

from seehear.speech.audio import Floats, Mapper, normalize_level
from seehear.speech.engines.recognizer import HeardSegment, Speech
from seehear.speech.engines.utterances import SAME_VOICE_SIMILARITY
from seehear.speech.engines.whisper_model import WhisperModel
from seehear.timecode import Span

SAMPLE_SECONDS = 8.0
Guess = dict[str, float]
"""The probability of each language."""

# How likely a language is before anything is heard. Whisper names rare ones for noise and for indistinct speech.
_PRIORS = dict.fromkeys(("en", "zh"), 1.0) | dict.fromkeys(("cy", "haw", "jw", "la", "nn"), 0.002)
_OTHER_PRIOR = 0.1
# What it adds to that if all the rest of the file is in the language, and if all the speaker's other turns are.
_FILE_WEIGHT = 0.7
_SPEAKER_WEIGHT = 10.0
# A guess counts once for this much speech, and so a short clip leaves more to the others.
_TELLING_SECONDS = 3.0
_MAX_TRUST = 2.0
# What sounds like both English and Chinese is a mix of them, which only an engine for Chinese can write.
_CHINESE_WEIGHT = 2.0
# A language that no clip is this sure of gives way to those that one is.
_SURE_PROBABILITY = 0.8


def guess_languages(model: WhisperModel, speech: Speech, clips: Sequence[Span], run: Mapper) -> list[Guess]:
    """Return what each clip sounds like in its first `SAMPLE_SECONDS`."""

    def guess(clip: Span) -> Guess:
        return model.guess_language(model.encode(normalize_level(speech.read(clip)), SAMPLE_SECONDS))

    return list(run(guess, clips))


def choose_languages(
    speech: Speech, clips: Sequence[Span], guesses: Sequence[Guess], heard: Sequence[HeardSegment]
) -> list[str]:
    """Return each clip's language: its guess, weighed by what the other clips and the `heard` segments are in."""
    if not clips:
        return []
    codes = list(guesses[0])
    priors = np.array([_PRIORS.get(code, _OTHER_PRIOR) for code in codes])
    seconds = np.array([*(clip.seconds for clip in clips), *(segment.seconds for segment in heard)])
    trust = np.minimum(seconds[: len(clips), None] / _TELLING_SECONDS, _MAX_TRUST)
    own = (
        np.array([[guess[code] * (_CHINESE_WEIGHT if code == "zh" else 1) for code in codes] for guess in guesses])
        ** trust
    )
    known = np.array([[code == segment.language for code in codes] for segment in heard]).reshape(-1, len(codes))
    others = seconds * (1 - np.eye(len(clips), len(seconds)))
    same_speaker = others * _match_voices(speech, clips, heard)
    weights = _FILE_WEIGHT * _as_shares(others, _TELLING_SECONDS)
    weights += _SPEAKER_WEIGHT * _as_shares(same_speaker, _TELLING_SECONDS)
    alone = np.concatenate([_as_shares(own * priors), known])
    weighed = _as_shares(own * (priors + weights @ alone))
    spoken = (weighed > _SURE_PROBABILITY).any(axis=0) | known.any(axis=0)
    return [codes[place] for place in (weighed + spoken).argmax(axis=1)]


def _as_shares(rows: Floats, unseen: float = 0.0) -> Floats:
    return np.asarray(rows / (rows.sum(axis=1, keepdims=True) + unseen))


def _match_voices(speech: Speech, clips: Sequence[Span], heard: Sequence[HeardSegment]) -> Floats:
    """Return whether each clip has the voice of each clip and of each of `heard`. Without embeddings, none has."""
    if not len(speech.voices):
        return np.zeros(1, np.float32)
    shared = [[min(clip.end, one.end) - max(clip.start, one.start) for one in speech.segments] for clip in clips]
    voices = np.maximum(shared, 0) @ np.array(speech.voices)
    voices /= np.linalg.norm(voices, axis=1, keepdims=True) + 1e-9
    earlier = [0 * voices[0] if segment.voice is None else segment.voice for segment in heard]
    return np.asarray(voices @ np.array([*voices, *earlier]).T > SAME_VOICE_SIMILARITY, np.float32)
