"""From the text of sampled frames to when each line was on screen."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

_THUMBNAIL = (64, 36)
_CHANGE = 8
_MOVING_SHARE = 0.2


@dataclass(frozen=True)
class TimedText:
    """Lines that came and went together, in reading order."""

    start: float
    end: float
    text: str


def thin_footage(samples: Iterable[tuple[float, Image.Image]]) -> Iterator[tuple[float, Image.Image]]:
    """Yield every sample of slides and screens, but every second one of footage, where each is a full reading."""
    previous = None
    moving_for = 0
    for time, image in samples:
        small = np.asarray(image.resize(_THUMBNAIL, Image.Resampling.BOX).convert("L"), np.int16)
        moved = previous is not None and np.mean(np.abs(small - previous) > _CHANGE) > _MOVING_SHARE
        previous = small
        moving_for = moving_for + 1 if moved else 0
        if moving_for < 2 or moving_for % 2:
            yield time, image


def build_timeline(readings: Sequence[tuple[float, Sequence[str]]], end: float) -> list[TimedText]:
    """List each line once for as long as it stays. One that only grows, as typing does, counts in its last form."""
    showing: dict[str, tuple[float, str]] = {}
    groups: dict[tuple[float, float], list[str]] = defaultdict(list)
    for time, lines in [*readings, (end, [])]:
        now = {_normalize(line): line for line in lines if _normalize(line)}
        arrived = now.keys() - showing.keys()
        for key in [key for key in showing if key not in now]:
            since, line = showing.pop(key)
            if not any(other.startswith(key) and other != key and not key[-1].isdigit() for other in arrived):
                groups[since, time].append(line)
        showing |= {key: (time, line) for key, line in now.items() if key in arrived}
    return [TimedText(start, stop, "\n".join(lines)) for (start, stop), lines in sorted(groups.items())]


def _normalize(line: str) -> str:
    # Spaces flicker between readings of one line. A line with no letter or digit is an icon or a rule.
    return "".join(line.split()) if any(map(str.isalnum, line)) else ""
