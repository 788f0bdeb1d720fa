"""How the machine's cores are shared out, so that there is never more than one busy thread for each."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

from seehear.diagnostics import tolerate

# Separate inputs side by side waste less than threads within one, but each needs memory of its own.
_MAX_LANES = 6
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


@dataclass(frozen=True)
class Cores:
    """`lanes` model calls run at once, each on `threads` threads."""

    lanes: int
    threads: int


def share_cores(cores: int) -> Cores:
    """The split that leaves the fewest cores idle. 0 stands for all that this process may use."""
    cores = cores or usable_cores()
    splits = [Cores(lanes, cores // lanes) for lanes in range(min(cores, 3), min(cores, _MAX_LANES) + 1)]
    return max(splits, key=lambda split: (split.lanes * split.threads, split.lanes))


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if cores > _MAX_LANES:
        import psutil

        # A core's second hardware thread adds nothing to matrix products.
        cores = min(cores, max(psutil.cpu_count(logical=False) or cores, _MAX_LANES))
    # A container sees every core of its host. Without a limit, the quota reads "max".
    with tolerate(OSError, ValueError):
        quota, period = map(int, _CPU_QUOTA.read_bytes().split())
        return min(cores, math.ceil(quota / period))
    return cores
