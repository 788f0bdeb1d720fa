"""The clock of a capture, and keeping to its beat."""

import math
import time


class Stopwatch:
    """The time since it was made, a laptop's sleep included."""

    def __init__(self) -> None:
        self._wall = time.time()
        self._steady = time.perf_counter()

    def seconds(self) -> float:
        # The steady clock may stand still while a laptop sleeps, and the wall clock may be set back.
        steady = time.perf_counter() - self._steady
        wall = time.time() - self._wall
        return wall if wall > steady + 1 else steady

    def await_beat(self, after: int, fps: float) -> int:
        """Sleep until the beat that follows beat `after`, and return its number. Beats long past are skipped."""
        beat = max(after + 1, math.floor(self.seconds() * fps))
        time.sleep(min(max(beat / fps - self.seconds(), 0), 1 / fps))
        return beat
