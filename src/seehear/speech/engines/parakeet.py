"""NVIDIA's Parakeet TDT through ONNX Runtime."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from seehear.errors import ErrorCode, SeehearError
from seehear.speech.audio import RATE, Floats, Mapper, normalize_level, split_at_pauses
from seehear.speech.engines.boosting import WORD_START, Booster
from seehear.speech.engines.gaps import fill_gaps
from seehear.speech.engines.mel import compute_parakeet_mels
from seehear.speech.engines.onsets import trim_leading_silence
from seehear.speech.engines.recognizer import RecognizedPassage, Speech, SpeechHints
from seehear.speech.engines.transducer import Emission, Transducer
from seehear.speech.languages import AUTO, PARAKEET_SCRIPTS
from seehear.speech.onnx import open_session
from seehear.speech.transcript import Word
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
_OLD_SPELLING = re.compile(r"\b(?:[Tt]o morrow\W*|To (?:day|night)\W*|(?<!day )(?<!night )to (?:day|night)\W+)$")
_FEW_WORDS = 3
_LONE_CONFIDENCE = 0.6
_FORBIDDEN = 1e4


class ParakeetRecognizer:
    """Calls on several threads share one copy of the weights, and each runs on `threads` threads."""

    def __init__(self, folder: Path, *, threads: int = 1) -> None:
        self._name = folder.name
        self._encoder = open_session(folder / "encoder.onnx", threads)
        self._tokens: tuple[str, ...] = tuple(json.loads((folder / "tokens.json").read_bytes()))
        # Steps this small gain nothing from more threads.
        predictor, joint = (open_session(folder / name, 1) for name in ("predictor.onnx", "joint.onnx"))
        self._transducer = Transducer(predictor, joint, blank=len(self._tokens))

    def recognize(self, speech: Speech, hints: SpeechHints, run: Mapper = map) -> list[RecognizedPassage]:
        if hints.language not in (AUTO, *PARAKEET_SCRIPTS):
            raise SeehearError(
                ErrorCode.UNKNOWN_LANGUAGE,
                f"Parakeet does not know {hints.language!r}. Use the model auto or a Whisper size.",
            )
        booster = Booster(self._tokens, hints.vocabulary)
        penalties = _forbid_tokens(self._tokens, PARAKEET_SCRIPTS.get(hints.language))

        def decode(clip: Span) -> RecognizedPassage:
            emissions = self._search(speech, clip, penalties, booster)
            words = tuple(trim_leading_silence(word, speech.audio) for word in self._spell(emissions, clip))
            return RecognizedPassage(words, "" if hints.language == AUTO else hints.language, self._name)

        def decode_in_context(clips: tuple[Span, Span]) -> RecognizedPassage:
            own, wider = clips
            passage = decode(wider)
            return replace(
                passage, words=tuple(w for w in passage.words if own.start <= (w.start + w.end) / 2 < own.end)
            )

        passages = list(run(decode_in_context, _plan_clips(speech)))
        return _drop_lone_guess(fill_gaps(passages, speech, decode, run, min_seconds=_MIN_GAP_SECONDS))

    def _search(self, speech: Speech, clip: Span, penalties: Floats, booster: Booster) -> Sequence[Emission]:
        audio = speech.read(clip)
        if len(audio) < _MIN_CLIP_SECONDS * RATE:
            return ()
        (frames,) = self._encoder.run(None, {"mels": compute_parakeet_mels(normalize_level(audio))})
        times = clip.start + (np.arange(len(frames)) + 0.5) * _FRAME_SECONDS
        voices = np.zeros(len(frames), int)
        for span in (span for segment in speech.segments for span in segment.spans):
            voices += (times >= span.start) & (times < span.end)
        return self._transducer.search(frames, penalties, _BLANK_PENALTIES.take(voices, mode="clip"), booster)

    def _spell(self, emissions: Sequence[Emission], clip: Span) -> tuple[Word, ...]:
        groups: list[list[Emission]] = []
        for emission in emissions:
            if not groups or self._tokens[emission.token].startswith(WORD_START):
                groups.append([])
            groups[-1].append(emission)
        words = []
        for group in groups:
            # Punctuation comes late, and doubt about it is no doubt about the word.
            if spoken := [one for one in group if any(map(str.isalnum, self._tokens[one.token]))]:
                start = clip.start + group[0].frame * _FRAME_SECONDS
                end = clip.start + (spoken[-1].frame + max(spoken[-1].duration, 1)) * _FRAME_SECONDS
                text = "".join(self._tokens[one.token] for one in group).lstrip(WORD_START)
                words.append(Word(start, min(end, clip.end), text, min(one.probability for one in spoken)))
        return _modernize(words)


def _modernize(words: list[Word]) -> tuple[Word, ...]:
    """Join "to day" and its like where they start or end a clause. Parakeet learnt them from old books read aloud."""
    joined: list[Word] = []
    for word in words:
        before = [earlier.text for earlier in joined[-2:]]
        if _OLD_SPELLING.search(" ".join([*before, word.text])):
            joined[-1] = replace(joined[-1], end=word.end, text=joined[-1].text + word.text)
        else:
            joined.append(word)
    return tuple(joined)


def _drop_lone_guess(passages: list[RecognizedPassage]) -> list[RecognizedPassage]:
    """Return nothing if a few unsure words are all that was heard. That is what Parakeet makes of a cry or a sneeze."""
    confidences = [word.confidence or 0 for passage in passages for word in passage.words]
    is_guess = len(confidences) <= _FEW_WORDS and sum(confidences) < _LONE_CONFIDENCE * len(confidences)
    return [] if is_guess else passages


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
def _forbid_tokens(tokens: tuple[str, ...], script: str | None) -> Floats:
    """Return a penalty for each token. Parakeet cannot be told the language, and drifts into other scripts in noise."""

    def is_forbidden(token: str) -> bool:
        scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in token if letter.isalpha()}
        return token.startswith("<") or bool(script and scripts & {"CYRILLIC", "GREEK"} - {script})

    return np.array([is_forbidden(token) for token in tokens], np.float32) * np.float32(_FORBIDDEN)
