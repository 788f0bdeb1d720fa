"""What is done to the home whenever seehear starts work."""

import shutil
import time
from functools import lru_cache
from pathlib import Path

from seehear.settings.folders import cache_dir, data_dir, make_private_roots

_SECONDS_BETWEEN_PRUNINGS = 3600


def prepare_home() -> None:
    """Close the home to other users, and delete the screen captures that are past their time."""
    make_private_roots()
    _prune(data_dir(), int(time.time() // _SECONDS_BETWEEN_PRUNINGS))


@lru_cache(maxsize=1)
def _prune(_home: Path, _period: int) -> None:
    from seehear.screen.retention import prune_screen_data

    prune_screen_data()
    # Version 0.1.0 cached words here, under no medium's key, where forgetting a medium would not find them.
    shutil.rmtree(cache_dir() / "text", ignore_errors=True)
