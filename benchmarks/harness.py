"""What every benchmark shares: peers' environments, timed processes and the rows of the table.

A benchmark is a module here with `run(repeats: int) -> Iterable[Row]`, and its method in its docstring.
One that sets `OPT_IN = True` runs only when it is named. One that sets `HEADINGS` yields lists of cells instead.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PROJECT = Path(__file__).resolve().parents[1]
SHARED = PROJECT.parent / "shared"
CORPUS = SHARED / "corpus"
WORK = PROJECT / "benchmarks" / ".work"
"""Peers and generated inputs, kept between runs and ignored by git."""
SEEHEAR = [sys.executable, "-m", "seehear"]


@dataclass(frozen=True)
class Row:
    """One line of the table. `met` is None for a figure that has no target."""

    work: str
    seehear: str
    peer: str = ""
    result: str = ""
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Run:
    """A whole process. `peak_mb` is the most that it and its children held at once."""

    seconds: float
    cpu_seconds: float
    peak_mb: float
    stdout: str


def peer_python(name: str, *requirements: str) -> str:
    """The interpreter of an environment that holds one peer, made on first use."""
    folder = WORK / "peers" / name
    python = str(folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))
    marker = folder / "requirements.txt"
    if not marker.exists() or marker.read_text() != "\n".join(requirements):
        subprocess.run(["uv", "venv", "-q", "--clear", "--python", sys.executable, folder], check=True)
        subprocess.run(["uv", "pip", "install", "-q", "--compile-bytecode", "-p", python, *requirements], check=True)
        marker.write_text("\n".join(requirements))
    return python


@contextmanager
def cold_home(**settings: object) -> Iterator[dict[str, str]]:
    """Variables for a seehear with no stored results. Models stay installed."""
    with tempfile.TemporaryDirectory(prefix="seehear-benchmark-") as home:
        given = {"home": home, "mirror": "off", "search_site": "none", "models_dir": SHARED / "models"} | settings
        yield {f"SEEHEAR_{name.upper()}": str(value) for name, value in given.items()}


def timed(command: Sequence[object], env: dict[str, str] | None = None, cwd: Path | None = None) -> Run:
    """Run a process to its end. `env` adds to this process's variables."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        before, began = os.times(), time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command],
            env=os.environ | (env or {}),
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )
        with _watching_memory(process.pid) as peaks:
            code = process.wait()
            seconds, after = time.perf_counter() - began, os.times()
        stdout.seek(0)
        stderr.seek(0)
        if code:
            raise RuntimeError(f"{command} exited {code}: {stderr.read().decode(errors='replace')[-2000:]}")
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Run(seconds, cpu, max(peaks) / 1e6, stdout.read().decode(errors="replace"))


def timed_within(pid: int, work: Callable[[], str]) -> Run:
    """Time work that a running server and its children do."""

    def count_cpu_seconds() -> float:
        return _add_up(_list_family(pid), lambda process: sum(process.cpu_times()[:4]))

    before, began = count_cpu_seconds(), time.perf_counter()
    with _watching_memory(pid) as peaks:
        output = work()
        seconds = time.perf_counter() - began
    return Run(seconds, count_cpu_seconds() - before, max(peaks) / 1e6, output)


def add_runs(runs: Sequence[Run]) -> Run:
    """The cost of runs that follow one another."""
    seconds, cpu_seconds = sum(run.seconds for run in runs), sum(run.cpu_seconds for run in runs)
    return Run(seconds, cpu_seconds, max(run.peak_mb for run in runs), "".join(run.stdout for run in runs))


def _list_family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [parent := psutil.Process(pid), *parent.children(recursive=True)]
    return []


def _add_up(processes: Sequence[psutil.Process], measure: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            total += measure(process)
    return total


@contextmanager
def _watching_memory(pid: int) -> Iterator[list[float]]:
    peaks, ended = [0.0], threading.Event()

    def sample() -> None:
        while not ended.is_set():
            # Finding the children reads every process of the machine, so it is done less often.
            family = _list_family(pid)
            for _ in range(8):
                ended.wait(0.02)
                peaks.append(_add_up(family, lambda process: process.memory_info().rss))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peaks
    finally:
        ended.set()
        sampler.join()


def timed_seehear(*words: object, **settings: object) -> Run:
    """One command of seehear in a cold home."""
    with cold_home(**settings) as env:
        return timed([*SEEHEAR, *words], env)


def in_turn(repeats: int, **contenders: Callable[[], Run]) -> dict[str, Run]:
    """Each contender's median run. They take turns, so that a slow spell of the machine touches all alike."""
    runs: dict[str, list[Run]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, contender in contenders.items():
            runs[name].append(contender())
    return {name: _median(own) for name, own in runs.items()}


def _median(runs: list[Run]) -> Run:
    middle = statistics.median_low(run.seconds for run in runs)
    return next(run for run in runs if run.seconds == middle)
