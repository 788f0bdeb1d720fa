"""Whisper through CTranslate2, on inputs shorter than the thirty seconds that it was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seehear.errors import SeehearError
from seehear.speech.audio import Floats
from seehear.speech.engines.mel import FRAMES_PER_SECOND, log_mel
from seehear.speech.engines.whisper_tokens import read_vocabulary, text_of, tokens_of

FULL_SECONDS = 30.0
_LANGUAGE_FRAMES = 200


@dataclass(frozen=True)
class Attempt:
    text: str
    confidence: float
    """The mean log probability of a token."""
    no_speech: float
    finished: bool
    """False when it ran into the limit on tokens."""


class Whisper:
    """`lanes` calls run at once, on `threads` threads each, and share one copy of the weights."""

    def __init__(self, folder: Path, *, device: str = "cpu", lanes: int = 1, threads: int = 1) -> None:
        import ctranslate2

        self._view = ctranslate2.StorageView.from_array
        ctranslate2.set_log_level(40)
        try:
            self._model = ctranslate2.models.Whisper(
                str(folder), device, compute_type="auto", inter_threads=lanes, intra_threads=threads
            )
            self._known = frozenset(read_vocabulary(folder))
        except (RuntimeError, ValueError, OSError) as error:
            raise _explained(error, folder, device) from error

    def knows(self, language: str) -> bool:
        return f"<|{language}|>" in self._known if self.is_multilingual else language == "en"

    @property
    def is_multilingual(self) -> bool:
        return bool(self._model.is_multilingual)

    def encode(self, sound: Floats, seconds: float) -> Floats:
        """The encoder's view of `sound`, followed by silence up to `seconds`."""
        frames = 2 * round(min(seconds, FULL_SECONDS) * FRAMES_PER_SECOND / 2)
        mel = log_mel(sound, self._model.n_mels, frames)
        return np.array(self._model.encode(self._view(mel[None]), to_cpu=True)).squeeze(0)

    def language_odds(self, encodings: Sequence[Floats]) -> list[dict[str, float]]:
        if not self.is_multilingual:
            return [{"en": 1.0} for _ in encodings]
        batch = _stacked([encoding[:: -(-len(encoding) // _LANGUAGE_FRAMES)] for encoding in encodings])
        return [{token[2:-2]: odds for token, odds in row} for row in self._model.detect_language(self._view(batch))]

    def decode(
        self, encodings: Sequence[Floats], language: str, *, beam: int, max_tokens: int, prompt: str = ""
    ) -> list[Attempt]:
        """Without timestamps: on a short input they are unreliable, and cost words as well as time."""
        opening = ["<|startofprev|>", *tokens_of(prompt, self._known)] if prompt else []
        opening += ["<|startoftranscript|>", *([f"<|{language}|>", "<|transcribe|>"] if self.is_multilingual else [])]
        opening += ["<|notimestamps|>"]
        # CTranslate2 gives half of `max_length` to new tokens, and Whisper has 448 positions.
        max_tokens = min(max_tokens, 224)
        batch = _stacked(encodings)
        results = self._model.generate(
            self._view(batch),
            [opening] * len(batch),
            beam_size=beam,
            max_length=2 * max_tokens,
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [
            Attempt(text_of(tokens).strip(), result.scores[0], result.no_speech_prob, len(tokens) < max_tokens)
            for result in results
            for tokens in result.sequences[:1]
        ]


def _stacked(encodings: Sequence[Floats]) -> Floats:
    longest = max(len(encoding) for encoding in encodings)
    return np.stack([_filled(one, longest) for one in encodings])


def _filled(encoding: Floats, length: int) -> Floats:
    """Longer, by repeating the silence at its end."""
    return np.concatenate([encoding, np.resize(encoding[-25:], (length - len(encoding), encoding.shape[1]))])


def _explained(error: Exception, folder: Path, device: str) -> SeehearError:
    cause = " ".join(str(error).split())
    if device == "cuda":
        return SeehearError(
            "model_device", f"Cannot recognise speech on CUDA ({cause}). Run `seehear config set asr_device cpu`."
        )
    return SeehearError("model_damaged", f"Cannot load the speech model in {folder} ({cause}). Replace or delete it.")
