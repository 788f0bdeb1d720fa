"""Who said what, and when."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import accumulate

from seehear.result import MissingPart
from seehear.text.writing import join_text, split_words
from seehear.timecode import Span

DOUBTFUL_CONFIDENCE = 0.4
CROSSTALK = "[crosstalk]"
"""The whole text of a line that was spoken under another voice, and could not be made out."""
STAND_IN = "speech model"
"""The part that is missing when one model wrote the words in place of another."""
_HOLDING_PAUSE_SECONDS = 0.5


@dataclass(frozen=True)
class Word:
    """A word with its punctuation and no spaces. In Chinese and Japanese it is a character or a few."""

    start: float
    end: float
    text: str
    confidence: float | None = None
    """From 0 to 1. None where the engine gives none."""
    flags: tuple[str, ...] = ()
    """Why clean-up leaves it out, such as `filler` or `loop`. They are set on reading, and never stored."""

    @property
    def is_doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < DOUBTFUL_CONFIDENCE


@dataclass(frozen=True)
class Line:
    """About one sentence. `speaker` is `S1`, `S2` and so on, and `S1` where speakers were not told apart."""

    start: float
    end: float
    text: str
    speaker: str = "S1"
    language: str = ""
    words: tuple[Word, ...] = ()

    @cached_property
    def spellings(self) -> dict[bool, str]:
        """Where `edits.phrases` keeps the line's folded letters, so that each search need not fold it again."""
        return {}


@dataclass(frozen=True)
class Turn:
    """What one speaker said in one go. It may overlap another speaker's turn."""

    start: float
    end: float
    speaker: str
    text: str
    words: tuple[Word, ...] = ()
    language: str = ""


@dataclass(frozen=True)
class Transcript:
    """The lines that overlap `span`, in the order of their starts, as far as it is `covered`."""

    span: Span
    lines: tuple[Line, ...] = ()
    covered: tuple[Span, ...] = ()
    model: str = ""
    diarized: bool = False
    """Whether speakers were told apart."""
    missing: tuple[MissingPart, ...] = ()
    unheard: tuple[Span, ...] = ()
    """Where someone speaks and no words could be made out."""
    variant: str = ""
    """Which of a medium's transcripts this is. `stored_transcript` takes it."""
    screen_terms: tuple[str, ...] = ()
    """The on-screen terms that the engine listened for."""
    is_reworded: bool = False
    """Whether burnt-in subtitles changed any of its words."""
    estimated_times: bool = False
    """Whether the times of words were guessed from their lengths."""
    other_speaker_count: int | None = None
    """Another number of speakers that fits almost as well. None when the count is clear or was given."""
    tracks: tuple[int, ...] = ()
    """The audio tracks that were read, counted from 1."""
    embeddings: Mapping[str, tuple[float, ...]] = field(default_factory=dict, repr=False)
    """Each speaker's mean embedding, of length one."""
    embedding_model: str = ""

    @property
    def covered_seconds(self) -> float:
        return sum(span.seconds for span in self.covered)

    @property
    def provisional(self) -> bool:
        """Whether the span is not yet covered, so that more lines will come and the labels may change."""
        return self.covered_seconds < self.span.seconds - 1e-3

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Codes such as `en` and `zh`, the most spoken first."""
        seconds = _sum_seconds((line.language, line) for line in self.lines if line.language)
        return tuple(sorted(seconds, key=lambda language: -seconds[language]))

    @property
    def language(self) -> str:
        """The most spoken language. Empty when there is no speech."""
        return self.languages[0] if self.languages else ""

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        return tuple(merge_turns(self.lines))

    @cached_property
    def doubtful_words(self) -> tuple[Word, ...]:
        return tuple(word for line in self.lines for word in line.words if word.is_doubtful)

    @cached_property
    def talk_time(self) -> dict[str, float]:
        """Seconds for each speaker, in the order of their labels."""
        seconds = _sum_seconds((line.speaker, line) for line in self.lines)
        return {speaker: round(seconds[speaker], 2) for speaker in sorted(seconds, key=lambda name: (len(name), name))}


def merge_turns(lines: Iterable[Line], *, max_gap: float = 2.0, max_seconds: float = 30.0) -> list[Turn]:
    """Join one speaker's consecutive lines, also across another's words for which that speaker hardly paused.

    A monologue becomes several turns, so that it keeps its times, and so does a change of language.
    """
    turns: list[Turn] = []
    latest: dict[str, int] = {}
    for line in lines:
        place = latest.get(line.speaker)
        if place is not None and (
            turns[place].language == line.language or CROSSTALK in (line.text, turns[place].text)
        ):
            turn = turns[place]
            pause = line.start - turn.end
            talks_over = turns[-1].end - line.start > _HOLDING_PAUSE_SECONDS
            allowed = _HOLDING_PAUSE_SECONDS * (2 if talks_over else 1)
            holds_floor = pause <= allowed and not turn.text.endswith(("?", "？"))
            if (pause <= max_gap if place == len(turns) - 1 else holds_floor) and line.end - turn.start <= max_seconds:
                text = join_text(turn.text, line.text)
                words = turn.words + line.words
                turns[place] = Turn(
                    turn.start, max(turn.end, line.end), turn.speaker, text, words, turn.language or line.language
                )
                continue
        latest[line.speaker] = len(turns)
        turns.append(Turn(line.start, line.end, line.speaker, line.text, line.words, line.language))
    return turns


def join_words(words: Iterable[Word]) -> str:
    """Return the text of `words`, spaced as their script is."""
    return reduce(join_text, (word.text for word in words), "")


def estimate_words(text: str, start: float, end: float) -> tuple[Word, ...]:
    """Split `text` into words that share the time from `start` to `end` by their lengths."""
    texts = split_words(text)
    sizes = [0, *accumulate(len(word.encode(errors="replace")) + 1 for word in texts)]
    times = [round(start + (end - start) * size / max(sizes[-1], 1), 2) for size in sizes]
    return tuple(Word(times[index], times[index + 1], word) for index, word in enumerate(texts))


def _sum_seconds(named_lines: Iterable[tuple[str, Line]]) -> dict[str, float]:
    seconds: dict[str, float] = {}
    for name, line in named_lines:
        seconds[name] = seconds.get(name, 0.0) + line.end - line.start
    return seconds
