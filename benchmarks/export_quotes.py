"""Where the cuts around a quote fall, against the word times of TIMIT's phoneticians.

The read sentences are joined into one file, with their own silences, and transcribed with the default model (kept
between runs). Each whole sentence is quoted, and so is every run of four words within one that was heard right and
occurs once. A cut is good if it loses under 50 ms of the quote and takes under 100 ms of a neighbouring word. Read
speech has no pause between most words, so the runs are the hard case.
"""

import json
import os
import tempfile
import wave
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

import seehear
from benchmarks.harness import CORPUS, WORK, Row, cold_home
from seehear.media.audio import read_audio
from seehear.timecode import Span

_RATE = 16000
_RUN_WORDS = 4
_MAX_LOST, _MAX_EXTRA = 0.05, 0.1

TrueWord = tuple[float, float, str]


def run(repeats: int) -> Iterator[Row]:
    audio, sentences = _join_sentences()
    words = [word for sentence in sentences for word in sentence]
    runs = [each[start : start + _RUN_WORDS] for each in sentences for start in range(1, len(each) - _RUN_WORDS)]
    with cold_home() as env, patch.dict(os.environ, env | {"SEEHEAR_HOME": str(WORK / "quotes")}):
        seehear.video_read(audio, language="en")
        for work, quotes in (("Whole sentences", sentences), ("Four words within a sentence", runs)):
            errors = np.array([error for quote in quotes if (error := _measure_cuts(audio, quote, words))])
            whole = (errors[:, 0] < _MAX_LOST).mean()
            clean = (errors[:, 1] < _MAX_EXTRA).mean()
            yield Row(f"{work} ({len(errors)} found)", f"{whole:.0%} whole", result=f"{clean:.0%} free of other words")


def _measure_cuts(audio: Path, quote: list[TrueWord], words: list[TrueWord]) -> tuple[float, float] | None:
    """Return the most that either cut loses of the quote, and the most that it takes of another word."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            data = seehear.video_export(audio, Path(folder, "a.wav"), quote=" ".join(word[2] for word in quote)).data
        except seehear.SeehearError:
            return None
    start, end = data["start"], data["end"]
    extra = max(min(word[1], end) - max(word[0], start) for word in words if word not in quote)
    return max(start - quote[0][0], quote[-1][1] - end), extra


def _join_sentences() -> tuple[Path, list[list[TrueWord]]]:
    parts = []
    sentences = []
    for path in sorted((CORPUS / "word_times").glob("*.flac")):
        offset = sum(map(len, parts)) / _RATE
        parts.append(np.hstack(list(read_audio(path, Span(0, 60), rate=_RATE)))[0])
        (turn,) = json.loads(path.with_suffix(".turns.json").read_bytes())
        sentences.append([(offset + word["start"], offset + word["end"], word["text"]) for word in turn["words"]])
    audio = WORK / "quotes" / "sentences.wav"
    if not audio.exists():
        audio.parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(audio), "wb") as file:
            file.setparams((1, 2, _RATE, 0, "NONE", ""))
            file.writeframes((np.concatenate(parts) * 32767).astype("<i2").tobytes())
    return audio, sentences
