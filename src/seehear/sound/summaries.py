"""Keeping what matters of a series of any length in a fixed amount of memory."""

import numpy as np

from seehear.sound.evidence import MAX_ITEMS
from seehear.sound.stream import Array


class Histogram:
    """Counts of values between `low` and `high`, to the nearest `step`. Those outside count as the nearer end."""

    def __init__(self, low: float, high: float, step: float) -> None:
        self._low = low
        self._step = step
        self.values = low + step * np.arange(round((high - low) / step) + 1)
        self.counts = np.zeros(len(self.values), np.int64)

    def add(self, values: Array) -> None:
        places = np.rint((values - self._low) / self._step).clip(0, len(self.values) - 1)
        np.add.at(self.counts, places.astype(np.intp), 1)

    def count(self) -> int:
        return int(self.counts.sum())

    def quantile(self, share: float) -> float:
        """Return a quantile of the values, of which there must be some."""
        totals = self.counts.cumsum()
        return float(self.values[np.searchsorted(totals, max(share * totals[-1], 1))])


class Best:
    """The rows that rank highest among all that were added. A row's first column is its time."""

    def __init__(self, columns: int) -> None:
        self._rows = np.zeros((0, columns))
        self._ranks = np.zeros(0)
        self.total = 0

    def add(self, rows: Array, ranks: Array) -> None:
        self.total += len(rows)
        self._rows = np.concatenate([self._rows, rows])
        self._ranks = np.concatenate([self._ranks, ranks])
        if len(self._rows) > 2 * MAX_ITEMS:
            kept = self._select_best(MAX_ITEMS)
            self._rows = self._rows[kept]
            self._ranks = self._ranks[kept]

    def list_by_time(self, limit: int) -> Array:
        rows = self._rows[self._select_best(min(limit, MAX_ITEMS))]
        return rows[rows[:, 0].argsort(kind="stable")]

    def _select_best(self, count: int) -> Array:
        return np.argsort(-self._ranks, kind="stable")[:count]


def pool_into(totals: Array, values: Array, places: Array, combine: np.ufunc = np.add) -> None:
    """Fold `values` into `totals` along the first axis of both. `places` never decreases."""
    if len(places):
        targets, starts = np.unique(places, return_index=True)
        totals[targets] = combine(totals[targets], combine.reduceat(values, starts))


def find_runs(flags: Array) -> Array:
    """Return the start and the end of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
