"""Finding the sentence around a line, since subtitles cut sentences wherever the screen is full."""

from collections.abc import Sequence
from dataclasses import replace

from seehear.search.db.rows import SUBTITLES, EvidenceLine
from seehear.text.writing import ends_sentence

_MAX_LINES_EACH_WAY = 2
_MAX_PAUSE_SECONDS = 1.0


def find_sentence(lines: Sequence[EvidenceLine], best: int) -> EvidenceLine:
    """Return line number `best`, joined with the cues that complete its sentence. Its times are true ones."""
    # Without punctuation, nothing tells where a sentence ends.
    if lines[best].kind != SUBTITLES or not any(ends_sentence(line.text) for line in lines):
        return lines[best]
    first = last = best
    while first > max(best - _MAX_LINES_EACH_WAY, 0) and _runs_on(lines[first - 1], lines[first]):
        first -= 1
    while last < min(best + _MAX_LINES_EACH_WAY, len(lines) - 1) and _runs_on(lines[last], lines[last + 1]):
        last += 1
    # Joined as a clip's text is, so that the sentence can be found in that.
    text = " ".join(line.text for line in lines[first : last + 1])
    return replace(lines[first], end=lines[last].end, text=text)


def _runs_on(line: EvidenceLine, following: EvidenceLine) -> bool:
    return not ends_sentence(line.text) and following.start - line.end <= _MAX_PAUSE_SECONDS
