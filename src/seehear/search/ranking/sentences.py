"""Finding the sentence around a line, since subtitles cut sentences wherever the screen is full."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from seehear.search.db.rows import SUBTITLES, EvidenceLine

_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\"']*$")
_MAX_LINES_EACH_WAY = 2
_MAX_PAUSE_SECONDS = 1.0


def find_sentence(lines: Sequence[EvidenceLine], best: int) -> EvidenceLine:
    """Return line number `best`, joined with the cues that complete its sentence. Its times are true ones."""
    # Without punctuation, nothing tells where a sentence ends.
    if lines[best].kind != SUBTITLES or not any(_SENTENCE_END.search(line.text) for line in lines):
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
    return not _SENTENCE_END.search(line.text) and following.start - line.end <= _MAX_PAUSE_SECONDS
