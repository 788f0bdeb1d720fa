"""From the readings of a band to cues."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rapidfuzz.distance import Indel

from seehear.geometry import Rect
from seehear.media.subtitles import Cue
from seehear.media.subtitles.cleanup import clean_cues
from seehear.media.subtitles.cues import StyledCue
from seehear.text.writing import fold_letters

# A cut or a flash behind a line can cost the samples around it.
_MAX_GAP_SECONDS = 0.35
# What stays for longer is a watermark, a title or a slide's text.
_MAX_LINE_SECONDS = 20.0
# What is gone sooner was misread in a fade, or only passed by.
_MIN_LINE_SECONDS = 0.25
_MIN_LIKENESS = 0.7


@dataclass(frozen=True)
class ShownLine:
    """A line as it was read. `is_redrawn` says whether its strokes differ from those shown there just before."""

    text: str
    area: Rect
    is_redrawn: bool


@dataclass(frozen=True)
class Reading:
    """The lines that a band showed, from the top. Those of two chunks overlap at their border."""

    start: float
    end: float
    lines: tuple[ShownLine, ...]


@dataclass(eq=False)
class _Showing:
    """One line for as long as it stays, with the milliseconds for which each text was read in it."""

    start: float
    end: float
    last: ShownLine
    milliseconds: Counter[str]

    @property
    def text(self) -> str:
        return self.milliseconds.most_common(1)[0][0]


def build_cues(readings: Iterable[Reading]) -> list[Cue]:
    """Make one cue of each run of readings that show the same lines, in the wording that was read for longest."""
    cues: list[Cue] = []
    for reading, showings in _follow_lines(readings):
        kept = (each for each in showings if _MIN_LINE_SECONDS <= each.end - each.start <= _MAX_LINE_SECONDS)
        if not (text := "\n".join(showing.text for showing in kept)):
            continue
        if cues and cues[-1].text == text and reading.start - cues[-1].end <= _MAX_GAP_SECONDS:
            cues[-1] = replace(cues[-1], end=max(reading.end, cues[-1].end))
        else:
            if cues and cues[-1].end > reading.start:
                cues[-1] = replace(cues[-1], end=reading.start)
            cues.append(Cue(reading.start, reading.end, text))
    return clean_cues(StyledCue(cue.start, cue.end, cue.text) for cue in cues)


def drop_subtitle_rows(screen_text: str, time: float, cues: Iterable[Cue]) -> str:
    """Return the text on screen at `time` without the rows of `cues`. Of two like rows, the upper is a slide's."""
    rows = screen_text.splitlines()
    for cue in cues:
        for line in cue.text.splitlines() if cue.start - _MAX_GAP_SECONDS <= time <= cue.end + _MAX_GAP_SECONDS else ():
            likenesses = (_measure_likeness(line, row) for row in rows)
            if alike := [place for place, likeness in enumerate(likenesses) if likeness >= _MIN_LIKENESS]:
                del rows[alike[-1]]
    return "\n".join(rows)


def _measure_likeness(one: str, other: str) -> float:
    """Return from 0 to 1 how alike two readings are. Spaces and punctuation come and go."""
    return Indel.normalized_similarity(fold_letters(one), fold_letters(other))


def _follow_lines(readings: Iterable[Reading]) -> list[tuple[Reading, list[_Showing]]]:
    followed: list[tuple[Reading, list[_Showing]]] = []
    recent: list[_Showing] = []
    for reading in readings:
        recent = [showing for showing in recent if reading.start - showing.end <= _MAX_GAP_SECONDS]
        showings = []
        for line in reading.lines:
            if (showing := _find_showing(recent, reading, line)) is None:
                showing = _Showing(reading.start, reading.end, line, Counter())
                recent.insert(0, showing)
            showing.milliseconds[line.text] += round(1000 * (reading.end - reading.start))
            showing.end = max(showing.end, reading.end)
            showing.last = line
            showings.append(showing)
        followed.append((reading, showings))
    return followed


def _find_showing(earlier: Sequence[_Showing], reading: Reading, line: ShownLine) -> _Showing | None:
    """Return the showing that a line carries on: one of the same text, or a like one that was only read otherwise."""
    for showing in earlier:
        gap = reading.start - showing.end
        if line.area.shared_with(showing.last.area) > 0.5:
            likeness = _measure_likeness(line.text, showing.last.text)
            is_same_width = abs(line.area.width - showing.last.area.width) < 2 * line.area.height
            may_be_same = gap < 0 or not line.is_redrawn or showing.end - showing.start <= _MAX_GAP_SECONDS
            if likeness == 1 or (likeness >= _MIN_LIKENESS and is_same_width and may_be_same):
                return showing
    return None
