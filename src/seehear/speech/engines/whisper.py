"""Whisper as a recognizer: a clip at a time, in batches, with a check for loops and skipped speech."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from seehear.errors import ErrorCode, SeehearError
from seehear.speech.audio import Floats, Mapper, find_pause, normalize_level
from seehear.speech.engines.gaps import fill_gaps
from seehear.speech.engines.hallucinations import is_repetitive
from seehear.speech.engines.language_id import SAMPLE_SECONDS, Guess, choose_languages, guess_languages
from seehear.speech.engines.onsets import trim_leading_silence
from seehear.speech.engines.recognizer import RecognizedPassage, Speech, SpeechHints
from seehear.speech.engines.utterances import find_utterances
from seehear.speech.engines.whisper_model import FULL_POSITIONS, FULL_SECONDS, Attempt, WhisperModel
from seehear.speech.engines.whisper_words import mark_phrases, punctuate_chinese, spell_words
from seehear.text.languages import AUTO, is_chinese
from seehear.text.writing import fold_letters
from seehear.timecode import Span

# With less silence after the speech, Whisper loops or stops early.
_SILENCE_SECONDS = 3.0
_MAX_PACKED_SECONDS = 27.0
# Clips times beams. More are no faster, but need memory, and leave one core to finish alone.
_BATCH_HYPOTHESES = 16
_RECITED_TERMS = 3
_MIN_SPLIT_SECONDS = 6.0
_MIN_GAP_SECONDS = 1.0
# The decoder attends to a word a little before it is heard.
_ALIGNMENT_LEAD_SECONDS = 0.07
_ENGLISH = re.compile(r"(?:[!-~]*[A-Za-z][!-~]* +){2}[ -~]+")


@dataclass(frozen=True)
class _Style:
    """How a language is decoded."""

    language: str
    told: str
    """The language that the model is told."""
    min_input_seconds: float = 8.0
    """With less it loops, stops early, or translates the English words in Mandarin."""
    beam: int = 5
    tokens_per_second: int = 20
    """A loop runs until this limit."""
    timestamps: bool = False
    """In Mandarin they stop Whisper skipping speech, so a clip may hold several voices. In English they cost words."""
    prompt: str = ""
    is_draft: bool = False

    def hurry(self) -> "_Style":
        """Return the style of a draft, which takes a third of the time and has more errors."""
        return replace(self, min_input_seconds=SAMPLE_SECONDS, beam=2, timestamps=False, is_draft=True)


_STYLES = {
    "en": _Style("en", "en", tokens_per_second=9),
    # Any prompt makes it translate English words, and costs characters too.
    "zh": _Style("zh", "zh", min_input_seconds=16, beam=8, tokens_per_second=12, timestamps=True),
    # Unprompted, it rewrites Cantonese as Mandarin. Before large-v3 it has no token for it either.
    "yue": _Style("yue", "zh", prompt="以下係廣東話嘅對話。佢哋唔係好知，噉我就講咗啲嘢喺度。"),
}


class WhisperRecognizer:
    """`workers` calls run at once, on `threads` threads each, and share one copy of the weights."""

    def __init__(self, folder: Path, *, device: str = "cpu", workers: int = 1, threads: int = 1) -> None:
        self.model = WhisperModel(folder, device=device, workers=workers, threads=threads)

    def recognize(self, speech: Speech, hints: SpeechHints, run: Mapper = map) -> list[RecognizedPassage]:
        if hints.language != AUTO and not self.model.knows(self._choose_style(hints.language).told):
            raise SeehearError(
                ErrorCode.UNKNOWN_LANGUAGE,
                f"The model {self.model.name} does not know {hints.language!r}. Use the model auto.",
            )
        decoder = _ClipDecoder(self.model, speech, hints.vocabulary)
        encode = cache(decoder.encode)
        clips = find_utterances(speech)

        def choose_style(language: str) -> _Style:
            return self._choose_style(language).hurry() if hints.is_draft else self._choose_style(language)

        styles = [choose_style(hints.language)] * len(clips)

        def guess(pair: tuple[Span, _Style]) -> Guess:
            return self.model.guess_language(encode(pair[0], pair[1].min_input_seconds))

        def choose_styles(guesses: Iterable[Guess]) -> list[_Style]:
            return list(map(choose_style, choose_languages(speech, clips, list(guesses), hints.heard)))

        if hints.language == AUTO and self.model.needs_whole_inputs:
            styles = choose_styles(guess_languages(self.model, speech, clips, run))
        elif hints.language == AUTO:
            styles = choose_styles(run(guess, zip(clips, styles, strict=True)))
        clips, styles = self._pack(clips, styles)
        if hints.is_guess:
            styles = choose_styles(run(guess, zip(clips, styles, strict=True)))
        encodings = list(run(lambda at: encode(clips[at], styles[at].min_input_seconds), range(len(clips))))

        def decode_batch(batch: list[int]) -> list[RecognizedPassage]:
            return decoder.decode([clips[at] for at in batch], [encodings[at] for at in batch], styles[batch[0]])

        def decode_gap(gap: Span) -> list[RecognizedPassage]:
            nearest = max(
                range(len(clips)), key=lambda at: min(clips[at].end, gap.end) - max(clips[at].start, gap.start)
            )
            # Most gaps are laughter or noise, and not worth a whole input.
            return replace(decoder, retries_whole=False).decode([gap], [encode(gap, SAMPLE_SECONDS)], styles[nearest])

        passages = [passage for batch in run(decode_batch, _plan_batches(clips, styles)) for passage in batch]
        return (
            passages if hints.is_draft else fill_gaps(passages, speech, decode_gap, run, min_seconds=_MIN_GAP_SECONDS)
        )

    def _choose_style(self, language: str) -> _Style:
        style = _STYLES.get(language, _Style(language, language))
        return replace(style, told=language) if self.model.knows(language) else style

    def _pack(self, clips: Sequence[Span], styles: Sequence[_Style]) -> tuple[list[Span], list[_Style]]:
        """Join neighbours of one style, if that has timestamps or is a draft, or every input costs thirty seconds."""
        packed: list[Span] = []
        kept: list[_Style] = []
        for clip, style in zip(clips, styles, strict=True):
            is_packed = self.model.needs_whole_inputs or style.timestamps or style.is_draft
            if is_packed and kept[-1:] == [style] and clip.end - packed[-1].start <= _MAX_PACKED_SECONDS:
                packed[-1] = Span(packed[-1].start, clip.end)
            else:
                packed.append(clip)
                kept.append(style)
        return packed, kept


def _plan_batches(clips: Sequence[Span], styles: Sequence[_Style]) -> list[list[int]]:
    """Return the clips' places in batches of one style and of similar lengths."""
    longest_first = sorted(range(len(clips)), key=lambda place: -clips[place].seconds)
    batches = []
    for style in dict.fromkeys(styles):
        group = [place for place in longest_first if styles[place] == style]
        size = _BATCH_HYPOTHESES // style.beam
        batches += [group[first : first + size] for first in range(0, len(group), size)]
    return batches


def _is_broken(attempt: Attempt) -> bool:
    """Return whether it is empty or loops, and so is worth another try."""
    return not fold_letters(attempt.text) or not attempt.finished or is_repetitive(attempt.text)


@dataclass(frozen=True)
class _ClipDecoder:
    """Writes down clips of one `speech`, and checks its work."""

    model: WhisperModel
    speech: Speech
    vocabulary: tuple[str, ...]
    retries_whole: bool = True

    def encode(self, clip: Span, min_seconds: float) -> Floats:
        seconds = FULL_SECONDS if self.model.needs_whole_inputs else max(clip.seconds + _SILENCE_SECONDS, min_seconds)
        return self.model.encode(normalize_level(self.speech.read(clip)), seconds)

    def decode(self, clips: Sequence[Span], encodings: Sequence[Floats], style: _Style) -> list[RecognizedPassage]:
        attempts = self._attempt(clips, encodings, style)
        return [
            passage
            for clip, encoding, attempt in zip(clips, encodings, attempts, strict=True)
            for passage in self._check(clip, encoding, attempt, style)
        ]

    def _check(self, clip: Span, encoding: Floats, attempt: Attempt, style: _Style) -> list[RecognizedPassage]:
        """Return what the attempt heard. A long clip that broke is tried again in halves, and a short one whole."""
        if self._recites_prompt(attempt):
            (attempt,) = replace(self, vocabulary=())._attempt([clip], [encoding], style)
        is_retried = _is_broken(attempt) and not style.is_draft
        if is_retried and clip.seconds >= _MIN_SPLIT_SECONDS:
            pause = find_pause(self.speech.audio, clip.start + clip.seconds / 4, clip.end - clip.seconds / 4)
            halves = [replace(clip, end=pause), replace(clip, start=pause)]
            return self.decode(halves, [self.encode(half, style.min_input_seconds) for half in halves], style)
        if is_retried and self.retries_whole and not self.model.needs_whole_inputs:
            whole = self.encode(clip, FULL_SECONDS)
            (again,) = self._attempt([clip], [whole], style)
            if not _is_broken(again):
                encoding, attempt = whole, again
        spoken = mark_phrases(attempt.tokens)
        aligned = self.model.align(encoding, spoken, style.told, clip.seconds) if spoken else []
        words = spell_words(spoken, aligned, clip.start + _ALIGNMENT_LEAD_SECONDS)
        # Told Chinese, it still writes a whole English sentence as it was said.
        language = "en" if is_chinese(style.language) and _ENGLISH.fullmatch(attempt.text) else style.language
        words = punctuate_chinese(words) if is_chinese(language) else words
        passage = RecognizedPassage(
            tuple(trim_leading_silence(word, self.speech.audio) for word in words),
            language,
            self.model.name,
            log_probability=attempt.log_probability,
            no_speech_probability=attempt.no_speech_probability,
        )
        return [passage]

    def _recites_prompt(self, attempt: Attempt) -> bool:
        """Return whether it lists the vocabulary's terms, or says nothing else, as it does over noise."""
        terms = "|".join(re.escape(fold_letters(term)) for term in self.vocabulary)
        return bool(terms and re.search(f"(?:{terms}){{{_RECITED_TERMS}}}|^(?:{terms})+$", fold_letters(attempt.text)))

    def _attempt(self, clips: Sequence[Span], encodings: Sequence[Floats], style: _Style) -> list[Attempt]:
        # Adjacent positions are nearly redundant, and decoding time grows with their number. Timestamps need them all.
        stride = 1 if style.timestamps or len(encodings[0]) == FULL_POSITIONS else 2
        return self.model.decode(
            [encoding[::stride] for encoding in encodings],
            style.told,
            beam=style.beam,
            max_tokens=round(style.tokens_per_second * (max(clip.seconds for clip in clips) + 1)),
            prompt=style.prompt + (f" {', '.join(self.vocabulary)}." if self.vocabulary else ""),
            timestamps=style.timestamps,
        )
