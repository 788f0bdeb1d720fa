"""Speakers with the default settings, beside sherpa-onnx with the same two models at a threshold of 0.5.

Neither side is told how many speak. Confusion and DER are pyannote.metrics' with `collar=0.5`, and seehear is scored on
the turns of its transcript. Phone lines are made from the recordings by `speech_cases.on_the_phone`.
"""

from collections.abc import Iterator
from functools import partial

from benchmarks import speech_cases as cases
from benchmarks.harness import Row
from benchmarks.speech_cases import Case, Turn
from benchmarks.speech_rivals import Outcome, in_turn_on, seehear, sherpa_onnx

_OURS = partial(seehear, "auto", speakers=True)


def run(repeats: int) -> Iterator[Row]:
    ours, peer = in_turn_on(cases.ami(), 1, {"ours": _OURS, "peer": sherpa_onnx}).values()
    yield Row("DER on real meetings", _describe_der(ours), _describe_der(peer), "", "19%", ours.speakers["der"] <= 0.19)
    pairs = [case for case in cases.ami() if case.path.stem in ("dev00", "dev01", "trn09")]
    for case in pairs:
        yield _count_speakers("Real talk", cases.on_the_phone(case))
    pieced = [cases.meeting(name) for name in ("en_4_speakers", "en_2_speakers", "zh_2_speakers", "zh_then_en_then_zh")]
    for case in (*pieced, cases.on_the_phone(pieced[1]), cases.quick_exchanges()):
        yield _count_speakers("Pieced", case)


def _count_speakers(kind: str, case: Case) -> Row:
    ours = in_turn_on([case], 1, {"ours": _OURS})["ours"]
    found = _count(ours.turns[0])
    summary = f"{found}, {ours.speakers['confusion']:.1%} confused"
    return Row(f"{kind}, {case.path.stem}", summary, target=str(_count(case.turns)), met=found == _count(case.turns))


def _count(turns: list[Turn]) -> int:
    return len({turn["speaker"] for turn in turns})


def _describe_der(outcome: Outcome) -> str:
    scores = outcome.speakers
    return f"{scores['der']:.1%} ({scores['missed detection']:.1%} missed, {scores['confusion']:.1%} confused)"
