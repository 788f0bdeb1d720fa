"""From segments to speakers, in time linear in the number of segments."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seehear.speech.audio import Floats
from seehear.speech.diarization.segments import Segment, SegmentLink

# A shorter segment is not clustered, and joins the likeliest speaker afterwards.
_MIN_CLUSTERED_SECONDS = 0.8
# An embedding of this much speech is half voice and half noise.
_HALF_RELIABLE_SECONDS = 1.0
# Segments are taken in so many at a time, which keeps the time linear.
_MAX_GROUPS = 64
# The most that the segmentation model's votes add to a similarity or take from it. It misses more changes of voice
# than it invents.
_SAME_WEIGHT = 0.05
_DIFFERENT_WEIGHT = 0.2
# A group with little speech is more often an odd sample of a known speaker than a new one. Its similarity
# gains up to the lenience: half of that at so many seconds, and next to nothing at a few times as many.
_MINOR_SECONDS = 3.0
_MINOR_LENIENCE = 0.3
# A phone line colours every voice alike, which alone gives strangers about this cosine.
_PHONE_SIMILARITY = 0.25
# The number of speakers is in doubt if a merge came this close to the threshold, or so much speech was dissolved.
_DOUBT_MARGIN = 0.07
_DOUBTFUL_SECONDS = 2.0
_IMPOSSIBLE = -10.0


@dataclass(frozen=True)
class SpeakerClusters:
    numbers: list[int]
    """Each segment's speaker."""
    other_count: int | None = None
    """Another number of speakers that fits almost as well."""


def cluster_segments(
    segments: Sequence[Segment],
    embeddings: Floats,
    links: Sequence[SegmentLink],
    worded: Sequence[bool],
    *,
    threshold: float,
    count: int = 0,
) -> SpeakerClusters:
    """Find `count` speakers, or as many as are further apart than the cosine distance `threshold`.

    Only `worded` segments can make a new speaker: a laugh, a cough or a long "um" sounds like nobody's speech.
    """
    if not segments:
        return SpeakerClusters([])
    evidence = _SegmentEvidence(segments, embeddings, links)
    clustered = evidence.choose_clustered(worded, count)
    groups = _Groups(evidence)
    for first in range(0, len(clustered), _MAX_GROUPS):
        groups.merge(down_to=max(_MAX_GROUPS, count))
        groups.members += [[number] for number in clustered[first : first + _MAX_GROUPS]]
    needed = 1 - threshold
    groups.merge(down_to=count or 1, needed=needed)
    if count:
        groups.drop_minor(down_to=count)
        groups.merge(down_to=count)
        return SpeakerClusters(groups.assign())
    dropped_seconds = groups.drop_unconfirmed()
    other_count = None
    if groups.worst_accepted < needed + _DOUBT_MARGIN or dropped_seconds > _DOUBTFUL_SECONDS:
        other_count = len(groups.members) + 1
    elif groups.best_refused > needed - _DOUBT_MARGIN and len(groups.members) > 1:
        other_count = len(groups.members) - 1
    return SpeakerClusters(groups.assign(), other_count)


class _SegmentEvidence:
    """What is known of each segment, as arrays."""

    def __init__(self, segments: Sequence[Segment], embeddings: Floats, links: Sequence[SegmentLink]) -> None:
        self.embeddings = embeddings
        self.seconds = np.array([max(segment.clean_seconds, 0.05) for segment in segments])
        self.reliability = np.sqrt(self.seconds / (self.seconds + _HALF_RELIABLE_SECONDS))
        """The cosine to expect between each embedding and its speaker's true one."""
        on_phone = np.average([segment.narrow_band for segment in segments], weights=self.seconds)
        self.baseline = _PHONE_SIMILARITY * float(on_phone)
        names = sorted({segment.channel for segment in segments} - {""})
        self.channels = np.array([[segment.channel == name for name in names] for segment in segments], float)
        self.pairs = np.array([(link.first, link.second) for link in links], int).reshape(-1, 2)
        self.votes = np.array([(link.same, link.different) for link in links]).reshape(-1, 2)

    def choose_clustered(self, worded: Sequence[bool], count: int) -> list[int]:
        """Return the segments that are long enough, with at least `count` of them and one on each channel."""
        merit = np.where(worded, self.seconds, self.seconds / 1000)
        chosen = merit >= _MIN_CLUSTERED_SECONDS
        chosen[np.argsort(-merit)[: max(count, 1)]] = True
        by_channel = self.channels * (self.seconds * worded)[:, None]
        chosen[by_channel.argmax(axis=0)[by_channel.any(axis=0)]] = True
        return [int(number) for number in np.flatnonzero(chosen)]


class _Groups:
    """Average linkage. The mean cosine between two groups is the product of their means, so no pair is kept.

    Each cosine is corrected for the noise of short samples, and moved by what the segmentation model saw.
    """

    def __init__(self, evidence: _SegmentEvidence) -> None:
        self._evidence = evidence
        self.members: list[list[int]] = []
        self.worst_accepted = np.inf
        self.best_refused = -np.inf

    def merge(self, *, down_to: int, needed: float = -np.inf) -> None:
        """Join the most similar groups until `down_to` are left, or none are as similar as `needed`."""
        if len(self.members) <= down_to:
            return
        sums, scales, seconds, channels = self._summarize()
        votes = self._count_votes(self._number_members(), len(self.members))
        products = np.einsum("ad,bd->ab", sums, sums)
        baseline = self._evidence.baseline
        alive = np.ones(len(self.members), bool)
        while alive.sum() > down_to:
            smaller = np.minimum.outer(seconds, seconds)
            similarity = (products / np.outer(scales, scales) - baseline) / (1 - baseline)
            similarity += _weigh_votes(votes) + _IMPOSSIBLE * _clash(channels, channels)
            similarity += _MINOR_LENIENCE / (1 + (smaller / _MINOR_SECONDS) ** 2)
            similarity[~np.triu(np.outer(alive, alive), 1)] = -np.inf
            kept, gone = divmod(int(similarity.argmax()), len(alive))
            if similarity[kept, gone] < needed:
                self.best_refused = similarity[kept, gone]
                break
            if smaller[kept, gone] >= _MINOR_SECONDS:
                self.worst_accepted = min(self.worst_accepted, similarity[kept, gone])
            for table in (products, products.T, votes, votes.swapaxes(0, 1), scales, seconds, channels):
                table[kept] += table[gone]
            self.members[kept] += self.members[gone]
            alive[gone] = False
        self.members = [members for members, is_alive in zip(self.members, alive, strict=True) if is_alive]

    def drop_minor(self, *, down_to: int) -> None:
        """Dissolve small groups, so that a given number of speakers is not spent on odd samples."""
        self.members.sort(key=lambda members: -self._evidence.seconds[members].sum())
        while len(self.members) > down_to and self._evidence.seconds[self.members[-1]].sum() < _MINOR_SECONDS:
            self.members.pop()

    def drop_unconfirmed(self) -> float:
        """Dissolve small groups that the segmentation model took for a larger one. Return the most seconds lost."""
        seconds = self._summarize()[2]
        votes = self._count_votes(self._number_members(), len(self.members))
        taken_for_larger = (votes[..., 0] > 2 * votes[..., 1]) & (seconds[:, None] < seconds)
        unconfirmed = (seconds < _MINOR_SECONDS) & taken_for_larger.any(axis=1)
        self.members = [
            members for members, is_dropped in zip(self.members, unconfirmed, strict=True) if not is_dropped
        ]
        return float(seconds[unconfirmed].max(initial=0))

    def assign(self) -> list[int]:
        """Return each segment's group. One that is in none joins the likeliest."""
        evidence = self._evidence
        sums, scales, _, channels = self._summarize()
        numbers = self._number_members()
        votes = np.zeros((len(numbers), len(self.members) + 1, 2))
        for one, other in (evidence.pairs.T, evidence.pairs.T[::-1]):
            np.add.at(votes, (one, numbers[other]), evidence.votes)
        # The shorter the segment, the smaller its cosines, and the more the votes decide.
        scores = np.einsum("sd,gd->sg", evidence.embeddings, sums / scales[:, None]) * evidence.reliability[:, None]
        scores += 2 * _weigh_votes(votes[:, :-1]) + _IMPOSSIBLE * _clash(evidence.channels, channels)
        return [int(number) for number in np.where(numbers < 0, scores.argmax(axis=1), numbers)]

    def _summarize(self) -> tuple[NDArray[np.float64], ...]:
        """Return each group's weighted sums of embeddings and of reliabilities, its seconds, and its channels."""
        evidence = self._evidence
        weights = evidence.seconds
        columns = (
            evidence.embeddings * weights[:, None],
            evidence.reliability * weights,
            evidence.seconds,
            evidence.channels,
        )
        return tuple(np.array([column[members].sum(axis=0) for members in self.members]) for column in columns)

    def _number_members(self) -> NDArray[np.intp]:
        numbers = np.full(len(self._evidence.seconds), -1)
        for number, members in enumerate(self.members):
            numbers[members] = number
        return numbers

    def _count_votes(self, numbers: NDArray[np.intp], size: int) -> NDArray[np.float64]:
        # The extra row and column take the segments that are in no group.
        votes = np.zeros((size + 1, size + 1, 2))
        np.add.at(votes, tuple(numbers[self._evidence.pairs.T]), self._evidence.votes)
        return (votes + votes.swapaxes(0, 1))[:-1, :-1]


def _weigh_votes(votes: NDArray[np.float64]) -> NDArray[np.float64]:
    same = votes[..., 0]
    different = votes[..., 1]
    return (_SAME_WEIGHT * same - _DIFFERENT_WEIGHT * different) / (same + different + 0.5)


def _clash(channels: NDArray[np.float64], other_channels: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Return which pairs were heard on different tracks or channels, and so are different people."""
    return np.asarray(np.outer(channels.any(axis=1), other_channels.any(axis=1)) & (channels @ other_channels.T == 0))


def name_groups(segments: Sequence[tuple[int, float, str | None]]) -> dict[int, str]:
    """Return a label for each group, given each segment's group, seconds and earlier label.

    A group keeps the label that most of it had. The others are numbered as they come.
    """
    shared: Counter[tuple[int, str]] = Counter()
    for group, seconds, name in segments:
        if name:
            shared[group, name] += round(seconds * 1000)
    names: dict[int, str] = {}
    for (group, name), _ in shared.most_common():
        if group not in names and name not in names.values():
            names[group] = name
    free = (f"S{number}" for number in range(1, len(segments) + 2) if f"S{number}" not in names.values())
    for group, _, _ in segments:
        if group not in names:
            names[group] = next(free)
    return names
