"""Whisper as a recognizer: an utterance at a time, in batches, with a check for loops and skipped speech."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mode

from seehear.errors import ErrorCode, SeehearError
from seehear.speech.audio import Floats, Mapper, find_pause, normalize_level
from seehear.speech.engines.gaps import fill_gaps
from seehear.speech.engines.hallucinations import is_repetitive
from seehear.speech.engines.language_id import choose_languages, identify_languages
from seehear.speech.engines.onsets import trim_leading_silence
from seehear.speech.engines.recognizer import RecognizedPassage, Speech, SpeechHints
from seehear.speech.engines.utterances import find_utterances
from seehear.speech.engines.whisper_model import FULL_POSITIONS, FULL_SECONDS, Attempt, WhisperModel
from seehear.speech.engines.whisper_words import punctuate_chinese, spell_words
from seehear.speech.languages import AUTO, is_chinese
from seehear.text.writing import fold_letters
from seehear.timecode import Span

# With less silence after the speech, or less input in all, Whisper loops or stops early.
_SILENCE_SECONDS = 3.0
_MIN_INPUT_SECONDS = 8.0
_MAX_PACKED_SECONDS = 28.0
# Clips times beams. More are no faster, but need memory, and leave one core to finish alone.
_BATCH_HYPOTHESES = 15
_BEAM = 5
# A loop runs until this limit. Other scripts take far more tokens than English.
_TOKENS_PER_SECOND = 20
_ENGLISH_TOKENS_PER_SECOND = 9
_MIN_SPLIT_SECONDS = 6.0
_POOR_LOG_PROBABILITY = -0.5
_MIN_RETRY_SECONDS = 4.0
_MIN_GAP_SECONDS = 0.5
# A model that takes whole inputs pays thirty seconds for each gap.
_MIN_COSTLY_GAP_SECONDS = 1.0
# The decoder attends to a word a little before it is heard.
_ALIGNMENT_LEAD_SECONDS = 0.07
# An example of the style: Simplified, with punctuation, and small numbers in words.
_CHINESE_PROMPT = "以下是普通话的句子，一共二十五句。"


class WhisperRecognizer:
    """`workers` calls run at once, on `threads` threads each, and share one copy of the weights."""

    def __init__(self, folder: Path, *, device: str = "cpu", workers: int = 1, threads: int = 1) -> None:
        self.model = WhisperModel(folder, device=device, workers=workers, threads=threads)

    def recognize(self, speech: Speech, hints: SpeechHints, run: Mapper = map) -> list[RecognizedPassage]:
        if hints.language != AUTO and not self.model.knows(hints.language):
            raise SeehearError(
                ErrorCode.UNKNOWN_LANGUAGE, f"The model {self.model.name} does not know {hints.language!r}."
            )
        decoder = _ClipDecoder(self.model, speech, hints.vocabulary)
        clips = find_utterances(speech)
        languages = [hints.language] * len(clips)
        if self.model.needs_whole_inputs:
            if hints.language == AUTO:
                languages = identify_languages(self.model, speech, clips, run)
            clips, languages = _pack(clips, languages)
        encodings = list(run(decoder.encode, clips))
        if AUTO in languages:
            languages = choose_languages(self.model, clips, encodings, run)

        def decode_batch(batch: list[int]) -> list[RecognizedPassage]:
            language = mode(languages[index] for index in batch)
            return decoder.decode([clips[index] for index in batch], [encodings[index] for index in batch], language)

        def decode_gap(gap: Span) -> list[RecognizedPassage]:
            nearest = max(
                range(len(clips)), key=lambda at: min(clips[at].end, gap.end) - max(clips[at].start, gap.start)
            )
            # Most gaps are laughter or noise, and not worth a whole input.
            return replace(decoder, retries_whole=False).decode([gap], [decoder.encode(gap)], languages[nearest])

        passages = [passage for batch in run(decode_batch, _plan_batches(clips, languages)) for passage in batch]
        min_gap = _MIN_COSTLY_GAP_SECONDS if self.model.needs_whole_inputs else _MIN_GAP_SECONDS
        return fill_gaps(passages, speech, decode_gap, run, min_seconds=min_gap)


def _is_broken(attempt: Attempt) -> bool:
    """Return whether it is empty or loops, and so is worth another try."""
    return not fold_letters(attempt.text) or not attempt.finished or is_repetitive(attempt.text)


def _pack(clips: Sequence[Span], languages: Sequence[str]) -> tuple[list[Span], list[str]]:
    """Join neighbours of one language, for a model whose every input costs thirty seconds."""
    packed: list[Span] = []
    codes: list[str] = []
    for clip, language in zip(clips, languages, strict=True):
        if packed and codes[-1] == language and clip.end - packed[-1].start <= _MAX_PACKED_SECONDS:
            packed[-1] = Span(packed[-1].start, clip.end)
        else:
            packed.append(clip)
            codes.append(language)
    return packed, codes


def _plan_batches(clips: Sequence[Span], languages: Sequence[str]) -> list[list[int]]:
    """Return the clips' indices in batches of one language and of similar lengths."""
    size = _BATCH_HYPOTHESES // _BEAM
    longest_first = sorted(range(len(clips)), key=lambda index: -clips[index].seconds)
    groups = [[index for index in longest_first if languages[index] == code] for code in dict.fromkeys(languages)]
    return [group[first : first + size] for group in groups for first in range(0, len(group), size)]


@dataclass(frozen=True)
class _ClipDecoder:
    """Writes down clips of one `speech`, and checks its work."""

    model: WhisperModel
    speech: Speech
    vocabulary: tuple[str, ...]
    retries_whole: bool = True

    def encode(self, clip: Span, *, whole: bool = False) -> Floats:
        seconds = max(clip.seconds + _SILENCE_SECONDS, _MIN_INPUT_SECONDS)
        if whole or self.model.needs_whole_inputs:
            seconds = FULL_SECONDS
        return self.model.encode(normalize_level(self.speech.read(clip)), seconds)

    def decode(self, clips: Sequence[Span], encodings: Sequence[Floats], language: str) -> list[RecognizedPassage]:
        attempts = self._attempt(clips, encodings, language)
        return [
            passage
            for clip, encoding, attempt in zip(clips, encodings, attempts, strict=True)
            for passage in self._check(clip, encoding, attempt, language)
        ]

    def _check(self, clip: Span, encoding: Floats, attempt: Attempt, language: str) -> list[RecognizedPassage]:
        """Return what the attempt heard. A long clip that broke is tried again in halves, and a poor one whole."""
        if _is_broken(attempt) and clip.seconds >= _MIN_SPLIT_SECONDS:
            pause = find_pause(self.speech.audio, clip.start + clip.seconds / 4, clip.end - clip.seconds / 4)
            halves = [replace(clip, end=pause), replace(clip, start=pause)]
            return self.decode(halves, [self.encode(half) for half in halves], language)
        is_unsure = attempt.log_probability < _POOR_LOG_PROBABILITY and clip.seconds >= _MIN_RETRY_SECONDS
        if (_is_broken(attempt) or is_unsure) and self.retries_whole and not self.model.needs_whole_inputs:
            whole = self.encode(clip, whole=True)
            (again,) = self._attempt([clip], [whole], language)
            if not _is_broken(again):
                encoding = whole
                attempt = again
        aligned = self.model.align(encoding, attempt.tokens, language, clip.seconds) if attempt.tokens else []
        words = spell_words(attempt.tokens, aligned, clip.start + _ALIGNMENT_LEAD_SECONDS)
        words = [trim_leading_silence(word, self.speech.audio) for word in words]
        passage = RecognizedPassage(
            tuple(punctuate_chinese(words) if is_chinese(language) else words),
            language,
            self.model.name,
            log_probability=attempt.log_probability,
            no_speech_probability=attempt.no_speech_probability,
        )
        return [passage]

    def _attempt(self, clips: Sequence[Span], encodings: Sequence[Floats], language: str) -> list[Attempt]:
        pace = _ENGLISH_TOKENS_PER_SECOND if language == "en" else _TOKENS_PER_SECOND
        limit = round(pace * (max(clip.seconds for clip in clips) + 1))
        prompt = _CHINESE_PROMPT if is_chinese(language) else ""
        if self.vocabulary:
            prompt += f" {', '.join(self.vocabulary)}."
        # Adjacent positions are nearly redundant, and decoding time grows with their number.
        stride = 1 if len(encodings[0]) == FULL_POSITIONS else 2
        thinned = [encoding[::stride] for encoding in encodings]
        return self.model.decode(thinned, language, beam=_BEAM, max_tokens=limit, prompt=prompt)
