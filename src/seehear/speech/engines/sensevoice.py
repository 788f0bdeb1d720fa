"""Alibaba's SenseVoice Small through ONNX Runtime, as sherpa-onnx exports it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from seehear.errors import ErrorCode, SeehearError
from seehear.models.sessions import open_session
from seehear.runtimes import import_runtime
from seehear.speech.audio import LEVEL_SECONDS, RATE, Floats, Mapper, cut, measure_levels
from seehear.speech.engines.boosting import WORD_START
from seehear.speech.engines.ctc import CtcSearch
from seehear.speech.engines.onsets import trim_leading_silence
from seehear.speech.engines.recognizer import RecognizedPassage, Speech, SpeechHints
from seehear.speech.engines.utterances import find_utterances
from seehear.speech.engines.words import group_words
from seehear.speech.transcript import Word
from seehear.text.languages import AUTO, is_chinese
from seehear.timecode import Span

LANGUAGES = ("zh", "yue", "ja", "ko", "en")

# It was trained on clips of up to 20 s, and skips words in long ones. Its makers join speech into clips of 15 s.
_MAX_CLIP_SECONDS = 15.0
_MIN_CLIP_SECONDS = 0.2
# In a shorter clip it takes a hum or a word for Korean, Japanese or English, and then writes that.
_MIN_SECONDS_FOR_LANGUAGE = 3.0
# A token peaks as its sound starts, or in the pause before, and nothing marks its end.
_MAX_TOKEN_SECONDS = 0.5
_FADED_DECIBELS = 30.0

_MEL_BINS = 80
_MEL_SECONDS = 0.01
# The frames before the speech give its language, its emotion, its kind of sound and the style of the text.
_LANGUAGE_FRAME, _EVENT_FRAME, _TAG_FRAMES = 0, 2, 4
_LANGUAGE_TAGS = {f"<|{tag}|>": tag if tag in LANGUAGES else "zh" for tag in (*LANGUAGES, "zh/en", "en/zh")}


@dataclass(frozen=True)
class Decoding:
    """What the model gave for one clip."""

    tokens: tuple[Word, ...]
    """Each starts at its peak, counted from the start of the clip. One that begins a word begins with a space."""
    language: str
    no_speech_probability: float


class SenseVoiceRecognizer:
    """Calls on several threads share one copy of the weights, and each runs on `threads` threads."""

    def __init__(self, folder: Path, *, threads: int = 1) -> None:
        self._name = folder.name
        self._kaldi = import_runtime("kaldi_native_fbank")
        self._session = open_session(folder / "model.int8.onnx", threads)
        facts = self._session.get_modelmeta().custom_metadata_map
        try:
            lines = (folder / "tokens.txt").read_text(encoding="utf-8").splitlines()
            self._tokens = [line.rpartition(" ")[0] for line in lines]
            if len(lines) != int(facts["vocab_size"]):
                raise ValueError(f"{len(lines)} tokens for {facts['vocab_size']} outputs")
            self._language_ids = {language: int(facts[f"lang_{language}"]) for language in (AUTO, *LANGUAGES)}
            # It writes punctuation only in the style that also writes numbers in digits.
            self._style_id = int(facts["with_itn"])
            self._stack, self._stride = int(facts["lfr_window_size"]), int(facts["lfr_window_shift"])
            self._full_scale = 1 if int(facts["normalize_samples"]) else 32768
            self._shift = np.array(facts["neg_mean"].split(","), np.float32)
            self._scale = np.array(facts["inv_stddev"].split(","), np.float32)
        except (OSError, KeyError, ValueError) as error:
            raise SeehearError(
                ErrorCode.MODEL_DAMAGED,
                f"{folder} does not hold sherpa-onnx's model.int8.onnx and tokens.txt of SenseVoice ({error}). "
                "Replace or delete it.",
            ) from None
        self._tag_ids = {token: number for number, token in enumerate(self._tokens) if re.fullmatch("<.+>", token)}

    def recognize(self, speech: Speech, hints: SpeechHints, run: Mapper = map) -> list[RecognizedPassage]:
        if hints.language not in self._language_ids:
            raise SeehearError(
                ErrorCode.UNKNOWN_LANGUAGE, f"SenseVoice does not know {hints.language!r}. Use the model auto."
            )
        search = CtcSearch(self._tokens, hints.vocabulary)
        clips = [clip for clip in find_utterances(speech, _MAX_CLIP_SECONDS) if clip.seconds >= _MIN_CLIP_SECONDS]
        # Whisper, which names the language for `auto`, says `zh` of Cantonese too.
        told = AUTO if hints.is_guess or hints.language == "zh" else hints.language
        drafts = list(run(lambda clip: self.decode(speech.read(clip), told, search), clips))
        main_language = _find_main_language(drafts, hints.language)

        def settle(heard: tuple[Span, Decoding]) -> RecognizedPassage:
            clip, decoding = heard
            if decoding.tokens and decoding.language != main_language and clip.seconds < _MIN_SECONDS_FOR_LANGUAGE:
                again = self.decode(speech.read(clip), main_language, search)
                decoding = replace(decoding, tokens=again.tokens, language=main_language) if again.tokens else decoding
            scores = [math.log(token.confidence) for token in decoding.tokens if token.confidence]
            return RecognizedPassage(
                _time_words(decoding.tokens, clip, speech.audio),
                decoding.language,
                self._name,
                log_probability=fmean(scores) if scores else None,
                no_speech_probability=decoding.no_speech_probability,
            )

        return [passage for passage in run(settle, zip(clips, drafts, strict=True)) if passage.words]

    def decode(self, audio: Floats, language: str = AUTO, search: CtcSearch | None = None) -> Decoding:
        """Run the model once over `audio`, which must last 25 ms or more."""
        scores = self._score(audio, language)
        frame_seconds = self._stride * _MEL_SECONDS
        tokens = tuple(
            Word(frame * frame_seconds, frame * frame_seconds + _MAX_TOKEN_SECONDS, text, probability)
            for frame, token, probability in (search or CtcSearch(self._tokens)).find_peaks(scores[_TAG_FRAMES:])
            if (text := self._tokens[token].replace(WORD_START, " ")) not in self._tag_ids
        )

        def rate(frame: int, tag: str) -> float:
            return math.exp(scores[frame, self._tag_ids[tag]]) if tag in self._tag_ids else 0.0

        if language == AUTO:
            language = _LANGUAGE_TAGS[max(_LANGUAGE_TAGS, key=lambda tag: rate(_LANGUAGE_FRAME, tag))]
        # The other events, such as music and laughter, are also given to speech that has them behind it.
        no_speech = max(rate(_LANGUAGE_FRAME, "<|nospeech|>"), rate(_EVENT_FRAME, "<|Event_UNK|>"))
        return Decoding(tokens, language, no_speech)

    def _score(self, audio: Floats, language: str) -> Floats:
        """Return the log probability of each token in each frame."""
        features = self._compute_features(audio)
        numbers = (len(features), self._language_ids[language], self._style_id)
        values = (features[None], *(np.array([number], np.int32) for number in numbers))
        names = (one.name for one in self._session.get_inputs())
        scores: Floats = self._session.run(None, dict(zip(names, values, strict=True)))[0][0]
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        return scores

    def _compute_features(self, audio: Floats) -> Floats:
        """Return Kaldi's filter banks, stacked around every few frames and normalised."""
        options = self._kaldi.FbankOptions()
        options.frame_opts.dither = 0
        options.frame_opts.window_type = "hamming"
        options.mel_opts.num_bins = _MEL_BINS
        banks = self._kaldi.OnlineFbank(options)
        banks.accept_waveform(RATE, (audio * self._full_scale).tolist())
        banks.input_finished()
        mels = np.stack([banks.get_frame(index) for index in range(banks.num_frames_ready)])
        stacks = np.arange(0, len(mels), self._stride)[:, None] + np.arange(self._stack) - (self._stack - 1) // 2
        stacked = mels.take(stacks, axis=0, mode="clip").reshape(len(stacks), -1)
        return np.asarray((stacked + self._shift) * self._scale, np.float32)


def _find_main_language(decodings: Sequence[Decoding], asked: str) -> str:
    """Return the language of most tokens, among those that `asked` allows."""
    counts = Counter(one.language for one in decodings for _ in one.tokens if asked != "zh" or is_chinese(one.language))
    return max(counts, key=counts.__getitem__, default=asked)


def _time_words(tokens: Sequence[Word], clip: Span, audio: Floats) -> tuple[Word, ...]:
    """Return the words, each from the start of its sound until that fades or the next word comes."""
    words = group_words([replace(one, start=clip.start + one.start, end=clip.start + one.end) for one in tokens])
    limits = [*(word.start for word in words[1:]), clip.end]
    bounded = (replace(word, end=min(word.end, limit)) for word, limit in zip(words, limits, strict=False))
    return tuple(trim_leading_silence(_trim_trailing_silence(word, audio), audio) for word in bounded)


def _trim_trailing_silence(word: Word, audio: Floats) -> Word:
    levels = measure_levels(cut(audio, word.start, word.end))
    if not len(levels):
        return word
    faded = int((levels[::-1] > levels.max() - _FADED_DECIBELS).argmax())
    return replace(word, end=word.end - faded * LEVEL_SECONDS)
