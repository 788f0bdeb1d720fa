"""Words and speakers with the default settings, beside version 0.2.0 from this repository's history.

Each run is a whole process in a new home, on all cores, with no language given. Each side has its own cache, which an
untimed first read fills as a user's would. The voice note is 5 s of a town hall as AAC. For two engines, Whisper small
is installed too, and hears the Mandarin of a bilingual meeting.
"""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import speech_cases as cases
from benchmarks.harness import PROJECT, WORK, Row, Run, cold_home, in_turn, peer_python, timed, timed_seehear
from seehear.models import ensure_model, speech_model

_RELEASE = "ced752f"
_SPEEDUP = 1.5
_ONE_ENGINE_MB = 1200
_TWO_ENGINES_MB = 1800


def run(repeats: int) -> Iterator[Row]:
    talk = cases.town_halls()[0].path
    earlier = peer_python("seehear-0.2.0", f"seehear @ git+{PROJECT.as_uri()}@{_RELEASE}")
    for work, path in (("4 min 20 s of talk", talk), ("A voice note of 5 s", _make_voice_note(talk))):
        contenders = {
            name: partial(_read, python, WORK / "speech" / f"models-{name}", path)
            for name, python in (("ours", sys.executable), ("peer", earlier))
        }
        in_turn(1, **contenders)
        ours, peer = in_turn(repeats, **contenders).values()
        ratio = peer.seconds / ours.seconds
        yield Row(work, _describe(ours), f"0.2.0, {_describe(peer)}", f"{ratio:.2f}×", "1.5×", ratio >= _SPEEDUP)
        yield _judge_memory("Its peak memory", ours, _ONE_ENGINE_MB, f"0.2.0, {peer.peak_mb:.0f} MB")

    for name in ("parakeet", "small"):
        ensure_model(speech_model(name))
    for work, path in (("a bilingual meeting", cases.meeting("zh_then_en_then_zh").path), ("the talk", talk)):
        yield _judge_memory(f"Two engines, {work}", timed_seehear("read", path, auto_setup=False), _TWO_ENGINES_MB)


def _read(python: str, cache: Path, path: Path) -> Run:
    with cold_home(model_cache_dir=cache) as variables:
        return timed([python, "-m", "seehear", "read", path], variables)


def _make_voice_note(talk: Path) -> Path:
    note = WORK / "speech" / "note.m4a"
    note.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-ss", "30", "-t", "5", "-i", talk, "-ac", "1", note], check=True)
    return note


def _describe(run: Run) -> str:
    return f"{run.seconds:.2f} s, {run.cpu_seconds:.1f} CPU s"


def _judge_memory(work: str, run: Run, limit_mb: int, peer: str = "") -> Row:
    return Row(work, f"{run.peak_mb:.0f} MB", peer, "", f"{limit_mb} MB", run.peak_mb < limit_mb)
