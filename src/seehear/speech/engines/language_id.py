"""Which language each utterance is in, by a Whisper model."""

from collections.abc import Sequence

from seehear.speech.audio import Floats, Mapper, cut, normalize_level
from seehear.speech.engines.recognizer import Speech
from seehear.speech.engines.whisper_model import WhisperModel
from seehear.timecode import Span

_SAMPLE_SECONDS = 6.0
_INPUT_SECONDS = 8.0
_RARE_LANGUAGE_PROBABILITY = 0.001
# Whisper names these for noise and for indistinct English far more often than anyone speaks them.
_OVERGUESSED = dict.fromkeys(("cy", "haw", "jw", "la", "nn"), 0.02)
# A shorter utterance says less about its own language, and more is left to its neighbours.
_TELLING_SECONDS = 4.0
_SURE_PROBABILITY = 0.8
_RULED_OUT_PROBABILITY = 0.005


def identify_languages(model: WhisperModel, speech: Speech, clips: Sequence[Span], run: Mapper) -> list[str]:
    """Return each clip's language, from a short sample of it."""

    def encode_sample(clip: Span) -> Floats:
        start = clip.start + max(clip.seconds - _SAMPLE_SECONDS, 0) / 2
        sample = cut(speech.audio, start, min(start + _SAMPLE_SECONDS, clip.end))
        return model.encode(normalize_level(sample), _INPUT_SECONDS)

    return choose_languages(model, clips, list(run(encode_sample, clips)), run)


def choose_languages(model: WhisperModel, clips: Sequence[Span], encodings: Sequence[Floats], run: Mapper) -> list[str]:
    """Return each clip's language. Clips are sometimes misjudged, so differing from the rest needs evidence."""
    if not clips:
        return []
    (guesses,) = run(model.guess_languages, [encodings])
    rows = [{code: share * _OVERGUESSED.get(code, 1) for code, share in row.items()} for row in guesses]
    whole = sum(clip.seconds for clip in clips)
    shares = {
        code: sum(row[code] * clip.seconds for row, clip in zip(rows, clips, strict=True)) / whole for code in rows[0]
    }

    usual = max(shares, key=lambda code: shares[code])

    def choose(row: dict[str, float], clip: Span) -> str:
        trust = min(clip.seconds / _TELLING_SECONDS, 1)
        own = max(row, key=lambda code: row[code] ** trust * (shares[code] ** 2 + _RARE_LANGUAGE_PROBABILITY))
        return own if row[own] >= _SURE_PROBABILITY or row[usual] < _RULED_OUT_PROBABILITY else usual

    return [choose(row, clip) for row, clip in zip(rows, clips, strict=True)]
