"""Indexing and searching 1,000 hours of transcript.

Each hour is an SRT file of TutorialVQA's sentences in a random order, indexed with `video_index`, 100 hours a call.
Each distinct sentence is embedded only once, so the growth row times all but the embedding, which costs the same for
every line and has a row of its own. So small a vocabulary makes every term common, which is the hard case for BM25.

A fresh process then puts TutorialVQA's questions to `library_search`. The peer is FTS5's BM25 on the same passages.
Another lists the library, and searches exactly for one or two words of each question, in processor time.
Then each hour is given 360 random picture embeddings, and the questions and some descriptions are put again. Those
sources have no video, so the decoding of the hits' frames is left out.
"""

import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np

import seehear
from benchmarks.harness import PROJECT, Row, cold_home, timed
from benchmarks.search import embedding_each_text_once, list_sentences, load, shuffle_sentences, words, write_srt
from benchmarks.search_pictures import load_queries
from seehear.search.loaded_models import find_embedding_model
from seehear.search.ranking.siglip import DIMENSIONS
from seehear.search.ranking.terms import extract_terms
from seehear.store.database import connect, transaction

BATCHES, HOURS_PER_BATCH = 10, 100
QUESTIONS = 100
PICTURES_PER_HOUR = 360


def run(repeats: int) -> Iterator[Row]:
    sentences = list_sentences()
    with tempfile.TemporaryDirectory() as folder, cold_home() as variables, patch.dict(os.environ, variables):
        embedder = find_embedding_model().embedder
        with embedding_each_text_once():
            began = time.perf_counter()
            embedder.embed([text for _, text in sentences])
            per_hour = (time.perf_counter() - began) / sum(seconds for seconds, _ in set(sentences)) * 3600
            yield Row("Embedding an hour of transcript", f"{per_hour:.1f} s")
            times = [index_batch(Path(folder, str(number)), number) for number in range(BATCHES)]
        hours, first, last = BATCHES * HOURS_PER_BATCH, *map(statistics.median, (times[:3], times[-3:]))
        work = f"Indexing {HOURS_PER_BATCH} more hours near {hours:,}, embedding aside"
        peer, ratio = f"near the start {first:.1f} s", last / first
        yield Row(work, f"{last:.1f} s", peer, f"{ratio:.2f}× the time", "linear (≤ 1.5×)", ratio <= 1.5)

        asking = timed([sys.executable, "-m", __name__, "words"], cwd=PROJECT)
        own, plain = json.loads(asking.stdout)
        work, ratio = f"A warm query over {hours:,} hours, 95th percentile", own / plain
        yield Row(work, f"{own:.0f} ms", f"FTS5 BM25 {plain:.0f} ms", f"{ratio:.2f}× the time", "< 400 ms", own < 400)
        yield Row("Memory of that process", f"{asking.peak_mb:.0f} MB", target="< 1,500 MB", met=asking.peak_mb < 1500)
        works, asking = ("listing", "exact search"), timed([sys.executable, "-m", __name__, "exact"], cwd=PROJECT)
        for work, slow in zip(works, json.loads(asking.stdout), strict=True):
            yield Row(f"A warm {work}, 95th percentile", f"{slow:.0f} CPU ms", target="< 100 ms", met=slow < 100)
        yield from measure_with_pictures(own)
        yield Row(f"The database of {hours:,} hours", f"{seehear.video_cache_stats().data['bytes'] / 1e6:.0f} MB")


def measure_with_pictures(words_alone: float) -> Iterator[Row]:
    add_random_pictures()
    asking = timed([sys.executable, "-m", __name__, "pictures"], cwd=PROJECT)
    for asked, own in zip(("A question", "A description"), json.loads(asking.stdout), strict=True):
        work, ratio = f"{asked} with pictures indexed too, 95th percentile", own / words_alone
        peer = f"words alone {words_alone:.0f} ms"
        yield Row(work, f"{own:.0f} ms", peer, f"{ratio:.2f}× the time", "≤ 1.5×", ratio <= 1.5)
    yield Row("Memory of that process", f"{asking.peak_mb:.0f} MB", target="< 1,500 MB", met=asking.peak_mb < 1500)


def add_random_pictures() -> None:
    chance = np.random.default_rng(0)
    starts = np.linspace(0, 3600, PICTURES_PER_HOUR, endpoint=False)
    times = np.stack([starts, starts, starts + 3600 / PICTURES_PER_HOUR], axis=1).astype("<f8").tobytes()
    with transaction() as database:
        database.execute("""UPDATE library_media SET tracks = '[["subtitles", 0, ""], ["visual", 0, ""]]'""")
        for (medium,) in database.execute("SELECT id FROM library_media").fetchall():
            embeddings = chance.integers(-127, 128, (PICTURES_PER_HOUR, DIMENSIONS), np.int8).tobytes()
            database.execute("INSERT INTO library_pictures VALUES (?, ?, ?)", (medium, times, embeddings))


def index_batch(folder: Path, seed: int) -> float:
    folder.mkdir()
    for number in range(HOURS_PER_BATCH):
        write_srt(folder / f"{number}.srt", shuffle_sentences(3600, seed * HOURS_PER_BATCH + number))
    began = time.perf_counter()
    if (indexed := seehear.video_index(folder)).status != "complete":
        raise RuntimeError(indexed.text)
    return time.perf_counter() - began


def plain_bm25(question: str) -> list[object]:
    with connect() as database:
        query = "SELECT rowid FROM library_terms WHERE library_terms MATCH ? ORDER BY rank LIMIT 5"
        return database.execute(query, (" OR ".join(f'"{term}"' for term in extract_terms(question)),)).fetchall()


def pick_phrase(question: str) -> str:
    chance, parts = random.Random(question), words(question)
    return " ".join(parts[chance.randrange(len(parts)) :][: chance.randint(1, 2)])


def slow_milliseconds(
    ask: Callable[[str], object], questions: Sequence[str], clock: Callable[[], float] = time.perf_counter
) -> float:
    ask("warm up")
    times = []
    for question in questions:
        began = clock()
        ask(question)
        times.append((clock() - began) * 1000)
    return statistics.quantiles(times, n=20)[-1]


if __name__ == "__main__":
    asked = [question.text for question in random.Random(0).sample(load("tutorialvqa")[1], QUESTIONS)]
    if sys.argv[1] == "words":
        print(json.dumps([slow_milliseconds(ask, asked) for ask in (seehear.library_search, plain_bm25)]))
    elif sys.argv[1] == "exact":
        calls = (lambda _: seehear.library_list(), lambda phrase: seehear.library_search(phrase, exact=True))
        print(json.dumps([slow_milliseconds(ask, list(map(pick_phrase, asked)), time.process_time) for ask in calls]))
    else:
        described = [text for pair in load_queries()["present"] for text in pair]
        print(json.dumps([slow_milliseconds(seehear.library_search, texts) for texts in (asked, described)]))
