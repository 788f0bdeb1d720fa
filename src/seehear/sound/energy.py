"""How the level moves over time."""

import math
from typing import Any

import numpy as np

from seehear.sound.evidence import FeatureEvidence, describe_omission, round_plain
from seehear.sound.quiet import FLOOR_DB, quiet_threshold, to_levels
from seehear.sound.stream import Array, AudioFeed, Framer
from seehear.sound.summaries import Histogram, find_runs, pool_into

_MAX_KEPT_BINS = 2**17
_MAX_SHOWN_BINS = 600
_SHORTEST_QUIET_SECONDS = 0.2


def _round_up(least: float) -> int:
    """Return the first of 1, 2, 4, 10, 20, 40 and so on, so that bins of 50 ms add up to round times."""
    power = 10 ** math.floor(math.log10(max(least, 1)))
    return int(next(step * power for step in (1, 2, 4, 10) if step * power >= least))


class Energy:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._window = max(round(audio.rate * (0.05 if audio.expected_seconds >= 2 else 0.01)), 1)
        self._framer = Framer(self._window, self._window)
        windows = math.ceil(audio.expected_count / self._window)
        self._windows_per_bin = _round_up(windows / _MAX_KEPT_BINS)
        self._sums, self._sizes = np.zeros((2, windows // self._windows_per_bin + 1))
        self._levels = Histogram(FLOOR_DB, 130, 0.01)

    def add(self) -> None:
        audio = self._audio
        first = self._framer.count
        frames = self._framer.cut(audio.samples, self._window - 1 if audio.ended else 0)
        sums = np.einsum("cfn,cfn->f", frames, frames).astype(np.float64) / audio.channels
        indices = first + np.arange(len(sums))
        sizes = np.minimum(audio.count - indices * self._window, self._window)
        self._levels.add(to_levels(sums / sizes))
        places = np.minimum(indices // self._windows_per_bin, len(self._sums) - 1)
        pool_into(self._sums, sums, places)
        pool_into(self._sizes, sizes, places)

    def report(self, limit: int) -> FeatureEvidence:
        filled = self._sizes > 0
        sums = self._sums[filled]
        sizes = self._sizes[filled]
        bin_seconds = self._window * self._windows_per_bin / self._audio.rate
        # A bare number takes a fraction of the room that other series need for an item.
        merged = _round_up(len(sums) / min(3 * limit, _MAX_SHOWN_BINS))
        starts = np.arange(0, len(sums), merged)
        series = to_levels(np.add.reduceat(sums, starts) / np.add.reduceat(sizes, starts))
        quantiles = {f"p{share}": round_plain(self._levels.quantile(share / 100), 2) for share in (5, 10, 50, 90, 95)}
        loudest = self._levels.quantile(1)
        threshold = round_plain(quiet_threshold(sums / sizes), 1)
        quiet = to_levels(sums / sizes) < threshold
        intervals, omission = self._list_intervals(quiet, bin_seconds, limit)
        merging = "Bins were widened to fit. Narrow from and to for finer ones." if merged > 1 else ""
        values = {
            "bin_seconds": round_plain(bin_seconds * merged, 5),
            "rms_dbfs": [round_plain(level, 1) for level in series],
            "quantiles_dbfs": quantiles | {"max": round_plain(loudest, 2)},
            "dynamic_range_db": round_plain(quantiles["p95"] - quantiles["p10"], 2),
            "quiet_share": round_plain(sizes[quiet].sum() / max(sizes.sum(), 1), 3),
            "quiet_intervals": intervals,
            "remark": f"{merging} {omission}".strip(),
        }
        return FeatureEvidence(
            "signal-energy-v1",
            values,
            {"rms_dbfs": "one per bin, starting at coverage.from", "dynamic_range_db": "p95 - p10"},
            {
                "window_seconds": round_plain(self._window / self._audio.rate, 4),
                "quiet_below_dbfs": threshold,
                "floor_dbfs": FLOOR_DB,
            },
        )

    def _list_intervals(self, quiet: Array, bin_seconds: float, limit: int) -> tuple[list[dict[str, Any]], str]:
        runs = np.minimum(find_runs(quiet) * bin_seconds, self._audio.seconds)
        runs = runs[runs[:, 1] - runs[:, 0] >= min(_SHORTEST_QUIET_SECONDS, self._audio.seconds) - 1e-6]
        longest = np.sort(np.argsort(runs[:, 0] - runs[:, 1], kind="stable")[:limit])
        intervals = [{"from": round_plain(a, 3), "to": round_plain(b, 3)} for a, b in self._audio.start + runs[longest]]
        return intervals, describe_omission(len(intervals), len(runs), "longest quiet intervals")
