"""Recognising remembered voices among a transcript's speakers."""

import math
from collections.abc import Iterable, Mapping, Sequence

from seehear.speech.edits.records import VoiceSample
from seehear.speech.transcript import Transcript

MIN_SPEECH_SECONDS = 5.0
"""An embedding of less speech says too little about whose it is."""

# Cosines. `python -m benchmarks export_voices` counts the right and wrong matches that they give.
MIN_SIMILARITY = 0.7
_MIN_LEAD = 0.1
MIN_INFLUENCE = MIN_SIMILARITY - _MIN_LEAD
"""A sample that is less similar than this to a speaker has no say in their name."""


def match_voices(transcript: Transcript, samples: Iterable[VoiceSample]) -> dict[str, str]:
    """Return the name of each label that is clearly a remembered voice, and clearly no other."""
    known = [sample for sample in samples if sample.model == transcript.embedding_model]
    matched = {}
    for label, embedding in transcript.embeddings.items():
        if known and transcript.talk_time.get(label, 0) >= MIN_SPEECH_SECONDS:
            matched[label] = _choose_name(score_voices(embedding, known))
    return {label: name for label, name in matched.items() if name}


def score_voices(embedding: Sequence[float], samples: Iterable[VoiceSample]) -> dict[str, float]:
    """Return for each name the cosine of its nearest sample, so that each microphone's sample counts in full."""
    scores: dict[str, float] = {}
    for sample in samples:
        cosine = math.fsum(a * b for a, b in zip(embedding, sample.embedding, strict=True))
        scores[sample.name] = max(cosine, scores.get(sample.name, -1))
    return scores


def _choose_name(scores: Mapping[str, float]) -> str | None:
    best = max(scores, key=scores.__getitem__)
    runner_up = max((score for name, score in scores.items() if name != best), default=-1)
    return best if scores[best] >= max(MIN_SIMILARITY, runner_up + _MIN_LEAD) else None
