"""NVIDIA's Parakeet TDT through ONNX Runtime."""

import json
import math
import threading
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import numpy as np

from seehear.models.sessions import open_session
from seehear.speech.audio import RATE, Floats, Mapper, normalize_level, split_at_pauses
from seehear.speech.engines.boosting import WORD_START, Booster
from seehear.speech.engines.gaps import fill_gaps
from seehear.speech.engines.mel import compute_parakeet_mels
from seehear.speech.engines.onsets import trim_leading_silence
from seehear.speech.engines.recognizer import RecognizedPassage, Speech, SpeechHints
from seehear.speech.engines.transducer import Emission, Transducer
from seehear.speech.engines.words import group_words
from seehear.speech.transcript import Word
from seehear.text.languages import AUTO
from seehear.timecode import Span, merge_spans

_FRAME_SECONDS = 0.08
_MAX_CLIP_SECONDS = 32.0
_CONTEXT_SECONDS = 1.0
# Short pauses stay in the clip, for the context and for what the voice detector missed.
_MAX_PAUSE_SECONDS = 3.0
_PADDING_SECONDS = 0.5
_MIN_CLIP_SECONDS = 0.2
_MIN_GAP_SECONDS = 0.3
# Every token costs probability and a blank costs little, so an unaided search passes over indistinct speech. This is
# what a blank costs more where the detector hears no voice, one, and two.
_BLANK_PENALTIES = np.array([0.25, 1.0, 1.5], np.float32)
_SCRIPTS = {AUTO: None, "bg": "CYRILLIC", "ru": "CYRILLIC", "uk": "CYRILLIC", "el": "GREEK"}
# No token has this letter, so the model learnt to write it as unknown.
_UNKNOWN = "<unk>"
_UNKNOWN_LETTERS = {"ru": "ё"}
_FORBIDDEN = 1e4
# Packing the weights takes as long as encoding 20 s of audio, and makes all that follows a seventh faster.
_PACK_AFTER_SECONDS = 40.0


class _Encoder:
    """The encoder, which first reads its weights in place on all cores, and packs them once there is enough to hear."""

    def __init__(self, path: Path, workers: int, threads: int) -> None:
        self._open_packed = partial(open_session, path, threads)
        self._session = open_session(path, workers * threads, prepack=False)
        self._seconds = 0.0
        self._lock = threading.Lock()

    def expect(self, seconds: float) -> None:
        """Get ready for this much more audio."""
        with self._lock:
            if self._seconds < _PACK_AFTER_SECONDS <= self._seconds + seconds:
                # Both at once would hold the weights twice.
                self._session = None
            self._seconds += seconds

    def encode(self, audio: Floats) -> Floats:
        with self._lock:
            session = self._session = self._session or self._open_packed()
        frames: Floats = session.run(None, {"mels": compute_parakeet_mels(normalize_level(audio))})[0]
        return frames


class ParakeetRecognizer:
    """`workers` calls run at once, on `threads` threads each, and share one copy of the weights."""

    def __init__(self, folder: Path, *, workers: int = 1, threads: int = 1) -> None:
        self._name = folder.name
        self._encoder = _Encoder(folder / "encoder.onnx", workers, threads)
        self._tokens: tuple[str, ...] = tuple(json.loads((folder / "tokens.json").read_bytes()))
        # Steps this small gain nothing from more threads.
        predictor, joint = (open_session(folder / name, 1) for name in ("predictor.onnx", "joint.onnx"))
        self._transducer = Transducer(predictor, joint, blank=len(self._tokens))

    def recognize(self, speech: Speech, hints: SpeechHints, run: Mapper = map) -> list[RecognizedPassage]:
        self._encoder.expect(speech.span.seconds)
        booster = Booster(self._tokens, hints.vocabulary)
        penalties = _forbid_tokens(self._tokens, hints.language)

        def decode(clip: Span) -> list[RecognizedPassage]:
            emissions = self._search(speech, clip, penalties, booster)
            words = self._spell(emissions, clip, hints.language)
            passage = RecognizedPassage(
                tuple(trim_leading_silence(word, speech.audio) for word in words),
                "" if hints.language == AUTO else hints.language,
                self._name,
                log_probability=fmean(math.log(one.probability) for one in emissions) if emissions else None,
            )
            return [passage]

        def decode_in_context(clips: tuple[Span, Span]) -> RecognizedPassage:
            own, wider = clips
            (passage,) = decode(wider)
            return replace(
                passage, words=tuple(w for w in passage.words if own.start <= (w.start + w.end) / 2 < own.end)
            )

        passages = list(run(decode_in_context, _plan_clips(speech)))
        return passages if hints.is_draft else fill_gaps(passages, speech, decode, run, min_seconds=_MIN_GAP_SECONDS)

    def _search(self, speech: Speech, clip: Span, penalties: Floats, booster: Booster) -> Sequence[Emission]:
        audio = speech.read(clip)
        if len(audio) < _MIN_CLIP_SECONDS * RATE:
            return ()
        frames = self._encoder.encode(audio)
        times = clip.start + (np.arange(len(frames)) + 0.5) * _FRAME_SECONDS
        voices = np.zeros(len(frames), int)
        for span in (span for segment in speech.segments for span in segment.spans):
            voices += (times >= span.start) & (times < span.end)
        return self._transducer.search(frames, penalties, _BLANK_PENALTIES.take(voices, mode="clip"), booster)

    def _spell(self, emissions: Sequence[Emission], clip: Span, language: str) -> list[Word]:
        def describe(one: Emission) -> Word:
            start = clip.start + one.frame * _FRAME_SECONDS
            end = min(start + max(one.duration, 1) * _FRAME_SECONDS, clip.end)
            text = self._tokens[one.token].replace(WORD_START, " ")
            return Word(start, end, _UNKNOWN_LETTERS[language] if text == _UNKNOWN else text, one.probability)

        return group_words([describe(one) for one in emissions])


def _plan_clips(speech: Speech) -> list[tuple[Span, Span]]:
    """Return long clips that leave out long silences, each with a wider one to hear it in.

    Parakeet follows changes of speaker. It would take a cut in fluent speech for the end of a sentence.
    """
    regions = merge_spans(speech.clip([*speech.voiced, *speech.faint], _PADDING_SECONDS), _MAX_PAUSE_SECONDS)
    return [
        (clip, Span(max(clip.start - _CONTEXT_SECONDS, region.start), min(clip.end + _CONTEXT_SECONDS, region.end)))
        for region in regions
        for clip in split_at_pauses(speech.audio, region, _MAX_CLIP_SECONDS)
    ]


@cache
def _forbid_tokens(tokens: tuple[str, ...], language: str) -> Floats:
    """Return a penalty for each token. Parakeet cannot be told the language, and drifts into other scripts in noise."""
    script = _SCRIPTS.get(language, "LATIN")

    def is_forbidden(token: str) -> bool:
        if token == _UNKNOWN:
            return language not in _UNKNOWN_LETTERS
        scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in token if letter.isalpha()}
        return token.startswith("<") or bool(script and scripts & {"CYRILLIC", "GREEK"} - {script})

    return np.array([is_forbidden(token) for token in tokens], np.float32) * np.float32(_FORBIDDEN)
