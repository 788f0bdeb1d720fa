"""For each language the engine that is best at it, stretch by stretch, and a second one where the first fails."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest

from seehear.errors import ErrorCode, SeehearError
from seehear.speech.audio import Mapper
from seehear.speech.diarization.segments import Segment
from seehear.speech.engines.gaps import find_gaps
from seehear.speech.engines.hallucinations import flag_invented
from seehear.speech.engines.language_id import SAMPLE_SECONDS, choose_languages, guess_languages
from seehear.speech.engines.recognizer import HeardSegment, RecognizedPassage, Recognizer, Speech, SpeechHints
from seehear.speech.engines.utterances import find_utterances, share_out
from seehear.speech.engines.whisper import WhisperRecognizer
from seehear.speech.transcript import Word
from seehear.text.languages import AUTO
from seehear.timecode import Span

# One speaker may change language at a pause this long.
_SENTENCE_PAUSE_SECONDS = 0.5
# A second Whisper names the language where the first gave a sentence this much for another than the one chosen,
# or was this unsure of a clip that is all there is.
_MIN_SENTENCE_SECONDS = 2.2
_RIVAL_PROBABILITY = 0.4
_UNSURE_PROBABILITY = 0.55
# A shorter stretch without sure words, among sure ones, is mostly a breath, a laugh or talk at once.
_MIN_UNSURE_SECONDS = 1.2
_PADDING_SECONDS = 0.2
# What a second engine's words need to replace the first's.
_SURE_LOG_PROBABILITY = -0.6


@dataclass(frozen=True)
class AutoRecognizer:
    load_identifier: Callable[[], WhisperRecognizer | None]
    """Gives the small Whisper that names languages, if one can be had."""
    load_recognizer: Callable[[str, str, Callable[[], bool]], Recognizer | None]
    """Gives the engine for a language, within a medium that is mostly in another.

    Before a download it asks whether there are words, and gives None if not.
    """
    load_second: Callable[[], WhisperRecognizer | None] = lambda: None
    """Gives a Whisper for a second opinion, if one is installed."""
    languages: Container[str] | None = None
    """The only ones that there is an engine for. Speech in another goes to it unnamed."""

    def recognize(self, speech: Speech, hints: SpeechHints, run: Mapper = map) -> list[RecognizedPassage]:
        if hints.language != AUTO and self._limit(hints.language) == AUTO:
            raise SeehearError(
                ErrorCode.UNKNOWN_LANGUAGE, f"This model does not know {hints.language!r}. Use the model auto."
            )
        if not speech.voiced:
            return []
        clips = find_utterances(speech, SAMPLE_SECONDS, _SENTENCE_PAUSE_SECONDS)
        languages = self._identify(speech, clips, hints, run)
        shares = share_out(speech.span, clips)

        def add_heard(but: Sequence[Span]) -> SpeechHints:
            """Return the hints with this audio's segments and their languages, but for those in `but`."""
            own = [
                HeardSegment(language, segment.seconds, voice)
                for segment, voice in zip_longest(speech.segments, speech.voices)
                for share, language in zip(shares, languages, strict=False)
                if _lies_in(segment, share) and not any(_lies_in(segment, span) for span in but)
            ]
            return replace(hints, heard=[*hints.heard, *own])

        passages = []
        for language, pairs in groupby(zip(languages, shares, strict=False), lambda pair: pair[0]):
            spans = [share for _, share in pairs]
            stretch = speech.within(Span(spans[0].start, spans[-1].end))
            heard = self._hear(stretch, language, hints if hints.is_draft else add_heard(but=()), run)
            gaps = [] if hints.is_draft else _find_unsure(stretch, heard)
            for gap in gaps:
                heard = self._hear_again(heard, speech.within(gap), language, add_heard(but=gaps), run)
            passages += heard
        return passages

    def _limit(self, language: str) -> str:
        return language if self.languages is None or language in self.languages else AUTO

    def _identify(self, speech: Speech, clips: list[Span], hints: SpeechHints, run: Mapper) -> list[str]:
        if hints.language != AUTO or not (identifier := self.load_identifier()):
            return [hints.language] * len(clips)
        guesses = guess_languages(identifier.model, speech, clips, run)
        languages = choose_languages(speech, clips, guesses, hints.heard)

        def is_unsure(place: int) -> bool:
            if len(clips) == 1 and not hints.heard:
                return guesses[place][languages[place]] < _UNSURE_PROBABILITY
            rivals = (share for code, share in guesses[place].items() if code != languages[place])
            return clips[place].seconds >= _MIN_SENTENCE_SECONDS and max(rivals, default=0) > _RIVAL_PROBABILITY

        unsure = list(filter(is_unsure, range(len(clips))))
        if unsure and not hints.is_draft and (second := self.load_second()):
            opinions = guess_languages(second.model, speech, [clips[place] for place in unsure], run)
            for place, opinion in zip(unsure, opinions, strict=True):
                guesses[place] = {code: opinion.get(code, 0) for code in guesses[place]}
            languages = choose_languages(speech, clips, guesses, hints.heard)
        return list(map(self._limit, languages))

    def _hear(self, speech: Speech, language: str, asked: SpeechHints, run: Mapper) -> list[RecognizedPassage]:
        hints = _suggest(language, asked)
        draft: list[RecognizedPassage] = []

        def has_words() -> bool:
            """Return whether the identifier hears words. A laugh or a siren must not fetch gigabytes."""
            is_known = asked.is_draft and any(segment.language == language for segment in asked.heard)
            if is_known or asked.language != AUTO or not (identifier := self.load_identifier()):
                return True
            for clip in find_utterances(speech, SAMPLE_SECONDS):
                draft.extend(identifier.recognize(speech.within(clip), hints, run))
                if _list_words(draft):
                    return True
            return False

        recognizer = self.load_recognizer(language, _find_usual(asked.heard), has_words)
        return recognizer.recognize(speech, hints, run) if recognizer else draft

    def _hear_again(
        self, passages: list[RecognizedPassage], speech: Speech, language: str, hints: SpeechHints, run: Mapper
    ) -> list[RecognizedPassage]:
        """Give `speech` to another engine, whose words replace those in `passages` if it is sure or there were none."""
        (guessed,) = self._identify(speech, [speech.span], hints, run)
        again = []
        if guessed != language:
            again = self._hear(speech, guessed, hints, run)
        elif (second := self.load_second()) and all(passage.model != second.model.name for passage in passages):
            again = second.recognize(speech, _suggest(language, hints), run)
        if any(_lies_in(word, speech.span) for word in _list_words(passages)):
            again = [passage for passage in again if (passage.log_probability or 0) > _SURE_LOG_PROBABILITY]
        if not _list_words(again):
            return passages
        kept = [replace(one, words=tuple(w for w in one.words if not _lies_in(w, speech.span))) for one in passages]
        return [*kept, *again]


def _find_unsure(speech: Speech, passages: list[RecognizedPassage]) -> list[Span]:
    """Return where someone speaks and `passages` have no sure words."""
    sure = [word for word in _list_words(passages) if not word.is_doubtful]
    min_seconds = _MIN_UNSURE_SECONDS if sure else _MIN_UNSURE_SECONDS / 2
    return speech.clip(find_gaps(speech.voiced, sure, min_seconds), _PADDING_SECONDS)


def _suggest(language: str, asked: SpeechHints) -> SpeechHints:
    return replace(asked, language=language, is_guess=asked.language == AUTO)


def _find_usual(heard: Sequence[HeardSegment]) -> str:
    seconds: dict[str, float] = defaultdict(float)
    for segment in heard:
        seconds[segment.language] += segment.seconds
    return max(seconds, key=seconds.__getitem__, default=AUTO)


def _list_words(passages: list[RecognizedPassage]) -> list[Word]:
    """Return the words that a reader would be shown."""
    return [word for passage in passages for word in flag_invented(passage).words if not word.flags]


def _lies_in(part: Word | Segment, span: Span) -> bool:
    return span.start <= (part.start + part.end) / 2 < span.end
