"""Words alone with a Whisper model, beside faster-whisper's defaults on the same int8 weights.

Each is a whole process on all cores, with no language given, and runs once. Real talk is reported apart from the
meetings that were pieced together from read sentences. Mandarin counts characters.
"""

from collections.abc import Iterator
from functools import partial

from benchmarks import speech_cases as cases
from benchmarks.harness import Row
from benchmarks.speech_cases import Case
from benchmarks.speech_rivals import faster_whisper, in_turn_on, seehear

OPT_IN = True


def run(repeats: int) -> Iterator[Row]:
    mandarin = [cases.meeting("zh_2_speakers")]
    for size in ("base", "small"):
        yield _compare(size, "real talk", cases.real_talk())
        yield _compare(size, "pieced English", [cases.meeting("en_2_speakers"), cases.meeting("en_4_speakers")])
        yield _compare(size, "pieced Mandarin", mandarin, lenience=0.02)
    yield _compare("base", "pieced, six other languages", cases.joined_languages())
    yield _compare("base", "pieced Mandarin, English, Mandarin", [cases.meeting("zh_then_en_then_zh")])
    yield _compare("base", "pieced, over music", [cases.over_music()])
    yield _compare("base", "pieced monologue with no pauses", [cases.monologue()])
    yield _compare("base", "pieced quick exchanges", [cases.quick_exchanges()])
    yield _compare("large-v3-turbo", "pieced Mandarin", mandarin, lenience=0.02)


def _compare(size: str, title: str, files: list[Case], lenience: float = 0) -> Row:
    ours, peer = in_turn_on(files, 1, {"ours": partial(seehear, size), "peer": partial(faster_whisper, size)}).values()
    excess = ours.words["lost"] - peer.words["lost"]
    result = f"{100 * excess:+.1f} points lost, {peer.seconds / ours.seconds:.1f}× the speed"
    return Row(f"{size}, {title}", ours.summary, peer.summary, result, f"{100 * lenience:+.0f}", excess <= lenience)
