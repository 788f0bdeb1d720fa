"""What checking a clean file's structure adds to opening it: `python -m benchmarks.opening FILE...`.

Each line gives the CPU time of the check and of the whole probe, beside that of PyAV opening the file and no more.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av

from seehear.media import container
from seehear.media.probe import _probe, probe
from seehear.media.structure.parts import find_layout

_REPEATS = 7


def measure_milliseconds(work: Callable[[], object]) -> float:
    def measure_once() -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    return 1000 * min(measure_once() for _ in range(_REPEATS))


def probe_afresh(path: Path) -> None:
    _probe.cache_clear()
    container._read_layout.cache_clear()
    probe(path)


def open_with_pyav(path: Path) -> None:
    av.open(str(path)).close()


def main() -> None:
    for path in map(Path, sys.argv[1:]):
        check, whole, peer = (
            measure_milliseconds(partial(work, path)) for work in (find_layout, probe_afresh, open_with_pyav)
        )
        megabytes = path.stat().st_size / 1e6
        print(f"{path.name} ({megabytes:.0f} MB): check {check:.1f} ms, probe {whole:.1f} ms, av.open {peer:.1f} ms")


if __name__ == "__main__":
    main()
