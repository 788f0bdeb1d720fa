"""Three hours of speech with the small model and speakers, beside a ninth of that. Each runs once.

The recording is the four-speaker meeting over and over. Clustering is also timed alone, on seeded voices.
"""

import json
import time
from collections.abc import Iterator

import numpy as np

from benchmarks import speech_cases as cases
from benchmarks.harness import Row
from benchmarks.speech_rivals import seehear
from seehear.speech.diarization.clustering import group_voices

OPT_IN = True
_LINEAR = 1.2


def run(repeats: int) -> Iterator[Row]:
    few, many = (min(_clustering_seconds(count) for _ in range(repeats)) / count for count in (2_000, 20_000))
    yield Row(
        "Clustering 20,000 voices",
        f"{1e6 * many:.0f} µs a voice",
        f"2,000 voices {1e6 * few:.0f} µs",
        f"{many / few:.2f}× the time",
        "linear",
        many / few < _LINEAR,
    )
    paths = [cases.repeated(cases.meeting("en_4_speakers"), minutes) for minutes in (20, 180)]
    short, long = (seehear("small", path, speakers=True) for path in paths)
    growth = long.seconds / short.seconds / (paths[1].stat().st_size / paths[0].stat().st_size)
    speakers = len({turn["speaker"] for turn in json.loads(long.stdout)})
    yield Row(
        "Three hours with small",
        f"{long.seconds:.0f} s, {long.peak_mb:.0f} MB, {speakers} speakers",
        f"20 minutes {short.seconds:.0f} s, {short.peak_mb:.0f} MB",
        f"{growth:.2f}× the time a minute",
        "linear, under 1.5 GB",
        growth < _LINEAR and long.peak_mb < 1500,
    )


def _clustering_seconds(count: int) -> float:
    random = np.random.default_rng(0)
    voices = random.normal(size=(8, 192))[random.integers(8, size=count)] + 0.6 * random.normal(size=(count, 192))
    voices = (voices / np.linalg.norm(voices, axis=1, keepdims=True)).astype(np.float32)
    began = time.perf_counter()
    group_voices(voices, [3.0] * count, threshold=0.5)
    return time.perf_counter() - began
