"""Right and wrong matches of remembered voices, across the corpus's files that have a reference for who speaks.

Each file is transcribed once (Whisper tiny, speakers inferred; kept between runs). A speaker that seehear finds is
taken to be the person who says most of its speech. First one file's voices are remembered and looked for in each other
file. Then the voices of all other files are remembered at once. A name is wrong if it is not that person's.
"""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import CORPUS, WORK, Row, cold_home
from seehear.sources.resolution import open_source
from seehear.speech.edits.records import VoiceSample
from seehear.speech.edits.voices import MIN_SPEECH_SECONDS, match_voices, score_voices
from seehear.speech.pipeline import transcribe
from seehear.speech.transcript import Transcript


@dataclass(frozen=True)
class HeardFile:
    """A transcript, and the person behind each label that has enough speech to be remembered or recognised."""

    transcript: Transcript
    people: dict[str, str]

    @property
    def samples(self) -> list[VoiceSample]:
        heard = self.transcript
        return [
            VoiceSample(person, heard.embedding_model, heard.talk_time[label], heard.embeddings[label])
            for label, person in self.people.items()
        ]


def run(repeats: int) -> Iterator[Row]:
    files = hear_corpus()
    yield _count("One file's voices, in each other file", [(a.samples, b) for a, b in permutations(files, 2)])
    others = [([sample for other in files if other is not file for sample in other.samples], file) for file in files]
    yield _count("All other files' voices at once", others)
    cosines: dict[bool, list[float]] = {True: [], False: []}
    for samples, file in others:
        for label, person in file.people.items():
            for name, cosine in score_voices(file.transcript.embeddings[label], samples).items():
                cosines[name == person].append(cosine)
    yield Row(
        "Cosines",
        f"same person {min(cosines[True]):.2f} to {max(cosines[True]):.2f}",
        result=f"strangers at most {max(cosines[False]):.2f}",
    )


def hear_corpus() -> list[HeardFile]:
    paths = [path for folder in ("ami", "meetings", "conversations") for path in sorted((CORPUS / folder).iterdir())]
    with cold_home() as env, patch.dict(os.environ, env | {"SEEHEAR_HOME": str(WORK / "voices")}):
        return [_hear(path) for path in paths if path.suffix in (".flac", ".mp3")]


def _hear(path: Path) -> HeardFile:
    transcript = transcribe(open_source(path), model="tiny")
    turns = json.loads(path.with_suffix(".turns.json").read_bytes())
    people = {}
    for label, seconds in transcript.talk_time.items():
        shared: Counter[str] = Counter()
        for line in (line for line in transcript.lines if line.speaker == label):
            for turn in turns:
                shared[turn["speaker"]] += max(min(line.end, turn["end"]) - max(line.start, turn["start"]), 0)
        if seconds >= MIN_SPEECH_SECONDS and label in transcript.embeddings:
            people[label] = shared.most_common(1)[0][0]
    return HeardFile(transcript, people)


def _count(work: str, trials: list[tuple[list[VoiceSample], HeardFile]]) -> Row:
    counts: Counter[str] = Counter()
    for samples, file in trials:
        names = match_voices(file.transcript, samples)
        for label, person in file.people.items():
            counts["known" if any(sample.name == person for sample in samples) else "strangers"] += bool(samples)
            if label in names:
                counts["right" if names[label] == person else "wrong"] += 1
    found = f"{counts['right']} of {counts['known']} known speakers named"
    wrong = f"{counts['wrong']} wrong names among {counts['known'] + counts['strangers']} speakers"
    return Row(work, found, result=wrong, target="no wrong name", met=not counts["wrong"])
