"""Tempo, from how the onset curve repeats."""

from typing import Any

import numpy as np

from seehear.sound.evidence import FeatureEvidence, round_plain
from seehear.sound.onsets import OnsetDetector, describe_rhythm_stft
from seehear.sound.pulse import RANGE_BPM, Pulse, Repetition
from seehear.sound.spectrum import choose_time_resolution
from seehear.sound.stream import Array, AudioFeed

_FEWEST_ONSETS = 4
# Speech and random clicks stay under about 4.5 standard deviations.
_LEAST_SIGNIFICANCE = 5.5
# Listeners tap near this tempo when the music leaves them a choice.
_PREFERRED_BPM = 110
_PREFERENCE_OCTAVES = 0.8
_BARE_PULSE_LEAD = 1.25
_CANDIDATES = 5
_SAME_TEMPO = 0.03
_RELATIONS = {"half": 1 / 2, "double": 2, "third": 1 / 3, "triple": 3, "two thirds": 2 / 3, "three halves": 3 / 2}


class Tempo:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._repetition = Repetition(audio.rate / choose_time_resolution(audio).hop)
        self._onsets = 0

    def add(self) -> None:
        novelty = self._audio.share_stage(OnsetDetector)
        self._onsets += len(novelty.onsets)
        self._repetition.add(novelty.rises)

    def report(self, limit: int) -> FeatureEvidence:
        candidates = _list_candidates(self._repetition.pulse()) if self._onsets >= _FEWEST_ONSETS else []
        return FeatureEvidence(
            "onset-autocorrelation-v1",
            {"candidates": candidates, "remark": "" if candidates else "no tempo: the audio has no regular beat"},
            {"score": "against the best", "regularity": "how well the onsets repeat at this tempo, 0-1"},
            {"range_bpm": list(RANGE_BPM)},
            describe_rhythm_stft(self._audio),
        )


def _score_tempos(pulse: Pulse, bpms: Array) -> Array:
    """Score each tempo by its regularity and its pulsation.

    Three or five fast notes repeat as well as four do. Only the beat, its halves and its quarters also pulsate.
    """
    pulsation = sum(pulse.pulsation(division * bpms) for division in (1, 2, 4))
    preference = np.exp(-0.5 * np.square(np.log2(bpms / _PREFERRED_BPM) / _PREFERENCE_OCTAVES))
    scores: Array = pulse.regularity(bpms).clip(min=0) * pulsation * preference
    return scores


def _list_candidates(pulse: Pulse) -> list[dict[str, Any]]:
    bpms = pulse.peaks()
    if not len(bpms) or pulse.significance(bpms).max() < _LEAST_SIGNIFICANCE:
        return []
    scores = _score_tempos(pulse, bpms)
    # A metronome leaves no choice, however fast or slow it is.
    bare = np.flatnonzero(pulse.is_bare(bpms))
    best = bpms[bare[-1] if len(bare) else scores.argmax()]
    top_score = scores.max() * (_BARE_PULSE_LEAD if len(bare) else 1)
    chosen = [best]
    for bpm in [best / 2, best * 2, *bpms[np.argsort(-scores)]]:
        if RANGE_BPM[0] <= round(bpm) <= RANGE_BPM[1] and all(abs(bpm / other - 1) > _SAME_TEMPO for other in chosen):
            chosen.append(bpm)
    bpms = np.array(chosen[:_CANDIDATES])
    shares = np.append(1, _score_tempos(pulse, bpms[1:]) / top_score).clip(max=1)
    regularities = pulse.regularity(bpms).clip(0, 1)
    return [
        {
            "bpm": round_plain(bpms[n], 1),
            "score": round_plain(shares[n], 2),
            "regularity": round_plain(regularities[n], 2),
        }
        | _name_relation(bpms[n] / best)
        for n in np.argsort(-shares, kind="stable")
    ]


def _name_relation(ratio: float) -> dict[str, str]:
    return next(({"relation": name} for name, exact in _RELATIONS.items() if abs(ratio / exact - 1) < _SAME_TEMPO), {})
