"""Finding the moment, beside plain BM25 on the same transcripts.

Each transcript is written as an SRT file and indexed with `video_index`, and each question is put to `library_search`
over all of them. A hit is a clip in the right video that starts between 15 s before the answer and its end. The peer
is BM25 (k1 1.2, b 0.75) over 45 s windows every 30 s: on lower-cased words for TutorialVQA, and on characters and
pairs for VCSum. VCSum has no times, so its sentences are laid end to end at 4.5 characters a second.

Tune the ranking only on the videos at even places in each list. The held-out rows count the questions about the
others.
"""

import json
import math
import os
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pysubs2

import seehear
from benchmarks.harness import CORPUS, Row, cold_home
from seehear.search.ranking.embedding import Embedder

Cue = tuple[float, float, str]
Place = tuple[str, float]

CHARACTERS_PER_SECOND = 4.5
LEAD_SECONDS = 15
TARGETS = {"tutorialvqa": (0.5, 0.75), "vcsum": (0.644, 0.8)}


@dataclass(frozen=True)
class Question:
    text: str
    video: str
    answers: list[tuple[float, float]]
    held_out: bool

    def is_answered_at(self, place: Place) -> bool:
        video, start = place
        return video == self.video and any(first - LEAD_SECONDS <= start <= last for first, last in self.answers)


def run(repeats: int) -> Iterator[Row]:
    for name, tokenise in (("tutorialvqa", words), ("vcsum", characters_and_pairs)):
        videos, questions = load(name)
        ours, peers = ask_seehear(videos, questions), ask_bm25(videos, questions, tokenise)
        for label, only_held_out in ((name, False), (f"{name}, held-out half", True)):
            chosen = [question for question in questions if question.held_out or not only_held_out]
            for index, (depth, clips) in enumerate(((1, "first clip"), (5, "one of five"))):
                own, peer = (hit_rate(chosen, found, depth) for found in (ours, peers))
                least = TARGETS[name][index]
                target = ("", None) if only_held_out else (f"≥ {least:.1%}", own >= least)
                work = f"Finding the moment: {label}, {clips} ({len(chosen):,} questions)"
                yield Row(work, f"{own:.1%}", f"BM25 {peer:.1%}", f"{(own - peer) * 100:+.1f} points", *target)


def load(name: str) -> tuple[dict[str, list[Cue]], list[Question]]:
    transcripts, asked = (
        [json.loads(line) for line in (CORPUS / "moments" / name / file).read_text(encoding="utf-8").splitlines()]
        for file in ("transcripts.jsonl", "questions.jsonl")
    )
    videos = {transcript["id"]: timed_cues(transcript["cues"]) for transcript in transcripts}
    held_out, questions = list(videos)[1::2], []
    for row in asked:
        cues = videos[row["doc"]]
        spans = [(cues[first][0], cues[: last + 1][-1][1]) for first, last in row.get("cue_spans", [])]
        answers = spans or [(row["start"], row["end"])]
        questions.append(Question(row["question"], row["doc"], answers, row["doc"] in held_out))
    return videos, questions


def timed_cues(rows: list[dict]) -> list[Cue]:
    cues, clock = [], 0.0
    for row in rows:
        start, clock = row.get("start", clock), row.get("end", clock + len(row["text"]) / CHARACTERS_PER_SECOND)
        cues.append((start, clock, row["text"]))
    return cues


def write_srt(path: Path, cues: list[Cue]) -> None:
    subtitles = pysubs2.SSAFile()
    subtitles.events = [pysubs2.SSAEvent(round(start * 1000), round(end * 1000), text) for start, end, text in cues]
    subtitles.save(str(path))


@cache
def list_sentences() -> list[tuple[float, str]]:
    """Return TutorialVQA's sentences, each after its length in seconds."""
    sentences = [(end - start, text) for cues in load("tutorialvqa")[0].values() for start, end, text in cues]
    return [(seconds, " ".join(text.split())) for seconds, text in sentences if seconds > 0 and text.strip()]


def shuffle_sentences(seconds: float, seed: int) -> list[Cue]:
    """Fill `seconds` with sentences in a random order."""
    chance = random.Random(seed)
    cues: list[Cue] = []
    while (start := cues[-1][1] if cues else 0) < seconds:
        length, text = chance.choice(list_sentences())
        cues.append((start, min(start + length, seconds), text))
    return cues


@contextmanager
def embedding_each_text_once() -> Iterator[None]:
    """Spare the embedding of a text that comes again, so that a large library of few sentences is quickly made."""
    embed, vectors = Embedder.embed, {}

    def embed_new(embedder: Embedder, texts: Sequence[str], _: object = None) -> np.ndarray:
        if new := list(set(texts) - vectors.keys()):
            vectors.update(zip(new, embed(embedder, new), strict=True))
        return np.stack([vectors[text] for text in texts])

    with patch.object(Embedder, "embed", embed_new):
        yield


def ask_seehear(videos: dict[str, list[Cue]], questions: list[Question]) -> dict[str, list[Place]]:
    with tempfile.TemporaryDirectory() as folder, cold_home() as variables, patch.dict(os.environ, variables):
        for name, cues in videos.items():
            write_srt(Path(folder, f"{name}.srt"), cues)
        indexed = seehear.video_index(folder)
        if indexed.status != "complete":
            raise RuntimeError(indexed.text)
        return ask_library(questions)


def ask_library(questions: list[Question], kinds: list[str] | None = None) -> dict[str, list[Place]]:
    texts = {question.text for question in questions}
    found = {text: seehear.library_search(text, max_clips=5, kinds=kinds).data["clips"] for text in texts}
    return {text: [(clip["title"], clip["start"]) for clip in clips] for text, clips in found.items()}


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def characters_and_pairs(text: str) -> list[str]:
    runs = re.findall(r"[\u4e00-\u9fff]+", text)
    grams = [run[index : index + size] for run in runs for size in (1, 2) for index in range(len(run) - size + 1)]
    return grams + re.findall(r"[a-z0-9]+", text.lower())


def ask_bm25(
    videos: dict[str, list[Cue]], questions: list[Question], tokenise: Callable[[str], list[str]]
) -> dict[str, list[Place]]:
    lengths: dict[Place, int] = {}
    postings: dict[str, dict[Place, int]] = defaultdict(dict)
    for name, cues in videos.items():
        for opening in range(0, math.ceil(cues[-1][1]), 30):
            if inside := [cue for cue in cues if opening <= cue[0] < opening + 45]:
                place, tokens = (name, inside[0][0]), tokenise(" ".join(cue[2] for cue in inside))
                lengths[place] = len(tokens)
                for token, count in Counter(tokens).items():
                    postings[token][place] = count
    usual = sum(lengths.values()) / len(lengths)

    def best(text: str) -> list[Place]:
        scores: Counter[Place] = Counter()
        for token in dict.fromkeys(tokenise(text)):
            holders = postings[token]
            rarity = math.log(1 + (len(lengths) - len(holders) + 0.5) / (len(holders) + 0.5))
            for place, count in holders.items():
                scores[place] += rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * lengths[place] / usual))
        return [place for place, _ in scores.most_common(5)]

    return {question.text: best(question.text) for question in questions}


def hit_rate(questions: list[Question], found: dict[str, list[Place]], depth: int) -> float:
    return sum(any(map(question.is_answered_at, found[question.text][:depth])) for question in questions) / len(
        questions
    )
