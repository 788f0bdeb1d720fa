"""Two hours of live listening, to see that memory and lag stay flat.

The earnings call is fed over and over to a session in this process, each round with different faint noise, as the
system's sound beside a microphone's hiss. Its first minute is fed in real time after a quarter of an hour
and at the end, and the rest as fast as the final words keep up. `SECONDS_RECORDED` sets the length, and
`TALK_SHARE` the share of the rest that is talk.
"""

import os
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil

import seehear
from benchmarks.harness import Row, cold_home
from benchmarks.live import join_talk, make_hiss
from benchmarks.speech_cases import earnings_call
from seehear.live.listener import Listener
from seehear.live.records import Said
from seehear.live.sessions import get_session
from tests.support.live import fed_session
from tests.support.sound_server import RATE

OPT_IN = True
_SECONDS = int(os.environ.get("SECONDS_RECORDED", 7200))
_TALK_SHARE = float(os.environ.get("TALK_SHARE", 1))
_PROBE_SECONDS = 60
_MAX_BACKLOG_SECONDS = 64
_BLOCKS_A_SECOND = 4
_WORDS = ("Twitter", "usage", "consumer")


@dataclass(frozen=True)
class _Probe:
    event_delay: float
    """From the start of an awaited word to its event."""
    final_lag: float
    """How far the final words are behind, on average."""
    megabytes: float


class _Feeder:
    def __init__(self, listener: Listener) -> None:
        talk = join_talk([earnings_call()])[0]
        size = RATE // _BLOCKS_A_SECOND
        self._blocks = talk[: len(talk) // size * size].reshape(-1, size)
        self._listener = listener
        self._noise = np.random.default_rng(0)
        self._seconds = 0.0

    def hurry_to(self, end: float) -> None:
        quiet = np.zeros_like(self._blocks[0])
        blocks = [*self._blocks, *[quiet] * round(len(self._blocks) * (1 / _TALK_SHARE - 1))]
        for block in islice(cycle(blocks), max(round((end - self._seconds) * _BLOCKS_A_SECOND), 0)):
            while self._seconds % 2 == 0 and self._measure_backlog() > _MAX_BACKLOG_SECONDS:
                self._listener.record([])
                time.sleep(0.1)
            self._feed(block)

    def probe(self) -> _Probe:
        # A minute of quiet makes all before it due, so that each probe starts with nothing left to do.
        final_until = self._seconds
        while self._seconds - self._measure_backlog() < final_until:
            self._feed(np.zeros_like(self._blocks[0]))
            time.sleep(0.05)
        first, began, lags = self._seconds, time.time(), []
        for block in self._blocks[: _PROBE_SECONDS * _BLOCKS_A_SECOND]:
            time.sleep(max(began + self._seconds - first + 1 / _BLOCKS_A_SECOND - time.time(), 0))
            self._feed(block)
            lags.append(min(self._measure_backlog(), self._seconds - first))
        events = [said for said in get_session(None).job.read(Said) if said.time > first]
        delay = statistics.median(said.at - began - (said.time - first) for said in events)
        return _Probe(delay, statistics.fmean(lags), psutil.Process().memory_info().rss / 1e6)

    def _feed(self, block: np.ndarray) -> None:
        hiss = make_hiss(len(block), self._noise)
        self._listener.record([[hiss, block + hiss[::-1]]])
        self._seconds += 1 / _BLOCKS_A_SECOND

    def _measure_backlog(self) -> float:
        return self._seconds - get_session(None).draft.final_until


def run(repeats: int) -> Iterator[Row]:
    with cold_home() as env, patch.dict(os.environ, env):
        with fed_session("both", _WORDS) as listener:
            feeder = _Feeder(listener)
            probes = []
            for minute in (15, _SECONDS // 60):
                feeder.hurry_to(minute * 60 - _PROBE_SECONDS)
                probes.append(probe := feeder.probe())
                figures = f"Event {probe.event_delay:.1f} s, final words {probe.final_lag:.0f} s behind"
                yield Row(f"Minute {minute}", f"{figures}, {probe.megabytes:,.0f} MB")
            stopping = time.time()
        stopped = seehear.live_listen("stop").data
        size = Path(stopped["path"]).stat().st_size / 1e6
        yield Row("From the end to the whole transcript", f"{time.time() - stopping:.1f} s; {size:.0f} MB of sound")
    early, late = probes
    ratios = [getattr(late, name) / getattr(early, name) for name in vars(early)]
    yield Row(
        "The end, beside minute 15", ", ".join(f"{r:.2f}×" for r in ratios), target="1.25×", met=max(ratios) < 1.25
    )
