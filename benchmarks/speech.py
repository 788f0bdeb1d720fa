"""Real talk with the default settings, beside faster-whisper's defaults with Whisper small in int8.

The talk is two televised town halls and twelve excerpts of meetings. Each run is a whole process on all cores, with no
language given. Errors are pooled over the files, after Whisper's normaliser. Lost words are those missed or misheard,
WER adds the extra ones, and cpWER also those given to the wrong speaker. Accuracy is from one run of each file.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import partial

from benchmarks import speech_cases as cases
from benchmarks.harness import Row
from benchmarks.speech_rivals import faster_whisper, in_turn_on, seehear
from seehear.text.writing import fold_letters

_CONTENDERS = {"ours": partial(seehear, "auto", speakers=True), "peer": partial(faster_whisper, "small")}
_WORD_TOLERANCE_SECONDS = 0.2


def run(repeats: int) -> Iterator[Row]:
    ours, peer = in_turn_on(cases.town_halls()[:1], repeats, _CONTENDERS).values()
    ratio = peer.seconds / ours.seconds
    yield Row(
        "Words and speakers for 4 min 20 s of talk",
        f"{ours.seconds:.1f} s, {ours.peak_mb:.0f} MB",
        f"faster-whisper, words alone, {peer.seconds:.1f} s",
        f"{ratio:.1f}×",
        "3.5×",
        ratio >= 3.5,
    )

    ours, peer = in_turn_on(cases.real_talk(), 1, _CONTENDERS).values()
    share = ours.words["lost"] / peer.words["lost"]
    is_met = share <= 0.75 and ours.words["error"] <= peer.words["error"] + 0.01
    yield Row("Real talk", ours.summary, peer.summary, f"{share:.2f}× the lost words", "0.75×, WER +1 point", is_met)
    excess = ours.words["cpwer"] - ours.words["error"]
    yield Row("Who said it", f"cpWER {ours.words['cpwer']:.1%}", "", f"WER {100 * excess:+.1f}", "+8", excess <= 0.08)

    for model, target in (("auto", 0.95), ("small", 0.9)):
        share = _measure_word_times(model)
        yield Row(
            f"Words with both ends within 0.2 s, {model}", f"{share:.1%}", "", "", f"{target:.0%}", share >= target
        )


def _measure_word_times(model: str) -> float:
    """Return the share of rightly heard words whose start and end are both close to the reference's."""
    case = cases.timed_sentences()
    (turns,) = in_turn_on([case], 1, {"ours": partial(seehear, model)})["ours"].turns
    said, heard = ([word for turn in side for word in turn["words"]] for side in (case.turns, turns))
    spelt, heard_spelt = ([fold_letters(word["text"]) for word in words] for words in (said, heard))
    errors = [
        max(abs(said[first + step][edge] - heard[other + step][edge]) for edge in ("start", "end"))
        for first, other, size in SequenceMatcher(None, spelt, heard_spelt, autojunk=False).get_matching_blocks()
        for step in range(size)
    ]
    return sum(error <= _WORD_TOLERANCE_SECONDS for error in errors) / len(errors)
