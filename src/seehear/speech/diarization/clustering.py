"""From voices to speakers, in time linear in the number of voices."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from seehear.speech.audio import Floats

# A shorter sample joins a speaker but cannot found one.
_RELIABLE_SECONDS = 1.5
_MAX_GROUPS = 128
# A group with little speech is more often an odd sample of a known speaker than a new one.
_MINOR_SECONDS, _MINOR_SHARE = 6.0, 0.01
_MINOR_LENIENCE = 0.1


def group_voices(voices: Floats, seconds: Sequence[float], *, threshold: float, count: int = 0) -> list[int]:
    """A group number for each voice: `count` groups, or as many as are further apart than `threshold`."""
    if not len(voices):
        return []
    lengths = np.maximum(np.asarray(seconds, np.float32), 0.01)
    enough = min(_RELIABLE_SECONDS, np.sort(lengths)[-min(max(count, 1), len(lengths))])
    founders = np.flatnonzero(lengths >= enough)
    groups = _Groups(voices.shape[1])
    for first in range(0, len(founders), _MAX_GROUPS):
        groups.merge(down_to=max(_MAX_GROUPS, count))
        block = founders[first : first + _MAX_GROUPS]
        groups.add(block, voices[block], lengths[block])
    groups.merge(down_to=count or 1, within=threshold)
    groups.drop_minor(down_to=count or 1, within=2.0 if count else threshold + _MINOR_LENIENCE)
    groups.merge(down_to=count or len(groups.members))

    numbers = np.einsum("vd,gd->vg", voices, groups.directions()).argmax(axis=1)
    for number, members in enumerate(groups.members):
        numbers[members] = number
    return [int(number) for number in numbers]


class _Groups:
    """Average linkage. The mean cosine between two groups is the product of their means, so no pair is kept."""

    def __init__(self, size: int) -> None:
        self.members: list[list[int]] = []
        self._means = np.zeros((0, size), np.float32)
        self._seconds = np.zeros(0, np.float32)

    def add(self, numbers: NDArray[np.intp], voices: Floats, seconds: Floats) -> None:
        self.members += [[int(number)] for number in numbers]
        self._means = np.concatenate([self._means, voices])
        self._seconds = np.concatenate([self._seconds, seconds])

    def directions(self) -> Floats:
        return np.asarray(self._means / np.maximum(np.linalg.norm(self._means, axis=1, keepdims=True), 1e-9))

    def merge(self, *, down_to: int, within: float = 2.0) -> None:
        means, seconds = self._means, self._seconds
        alive = np.ones(len(means), bool)
        likeness = np.einsum("ad,bd->ab", means, means)
        np.fill_diagonal(likeness, -np.inf)
        while alive.sum() > down_to and 1 - likeness.max() <= within + 1e-6:
            kept, gone = divmod(int(likeness.argmax()), len(means))
            share = seconds[gone] / (seconds[kept] + seconds[gone])
            means[kept] = (1 - share) * means[kept] + share * means[gone]
            likeness[kept] = likeness[:, kept] = (1 - share) * likeness[kept] + share * likeness[gone]
            likeness[gone] = likeness[:, gone] = -np.inf
            seconds[kept] += seconds[gone]
            self.members[kept] += self.members[gone]
            alive[gone] = False
        self._keep(alive)

    def drop_minor(self, *, down_to: int, within: float) -> None:
        """Their members then join whichever group is nearest."""
        directions = self.directions()
        alive = np.ones(len(directions), bool)
        limit = max(_MINOR_SECONDS, _MINOR_SHARE * float(self._seconds.sum()))
        for group in self._seconds.argsort():
            if self._seconds[group] >= limit or alive.sum() <= down_to:
                break
            alive[group] = False
            alive[group] = 1 - np.einsum("gd,d->g", directions[alive], directions[group]).max() > within
        self._keep(alive)

    def _keep(self, alive: NDArray[np.bool_]) -> None:
        self.members = [members for members, kept in zip(self.members, alive, strict=True) if kept]
        self._means, self._seconds = self._means[alive], self._seconds[alive]


def name_groups(groups: Sequence[int], seconds: Sequence[float], earlier: Sequence[str | None]) -> list[str]:
    """A label for each voice. A group keeps the name that most of it had; others are numbered as they appear."""
    shared: Counter[tuple[int, str]] = Counter()
    for group, length, name in zip(groups, seconds, earlier, strict=True):
        if name:
            shared[group, name] += round(length * 1000)
    names: dict[int, str] = {}
    for (group, name), _ in shared.most_common():
        if group not in names and name not in names.values():
            names[group] = name
    free = (f"S{number}" for number in range(1, len(groups) + 2) if f"S{number}" not in names.values())
    for group in groups:
        if group not in names:
            names[group] = next(free)
    return [names[group] for group in groups]
