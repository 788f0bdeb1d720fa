"""Who said what, and when."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from seehear.result import MissingPart
from seehear.timecode import Span

# Scripts from the CJK radicals upwards put no spaces between sentences. Hangul, which lies among them, does.
_FIRST_UNSPACED, _HANGUL = "\u2e80", ("\uac00", "\ud7a3")


@dataclass(frozen=True)
class Line:
    """About one sentence. `speaker` is `S1`, `S2` and so on, and `S1` where voices were not told apart."""

    start: float
    end: float
    text: str
    speaker: str = "S1"
    language: str = ""


@dataclass(frozen=True)
class Turn:
    """What one speaker said in one go."""

    start: float
    end: float
    speaker: str
    text: str


@dataclass(frozen=True)
class Transcript:
    """The lines that overlap `span`, in order, as far as it is `covered`."""

    span: Span
    lines: tuple[Line, ...] = ()
    covered: tuple[Span, ...] = ()
    model: str = ""
    diarized: bool = False
    """Whether voices were told apart."""
    missing: tuple[MissingPart, ...] = ()

    @property
    def covered_seconds(self) -> float:
        return sum(span.seconds for span in self.covered)

    @property
    def provisional(self) -> bool:
        """Until the span is covered, more lines will come and the labels may change."""
        return self.covered_seconds < self.span.seconds - 1e-3

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Codes such as `en` and `zh`, the most spoken first."""
        seconds = _seconds_by((line.language, line) for line in self.lines if line.language)
        return tuple(sorted(seconds, key=lambda language: -seconds[language]))

    @property
    def language(self) -> str:
        """The most spoken language. Empty when there is no speech."""
        return self.languages[0] if self.languages else ""

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        return tuple(merge_turns(self.lines))

    @cached_property
    def talk_time(self) -> dict[str, float]:
        """Seconds for each speaker, in the order of their labels."""
        seconds = _seconds_by((line.speaker, line) for line in self.lines)
        return {speaker: round(seconds[speaker], 2) for speaker in sorted(seconds, key=lambda name: (len(name), name))}


def merge_turns(lines: Iterable[Line], *, max_gap: float = 1.5, max_seconds: float = 30.0) -> list[Turn]:
    """Join consecutive lines of one speaker. A monologue becomes several turns, so that it keeps its times."""
    turns: list[Turn] = []
    for line in lines:
        last = turns[-1] if turns else None
        if (
            last
            and last.speaker == line.speaker
            and line.start - last.end <= max_gap
            and line.end - last.start <= max_seconds
        ):
            turns[-1] = replace(last, end=max(last.end, line.end), text=join_text(last.text, line.text))
        else:
            turns.append(Turn(line.start, line.end, line.speaker, line.text))
    return turns


def join_text(first: str, second: str) -> str:
    """Two texts with a space between them, unless both are in a script that has none."""
    return first + second if _is_unspaced(first[-1:]) and _is_unspaced(second[:1]) else f"{first} {second}".strip()


def _is_unspaced(character: str) -> bool:
    return character >= _FIRST_UNSPACED and not _HANGUL[0] <= character <= _HANGUL[1]


def _seconds_by(named_lines: Iterable[tuple[str, Line]]) -> dict[str, float]:
    seconds: dict[str, float] = {}
    for name, line in named_lines:
        seconds[name] = seconds.get(name, 0.0) + line.end - line.start
    return seconds
