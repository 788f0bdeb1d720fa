"""Live listening: the corpus's real talk, played in real time into PipeWire's virtual devices, with `audio=both`.

The talk is the system's sound. The microphone hears it as from loudspeakers, a moment late in a room's reverberation,
over a hiss. Settings are the defaults, with the language left to `auto`.

- **Awaited words** are the reference's names and topics. A rule picks the English ones, and the Mandarin list is
  model-labelled. An event is true if the reference has its word in a turn at that time, and no earlier event took it.
- **Delay** runs from the word's end, as a read of the recording times it, to the return of `wait`.
- **The final transcript** is scored beside a read of the session's recording in a home with nothing stored.
- **Processor time** is that of the session's process and its two listeners to devices.

`LIVE_TALKS` picks from `town_halls`, `earnings`, `meetings`, `mandarin` and `silence`.
"""

import json
import os
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil

import seehear
from benchmarks import speech_cases
from benchmarks.harness import Row, Run, cold_home, timed_seehear
from benchmarks.speech_cases import Case
from benchmarks.speech_rivals import score
from seehear.jobs.journal import Job, Started
from seehear.live.sounds import find_sayings
from seehear.media.audio import read_audio, to_mono
from seehear.speech.audio import normalize_level
from seehear.speech.transcript import Word
from seehear.speech.vocabulary import collect_terms
from seehear.timecode import Span
from tests.support.sound_server import MOUTH, RATE, SPEAKER, SoundServer, leak, sound_server

OPT_IN = True
_TALKS = os.environ.get("LIVE_TALKS", "town_halls earnings meetings mandarin silence").split()
_MANDARIN_WORDS = (
    "变压器 摩擦力 箭头 老师 专业强化 礼物 音乐 鲁班 百里守约 花木兰 嬴政 聂远 "
    "景点 恭王府 南锣鼓巷 万寿山 颐和园 清华 雕塑"
)
_WORDS_AWAITED = 15
_MAX_SECONDS = 240
_SLACK_SECONDS = 2.5
_SILENT_SECONDS = 120
_HISS = 0.001


@dataclass(frozen=True)
class _Session:
    data: dict
    events: list[tuple[dict, float]]
    """Each with the time of its arrival, on the recording's timeline."""
    began: float
    """When the talk began."""
    cores: float
    stop_seconds: float
    read: dict
    """The recording's transcript, read as a file."""


def run(repeats: int) -> Iterator[Row]:
    talks = {
        "town_halls": speech_cases.town_halls,
        "earnings": lambda: [speech_cases.earnings_call()],
        "meetings": lambda: speech_cases.real_talk()[2:],
        "mandarin": lambda: [case for case in speech_cases.chinese("talk") if _has_mandarin_word(case)],
    }
    for name in (name for name in talks if name in _TALKS):
        audio, case = join_talk(talks[name]())
        words = _MANDARIN_WORDS.split() if case.language == "zh" else _pick_words(case)
        yield from _judge(name, case, words, _listen(audio, words))
    if "silence" in _TALKS:
        with _listening([]) as (server, job):
            server.play(MOUTH, make_hiss((_SILENT_SECONDS + 10) * RATE))
            time.sleep(10)
            before = _count_cpu_seconds(job)
            time.sleep(_SILENT_SECONDS)
            share = (_count_cpu_seconds(job) - before) / _SILENT_SECONDS
        yield Row("Processor time in silence", f"{share:.1%} of a core", target="5%", met=share < 0.05)


def join_talk(cases: list[Case]) -> tuple[np.ndarray, Case]:
    """Return the recordings in a row, up to the last turn that ends within the time."""
    parts, turns, offset = [], [], 0.0
    for case in cases:
        blocks = read_audio(case.path, Span(0, _MAX_SECONDS), rate=RATE)
        parts.append(normalize_level(np.concatenate([to_mono(block) for block in blocks])).clip(-1, 1))
        turns += [turn | {"start": turn["start"] + offset, "end": turn["end"] + offset} for turn in case.turns]
        offset += len(parts[-1]) / RATE
    turns = [turn for turn in turns if turn["end"] <= _MAX_SECONDS]
    return np.concatenate(parts)[: round(max(turn["end"] for turn in turns) * RATE)], replace(cases[0], turns=turns)


def _has_mandarin_word(case: Case) -> bool:
    return any(word in turn["text"] for turn in case.turns for word in _MANDARIN_WORDS.split())


def _pick_words(case: Case) -> list[str]:
    """Return the commonest words that are capitalised within a sentence, or have eight letters or more."""
    text = " ".join(turn["text"] for turn in case.turns)
    found = re.findall(r"(?<=[a-z,] )[A-Z][a-z]{3,}\b|\b[a-z]{8,}\b", text)
    return list(collect_terms(word for word, _ in Counter(found).most_common(_WORDS_AWAITED)))


def make_hiss(count: int, noise: np.random.Generator | None = None) -> np.ndarray:
    return (noise or np.random.default_rng(0)).normal(0, _HISS, count)


@contextmanager
def _listening(words: list[str]) -> Iterator[tuple[SoundServer, Job]]:
    with cold_home(call_budget_seconds=2) as env, patch.dict(os.environ, env), sound_server() as server:
        job = Job(Path(seehear.live_listen("start", words=words).data["path"]).parent)
        try:
            yield server, job
        finally:
            seehear.live_listen("stop")


def _listen(audio: np.ndarray, words: list[str]) -> _Session:
    microphone = np.append(leak(audio) + make_hiss(len(audio)), make_hiss(10 * RATE)).astype(np.float32)
    with _listening(words) as (server, job):
        time.sleep(5)
        zero = job.last(Started).at
        player = server.play(SPEAKER, audio)
        server.play(MOUTH, microphone)
        began, before = time.time(), _count_cpu_seconds(job)
        events, cores = [], 0.0
        while time.time() < began + len(audio) / RATE + 8:
            events += [(event, time.time() - zero) for event in seehear.live_listen("wait").data["events"]]
            if player.poll() is None:
                cores = (_count_cpu_seconds(job) - before) / (time.time() - began)
        stopping = time.time()
        data = seehear.live_listen("stop").data
        events += [(event, time.time() - zero) for event in data["events"][len(events) :]]
        stop_seconds = time.time() - stopping
        read = json.loads(timed_seehear("read", data["path"], "--json").stdout)["transcript"]
    return _Session(data, events, began - zero, cores, stop_seconds, read)


def _count_cpu_seconds(job: Job) -> float:
    process = psutil.Process(job.last(Started).pid)
    return sum(sum(one.cpu_times()[:2]) for one in (process, *process.children()))


def _judge(name: str, case: Case, words: list[str], session: _Session) -> Iterator[Row]:
    unreported = [
        (word, turn["start"] + session.began - _SLACK_SECONDS, turn["end"] + session.began + _SLACK_SECONDS)
        for turn in case.turns
        for word in words
        for _ in re.findall(word if case.language == "zh" else rf"\b{word}(?:'?s)?\b", turn["text"], re.IGNORECASE)
    ]
    said = len(unreported)
    timed = [Word(one["start"], one["end"], one["text"]) for turn in session.read["turns"] for one in turn["words"]]
    delays, false = [], []
    for event, arrival in session.events:
        if true := next((s for s in unreported if s[0] == event["word"] and s[1] <= event["time"] <= s[2]), None):
            unreported.remove(true)
            ends = (span.end for span in find_sayings(event["word"], timed) if abs(span.start - event["time"]) < 1)
            delays.append(arrival - next(ends, event["time"]))
        else:
            false.append(event)
    if os.environ.get("LIVE_DETAILS"):
        print(words, unreported, *false, np.round(delays, 1), *session.data["turns"], sep="\n")
    median, worst = statistics.median(delays), float(np.percentile(delays, 95))
    is_mandarin = case.language == "zh"
    target, met = ("Median 6 s", median < 6) if is_mandarin else ("Median 2 s, 95% 4 s", median < 2 and worst < 4)
    yield Row(
        f"{name}: from a word's end to its event", f"Median {median:.1f} s, 95% {worst:.1f} s", "", "", target, met
    )
    minutes = case.turns[-1]["end"] / 60
    yield Row(
        f"{name}: awaited words",
        f"{len(delays)} of {said}, and {len(false)} false in {minutes:.1f} min",
        f"A read with no vocabulary writes {sum(len(list(find_sayings(word, timed))) for word in words)}",
        result=f"{len(delays) / said:.0%}",
        target="90%, under 1 false in 10 min",
        met=len(delays) >= 0.9 * said and len(false) < minutes / 10,
    )
    kind = "characters" if is_mandarin else "words"
    live, read = (
        score(kind, [case], [Run(0, 0, 0, json.dumps(transcript["turns"]))])["error"]
        for transcript in (session.data, session.read)
    )
    points = 100 * (live - read)
    yield Row(f"{name}: errors", f"{live:.1%}", f"As a file {read:.1%}", f"{points:+.1f}", "+1.5", points <= 1.5)
    echoed = sum(len(turn["text"]) for turn in session.data["turns"] if turn["speaker"] == "You")
    yield Row(f"{name}: characters of echo written as the user's", str(echoed))
    yield Row(f"{name}: processor time", f"{session.cores:.2f} cores", target="1", met=session.cores < 1)
    yield Row(f"{name}: from `stop` to its answer", f"{session.stop_seconds:.1f} s")
