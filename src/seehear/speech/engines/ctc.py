"""The best path through the frames of a CTC model, with a bonus for the user's vocabulary."""

import math
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import groupby
from typing import NamedTuple

import numpy as np

from seehear.speech.audio import Floats
from seehear.speech.engines.boosting import WORD_START, Booster
from seehear.text.script import to_script
from seehear.text.writing import is_unspaced, split_words

_BLANK = 0
_BEAM = 16
# In log probability. No term's bonus makes up for a token that is further behind the frame's best.
_MARGIN = 10.0


class _State(NamedTuple):
    """All that the rest of a path depends on."""

    label: int
    term: str
    """The start of a term that the text ends in."""
    at_border: bool
    """Whether the next token starts a word even without a mark, as after a Chinese character."""


class CtcSearch:
    """Without terms, the path takes the likeliest token of each frame."""

    def __init__(self, tokens: Sequence[str], terms: Sequence[str] = ()) -> None:
        self._tokens = tokens
        # The booster knows only words that start with a mark. So each Chinese character counts as a word, and each
        # token has a twin with the mark.
        spellings = {" ".join(split_words(form)) for term in terms for form in (term, to_script(term, "simplified"))}
        twins = [WORD_START + token.removeprefix(WORD_START) for token in tokens] if terms else []
        self._booster = Booster([*tokens, *twins], sorted(spellings))
        self._no_scores = np.zeros(2 * len(tokens) + 1, np.float32)

    def find_peaks(self, scores: Floats) -> Iterator[tuple[int, int, float]]:
        """Yield each token's first frame, its number and its highest probability. `scores` are log probabilities."""
        labels = self._search(scores) if self._booster.has_terms else scores.argmax(axis=1).tolist()
        for token, run in groupby(range(len(labels)), labels.__getitem__):
            if token != _BLANK:
                frames = list(run)
                yield frames[0], token, math.exp(scores[frames, token].max())

    def _search(self, scores: Floats) -> list[int]:
        paths: dict[_State, tuple[float, list[int]]] = {_State(_BLANK, "", True): (0.0, [])}
        for frame in scores:
            labels = nlargest(_BEAM, np.flatnonzero(frame >= frame.max() - _MARGIN).tolist(), frame.__getitem__)
            longer: dict[_State, tuple[float, list[int]]] = {}
            for state, (score, path) in paths.items():
                for label in labels:
                    following, bonus = self._step(state, label)
                    total = score + float(frame[label]) + bonus
                    if following not in longer or total > longer[following][0]:
                        longer[following] = total, [*path, label]
            paths = dict(nlargest(_BEAM, longer.items(), lambda item: item[1][0]))
        return paths[max(paths, key=lambda state: paths[state][0] + self._booster.finish(state.term))][1]

    def _step(self, state: _State, label: int) -> tuple[_State, float]:
        """Return the state after a frame with `label`, and the bonus that it gains or gives back."""
        text = self._tokens[label]
        if label in (_BLANK, state.label) or text == WORD_START:
            return _State(label, state.term, state.at_border or text == WORD_START), 0.0
        token = label + len(self._tokens) * (state.at_border or is_unspaced(text))
        bonus = float(self._booster.boost(state.term, self._no_scores)[token])
        return _State(label, self._booster.advance(state.term, token), is_unspaced(text)), bonus
