"""Beam search for a token-and-duration transducer, which says with each token how many frames to move on."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from seehear.speech.audio import Floats
from seehear.speech.engines.boosting import Booster

_BEAM = 4
# In log probability. Most steps have one clear winner, and then the search costs no more than a greedy one.
_BEAM_MARGIN = 2.5
# A term falls behind before its bonus adds up.
_BOOSTED_BEAM_MARGIN = 4.0
_DURATION_MARGIN = 1.5
_MAX_TOKENS_PER_FRAME = 5

_Predictions = dict[tuple[int, ...], tuple[Floats, Floats]]
"""For the tokens so far, the predictor's context for the joint network and its state."""


@dataclass(frozen=True)
class Emission:
    """A token, the frame where it came, and the frames that it lasts."""

    token: int
    frame: int
    duration: int
    probability: float


@dataclass(frozen=True)
class _Hypothesis:
    score: float
    tokens: tuple[int, ...]
    emissions: tuple[Emission, ...]
    term: str
    """The start of a vocabulary term that its text ends in."""


class Transducer:
    """The predictor, which remembers the tokens so far, and the joint network, which scores the next."""

    def __init__(self, predictor: Any, joint: Any, blank: int) -> None:
        self._predictor = predictor
        self._joint = joint
        self.blank = blank

    def search(
        self, frames: Floats, penalties: Floats, blank_penalties: Floats, booster: Booster
    ) -> tuple[Emission, ...]:
        """Return the likeliest tokens for the encoder's `frames`.

        `penalties` lowers the score of each token, and `blank_penalties` that of the blank in each frame.
        """
        penalties = np.append(penalties, np.float32(0))
        empty_state = np.zeros((1, self._predictor.get_inputs()[1].shape[1]), np.float32)
        predictions: _Predictions = {(): self._predict([self.blank], empty_state)[0]}
        waiting: dict[int, dict[tuple[int, ...], _Hypothesis]] = defaultdict(dict)
        waiting[0][()] = _Hypothesis(0.0, (), (), "")
        for frame in range(len(frames)):
            penalties[self.blank] = blank_penalties[frame]
            for repeat in range(_MAX_TOKENS_PER_FRAME):
                hypotheses = _take_best(waiting, frame, _choose_margin(booster))
                if not hypotheses:
                    break
                all_scores = self._score(hypotheses, frames[frame], predictions)
                for hypothesis, scores, durations in zip(hypotheses, *all_scores, strict=True):
                    for duration, extended in self._extend(hypothesis, frame, scores, durations, penalties, booster):
                        must_move = extended.tokens == hypothesis.tokens or repeat == _MAX_TOKENS_PER_FRAME - 1
                        _merge(waiting[min(frame + max(duration, must_move), len(frames))], extended)
        finished = waiting[len(frames)].values()
        return max(finished, key=lambda one: one.score + booster.finish(one.term)).emissions

    def _score(self, hypotheses: list[_Hypothesis], frame: Floats, predictions: _Predictions) -> list[Floats]:
        """Return each hypothesis's log probabilities of tokens and of durations. A batch costs little more than one."""
        if new := [one.tokens for one in hypotheses if one.tokens not in predictions]:
            states = np.array([predictions[tokens[:-1]][1] for tokens in new])
            predictions.update(zip(new, self._predict([tokens[-1] for tokens in new], states), strict=True))
        contexts = np.array([predictions[one.tokens][0] for one in hypotheses])
        return list(self._joint.run(None, {"sum": frame + contexts}))

    def _predict(self, tokens: list[int], states: Floats) -> list[tuple[Floats, Floats]]:
        contexts, next_states = self._predictor.run(None, {"tokens": np.array(tokens, np.int64), "state": states})
        return list(zip(contexts, next_states, strict=True))

    def _extend(
        self,
        hypothesis: _Hypothesis,
        frame: int,
        scores: Floats,
        durations: Floats,
        penalties: Floats,
        booster: Booster,
    ) -> Iterator[tuple[int, _Hypothesis]]:
        """Yield the likely continuations, each after its duration."""
        allowed = scores - penalties
        boosted = booster.boost(hypothesis.term, allowed)
        near = np.flatnonzero(boosted >= boosted.max() - _choose_margin(booster))
        likely_durations = np.flatnonzero(durations >= durations.max() - _DURATION_MARGIN)
        # Doubt about a duration is no doubt about the text, so the likely ones share all of the probability.
        shares = durations[likely_durations] - np.logaddexp.reduce(durations[likely_durations])
        for token in near[np.argsort(-boosted[near])[:_BEAM]].tolist():
            for duration, share in zip(likely_durations.tolist(), shares.tolist(), strict=True):
                score = hypothesis.score + float(boosted[token]) + share
                if token == self.blank:
                    yield duration, _Hypothesis(score, hypothesis.tokens, hypothesis.emissions, hypothesis.term)
                else:
                    emissions = (*hypothesis.emissions, Emission(token, frame, duration, math.exp(scores[token])))
                    term = booster.advance(hypothesis.term, token)
                    yield duration, _Hypothesis(score, (*hypothesis.tokens, token), emissions, term)


def _choose_margin(booster: Booster) -> float:
    return _BOOSTED_BEAM_MARGIN if booster.has_terms else _BEAM_MARGIN


def _take_best(waiting: dict[int, dict[tuple[int, ...], _Hypothesis]], frame: int, margin: float) -> list[_Hypothesis]:
    """Remove the hypotheses that wait at `frame`, and return those that rank in the beam among all that wait."""
    if frame not in waiting:
        return []
    scores = sorted((one.score for bucket in waiting.values() for one in bucket.values()), reverse=True)
    lowest = max(scores[0] - margin, scores[:_BEAM][-1])
    return [one for one in waiting.pop(frame).values() if one.score >= lowest]


def _merge(bucket: dict[tuple[int, ...], _Hypothesis], new: _Hypothesis) -> None:
    """Add a hypothesis. Two timings of one text add their probabilities, and the likelier timing is kept."""
    if old := bucket.get(new.tokens):
        best = old if old.score >= new.score else new
        new = _Hypothesis(float(np.logaddexp(old.score, new.score)), best.tokens, best.emissions, best.term)
    bucket[new.tokens] = new
