"""Three hours of speech with the default settings, beside a ninth of that. Each runs once.

The recording is the four-speaker meeting over and over. Clustering is also timed alone, on seeded embeddings.
"""

import json
import time
from collections.abc import Iterator

import numpy as np

from benchmarks import speech_cases as cases
from benchmarks.harness import Row
from benchmarks.speech_rivals import seehear
from seehear.speech.diarization.clustering import cluster_segments
from seehear.speech.diarization.segments import Segment
from seehear.timecode import Span

OPT_IN = True
_LINEAR = 1.2


def run(repeats: int) -> Iterator[Row]:
    few, many = (min(_time_clustering(count) for _ in range(repeats)) / count for count in (2_000, 20_000))
    yield Row(
        "Clustering 20,000 segments",
        f"{1e6 * many:.0f} µs a segment",
        f"2,000 segments {1e6 * few:.0f} µs",
        f"{many / few:.2f}× the time",
        "linear",
        many / few < _LINEAR,
    )
    paths = [cases.repeated(cases.meeting("en_4_speakers"), minutes) for minutes in (20, 180)]
    short, long = (seehear("auto", path, speakers=True) for path in paths)
    growth = long.seconds / short.seconds / (paths[1].stat().st_size / paths[0].stat().st_size)
    speakers = len({turn["speaker"] for turn in json.loads(long.stdout)})
    yield Row(
        "Three hours",
        f"{long.seconds:.0f} s, {long.peak_mb:.0f} MB, {speakers} speakers",
        f"20 minutes {short.seconds:.0f} s, {short.peak_mb:.0f} MB",
        f"{growth:.2f}× the time a minute",
        "linear, under 2 GB",
        growth < _LINEAR and long.peak_mb < 2000,
    )


def _time_clustering(count: int) -> float:
    random = np.random.default_rng(0)
    embeddings = random.normal(size=(8, 192))[random.integers(8, size=count)] + 0.6 * random.normal(size=(count, 192))
    embeddings = (embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)).astype(np.float32)
    began = time.perf_counter()
    cluster_segments([Segment((Span(0, 2),), (Span(0, 2),))] * count, embeddings, [], [True] * count, threshold=0.45)
    return time.perf_counter() - began
