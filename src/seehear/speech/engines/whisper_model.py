"""Whisper's network through CTranslate2: encoding, naming the language, decoding and aligning."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seehear.errors import ErrorCode, SeehearError, advise
from seehear.runtimes import import_runtime
from seehear.speech.audio import Floats
from seehear.speech.engines.mel import FRAMES_PER_SECOND, compute_whisper_mels
from seehear.speech.engines.whisper_tokens import decode_tokens, encode_text, read_tokens
from seehear.timecode import Span

FULL_SECONDS = 30.0
_POSITION_SECONDS = 2 / FRAMES_PER_SECOND
FULL_POSITIONS = round(FULL_SECONDS / _POSITION_SECONDS)
_MAX_PROMPT_TOKENS = 150
# CTranslate2 gives half of `max_length` to new tokens, and Whisper has 448 positions.
_MAX_TOKENS = 224
_LARGE_V3_BANDS = 128


@dataclass(frozen=True)
class Attempt:
    """One decoding of a clip."""

    tokens: tuple[str, ...]
    log_probability: float
    """The mean over its tokens."""
    no_speech_probability: float
    finished: bool
    """False when it ran into the limit on tokens."""

    @property
    def text(self) -> str:
        return decode_tokens(self.tokens).strip()


class WhisperModel:
    """`workers` calls run at once, on `threads` threads each, and share one copy of the weights."""

    def __init__(self, folder: Path, *, device: str = "cpu", workers: int = 1, threads: int = 1) -> None:
        ctranslate2 = import_runtime("ctranslate2")
        self.name = folder.name
        self._view = ctranslate2.StorageView.from_array
        ctranslate2.set_log_level(40)
        try:
            self._model = ctranslate2.models.Whisper(
                str(folder), device, compute_type="auto", inter_threads=workers, intra_threads=threads
            )
            self._ids = {token: number for number, token in enumerate(read_tokens(folder))}
        except (RuntimeError, ValueError, OSError) as error:
            raise _explain_failure(error, folder, device) from error

    def knows(self, language: str) -> bool:
        return f"<|{language}|>" in self._ids if self._model.is_multilingual else language == "en"

    @property
    def needs_whole_inputs(self) -> bool:
        """Whether it invents words on inputs under thirty seconds, as large-v3 and its turbo do."""
        return bool(self._model.n_mels == _LARGE_V3_BANDS)

    def encode(self, audio: Floats, seconds: float) -> Floats:
        """Return the encoding of `audio`, followed by silence up to `seconds`."""
        frames = 2 * round(min(seconds, FULL_SECONDS) / _POSITION_SECONDS)
        mels = compute_whisper_mels(audio, self._model.n_mels, frames)
        return np.array(self._model.encode(self._view(mels[None]), to_cpu=True)).squeeze(0)

    def guess_language(self, encoding: Floats) -> dict[str, float]:
        """Return the probability of each language."""
        if not self._model.is_multilingual:
            return {"en": 1.0}
        return {token[2:-2]: share for token, share in self._model.detect_language(self._view(encoding[None]))[0]}

    def decode(
        self,
        encodings: Sequence[Floats],
        language: str,
        *,
        beam: int,
        max_tokens: int,
        prompt: str = "",
        timestamps: bool,
    ) -> list[Attempt]:
        """Decode a batch. With `timestamps`, the tokens include those that begin and end each phrase."""
        opening = ["<|startofprev|>", *encode_text(prompt, self._ids)[:_MAX_PROMPT_TOKENS]] if prompt else []
        opening += [*self._open(language), *([] if timestamps else ["<|notimestamps|>"])]
        max_tokens = min(max_tokens, _MAX_TOKENS)
        results = self._model.generate(
            self._view(_stack(encodings)),
            [opening] * len(encodings),
            beam_size=beam,
            max_length=min(max(2 * max_tokens, len(opening) + max_tokens), 2 * _MAX_TOKENS),
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [
            Attempt(tuple(tokens), result.scores[0], result.no_speech_prob, len(tokens) < max_tokens)
            for result in results
            for tokens in result.sequences[:1]
        ]

    def align(self, encoding: Floats, tokens: Sequence[str], language: str, seconds: float) -> list[tuple[Span, float]]:
        """Return each token's time within the first `seconds`, from the decoder's attention, and its probability."""
        (result,) = self._model.align(
            self._view(encoding[None]),
            [self._ids[token] for token in self._open(language)],
            [[self._ids[token] for token in tokens]],
            max(round(seconds * FRAMES_PER_SECOND), 2),
        )
        places, positions = np.array(result.alignments or [(0, 0)]).T
        firsts = np.searchsorted(places, np.arange(len(tokens) + 1)).clip(max=len(places) - 1)
        times = (positions[firsts] * _POSITION_SECONDS).tolist()
        return [(Span(times[place], times[place + 1]), result.text_token_probs[place]) for place in range(len(tokens))]

    def _open(self, language: str) -> list[str]:
        task = [f"<|{name}|>" for name in (language, "transcribe")]
        return ["<|startoftranscript|>", *(task if self._model.is_multilingual else [])]


def _stack(encodings: Sequence[Floats]) -> Floats:
    """Make a batch, lengthening each encoding by repeating the silence at its end."""
    longest = max(len(encoding) for encoding in encodings)
    return np.stack(
        [np.concatenate([one, np.resize(one[-25:], (longest - len(one), one.shape[1]))]) for one in encodings]
    )


def _explain_failure(error: Exception, folder: Path, device: str) -> SeehearError:
    cause = " ".join(str(error).split())
    if device == "cuda":
        return SeehearError(
            ErrorCode.MODEL_DEVICE,
            f"Cannot recognise speech on CUDA ({cause})." + advise("Run `seehear config set asr_device cpu`."),
        )
    return SeehearError(
        ErrorCode.MODEL_DAMAGED, f"Cannot load the speech model in {folder} ({cause}). Replace or delete it."
    )
