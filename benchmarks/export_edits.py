"""What is heard in real talk after `remove=["fillers", "pauses"]`, with the default model.

Each recording is transcribed verbatim, edited, and the edit is transcribed verbatim. A kept word is heard again if the
two transcripts, aligned, share it. A flagged filler is still heard if the edit has a filler within 0.3 s of its place.
Recognition varies when nothing is cut, too. The peer shows by how much: it is the same recording, started 0.33 s later.

The cuts were tuned on the recordings of `TUNING`. Of the others only the totals were seen.
Transcripts are kept between runs.
"""

import os
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from unittest.mock import patch

import seehear
from benchmarks.harness import CORPUS, WORK, Row, cold_home
from seehear.sources.resolution import open_source
from seehear.speech.edits.phrases import fold_terms
from seehear.speech.pipeline import transcribe
from seehear.speech.transcript import Word

FOLDER = WORK / "edits"
CALL = "long_talk/earnings_twitter.opus"
TUNING = {
    "English, one microphone": [(CALL, 0, 300), (CALL, 300, 660), ("lectures/lecture_gis.mp4", 0, None)],
    "English meetings": [(f"ami/{name}.flac", 0, None) for name in ("dev00", "dev01", "trn00", "trn03")],
}
UNSEEN = {
    "English, one microphone": [
        (CALL, 660, None),
        ("lectures/lecture_cryptography.mp4", 0, None),
        ("conversations/biden_town_hall_part6.mp3", 0, None),
        ("conversations/trump_town_hall_1.mp3", 0, None),
    ],
    "English meetings": [(f"ami/trn0{number}.flac", 0, None) for number in (1, 2, 4, 5, 6, 7, 8, 9)],
    "Mandarin": [(f"chinese/talk/smoothconv_{name}_02.flac", 0, None) for name in ("social_chat", "tutoring")],
}
_SHIFT_SECONDS = 0.33
_SAME_PLACE_SECONDS = 0.3


def run(repeats: int) -> Iterator[Row]:
    totals: Counter[str] = Counter()
    with cold_home() as env, patch.dict(os.environ, env | {"SEEHEAR_HOME": str(FOLDER / "home")}):
        for work, recordings in UNSEEN.items():
            counts = sum((measure(excerpt(*recording)) for recording in recordings), Counter[str]())
            totals += counts
            yield from describe(work, counts)
    yield from describe("All", totals)


def excerpt(name: str, start: int, end: int | None) -> Path:
    path = FOLDER / f"{Path(name).stem}-{start}.wav"
    if not path.exists():
        seehear.video_export(CORPUS / name, path, start=start, end=end)
    return path


def hear(path: Path) -> list[Word]:
    lines = transcribe(open_source(path), verbatim=True).lines
    return sorted((word for line in lines for word in line.words), key=lambda word: word.start)


def measure(audio: Path) -> Counter[str]:
    said = hear(audio)
    edit = audio.with_suffix(".edit.wav")
    data = seehear.video_export(audio, edit, remove=["fillers", "pauses"], overwrite=True).data
    heard = hear(edit)
    if not (shifted := audio.with_suffix(".shifted.wav")).exists():
        seehear.video_export(audio, shifted, start=_SHIFT_SECONDS)
    terms = spell(said)
    late_terms = spell([word for word in said if word.start >= _SHIFT_SECONDS])

    def place(time: float) -> float:
        return sum(min(max(time - kept["start"], 0), kept["end"] - kept["start"]) for kept in data["kept"])

    fillers = [word for word in said if "filler" in word.flags]
    left = [word for word in heard if "filler" in word.flags]
    gone = [
        filler
        for filler in fillers
        if not any(
            word.start - _SAME_PLACE_SECONDS < place(filler.end)
            and place(filler.start) < word.end + _SAME_PLACE_SECONDS
            for word in left
        )
    ]
    return Counter(
        words=len(terms),
        heard=_count_shared(terms, spell(heard)),
        late_words=len(late_terms),
        late_heard=_count_shared(late_terms, spell(hear(shifted))),
        fillers=len(fillers),
        gone=len(gone),
        left=len(left),
        seconds=round(data["seconds"] + data["removed_seconds"]),
        removed=round(data["removed_seconds"]),
        cuts=len(data["kept"]) - 1,
    )


def spell(words: list[Word]) -> list[str]:
    return [term for word in words if not word.flags for term in fold_terms(word.text)]


def _count_shared(said: list[str], heard: list[str]) -> int:
    return sum(block.size for block in SequenceMatcher(None, said, heard, autojunk=False).get_matching_blocks())


def describe(work: str, counts: Counter[str]) -> Iterator[Row]:
    heard = counts["heard"] / counts["words"]
    uncut = f"uncut {counts['late_heard'] / counts['late_words']:.1%}"
    cuts = f"{counts['cuts']} cuts took {counts['removed']} of {counts['seconds']} s"
    yield Row(f"{work}: {counts['words']} kept words", f"{heard:.1%} heard again", uncut, cuts, "98%", heard >= 0.98)
    if not counts["fillers"]:
        return
    gone = counts["gone"] / counts["fillers"]
    left = f"{counts['left']} are heard anywhere in the edit"
    yield Row(f"{work}: {counts['fillers']} fillers", f"{gone:.1%} gone", "", left, "90%", gone >= 0.9)
