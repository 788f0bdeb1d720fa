"""Clean-up as a view: which of an engine's stored words a reader is spared, and which voices gave none."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import combinations

from seehear.speech.channels import USER
from seehear.speech.diarization.segments import Segment
from seehear.speech.engines.hallucinations import flag_invented
from seehear.speech.engines.recognizer import RecognizedPassage
from seehear.speech.fillers import flag_fillers, hide_flagged
from seehear.speech.records import Recognition
from seehear.speech.transcript import Word
from seehear.speech.vocabulary import spell_terms
from seehear.text.writing import fold_letters
from seehear.timecode import Span, merge_spans

_MIN_ECHO_WORDS = 3
_ECHO_SECONDS = 0.6
# A voice starts before its first word and outlasts its last, and breathes in between.
_WORD_REACH_SECONDS = 0.5
_MIN_VOICE_SECONDS = 0.2


def flag_words(recognition: Recognition) -> Recognition:
    """Return every word, with a flag on each `filler`, `loop`, `noise` and `echo`."""
    passages = [flag_invented(passage) for passage in recognition.passages]
    passages = [replace(one, words=tuple(flag_fillers(one.words, one.language))) for one in passages]
    return replace(recognition, passages=tuple(_flag_echoes(passages)))


def tidy_words(flagged: Recognition) -> Recognition:
    """Return the words that have no flag, with the user's terms spelt the user's way."""
    passages = (
        replace(passage, words=tuple(spell_terms(hide_flagged(passage.words), flagged.vocabulary)))
        for passage in flagged.passages
    )
    return replace(flagged, passages=tuple(passages))


def find_unheard(segments: Sequence[Segment], flagged: Sequence[RecognizedPassage]) -> list[Span]:
    """Return where someone speaks and no words came. A filler or an echo among real words was heard."""
    has_words = any(not word.flags for passage in flagged for word in passage.words)
    unheard: list[Span] = []
    for channel in {segment.channel for segment in segments}:
        heard = merge_spans(
            [
                Span(word.start - _WORD_REACH_SECONDS, word.end + _WORD_REACH_SECONDS)
                for passage in flagged
                if has_words and passage.channel == channel
                for word in passage.words
                if set(word.flags) <= {"filler", "echo"}
            ]
        )
        voiced = [span for segment in segments if segment.channel == channel for span in segment.spans]
        unheard += [part for span in merge_spans(voiced, _WORD_REACH_SECONDS) for part in span.without(heard)]
    return [span for span in merge_spans(unheard) if span.seconds >= _MIN_VOICE_SECONDS]


def _flag_echoes(passages: list[RecognizedPassage]) -> list[RecognizedPassage]:
    """Flag what one channel only repeats of another, as when a microphone picks up the loudspeaker."""
    words: dict[str, list[Word]] = {}
    for passage in passages:
        words.setdefault(passage.channel, []).extend(passage.words)
    echoes: set[tuple[str, Word]] = set()
    for pair in combinations(words, 2):
        echoes |= _find_echoes({channel: sorted(words[channel], key=lambda word: word.start) for channel in pair})

    def flag(word: Word, channel: str) -> Word:
        return replace(word, flags=(*word.flags, "echo")) if (channel, word) in echoes else word

    return (
        [replace(one, words=tuple(flag(w, one.channel) for w in one.words)) for one in passages] if echoes else passages
    )


def _find_echoes(pair: dict[str, list[Word]]) -> set[tuple[str, Word]]:
    """Return the microphone's or else the less confident copy of each run of words that both channels say at once."""
    (channel, words), (other_channel, others) = pair.items()
    spelt, other_spelt = ([fold_letters(word.text) for word in sequence] for sequence in (words, others))
    echoes: set[tuple[str, Word]] = set()
    for first, other_first, size in SequenceMatcher(None, spelt, other_spelt, autojunk=False).get_matching_blocks():
        if size >= _MIN_ECHO_WORDS and abs(words[first].end - others[other_first].end) <= _ECHO_SECONDS:
            copies = {other_channel: others[other_first : other_first + size], channel: words[first : first + size]}
            weaker = min(copies, key=lambda name: (name != USER, sum(word.confidence or 0 for word in copies[name])))
            echoes |= {(weaker, word) for word in copies[weaker]}
    return echoes
