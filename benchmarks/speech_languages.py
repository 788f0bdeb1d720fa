"""Chinese talk beside faster-whisper's defaults, and whether turns and short sentences keep their language.

All is read with the default settings and no language given, on the half of the files and sentences that was kept
apart from tuning. Nothing is downloaded, so Whisper small stands in unless SenseVoice is installed. On Chinese each
file is a whole process with words alone. Errors are characters and English words, with numbers spelt out.

A turn is right if most of the words at its time have its language, and a third of what was said is among them, which
no translation achieves. Sentences are right if they have words, all in their language.
"""

import os
from collections import Counter
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import seehear
from benchmarks import speech_cases as cases
from benchmarks import speech_rivals as rivals
from benchmarks.harness import Row, cold_home
from benchmarks.speech_cases import Case, Turn
from seehear.models import SEGMENTATION, ensure_model, speech_model
from seehear.text.writing import fold, fold_letters, split_words

OPT_IN = True
_HELD_OUT = 1
_SPLICES_PER_LANGUAGE = 50
_MAX_SHARE = 0.02


def run(repeats: int) -> Iterator[Row]:
    for model in (SEGMENTATION, *map(speech_model, ("parakeet", "tiny", "small"))):
        ensure_model(model)
    with cold_home(auto_setup=False) as variables, patch.dict(os.environ, variables):
        yield measure_splices()
        yield measure_sentences()
        yield from (compare_chinese(kind) for kind in ("talk", "mixed"))


def compare_chinese(kind: str) -> Row:
    contenders = {"ours": partial(rivals.seehear, "auto"), "peer": partial(rivals.faster_whisper, "small")}
    both = rivals.in_turn_on(cases.chinese(kind)[_HELD_OUT::2], 1, contenders).values()
    ours, peer = (outcome.characters["error"] for outcome in both)
    our_seconds, peer_seconds = (sum(run.cpu_seconds for run in outcome.runs) for outcome in both)
    speed = peer_seconds / our_seconds
    return Row(
        f"Wrong in chinese/{kind}",
        f"{ours:.1%}, {our_seconds:.0f} CPU s",
        f"faster-whisper small, {peer:.1%}, {peer_seconds:.0f} CPU s",
        f"{100 * (ours - peer):+.1f} points, {speed:.1f}× the speed",
        "+0, 1.5×",
        ours <= peer and speed >= 1.5,
    )


def measure_splices() -> Row:
    verdicts: Counter[str] = Counter()
    for other in ("zh", "fr"):
        for case in cases.splices(other, _HELD_OUT, _SPLICES_PER_LANGUAGE):
            transcript = _read(case)
            verdicts.update(_judge(turn, transcript) for turn in case.turns)
    share = 1 - verdicts["right"] / verdicts.total()
    is_met = share < _MAX_SHARE and not verdicts["dropped without a mark"]
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    return Row("Turns of English with Mandarin or French", counts, "", f"{share:.1%} wrong", "Under 2%", is_met)


def measure_sentences() -> Row:
    sentences = cases.short_sentences(_HELD_OUT)
    wrong = sum({turn["language"] for turn in _read(case)["turns"]} != {case.language} for case in sentences)
    share = wrong / len(sentences)
    counts = f"{wrong} of {len(sentences)} empty or in the wrong language"
    return Row("Sentences under 4 s", counts, "", f"{share:.1%} wrong", "Under 2%", share < _MAX_SHARE)


def _read(case: Case) -> dict:
    return seehear.video_read(case.path).data["transcript"]


def _judge(said: Turn, transcript: dict) -> str:
    heard = [
        (turn["language"], word["text"])
        for turn in transcript["turns"]
        for word in turn["words"]
        if said["start"] <= (word["start"] + word["end"]) / 2 < said["end"] and word["confidence"] is not None
    ]
    if not heard:
        is_marked = any(gap["start"] < said["end"] and gap["end"] > said["start"] for gap in transcript["unheard"])
        return "dropped and marked" if is_marked else "dropped without a mark"
    if Counter(language for language, _ in heard).most_common(1)[0][0] != said["language"]:
        return "in the wrong language"
    wanted = _count_words(said["text"])
    found = wanted & _count_words(" ".join(text for _, text in heard))
    return "right" if found.total() >= wanted.total() * said["share"] / 3 else "translated or misheard"


def _count_words(text: str) -> Counter[str]:
    return Counter(filter(None, map(fold_letters, split_words(fold(text)))))
