"""The contenders of the speech benchmarks, each a whole process that prints turns, and the scoring of those."""

import json
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import httpx2

from benchmarks.harness import PROJECT, SHARED, WORK, Run, in_turn, peer_python, timed, timed_seehear
from benchmarks.speech_cases import Case
from seehear.models import SEGMENTATION, VOICES, ensure_model, speech_model

_PEERS = PROJECT / "benchmarks" / "peers"


@dataclass(frozen=True)
class Outcome:
    """One contender's median run on each case."""

    cases: list[Case]
    runs: list[Run]

    @property
    def seconds(self) -> float:
        return sum(run.seconds for run in self.runs)

    @property
    def peak_mb(self) -> float:
        return max(run.peak_mb for run in self.runs)

    @property
    def turns(self) -> list[list[dict]]:
        return [json.loads(run.stdout) for run in self.runs]

    @property
    def summary(self) -> str:
        return f"{self.words['lost']:.1%} lost, WER {self.words['error']:.1%}, {self.seconds:.0f} s"

    @cached_property
    def words(self) -> dict[str, float]:
        return score("words", self.cases, self.runs)

    @cached_property
    def characters(self) -> dict[str, float]:
        return score("characters", self.cases, self.runs)

    @cached_property
    def speakers(self) -> dict[str, float]:
        return score("speakers", self.cases, self.runs)


def in_turn_on(cases: list[Case], repeats: int, contenders: dict[str, Callable[[Path], Run]]) -> dict[str, Outcome]:
    rounds = [in_turn(repeats, **{name: partial(one, case.path) for name, one in contenders.items()}) for case in cases]
    return {name: Outcome(cases, [runs[name] for runs in rounds]) for name in contenders}


def seehear(model: str, path: Path, *, speakers: bool = False) -> Run:
    run = timed_seehear("read", path, "--json", "--diarize" if speakers else "--no-diarize", asr_model=model)
    return replace(run, stdout=json.dumps(json.loads(run.stdout)["transcript"]["turns"]))


def faster_whisper(size: str, path: Path) -> Run:
    return timed([*_peer_command(), "words", _weights(size), path])


def sherpa_onnx(path: Path) -> Run:
    return timed([*_peer_command(), "speakers", _segmentation(), SHARED / "models" / VOICES.local_name, path])


def score(kind: str, cases: list[Case], runs: list[Run]) -> dict[str, float]:
    """Return totals over all the cases. `kind` is `words`, `characters` or `speakers`."""
    python = peer_python("scores", "jiwer", "whisper-normalizer", "pyannote.metrics", "opencc", "scipy", "cn2an")
    pairs = [
        {"language": case.language, "reference": case.turns, "found": json.loads(run.stdout)}
        for case, run in zip(cases, runs, strict=True)
    ]
    command = [python, "-W", "ignore", _PEERS / "speech_scores.py", kind]
    return json.loads(subprocess.run(command, input=json.dumps(pairs).encode(), capture_output=True, check=True).stdout)


def _peer_command() -> list[object]:
    python = peer_python("faster-whisper", "faster-whisper", "av<19", "sherpa-onnx", "onnx", "soundfile")
    return [python, _PEERS / "speech_peers.py"]


@cache
def _weights(size: str) -> Path:
    """Return seehear's own int8 weights, with the tokenizer that faster-whisper would otherwise fetch on every run."""
    model, folder = speech_model(size), WORK / "speech" / size
    if not (folder / "tokenizer.json").exists():
        shutil.copytree(ensure_model(model), folder, dirs_exist_ok=True)
        address = f"https://huggingface.co/{model.repo}/resolve/{model.revision}/tokenizer.json"
        (folder / "tokenizer.json").write_bytes(httpx2.get(address, follow_redirects=True).raise_for_status().content)
    return folder


@cache
def _segmentation() -> Path:
    copy = WORK / "speech" / "segmentation.onnx"
    timed([*_peer_command(), "describe", ensure_model(SEGMENTATION), copy])
    return copy
