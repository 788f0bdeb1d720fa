"""Indexing and listing 10,000 small files.

Each is a subtitle file of one cue, all in one folder, indexed by one `video_index` call that is asked for partial
results as an MCP call is. The sentence is the same in all, and its embedding is computed once, since that costs the
same for every file. The time between two reports of progress is one file's cost.
"""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import seehear
from benchmarks.harness import Row, cold_home
from benchmarks.search import write_srt
from seehear.context import Call, Progress, calling
from seehear.search import library
from seehear.search.loaded_models import find_embedding_model
from seehear.search.ranking.embedding import Embedder

FILES = 10_000
SAMPLE = 100


def run(repeats: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, cold_home() as variables, patch.dict(os.environ, variables):
        for number in range(FILES):
            write_srt(Path(folder, f"{number}.srt"), [(0, 2, "Dissolve the yeast in warm water.")])
        embedding = find_embedding_model().embedder.embed(["Dissolve the yeast in warm water."])
        starts = []

        def note(progress: Progress) -> None:
            if progress.stage == "Indexing" and progress.source:
                starts.append(time.perf_counter())

        with patch.object(Embedder, "embed", lambda *_: embedding), calling(Call(on_progress=note, on_partial=str)):
            seehear.video_index(folder)
        first = (starts[SAMPLE] - starts[0]) / SAMPLE * 1000
        last = (starts[-1] - starts[-1 - 10 * SAMPLE]) / (10 * SAMPLE) * 1000
        work, ratio = f"Indexing one of the last of {FILES:,} files", last / first
        peer = f"one of the first {SAMPLE}: {first:.1f} ms"
        yield Row(work, f"{last:.1f} ms", peer, f"{ratio:.2f}× the time", "≤ 1.5×", ratio <= 1.5)
        for work, action in (
            ("Finding them unchanged", lambda: seehear.video_index(folder)),
            ("Listing them", library.known_media),
        ):
            began = time.perf_counter()
            action()
            yield Row(work, f"{time.perf_counter() - began:.2f} s")
