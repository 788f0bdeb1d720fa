"""Which speaker said each word."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from seehear.speech.transcript import Word
from seehear.text.writing import ends_clause, ends_sentence
from seehear.timecode import Span

# Costs are in words: that of one that lies wholly outside its speaker's segments is 1.
_CHANGE_COST = 1.6
_CHANGE_COST_AT_CLAUSE = 0.6
_CHANGE_COST_AT_SENTENCE = 0.15
_FULL_PAUSE_SECONDS = 0.6
# Of two speakers who do not cover a word, the nearer is the likelier.
_DISTANCE_COST = 0.2
_FAR_SECONDS = 2.0


def attribute_words(words: Sequence[Word], activity: dict[str, list[Span]]) -> list[str]:
    """Return each word's speaker, given when each speaks.

    Times alone would change the speaker in mid-phrase wherever two overlap or a boundary is a little off. So this is
    the cheapest path through the words, on which a change costs least at a pause or the end of a sentence.
    """
    speakers = list(activity)
    # With so few speakers, lists are several times faster than arrays.
    totals, *costs = np.stack([_measure_misfit(words, activity[speaker]) for speaker in speakers], axis=1).tolist()
    origins = []
    for (last, word), cost in zip(pairwise(words), costs, strict=True):
        best = totals.index(min(totals))
        changing = totals[best] + _price_change(last, word)
        origins.append([number if total <= changing else best for number, total in enumerate(totals)])
        totals = [min(total, changing) + own for total, own in zip(totals, cost, strict=True)]
    path = [totals.index(min(totals))]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return [speakers[number] for number in reversed(path)]


def _measure_misfit(words: Sequence[Word], spans: list[Span]) -> np.typing.NDArray[np.float64]:
    starts, ends = np.array([(word.start, word.end) for word in words]).T[:, :, None]
    shared = np.minimum(ends, [span.end for span in spans]) - np.maximum(starts, [span.start for span in spans])
    covered = shared.clip(0).sum(axis=1) / np.maximum(ends - starts, 0.01)[:, 0]
    distance = (-shared.max(axis=1)).clip(0, _FAR_SECONDS) / _FAR_SECONDS
    return np.asarray(1 - covered.clip(0, 1) + _DISTANCE_COST * distance)


def _price_change(last: Word, word: Word) -> float:
    if ends_sentence(last.text):
        return _CHANGE_COST_AT_SENTENCE
    cost = _CHANGE_COST_AT_CLAUSE if ends_clause(last.text) else _CHANGE_COST
    pause = min(max(word.start - last.end, 0) / _FULL_PAUSE_SECONDS, 1)
    return cost + pause * (_CHANGE_COST_AT_SENTENCE - cost)
