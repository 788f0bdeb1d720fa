"""How the machine's cores are shared out, so that there is never more than one busy thread for each."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

from seehear.diagnostics import tolerate

# Separate inputs side by side waste less than threads within one, but each needs memory of its own.
_MAX_WORKERS = 4
_FEW_CORES = 6
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


@dataclass(frozen=True)
class Cores:
    """`workers` model calls run at once, each on `threads` threads."""

    workers: int
    threads: int


def share_cores(cores: int) -> Cores:
    """Return the split that leaves the fewest cores idle. 0 stands for all that this process may use."""
    cores = cores or count_usable_cores()
    splits = [Cores(workers, cores // workers) for workers in range(min(cores, 3), min(cores, _MAX_WORKERS) + 1)]
    return max(splits, key=lambda split: (split.workers * split.threads, split.workers))


def count_usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if cores > _FEW_CORES:
        import psutil

        # A core's second hardware thread adds nothing to matrix products.
        cores = min(cores, max(psutil.cpu_count(logical=False) or cores, _FEW_CORES))
    # A container sees every core of its host. Without a limit, the quota reads "max".
    with tolerate(OSError, ValueError):
        quota, period = map(int, _CPU_QUOTA.read_bytes().split())
        return min(cores, math.ceil(quota / period))
    return cores
