"""For each language the engine that is best at it, stretch by stretch."""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from seehear.errors import ErrorCode, SeehearError
from seehear.speech.audio import Mapper
from seehear.speech.engines.hallucinations import flag_invented
from seehear.speech.engines.language_id import identify_languages
from seehear.speech.engines.recognizer import RecognizedPassage, Recognizer, Speech, SpeechHints
from seehear.speech.engines.utterances import find_utterances
from seehear.speech.engines.whisper import WhisperRecognizer
from seehear.speech.engines.whisper_model import WhisperModel
from seehear.speech.languages import AUTO
from seehear.timecode import Span

_MIN_SURE_WORDS = 2
# Short enough to catch one speaker who changes language between sentences.
_MAX_UTTERANCE_SECONDS = 12.0


@dataclass(frozen=True)
class AutoRecognizer:
    load_identifier: Callable[[], WhisperRecognizer | None]
    """Gives the small Whisper that names languages, if one can be had."""
    load_recognizer: Callable[[str, Callable[[], bool]], Recognizer | None]
    """Gives the engine for a language. Before a download it asks whether there are words, and gives None if not."""
    languages: Container[str] | None = None
    """The only ones that there is an engine for. Speech in another goes to it unnamed."""

    def recognize(self, speech: Speech, hints: SpeechHints, run: Mapper = map) -> list[RecognizedPassage]:
        if self.languages is not None and hints.language != AUTO and hints.language not in self.languages:
            raise SeehearError(
                ErrorCode.UNKNOWN_LANGUAGE, f"This model does not know {hints.language!r}. Use the model auto."
            )
        if not speech.voiced:
            return []
        stretches = [(speech.span, hints.language)]
        if hints.language == AUTO and (identifier := self.load_identifier()):
            stretches = [
                (span, language if self.languages is None or language in self.languages else AUTO)
                for span, language in _split_by_language(identifier.model, speech, run)
            ]
        return [
            passage
            for span, language in stretches
            for passage in self._recognize_stretch(speech.within(span), replace(hints, language=language), hints, run)
        ]

    def _recognize_stretch(
        self, speech: Speech, hints: SpeechHints, asked: SpeechHints, run: Mapper
    ) -> list[RecognizedPassage]:
        draft: list[RecognizedPassage] = []

        def has_words() -> bool:
            """Return whether the identifier hears words. A laugh or a siren must not fetch gigabytes."""
            if asked.language != AUTO or not (identifier := self.load_identifier()):
                return True
            draft.extend(identifier.recognize(speech, hints, run))
            words = [word for passage in draft for word in flag_invented(passage).words]
            return sum(not (word.flags or word.is_doubtful) for word in words) >= _MIN_SURE_WORDS

        recognizer = self.load_recognizer(hints.language, has_words)
        return recognizer.recognize(speech, hints, run) if recognizer else draft


def _split_by_language(identifier: WhisperModel, speech: Speech, run: Mapper) -> list[tuple[Span, str]]:
    """Return stretches of one language each, which together are all of `speech.span`."""
    clips = find_utterances(speech, _MAX_UTTERANCE_SECONDS)
    languages = identify_languages(identifier, speech, clips, run)
    runs = [
        (language, [clip for clip, _ in pairs])
        for language, pairs in groupby(zip(clips, languages, strict=True), key=lambda pair: pair[1])
    ]
    inner = [(before[-1].end + after[0].start) / 2 for (_, before), (_, after) in pairwise(runs)]
    borders = pairwise([speech.span.start, *inner, speech.span.end])
    return [(Span(*border), language) for border, (language, _) in zip(borders, runs, strict=False)]
