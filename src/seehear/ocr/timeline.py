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


def worth_reading(samples: Iterable[tuple[float, Image.Image]]) -> Iterator[tuple[float, Image.Image]]:
    """Every sample of slides and screens, but only every second one of footage, where each costs a full reading."""
    previous, moving_for = None, 0
    for time, image in samples:
        small = np.asarray(image.resize(_THUMBNAIL, Image.Resampling.BOX).convert("L"), np.int16)
        moved = previous is not None and np.mean(np.abs(small - previous) > _CHANGE) > _MOVING_SHARE
        previous, moving_for = small, moving_for + 1 if moved else 0
        if moving_for < 2 or moving_for % 2:
            yield time, image


def timeline(readings: Sequence[tuple[float, Sequence[str]]], end: float) -> list[TimedText]:
    """Each line once for as long as it stays. One that only grows, as typing does, counts in its last form."""
    showing: dict[str, tuple[float, str]] = {}
    groups: dict[tuple[float, float], list[str]] = defaultdict(list)
    for time, lines in [*readings, (end, [])]:
        now = {_essence(line): line for line in lines if _essence(line)}
        arrived = now.keys() - showing.keys()
        for key in [key for key in showing if key not in now]:
            since, line = showing.pop(key)
            if not any(other.startswith(key) and other != key and not key[-1].isdigit() for other in arrived):
                groups[since, time].append(line)
        showing |= {key: (time, line) for key, line in now.items() if key in arrived}
    return [TimedText(start, stop, "\n".join(lines)) for (start, stop), lines in sorted(groups.items())]


def _essence(line: str) -> str:
    # Spaces, punctuation and case flicker between readings of one line.
    return "".join(character for character in line.casefold() if character.isalnum())
